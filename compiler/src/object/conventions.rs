//! What a section's name says about its type and flags: by the gABI and the psABIs, as GNU as 2.40
//! applies them.

use super::{SectionKind, elf};
use crate::target::Arch;

const NOTE: SectionKind = SectionKind::UNLOADED.with_type(elf::SHT_NOTE);

/// A last `.*` stands for nothing, or for a dot and any text; a last `*` for any text. The first
/// that matches holds.
const EVERYWHERE: [(&str, SectionKind); 29] = [
    (".text.*", SectionKind::TEXT),
    (".init", SectionKind::TEXT),
    (".fini", SectionKind::TEXT),
    (".plt", SectionKind::TEXT),
    (".rodata.*", SectionKind::READ_ONLY),
    (".rodata1", SectionKind::READ_ONLY),
    (".data.*", SectionKind::DATA),
    (".data1", SectionKind::DATA),
    (".got", SectionKind::DATA),
    (".bss.*", SectionKind::BSS),
    (".noinit.*", SectionKind::BSS),
    (".persistent.bss", SectionKind::BSS),
    (".persistent.*", SectionKind::DATA),
    (".gnu.linkonce.b.*", SectionKind::BSS),
    (".gnu.linkonce.n.*", SectionKind::BSS),
    (".gnu.linkonce.p.*", SectionKind::DATA),
    (".tdata.*", SectionKind::THREAD_DATA),
    (".tbss.*", SectionKind::THREAD_BSS),
    (".preinit_array.*", SectionKind::DATA.with_type(elf::SHT_PREINIT_ARRAY)),
    (".init_array.*", SectionKind::DATA.with_type(elf::SHT_INIT_ARRAY)),
    (".fini_array.*", SectionKind::DATA.with_type(elf::SHT_FINI_ARRAY)),
    (".note.GNU-stack", SectionKind::UNLOADED),
    (".note*", NOTE),
    (".comment", SectionKind::UNLOADED),
    (".debug_info", SectionKind::UNLOADED),
    (".debug_line", SectionKind::UNLOADED),
    (".debug_abbrev", SectionKind::UNLOADED),
    (".debug_aranges", SectionKind::UNLOADED),
    (".gnu.lto_*", SectionKind::UNLOADED.with_flags(elf::SHF_EXCLUDE)),
];

const LARGE: [(&str, SectionKind); 6] = [
    (".lbss.*", SectionKind::BSS.with_flags(SectionKind::LARGE)),
    (".ldata.*", SectionKind::DATA.with_flags(SectionKind::LARGE)),
    (".lrodata.*", SectionKind::READ_ONLY.with_flags(SectionKind::LARGE)),
    (".gnu.linkonce.lb.*", SectionKind::BSS.with_flags(SectionKind::LARGE)),
    (".gnu.linkonce.lr.*", SectionKind::READ_ONLY.with_flags(SectionKind::LARGE)),
    (".gnu.linkonce.lt.*", SectionKind::TEXT.with_flags(SectionKind::LARGE)),
];

const SMALL: [(&str, SectionKind); 4] = [
    (".sbss.*", SectionKind::BSS),
    (".sdata.*", SectionKind::DATA),
    (".sbss2.*", SectionKind::READ_ONLY),
    (".sdata2.*", SectionKind::READ_ONLY),
];

/// The sections that an assembler always has, and keeps as they are.
pub(crate) const STANDING_SECTIONS: [(&[u8], SectionKind); 3] =
    [(b".text", SectionKind::TEXT), (b".data", SectionKind::DATA), (b".bss", SectionKind::BSS)];

/// The letters by which assembly asks for a section's flags.
pub(crate) const FLAG_LETTERS: [(u8, elf::SectionFlags); 9] = [
    (b'a', elf::SHF_ALLOC),
    (b'w', elf::SHF_WRITE),
    (b'x', elf::SHF_EXECINSTR),
    (b'M', elf::SHF_MERGE),
    (b'S', elf::SHF_STRINGS),
    (b'T', elf::SHF_TLS),
    (b'R', elf::SHF_GNU_RETAIN),
    (b'e', elf::SHF_EXCLUDE),
    (b'l', SectionKind::LARGE),
];

/// The words by which it asks for a type.
pub(crate) const TYPE_NAMES: [(&str, elf::SectionType); 6] = [
    ("progbits", elf::SHT_PROGBITS),
    ("nobits", elf::SHT_NOBITS),
    ("note", elf::SHT_NOTE),
    ("init_array", elf::SHT_INIT_ARRAY),
    ("fini_array", elf::SHT_FINI_ARRAY),
    ("preinit_array", elf::SHT_PREINIT_ARRAY),
];

/// Whether `name` fits a pattern of the kind that the tables here hold.
pub(crate) fn is_named(name: &[u8], pattern: &str) -> bool {
    match pattern.as_bytes() {
        [family @ .., b'.', b'*'] => matches!(name.strip_prefix(family), Some([] | [b'.', ..])),
        [prefix @ .., b'*'] => name.starts_with(prefix),
        whole => name == whole,
    }
}

/// A new section's kind, and how the words that declared it go against its name.
pub(crate) struct Declared {
    pub(crate) kind: SectionKind,
    pub(crate) has_odd_type: bool,
    pub(crate) has_odd_flags: bool,
}

impl SectionKind {
    /// x86-64's flag for a section that may lie more than 2 GiB from the code.
    pub(crate) const LARGE: elf::SectionFlags = elf::SectionFlags(0x1000_0000);

    /// The kind that a name such as `.text.hot` or `.init_array.00101` implies, if any.
    pub(crate) fn implied_by(name: &[u8], arch: Arch) -> Option<Self> {
        let own: &[_] = match arch {
            Arch::X86_64 => &LARGE,
            Arch::Aarch64 => &[],
            Arch::PowerPc => &SMALL,
        };
        EVERYWHERE.iter().chain(own).find(|it| is_named(name, it.0)).map(|it| it.1)
    }

    pub(crate) fn is_array(self) -> bool {
        matches!(self.sh_type, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY)
    }

    /// The kind of a section that is declared with `flags`, and perhaps a type. Flags that its name
    /// does not foresee take the place of those that it implies; others add to them.
    pub(crate) fn declared(
        name: &[u8],
        arch: Arch,
        flags: elf::SectionFlags,
        sh_type: Option<elf::SectionType>,
    ) -> Declared {
        let given = Self { sh_type: sh_type.unwrap_or(elf::SHT_PROGBITS), flags, entry_size: 0 };
        let Some(implied) = Self::implied_by(name, arch) else {
            return Declared { kind: given, has_odd_type: false, has_odd_flags: false };
        };
        let general = flags.0 & !(elf::SHF_MASKOS | elf::SHF_MASKPROC);
        let is_foreseen = match elf::SectionFlags(general & !implied.flags.0) {
            elf::SectionFlags(0) => true,
            elf::SHF_ALLOC if implied == NOTE => true,
            elf::SHF_EXECINSTR if implied == NOTE || name == b".note.GNU-stack" => true,
            extra => {
                let has_suffix = name[1..].contains(&b'.');
                has_suffix && extra.0 & !(elf::SHF_MERGE.0 | elf::SHF_STRINGS.0) == 0
            }
        };
        let kind = if is_foreseen { implied.with_flags(flags) } else { given };
        Declared {
            kind: kind
                .with_type(sh_type.filter(|_| !implied.is_array()).unwrap_or(implied.sh_type)),
            has_odd_type: implied != NOTE && sh_type.is_some_and(|it| it != implied.sh_type),
            has_odd_flags: !is_foreseen,
        }
    }
}
