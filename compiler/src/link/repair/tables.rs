//! Corrects entries of the output's tables for the dynamic loader.

use ::object::read::elf::Sym as _;

use super::image::Image;
use crate::link::Product;
use crate::link::elf_file::{LE, Rela, Sym};
use crate::link::request::{Request, Symbolic};
use crate::link::survey::Survey;
use crate::object::elf;
use crate::target::Arch;

pub(super) fn correct(image: &mut Image, request: &Request, survey: &Survey) {
    correct_imports(image, survey);
    if request.product == Product::Shared {
        bind_thread_locals(image, survey.target.arch);
    }
    correct_flags(image, request, survey);
}

/// The embedded linker describes an import as the library defines it, not as the objects use it.
fn correct_imports(image: &mut Image, survey: &Survey) -> Option<()> {
    let table = image.find(b".dynsym")?;
    for index in 1..image.table::<Sym>(table).len() {
        let entry = image.table::<Sym>(table)[index];
        if !entry.is_undefined(LE) {
            continue;
        }
        let symbol = survey.symbols.find(image.symbol_name(table, &entry));
        let is_weak = symbol.map_or(entry.is_weak(), |symbol| symbol.is_weakly_needed());
        let kind =
            if entry.st_type() == elf::STT_GNU_IFUNC { elf::STT_FUNC } else { entry.st_type() };
        let binding = if is_weak { elf::STB_WEAK } else { elf::STB_GLOBAL };
        image.table_mut::<Sym>(table)[index].st_info = elf::SymbolInfo::new(binding, kind);
    }
    Some(())
}

/// A thread-local is found by a pair of words: its module, and its offset there. For one that is
/// exported but cannot be preempted, the embedded linker leaves the offset at zero.
fn bind_thread_locals(image: &mut Image, arch: Arch) -> Option<()> {
    let (module, offset) = match arch {
        Arch::X86_64 => (elf::R_X86_64_DTPMOD64, elf::R_X86_64_DTPOFF64),
        _ => (elf::R_AARCH64_TLS_DTPMOD, elf::R_AARCH64_TLS_DTPREL),
    };
    let (table, symbols) = (image.find(b".rela.dyn")?, image.find(b".dynsym")?);
    for index in 0..image.table::<Rela>(table).len() {
        let relocations = image.table::<Rela>(table);
        let (first, second) = (relocations[index], relocations.get(index + 1));
        let number = first.r_sym(LE, false) as usize;
        if first.r_type(LE, false) != module
            || number == 0
            || second.is_some_and(|it| it.r_type(LE, false) == offset)
        {
            continue;
        }
        let value = image.table::<Sym>(symbols).get(number)?.st_value(LE);
        image.write(first.r_offset.get(LE) + size_of::<u64>() as u64, &value.to_le_bytes())?;
        image.table_mut::<Rela>(table)[index].set_r_info(LE, false, 0, module);
    }
    Some(())
}

/// The embedded linker always says `-z now`, and never `-Bsymbolic`.
fn correct_flags(image: &mut Image, request: &Request, survey: &Survey) -> Option<()> {
    image.find(b".dynamic")?;
    let mut flags = image.dynamic_value(elf::DT_FLAGS).unwrap_or(0);
    if request.symbolic == Symbolic::All && request.product == Product::Shared {
        flags |= elf::DF_SYMBOLIC.0;
        image.set_dynamic(elf::DT_SYMBOLIC, Some(0))?;
    }
    if !request.binds_now && !survey.notes.has_own_ifunc {
        flags &= !elf::DF_BIND_NOW.0;
        let more = image.dynamic_value(elf::DT_FLAGS_1).unwrap_or(0) & !elf::DF_1_NOW.0;
        image.set_dynamic(elf::DT_FLAGS_1, Some(more).filter(|&more| more != 0))?;
        image.set_dynamic(elf::DT_BIND_NOW, None)?;
    }
    image.set_dynamic(elf::DT_FLAGS, Some(flags).filter(|&flags| flags != 0))
}
