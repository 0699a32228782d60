//! Adds, subtracts and negates 64-bit integers with the processor's carry.
//!
//! Lowering writes no carry, so that each half stays a value of its own and an unused one is dead code:
//!
//! ```text
//! low = a + b;  high = c + d;  carry = low < b;  result = high + carry
//! low = a - b;  high = c - d;  borrow = a < b;   result = high - borrow
//! ```
//!
//! Such a run becomes two instructions. `high` may have been folded, and a difference's `low` too.

use super::Emitter;
use super::machine::{R0, gpr};
use crate::codegen::load_store::Scratch::{First, Second};
use crate::ir::{Address, BinaryOp, Cond, Inst, Operand, PhysReg, Reg, Type, UnaryOp};

/// `dst = lhs op rhs`, where `op` adds or subtracts words.
#[derive(Clone, Copy)]
struct Sum {
    op: BinaryOp,
    dst: Reg,
    lhs: Operand,
    rhs: Operand,
}

impl Sum {
    #[inline]
    fn of(inst: &Inst) -> Option<Self> {
        use BinaryOp::{Add, Sub};
        let (op, dst, lhs, rhs) = match *inst {
            Inst::Binary { op: op @ (Add | Sub), ty: Type::I32, dst, lhs, rhs } => {
                (op, dst, lhs, rhs)
            }
            Inst::Unary { op: UnaryOp::Neg, ty: Type::I32, dst, src } => {
                (Sub, dst, Operand::ZERO, src)
            }
            Inst::AddressOf {
                dst,
                address: Address { base, index: Some(index), offset: 0 },
                ..
            } if index.shift() == 0 => (Add, dst, base, index.reg().into()),
            _ => return None,
        };
        Some(Self { op, dst, lhs, rhs })
    }
}

/// `dst = lesser < greater`, as unsigned words.
#[derive(Clone, Copy)]
struct Below {
    dst: Reg,
    lesser: Operand,
    greater: Operand,
}

impl Below {
    #[inline]
    fn of(inst: &Inst) -> Option<Self> {
        let Inst::Compare { cond, ty: Type::I32, dst, lhs, rhs } = *inst else { return None };
        let (lesser, greater) = match (cond, rhs) {
            (Cond::ULt, _) => (lhs, rhs),
            (Cond::UGt, _) | (Cond::Ne, Operand::ZERO) => (rhs, lhs),
            _ => return None,
        };
        Some(Self { dst, lesser, greater })
    }

    fn reads(self, reg: Reg) -> bool {
        [self.lesser, self.greater].contains(&reg.into())
    }

    /// Whether this is the carry or the borrow of `low`.
    fn comes_from(self, low: Sum) -> bool {
        let Self { lesser, greater, .. } = self;
        match low.op {
            BinaryOp::Add => {
                lesser == low.dst.into()
                    && greater != lesser
                    && [low.lhs, low.rhs].contains(&greater)
            }
            _ => (lesser, greater) == (low.lhs, low.rhs) && !self.reads(low.dst),
        }
    }
}

/// A run that ends by adding a carry or by subtracting a borrow.
struct Chain {
    low: Option<Sum>,
    high: Option<Sum>,
    below: Below,
    result: Sum,
}

impl Emitter<'_> {
    /// Emits the run at the start of `insts`, if there is one, and returns its length.
    #[inline]
    pub(super) fn carry_chain(&mut self, insts: &[Inst]) -> Option<usize> {
        let is_compare = |inst: &Inst| matches!(inst, Inst::Compare { .. });
        let sums = insts.iter().take(3).position(is_compare)?;
        let chain = self.find_chain(&insts[..sums], &insts[sums], insts.get(sums + 1)?)?;
        self.emit_chain(&chain);
        Some(sums + 2)
    }

    fn find_chain(&self, sums: &[Inst], compare: &Inst, last: &Inst) -> Option<Chain> {
        let (below, mut result) = (Below::of(compare)?, Sum::of(last)?);
        if result.op == BinaryOp::Add && result.lhs == below.dst.into() {
            (result.lhs, result.rhs) = (result.rhs, result.lhs);
        }
        let is_only_in =
            |reg: Reg, it: Operand| it == reg.into() && self.allocation.is_used_once(reg);
        let (mut low, mut high) = (None, None);
        for inst in sums {
            let sum = Sum::of(inst).filter(|sum| sum.op == result.op && high.is_none())?;
            if is_only_in(sum.dst, result.lhs) {
                high = Some(sum);
            } else if low.replace(sum).is_some() || !below.comes_from(sum) {
                return None;
            }
        }
        let has_source = low.is_some() || result.op == BinaryOp::Sub;
        (has_source && is_only_in(below.dst, result.rhs)).then_some(Chain {
            low,
            high,
            below,
            result,
        })
    }

    /// Loading an operand or storing a result leaves the carry as it is.
    fn emit_chain(&mut self, &Chain { low, high, below, result }: &Chain) {
        let is_sum = result.op == BinaryOp::Add;
        let [a, b] = self.inputs(low.map_or([below.lesser, below.greater], |it| [it.lhs, it.rhs]));
        let set_carry = |it: &mut Self, dst: PhysReg| {
            let [dst, a, b] = [dst, a, b].map(gpr);
            if is_sum { it.asm.addc(dst, a, b) } else { it.asm.subfc(dst, b, a) }
        };
        match low {
            Some(low) => self.define(low.dst, set_carry),
            None => set_carry(self, R0),
        }
        let Some(high) = high else {
            let c = gpr(self.input(Type::I32, result.lhs, First));
            return self.define(result.dst, |it, dst| {
                if is_sum { it.asm.addze(gpr(dst), c) } else { it.asm.addme(gpr(dst), c) }
            });
        };
        let [c, d] = self.inputs([high.lhs, high.rhs]).map(gpr);
        self.define(result.dst, |it, dst| {
            if is_sum { it.asm.adde(gpr(dst), c, d) } else { it.asm.subfe(gpr(dst), d, c) }
        });
    }

    pub(super) fn inputs(&mut self, [lhs, rhs]: [Operand; 2]) -> [PhysReg; 2] {
        [self.input(Type::I32, lhs, First), self.input(Type::I32, rhs, Second)]
    }
}
