//! Makes a block of random expressions, none of them folded, and arguments to run it with.

use std::ops::RangeInclusive;

use fastrand::Rng;

use super::evaluate::{ALIAS, EXTERNAL, LOCAL, MISSING, OBJECT_SIZE, TABLE, add_slots};
use super::shape::{Shape, operations};
use super::{cut, limit_value, one_in, pick};
use crate::ir::Type::{self, F32, F64, I32, I64};
use crate::ir::{BinaryOp, Cond, Conversion, Reach, SlotId, Stored, UnaryOp};
use crate::ssa::parse::{CONDITIONS, NARROW, empty_body};
use crate::ssa::{Block, Body, Node, Op, Value};
use crate::target::{Target, Trait};

/// How many shapes deep the values of a shape may be.
const MAX_DEPTH: u32 = 2;

/// The types that a target computes with, apart from `long double` and vectors.
pub(super) fn types(target: &Target) -> &'static [Type] {
    if target.pointer_size == 8 { &[I32, I64, I32, I64, F32, F64] } else { &[I32, I32, F32, F64] }
}

/// The types of the arguments of `op`, if it can give `ty`. It is a comparison of `compared`, if any.
pub(super) fn signature(
    rng: &mut Rng,
    target: &Target,
    (op, ty): (Op, Type),
    compared: Type,
) -> Option<Vec<Type>> {
    use BinaryOp::{Add, Div, Max, Min, Mul, PairSingles, Sub};
    use Conversion::*;
    let (word, is_integer) = (if target.pointer_size == 8 { I64 } else { I32 }, ty.is_integer());
    let pairs = target.has(Trait::PAIRS_SINGLES);
    let (fits, args) = match op {
        Op::Unary(UnaryOp::Neg) => (true, vec![ty]),
        Op::Unary(op) => (matches!(op, UnaryOp::Abs | UnaryOp::Sqrt) != is_integer, vec![ty]),
        Op::Binary(Add | Sub | Mul | Div) => (true, vec![ty, ty]),
        Op::Binary(Min | Max) => {
            (!is_integer && target.has(Trait::HAS_FLOAT_MIN_MAX), vec![ty, ty])
        }
        Op::Binary(PairSingles) => (ty == F64 && pairs, vec![F32, F32]),
        Op::Binary(op) => (is_integer, vec![ty, if op.is_shift() { I32 } else { ty }]),
        Op::Convert(SignExtend8 | SignExtend16) => (ty == I32, vec![I32]),
        Op::Convert(SignExtend32 | ZeroExtend32) => (ty == I64, vec![I32]),
        Op::Convert(SignedToFloat | UnsignedToFloat) => {
            (!is_integer, vec![pick(rng, &[I32, word])])
        }
        Op::Convert(FloatToSigned | FloatToUnsigned) => (is_integer, vec![pick(rng, &[F32, F64])]),
        Op::Convert(FloatToFloat) => (!is_integer, vec![if ty == F32 { F64 } else { F32 }]),
        Op::Convert(Bitcast) => (
            true,
            vec![[I32, I64, F32, F64].into_iter().find(|&it| it != ty && it.size() == ty.size())?],
        ),
        Op::Convert(LowSingle | HighSingle) => (ty == F32 && pairs, vec![F64]),
        Op::Truncate => (ty == I32, vec![I64]),
        Op::Compare(_) => (ty == I32, vec![compared, compared]),
        Op::Select => (true, vec![I32, ty, ty]),
        Op::IsConstant => (ty == I32, vec![compared]),
        Op::Extent(_) => (ty == word, vec![word, word]),
        Op::Load(..) => (true, vec![word]),
        Op::Store(stored, ..) => (true, vec![word, stored.ty()]),
        other => panic!("{other:?} has no signature"),
    };
    (fits && args.iter().all(|arg| types(target).contains(arg))).then_some(args)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    /// Nothing is known of the shape's values, so only a rule for the shape itself folds it.
    Bare,
    Faithful,
    /// Some of its parts are changed.
    Straying,
}

/// What the names in one use of a shape stand for.
struct Instance {
    /// The type that its comparisons and its counts go by.
    ty: Type,
    count: i64,
    depth: u32,
    manner: Manner,
    values: Vec<(&'static str, Value)>,
}

pub(super) struct Case<'a> {
    pub(super) body: Body,
    /// The comparisons that are taken to hold from their places on, as a branch's would be.
    pub(super) assumed: Vec<Value>,
    /// The values that are the [bare](Manner::Bare) shape with this index.
    pub(super) roots: Vec<(usize, Value)>,
    pub(super) rng: Rng,
    target: &'a Target,
    shapes: &'a [(&'static str, Shape)],
    /// For each parameter, its type and the range that it is assumed to lie in.
    parameters: Vec<(Type, Option<RangeInclusive<i64>>)>,
    constants: Vec<i64>,
    readable: Vec<Value>,
}

