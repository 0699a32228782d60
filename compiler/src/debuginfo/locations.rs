//! Location descriptions and lists for the variables that are not always in their slots (DWARF 5, 2.6).

use std::ops::Range;

use gimli::constants::{self as dw, DwOp};
use gimli::leb128::write::Leb128;
use gimli::write::{self, AttributeValue as Value, Expression, LocationList};
use smallvec::SmallVec;

use super::entries::Entries;
use super::sections;
use crate::codegen::{PlacedFunction, SlotPlace};
use crate::ir::{Base, SymbolId, Term, Type};
use crate::object::{self, Definition};
use crate::regalloc::{Location, Stay};
use crate::target::{Arch, Endian};

/// Each entry of a list has all pieces, so those past this many are left out.
const MAX_PIECES: usize = 32;

/// What the stays of a variable are about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Float(u64),
    /// Any other object of this size.
    Bytes(u64),
    /// The address of the variable.
    Address,
}

/// Operations. If they need the address of a symbol, the one that pushes that comes before them.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Operations {
    symbol: Option<object::SymbolId>,
    bytes: Vec<u8>,
}

impl Operations {
    fn op(&mut self, op: DwOp) -> &mut Self {
        self.bytes.push(op.0);
        self
    }

    fn unsigned(&mut self, number: u64) -> &mut Self {
        self.bytes.extend(Leb128::unsigned(number).bytes());
        self
    }

    fn signed(&mut self, number: i64) -> &mut Self {
        self.bytes.extend(Leb128::signed(number).bytes());
        self
    }

    /// The first 32 registers each have an operation of their own.
    fn register(&mut self, first: DwOp, general: DwOp, number: u16) -> &mut Self {
        match number {
            ..32 => self.op(DwOp(first.0 + number as u8)),
            _ => self.op(general).unsigned(number.into()),
        }
    }

    /// A piece that is all of the `whole`, or nothing, needs no mention.
    fn end_piece(&mut self, size: u64, whole: u64) {
        if (1..whole).contains(&size) {
            self.op(dw::DW_OP_piece).unsigned(size);
        }
    }

    fn into_expression(self) -> Expression {
        let Some(symbol) = self.symbol else { return Expression::raw(self.bytes) };
        let mut expression = Expression::new();
        expression.op_addr(sections::address(symbol, 0));
        self.bytes.into_iter().for_each(|byte| expression.op(DwOp(byte)));
        expression
    }
}

pub(super) struct Locator<'a, 'b> {
    pub(super) entries: &'a mut Entries<'b>,
    pub(super) function: &'a PlacedFunction,
}

impl Locator<'_, '_> {
    /// The location of a variable that has these `stays`, and whose scope covers `extent`. What no stay
    /// speaks of is in its `slot`.
    pub(super) fn of_stays(
        &mut self,
        stays: &[Stay],
        (shape, slot): (Shape, Option<SlotPlace>),
        extent: &[Range<u32>],
    ) -> Option<Value> {
        let mut chunks = stays.chunk_by(|a, b| a.key() == b.key());
        let mut parts: SmallVec<[&[Stay]; 4]> = chunks.by_ref().take(MAX_PIECES).collect();
        let slot = slot.filter(|_| chunks.next().is_none());
        let hull = extent.first()?.start..extent.last()?.end;
        let all = parts.iter().copied().flatten();
        let mut cuts = Vec::from_iter(all.flat_map(|stay| [stay.code.start, stay.code.end]));
        cuts.extend(slot.iter().flat_map(|_| [hull.start, hull.end]));
        cuts.sort_unstable();
        cuts.dedup();
        let mut list = Vec::<(Range<u32>, Operations)>::new();
        for code in cuts.windows(2).map(|pair| pair[0]..pair[1]) {
            let next = extent.get(extent.partition_point(|it| it.end <= code.start));
            if next.is_none_or(|it| it.start >= code.end) {
                continue;
            }
            let current = parts.iter_mut().filter_map(|rest| {
                *rest = &rest[rest.iter().take_while(|it| it.code.end <= code.start).count()..];
                rest.first().filter(|it| it.code.start <= code.start)
            });
            let Some(operations) = self.compose(current, shape, slot) else { continue };
            match list.last_mut() {
                Some(last) if last.0.end == code.start && last.1 == operations => {
                    last.0.end = code.end
                }
                _ => list.push((code, operations)),
            }
        }
        match &list[..] {
            [] => None,
            [(code, _)] if code.start <= hull.start && hull.end <= code.end => {
                Some(Value::Exprloc(list.pop()?.1.into_expression()))
            }
            _ => Some(self.list(list)),
        }
    }

