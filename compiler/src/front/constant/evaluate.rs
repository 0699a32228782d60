//! Constant expressions (C11 6.6), with what gcc accepts beyond them: differences of addresses within
//! one object or between labels, and the values of small `const` objects.

use smallvec::SmallVec;

use super::{Bits, builtin, complex};
use crate::front::ast::{BinaryOp, CompareOp, Expr, ExprId, ExprKind, LabelId, Part, UnaryOp};
use crate::front::builtins::Builtin;
use crate::front::context::{Context, reject};
use crate::front::symbols::{SymbolFlags, SymbolId};
use crate::front::types::{BitField, Kind, Type};
use crate::ir;

/// How deep the evaluation of one expression goes. Plain arithmetic is folded before it counts.
const MAX_DEPTH: u32 = 20_000;

/// What an address constant points into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::front) enum Base {
    Symbol(SymbolId),
    /// An address that was read from a constant object.
    Object(ir::SymbolId),
    /// The [`ExprKind::String`] or [`ExprKind::CompoundLiteral`] that this is.
    Literal(ExprId),
    Label(LabelId),
}

#[derive(Clone, Copy)]
pub(in crate::front) enum Value {
    Scalar(Bits),
    Complex(Bits, Bits),
    Address { base: Base, offset: i64 },
    LabelDifference { plus: LabelId, minus: LabelId, offset: i64 },
}

/// The value of a scalar expression, if it is constant.
pub(in crate::front) fn value(cx: &Context, expr: ExprId) -> Option<Value> {
    Evaluator::new(cx).value(expr)
}

/// Like [`value`], but gives up soon, so that it can be tried at each operator of a long expression.
pub(super) fn shallow_value(cx: &Context, expr: ExprId) -> Option<Value> {
    Evaluator { cx, depth: MAX_DEPTH - 8 }.value(expr)
}

/// Whether a condition holds, if it is constant.
pub(in crate::front) fn truth(cx: &Context, condition: ExprId) -> Option<bool> {
    Evaluator::new(cx).truth(condition)
}

/// The address of a place, if it is constant.
pub(in crate::front) fn address(cx: &Context, place: ExprId) -> Option<Value> {
    Evaluator::new(cx).address(place)
}

/// The value of a constant expression of integer type, extended by its sign.
pub(in crate::front) fn integer(cx: &Context, expr: ExprId) -> Option<i128> {
    match value(cx, expr)? {
        Value::Scalar(bits) if cx.types.is_integer(cx.ty(expr)) => Some(bits as i128),
        _ => None,
    }
}

/// Like [`integer`], but reports an expression that is not one, as the `role` that it plays.
pub(in crate::front) fn required_integer(
    cx: &mut Context,
    expr: ExprId,
    role: &str,
) -> Option<i128> {
    let value = integer(cx, expr);
    if value.is_none() {
        reject!(cx, cx.tree[expr].span.0, [expr], "{role} is not an integer constant expression");
    }
    value
}

#[derive(Clone, Copy)]
pub(super) struct Evaluator<'a, 'b, 'c> {
    pub(super) cx: &'a Context<'b, 'c>,
    depth: u32,
}

impl<'a, 'b, 'c> Evaluator<'a, 'b, 'c> {
    pub(super) fn new(cx: &'a Context<'b, 'c>) -> Self {
        Self { cx, depth: 0 }
    }

    pub(super) fn deeper(self) -> Option<Self> {
        (self.depth < MAX_DEPTH).then_some(Self { depth: self.depth + 1, ..self })
    }

