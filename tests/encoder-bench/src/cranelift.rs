//! The mix through cranelift-assembler-x64. It leaves labels and the choice of form to its caller,
//! so this file makes every branch long and chooses the short form of `add` itself.

use cranelift_assembler_x64::{Amode, AmodeOffsetPlusKnownOffset, Inst, Registers, Scale, inst};

use crate::Encoder;
use crate::mix::{Kind, LABELS, Step};

#[derive(Clone, Debug)]
struct Numbers;

impl Registers for Numbers {
    type ReadGpr = u8;
    type ReadWriteGpr = u8;
    type WriteGpr = u8;
    type ReadXmm = u8;
    type ReadWriteXmm = u8;
    type WriteXmm = u8;
}

#[derive(Default)]
pub struct Cranelift {
    /// The end of each branch, and its label.
    branches: Vec<(usize, usize)>,
}

macro_rules! emit {
    ($output:expr, $name:ident($($operand:expr),*)) => {
        inst::$name::<Numbers>::new($($operand),*).encode($output)
    };
}

impl Encoder for Cranelift {
    fn function(&mut self, steps: &[Step], output: &mut Vec<u8>) {
        let mut labels = [0; LABELS as usize];
        for &Step { kind, a, b, c, value } in steps {
            let simm32 = AmodeOffsetPlusKnownOffset { simm32: value.into(), offset: None };
            let at = || Amode::ImmReg { base: b, simm32, trap: None };
            let indexed = |scale| Amode::ImmRegRegShift {
                base: b,
                index: c.into(),
                scale,
                simm32: value.into(),
                trap: None,
            };
            match kind {
                Kind::Move => emit!(output, movq_mr(a, b)),
                Kind::Load => emit!(output, movq_rm(a, at())),
                Kind::Store => emit!(output, movq_mr(at(), a)),
                Kind::LoadIndexed => emit!(output, movl_rm(a, indexed(Scale::Four))),
                Kind::Address => emit!(output, leaq_rm(a, indexed(Scale::Eight))),
                Kind::Constant => emit!(output, movl_oi(a, value)),
                Kind::Add => emit!(output, addq_mr(a, b)),
                Kind::AddConstant => match i8::try_from(value) {
                    Ok(short) => emit!(output, addq_mi_sxb(a, short)),
                    Err(_) => emit!(output, addq_mi_sxl(a, value)),
                },
                Kind::Compare => emit!(output, cmpl_mr(a, b)),
                Kind::Multiply => emit!(output, imulq_rm(a, b)),
                Kind::Shift => emit!(output, shlq_mi(a, c)),
                Kind::LoadFloat => emit!(output, movsd_a_m(a, at())),
                Kind::AddFloat => emit!(output, addsd_a(a, b)),
                Kind::Branch => {
                    Inst::<Numbers>::from(inst::jne_d32::new(0)).encode(output);
                    self.branches.push((output.len(), value as usize));
                }
                Kind::Bind => labels[value as usize] = output.len(),
            }
        }
        for (end, label) in self.branches.drain(..) {
            let distance = labels[label].wrapping_sub(end) as u32;
            output[end - 4..end].copy_from_slice(&distance.to_le_bytes());
        }
    }
}
