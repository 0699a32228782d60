//! Which accesses may touch the same memory. Types play no part.
//!
//! An *object* is a slot, a symbol, a fresh allocation or what a `restrict` parameter points to. An
//! address keeps its object while only numbers are added to it. If it is put to any other use, the
//! object *escapes*, and from then on any pointer of unknown origin may lead to it.

use super::{Context, Facts};
use crate::ir::{Access, Area, BinaryOp, Place, Promises, SlotId, SymbolId};
use crate::ssa::{Block, Body, Op, Value};
use crate::target::Optimize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// Null, or not worked out yet.
    Nothing,
    /// Computed in a way that no address survives.
    Number,
    /// The value that first had the object's address.
    Object(Value),
    Unknown,
}

/// Some bytes of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub(crate) base: Value,
    pub(crate) offset: i64,
    pub(crate) size: u32,
    /// [`Value::NONE`] if it is unknown.
    pub(crate) object: Value,
}

impl Location {
    #[inline]
    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.base == other.base && self.offset <= other.offset && other.end() <= self.end()
    }

    #[inline]
    pub(crate) fn end(&self) -> i64 {
        self.offset + i64::from(self.size)
    }
}

/// What an operation may read, or write.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Reach {
    Nothing,
    At(Location),
    /// Any symbol, and whatever has escaped.
    Shared,
    /// The same, and what `restrict` parameters point to, which the caller sees after a `longjmp`.
    Outside,
}

pub(crate) struct Aliases<'a> {
    cx: Context<'a>,
    origins: Vec<Origin>,
    /// By the value that stands for the object.
    escapes: Vec<bool>,
    /// Some slot has escaped.
    lends_slot: bool,
    is_traced: bool,
}

impl<'a> Aliases<'a> {
    /// Each round lowers some phi's origin, which can happen twice; past this, all phis are unknown.
    const MAX_ROUNDS: usize = 8;

    /// At `-O1`, no address is followed, and every object counts as escaped.
    pub(crate) fn of(body: &Body, cx: Context<'a>, order: &[Block]) -> Self {
        if body.shell.settings.optimize != Optimize::Quick {
            return Self::traced(body, cx, order);
        }
        Self { cx, origins: Vec::new(), escapes: Vec::new(), lends_slot: true, is_traced: false }
    }

    pub(crate) fn traced(body: &Body, cx: Context<'a>, order: &[Block]) -> Self {
        let count = body.value_count();
        let (origins, escapes) = (vec![Origin::Nothing; count], vec![false; count]);
        let mut it = Self { cx, origins, escapes, lends_slot: false, is_traced: true };
        let mut phis = Vec::new();
        order.iter().for_each(|&block| phis.extend_from_slice(&body[block].phis));
        for round in 0.. {
            for &block in order {
                for &phi in &body[block].phis {
                    let merged = it.merge(body, body.args(phi));
                    it.origins[phi.index()] = match round < Self::MAX_ROUNDS {
                        true => it.either(it.origins[phi.index()], merged),
                        false => it.either(Origin::Unknown, merged),
                    };
                }
                for &value in &body[block].values {
                    it.origins[value.index()] = it.derive(body, value);
                }
            }
            let mut is_stable = true;
            for &phi in &phis {
                let (old, merged) = (it.origins[phi.index()], it.merge(body, body.args(phi)));
                it.origins[phi.index()] = it.either(old, merged);
                is_stable &= it.origins[phi.index()] == old;
            }
            if is_stable {
                break;
            }
        }
        it.lends_slot = body.shell.slots.iter().any(|slot| slot.size > 0)
            && it.escaped().any(|object| matches!(body[object].op, Op::Slot(_)));
        it
    }

