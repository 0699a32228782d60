//! Chooses a static object's section, and writes it there.

use super::Placer;
use crate::ir::{Data, DataKind, Placement, Reference, SymbolId};
use crate::object::{Definition, Relocation, SectionId, SectionKind, SymbolKind};
use crate::target::Endian;

impl Placer<'_> {
    pub(super) fn data(&mut self, symbol: SymbolId, placement: &Placement, data: &Data) {
        let (family, kind) = usual_section(placement, data);
        let id = match &placement.section {
            Some(name) => self.object.section(name, kind_of_named_section(name, kind, data)),
            None => self.section(family, kind, self.unit.options.data_sections.then_some(symbol)),
        };
        let section = &mut self.object[id];
        // Objects that share a section of the user's may differ in being writable.
        section.kind = section.kind.with_flags(kind.flags & SectionKind::DATA.flags);
        let start = section.align_to(placement.align.max(1).into());
        section.append_zeros(data.size);
        if !section.kind.is_zero_filled() {
            for (offset, bytes) in &data.chunks {
                section.bytes[(start + offset) as usize..][..bytes.len()].copy_from_slice(bytes);
            }
            data.references.iter().for_each(|reference| self.reference(id, start, reference));
        }
        let is_thread_local = data.kind == DataKind::ThreadLocal;
        let kind = if is_thread_local { SymbolKind::ThreadLocal } else { SymbolKind::Data };
        self.define(symbol, kind, (id, start), data.size);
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

fn usual_section(placement: &Placement, data: &Data) -> (&'static str, SectionKind) {
    match data.kind {
        DataKind::String if placement.align <= 1 && is_one_string(data) => {
            (".rodata.str1.1", SectionKind::READ_ONLY.strings(1))
        }
        // Even in a program at a fixed address, only the loader knows a library's functions.
        DataKind::ReadOnly if !data.references.is_empty() => (".data.rel.ro", SectionKind::DATA),
        DataKind::ReadOnly | DataKind::String => (".rodata", SectionKind::READ_ONLY),
        DataKind::Writable if is_zero(data) => (".bss", SectionKind::BSS),
        DataKind::Writable => (".data", SectionKind::DATA),
        DataKind::ThreadLocal if is_zero(data) => (".tbss", SectionKind::THREAD_BSS),
        DataKind::ThreadLocal => (".tdata", SectionKind::THREAD_DATA),
    }
}

/// A section that the source names takes room in the file, unless the name says otherwise.
fn kind_of_named_section(name: &[u8], usual: SectionKind, data: &Data) -> SectionKind {
    let implied = SectionKind::implied_by(name).filter(|it| !it.is_zero_filled() || is_zero(data));
    implied.unwrap_or(usual.with_type(SectionKind::DATA.sh_type))
}

fn is_zero(data: &Data) -> bool {
    data.references.is_empty() && data.chunks.iter().flat_map(|(_, run)| run).all(|&byte| byte == 0)
}

/// Whether the only zero is the last byte; the linker cuts a mergeable section at every zero.
fn is_one_string(data: &Data) -> bool {
    let [(0, bytes)] = data.chunks.as_slice() else { return false };
    memchr::memchr(0, bytes).unwrap_or(bytes.len()) as u64 + 1 == data.size
}
