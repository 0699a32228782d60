//! Moves a laid-out program into its object: symbols first, then bytes, then fixups.

use super::expression::{Region, Value};
use super::fixup::Fixup;
use super::stream::{Start, StretchKind, Widths};
use super::symbols::{Meaning, is_temporary};
use super::{Expr, Field, Mark, Program, StreamId, Symbol};
use crate::asm::fault::{Error, Parsed};
use crate::object::{Binding, Definition, Object, SymbolKind};
use crate::source::Loc;

impl Program {
    /// The object, which is incomplete if there are errors, and then the errors and the warnings.
    pub(in crate::asm) fn finish(mut self) -> (Object, Vec<Error>, Vec<(Loc, String)>) {
        self.require_closed_frame();
        self.close_line_sequences();
        self.bind_section_names();
        let order = self.lay_out();
        self.export_symbols();
        for &id in &order {
            if self.errors.is_empty() {
                self.move_bytes(id);
            }
        }
        if self.errors.is_empty() {
            order.iter().for_each(|&id| self.complete_fixups(id));
            self.write_frames();
            self.write_lines();
            self.tidy_relocations();
        }
        (self.object, self.errors, self.warnings)
    }

    fn export_symbols(&mut self) {
        let is_lasting = |program: &Self, symbol| {
            program.symbols[symbol].listed.is_some() || !is_temporary(program.symbols.name(symbol))
        };
        let lasting: Vec<_> = self.symbols.all().filter(|&it| is_lasting(self, it)).collect();
        lasting.iter().for_each(|&symbol| self.export_label(symbol));
        for (symbol, size, loc) in std::mem::take(&mut self.symbols.sizes) {
            let size = self.constant(size);
            self.attributes(symbol).size = self.check(loc, size).unwrap_or(0).cast_unsigned();
        }
        for symbol in lasting {
            if let Meaning::Equated(value, loc) = self.symbols[symbol].meaning {
                let outcome = self.export_equated(symbol, value);
                self.check(loc, outcome);
            }
        }
        for target in std::mem::take(&mut self.symbols.weak_targets) {
            if self.locate(target).is_none() && !self.symbols[target].is_used {
                self.attributes(target).binding = Binding::Weak;
            }
        }
        for (symbol, name) in std::mem::take(&mut self.symbols.versions) {
            self.export_version(symbol, &name);
        }
    }

    pub(super) fn export_label(&mut self, symbol: Symbol) {
        if let Meaning::Label(mark) = self.symbols[symbol].meaning {
            let (section, offset) = (self.section_of(mark.stream), self.offset(mark));
            self.attributes(symbol).definition = Definition::InSection { section, offset };
        }
    }

    /// A name for a label gets the label's type and size, unless it has its own. A name for an
    /// undefined symbol is not listed, since its uses refer to that symbol.
    fn export_equated(&mut self, symbol: Symbol, value: Expr) -> Parsed<()> {
        let (target, addend) = match self.evaluate(value)? {
            Value { plus: Some(target), minus: None, addend } => (target, addend),
            Value { plus: None, minus: None, addend } => {
                self.attributes(symbol).definition = Definition::Absolute(addend.cast_unsigned());
                return Ok(());
            }
            _ => return Ok(()),
        };
        let Some((Region::Section(section), offset)) = self.locate(target) else { return Ok(()) };
        let model = self.symbols[target].listed.map(|it| self.object[it]);
        let alias = self.attributes(symbol);
        alias.definition =
            Definition::InSection { section, offset: offset.wrapping_add_signed(addend) };
        if let Some(model) = model {
            alias.kind = if alias.kind == SymbolKind::Unknown { model.kind } else { alias.kind };
            alias.size = if alias.size == 0 { model.size } else { alias.size };
        }
        Ok(())
    }

    /// A defined symbol gains the name; the uses of an undefined one move to it. `@@@` is the
    /// default version for the former and a plain one for the latter.
    fn export_version(&mut self, symbol: Symbol, name: &[u8]) {
        let original = self.listed(symbol);
        let model = self.object[original];
        let is_defined = model.definition != Definition::Undefined;
        let mut name = name.to_vec();
        if let Some(at) = memchr::memmem::find(&name, b"@@@") {
            name.drain(at..at + if is_defined { 1 } else { 2 });
        }
        let versioned = self.object.symbol(&name);
        let copy = &mut self.object[versioned];
        (copy.binding, copy.visibility) = (model.binding, model.visibility);
        (copy.kind, copy.size, copy.definition) = (model.kind, model.size, model.definition);
        if !is_defined {
            self.object[original].is_required = false;
            self.symbols[symbol].listed = Some(versioned);
            self.renamed.insert(original, versioned);
        }
    }