    fn value(self, expr: ExprId) -> Option<Value> {
        let (inner, Expr { kind, ty, .. }) = (self.deeper()?, self.cx.tree[expr]);
        let boolean = |truth: bool| Some(Value::Scalar(truth.into()));
        match kind {
            ExprKind::Constant(_) | ExprKind::Wide(_) => self.cx.constant(expr).map(Value::Scalar),
            _ if !self.cx.types.is_scalar(ty) => None,
            ExprKind::Reinterpret(operand) => {
                inner.reinterpreted(operand, ty)?.pop().map(Value::Scalar)
            }
            ExprKind::Address(place) => inner.address(place),
            ExprKind::LabelAddress(label) => {
                Some(Value::Address { base: Base::Label(label), offset: 0 })
            }
            ExprKind::Load(place) => inner.load(place),
            ExprKind::Convert(operand) => inner.convert(operand, ty),
            ExprKind::MakeComplex { real, imaginary } => {
                Some(Value::Complex(inner.scalar(real)?, inner.scalar(imaginary)?))
            }
            ExprKind::Part { part: Part::Real, complex } => {
                Some(Value::Scalar(inner.parts(complex)?.0))
            }
            ExprKind::Part { part: Part::Imaginary, complex } => {
                Some(Value::Scalar(inner.parts(complex)?.1))
            }
            ExprKind::Unary { op, operand } => inner.unary(op, operand),
            ExprKind::Binary { op, left, right } => inner.binary(op, ty, left, right),
            ExprKind::Compare { op, left, right } => boolean(inner.compare(op, left, right)?),
            ExprKind::Offset { pointer, index, scale } => inner.moved(
                inner.value(pointer)?,
                ty,
                (inner.scalar(index)? as i64).wrapping_mul(scale.into()),
            ),
            ExprKind::Distance { left, right, scale } => {
                match inner.difference(inner.value(left)?, inner.value(right)?, ty)? {
                    Value::Scalar(bytes) => {
                        Some(Value::Scalar((bytes as i128).checked_div(scale.into())? as Bits))
                    }
                    labels => (scale == 1).then_some(labels),
                }
            }
            ExprKind::Not(operand) => boolean(!inner.truth(operand)?),
            ExprKind::And { left, right } => boolean(inner.truth(left)? && inner.truth(right)?),
            ExprKind::Or { left, right } => boolean(inner.truth(left)? || inner.truth(right)?),
            ExprKind::Conditional { condition, then, otherwise } => {
                inner.value(if inner.truth(condition)? { then } else { otherwise })
            }
            // Where a constant is needed, nothing will be inlined to make the argument one.
            ExprKind::Builtin { builtin: Builtin::ConstantP, .. } => boolean(false),
            ExprKind::Builtin { builtin, arguments } => {
                let typed =
                    |&argument: &ExprId| Some((inner.scalar(argument)?, self.cx.ty(argument)));
                let arguments: SmallVec<[_; 4]> =
                    self.cx.tree[arguments].iter().map(typed).collect::<Option<_>>()?;
                builtin::fold(&self.cx.types, builtin, &arguments).map(Value::Scalar)
            }
            _ => None,
        }
    }

    pub(super) fn scalar(self, expr: ExprId) -> Option<Bits> {
        match self.value(expr)? {
            Value::Scalar(bits) => Some(bits),
            _ => None,
        }
    }

    /// The parts of a complex or real number.
    fn parts(self, expr: ExprId) -> Option<(Bits, Bits)> {
        match self.value(expr)? {
            Value::Scalar(real) => Some((real, 0)),
            Value::Complex(real, imaginary) => Some((real, imaginary)),
            _ => None,
        }
    }

    pub(super) fn truth(self, expr: ExprId) -> Option<bool> {
        let part = self.cx.types.real_part(self.cx.ty(expr));
        let truth = |bits| super::truth(&self.cx.types, bits, part);
        match self.value(expr)? {
            Value::Scalar(bits) => Some(truth(bits)),
            Value::Complex(real, imaginary) => Some(truth(real) || truth(imaginary)),
            Value::Address { base, .. } => self.is_never_null(base).then_some(true),
            Value::LabelDifference { .. } => None,
        }
    }

    fn is_never_null(self, base: Base) -> bool {
        match base {
            Base::Symbol(symbol) => {
                let is_at_run_time = self.cx.body.function.is_some();
                !self.cx.symbols[symbol].is(SymbolFlags::WEAK | SymbolFlags::WEAK_REFERENCE)
                    && (self.cx.settings.nothing_at_null || !is_at_run_time)
            }
            Base::Object(_) => false,
            Base::Literal(_) | Base::Label(_) => true,
        }
    }

