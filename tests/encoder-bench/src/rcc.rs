//! The mix through rcc-isa, which checks every operand and picks the shortest encodings.

use rcc_isa::x86_64::{Assembler, Cond, Gpr, Mem, Xmm};

use crate::Encoder;
use crate::mix::{Kind, LABELS, Step};

#[derive(Default)]
pub struct Rcc(Assembler);

impl Encoder for Rcc {
    fn function(&mut self, steps: &[Step], output: &mut Vec<u8>) {
        let asm = &mut self.0;
        let labels = asm.labels(LABELS);
        let gpr = |number: u8| Gpr::ALL[usize::from(number & 15)];
        let xmm = |number: u8| Xmm::ALL[usize::from(number & 15)];
        for &Step { kind, a, b, c, value } in steps {
            let at = || Mem::at(gpr(b), value.into());
            match kind {
                Kind::Move => asm.mov(gpr(a).qword(), gpr(b).qword()),
                Kind::Load => asm.mov(gpr(a).qword(), at()),
                Kind::Store => asm.mov(at(), gpr(a).qword()),
                Kind::LoadIndexed => asm.mov(gpr(a).dword(), at().index(gpr(c), 4)),
                Kind::Address => asm.lea(gpr(a).qword(), at().index(gpr(c), 8)),
                Kind::Constant => asm.mov(gpr(a).dword(), i64::from(value)),
                Kind::Add => asm.add(gpr(a).qword(), gpr(b).qword()),
                Kind::AddConstant => asm.add(gpr(a).qword(), i64::from(value)),
                Kind::Compare => asm.cmp(gpr(a).dword(), gpr(b).dword()),
                Kind::Multiply => asm.imul(gpr(a).qword(), gpr(b).qword()),
                Kind::Shift => asm.shl(gpr(a).qword(), i64::from(c)),
                Kind::LoadFloat => asm.movsd(xmm(a), at()),
                Kind::AddFloat => asm.addsd(xmm(a), xmm(b)),
                Kind::Branch => asm.j(Cond::Ne, labels.get(value as u32)),
                Kind::Bind => asm.bind(labels.get(value as u32)),
            }
        }
        asm.finish(output).expect("the mix is valid");
    }
}
