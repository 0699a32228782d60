//! Completes the fields whose values were left open, or hands them to the linker.

use super::expression::{Region, Value};
use super::symbols::{Meaning, is_temporary};
use super::{Expr, Mark, Modifier, Program, Symbol};
use crate::asm::fault::{Parsed, quoted};
use crate::object::{self, Binding, Definition, Relocation, SectionId, SymbolKind};
use crate::source::Loc;
use crate::target::Endian;

const OFFSET_TABLE: &[u8] = b"_GLOBAL_OFFSET_TABLE_";

/// Some bytes that hold a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::asm) struct Field {
    pub(in crate::asm) size: u8,
    /// Whether the field's own address is subtracted from the value.
    pub(in crate::asm) is_relative: bool,
    /// [`Self::PLAIN`], or one of the architecture's own kinds.
    pub(in crate::asm) kind: u8,
}

impl Field {
    /// An integer in the target's byte order.
    pub(in crate::asm) const PLAIN: u8 = 0;

    pub(in crate::asm) const fn data(size: u8) -> Self {
        Self { size, is_relative: false, kind: Self::PLAIN }
    }

    pub(in crate::asm) const fn distance(size: u8) -> Self {
        Self { is_relative: true, ..Self::data(size) }
    }

    /// Writes `value` as an integer that fills the field. A distance must fit as a signed number.
    pub(in crate::asm) fn write(self, endian: Endian, value: i64, bytes: &mut [u8]) -> Parsed<()> {
        let half = 1i128 << (8 * self.size.max(1) - 1);
        if !(-half..if self.is_relative { half } else { 2 * half }).contains(&value.into()) {
            let what = if self.is_relative { "distance" } else { "value" };
            return Err(format!("the {what} {value} does not fit in {} bits", 8 * self.size).into());
        }
        bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]);
        if endian == Endian::Big {
            bytes.reverse();
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(super) struct Fixup {
    pub(super) mark: Mark,
    pub(super) field: Field,
    pub(super) value: Expr,
    pub(super) loc: Loc,
}

impl Program {
    /// Completes the field at `offset` in `section`, whose bytes are in the object by now.
    pub(super) fn complete(
        &mut self,
        (section, offset): (SectionId, u64),
        mut field: Field,
        expr: Expr,
    ) -> Parsed<()> {
        let Value { mut plus, minus, mut addend, alias } = self.evaluate(expr)?;
        if let Some((target, alias)) = plus.zip(alias) {
            plus = Some(self.through_alias(target, alias));
        }
        // The linker may replace a weak number too.
        if let Some(named) = expr.symbol().filter(|_| plus.is_none() && minus.is_none())
            && self.symbols[named].listed.is_some_and(|it| self.object[it].binding == Binding::Weak)
        {
            (plus, addend) = (Some(named), expr.addend);
        }
        let from_field = |symbol: Symbol| {
            let place = self.locate(symbol).filter(|it| it.0 == Region::Section(section));
            place.map(|(_, target)| target.wrapping_sub(offset).cast_signed())
        };
        if let Some(minus) = minus {
            self.require_not_missing(minus)?;
            let distance = from_field(minus).filter(|_| !field.is_relative);
            let distance =
                distance.ok_or("a symbol that is subtracted must lie in this section")?;
            (addend, field.is_relative) = (addend.wrapping_sub(distance), true);
        }
        let mut is_known = plus.is_none() && !field.is_relative;
        if field.is_relative
            && expr.modifier == Modifier::NONE
            && let Some(distance) = plus.filter(|&it| !self.is_replaceable(it)).and_then(from_field)
        {
            (plus, addend, is_known) = (None, addend.wrapping_add(distance), true);
        }
        if is_known {
            let endian = self.object.target().endian;
            let bytes = &mut self.object[section].bytes[offset as usize..][..field.size.into()];
            return match (field.kind, expr.modifier) {
                (Field::PLAIN, Modifier::NONE) => field.write(endian, addend, bytes),
                _ => (self.machine.patch)(field, expr.modifier, addend, bytes),
            };
        }
        let kind = (self.machine.relocation)(field, self.implied_modifier(field, expr, plus))
            .ok_or("no relocation fits this expression in a field of this kind")?;
        let symbol = self.relocation_symbol(plus)?;
        if expr.modifier.is_thread_local {
            self.object[symbol].kind = SymbolKind::ThreadLocal;
        }
        self.object[section].relocations.push(Relocation { offset, symbol, kind, addend });
        Ok(())
    }

    /// A local name for a global symbol of this object stands for its place, which stays when the
    /// linker replaces the symbol.
    fn through_alias(&mut self, target: Symbol, alias: Symbol) -> Symbol {
        let Some((Region::Section(section), offset)) = self.locate(target) else { return target };
        if !self.is_replaceable(target) || self.is_replaceable(alias) || self.is_indirect(target) {
            return target;
        }
        let (place, size) = (self.anonymous_symbol(), self.attributes(target).size);
        let record = self.attributes(place);
        (record.definition, record.size) = (Definition::InSection { section, offset }, size);
        place
    }

    pub(in crate::asm) fn is_offset_table(&self, expr: Expr) -> bool {
        expr.symbol().is_some_and(|it| self.symbols.name(it) == OFFSET_TABLE)
    }

    /// The GOT's name stands for the distance to it, which has a relocation of its own, where the architecture has one.
    fn implied_modifier(&self, field: Field, expr: Expr, symbol: Option<Symbol>) -> Modifier {
        let is_got = symbol.is_some_and(|it| self.symbols.name(it) == OFFSET_TABLE);
        let is_implied = is_got && field.size >= 4 && expr.modifier == Modifier::NONE;
        is_implied.then(|| (self.machine.modifier)(b"GOTPC")).flatten().unwrap_or(expr.modifier)
    }

    /// The object's symbol for `symbol`, or for the address zero.
    pub(super) fn relocation_symbol(&mut self, symbol: Option<Symbol>) -> Parsed<object::SymbolId> {
        let Some(symbol) = symbol else {
            let zero = self.object.anonymous_symbol();
            self.object[zero].definition = Definition::Absolute(0);
            return Ok(zero);
        };
        self.require_not_missing(symbol)?;
        self.export_label(symbol);
        Ok(self.listed(symbol))
    }

    /// No other object can define a temporary symbol.
    fn require_not_missing(&self, symbol: Symbol) -> Parsed<()> {
        let entry = &self.symbols[symbol];
        match self.symbols.name(symbol) {
            _ if !matches!(entry.meaning, Meaning::Outside) || entry.listed.is_some() => Ok(()),
            b"" => Err("no such numbered label follows".into()),
            name if is_temporary(name) => Err(format!("{} is not defined", quoted(name)).into()),
            _ => Ok(()),
        }
    }
}