impl<'a> Case<'a> {
    pub(super) fn new(
        mut rng: Rng,
        target: &'a Target,
        shapes: &'a [(&'static str, Shape)],
    ) -> Self {
        let mut body = empty_body(target);
        add_slots(&mut body);
        let settings = &mut body.shell.settings;
        settings.rounding_math = one_in(&mut rng, 6);
        settings.signaling_nans = one_in(&mut rng, 6);
        settings.nothing_at_null = !one_in(&mut rng, 6);
        let (assumed, roots, parameters, constants, readable) = Default::default();
        let mut case =
            Self { body, assumed, roots, rng, target, shapes, parameters, constants, readable };
        let index = case.rng.usize(..shapes.len());
        (0..8).find_map(|_| {
            let ty = pick(&mut case.rng, types(target));
            case.instantiate(index, ty, MAX_DEPTH)
        });
        case
    }

    /// A value for each parameter. They favour the constants, and each other.
    pub(super) fn arguments(&mut self) -> Vec<i64> {
        let (rng, mut drawn) = (&mut self.rng, self.constants.clone());
        for (ty, range) in &self.parameters {
            let mut bits = match rng.u32(..4) {
                0 if !drawn.is_empty() => cut(*ty, i128::from(pick(rng, &drawn)) + rng.i128(-1..2)),
                1 if !drawn.is_empty() => cut(
                    *ty,
                    i128::from(pick(rng, &drawn)) * i128::from(limit_value(rng, *ty))
                        - rng.i128(0..2),
                ),
                _ => limit_value(rng, *ty),
            };
            if let Some(range) = range.as_ref().filter(|range| !range.contains(&bits)) {
                let choices = [*range.start(), *range.end(), rng.i64(range.clone())];
                bits = pick(rng, &choices);
            }
            drawn.push(bits);
        }
        drawn.split_off(self.constants.len())
    }

    fn instantiate(&mut self, index: usize, ty: Type, depth: u32) -> Option<Value> {
        let (rng, shape) = (&mut self.rng, &self.shapes[index].1);
        let counts = [1, 8, 16, ty.bits() - 1, rng.u32(1..ty.bits()), rng.u32(1..ty.bits())];
        let manner = pick(rng, &[Manner::Bare, Manner::Faithful, Manner::Straying]);
        let count = pick(rng, &counts).into();
        let mut instance = Instance { ty, count, depth, manner, values: Vec::new() };
        let value = self.build(shape, None, &mut instance)?;
        self.roots.extend((manner == Manner::Bare).then_some((index, value)));
        Some(value)
    }

    /// Without a `wanted` type, the value has the instance's, or is a comparison of such.
    fn build(&mut self, shape: &Shape, wanted: Option<Type>, it: &mut Instance) -> Option<Value> {
        let (ty, strays) =
            (wanted.unwrap_or(it.ty), it.manner == Manner::Straying && one_in(&mut self.rng, 5));
        let (ops, shapes) = match shape {
            Shape::Atom(name) => {
                return self.atom(name, ty, it).map(|value| match self.body.bits(value) {
                    _ if !strays => value,
                    Some(bits) if self.rng.bool() => {
                        let step = pick(&mut self.rng, &[-1, 1]);
                        self.constant(ty, bits.wrapping_add(step))
                    }
                    _ => self.any(ty, 0),
                });
            }
            Shape::Apply(ops, shapes) => (ops, shapes),
        };
        let op = match (pick(&mut self.rng, ops), strays) {
            (Op::Unary(_), true) => pick(&mut self.rng, &operations("unary")),
            (Op::Binary(_), true) => pick(&mut self.rng, &operations("binary")),
            (Op::Convert(_), true) => pick(&mut self.rng, &operations("convert")),
            (Op::Compare(_), true) => pick(&mut self.rng, &operations("compare")),
            (op, _) => self.with_details(op, ty, it.ty),
        };
        let gives_i32 = matches!(op, Op::Compare(_) | Op::Store(..) | Op::IsConstant);
        let ty = if gives_i32 && wanted.is_none() { I32 } else { ty };
        let types = signature(&mut self.rng, self.target, (op, ty), it.ty)?;
        let mut args = Vec::new();
        for (shape, &ty) in shapes.iter().zip(&types) {
            args.push(self.build(shape, Some(ty), it)?);
        }
        let commutes = matches!(op, Op::Binary(op) if op.commutes());
        if matches!(types[..], [a, b] if a == b) && (strays || commutes) && self.rng.bool() {
            args.swap(0, 1);
        }
        Some(self.append(op, ty, &args))
    }

    fn with_details(&mut self, op: Op, ty: Type, compared: Type) -> Op {
        let rng = &mut self.rng;
        let stored = if ty == I32 && rng.bool() { pick(rng, &NARROW) } else { Stored::Whole(ty) };
        let offset = pick(rng, &[0, 0, 0, 0, 1, 4, -8, (1 << 30) - 1]);
        match op {
            Op::Load(_, access, _) => Op::Load(stored, access, offset),
            Op::Store(_, access, _) => Op::Store(stored, access, offset),
            Op::Compare(cond) if !compared.is_integer() && one_in(rng, 4) => {
                Op::Compare(cond.quiet())
            }
            other => other,
        }
    }

    fn atom(&mut self, name: &'static str, ty: Type, it: &mut Instance) -> Option<Value> {
        if let Some(&(_, value)) = it.values.iter().find(|known| known.0 == name) {
            return (self.body[value].ty == ty).then_some(value);
        }
        let (rng, width) = (&mut self.rng, i64::from(it.ty.bits()));
        let value = match name {
            "a" | "b" | "c" | "d" if it.manner == Manner::Bare => self.parameter(ty, None),
            "a" | "b" | "c" | "d" => self.any(ty, it.depth),
            "p" | "q" => self.parameter(ty, Some(0)),
            "k" | "l" => self.any_constant(ty),
            "undefined" => self.body.undefined(ty),
            "object" | "other" | "table" if ty != self.body.word => return None,
            "table" => self.body.address(Op::Symbol(TABLE)),
            "object" | "other" => match rng.u32(..8) {
                index @ 0..3 => self.body.address(Op::Slot(SlotId(index))),
                3..7 => self.body.address(Op::Symbol(pick(rng, &[TABLE, LOCAL, EXTERNAL, ALIAS]))),
                _ => {
                    let op = Op::SymbolAddress(Reach::Got, pick(rng, &[EXTERNAL, MISSING]));
                    self.append(op, ty, &[])
                }
            },
            _ => {
                let number = match name {
                    "bit" => 1 << (it.count % width),
                    "count" => it.count,
                    "rest" => width - it.count,
                    "top" => width - 1,
                    "width" => width,
                    "near" if rng.bool() => pick(rng, &[0, OBJECT_SIZE as i64]),
                    "near" => rng.i64(-2..OBJECT_SIZE as i64 + 3),
                    _ => name.parse().unwrap_or_else(|_| panic!("what is `{name}`?")),
                };
                let bits = match ty {
                    F32 => (number as f32).to_bits().into(),
                    F64 => (number as f64).to_bits() as i64,
                    _ => number,
                };
                return Some(self.constant(ty, bits));
            }
        };
        it.values.push((name, value));
        Some(value)
    }

    fn any(&mut self, ty: Type, depth: u32) -> Value {
        let found = match self.rng.u32(..12) {
            0 => Some(self.any_constant(ty)),
            1 | 2 => self.earlier(ty),
            3..6 if depth > 0 => (0..4).find_map(|_| {
                let index = self.rng.usize(..self.shapes.len());
                self.instantiate(index, ty, depth - 1).filter(|it| self.readable.contains(it))
            }),
            _ => None,
        };
        let floor = one_in(&mut self.rng, 3).then_some(i64::MIN);
        let found = found.filter(|&value| self.body[value].ty == ty);
        let value = found.unwrap_or_else(|| self.parameter(ty, floor));
        if one_in(&mut self.rng, 10) {
            let (cond, other) = (pick(&mut self.rng, CONDITIONS), self.earlier(ty));
            let other = other.filter(|_| self.rng.bool()).unwrap_or_else(|| self.any_constant(ty));
            self.assume(cond, value, other);
        }
        value
    }

    fn earlier(&mut self, ty: Type) -> Option<Value> {
        let suited = self.readable.iter().copied().filter(|&value| self.body[value].ty == ty);
        self.rng.choice(Vec::from_iter(suited))
    }

    /// With a `floor`, an integer is assumed to lie in some range above that.
    fn parameter(&mut self, ty: Type, floor: Option<i64>) -> Value {
        let value = self.append(Op::Parameter(self.parameters.len() as u32), ty, &[]);
        let range = floor.filter(|_| ty.is_integer()).map(|floor| {
            let [a, b] = [(); 2].map(|()| limit_value(&mut self.rng, ty).max(floor));
            for (cond, bound) in [(Cond::Ge, a.min(b)), (Cond::Le, a.max(b))] {
                let bound = self.constant(ty, bound);
                self.assume(cond, value, bound);
            }
            a.min(b)..=a.max(b)
        });
        self.parameters.push((ty, range));
        value
    }

    fn assume(&mut self, cond: Cond, lhs: Value, rhs: Value) {
        let test = Node::new(Op::Compare(cond), I32, &[lhs, rhs]);
        self.assumed.push(self.body.append(Block::ENTRY, test));
    }

    fn any_constant(&mut self, ty: Type) -> Value {
        let bits = limit_value(&mut self.rng, ty);
        self.constant(ty, bits)
    }

    fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.constants.push(bits);
        self.body.constant(ty, bits)
    }

    fn append(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let value = self.body.append(Block::ENTRY, Node::new(op, ty, args));
        self.readable.extend((!matches!(op, Op::Store(..))).then_some(value));
        value
    }
}