    /// Values that are younger than the analysis get theirs now.
    #[inline]
    fn origin(&mut self, body: &Body, value: Value) -> Origin {
        match body[value].op {
            Op::Slot(_) | Op::Symbol(_) => Origin::Object(value),
            Op::Constant if body.bits(value) != Some(0) => Origin::Number,
            Op::Constant | Op::Undefined => Origin::Nothing,
            _ if value.index() < self.origins.len() => self.origins[value.index()],
            _ if !self.is_traced => Origin::Unknown,
            _ => self.catch_up(body, value),
        }
    }

    #[cold]
    fn catch_up(&mut self, body: &Body, value: Value) -> Origin {
        self.escapes.resize(body.value_count(), false);
        for next in (self.origins.len() as u32..=value.0).map(Value) {
            self.origins.push(Origin::Unknown);
            self.origins[next.index()] = match body[next].op {
                Op::Phi | Op::Forward => {
                    let merged = self.merge(body, body.args(next));
                    self.either(Origin::Unknown, merged)
                }
                _ => self.derive(body, next),
            };
        }
        self.origins[value.index()]
    }

    #[inline]
    fn release(&mut self, origin: Origin) {
        if let Origin::Object(object) = origin {
            if object.index() >= self.escapes.len() {
                self.escapes.resize(object.index() + 1, false);
            }
            self.escapes[object.index()] = true;
        }
    }

    fn release_all(&mut self, body: &Body, values: &[Value]) {
        for &value in values {
            let origin = self.origin(body, value);
            self.release(origin);
        }
    }

    fn lose(&mut self, a: Origin, b: Origin) -> Origin {
        self.release(a);
        self.release(b);
        Origin::Unknown
    }

    #[inline]
    fn either(&mut self, a: Origin, b: Origin) -> Origin {
        match (a, b) {
            (Origin::Nothing, other) | (other, Origin::Nothing) => other,
            _ if a == b => a,
            _ => self.lose(a, b),
        }
    }

    fn merge(&mut self, body: &Body, values: &[Value]) -> Origin {
        values.iter().fold(Origin::Nothing, |all, &value| {
            let origin = self.origin(body, value);
            self.either(all, origin)
        })
    }

