//! Comparisons, and choices by them.

use crate::ir::BinaryOp::{self, Add, And, Shl, Xor};
use crate::ir::Conversion::{FloatToFloat, SignExtend32, ZeroExtend32};
use crate::ir::{Cond, Type, UnaryOp, fold};
use crate::ssa::{Builder, Op, Test, Value};
use crate::target::Trait;

impl Builder<'_> {
    /// The outcome of a test, if it is certain.
    pub(crate) fn outcome(&self, test: Test) -> Option<bool> {
        if !test.ty.is_integer() {
            let operands = [test.lhs, test.rhs].map(|it| self.bits(it));
            return fold::compare_floats(test.cond, test.ty, operands)
                .or_else(|| self.compare_with_limit(test));
        }
        self.knowledge.decide(self, test).or_else(|| self.compare_addresses(test))
    }

    pub(super) fn fold_comparison(&mut self, test: Test) -> Option<Value> {
        if let Some(holds) = self.outcome(test) {
            return Some(self.constant(Type::I32, holds.into()));
        }
        let is_leaf = |value: Value| (self[value].op == Op::Constant, self[value].op.is_leaf());
        let simpler = match self.bits(test.rhs) {
            _ if is_leaf(test.lhs) > is_leaf(test.rhs) => test.swapped(),
            _ if let Some(narrow) = self.narrowed(test) => narrow,
            Some(right) if test.ty.is_integer() => self.compared_with_constant(test, right)?,
            _ => return None,
        };
        Some(self.compare(simpler))
    }

    /// The same test of what both operands were extended from.
    fn narrowed(&mut self, test: Test) -> Option<Test> {
        let (Op::Convert(op), lhs) = (self[test.lhs].op, self[test.lhs].args[0]) else {
            return None;
        };
        let (ty, constant) = (self[lhs].ty, self.bits(test.rhs));
        let rhs = match (op, constant) {
            (SignExtend32 | ZeroExtend32 | FloatToFloat, None) => {
                self.operand_of(Op::Convert(op), test.rhs)?
            }
            (SignExtend32, Some(bits)) => self.constant(ty, i32::try_from(bits).ok()?.into()),
            (ZeroExtend32, Some(bits)) => self.constant(ty, u32::try_from(bits).ok()?.into()),
            (FloatToFloat, Some(bits)) if test.ty == Type::F64 && ty == Type::F32 => {
                self.as_single(bits)?
            }
            _ => return None,
        };
        let cond = if op == ZeroExtend32 { test.cond.as_unsigned() } else { test.cond };
        (ty.size() < test.ty.size() && self[rhs].ty == ty).then_some(Test { cond, ty, lhs, rhs })
    }

    fn compared_with_constant(&mut self, test: Test, right: i64) -> Option<Test> {
        let (Test { cond, ty, lhs, .. }, [first, second, third]) = (test, self[test.lhs].args);
        let with_zero = |it: &mut Self, cond| Test { cond, rhs: it.constant(ty, 0), ..test };
        let by_condition = |it: &Self, condition, [then, otherwise]: [i64; 2]| {
            let holds = fold::compare(cond, then, right);
            let test = it.test(condition);
            (holds != fold::compare(cond, otherwise, right))
                .then(|| if holds { test } else { test.negated() })
        };
        Some(match (cond, right, self[lhs].op) {
            (.., Op::Compare(_)) => by_condition(self, lhs, [1, 0])?,
            (.., Op::Select)
                if let (Some(then), Some(otherwise)) = (self.bits(second), self.bits(third)) =>
            {
                by_condition(self, first, [then, otherwise])?
            }
            (.., Op::Select)
                if let [Some(then), Some(otherwise)] =
                    [second, third].map(|lhs| self.outcome(Test { lhs, ..test }))
                    && then != otherwise =>
            {
                if then {
                    self.test(first)
                } else {
                    self.test(first).negated()
                }
            }
            (Cond::ULt, 1, _) | (Cond::ULe, 0, _) => with_zero(self, Cond::Eq),
            (Cond::UGe, 1, _) | (Cond::UGt, 0, _) => with_zero(self, Cond::Ne),
            (Cond::Lt, 1, _) => with_zero(self, Cond::Le),
            (Cond::Ge, 1, _) => with_zero(self, Cond::Gt),
            (Cond::Gt, -1, _) => with_zero(self, Cond::Ge),
            (Cond::Le, -1, _) => with_zero(self, Cond::Lt),
            (Cond::Eq | Cond::Ne, 0, Op::Binary(Xor)) => Test { lhs: first, rhs: second, ..test },
            (Cond::Eq | Cond::Ne, 0, Op::Unary(UnaryOp::Neg)) => Test { lhs: first, ..test },
            (Cond::Eq | Cond::Ne, 0, Op::Binary(And)) => {
                let (value, count) = self.with_constant(BinaryOp::Shr, first)?;
                let mask = self
                    .bits(second)
                    .filter(|&mask| mask >= 0 && count < 31 && mask >> (31 - count) == 0)?;
                Test { lhs: self.by(And, value, mask << count), ..test }
            }
            (Cond::Eq | Cond::Ne, 1.., Op::Binary(And))
                if self.bits(second) == Some(right) && right.count_ones() == 1 =>
            {
                with_zero(self, cond.negated(ty))
            }
            _ => return None,
        })
    }

    pub(super) fn fold_selection(
        &mut self,
        ty: Type,
        condition: Value,
        then: Value,
        otherwise: Value,
    ) -> Option<Value> {
        let test = self.test(condition);
        if let Some(holds) = self.outcome(test).or((then == otherwise).then_some(true)) {
            return Some(if holds { then } else { otherwise });
        }
        if !ty.is_integer() {
            let op = self.extremum(test, then, otherwise)?;
            return Some(self.binary(op.0, op.1, op.2));
        }
        if test.ty == ty
            && test.cond.is_equality()
            && test.about(then).is_some_and(|it| it.rhs == otherwise)
        {
            return Some(if test.cond == Cond::Eq { otherwise } else { then });
        }
        for (test, then, otherwise) in [(test, then, otherwise), (test.negated(), otherwise, then)]
        {
            let step = match (self.bits(then), self.bits(otherwise)) {
                (Some(then), Some(otherwise)) => fold::wrap(ty, then.wrapping_sub(otherwise)),
                _ if let Some((base, step)) = self.with_constant(Add, then)
                    && base == otherwise =>
                {
                    step
                }
                _ => continue,
            };
            if step == 1
                || self.bits(otherwise) == Some(0) && (step == -1 || step.count_ones() == 1)
            {
                let flag = self.compare(test);
                let flag = self.resize(ty, flag);
                let scaled = match step {
                    -1 => self.unary(UnaryOp::Neg, flag),
                    _ => self.by(Shl, flag, step.trailing_zeros().into()),
                };
                return Some(self.binary(Add, otherwise, scaled));
            }
            if (test.cond, test.ty, self.bits(test.rhs)) == (Cond::Lt, ty, Some(0))
                && self.bits(otherwise).is_some()
            {
                let sign = self.by(BinaryOp::Sar, test.lhs, i64::from(ty.bits()) - 1);
                let step = self.by(And, sign, step);
                return Some(self.binary(Add, otherwise, step));
            }
        }
        None
    }

    /// The one operation that makes this choice between floats, if there is one.
    pub(crate) fn extremum(
        &self,
        test: Test,
        then: Value,
        otherwise: Value,
    ) -> Option<(BinaryOp, Value, Value)> {
        if !self.cx.target.has(Trait::HAS_FLOAT_MIN_MAX)
            || !matches!(test.ty, Type::F32 | Type::F64)
        {
            return None;
        }
        let matches = |(test, then, otherwise): (Test, _, _)| match test.about(then)? {
            Test { cond: Cond::Lt, rhs, .. } if rhs == otherwise => {
                Some((BinaryOp::Min, then, otherwise))
            }
            Test { cond: Cond::Gt, rhs, .. } if rhs == otherwise => {
                Some((BinaryOp::Max, then, otherwise))
            }
            _ => None,
        };
        [(test, then, otherwise), (test.negated(), otherwise, then)].into_iter().find_map(matches)
    }
}
