//! Chooses a static object's section, and writes it there.

use super::Placer;
use super::named::Need;
use crate::ir::{Data, DataKind, Placement, Reference, SymbolId};
use crate::object::{Definition, Relocation, SectionId, SectionKind, SymbolKind};
use crate::target::{Endian, RelocationModel};

/// From this size on, constants of zeros lie in a section of their own, which takes no memory here.
const LEAST_HOLE: u64 = 1 << 20;

impl Placer<'_> {
    pub(super) fn data(&mut self, symbol: SymbolId, placement: &Placement, data: &Data) {
        let need = self.need_of(data);
        let is_hole = need == Need::Constant && data.size >= LEAST_HOLE && is_zero(data);
        let id = match &placement.section {
            Some(name) => self.named_section(name, symbol, need),
            None => {
                let may_merge = self.unit.options.merges_strings && placement.align <= 1;
                let (family, kind) = match data.kind {
                    DataKind::String if may_merge && is_one_string(data) => {
                        (".rodata.str1.1", SectionKind::READ_ONLY.strings(1))
                    }
                    _ => usual_section(need, data),
                };
                let owner = self.unit.options.data_sections.then_some(symbol);
                let is_apart = is_hole && owner.is_none_or(|it| self.unit.names.get(it).is_empty());
                self.section(if is_apart { ".rodata..zeros" } else { family }, kind, owner)
            }
        };
        let section = &mut self.object[id];
        let start = section.append_hole(data.size, placement.align.max(1).into());
        if section.kind.is_zero_filled() {
            if !is_zero(data) {
                self.refuse(symbol, "is not all zeros, but its section can hold only zeros");
            }
        } else if !is_hole {
            section.fill_hole();
            for (offset, bytes) in &data.chunks {
                section.bytes[(start + offset) as usize..][..bytes.len()].copy_from_slice(bytes);
            }
            data.references.iter().for_each(|reference| self.reference(id, start, reference));
        }
        let is_thread_local = data.kind == DataKind::ThreadLocal;
        let kind = if is_thread_local { SymbolKind::ThreadLocal } else { SymbolKind::Data };
        self.define(symbol, kind, (id, start), data.size);
    }

    fn need_of(&self, data: &Data) -> Need {
        let can_move = self.unit.options.relocation_model != RelocationModel::Static;
        let has_address = data.references.iter().any(|reference| reference.minus.is_none());
        match data.kind {
            DataKind::ReadOnly if can_move && has_address => Need::Relocated,
            DataKind::ReadOnly | DataKind::String => Need::Constant,
            DataKind::Writable => Need::Variable,
            DataKind::ThreadLocal => Need::ThreadLocal,
        }
    }

    fn reference(&mut self, section: SectionId, start: u64, reference: &Reference) {
        let offset = start + reference.offset;
        let symbol = self.symbol(reference.symbol);
        let Some(minus) = reference.minus else {
            let (kind, addend) = (self.unit.machine.word_relocation, reference.addend);
            return self.object[section].relocations.push(Relocation {
                offset,
                symbol,
                kind,
                addend,
            });
        };
        let [to, from] = [symbol, self.symbol(minus)].map(|it| match self.object[it].definition {
            Definition::InSection { offset, .. } => offset as i64,
            _ => 0,
        });
        let size = usize::from(reference.size);
        let field = &mut self.object[section].bytes[offset as usize..][..size];
        field.copy_from_slice(&i128::from(to - from + reference.addend).to_le_bytes()[..size]);
        if self.unit.options.target.endian == Endian::Big {
            field.reverse();
        }
    }
}

fn usual_section(need: Need, data: &Data) -> (&'static str, SectionKind) {
    match data.kind {
        _ if need == Need::Relocated => (".data.rel.ro", SectionKind::DATA),
        DataKind::ReadOnly | DataKind::String => (".rodata", SectionKind::READ_ONLY),
        DataKind::Writable if is_zero(data) => (".bss", SectionKind::BSS),
        DataKind::Writable => (".data", SectionKind::DATA),
        DataKind::ThreadLocal if is_zero(data) => (".tbss", SectionKind::THREAD_BSS),
        DataKind::ThreadLocal => (".tdata", SectionKind::THREAD_DATA),
    }
}

fn is_zero(data: &Data) -> bool {
    data.references.is_empty() && data.chunks.iter().flat_map(|(_, run)| run).all(|&byte| byte == 0)
}

/// Whether the only zero is the last byte; the linker cuts a mergeable section at every zero.
fn is_one_string(data: &Data) -> bool {
    let [(0, bytes)] = data.chunks.as_slice() else { return false };
    memchr::memchr(0, bytes).unwrap_or(bytes.len()) as u64 + 1 == data.size
}
