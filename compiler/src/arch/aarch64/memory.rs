//! Loads, stores and addresses.

use rcc_isa::aarch64::{
    Access, Extend, FloatAccess, Gpr, GprOrSp, Index, PlainIndex, Setting, Shift,
};
use rcc_isa::aarch64::{Size, Whole};

use super::Emitter;
use super::arithmetic::{SUM_MASK, is_addable};
use super::machine::{SECOND_SPARE, SP, SPARE, TLS_DESCRIPTOR, fpr, gpr, gpr_or_sp, gpr_or_zero};
use crate::codegen::code::Referent;
use crate::codegen::load_store::{Direction, Memory, Scratch};
use crate::ir::{Inst, Operand, PhysReg, Reach, Reg, Stored, Type};
use crate::object::elf;

/// What one instruction can add to its base.
#[derive(Clone, Copy)]
enum Mode {
    /// A multiple of the access's size.
    Aligned(i64),
    Unaligned(i64),
    Index(PlainIndex, Gpr),
    /// An index that counts in units of the access's size.
    ScaledIndex(Index, Gpr),
}

impl Mode {
    #[inline]
    fn of_offset(offset: i64, size: u32) -> Option<Self> {
        if offset & !(SUM_MASK * i64::from(size)) == 0 {
            return Some(Self::Aligned(offset));
        }
        (-256..256).contains(&offset).then_some(Self::Unaligned(offset))
    }
}

/// The instruction for an access, by the bank of its register.
enum Instruction {
    General(Access),
    Float(FloatAccess),
}

#[inline]
fn instruction(direction: Direction, stored: Stored) -> Instruction {
    use Instruction::{Float, General};
    let (load, store) = match stored {
        Stored::S8 => (General(Access::LdrsbW), General(Access::Strb)),
        Stored::U8 => (General(Access::Ldrb), General(Access::Strb)),
        Stored::S16 => (General(Access::LdrshW), General(Access::Strh)),
        Stored::U16 => (General(Access::Ldrh), General(Access::Strh)),
        Stored::Whole(Type::I32) => (General(Access::LdrW), General(Access::StrW)),
        Stored::Whole(Type::I64) => (General(Access::LdrX), General(Access::StrX)),
        Stored::Whole(Type::F32) => (Float(FloatAccess::LdrS), Float(FloatAccess::StrS)),
        Stored::Whole(Type::F64) => (Float(FloatAccess::LdrD), Float(FloatAccess::StrD)),
        Stored::Whole(Type::V128) => (Float(FloatAccess::LdrQ), Float(FloatAccess::StrQ)),
        Stored::Whole(other) => unreachable!("no register holds a {other:?}"),
    };
    match direction {
        Direction::Load => load,
        Direction::Store => store,
    }
}

