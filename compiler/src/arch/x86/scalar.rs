//! The instructions on a `float` or a `double`, in the encoding that suits the function.
//!
//! While the upper halves of the registers are in use, a legacy instruction waits for its
//! destination or, on older processors, stalls for dozens of cycles. So code with AVX uses VEX.

use rcc_isa::x86_64::dynamic::{self, RegClass};
use rcc_isa::x86_64::{FloatOp, Gpr, Mem, RegMem, Xmm, XmmMem};

use super::Emitter;
use super::machine::{precision, size};
use super::vector::register;
use crate::ir::{Raises, Type};

fn float(source: XmmMem) -> dynamic::Operand {
    match source {
        XmmMem::Reg(reg) => reg.into(),
        XmmMem::Mem(memory) => memory.into(),
    }
}

fn integer(ty: Type, source: RegMem) -> dynamic::Operand {
    match source {
        RegMem::Reg(reg) if ty == Type::I32 => register(RegClass::Gpr32, reg.number()),
        RegMem::Reg(reg) => register(RegClass::Gpr64, reg.number()),
        RegMem::Mem(memory) => dynamic::Operand::Mem(memory, ty.bits() as u16),
    }
}

/// The one of two mnemonics that is for values of type `ty`.
fn by_size(ty: Type, narrow: &'static str, wide: &'static str) -> &'static str {
    if ty.size() == 4 { narrow } else { wide }
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn float_op(&mut self, ty: Type, op: FloatOp, dst: Xmm, src: XmmMem) {
        if !self.has_avx {
            return self.asm.float(precision(ty), op, dst, src);
        }
        self.float_op_apart(ty, op, dst, dst, src);
    }

    /// Needs AVX.
    pub(super) fn float_op_apart(
        &mut self,
        ty: Type,
        op: FloatOp,
        dst: Xmm,
        left: Xmm,
        right: XmmMem,
    ) {
        let name = match op {
            FloatOp::Add => by_size(ty, "vaddss", "vaddsd"),
            FloatOp::Sub => by_size(ty, "vsubss", "vsubsd"),
            FloatOp::Mul => by_size(ty, "vmulss", "vmulsd"),
            FloatOp::Div => by_size(ty, "vdivss", "vdivsd"),
            FloatOp::Min => by_size(ty, "vminss", "vminsd"),
            FloatOp::Max => by_size(ty, "vmaxss", "vmaxsd"),
        };
        self.emit_named(name, &[dst.into(), left.into(), float(right)]);
    }

    /// Without AVX, `dst` must not be `high` unless it is `low` too.
    pub(super) fn interleave_singles(&mut self, dst: Xmm, low: Xmm, high: Xmm) {
        if self.has_avx {
            return self.emit_named("vunpcklps", &[dst.into(), low.into(), high.into()]);
        }
        self.move_float(Type::F32, dst, low);
        self.asm.unpcklps(dst, high);
    }

    pub(super) fn second_single(&mut self, dst: Xmm, src: Xmm) {
        const SECOND_IN_EACH_LANE: i64 = 0b01_01_01_01;
        if self.has_avx {
            return self.emit_named("vmovshdup", &[dst.into(), src.into()]);
        }
        self.asm.pshufd(dst, src, SECOND_IN_EACH_LANE);
    }

    pub(super) fn flip_bits(&mut self, reg: Xmm, mask: Mem) {
        if !self.has_avx {
            return self.asm.xorps(reg, mask);
        }
        self.emit_named("vxorps", &[reg.into(), reg.into(), mask.into()]);
    }

    pub(super) fn keep_bits(&mut self, reg: Xmm, mask: Mem) {
        if !self.has_avx {
            return self.asm.andps(reg, mask);
        }
        self.emit_named("vandps", &[reg.into(), reg.into(), mask.into()]);
    }

    pub(super) fn square_root(&mut self, ty: Type, reg: Xmm) {
        if !self.has_avx {
            return self.asm.sqrts(precision(ty), reg, reg);
        }
        self.emit_named(by_size(ty, "vsqrtss", "vsqrtsd"), &[reg.into(); 3]);
    }

    /// Makes a `double` of a `float`, or the reverse.
    pub(super) fn change_precision(&mut self, from: Type, reg: Xmm) {
        match from {
            _ if self.has_avx => {
                self.emit_named(by_size(from, "vcvtss2sd", "vcvtsd2ss"), &[reg.into(); 3])
            }
            Type::F32 => self.asm.cvtss2sd(reg, reg),
            _ => self.asm.cvtsd2ss(reg, reg),
        }
    }

    pub(super) fn signed_to_float(&mut self, (from, to): (Type, Type), dst: Xmm, src: RegMem) {
        if !self.has_avx {
            return self.asm.sized(size(from)).cvtsi2s(precision(to), dst, src);
        }
        self.emit_named(
            by_size(to, "vcvtsi2ss", "vcvtsi2sd"),
            &[dst.into(), dst.into(), integer(from, src)],
        );
    }

    pub(super) fn float_to_signed(&mut self, (from, to): (Type, Type), dst: Gpr, src: XmmMem) {
        if !self.has_avx {
            return self.asm.sized(size(to)).cvtts2si(precision(from), dst, src);
        }
        self.emit_named(
            by_size(from, "vcvttss2si", "vcvttsd2si"),
            &[integer(to, RegMem::Reg(dst)), float(src)],
        );
    }

    pub(super) fn bits_to_float(&mut self, from: Type, dst: Xmm, src: RegMem) {
        if !self.has_avx {
            return self.asm.sized(size(from)).movd(dst, src);
        }
        self.emit_named(by_size(from, "vmovd", "vmovq"), &[dst.into(), integer(from, src)]);
    }

    pub(super) fn float_to_bits(&mut self, to: Type, dst: Gpr, src: Xmm) {
        if !self.has_avx {
            return self.asm.sized(size(to)).movd(dst, src);
        }
        self.emit_named(
            by_size(to, "vmovd", "vmovq"),
            &[integer(to, RegMem::Reg(dst)), src.into()],
        );
    }

    #[inline]
    pub(super) fn compare_scalars(&mut self, raises: Raises, ty: Type, left: Xmm, right: XmmMem) {
        let name = match (raises, self.has_avx) {
            (Raises::ForAnyNan, false) => return self.asm.comis(precision(ty), left, right),
            (Raises::ForSignalingNan, false) => return self.asm.ucomis(precision(ty), left, right),
            (Raises::ForAnyNan, true) => by_size(ty, "vcomiss", "vcomisd"),
            (Raises::ForSignalingNan, true) => by_size(ty, "vucomiss", "vucomisd"),
        };
        self.emit_named(name, &[left.into(), float(right)]);
    }
}
