//! Decides which symbols an object file lists, and in what order.
//!
//! Anonymous and `.L` symbols are temporary: relocations against them are restated against their
//! section, and they are left out. So are undefined symbols that nothing refers to.

use super::{Binding, Definition, Object, Relocation, SymbolId, SymbolKind, elf};
use crate::target::Arch;

/// The symbols of an object file.
pub(super) struct SymbolTable {
    /// The symbols after the null entry, local ones first as ELF demands.
    pub(super) entries: Vec<SymbolId>,
    /// The index in the file of the first symbol that is not local.
    pub(super) first_global: u32,
    /// Each symbol's index in the file.
    indices: Vec<u32>,
}

impl SymbolTable {
    pub(super) fn new(object: &Object) -> Self {
        let referenced = referenced_symbols(object);
        let is_listed = |&id: &SymbolId| {
            referenced[id.index()]
                || object[id].is_required
                || object[id].definition != Definition::Undefined && !object.is_temporary(id)
        };
        let mut entries: Vec<SymbolId> = object.symbol_ids().filter(is_listed).collect();
        let is_local = |id: SymbolId| binding(object, id) == Binding::Local;
        entries.sort_by_key(|&id| (!is_local(id), object[id].kind != SymbolKind::File));
        let first_global = 1 + entries.partition_point(|&id| is_local(id)) as u32;
        let mut indices = vec![0; object.symbols.len()];
        for (index, id) in (1..).zip(&entries) {
            indices[id.index()] = index;
        }
        Self { entries, first_global, indices }
    }

    pub(super) fn index_of(&self, id: SymbolId) -> u32 {
        self.indices[id.index()]
    }
}

fn referenced_symbols(object: &Object) -> Vec<bool> {
    let mut referenced = vec![false; object.symbols.len()];
    for section in &object.sections {
        for relocation in &section.relocations {
            referenced[restated(object, relocation).symbol.index()] = true;
        }
        if let Some(signature) = section.group() {
            referenced[signature.index()] = true;
        }
    }
    referenced
}

/// The binding that the file gives to a symbol.
pub(super) fn binding(object: &Object, id: SymbolId) -> Binding {
    match (object[id].binding, object[id].definition) {
        (Binding::Local, Definition::Undefined | Definition::Common { .. }) => Binding::Global,
        (binding, _) => binding,
    }
}

impl Object {
    /// The symbols that the file lists.
    pub(crate) fn listed_symbols(&self) -> Vec<SymbolId> {
        SymbolTable::new(self).entries
    }

    pub(crate) fn is_temporary(&self, id: SymbolId) -> bool {
        self[id].binding == Binding::Local && matches!(self.symbol_name(id), [] | [b'.', b'L', ..])
    }
}

/// The relocation as the file has it.
pub(super) fn restated(object: &Object, relocation: &Relocation) -> Relocation {
    let symbol = &object[relocation.symbol];
    let Definition::InSection { section, offset } = symbol.definition else {
        return *relocation;
    };
    let section = &object[section];
    // In a merged section, the linker finds the element from the symbol alone, whereas it finds it
    // from the addend when the symbol is the section's.
    let needs_symbol = !object.is_temporary(relocation.symbol)
        || section.kind.has(elf::SHF_MERGE) && relocation.addend != 0
        || section.kind.has(elf::SHF_TLS)
        || symbol.kind == SymbolKind::IndirectFunction
        || depends_on_identity(object.target.arch, relocation.kind);
    if needs_symbol {
        return *relocation;
    }
    let addend = relocation.addend.wrapping_add_unsigned(offset);
    Relocation { symbol: section.start(), addend, ..*relocation }
}

/// Whether a relocation uses more of its symbol than the address, such as its entry in the GOT.
fn depends_on_identity(arch: Arch, kind: elf::RelocationType) -> bool {
    match arch {
        Arch::X86_64 => matches!(
            kind,
            elf::R_X86_64_GOT32
                | elf::R_X86_64_GOT64
                | elf::R_X86_64_GOTPCREL
                | elf::R_X86_64_GOTPCREL64
                | elf::R_X86_64_GOTPCRELX
                | elf::R_X86_64_REX_GOTPCRELX
                | elf::R_X86_64_SIZE32
                | elf::R_X86_64_SIZE64
        ),
        Arch::Aarch64 => matches!(
            kind,
            elf::R_AARCH64_ADR_GOT_PAGE
                | elf::R_AARCH64_GOT_LD_PREL19
                | elf::R_AARCH64_LD64_GOT_LO12_NC
                | elf::R_AARCH64_LD64_GOTPAGE_LO15
        ),
        Arch::PowerPc => matches!(
            kind,
            elf::R_PPC_GOT16
                | elf::R_PPC_GOT16_LO
                | elf::R_PPC_GOT16_HI
                | elf::R_PPC_GOT16_HA
                | elf::R_PPC_PLTREL24
        ),
    }
}
