//! Mends the symbols with which a linker marks places in its output.

use ::object::read::elf::SectionHeader;

use super::image::Image;
use crate::link::Product;
use crate::link::elf_file::{LE, Section, Sym};
use crate::link::request::Request;
use crate::link::survey::Survey;
use crate::object::{Binding, Definition, Object, SectionKind, elf};
use crate::target::Arch;

/// The embedded linker lists these in sections in which they do not lie.
const MISPLACED: [&str; 4] = ["__ehdr_start", "__executable_start", "__end", "_TLS_MODULE_BASE_"];

/// The ends of the initialized data and of all data, by the names that GNU ld always defines.
const DATA_ENDS: [&str; 3] = ["_edata", "__bss_start", "__bss_start__"];
const ZEROS_ENDS: [&str; 4] = ["_end", "__end__", "__bss_end__", "_bss_end__"];

/// Those that a program exports with all its symbols. The embedded linker exports none of its own.
fn exported(request: &Request, survey: &Survey) -> impl Iterator<Item = &'static [u8]> {
    let exports = request.exports_all
        && request.product != Product::Shared
        && survey.is_dynamic(request)
        && request.layout_scripts.is_empty();
    let names = DATA_ENDS.into_iter().chain(ZEROS_ENDS).filter(move |_| exports).map(str::as_bytes);
    names.filter(|name| {
        survey.symbols.find(name).is_none()
            && (survey.target.arch == Arch::Aarch64 || !name.ends_with(b"__"))
    })
}

pub(super) fn reserve(object: &mut Object, request: &Request, survey: &Survey) {
    for name in exported(request, survey) {
        let section = object.section(b".bss", SectionKind::BSS);
        object[section].append_zeros(1);
        let id = object.symbol(name);
        object[id].definition = Definition::InSection { section, offset: 0 };
        object[id].binding = Binding::Global;
    }
}

pub(super) fn correct(image: &mut Image, request: &Request, survey: &Survey) {
    drop_misplaced(image);
    for name in exported(request, survey) {
        let is_data_end = DATA_ENDS.iter().any(|end| end.as_bytes() == name);
        place(image, name, |section| !is_data_end || section.sh_type(LE) != elf::SHT_NOBITS);
    }
}

/// Nothing refers to the entries of this table by their numbers.
fn drop_misplaced(image: &mut Image) -> Option<()> {
    let table = image.find(b".symtab").filter(|_| image.find(b".symtab_shndx").is_none())?;
    // Under `-s`, the embedded linker still makes a broken table of the variables that it copies.
    if image.table::<Sym>(table).first()?.st_value.get(LE) != 0 {
        image.truncate(table);
        return None;
    }
    let is_misplaced = |entry: &Sym| {
        entry.st_size.get(LE) == 0
            && MISPLACED.iter().any(|it| it.as_bytes() == image.symbol_name(table, entry))
    };
    let kept =
        Vec::from_iter(image.table::<Sym>(table).iter().copied().filter(|it| !is_misplaced(it)));
    let locals = kept.iter().take_while(|entry| entry.st_bind() == elf::STB_LOCAL).count();
    image.sections[table].sh_info.set(LE, locals as u32);
    image.shrink_to(table, &kept)
}

/// Moves a symbol to the end of the last loaded section of some kind.
fn place(image: &mut Image, name: &[u8], is_counted: impl Fn(&Section) -> bool) -> Option<()> {
    let is_loaded =
        |it: &Section| it.sh_flags(LE) & (elf::SHF_ALLOC | elf::SHF_TLS) == elf::SHF_ALLOC;
    let number = image.sections.iter().rposition(|it| is_loaded(it) && is_counted(it))?;
    let end = image.address(number) + image.sections[number].sh_size(LE);
    for table in [b".symtab", b".dynsym"].map(|name| image.find(name)).into_iter().flatten() {
        let index =
            image.table(table).iter().rposition(|it| image.symbol_name(table, it) == name)?;
        let entry = &mut image.table_mut::<Sym>(table)[index];
        entry.st_value.set(LE, end);
        entry.st_shndx.set(LE, elf::SymbolSection::new(number as u32));
    }
    Some(())
}