    pub(super) fn address(self, place: ExprId) -> Option<Value> {
        let (inner, cx) = (self.deeper()?, self.cx);
        let start_of = |base| Some(Value::Address { base, offset: 0 });
        match cx.tree[place].kind {
            ExprKind::Global(symbol) if !cx.symbols[symbol].is(SymbolFlags::THREAD_LOCAL) => {
                start_of(Base::Symbol(symbol))
            }
            ExprKind::String(_) => start_of(Base::Literal(place)),
            ExprKind::CompoundLiteral { .. } if cx.body.function.is_none() => {
                start_of(Base::Literal(place))
            }
            ExprKind::Deref(pointer) => inner.value(pointer),
            ExprKind::Member { base, field } => inner.moved(
                inner.address(base)?,
                Type::VOID_POINTER,
                cx.types.field(field).offset as i64,
            ),
            ExprKind::Part { part, complex } => {
                let offset = if part == Part::Real { 0 } else { cx.types.size_of(cx.ty(place)) };
                inner.moved(inner.address(complex)?, Type::VOID_POINTER, offset as i64)
            }
            _ => None,
        }
    }

    /// `value`, of the pointer or integer type `ty`, plus `bytes`.
    fn moved(self, value: Value, ty: Type, bytes: i64) -> Option<Value> {
        let word = self.cx.types.integer(self.cx.types.ptrdiff_t())?;
        let add = |offset: i64| word.wrap(offset.wrapping_add(bytes).into()) as i64;
        Some(match value {
            Value::Scalar(bits) => Value::Scalar(
                self.cx
                    .types
                    .integer_or_address(ty)?
                    .wrap((bits as i128).wrapping_add(bytes.into())) as Bits,
            ),
            Value::Address { base, offset } => Value::Address { base, offset: add(offset) },
            Value::LabelDifference { plus, minus, offset } => {
                Value::LabelDifference { plus, minus, offset: add(offset) }
            }
            Value::Complex(..) => return None,
        })
    }

    fn load(self, place: ExprId) -> Option<Value> {
        let (cx, Expr { kind, ty, .. }) = (self.cx, self.cx.tree[place]);
        let bits: Option<BitField> = match kind {
            _ if ty.is_volatile() => return None,
            ExprKind::CompoundLiteral { initializer, .. } => {
                return crate::front::initializer::only_value(cx, initializer)
                    .and_then(|value| self.value(value));
            }
            ExprKind::Member { field, .. } => cx.types.field(field).bits,
            _ => None,
        };
        let Value::Address { base, offset } = self.address(place)? else { return None };
        let offset = u64::try_from(offset).ok()?;
        match base {
            Base::Symbol(symbol) if offset < cx.types.size_of(cx.symbols[symbol].ty) => {
                cx.constant_objects.get(&symbol)?.value_at(&cx.types, offset, ty, bits)
            }
            Base::Literal(literal) => {
                let ExprKind::String(bytes) = cx.tree[literal].kind else { return None };
                let bytes =
                    cx.tree[bytes].get(offset as usize..)?.get(..cx.types.size_of(ty) as usize)?;
                let value = cx
                    .types
                    .integer(ty)?
                    .wrap(crate::front::initializer::decode(bytes, cx.types.target.endian) as i128);
                Some(Value::Scalar(value as Bits))
            }
            _ => None,
        }
    }

    fn convert(self, operand: ExprId, to: Type) -> Option<Value> {
        let (types, from) = (&self.cx.types, self.cx.ty(operand));
        if types.is_bool(to) {
            return Some(Value::Scalar(self.truth(operand)?.into()));
        }
        let part = |bits| super::convert(types, bits, types.real_part(from), types.real_part(to));
        Some(match (self.value(operand)?, types.kind(to)) {
            (Value::Scalar(real), Kind::Complex(_)) => Value::Complex(part(real)?, 0),
            (Value::Complex(real, imaginary), Kind::Complex(_)) => {
                Value::Complex(part(real)?, part(imaginary)?)
            }
            (Value::Scalar(real) | Value::Complex(real, _), _) => Value::Scalar(part(real)?),
            (address @ Value::Address { .. }, _)
                if types.integer_or_address(to)?.bits == types.target.pointer_size * 8 =>
            {
                address
            }
            (labels @ Value::LabelDifference { .. }, _) if types.integer(to)?.bits <= 64 => labels,
            _ => return None,
        })
    }

