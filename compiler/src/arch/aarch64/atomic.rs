//! Atomic updates, as loops around an exclusive load and store.

use rcc_isa::aarch64::{Cond, Domain, Extend, GprOrZero, Size, Width};

use super::Emitter;
use super::machine::{SECOND_SPARE, SPARE, gpr, size};
use crate::codegen::load_store::{Scratch, Select};
use crate::ir::{AtomicOp, Operand, PhysReg, Stored, Type};

impl Emitter<'_> {
    pub(super) fn update_exclusively(
        &mut self,
        op: AtomicOp,
        stored: Stored,
        dst: PhysReg,
        [pointer, value, expected]: [Operand; 3],
    ) {
        let (ty, size) = (stored.ty(), size(stored.ty()));
        let (width, extend) = match stored.size() {
            1 => (Width::Byte, Some(Extend::Uxtb)),
            2 => (Width::Half, Some(Extend::Uxth)),
            4 => (Width::Word, None),
            _ => (Width::Double, None),
        };
        let pointer = gpr(self.input(Type::I64, pointer, Scratch::First));
        let value = gpr(self.input(ty, value, Scratch::Second));
        if op == AtomicOp::CompareExchange {
            self.load(ty, SECOND_SPARE, expected);
        }
        // Where the old value can be had again, its register also takes the store's status.
        let (old, other) = (gpr(SPARE), gpr(SECOND_SPARE));
        let asm = &mut *self.asm;
        let (again, done) = (asm.label(), asm.label());
        asm.bind(again);
        asm.ldaxr(width, old, pointer);
        match op {
            AtomicOp::Exchange => {
                asm.stlxr(width, other, value, pointer);
                asm.cbnz(Size::W, other, again);
            }
            AtomicOp::Add => {
                asm.add(size, other, old, value);
                asm.stlxr(width, old, other, pointer);
                asm.cbnz(Size::W, old, again);
                asm.sub(size, old, other, value);
            }
            AtomicOp::CompareExchange => {
                match extend {
                    Some(extend) => asm.subs_extended(size, GprOrZero::ZERO, old, other, extend, 0),
                    None => asm.cmp(size, old, other),
                }
                asm.b_if(Cond::Ne, done);
                asm.stlxr(width, old, value, pointer);
                asm.cbnz(Size::W, old, again);
                asm.mov(size, old, other);
            }
        }
        asm.bind(done);
        // The `__sync` functions promise a full barrier, which the pair alone is not.
        asm.dmb(Domain::Ish);
        match stored.extension() {
            Some(extension) => self.convert(extension, ty, ty, dst, SPARE),
            None => self.copy(ty, dst, SPARE),
        }
    }
}