    pub(super) fn of_constant(&mut self, bits: i64, size: u64) -> Option<Value> {
        let mut operations = Operations::default();
        self.piece(&mut operations, Term::constant(bits), Shape::Bytes(size))?;
        Some(Value::Exprloc(operations.into_expression()))
    }

    fn list(&mut self, list: Vec<(Range<u32>, Operations)>) -> Value {
        let PlacedFunction { section, start, .. } = *self.function;
        if let Some(pools) = &mut self.entries.pools {
            let list = list.iter().map(|(code, operations)| (code.clone(), &operations.bytes[..]));
            return pools.locations(self.entries.object, (section, start), list);
        }
        let base = write::Location::BaseAddress { address: self.entries.address(section, start) };
        let pairs = list.into_iter().map(|(code, operations)| write::Location::OffsetPair {
            begin: code.start.into(),
            end: code.end.into(),
            data: operations.into_expression(),
        });
        let list = LocationList([base].into_iter().chain(pairs).collect());
        Value::LocationListRef(self.entries.dwarf.unit.locations.add(list))
    }

    fn compose<'s>(
        &mut self,
        mut stays: impl Iterator<Item = &'s Stay>,
        shape: Shape,
        slot: Option<SlotPlace>,
    ) -> Option<Operations> {
        let mut operations = Operations::default();
        let (Shape::Float(whole) | Shape::Bytes(whole)) = shape else {
            return self.piece(&mut operations, stays.next()?.term?, shape).map(|()| operations);
        };
        let (mut done, mut is_known) = (0, false);
        let fill = |operations: &mut Operations, bytes: Range<u64>| {
            if let (Some(slot), false) = (slot, bytes.is_empty()) {
                address(operations, slot, bytes.start);
            }
            operations.end_piece(bytes.end - bytes.start, whole);
            slot.is_some() && !bytes.is_empty()
        };
        for &Stay { part, term, .. } in stays {
            let (start, end) =
                (u64::from(part.offset).min(whole), u64::from(part.end()).min(whole));
            if end <= done {
                continue;
            }
            is_known |= fill(&mut operations, done..start.max(done));
            let (size, length) = (end - start.max(done), operations.bytes.len());
            let shape = if size == whole { shape } else { Shape::Bytes(size) };
            let term = term.filter(|_| size == part.size.into());
            match term.and_then(|term| self.piece(&mut operations, term, shape)) {
                Some(()) => is_known = true,
                None => operations.bytes.truncate(length),
            }
            operations.end_piece(size, whole);
            done = end;
        }
        is_known |= fill(&mut operations, done..whole);
        is_known.then_some(operations)
    }

    fn piece(
        &mut self,
        operations: &mut Operations,
        term: Term<Location>,
        shape: Shape,
    ) -> Option<()> {
        let target = self.entries.object.target();
        let (word, is_big) = (u64::from(target.pointer_size), target.endian == Endian::Big);
        let (Shape::Float(size) | Shape::Bytes(size)) = shape else {
            return self.compute(operations, term, word);
        };
        match term.value().filter(|_| term.extension.is_none() && term.addend == 0) {
            // PowerPC keeps a `float` as a `double`, which a debugger undoes only for a whole `float`.
            Some(Location::Register(_, Type::F32))
                if target.arch == Arch::PowerPc && shape != Shape::Float(size) =>
            {
                return None;
            }
            Some(Location::Register(register, _)) => {
                operations.register(dw::DW_OP_reg0, dw::DW_OP_regx, register.0);
            }
            Some(cell) => self.low_bytes(operations, cell, size),
            None if !self.entries.unit.options.allows(4) => return None,
            None if size <= word => {
                self.compute(operations, term, size)?;
                operations.op(dw::DW_OP_stack_value);
            }
            None => {
                let bytes =
                    (term.base == Base::Zero).then(|| i128::from(term.addend).to_le_bytes())?;
                let mut bytes = Vec::from_iter((0..size as usize).map(|it| bytes[it.min(15)]));
                if is_big {
                    bytes.reverse();
                }
                operations.op(dw::DW_OP_implicit_value).unsigned(size).bytes.extend(bytes);
            }
        }
        Some(())
    }

    /// Pushes a number whose low `size` bytes are those of `term`.
    fn compute(
        &mut self,
        operations: &mut Operations,
        term: Term<Location>,
        size: u64,
    ) -> Option<()> {
        let bits = term.extension.and_then(|it| it.extended_bits()).map(u64::from);
        let mut addend = term.addend;
        match term.base {
            Base::Zero => _ = operations.op(dw::DW_OP_consts).signed(std::mem::take(&mut addend)),
            Base::Slot(slot) => address(operations, self.function.frame.slot(slot)?, 0),
            Base::Memory => return None,
            Base::Symbol(symbol) => self.symbol(operations, symbol)?,
            Base::Value(Location::Register(register, ty)) if ty.is_integer() => {
                let offset = if bits.is_none() { std::mem::take(&mut addend) } else { 0 };
                operations.register(dw::DW_OP_breg0, dw::DW_OP_bregx, register.0).signed(offset);
            }
            Base::Value(Location::Register(..)) => return None,
            Base::Value(cell) => {
                let size = bits.map_or(size, |bits| bits / 8);
                self.low_bytes(operations, cell, size);
                operations.op(dw::DW_OP_deref_size).unsigned(size);
            }
        }
        if let Some((extension, bits)) = term.extension.zip(bits) {
            let above = 8 * u64::from(self.entries.object.target().pointer_size) - bits;
            for shift in
                [dw::DW_OP_shl, if extension.keeps_sign() { dw::DW_OP_shra } else { dw::DW_OP_shr }]
            {
                operations.op(dw::DW_OP_constu).unsigned(above).op(shift);
            }
        }
        if addend != 0 {
            operations.op(dw::DW_OP_consts).signed(addend).op(dw::DW_OP_plus);
        }
        Some(())
    }

    /// Pushes the address of the low `size` bytes of what a cell holds.
    fn low_bytes(&self, operations: &mut Operations, cell: Location, size: u64) {
        let is_big = self.entries.object.target().endian == Endian::Big;
        let before = |ty: Type| if is_big { ty.size() - size as u32 } else { 0 };
        let place = match cell {
            Location::Spill(offset, ty) => {
                SlotPlace::Local(self.function.frame.spill_start + offset + before(ty))
            }
            Location::Incoming(offset, ty) => SlotPlace::Incoming(offset + before(ty)),
            Location::Register(..) => unreachable!("a register has no address"),
        };
        address(operations, place, 0);
    }

    /// Only what the object defines has an address that the linker can fill in.
    fn symbol(&mut self, operations: &mut Operations, symbol: SymbolId) -> Option<()> {
        let symbol = self.entries.unit.map.symbol(symbol)?;
        if self.entries.object[symbol].definition == Definition::Undefined {
            return None;
        }
        match &mut self.entries.pools {
            Some(pools) => operations.bytes.extend(pools.location(symbol, false)),
            None if operations.bytes.is_empty() => operations.symbol = Some(symbol),
            None => return None,
        }
        Some(())
    }
}

fn address(operations: &mut Operations, place: SlotPlace, offset: u64) {
    match place {
        SlotPlace::Local(start) => {
            operations.op(dw::DW_OP_fbreg).signed(i64::from(start) + offset as i64)
        }
        SlotPlace::Incoming(start) => operations
            .op(dw::DW_OP_call_frame_cfa)
            .op(dw::DW_OP_plus_uconst)
            .unsigned(u64::from(start) + offset),
    };
}
