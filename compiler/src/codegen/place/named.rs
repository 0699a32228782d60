//! The sections that the source names with the attribute `section`.
//!
//! Each gets the kind that gcc and GNU as would give it between them: gcc asks for what the first
//! definition in it needs, and the assembler goes by the name as well.

use super::Placer;
use crate::ir::SymbolId;
use crate::object::{
    FLAG_LETTERS, STANDING_SECTIONS, SectionId, SectionKind, TYPE_NAMES, elf, is_named,
};

/// The sections that gcc declares as taking no room in the file, and as thread-local.
const ZERO_FILLED: [&str; 7] = [
    ".bss.*",
    ".sbss.*",
    ".tbss.*",
    ".persistent.bss",
    ".gnu.linkonce.b.*",
    ".gnu.linkonce.sb.*",
    ".gnu.linkonce.tb.*",
];
const THREAD_LOCAL: [&str; 4] = [".tdata.*", ".tbss.*", ".gnu.linkonce.td.*", ".gnu.linkonce.tb.*"];

/// What a definition needs of its section.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Code,
    Constant,
    /// A constant that holds an address which only the loader knows.
    Relocated,
    Variable,
    ThreadLocal,
}

impl Need {
    fn kind(self) -> SectionKind {
        match self {
            Self::Code => SectionKind::TEXT,
            Self::Constant => SectionKind::READ_ONLY,
            Self::Relocated | Self::Variable => SectionKind::DATA,
            Self::ThreadLocal => SectionKind::THREAD_DATA,
        }
    }

    fn can_share_with(self, other: Self) -> bool {
        let is_constant = |need| matches!(need, Self::Constant | Self::Relocated);
        self == other || is_constant(self) && is_constant(other)
    }
}

impl Placer<'_> {
    /// The section `name`, for the definition of `symbol`.
    pub(super) fn named_section(&mut self, name: &[u8], symbol: SymbolId, need: Need) -> SectionId {
        if let Some((name, flags, sh_type)) = with_own_operands(name) {
            let arch = self.unit.options.target.arch;
            return self
                .object
                .section(name, SectionKind::declared(name, arch, flags, sh_type).kind);
        }
        let is_among = |patterns: &[&str]| patterns.iter().any(|it| is_named(name, it));
        let mut asked = need.kind();
        if is_among(&THREAD_LOCAL) {
            asked = asked.with_flags(elf::SHF_TLS);
        }
        let sh_type = match need {
            Need::Code => Some(elf::SHT_PROGBITS),
            _ if is_among(&ZERO_FILLED) => Some(elf::SHT_NOBITS),
            Need::ThreadLocal => Some(elf::SHT_PROGBITS),
            _ => None,
        };
        let kind =
            SectionKind::declared(name, self.unit.options.target.arch, asked.flags, sh_type).kind;
        let kind = STANDING_SECTIONS.iter().find(|it| it.0 == name).map_or(kind, |it| it.1);
        let id = self.object.section(name, kind);
        self.object[id].kind = self.object[id].kind.with_flags(kind.flags & elf::SHF_WRITE);
        let (first, first_need) = *self.tenants.entry(id).or_insert((symbol, need));
        let name = name.escape_ascii();
        if !need.can_share_with(first_need) {
            let first = self.unit.names.get(first).escape_ascii();
            self.refuse(
                symbol,
                &format!("causes a section type conflict with '{first}' in '{name}'"),
            );
        } else if (need == Need::ThreadLocal) != self.object[id].kind.has(elf::SHF_TLS) {
            self.refuse(
                symbol,
                &format!("and the section '{name}' must both be thread-local, or neither"),
            );
        }
        id
    }

    /// Reports that `symbol` cannot lie in its section.
    pub(super) fn refuse(&mut self, symbol: SymbolId, predicate: &str) {
        let name = self.unit.names.get(symbol).escape_ascii();
        self.misplaced.push((symbol, format!("'{name}' {predicate}")));
    }
}

/// gcc copies the attribute's text into a directive, so a text such as `name,"aw",@nobits #` or
/// `name\n#` gives the section's flags and type itself, and makes a comment of gcc's.
fn with_own_operands(text: &[u8]) -> Option<(&[u8], elf::SectionFlags, Option<elf::SectionType>)> {
    let comment = memchr::memchr2(b'#', b'\n', text)
        .into_iter()
        .chain(memchr::memmem::find(text, b"//"))
        .min()?;
    let mut operands = text[..comment].split(|&byte| byte == b',').map(<[u8]>::trim_ascii);
    let (name, letters) = (operands.next()?, operands.next().unwrap_or_default());
    // The elements of a section that is not merged stay as they are, which is never wrong.
    let asked = FLAG_LETTERS.iter().filter(|it| letters.contains(&it.0) && it.1 != elf::SHF_MERGE);
    let flags = asked.fold(elf::SectionFlags(0), |flags, it| flags | it.1);
    let type_name = operands.next().and_then(|word| word.get(1..));
    let sh_type = TYPE_NAMES.iter().find(|it| Some(it.0.as_bytes()) == type_name).map(|it| it.1);
    Some((name, flags, sh_type))
}