impl Emitter<'_> {
    pub(super) fn load_or_store(
        &mut self,
        direction: Direction,
        stored: Stored,
        reg: PhysReg,
        at: Memory,
    ) {
        let place = self.addressing(at, stored.size());
        self.access_by(instruction(direction, stored), reg, place);
    }

    #[inline]
    pub(super) fn general_access(&mut self, it: Access, size: u32, reg: PhysReg, at: Memory) {
        let place = self.addressing(at, size);
        self.access_by(Instruction::General(it), reg, place);
    }

    #[inline]
    fn access_by(&mut self, instruction: Instruction, reg: PhysReg, (base, mode): (GprOrSp, Mode)) {
        let (asm, general, float) = (&mut *self.asm, gpr_or_zero(reg), fpr(reg));
        match instruction {
            Instruction::General(it) => match mode {
                Mode::Aligned(offset) => asm.access(it, general, base, offset),
                Mode::Unaligned(offset) => asm.access_unscaled(it, general, base, offset),
                Mode::Index(how, index) => asm.access_indexed(it, how, general, base, index),
                Mode::ScaledIndex(how, index) => asm.access_scaled(it, how, general, base, index),
            },
            Instruction::Float(it) => match mode {
                Mode::Aligned(offset) => asm.float_access(it, float, base, offset),
                Mode::Unaligned(offset) => asm.float_access_unscaled(it, float, base, offset),
                Mode::Index(how, index) => asm.float_access_indexed(it, how, float, base, index),
                Mode::ScaledIndex(how, index) => {
                    asm.float_access_scaled(it, how, float, base, index)
                }
            },
        }
    }

    /// A load or a store whose index, `extended`, is made from the 32 bits of `src`.
    pub(super) fn access_extended(
        &mut self,
        how: Extend,
        extended: Reg,
        src: Operand,
        inst: &Inst,
    ) -> Option<()> {
        let (Inst::Load { stored, address, .. } | Inst::Store { stored, address, .. }) = *inst
        else {
            return None;
        };
        let shift = address.index.filter(|it| it.reg() == extended && address.offset == 0)?.shift();
        let index = gpr(self.allocation.register_of(src)?);
        let mode = match (how, shift) {
            (Extend::Sxtw, 0) => Mode::Index(PlainIndex::Sxtw, index),
            (Extend::Uxtw, 0) => Mode::Index(PlainIndex::Uxtw, index),
            _ if 1 << shift != stored.size() => return None,
            (Extend::Sxtw, _) => Mode::ScaledIndex(Index::Sxtw, index),
            (Extend::Uxtw, _) => Mode::ScaledIndex(Index::Uxtw, index),
            _ => return None,
        };
        let place = (gpr_or_sp(self.input(Type::I64, address.base, Scratch::Second)), mode);
        if let Inst::Store { src, .. } = *inst {
            let value = self.input(stored.ty(), src, Scratch::First);
            self.access_by(instruction(Direction::Store, stored), value, place);
        }
        if let Some(dst) = inst.dst() {
            self.define(dst, |it, dst| {
                it.access_by(instruction(Direction::Load, stored), dst, place)
            });
        }
        Some(())
    }

    /// Reduces `memory` to what an access of `size` bytes can take.
    #[inline]
    fn addressing(&mut self, memory: Memory, size: u32) -> (GprOrSp, Mode) {
        let mode = match (memory.index, memory.offset) {
            (None, offset) => Mode::of_offset(offset, size),
            (Some((index, 0)), 0) => Some(Mode::Index(PlainIndex::Whole, gpr(index))),
            (Some((index, shift)), 0) if 1 << shift == size => {
                Some(Mode::ScaledIndex(Index::Lsl, gpr(index)))
            }
            (Some(_), _) => None,
        };
        match mode {
            Some(mode) => (gpr_or_sp(memory.base), mode),
            None => (gpr_or_sp(SPARE), self.approach(memory, size)),
        }
    }

    /// Brings [`SPARE`] near enough to `memory`, and returns the rest of the way.
    fn approach(&mut self, memory: Memory, size: u32) -> Mode {
        let fitting = |rest| Some((rest, Mode::of_offset(rest, size)?));
        let (rest, mode) = fitting(memory.offset)
            .or_else(|| fitting(memory.offset & SUM_MASK).filter(|_| memory.offset > 0))
            .unwrap_or((0, Mode::Aligned(0)));
        self.compute_address(SPARE, memory.plus(-rest));
        mode
    }

    /// `dst` may be the stack pointer, if there is no index.
    pub(super) fn compute_address(&mut self, dst: PhysReg, memory: Memory) {
        let Memory { mut base, index, offset } = memory;
        if let Some((index, shift)) = index {
            let (sum, index, shift) = (gpr(dst), gpr(index), shift.into());
            match base {
                SP => self.asm.add_whole(Size::X, sum, GprOrSp::SP, index, Whole::Uxtx, shift),
                _ => self.asm.add_shifted(Size::X, sum, gpr(base), index, Shift::Lsl, shift),
            }
            base = dst;
        }
        let (dst, base) = (gpr_or_sp(dst), gpr_or_sp(base));
        if is_addable(offset) {
            return self.add_immediate(Size::X, dst, base, offset);
        }
        self.integer_constant(Type::I64, gpr(SECOND_SPARE), offset);
        self.asm.add_whole(Size::X, dst, base, gpr(SECOND_SPARE), Whole::Uxtx, 0);
    }

    pub(super) fn prefetch_for_reading(&mut self, memory: Memory) {
        const PLDL1KEEP: i64 = 0;
        self.compute_address(SPARE, memory);
        self.asm.prfm(PLDL1KEEP, gpr(SPARE), 0);
    }

    /// The sequences are those of the System V ABI for AArch64, which linkers know how to shorten.
    pub(super) fn find_symbol(&mut self, reach: Reach, dst: Gpr, symbol: Referent) {
        match reach {
            Reach::Got => {
                let entry = [elf::R_AARCH64_ADR_GOT_PAGE, elf::R_AARCH64_LD64_GOT_LO12_NC];
                self.load_entry(dst, dst, symbol, entry);
            }
            Reach::TlsLocalExec => {
                self.asm.mrs(dst, Setting::ThreadPointer);
                self.relocate(elf::R_AARCH64_TLSLE_ADD_TPREL_HI12, symbol);
                self.asm.add_imm_high(Size::X, dst, dst, 0);
                self.relocate(elf::R_AARCH64_TLSLE_ADD_TPREL_LO12_NC, symbol);
                self.asm.add_imm(Size::X, dst, dst, 0);
            }
            Reach::TlsInitialExec => {
                let entry = [
                    elf::R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21,
                    elf::R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC,
                ];
                self.load_entry(dst, dst, symbol, entry);
                self.add_thread_pointer(dst, dst);
            }
            Reach::TlsGeneralDynamic => {
                let [descriptor, resolver] = TLS_DESCRIPTOR.map(gpr);
                let entry = [elf::R_AARCH64_TLSDESC_ADR_PAGE21, elf::R_AARCH64_TLSDESC_LD64_LO12];
                self.load_entry(resolver, descriptor, symbol, entry);
                self.relocate(elf::R_AARCH64_TLSDESC_ADD_LO12, symbol);
                self.asm.add_imm(Size::X, descriptor, descriptor, 0);
                self.relocate(elf::R_AARCH64_TLSDESC_CALL, symbol);
                self.asm.blr(resolver);
                self.add_thread_pointer(dst, descriptor);
            }
        }
    }

    /// Loads a symbol's entry in the global offset table, and leaves its page in `page`.
    fn load_entry(
        &mut self,
        dst: Gpr,
        page: Gpr,
        symbol: Referent,
        kinds: [elf::RelocationType; 2],
    ) {
        self.relocate(kinds[0], symbol);
        self.asm.adrp(page, 0);
        self.relocate(kinds[1], symbol);
        self.asm.access(Access::LdrX, dst, page, 0);
    }

    fn add_thread_pointer(&mut self, dst: Gpr, offset: Gpr) {
        self.asm.mrs(gpr(SPARE), Setting::ThreadPointer);
        self.asm.add(Size::X, dst, gpr(SPARE), offset);
    }
}
