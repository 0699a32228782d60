//! Runs a body on constants, as far as they go.
//!
//! [`Constants`] is optimistic (Wegman and Zadeck, 1991): until an edge is shown to be taken, it brings
//! nothing to a phi. So it finds the flag that only code under that same flag would set.

use super::{Context, read_contents};
use crate::ir::{Access, BinaryOp, Cond, Reach, Stored, SymbolId, Type, fold};
use crate::ssa::{Block, Body, Edge, Exit, Node, Op, Value};
use crate::target::Endian;

/// An integer, or an address so far from a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Constant {
    pub(crate) symbol: Option<SymbolId>,
    pub(crate) bits: i64,
}

impl Constant {
    fn number(bits: i64) -> Self {
        Self { symbol: None, bits }
    }

    pub(crate) fn as_number(self) -> Option<i64> {
        self.symbol.is_none().then_some(self.bits)
    }

    /// What `value` is wherever it stands.
    pub(crate) fn of(body: &Body, value: Value) -> Option<Self> {
        let (base, bits) = body.base_and_offset(value);
        match body[base].op {
            Op::Symbol(symbol) | Op::SymbolAddress(Reach::Got, symbol) => {
                Some(Self { symbol: Some(symbol), bits })
            }
            _ => body.bits(value).filter(|_| body[value].ty.is_integer()).map(Self::number),
        }
    }

    /// What an operation other than a phi gives, if `known` tells enough of its arguments.
    pub(crate) fn result(
        body: &Body,
        cx: Context,
        value: Value,
        known: impl Fn(Value) -> Option<Self>,
    ) -> Option<Self> {
        let Node { op, ty, args: [first, second, third], .. } = body[value];
        let number = |value| known(value)?.as_number();
        match op {
            _ if !ty.is_integer() => None,
            Op::Binary(op) => {
                let (lhs, rhs) = (known(first)?, known(second)?);
                let symbol = match (op, lhs.symbol, rhs.symbol) {
                    (_, None, None) => None,
                    (BinaryOp::Add | BinaryOp::Sub, only, None) | (BinaryOp::Add, None, only) => {
                        only
                    }
                    (BinaryOp::Sub, left, right) if left == right => None,
                    _ => return None,
                };
                Some(Self { symbol, bits: fold::binary(op, ty, lhs.bits, rhs.bits)? })
            }
            Op::Unary(op) => fold::unary(op, ty, number(first)?).map(Self::number),
            Op::Convert(op) => fold::convert(op, ty, number(first)?).map(Self::number),
            Op::Truncate => Some(Self::number(fold::wrap(ty, number(first)?))),
            Op::Compare(cond) => {
                compare(cx, cond, known(first)?, known(second)?).map(|it| Self::number(it.into()))
            }
            Op::Select => known(if number(first)? != 0 { second } else { third }),
            Op::IsConstant => number(first).map(|_| Self::number(1)),
            Op::Extent(_) => known(first),
            Op::Load(stored, Access::Plain, offset) => load(cx, stored, known(first)?, offset),
            _ => Self::of(body, value),
        }
    }

    /// The index of the successor that `block` goes on to, if there is no choice.
    pub(crate) fn successor(
        body: &Body,
        block: Block,
        known: impl Fn(Value) -> Option<Self>,
    ) -> Option<u32> {
        let control = || known(body[block].control)?.as_number();
        match body[block].exit {
            Exit::Jump => Some(0),
            Exit::Branch => Some((control()? == 0).into()),
            Exit::Switch(id) => Some(body.shell.switch(id).target_for(control()?).0),
            _ => None,
        }
    }
}

fn compare(cx: Context, cond: Cond, lhs: Constant, rhs: Constant) -> Option<bool> {
    let Some(symbol) = lhs.symbol.or(rhs.symbol) else {
        return Some(fold::compare(cond, lhs.bits, rhs.bits));
    };
    let known = cx.of(symbol)?;
    let is_inside = |it: Constant| {
        it.bits == 0 && known.is_local || known.size.is_some_and(|size| it.bits as u64 <= size)
    };
    let is_certain = is_inside(lhs) && is_inside(rhs);
    if lhs.symbol == rhs.symbol {
        return (cond.is_equality() || cond.is_unsigned() && is_certain)
            .then(|| fold::compare(cond, lhs.bits, rhs.bits));
    }
    let has_null = [lhs, rhs].contains(&Constant::number(0));
    (cond.is_equality() && has_null && is_certain).then_some(cond == Cond::Ne)
}