    fn unary(self, op: UnaryOp, operand: ExprId) -> Option<Value> {
        let part = self.cx.types.real_part(self.cx.ty(operand));
        let apply = |op, bits| super::unary(&self.cx.types, op, part, bits);
        Some(match (op, self.value(operand)?) {
            (_, Value::Scalar(bits)) => Value::Scalar(apply(op, bits)?),
            (UnaryOp::Negate, Value::Complex(real, imaginary)) => {
                Value::Complex(apply(op, real)?, apply(op, imaginary)?)
            }
            (UnaryOp::Complement, Value::Complex(real, imaginary)) => {
                Value::Complex(real, apply(UnaryOp::Negate, imaginary)?)
            }
            _ => return None,
        })
    }

    fn binary(self, op: BinaryOp, ty: Type, left: ExprId, right: ExprId) -> Option<Value> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        match (op, left, right) {
            (_, Value::Scalar(a), Value::Scalar(b)) => {
                Some(Value::Scalar(super::binary(&self.cx.types, op, ty, a, b)?.bits))
            }
            (_, Value::Complex(..), _) | (_, _, Value::Complex(..)) => {
                complex::binary(&self.cx.types, op, self.cx.types.real_part(ty), left, right)
            }
            (BinaryOp::Add, address, Value::Scalar(bytes))
            | (BinaryOp::Add, Value::Scalar(bytes), address) => {
                self.moved(address, ty, bytes as i64)
            }
            (BinaryOp::Subtract, ..) => self.difference(left, right, ty),
            _ => None,
        }
    }

    /// `left - right` in bytes, as a `ty`.
    fn difference(self, left: Value, right: Value, ty: Type) -> Option<Value> {
        match (left, right) {
            (_, Value::Scalar(bytes)) => self.moved(left, ty, (bytes as i64).wrapping_neg()),
            (Value::Address { base: a, offset: m }, Value::Address { base: b, offset: n }) => {
                match (a, b) {
                    _ if self.is_same_object(a, b) => {
                        self.moved(Value::Scalar(0), ty, m.wrapping_sub(n))
                    }
                    (Base::Label(plus), Base::Label(minus)) => {
                        Some(Value::LabelDifference { plus, minus, offset: m.wrapping_sub(n) })
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn is_same_object(self, a: Base, b: Base) -> bool {
        let tree = &self.cx.tree;
        let (Base::Literal(left), Base::Literal(right)) = (a, b) else { return a == b };
        a == b
            || matches!((tree[left].kind, tree[right].kind), (ExprKind::String(x), ExprKind::String(y)) if tree[x] == tree[y])
    }

    fn compare(self, op: CompareOp, left: ExprId, right: ExprId) -> Option<bool> {
        let (types, ty) = (&self.cx.types, self.cx.types.real_part(self.cx.ty(left)));
        let equality = |equal: bool| match op {
            CompareOp::Equal => Some(equal),
            CompareOp::NotEqual => Some(!equal),
            _ => None,
        };
        match (self.value(left)?, self.value(right)?) {
            (Value::Scalar(a), Value::Scalar(b)) => Some(super::compare(types, op, ty, a, b)),
            (Value::Complex(a, b), Value::Complex(c, d)) => equality(
                [(a, c), (b, d)]
                    .iter()
                    .all(|&(x, y)| super::compare(types, CompareOp::Equal, ty, x, y)),
            ),
            (Value::Address { base: a, offset: m }, Value::Address { base: b, offset: n })
                if self.is_same_object(a, b) =>
            {
                Some(super::compare(types, op, Type::LONG, m as Bits, n as Bits))
            }
            (Value::Address { base, .. }, Value::Scalar(0))
            | (Value::Scalar(0), Value::Address { base, .. }) => {
                equality(false).filter(|_| self.is_never_null(base))
            }
            _ => None,
        }
    }
}
