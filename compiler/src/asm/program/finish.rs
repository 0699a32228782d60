//! Moves a laid-out program into its object: symbols first, then bytes, then fixups.

use super::expression::{Region, Value};
use super::fixup::Fixup;
use super::stream::{Start, StretchKind, pad_leb128};
use super::symbols::{Meaning, is_temporary};
use super::{Expr, Field, Mark, Modifier, Program, Signedness, StreamId, Symbol};
use crate::asm::fault::{Error, Parsed};
use crate::object::{Binding, Definition, Object, SectionKind, SymbolKind, elf};
use crate::source::Loc;

/// Bounds the padding that a section's entry size can ask for.
const MAX_PADDED_POWER: u32 = 12;

impl Program {
    /// The object, which is incomplete if there are errors, and then the errors and the warnings.
    pub(in crate::asm) fn finish(mut self) -> (Object, Vec<Error>, Vec<(Loc, String)>) {
        self.require_closed_frame();
        self.close_pools();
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
            self.complete_sections();
            self.write_conventions();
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
            if let Meaning::Equated(value, loc) = self.symbols[symbol].meaning
                && !self.symbols[symbol].is_weak_reference
            {
                let outcome = self.export_equated(symbol, value);
                self.check(loc, outcome);
            }
        }
        for target in std::mem::take(&mut self.symbols.weak_targets) {
            if self.locate(target).is_none()
                && !self.symbols[target].is_used
                && !self.attributes(target).is_required
            {
                self.attributes(target).binding = Binding::Weak;
            }
        }
        for symbol in self.symbols.all() {
            // Nothing comes of a weak symbol that nothing refers to.
            if let Some(listed) = self.symbols[symbol].listed
                && self.object[listed].binding == Binding::Weak
            {
                self.object[listed].is_required = false;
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
            Value { plus: Some(target), minus: None, addend, .. } => (target, addend),
            Value { plus: None, minus: None, addend, .. } => {
                self.attributes(symbol).definition = Definition::Absolute(addend.cast_unsigned());
                return Ok(());
            }
            _ => return Ok(()),
        };
        let Some((Region::Section(section), offset)) = self.locate(target) else {
            self.attributes(symbol).is_required = false;
            self.declare(target);
            return Ok(());
        };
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

    /// A defined symbol gains the name; the uses of an undefined one move to it. `@@@` renames either:
    /// to the default version for the former and a plain one for the latter.
    fn export_version(&mut self, symbol: Symbol, name: &[u8]) {
        let original = self.listed(symbol);
        let model = self.object[original];
        let is_defined = model.definition != Definition::Undefined;
        let mut name = name.to_vec();
        let renaming = memchr::memmem::find(&name, b"@@@");
        if let Some(at) = renaming {
            name.drain(at..at + if is_defined { 1 } else { 2 });
        }
        let versioned = self.object.symbol(&name);
        let copy = &mut self.object[versioned];
        (copy.binding, copy.visibility) = (model.binding, model.visibility);
        (copy.kind, copy.size, copy.definition) = (model.kind, model.size, model.definition);
        if !is_defined || renaming.is_some() {
            self.object[original].definition = Definition::Undefined;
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
            Start::Overlay(_) if section.kind.is_zero_filled() => {}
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
                // No relocation is needed, though a call to the same symbol would have one.
                let is_plain = target.modifier == Modifier::NONE
                    && target.symbol().is_some_and(|it| self.symbols[it].listed.is_none());
                let bound = if is_plain { None } else { self.jump_target(id, target) };
                let target = bound.map_or(target, |(_, offset)| {
                    let distance = offset.wrapping_sub(self.offset(mark)).cast_signed();
                    self.label_at(mark).plus(distance)
                });
                self.streams[id.index()]
                    .fixups
                    .push(at_end(field, target.plus(-i64::from(field.size))));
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

    /// `.gnu.attributes`: a version, and one vendor's values for the whole file. Zeros are left out.
    fn write_conventions(&mut self) {
        const FILE_TAG: u8 = 1;
        let numbers =
            self.conventions.iter().filter(|it| *it.1 != 0).flat_map(|(&tag, &value)| [tag, value]);
        let values: Vec<u8> = numbers
            .flat_map(|it| Signedness::Unsigned.leb128(it.into()).bytes().to_vec())
            .collect();
        if values.is_empty() {
            return;
        }
        // Only PowerPC has the directive, so lengths are big-endian. Each counts its whole part.
        let measured = |head: &[u8], rest: &[u8]| {
            let length = (head.len() + size_of::<u32>() + rest.len()) as u32;
            [head, &length.to_be_bytes(), rest].concat()
        };
        let vendor = measured(b"", &[b"gnu\0", &measured(&[FILE_TAG], &values)[..]].concat());
        let kind = SectionKind::UNLOADED.with_type(elf::SHT_GNU_ATTRIBUTES);
        let section = self.object.section(b".gnu.attributes", kind);
        self.object[section].append(&[b"A", &vendor[..]].concat(), 1);
    }

    /// Pads each section whose elements are merged to a whole one. A group's signature that is no
    /// symbol of the program's becomes a local one, so that no linker looks for it.
    fn complete_sections(&mut self) {
        let mut named = rustc_hash::FxHashSet::default();
        if self.object.section_ids().any(|id| self.object[id].group().is_some()) {
            let relocations = self.object.section_ids().flat_map(|id| &self.object[id].relocations);
            named.extend(relocations.map(|relocation| relocation.symbol));
        }
        for id in self.object.section_ids() {
            let section = &mut self.object[id];
            if section.kind.entry_size > 1 {
                let unit = 1 << section.kind.entry_size.trailing_zeros().min(MAX_PADDED_POWER);
                section.append_zeros(section.size().wrapping_neg() & (unit - 1));
            }
            if let Some(signature) = section.group().filter(|it| !named.contains(it))
                && let symbol = &mut self.object[signature]
                && (symbol.definition, symbol.binding) == (Definition::Undefined, Binding::Local)
            {
                symbol.definition = Definition::InSection { section: id, offset: 0 };
            }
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
