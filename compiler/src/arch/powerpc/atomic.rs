//! Atomic updates, as loops around a load with a reservation and a conditional store.
//!
//! Only whole words can be reserved, so a byte or a halfword is updated within its word.

use rcc_isa::powerpc::{Cond, GprOrZero};

use super::Emitter;
use super::machine::{ATOMIC_WORK, CR0, R0, TEMPORARIES, gpr};
use crate::codegen::load_store::Select;
use crate::ir::{AtomicOp, Operand, PhysReg, Stored, Type};

const POINTER: PhysReg = TEMPORARIES[0];
const VALUE: PhysReg = TEMPORARIES[1];
const EXPECTED: PhysReg = ATOMIC_WORK[0];
const OLD: PhysReg = ATOMIC_WORK[1];
/// The bits of the word that belong to a narrow object.
const MASK: PhysReg = ATOMIC_WORK[2];
/// The number of bits below them.
const SHIFT: PhysReg = ATOMIC_WORK[3];

impl Emitter<'_> {
    pub(super) fn update_with_reservation(
        &mut self,
        op: AtomicOp,
        stored: Stored,
        dst: PhysReg,
        operands: [Operand; 3],
    ) {
        // Only the last of these may be the home of another operand.
        for (reg, operand) in [POINTER, VALUE, EXPECTED].into_iter().zip(operands) {
            self.load(Type::I32, reg, operand);
        }
        let Some(extension) = stored.extension() else {
            self.retry_until_stored(op, None);
            return self.copy(Type::I32, dst, OLD);
        };
        self.move_into_word(i64::from(8 * stored.size()));
        self.retry_until_stored(op, Some(MASK));
        self.asm.srw(gpr(OLD), gpr(OLD), gpr(SHIFT));
        self.convert(extension, Type::I32, Type::I32, dst, OLD);
    }

    /// Makes the operands refer to the word that holds the object of `bits`.
    fn move_into_word(&mut self, bits: i64) {
        let [pointer, shift] = [POINTER, SHIFT].map(gpr);
        self.asm.rlwinm(shift, pointer, 3, 27, 28);
        self.asm.xori(shift, shift, 32 - bits);
        self.asm.clrrwi(pointer, pointer, 2);
        self.integer_constant(MASK, !(-1 << bits));
        for reg in [MASK, VALUE, EXPECTED].map(gpr) {
            self.asm.slw(reg, reg, shift);
        }
    }

    fn retry_until_stored(&mut self, op: AtomicOp, mask: Option<PhysReg>) {
        let [r0, pointer, old, mut new] = [R0, POINTER, OLD, VALUE].map(gpr);
        let asm = &mut *self.asm;
        let (again, done) = (asm.label(), asm.label());
        asm.sync();
        asm.bind(again);
        asm.lwarx(old, GprOrZero::ZERO, pointer);
        match op {
            AtomicOp::Exchange => {}
            AtomicOp::Add => {
                asm.add(r0, old, new);
                new = r0;
            }
            AtomicOp::CompareExchange => {
                asm.xor(r0, old, gpr(EXPECTED));
                asm.and_dot(r0, r0, mask.map_or(r0, gpr));
                asm.b_if(Cond::Ne, CR0, done);
            }
        }
        if let Some(mask) = mask {
            asm.xor(r0, new, old);
            asm.and(r0, r0, gpr(mask));
            asm.xor(r0, r0, old);
            new = r0;
        }
        asm.stwcx_dot(new, GprOrZero::ZERO, pointer);
        asm.b_if(Cond::Ne, CR0, again);
        asm.bind(done);
        asm.isync();
    }
}
