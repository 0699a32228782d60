//! Moves of floats and vectors in a function that has AVX.
//!
//! These go through the tables' matcher, which spares every build the typed methods of AVX-512.

use rcc_isa::x86_64::Xmm;
use rcc_isa::x86_64::dynamic::{self, Mnemonic, Modifiers, RegClass, Syntax};

use super::Emitter;
use super::machine::UPPER_FLOAT;
use crate::ir::{PhysReg, Transfer, Type};

/// The register of `class` that has this number.
pub(super) fn register(class: RegClass, number: u8) -> dynamic::Operand {
    dynamic::Reg::new(class, number).expect("the selector uses only registers that exist").into()
}

/// `reg`, as wide as a value of type `ty`.
pub(super) fn holding(ty: Type, reg: Xmm) -> dynamic::Operand {
    let class = match ty {
        Type::V256 => RegClass::Ymm,
        Type::V512 => RegClass::Zmm,
        _ => RegClass::Xmm,
    };
    register(class, reg.number())
}

pub(super) fn is_upper(reg: Xmm) -> bool {
    UPPER_FLOAT.contains(PhysReg::float(reg.number()))
}

/// The instruction that loads and stores a value of type `ty`.
pub(super) fn access(ty: Type) -> &'static str {
    match ty {
        Type::F32 => "vmovss",
        Type::F64 => "vmovsd",
        _ => "vmovups",
    }
}

impl Emitter<'_> {
    pub(super) fn emit_named(&mut self, name: &str, operands: &[dynamic::Operand]) {
        let mnemonic = Mnemonic::find(name.as_bytes(), Syntax::Intel);
        match mnemonic.map(|it| it.select(operands, Modifiers::default())) {
            Some(Ok(instruction)) => self.asm.instruction(&instruction),
            _ => unreachable!("the tables have no {name} {operands:?}"),
        }
    }

    /// Makes all bits of `reg` zero.
    pub(super) fn clear_float(&mut self, reg: Xmm) {
        if is_upper(reg) {
            self.emit_named("vpxord", &[holding(Type::V512, reg); 3]);
        } else if self.has_avx {
            self.emit_named("vxorps", &[reg.into(); 3]);
        } else {
            self.asm.xorps(reg, reg);
        }
    }

    /// Code without AVX is slow while the upper halves of the registers are in use. So they are
    /// cleared before control leaves the function, unless a wide vector is `crossing`.
    #[inline]
    pub(super) fn clear_upper_halves(&mut self, crossing: &[Transfer]) {
        if self.clears_upper_halves && !crossing.iter().any(|it| it.ty.is_wide_vector()) {
            self.emit_named("vzeroupper", &[]);
        }
    }
}
