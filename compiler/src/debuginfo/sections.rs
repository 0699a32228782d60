//! Encodes the description, and puts it into the object with its relocations.

use gimli::RunTimeEndian;
use gimli::constants as dw;
use gimli::write::{self, Address, EndianVec, RelocateWriter, RelocationTarget, Sections};

use crate::object::dwarf::{self, Table};
use crate::object::{Object, SymbolId, SymbolKind};
use crate::target::{Endian, Target};

/// An address that the linker works out.
pub(super) fn address(symbol: SymbolId, offset: u64) -> Address {
    Address::Symbol { symbol: symbol.index(), addend: offset as i64 }
}

#[derive(Clone)]
pub(super) struct Encoded {
    pub(super) bytes: EndianVec<RunTimeEndian>,
    relocations: Vec<write::Relocation>,
}

impl RelocateWriter for Encoded {
    type Writer = EndianVec<RunTimeEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: write::Relocation) {
        self.relocations.push(relocation);
    }
}

pub(super) fn new(target: &Target) -> Sections<Encoded> {
    let endian =
        if target.endian == Endian::Little { RunTimeEndian::Little } else { RunTimeEndian::Big };
    Sections::new(Encoded { bytes: EndianVec::new(endian), relocations: Vec::new() })
}

/// Appends each section to the object's, in which an `asm` may have left something already.
pub(super) fn add(sections: &mut Sections<Encoded>, object: &mut Object) {
    let mut filled = Vec::new();
    let Ok(()) = sections.for_each_mut(|id, encoded| {
        if !encoded.bytes.slice().is_empty() {
            let mut table = Table::open(object, id.name());
            filled.push((
                id,
                table.section,
                table.position(),
                std::mem::take(&mut encoded.relocations),
            ));
            table.bytes(encoded.bytes.slice());
        }
        Ok::<_, std::convert::Infallible>(())
    });
    let symbols: Vec<_> = object.symbol_ids().collect();
    for &(_, section, start, ref relocations) in &filled {
        for &write::Relocation { offset, size, target, addend, .. } in relocations {
            let (symbol, base) = match target {
                RelocationTarget::Symbol(index) => (symbols[index], 0),
                RelocationTarget::Section(id) => match filled.iter().find(|it| it.0 == id) {
                    Some(&(_, other, base, _)) => (object[other].start(), base),
                    None => {
                        let other = Table::open(object, id.name()).section;
                        (object[other].start(), 0)
                    }
                },
            };
            let offset = start + offset as u64;
            if object[symbol].kind == SymbolKind::ThreadLocal {
                // An offset in a thread's block is a number, but `gimli` relocates only `DW_OP_addr`.
                let number = if size == 8 { dw::DW_OP_const8u } else { dw::DW_OP_const4u };
                object[section].bytes[offset as usize - 1] = number.0;
            }
            let relocation =
                dwarf::relocation(object, offset, size, symbol, base.wrapping_add_signed(addend));
            object[section].relocations.push(relocation);
        }
    }
}
