//! The mix through dynasmrt, which gives an operand chosen at run time its longest encoding.

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynasmApi, DynasmLabelApi, VecAssembler, dynasm};

use crate::Encoder;
use crate::mix::{Kind, LABELS, Step};

pub struct Dynasm(VecAssembler<X64Relocation>);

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
            match kind {
                Kind::Move => dynasm!(asm; .arch x64; mov Rq(a), Rq(b)),
                Kind::Load => dynasm!(asm; .arch x64; mov Rq(a), [Rq(b) + value]),
                Kind::Store => dynasm!(asm; .arch x64; mov [Rq(b) + value], Rq(a)),
                Kind::LoadIndexed => {
                    dynasm!(asm; .arch x64; mov Rd(a), [Rq(b) + Rq(c) * 4 + value])
                }
                Kind::Address => dynasm!(asm; .arch x64; lea Rq(a), [Rq(b) + Rq(c) * 8 + value]),
                Kind::Constant => dynasm!(asm; .arch x64; mov Rd(a), value),
                Kind::Add => dynasm!(asm; .arch x64; add Rq(a), Rq(b)),
                Kind::AddConstant => dynasm!(asm; .arch x64; add Rq(a), value),
                Kind::Compare => dynasm!(asm; .arch x64; cmp Rd(a), Rd(b)),
                Kind::Multiply => dynasm!(asm; .arch x64; imul Rq(a), Rq(b)),
                Kind::Shift => dynasm!(asm; .arch x64; shl Rq(a), c as i8),
                Kind::LoadFloat => dynasm!(asm; .arch x64; movsd Rx(a), QWORD [Rq(b) + value]),
                Kind::AddFloat => dynasm!(asm; .arch x64; addsd Rx(a), Rx(b)),
                Kind::Branch => dynasm!(asm; .arch x64; jne =>labels[value as usize]),
                Kind::Bind => dynasm!(asm; .arch x64; =>labels[value as usize]),
            }
        }
        output.extend(asm.drain().expect("the mix is valid"));
    }
}
