//! C's operators and conversions on whole registers.

use super::*;

impl Emitter<'_, '_> {
    pub(in super::super) fn packed_unary(&mut self, op: UnaryOp, operand: Typed) -> Option<Value> {
        self.by_registers(operand.ty, [operand.value], &|emit, shape, [vector]| match (
            op, shape.kind,
        ) {
            (UnaryOp::Complement, _) => emit.complement(shape, vector),
            (UnaryOp::Negate, LaneKind::Float) => emit.flip_signs(shape, vector),
            (UnaryOp::Negate, _) => emit.on_lanes(shape, "sub", &[Operand::ZERO, vector]),
        })
    }

    pub(in super::super) fn packed_binary(
        &mut self,
        op: BinaryOp,
        ty: Type,
        operands: [Value; 2],
    ) -> Option<Value> {
        let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
        match self.last_splat {
            Some((splat, count)) if is_shift && splat == operands[1] => {
                let shift = |emit: &mut Self, shape, [vector]: [_; 1]| {
                    emit.shift_all(op, shape, vector, count.low())
                };
                self.by_registers(ty, [operands[0]], &shift)
            }
            _ => self.by_registers(ty, operands, &|emit, shape, it| emit.arithmetic(op, shape, it)),
        }
    }

    fn arithmetic(
        &mut self,
        op: BinaryOp,
        shape: Shape,
        operands: [Operand; 2],
    ) -> Option<Operand> {
        let is_float = shape.kind == LaneKind::Float;
        let verb = match (op, operands) {
            // These two are how programs write a broadcast.
            (BinaryOp::Subtract, [vector, Operand::ZERO]) => return Some(vector),
            (BinaryOp::Add, [Operand::ZERO, vector]) if !is_float => return Some(vector),
            (BinaryOp::Add, _) => "add",
            (BinaryOp::Subtract, _) => "sub",
            (BinaryOp::Multiply, _) if is_float => "mul",
            (BinaryOp::Multiply, _) => return self.multiply(shape, operands),
            (BinaryOp::Divide, _) if is_float => "div",
            (BinaryOp::Divide | BinaryOp::Remainder, _) => return None,
            (BinaryOp::And, _) => return self.logic(shape, "and", operands),
            (BinaryOp::Or, _) => return self.logic(shape, "or", operands),
            (BinaryOp::Xor, _) => return self.logic(shape, "xor", operands),
            (BinaryOp::ShiftLeft | BinaryOp::ShiftRight, _) => {
                &format!("{}v", shift_verb(op, shape))
            }
        };
        self.on_lanes(shape, verb, &operands)
    }

    pub(super) fn logic(
        &mut self,
        shape: Shape,
        verb: &str,
        operands: [Operand; 2],
    ) -> Option<Operand> {
        self.instruction(shape.register, &format!("{verb}_si{}", shape.register.bits()), &operands)
            .or_else(|| self.instruction(shape.register, &format!("{verb}_ps"), &operands))
    }

    /// Combines every lane with the same constant.
    pub(super) fn logic_with(
        &mut self,
        shape: Shape,
        verb: &str,
        vector: Operand,
        bits: i64,
    ) -> Option<Operand> {
        let constant = self.constant_vector(shape, |_| bits);
        self.logic(shape, verb, [vector, constant])
    }

    fn complement(&mut self, shape: Shape, vector: Operand) -> Option<Operand> {
        self.logic_with(shape, "xor", vector, -1)
    }

    fn flip_signs(&mut self, shape: Shape, vector: Operand) -> Option<Operand> {
        self.logic_with(shape, "xor", vector, 1 << (shape.bits - 1))
    }

    fn shift_by(
        &mut self,
        shape: Shape,
        verb: &str,
        vector: Operand,
        count: u32,
    ) -> Option<Operand> {
        let count = self.immediate(count as usize);
        self.on_lanes(shape, verb, &[vector, count])
    }

