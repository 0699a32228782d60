//! C's operators and conversions on whole registers.

use super::stems::{self, ByLane};
use super::{LaneKind, Packer, Shape};
use crate::ir::Type::{V128, V512};
use crate::ir::{BinaryOp, Cond, Conversion, Operand, Type};

impl Packer<'_> {
    pub(crate) fn negate(&mut self, shape: Shape, vector: Operand) -> Option<Operand> {
        match shape.kind {
            LaneKind::Float => self.flip_signs(shape, vector),
            _ => self.on_lanes(shape, stems::SUBTRACT, &[Operand::ZERO, vector]),
        }
    }

    pub(crate) fn complement(&mut self, shape: Shape, vector: Operand) -> Option<Operand> {
        self.logic_with(shape, BinaryOp::Xor, vector, -1)
    }

    fn flip_signs(&mut self, shape: Shape, vector: Operand) -> Option<Operand> {
        self.logic_with(shape, BinaryOp::Xor, vector, 1 << (shape.bits - 1))
    }

    /// Applies `op` to each pair of lanes.
    pub(crate) fn binary(
        &mut self,
        op: BinaryOp,
        shape: Shape,
        operands: [Operand; 2],
    ) -> Option<Operand> {
        let stems = match (op, operands) {
            // These two are how programs write a broadcast.
            (BinaryOp::Sub, [vector, Operand::ZERO]) => return Some(vector),
            (BinaryOp::Add, [Operand::ZERO, vector]) if shape.kind != LaneKind::Float => {
                return Some(vector);
            }
            (BinaryOp::Add, _) => stems::ADD,
            (BinaryOp::Sub, _) => stems::SUBTRACT,
            (BinaryOp::Mul, _) => return self.multiply(shape, operands),
            (BinaryOp::Div, _) => stems::DIVIDE,
            (BinaryOp::Shl, _) => stems::EACH_LEFT,
            (BinaryOp::Shr, _) => stems::EACH_RIGHT,
            (BinaryOp::Sar, _) => stems::EACH_RIGHT_SIGNED,
            _ => return self.logic(shape, op, operands),
        };
        self.on_lanes(shape, stems, &operands)
    }

    pub(super) fn logic(
        &mut self,
        shape: Shape,
        op: BinaryOp,
        operands: [Operand; 2],
    ) -> Option<Operand> {
        let ways = match op {
            BinaryOp::And => [stems::AND, stems::AND_FLOATS],
            BinaryOp::Or => [stems::OR, stems::OR_FLOATS],
            BinaryOp::Xor => [stems::XOR, stems::XOR_FLOATS],
            _ => return None,
        };
        ways.into_iter().find_map(|stems| self.on_whole(shape.register, stems, &operands))
    }

    /// Combines every lane with the same constant.
    pub(super) fn logic_with(
        &mut self,
        shape: Shape,
        op: BinaryOp,
        vector: Operand,
        bits: i64,
    ) -> Option<Operand> {
        let constant = self.constant_vector(shape, |_| bits);
        self.logic(shape, op, [vector, constant])
    }

    fn shift_by(
        &mut self,
        shape: Shape,
        stems: ByLane,
        vector: Operand,
        count: u32,
    ) -> Option<Operand> {
        let count = self.immediate(count as usize);
        self.on_lanes(shape, stems, &[vector, count])
    }

    /// Shifts every lane by the same `count`.
    pub(crate) fn shift_all(
        &mut self,
        op: BinaryOp,
        shape: Shape,
        vector: Operand,
        count: Operand,
    ) -> Option<Operand> {
        let stems = match op {
            BinaryOp::Shl => stems::LEFT,
            BinaryOp::Shr => stems::RIGHT,
            _ => stems::RIGHT_SIGNED,
        };
        if shape.bits > 8 || op == BinaryOp::Sar {
            return self.on_lanes(shape, stems, &[vector, count]);
        }
        // Bytes shift in pairs, and then lose what their neighbours gave them.
        let known = self.ir.constant_value(Type::I32, count).filter(|it| (0..64).contains(it))?;
        let shifted = self.on_lanes(shape.with_bits(16), stems, &[vector, count])?;
        let kept = if op == BinaryOp::Shl { 0xff << known } else { 0xff >> known };
        self.logic_with(shape, BinaryOp::And, shifted, kept)
    }

    fn multiply(&mut self, shape: Shape, operands: [Operand; 2]) -> Option<Operand> {
        self.on_lanes(shape, stems::MULTIPLY, &operands).or_else(|| match shape.bits {
            _ if shape.kind == LaneKind::Float => None,
            64 => self.multiply_by_halves(shape, operands),
            _ => self.multiply_alternately(shape, operands),
        })
    }

    /// Multiplies the even lanes and then the odd ones, by an instruction for lanes twice as wide.
    fn multiply_alternately(&mut self, shape: Shape, [a, b]: [Operand; 2]) -> Option<Operand> {
        let wide = shape.with_bits(2 * shape.bits);
        let even = self.on_lanes(shape, stems::MULTIPLY_EVEN, &[a, b])?;
        let even = self.logic_with(wide, BinaryOp::And, even, (1 << shape.bits) - 1)?;
        let [a, b] = [a, b].map(|it| self.shift_by(wide, stems::RIGHT, it, shape.bits));
        let odd = self.on_lanes(shape, stems::MULTIPLY_EVEN, &[a?, b?])?;
        let odd = self.shift_by(wide, stems::LEFT, odd, shape.bits)?;
        self.logic(shape, BinaryOp::Or, [even, odd])
    }

    fn multiply_by_halves(&mut self, shape: Shape, [a, b]: [Operand; 2]) -> Option<Operand> {
        let [a_high, b_high] = [a, b].map(|it| self.shift_by(shape, stems::RIGHT, it, 32));
        let mut product =
            |it: [_; 2]| self.on_lanes(shape.with_bits(32), stems::MULTIPLY_EVEN, &it);
        let (low, crossed) = (product([a, b])?, [product([a_high?, b])?, product([b_high?, a])?]);
        let crossed = self.on_lanes(shape, stems::ADD, &crossed)?;
        let high = self.shift_by(shape, stems::LEFT, crossed, 32)?;
        self.on_lanes(shape, stems::ADD, &[low, high])
    }

    /// All ones in the lanes for which `cond` holds. That is a plain ordering, whatever the lanes' kind.
    pub(crate) fn compare(
        &mut self,
        cond: Cond,
        shape: Shape,
        [left, right]: [Operand; 2],
    ) -> Option<Operand> {
        // The first eight of `_CMP_EQ_OQ` and its relatives, which serve integers too.
        let predicate = match cond {
            Cond::Eq => 0,
            Cond::Lt => 1,
            Cond::Le => 2,
            Cond::Ne => 4,
            _ => return self.compare(cond.swapped(), shape, [right, left]),
        };
        let arguments = [left, right, self.immediate(predicate)];
        match (shape.register, shape.kind, cond) {
            (V512, ..) => self.compare_into_mask(shape, arguments),
            (V128, LaneKind::Float, Cond::Eq) => self.on_lanes(shape, stems::EQUAL, &[left, right]),
            (V128, LaneKind::Float, Cond::Ne) => {
                self.on_lanes(shape, stems::NOT_EQUAL, &[left, right])
            }
            (V128, LaneKind::Float, Cond::Lt) => {
                self.on_lanes(shape, stems::GREATER, &[right, left])
            }
            (V128, LaneKind::Float, _) => {
                self.on_lanes(shape, stems::GREATER_OR_EQUAL, &[right, left])
            }
            (_, LaneKind::Float, _) => self.on_lanes(shape, stems::COMPARE, &arguments),
            _ => self.compare_integers(cond, shape, [left, right]),
        }
    }

    fn compare_integers(
        &mut self,
        cond: Cond,
        shape: Shape,
        [mut left, mut right]: [Operand; 2],
    ) -> Option<Operand> {
        if shape.kind == LaneKind::Unsigned && !cond.is_equality() {
            (left, right) = (self.flip_signs(shape, left)?, self.flip_signs(shape, right)?);
        }
        let opposite = match cond {
            Cond::Eq => return self.on_lanes(shape, stems::EQUAL, &[left, right]),
            Cond::Lt => return self.on_lanes(shape, stems::GREATER, &[right, left]),
            Cond::Ne => self.on_lanes(shape, stems::EQUAL, &[left, right])?,
            _ => self.on_lanes(shape, stems::GREATER, &[left, right])?,
        };
        self.complement(shape, opposite)
    }

    fn compare_into_mask(&mut self, shape: Shape, arguments: [Operand; 3]) -> Option<Operand> {
        let stems =
            if shape.kind == LaneKind::Unsigned { stems::UNSIGNED_TO_MASK } else { stems::TO_MASK };
        let mut mask = self.on_lanes(shape, stems, &arguments)?;
        if shape.count() < 64 {
            mask = self.ir.convert(Conversion::ZeroExtend32, Type::I32, Type::I64, mask);
        }
        let ones = self.constant_vector(shape, |_| -1);
        self.on_lanes(shape, stems::MASKED, &[mask, ones])
    }

    /// Converts each lane, as an assignment would.
    pub(crate) fn convert(&mut self, from: Shape, to: Shape, vector: Operand) -> Option<Operand> {
        use LaneKind::{Float, Signed, Unsigned};
        let stems = match (from.kind, from.bits) {
            _ if (from.kind == Float) == (to.kind == Float) && from.bits == to.bits => {
                return Some(vector);
            }
            (Signed, 8) => stems::FROM_S8,
            (Unsigned, 8) => stems::FROM_U8,
            (Signed, 16) => stems::FROM_S16,
            (Unsigned, 16) => stems::FROM_U16,
            (Signed, 32) => stems::FROM_S32,
            (Unsigned, 32) => stems::FROM_U32,
            (Signed, _) => stems::FROM_S64,
            (Unsigned, _) => stems::FROM_U64,
            (Float, 32) if to.kind == Unsigned => stems::UNSIGNED_FROM_SINGLES,
            (Float, _) if to.kind == Unsigned => stems::UNSIGNED_FROM_DOUBLES,
            (Float, 32) => stems::FROM_SINGLES,
            (Float, _) => stems::FROM_DOUBLES,
        };
        let register = std::cmp::max_by_key(from.register, to.register, |it| it.size());
        self.on_lanes(Shape { register, ..to }, stems, &[vector])
    }
}
