//! What is known of an integer: the range that it lies in, and some of its bits.
//!
//! An `I32` is seen sign-extended to 64 bits, as a constant is. All arithmetic wraps.

use crate::ir::fold::{unsigned, wrap};
use crate::ir::{BinaryOp, Cond, Conversion, Stored, Type, UnaryOp};
use crate::ssa::{Body, Node, Op, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Facts {
    pub(crate) min: i64,
    pub(crate) max: i64,
    pub(crate) zeros: i64,
    pub(crate) ones: i64,
}

impl Facts {
    #[inline]
    pub(crate) const fn any(ty: Type) -> Self {
        let (min, max) = match ty {
            Type::I32 => (i32::MIN as i64, i32::MAX as i64),
            _ => (i64::MIN, i64::MAX),
        };
        Self { min, max, zeros: 0, ones: 0 }
    }

    #[inline]
    pub(crate) fn exactly(value: i64) -> Self {
        Self { min: value, max: value, zeros: !value, ones: value }
    }

    #[inline]
    pub(crate) fn between(min: i64, max: i64) -> Self {
        let common = !u64::MAX.checked_shr((min ^ max).leading_zeros()).unwrap_or(0) as i64;
        Self { min, max, zeros: !min & common, ones: min & common }
    }

    /// The range of a result that would lie between these bounds if it did not wrap.
    #[inline]
    pub(crate) fn unwrapped(ty: Type, min: i128, max: i128) -> Self {
        let any = Self::any(ty);
        let fits = i128::from(any.min) <= min && max <= i128::from(any.max);
        if fits { Self::between(min as i64, max as i64) } else { any }
    }

    #[inline]
    fn with_bits(ty: Type, zeros: i64, ones: i64) -> Self {
        let (zeros, ones) = (wrap(ty, zeros), wrap(ty, ones));
        let open_sign = if zeros | ones < 0 { 0 } else { Self::any(ty).min };
        Self { min: ones | open_sign, max: !zeros & !open_sign, zeros, ones }
    }

    #[inline]
    pub(crate) fn constant(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    #[inline]
    pub(crate) fn lies_within(self, min: i64, max: i64) -> bool {
        min <= self.min && self.max <= max
    }

    /// What holds of a value that has one of the two.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
        }
    }

    /// What holds of a value that has both. If none can, the code is dead, and nothing is learnt.
    #[inline]
    pub(crate) fn and(self, other: Self) -> Self {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        let range = Self::between(min, max);
        let (zeros, ones) =
            (self.zeros | other.zeros | range.zeros, self.ones | other.ones | range.ones);
        if min > max || zeros & ones != 0 { self } else { Self { min, max, zeros, ones } }
    }

    /// The bounds as unsigned numbers. Sign extension keeps that order.
    fn unsigned_bounds(self) -> (u64, u64) {
        let has_one_sign = self.min ^ self.max >= 0;
        let (min, max) = if has_one_sign { (self.min, self.max) } else { (self.ones, !self.zeros) };
        (min as u64, max as u64)
    }

    /// The outcome of `self cond other`, if it is always the same.
    pub(crate) fn compare(self, cond: Cond, other: Self) -> Option<bool> {
        let decide = |always: bool, never: bool| (always || never).then_some(always);
        match cond {
            Cond::Eq => decide(
                self.min == other.max && self.max == other.min,
                self.max < other.min
                    || self.min > other.max
                    || (self.zeros & other.ones | self.ones & other.zeros) != 0,
            ),
            Cond::Lt => decide(self.max < other.min, self.min >= other.max),
            Cond::ULt => {
                let (left, right) = (self.unsigned_bounds(), other.unsigned_bounds());
                decide(left.1 < right.0, left.0 >= right.1)
            }
            Cond::Gt | Cond::UGt => other.compare(cond.swapped(), self),
            _ => self.compare(cond.negated(Type::I64), other).map(|holds| !holds),
        }
    }

    /// What holds of the left operand once `self cond other` is known to.
    pub(crate) fn given(self, cond: Cond, other: Self) -> Self {
        let (min, max) = match cond {
            Cond::Eq => return self.and(other),
            Cond::Ne if other.constant() == Some(self.min) => {
                (self.min.saturating_add(1), self.max)
            }
            Cond::Ne if other.constant() == Some(self.max) => {
                (self.min, self.max.saturating_sub(1))
            }
            Cond::Lt => (self.min, other.max.saturating_sub(1)),
            Cond::Le => (self.min, other.max),
            Cond::Gt => (other.min.saturating_add(1), self.max),
            Cond::Ge => (other.min, self.max),
            Cond::ULt if other.min >= 0 => (0, other.max - 1),
            Cond::ULe if other.min >= 0 => (0, other.max),
            Cond::UGt if self.min >= 0 && other.min >= 0 => (other.min.saturating_add(1), self.max),
            Cond::UGe if self.min >= 0 && other.min >= 0 => (other.min, self.max),
            _ => return self,
        };
        self.and(Self { min, max, zeros: 0, ones: 0 })
    }

    /// What holds of the integer that `node` gives, if `known` tells that of its arguments.
    #[inline]
    pub(crate) fn of(body: &Body, node: &Node, known: impl Fn(Value) -> Self) -> Self {
        let (ty, [first, second, third]) = (node.ty, node.args);
        match node.op {
            Op::Constant => node.bits().map_or(Self::any(ty), Self::exactly),
            Op::Undefined => Self::exactly(0),
            Op::Binary(op) => Self::binary(op, ty, known(first), known(second)),
            Op::Compare(_) | Op::IsConstant => Self::between(0, 1),
            Op::Load(stored, ..) | Op::Atomic(_, stored) => Self::loaded(stored),
            Op::Convert(op) if op.extended_bits().is_some() => known(first).extended(op),
            Op::Truncate => match known(first) {
                wide if wide.lies_within(i32::MIN.into(), i32::MAX.into()) => wide,
                wide => Self::with_bits(ty, wide.zeros, wide.ones),
            },
            Op::Select => {
                let test = body.test(first);
                let arm = |value, test: crate::ssa::Test| match test.about(value) {
                    Some(test) => known(value).given(test.cond, known(test.rhs)),
                    None => known(value),
                };
                arm(second, test).or(arm(third, test.negated()))
            }
            Op::Unary(UnaryOp::Not) => {
                let Self { min, max, zeros, ones } = known(first);
                Self { min: !max, max: !min, zeros: ones, ones: zeros }
            }
            Op::Unary(UnaryOp::Neg) => {
                Self::binary(BinaryOp::Sub, ty, Self::exactly(0), known(first))
            }
            Op::Unary(UnaryOp::PopCount) => {
                let Self { zeros, ones, .. } = known(first);
                let [least, most] = [ones, !zeros].map(|bits| unsigned(ty, bits).count_ones());
                Self::between(least.into(), most.into())
            }
            Op::Unary(UnaryOp::LeadingZeros | UnaryOp::TrailingZeros) => {
                Self::between(0, ty.bits().into())
            }
            _ => Self::any(ty),
        }
    }

    /// What the last `depth` operations that lead to an integer tell of it.
    pub(crate) fn estimate(body: &Body, value: Value, depth: u32) -> Self {
        let node = &body[value];
        match depth.checked_sub(1) {
            Some(depth) => Self::of(body, node, |arg| Self::estimate(body, arg, depth)),
            None => Self::of(body, node, |arg| {
                body.bits(arg).map_or(Self::any(body[arg].ty), Self::exactly)
            }),
        }
    }

    #[inline]
    pub(crate) fn loaded(stored: Stored) -> Self {
        match stored {
            Stored::S8 => Self::between(i8::MIN.into(), i8::MAX.into()),
            Stored::U8 => Self::between(0, u8::MAX.into()),
            Stored::S16 => Self::between(i16::MIN.into(), i16::MAX.into()),
            Stored::U16 => Self::between(0, u16::MAX.into()),
            Stored::Whole(ty) => Self::any(ty),
        }
    }

    fn extended(self, op: Conversion) -> Self {
        let (whole, low_bits) = match op {
            Conversion::SignExtend8 => (Self::loaded(Stored::S8), 0x7f),
            Conversion::SignExtend16 => (Self::loaded(Stored::S16), 0x7fff),
            Conversion::ZeroExtend32 => (Self::between(0, u32::MAX.into()), u32::MAX.into()),
            _ => return self,
        };
        if self.lies_within(whole.min, whole.max) {
            return self;
        }
        whole.and(Self::with_bits(Type::I64, self.zeros & low_bits, self.ones & low_bits))
    }

    fn binary(op: BinaryOp, ty: Type, a: Self, b: Self) -> Self {
        let [a_min, a_max, b_min, b_max] = [a.min, a.max, b.min, b.max].map(i128::from);
        let low_zeros = |it: Self| it.zeros.trailing_ones();
        let aligned = |bits: u32| Self { zeros: !(-1 << bits.min(ty.bits() - 1)), ..Self::any(ty) };
        let both = || aligned(low_zeros(a).min(low_zeros(b)));
        let count = b.constant().map(|count| count as u32 % ty.bits());
        let all = unsigned(ty, -1);
        match op {
            BinaryOp::Add => Self::unwrapped(ty, a_min + b_min, a_max + b_max).and(both()),
            BinaryOp::Sub => Self::unwrapped(ty, a_min - b_max, a_max - b_min).and(both()),
            BinaryOp::Mul => {
                let mut corners = [a_min * b_min, a_min * b_max, a_max * b_min, a_max * b_max];
                corners.sort_unstable();
                Self::unwrapped(ty, corners[0], corners[3])
                    .and(aligned(low_zeros(a) + low_zeros(b)))
            }
            BinaryOp::And => {
                let bits = Self::with_bits(ty, a.zeros | b.zeros, a.ones & b.ones);
                let bound = |it: Self| if it.min >= 0 { it.max } else { i64::MAX };
                Self { max: bits.max.min(bound(a)).min(bound(b)), ..bits }
            }
            BinaryOp::Or => Self::with_bits(ty, a.zeros & b.zeros, a.ones | b.ones),
            BinaryOp::Xor => Self::with_bits(
                ty,
                a.zeros & b.zeros | a.ones & b.ones,
                a.zeros & b.ones | a.ones & b.zeros,
            ),
            BinaryOp::Shl if let Some(count) = count => {
                let bits = Self::with_bits(ty, !(!a.zeros << count), a.ones << count);
                bits.and(Self::unwrapped(ty, a_min << count, a_max << count))
            }
            BinaryOp::Shl if a.min >= 0 && b.lies_within(0, i64::from(ty.bits()) - 1) => {
                Self::unwrapped(ty, a_min << b.min, a_max << b.max)
            }
            BinaryOp::Shr | BinaryOp::Sar if let Some(count) = count => {
                if op == BinaryOp::Sar || a.min >= 0 {
                    let [min, max, zeros, ones] =
                        [a.min, a.max, a.zeros, a.ones].map(|it| it >> count);
                    return Self { min, max, zeros, ones };
                }
                let shift = |bits: i64| (unsigned(ty, bits) >> count) as i64;
                Self::with_bits(ty, !shift(!a.zeros), shift(a.ones))
            }
            BinaryOp::Div if b.min > 0 => Self::between(
                (a.min / b.min).min(a.min / b.max),
                (a.max / b.min).max(a.max / b.max),
            ),
            BinaryOp::UDiv if b.min > 0 && a.min >= 0 => {
                Self::between(a.min / b.max, a.max / b.min)
            }
            BinaryOp::UDiv if b.min > 1 => Self::between(0, (all / b.min as u64) as i64),
            BinaryOp::Shr | BinaryOp::UDiv if a.min >= 0 => Self::between(0, a.max),
            BinaryOp::Sar => Self::between(a.min.min(0), a.max.max(-1)),
            BinaryOp::Rem
                if b.constant().is_some_and(|it| {
                    it.count_ones() == 1 && it.wrapping_sub(1) & !a.zeros == 0
                }) =>
            {
                Self::exactly(0)
            }
            BinaryOp::URem if b.min > 0 => Self::between(0, b.max - 1),
            BinaryOp::Rem if b.min > 0 => {
                Self::between(if a.min < 0 { 1 - b.max } else { 0 }, b.max - 1)
            }
            BinaryOp::UMulHigh => {
                let [left, right] = [a, b].map(|it| u128::from(it.unsigned_bounds().1 & all));
                Self::unwrapped(ty, 0, ((left * right) >> ty.bits()) as i128)
            }
            _ => Self::any(ty),
        }
    }
}

/// The ways in which two integers may relate, as a set: equal, or below or above, signed and unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Relation(u8);

impl Relation {
    pub(crate) const ANY: Self = Self(0b11111);

    pub(crate) fn of(cond: Cond) -> Self {
        Self(match cond {
            Cond::Eq => 0b00001,
            Cond::Lt => 0b00110,
            Cond::Gt => 0b11000,
            Cond::ULt => 0b01010,
            Cond::UGt => 0b10100,
            other => Self::ANY.0 & !Self::of(other.negated(Type::I64)).0,
        })
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) fn decides(self, cond: Cond) -> Option<bool> {
        let common = self.and(Self::of(cond));
        (common == self || common.0 == 0).then_some(common == self)
    }
}