    /// Shifts every lane by the same `count`.
    fn shift_all(
        &mut self,
        op: BinaryOp,
        shape: Shape,
        vector: Operand,
        count: Operand,
    ) -> Option<Operand> {
        let verb = shift_verb(op, shape);
        let Some(known) =
            self.ir.constant_value(ir::Type::I32, count).filter(|it| (0..64).contains(it))
        else {
            let count = self.instruction(V128, "cvtsi32_si128", &[count])?;
            return self.on_lanes(shape, verb, &[vector, count]);
        };
        if shape.bits > 8 || verb == "sra" {
            return self.on_lanes(shape, &format!("{verb}i"), &[vector, count]);
        }
        // Bytes shift in pairs, and then lose what their neighbours gave them.
        let shifted = self.on_lanes(shape.with_bits(16), &format!("{verb}i"), &[vector, count])?;
        self.logic_with(
            shape,
            "and",
            shifted,
            if verb == "sll" { 0xff << known } else { 0xff >> known },
        )
    }

    fn multiply(&mut self, shape: Shape, operands: [Operand; 2]) -> Option<Operand> {
        self.on_lanes(shape, "mullo", &operands).or_else(|| match shape.bits {
            8 => self.multiply_alternately(shape, "mullo_epi16", operands),
            32 => self.multiply_alternately(shape, "mul_epu32", operands),
            64 => self.multiply_by_halves(shape, operands),
            _ => None,
        })
    }

    /// Multiplies the even lanes and then the odd ones, by an instruction for lanes twice as wide.
    fn multiply_alternately(
        &mut self,
        shape: Shape,
        stem: &str,
        [a, b]: [Operand; 2],
    ) -> Option<Operand> {
        let wide = shape.with_bits(2 * shape.bits);
        let even = self.instruction(shape.register, stem, &[a, b])?;
        let even = self.logic_with(wide, "and", even, (1 << shape.bits) - 1)?;
        let odd = [
            self.shift_by(wide, "srli", a, shape.bits)?,
            self.shift_by(wide, "srli", b, shape.bits)?,
        ];
        let odd = self.instruction(shape.register, stem, &odd)?;
        let odd = self.shift_by(wide, "slli", odd, shape.bits)?;
        self.logic(shape, "or", [even, odd])
    }

    fn multiply_by_halves(&mut self, shape: Shape, [a, b]: [Operand; 2]) -> Option<Operand> {
        let (a_high, b_high) =
            (self.shift_by(shape, "srli", a, 32)?, self.shift_by(shape, "srli", b, 32)?);
        let mut product =
            |left, right| self.instruction(shape.register, "mul_epu32", &[left, right]);
        let (low, crossed) = (product(a, b)?, [product(a_high, b)?, product(b_high, a)?]);
        let crossed = self.on_lanes(shape, "add", &crossed)?;
        let high = self.shift_by(shape, "slli", crossed, 32)?;
        self.on_lanes(shape, "add", &[low, high])
    }

    /// Compares two vectors of type `ty`.
    pub(in super::super) fn packed_compare(
        &mut self,
        op: CompareOp,
        ty: Type,
        operands: [Value; 2],
    ) -> Option<Value> {
        self.by_registers(ty, operands, &|emit, shape, operands| match shape {
            Shape { register: V512, .. } => emit.compare_into_mask(op, shape, operands),
            Shape { kind: LaneKind::Float, register: V128, .. } => {
                emit.on_lanes(shape, &format!("cmp{}", relation(op)), &operands)
            }
            Shape { kind: LaneKind::Float, .. } => {
                let (op, [left, right]) = without_greater(op, operands);
                let predicate = emit.immediate(float_predicate(op));
                emit.on_lanes(shape, "cmp", &[left, right, predicate])
            }
            _ => emit.compare_integer_lanes(op, shape, operands),
        })
    }