fn load(cx: Context, stored: Stored, pointer: Constant, offset: i32) -> Option<Constant> {
    let data = cx.of(pointer.symbol?)?.contents.as_deref()?;
    let (offset, size) = (pointer.bits.checked_add(offset.into())?, stored.size() as usize);
    let bytes = &mut [0; 8][..size];
    if read_contents(data, offset, bytes).is_none() {
        let address = data.reference_at(offset)?;
        let is_whole = [usize::from(address.size), size] == [cx.target.pointer_size.into(); 2];
        return (is_whole && address.minus.is_none())
            .then_some(Constant { symbol: Some(address.symbol), bits: address.addend });
    }
    if cx.target.endian == Endian::Little {
        bytes.reverse();
    }
    let bits = bytes.iter().fold(0, |bits, &byte| bits << 8 | i64::from(byte));
    let extended = stored.extension().and_then(|op| fold::convert(op, Type::I32, bits));
    Some(Constant::number(fold::wrap(stored.ty(), extended.unwrap_or(bits))))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ways {
    Unreached,
    Only(u32),
    All,
}

/// The values that are the same whenever they are computed, and the edges that can be taken.
pub(crate) struct Constants {
    values: Vec<Option<Constant>>,
    ways: Vec<Ways>,
}

impl Constants {
    /// Each sweep takes what is known once more round the loops.
    const MAX_SWEEPS: usize = 8;

    /// `None` if they have not come to rest in time. `parameter` tells of each by its index.
    pub(crate) fn of(
        body: &Body,
        cx: Context,
        parameter: impl Fn(u32) -> Option<Constant>,
    ) -> Option<Self> {
        let (values, ways) =
            (vec![None; body.value_count()], vec![Ways::Unreached; body.block_count()]);
        let mut it = Self { values, ways };
        (0..Self::MAX_SWEEPS).any(|_| !it.sweep(body, cx, &parameter)).then_some(it)
    }

    /// Returns whether a phi or a branch has changed.
    fn sweep(
        &mut self,
        body: &Body,
        cx: Context,
        parameter: impl Fn(u32) -> Option<Constant>,
    ) -> bool {
        let mut is_changed = false;
        for &block in &body.known_flow().order {
            let (data, was_reached) = (&body[block], self.reaches(block));
            if block != Block::ENTRY && !data.preds.iter().any(|&from| self.takes(from)) {
                continue;
            }
            for &phi in &data.phis {
                let arriving =
                    body.args(phi).iter().zip(&data.preds).filter(|it| self.takes(*it.1));
                let old = was_reached.then_some(self.values[phi.index()]);
                let all = arriving.map(|it| self.value(body, *it.0)).chain(old);
                let new = all.reduce(|a, b| a.filter(|_| a == b)).flatten();
                is_changed |= std::mem::replace(&mut self.values[phi.index()], new) != new;
            }
            for &value in &data.values {
                self.values[value.index()] = match body[value].op {
                    Op::Parameter(index) => parameter(index),
                    _ => Constant::result(body, cx, value, |arg| self.value(body, arg)),
                };
            }
            let ways = Constant::successor(body, block, |it| self.value(body, it))
                .map_or(Ways::All, Ways::Only);
            is_changed |= std::mem::replace(&mut self.ways[block.index()], ways) != ways;
        }
        is_changed
    }

    #[inline]
    pub(crate) fn value(&self, body: &Body, value: Value) -> Option<Constant> {
        if body[value].op.is_leaf() {
            Constant::of(body, value)
        } else {
            self.values[value.index()]
        }
    }

    pub(crate) fn reaches(&self, block: Block) -> bool {
        self.ways[block.index()] != Ways::Unreached
    }

    /// The index of the only successor that `block` ever goes on to.
    pub(crate) fn only_way(&self, block: Block) -> Option<u32> {
        if let Ways::Only(index) = self.ways[block.index()] { Some(index) } else { None }
    }

    fn takes(&self, from: Edge) -> bool {
        self.reaches(from.block) && self.only_way(from.block).is_none_or(|it| it == from.index)
    }

    /// Roughly the number of instructions that are left to run.
    pub(crate) fn cost(&self, body: &Body) -> usize {
        let of_block = |&block: &Block| {
            let cost = |&value: &Value| body.cost(value);
            let values = body[block].values.iter();
            let exit = body.block_cost(block) - values.clone().map(cost).sum::<usize>();
            values.filter(|it| self.values[it.index()].is_none()).map(cost).sum::<usize>()
                + self.only_way(block).map_or(exit, |_| 0)
        };
        body.known_flow().order.iter().filter(|&&it| self.reaches(it)).map(of_block).sum()
    }
}
