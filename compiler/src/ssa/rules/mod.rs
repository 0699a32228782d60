//! The algebra: each rule gives a simpler value that equals an operation, whatever its arguments are.
//!
//! In the usual form a constant is on the right, a constant is added rather than subtracted, a narrow
//! integer is zero-extended by `And`, and a condition is a comparison.

mod address;
mod arithmetic;
mod bits;
mod compare;
mod convert;
mod divide;
mod float;

use super::{Builder, Node, Op, Stage, Test, Value};
use crate::ir::{Access, BinaryOp, Conversion, Stored, Type, UnaryOp, fold};

/// A rule's result that was there already. The property test checks that each such place is reached.
#[inline]
#[cfg_attr(test, track_caller)]
fn found<T>(result: T) -> Option<T> {
    #[cfg(test)]
    super::tests::sites::note();
    result.into()
}

impl Builder<'_> {
    /// A value that can stand for `node`. Failing that, `node` is brought into its usual form.
    #[inline]
    pub(super) fn fold(&mut self, node: &mut Node) -> Option<Value> {
        let is_swappable =
            matches!(node.op, Op::Binary(op) if op.commutes()) && node.ty.is_integer();
        if is_swappable && self.rank(node.args[0]) > self.rank(node.args[1]) {
            node.args.swap(0, 1);
        }
        if self.cx.fuel.left() == Some(0) && node.op != Op::IsConstant {
            return None;
        }
        let (ty, [first, second, third]) = (node.ty, node.args);
        let simpler = match node.op {
            Op::Binary(op) if ty.is_integer() => self.fold_integers(op, ty, first, second),
            Op::Binary(op) => self.fold_floats(op, ty, first, second),
            Op::Unary(op) => self.fold_unary(op, ty, first),
            Op::Convert(op) => self.fold_conversion(op, ty, first),
            Op::Truncate => self.fold_truncation(first),
            Op::Compare(cond) => {
                self.fold_comparison(Test { cond, ty: self[first].ty, lhs: first, rhs: second })
            }
            Op::Select => self.fold_selection(ty, first, second, third),
            Op::IsConstant if self.bits(first).is_some() => Some(self.constant(Type::I32, 1)),
            Op::IsConstant if self.stage > Stage::Open => Some(Value::ZERO),
            Op::Extent(_) => self.bits(first).map(|_| first),
            Op::Load(stored, access, _) => {
                self.fold_address(node);
                (access == Access::Plain).then(|| self.load_constant(stored, node))?
            }
            Op::Store(stored, ..) => {
                self.fold_address(node);
                if !matches!(stored, Stored::Whole(_)) {
                    node.args[1] = self.strip(second, !(-1 << (8 * stored.size())));
                }
                None
            }
            _ => None,
        };
        simpler.inspect(|_| _ = self.cx.may_change())
    }

    /// Operands that may change places are sorted by this.
    #[inline]
    fn rank(&self, value: Value) -> (bool, Value) {
        (matches!(self[value].op, Op::Constant), value)
    }

    fn fold_integers(&mut self, op: BinaryOp, ty: Type, lhs: Value, rhs: Value) -> Option<Value> {
        if let Some(right) = self.bits(rhs) {
            if let Some(left) = self.bits(lhs) {
                return fold::binary(op, ty, left, right).map(|bits| self.constant(ty, bits));
            }
            match fold::reduce(op, right) {
                Some(fold::Reduced::Lhs) => return found(lhs),
                Some(fold::Reduced::Zero) => return Some(self.constant(ty, 0)),
                Some(fold::Reduced::Cheaper(op, right)) => return Some(self.by(op, lhs, right)),
                None => {}
            }
        }
        match op {
            BinaryOp::Add => self.fold_sum(ty, lhs, rhs),
            BinaryOp::Sub => self.fold_difference(ty, lhs, rhs),
            BinaryOp::Mul => self.fold_product(lhs, rhs),
            BinaryOp::And => self.fold_and(ty, lhs, rhs),
            BinaryOp::Or | BinaryOp::Xor => self.fold_or(op, ty, lhs, rhs),
            _ if op.is_shift() => self.fold_shift(op, ty, lhs, rhs),
            _ if op.is_division() => self.fold_division(op, ty, lhs, rhs),
            _ => None,
        }
    }

    fn fold_unary(&mut self, op: UnaryOp, ty: Type, value: Value) -> Option<Value> {
        if let Some(bits) = self.bits(value).and_then(|bits| fold::unary(op, ty, bits)) {
            return Some(self.constant(ty, bits));
        }
        let [first, second, _] = self[value].args;
        match (op, self[value].op) {
            (UnaryOp::Neg | UnaryOp::Not | UnaryOp::ByteSwap, Op::Unary(inner)) if inner == op => {
                found(first)
            }
            (UnaryOp::Sqrt, Op::Constant) => self.fold_root(ty, value),
            (UnaryOp::Abs, Op::Unary(UnaryOp::Abs | UnaryOp::Neg)) => Some(self.unary(op, first)),
            (UnaryOp::Abs, Op::Convert(widening @ Conversion::FloatToFloat))
                if self[first].ty.size() < ty.size() =>
            {
                let narrow = self.unary(op, first);
                Some(self.convert(widening, ty, narrow))
            }
            (UnaryOp::Neg, Op::Binary(BinaryOp::Sub)) if ty.is_integer() => {
                Some(self.binary(BinaryOp::Sub, second, first))
            }
            (UnaryOp::Not, Op::Unary(UnaryOp::Neg)) => Some(self.by(BinaryOp::Add, first, -1)),
            (UnaryOp::Neg, Op::Binary(BinaryOp::Shr))
                if self.bits(second) == Some(i64::from(ty.bits()) - 1) =>
            {
                Some(self.binary(BinaryOp::Sar, first, second))
            }
            _ => None,
        }
    }
}