    fn compare_integer_lanes(
        &mut self,
        op: CompareOp,
        shape: Shape,
        operands: [Operand; 2],
    ) -> Option<Operand> {
        let (op, [mut left, mut right]) = without_greater(op, operands);
        let is_equality = matches!(op, CompareOp::Equal | CompareOp::NotEqual);
        if shape.kind == LaneKind::Unsigned && !is_equality {
            (left, right) = (self.flip_signs(shape, left)?, self.flip_signs(shape, right)?);
        }
        let opposite = match op {
            CompareOp::Equal => return self.on_lanes(shape, "cmpeq", &[left, right]),
            CompareOp::Less => return self.on_lanes(shape, "cmpgt", &[right, left]),
            CompareOp::NotEqual => self.on_lanes(shape, "cmpeq", &[left, right])?,
            _ => self.on_lanes(shape, "cmpgt", &[left, right])?,
        };
        self.complement(shape, opposite)
    }

    fn compare_into_mask(
        &mut self,
        op: CompareOp,
        shape: Shape,
        operands: [Operand; 2],
    ) -> Option<Operand> {
        let (op, operands) = without_greater(op, operands);
        let suffix = if shape.kind == LaneKind::Unsigned {
            shape.suffix().replace('i', "u")
        } else {
            shape.suffix().into()
        };
        let mask =
            self.instruction(V512, &format!("cmp{}_{suffix}_mask", relation(op)), &operands)?;
        let (ones, word) = (
            self.constant_vector(shape, |_| -1),
            Integer { bits: shape.count() as u8, signed: false },
        );
        let mask = integer::widen(self.ir, word, ir::Type::I64, mask);
        self.on_lanes(shape, "maskz_mov", &[mask, ones])
    }

    /// `__builtin_convertvector`, where both vectors are in registers.
    pub(in super::super) fn packed_convert(&mut self, ty: Type, source: Typed) -> Option<Value> {
        let (from, to, vector) = (self.shape(source.ty)?, self.shape(ty)?, source.value.scalar());
        let suffix = |shape: Shape| match shape.kind {
            LaneKind::Unsigned => shape.suffix().replace('i', "u"),
            _ => shape.suffix().into(),
        };
        let stem = match (from.kind == LaneKind::Float, to.kind == LaneKind::Float) {
            (was_float, is_float) if was_float == is_float && from.bits == to.bits => {
                return Some(source.value);
            }
            (false, false) if from.bits > to.bits => {
                format!("cvt{}_{}", from.suffix(), to.suffix())
            }
            (true, false) => format!("cvtt{}_{}", from.suffix(), suffix(to)),
            _ => format!("cvt{}_{}", suffix(from), to.suffix()),
        };
        let register = std::cmp::max_by_key(from.register, to.register, |it| it.size());
        self.instruction(register, &stem, &[vector]).map(Value::from)
    }
}

fn shift_verb(op: BinaryOp, shape: Shape) -> &'static str {
    match (op, shape.kind) {
        (BinaryOp::ShiftLeft, _) => "sll",
        (_, LaneKind::Signed) => "sra",
        _ => "srl",
    }
}

fn relation(op: CompareOp) -> &'static str {
    match op {
        CompareOp::Equal => "eq",
        CompareOp::NotEqual => "neq",
        CompareOp::Less => "lt",
        CompareOp::LessEqual => "le",
        CompareOp::Greater => "gt",
        CompareOp::GreaterEqual => "ge",
    }
}

fn without_greater(op: CompareOp, [left, right]: [Operand; 2]) -> (CompareOp, [Operand; 2]) {
    match op {
        CompareOp::Greater => (CompareOp::Less, [right, left]),
        CompareOp::GreaterEqual => (CompareOp::LessEqual, [right, left]),
        _ => (op, [left, right]),
    }
}

/// `_CMP_EQ_OQ` and its relatives.
fn float_predicate(op: CompareOp) -> usize {
    match op {
        CompareOp::Equal => 0,
        CompareOp::Less => 1,
        CompareOp::LessEqual => 2,
        _ => 4,
    }
}
