//! Reads what a disassembly needs of an ELF file: its code, symbols and relocations.

use ::object::read::{Object as _, ObjectSection, ObjectSymbol, ObjectSymbolTable};
use ::object::{
    Architecture, File, ObjectKind, RelocationFlags, RelocationTarget, SectionKind, SymbolKind,
};
use rustc_hash::FxHashMap;

use crate::disassemble::Link;
use crate::target::Arch;

pub(super) struct Elf<'a> {
    pub(super) arch: Arch,
    /// Whether all sections share one range of addresses.
    pub(super) is_linked: bool,
    pub(super) code: Vec<Code<'a>>,
    /// Each symbol of the main table, by its number. A section's has the section's name.
    pub(super) symbols: FxHashMap<usize, Symbol>,
    /// The named symbols that are defined, by section and address.
    pub(super) places: Vec<Symbol>,
    /// The symbol whose address the dynamic linker stores at each address.
    pub(super) imports: FxHashMap<u64, String>,
}

/// An executable section.
pub(super) struct Code<'a> {
    pub(super) name: String,
    /// Its number in an object, and zero in a linked file.
    pub(super) space: usize,
    pub(super) address: u64,
    pub(super) bytes: &'a [u8],
    pub(super) links: Vec<Link>,
}

#[derive(Clone)]
pub(super) struct Symbol {
    pub(super) name: String,
    /// As [`Code::space`].
    pub(super) space: Option<usize>,
    pub(super) address: u64,
    pub(super) size: u64,
    pub(super) is_local: bool,
    pub(super) is_section: bool,
}

impl<'a> Elf<'a> {
    pub(super) fn read(bytes: &'a [u8]) -> Result<Self, String> {
        let file = File::parse(bytes).map_err(|error| format!("it is no ELF file ({error})"))?;
        let arch = match (file.architecture(), file.is_little_endian()) {
            (Architecture::X86_64, _) => Arch::X86_64,
            (Architecture::Aarch64, _) => Arch::Aarch64,
            (Architecture::PowerPc, false) => Arch::PowerPc,
            (other, _) => return Err(format!("rcc has no tables for its architecture, {other:?}")),
        };
        let is_linked = file.kind() != ObjectKind::Relocatable;
        let space = |section: ::object::SectionIndex| if is_linked { 0 } else { section.0 };
        let read_symbol = |symbol: &::object::Symbol| {
            let is_section = symbol.kind() == SymbolKind::Section;
            let section = symbol
                .section_index()
                .filter(|_| is_section)
                .and_then(|it| file.section_by_index(it).ok());
            Symbol {
                name: printable(section.map_or(symbol.name_bytes(), |it| it.name_bytes())),
                space: symbol.section_index().map(space),
                address: symbol.address(),
                size: symbol.size(),
                is_local: symbol.is_local(),
                is_section,
            }
        };
        let symbols = file.symbols().map(|it| (it.index().0, read_symbol(&it))).collect();
        let named = file
            .symbols()
            .chain(file.dynamic_symbols())
            .filter(|it| it.kind() != SymbolKind::Tls || !is_linked);
        // A name that starts with `$` only says whether code or data follows.
        let is_place = |it: &Symbol| {
            it.space.is_some() && !it.is_section && !it.name.is_empty() && !it.name.starts_with('$')
        };
        let mut places: Vec<_> = named.map(|it| read_symbol(&it)).filter(is_place).collect();
        places.sort_by(|a, b| a.order().cmp(&b.order()));
        places.dedup_by(|a, b| a.order() == b.order());

        let mut code = Vec::new();
        for section in file.sections().filter(|it| it.kind() == SectionKind::Text) {
            let name = printable(section.name_bytes());
            let bytes = section
                .data()
                .map_err(|error| format!("its section '{name}' is damaged ({error})"))?;
            let address = section.address();
            if address.checked_add(bytes.len() as u64).is_none_or(|end| end > u64::MAX - 16) {
                return Err(format!("its section '{name}' runs past the last address"));
            }
            let mut links: Vec<_> =
                section.relocations().filter_map(|(at, it)| link(at, &it)).collect();
            links.sort_by_key(|link| link.address);
            code.push(Code { name, space: space(section.index()), address, bytes, links });
        }
        Ok(Self { arch, is_linked, code, symbols, places, imports: imports(&file) })
    }
}

impl Symbol {
    /// Of the names for one place, a large and global one comes first.
    fn order(&self) -> impl Ord {
        (self.space, self.address, std::cmp::Reverse(self.size), self.is_local, &self.name)
    }
}

fn link(address: u64, relocation: &::object::Relocation) -> Option<Link> {
    let RelocationFlags::Elf { r_type: kind } = relocation.flags() else { return None };
    let symbol = match relocation.target() {
        RelocationTarget::Symbol(index) => index.0,
        _ => 0,
    };
    Some(Link { address, kind, symbol, addend: relocation.addend() })
}

fn imports(file: &File) -> FxHashMap<u64, String> {
    let table = file.dynamic_symbol_table();
    let import = |(address, relocation): (u64, ::object::Relocation)| {
        let RelocationTarget::Symbol(index) = relocation.target() else { return None };
        Some((address, printable(table.as_ref()?.symbol_by_index(index).ok()?.name_bytes())))
    };
    file.dynamic_relocations().into_iter().flatten().filter_map(import).collect()
}

/// A name from the file, which cannot steer the terminal.
fn printable(name: ::object::Result<&[u8]>) -> String {
    String::from_utf8_lossy(name.unwrap_or_default()).replace(char::is_control, "?")
}

impl Code<'_> {
    pub(super) fn offset_of(&self, address: u64) -> Option<usize> {
        usize::try_from(address.checked_sub(self.address)?).ok().filter(|&it| it < self.bytes.len())
    }
}