    fn move_bytes(&mut self, id: StreamId) {
        let stream = &mut self.streams[id.index()];
        let (section, start, length) = (stream.section, stream.start, stream.length());
        let mut bytes = std::mem::take(&mut stream.bytes);
        if !stream.stretches.is_empty() {
            bytes = self.join(id, &bytes);
        }
        let section = &mut self.object[section];
        section.fill_hole();
        match start {
            _ if !self.errors.is_empty() => {}
            Start::Overlay(offset) => {
                section.bytes[offset as usize..][..bytes.len()].copy_from_slice(&bytes);
            }
            _ if section.kind.is_zero_filled() => section.append_zeros(length),
            _ if section.bytes.is_empty() => section.bytes = bytes,
            _ => section.bytes.extend(bytes),
        }
    }

    /// The `fixed` bytes of a stream with its stretches between them.
    fn join(&mut self, id: StreamId, fixed: &[u8]) -> Vec<u8> {
        let (mut bytes, mut copied) = (Vec::with_capacity(fixed.len() * 5 / 4), 0);
        for index in 0..self.streams[id.index()].stretches.len() {
            let stretch = &self.streams[id.index()].stretches[index];
            let (end, loc) = (fixed.len().min(stretch.position as usize), stretch.loc);
            bytes.extend_from_slice(&fixed[std::mem::replace(&mut copied, end)..end]);
            let outcome = self.write_stretch(id, index, &mut bytes);
            self.check(loc, outcome);
        }
        bytes.extend_from_slice(&fixed[copied..]);
        bytes
    }

    fn write_stretch(&mut self, id: StreamId, index: usize, bytes: &mut Vec<u8>) -> Parsed<()> {
        let stretch = &self.streams[id.index()].stretches[index];
        let (length, loc) = (stretch.length, stretch.loc);
        let mark = Mark { stream: id, stretches: index as u32, position: stretch.position };
        let at_end = |field: Field, value| {
            let position = mark.position + length - u64::from(field.size);
            Fixup { mark: Mark { position, ..mark }, field, value, loc }
        };
        let filling = match stretch.kind {
            StretchKind::Branch(branch, target) => {
                let is_short = length == branch.short.len() as u64;
                let field = if is_short { Field { size: 1, ..branch.field } } else { branch.field };
                bytes.extend(if is_short {
                    &branch.short
                } else {
                    &branch.long[..length as usize]
                });
                self.streams[id.index()]
                    .fixups
                    .push(at_end(field, target.plus(-i64::from(field.size))));
                return Ok(());
            }
            StretchKind::Immediate(widths, value) => {
                let Widths { narrow, wide, field } = &self.widths[widths as usize];
                let is_narrow = length == narrow.len() as u64;
                bytes.extend_from_slice(if is_narrow { narrow } else { wide });
                let field = if is_narrow { Field::data(1) } else { *field };
                self.streams[id.index()].fixups.push(at_end(field, value));
                return Ok(());
            }
            StretchKind::Leb128(signedness, value) => {
                pad_leb128(signedness.widen(self.constant(value)?), length, bytes);
                return Ok(());
            }
            StretchKind::Align(padding) => padding.byte,
            StretchKind::Fill { count, byte } => self.fill_length(count).map(|_| Some(byte))?,
            StretchKind::Origin { target, byte, .. } => {
                let is_behind = self.origin_offset(id, target)? < self.offset(mark);
                Some((!is_behind).then_some(byte).ok_or(".org cannot move backwards")?)
            }
        };
        self.make_room(id, length)?;
        match filling {
            _ if self.streams[id.index()].is_zero_filled => {}
            Some(byte) => bytes.resize(bytes.len() + length as usize, byte),
            None => (self.machine.pad)(bytes, length as usize),
        }
        Ok(())
    }

    fn complete_fixups(&mut self, id: StreamId) {
        let section = self.section_of(id);
        for Fixup { mark, field, value, loc } in
            std::mem::take(&mut self.streams[id.index()].fixups)
        {
            let outcome = self.complete((section, self.offset(mark)), field, value);
            self.check(loc, outcome);
        }
    }

    /// Points the relocations that the object already had at the versioned names, and puts all in
    /// order, since linkers look for the call that follows a thread-local's relocation.
    fn tidy_relocations(&mut self) {
        for section in self.object.section_ids() {
            let relocations = &mut self.object[section].relocations;
            if !self.renamed.is_empty() {
                for relocation in relocations.iter_mut() {
                    let symbol = &mut relocation.symbol;
                    *symbol = *self.renamed.get(symbol).unwrap_or(symbol);
                }
            }
            relocations.sort_by_key(|relocation| relocation.offset);
        }
    }
}

/// Writes `value` in exactly `length` bytes, which may be more than it needs.
fn pad_leb128(value: i128, length: u64, bytes: &mut Vec<u8>) {
    let byte = |index: u64| (value >> (7 * index)) as u8 & 0x7F | u8::from(index + 1 < length) << 7;
    bytes.extend((0..length).map(byte));
}