    #[inline]
    fn derive(&mut self, body: &Body, value: Value) -> Origin {
        use Origin::{Nothing, Number, Object, Unknown};
        let (node, args) = (&body[value], body.args(value));
        let opaque = if node.ty == body.word { Unknown } else { Number };
        match node.op {
            Op::Load(..) => opaque,
            Op::Compare(_)
            | Op::Prefetch
            | Op::IsConstant
            | Op::ObjectSize { .. }
            | Op::Copy(_) => Number,
            Op::Store(..) | Op::Fill(_) => {
                self.release_all(body, &args[1..]);
                Number
            }
            // What is left may be an offset, which is added to another object's address.
            Op::Binary(BinaryOp::And) if body.bits(args[1]).is_none_or(|mask| mask >= 0) => {
                let is_number = body.bits(args[1]).is_some()
                    || args.iter().all(|&it| matches!(self.origin(body, it), Nothing | Number));
                self.release_all(body, args);
                if is_number { Number } else { opaque }
            }
            Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::And)) => {
                match (self.origin(body, args[0]), self.origin(body, args[1])) {
                    (left, Nothing) => left,
                    (Nothing, Number) => Number,
                    (left, Number) => left,
                    (Nothing | Number, right) if op != BinaryOp::Sub => right,
                    (left, right) => self.lose(left, right),
                }
            }
            Op::Extent(_) => {
                self.release_all(body, &args[1..]);
                self.origin(body, args[0])
            }
            // To call a function by its name is no use of its address.
            Op::Call(_) if matches!(body[args[0]].op, Op::Symbol(_)) => {
                self.release_all(body, &args[1..]);
                Number
            }
            Op::Select => self.merge(body, &args[1..]),
            Op::SymbolAddress(..) => Object(value),
            Op::Parameter(index) if body.restricted.contains(&index) => Object(value),
            Op::Result(_) if self.cx.promises(body, args[0]).contains(Promises::ALLOCATES) => {
                Object(value)
            }
            Op::Binary(BinaryOp::Shl | BinaryOp::Mul) | Op::Convert(_)
                if body[args[0]].ty.is_integer() =>
            {
                self.release_all(body, args);
                Number
            }
            _ => {
                self.release_all(body, args);
                opaque
            }
        }
    }

    /// The `size` bytes at `pointer + offset`.
    #[inline]
    pub(crate) fn locate(
        &mut self,
        body: &Body,
        pointer: Value,
        offset: i32,
        size: u32,
    ) -> Location {
        let object = match self.origin(body, pointer) {
            Origin::Object(object) => object,
            _ => Value::NONE,
        };
        let (base, start) = match body.base_and_offset(pointer) {
            (base, start) if i32::try_from(start).is_ok() => (base, start),
            _ => (pointer, 0),
        };
        Location { base, offset: start + i64::from(offset), size, object }
    }

    /// What `value` may change, or must not be passed by, as a fence must not.
    #[inline]
    pub(crate) fn writes(&mut self, body: &Body, value: Value) -> Reach {
        let node = &body[value];
        match node.op {
            Op::Store(stored, _, offset) => {
                Reach::At(self.locate(body, node.args[0], offset, stored.size()))
            }
            Op::Copy(size) | Op::Fill(size) => Reach::At(self.locate(body, node.args[0], 0, size)),
            Op::Call(_) if self.cx.promises(body, value).contains(Promises::NO_WRITES) => {
                Reach::Nothing
            }
            Op::Load(..) | Op::Prefetch | Op::Label(_) | Op::Return(_) => Reach::Nothing,
            op if op.has_effects() => Reach::Shared,
            _ => Reach::Nothing,
        }
    }

    pub(crate) fn reads(&mut self, body: &Body, value: Value) -> Reach {
        let node = &body[value];
        match node.op {
            Op::Load(stored, Access::Plain, offset) => {
                Reach::At(self.locate(body, node.args[0], offset, stored.size()))
            }
            Op::Load(stored, _, offset) => {
                match self.locate(body, node.args[0], offset, stored.size()) {
                    location if !self.is_shared(body, &location) => Reach::At(location),
                    _ => Reach::Shared,
                }
            }
            Op::Copy(size) => Reach::At(self.locate(body, node.args[1], 0, size)),
            Op::Call(_) if self.cx.promises(body, value).contains(Promises::NO_READS) => {
                let (arguments, _) = body.transfers_of(node.op);
                let copies =
                    arguments.iter().any(|it| matches!(it.place, Place::StackBytes { .. }));
                if copies { Reach::Shared } else { Reach::Nothing }
            }
            Op::Call(_) if !self.cx.promises(body, value).contains(Promises::RETURNS) => {
                Reach::Outside
            }
            Op::Store(..) | Op::Fill(_) | Op::Prefetch | Op::Label(_) => Reach::Nothing,
            op if op.has_effects() => Reach::Shared,
            _ => Reach::Nothing,
        }
    }

    pub(crate) fn escaped(&self) -> impl Iterator<Item = Value> {
        (0..).map(Value).zip(&self.escapes).filter(|it| *it.1).map(|it| it.0)
    }

    pub(crate) fn has_escaped(&self, object: Value) -> bool {
        self.escapes.get(object.index()).map_or(!self.is_traced, |&it| it)
    }

    /// Whether a pointer of unknown origin may lead to `object`.
    #[inline]
    fn is_exposed(&self, body: &Body, object: Value) -> bool {
        match symbol(body, object) {
            Some(symbol) => {
                self.has_escaped(object) || !self.cx.of(symbol).is_some_and(|it| it.is_private)
            }
            // The frame is laid open by `va_start` and by looking at its address.
            None => self.has_escaped(object) || body.exposes_frame(),
        }
    }

    /// Whether other functions can get at `location`.
    #[inline]
    pub(crate) fn is_shared(&self, body: &Body, location: &Location) -> bool {
        let object = location.object;
        object == Value::NONE || symbol(body, object).is_some() || self.is_exposed(body, object)
    }

    /// Whether `location` is part of a constant.
    #[inline]
    pub(crate) fn is_fixed(&self, body: &Body, location: &Location) -> bool {
        let known =
            (location.object != Value::NONE).then(|| self.cx.of(symbol(body, location.object)?));
        known.flatten().is_some_and(|known| known.contents.is_some())
    }

    #[inline]
    pub(crate) fn touches(&self, body: &Body, reach: &Reach, location: &Location) -> bool {
        match reach {
            Reach::Nothing => false,
            Reach::At(other) => self.may_overlap(body, other, location),
            Reach::Shared => self.is_shared(body, location),
            Reach::Outside => {
                self.is_shared(body, location)
                    || matches!(body[location.object].op, Op::Parameter(_))
            }
        }
    }

    /// Whether a read of `at` gives the same after `written`. Slots whose scopes are apart share
    /// memory, so a later one's stores matter too.
    pub(crate) fn outlasts(&self, body: &Body, at: &Location, written: &Reach) -> bool {
        const MAX_DEPTH: usize = 32;
        let area = |slot: SlotId| body.shell.slots[slot.index()].area;
        let may_be_local = |it: &Location| match slot(body, it) {
            Some(slot) => matches!(area(slot), Area::Local { .. }),
            None => it.object == Value::NONE && (self.lends_slot || body.exposes_frame()),
        };
        let below = |it: &SlotId| if let Area::Local { below } = area(*it) { below } else { None };
        let lies_above = |a, b: Option<SlotId>| {
            std::iter::successors(slot(body, a), below).take(MAX_DEPTH).any(|it| Some(it) == b)
        };
        let is_apart = match written {
            Reach::Nothing => true,
            Reach::Shared | Reach::Outside => false,
            Reach::At(other) => {
                at.base == other.base
                    || !may_be_local(at)
                    || !may_be_local(other)
                    || lies_above(at, slot(body, other))
                    || lies_above(other, slot(body, at))
            }
        };
        is_apart && !self.touches(body, written, at)
    }

    #[inline]
    pub(crate) fn may_overlap(&self, body: &Body, a: &Location, b: &Location) -> bool {
        if a.base == b.base {
            return a.offset < b.end() && b.offset < a.end();
        }
        let is_possible = match (a.object, b.object) {
            (first, second) if first == second => true,
            (Value::NONE, object) | (object, Value::NONE) => self.is_exposed(body, object),
            (first, second) => match (symbol(body, first), symbol(body, second)) {
                (Some(first), Some(second)) => {
                    let is_distinct = |symbol| self.cx.of(symbol).is_some_and(|it| it.is_distinct);
                    first == second || !is_distinct(first) && !is_distinct(second)
                }
                _ => false,
            },
        };
        is_possible && !is_indexed_apart(body, a, b) && !is_indexed_apart(body, b, a)
    }
}

#[inline]
pub(crate) fn symbol(body: &Body, object: Value) -> Option<SymbolId> {
    match body[object].op {
        Op::Symbol(symbol) | Op::SymbolAddress(_, symbol) => Some(symbol),
        _ => None,
    }
}

pub(crate) fn slot(body: &Body, location: &Location) -> Option<SlotId> {
    match (location.object != Value::NONE).then(|| body[location.object].op) {
        Some(Op::Slot(slot)) => Some(slot),
        _ => None,
    }
}

/// Whether `indexed` lies at the base of `plain` plus an index whose range keeps the two apart.
#[inline]
fn is_indexed_apart(body: &Body, indexed: &Location, plain: &Location) -> bool {
    let index = match body.as_binary(BinaryOp::Add, indexed.base) {
        Some((base, index) | (index, base)) if base == plain.base => {
            Facts::estimate(body, index, 2)
        }
        _ => return false,
    };
    let reach = 1 << (body.word.bits() - 2);
    index.lies_within(-reach, reach)
        && (indexed.offset + index.min >= plain.end() || indexed.end() + index.max <= plain.offset)
}
