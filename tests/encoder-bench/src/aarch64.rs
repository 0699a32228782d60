//! The mix as AArch64 instructions, through rcc-isa and through dynasmrt.

use dynasmrt::aarch64::Aarch64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler, dynasm};
use rcc_isa::aarch64::{
    Access, Assembler, Cond, FloatAccess, Fpr, Gpr, Index, Precision, Shift, Size,
};

use crate::Encoder;
use crate::mix::{self, Flow, Kind, LABELS, Step};

/// The functions of the x86-64 mix, with each value cut down to what one instruction can hold.
pub fn functions(flow: Flow) -> Vec<Vec<Step>> {
    let mut functions = mix::functions(flow);
    for step in functions.iter_mut().flatten() {
        step.value &= match step.kind {
            Kind::Load | Kind::Store | Kind::LoadFloat => 0x7FF8,
            Kind::AddConstant => 0xFFF,
            _ => 0xFFFF,
        };
    }
    functions
}

#[derive(Default)]
pub struct Rcc(Assembler);

impl Encoder for Rcc {
    fn function(&mut self, steps: &[Step], output: &mut Vec<u8>) {
        let asm = &mut self.0;
        let labels = asm.labels(LABELS);
        let x = |number: u8| Gpr::new(number & 15).expect("there are 31");
        let d = |number: u8| Fpr::new(number & 15).expect("there are 32");
        for &Step { kind, a, b, c, value } in steps {
            let number = i64::from(value);
            match kind {
                Kind::Move => asm.mov(Size::X, x(a), x(b)),
                Kind::Load => asm.access(Access::LdrX, x(a), x(b), number),
                Kind::Store => asm.access(Access::StrX, x(a), x(b), number),
                Kind::LoadIndexed => asm.access_scaled(Access::LdrW, Index::Lsl, x(a), x(b), x(c)),
                Kind::Address => asm.add_shifted(Size::X, x(a), x(b), x(c), Shift::Lsl, 3),
                Kind::Constant => asm.movz_w(x(a), number, 0),
                Kind::Add => asm.add(Size::X, x(a), x(b), x(c)),
                Kind::AddConstant => asm.add_imm(Size::X, x(a), x(b), number),
                Kind::Compare => asm.cmp(Size::W, x(a), x(b)),
                Kind::Multiply => asm.mul(Size::X, x(a), x(b), x(c)),
                Kind::Shift => asm.lsl_imm(Size::X, x(a), x(b), i64::from(c)),
                Kind::LoadFloat => asm.float_access(FloatAccess::LdrD, d(a), x(b), number),
                Kind::AddFloat => asm.fadd(Precision::Double, d(a), d(b), d(c)),
                Kind::Branch => asm.b_if(Cond::Ne, labels.get(value as u32)),
                Kind::Bind => asm.bind(labels.get(value as u32)),
            }
        }
        asm.finish(output).expect("the mix is valid");
        asm.clear();
    }
}

pub struct Dynasm(VecAssembler<Aarch64Relocation>);

impl Default for Dynasm {
    fn default() -> Self {
        Self(VecAssembler::new(0))
    }
}

impl Encoder for Dynasm {
    fn function(&mut self, steps: &[Step], output: &mut Vec<u8>) {
        let asm = &mut self.0;
        let labels = [(); LABELS as usize].map(|()| asm.new_dynamic_label());
        for &Step { kind, a, b, c, value } in steps {
            let number = value as u32;
            match kind {
                Kind::Move => dynasm!(asm; .arch aarch64; mov X(a), X(b)),
                Kind::Load => dynasm!(asm; .arch aarch64; ldr X(a), [XSP(b), number]),
                Kind::Store => dynasm!(asm; .arch aarch64; str X(a), [XSP(b), number]),
                Kind::LoadIndexed => dynasm!(asm; .arch aarch64; ldr W(a), [XSP(b), X(c), lsl 2]),
                Kind::Address => dynasm!(asm; .arch aarch64; add X(a), X(b), X(c), lsl 3),
                Kind::Constant => dynasm!(asm; .arch aarch64; movz W(a), number),
                Kind::Add => dynasm!(asm; .arch aarch64; add X(a), X(b), X(c)),
                Kind::AddConstant => dynasm!(asm; .arch aarch64; add XSP(a), XSP(b), number),
                Kind::Compare => dynasm!(asm; .arch aarch64; cmp W(a), W(b)),
                Kind::Multiply => dynasm!(asm; .arch aarch64; mul X(a), X(b), X(c)),
                Kind::Shift => dynasm!(asm; .arch aarch64; lsl X(a), X(b), u32::from(c)),
                Kind::LoadFloat => dynasm!(asm; .arch aarch64; ldr D(a), [XSP(b), number]),
                Kind::AddFloat => dynasm!(asm; .arch aarch64; fadd D(a), D(b), D(c)),
                Kind::Branch => dynasm!(asm; .arch aarch64; b.ne =>labels[value as usize]),
                Kind::Bind => dynasm!(asm; .arch aarch64; =>labels[value as usize]),
            }
        }
        output.extend(asm.drain().expect("the mix is valid"));
    }
}
