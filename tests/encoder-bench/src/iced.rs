//! The mix through iced-x86's `Encoder`, its quickest way. That has no labels, so this file makes
//! every branch long and chooses the short form of `add` itself.

use iced_x86::{Code, IcedError, Instruction, MemoryOperand, Register};

use crate::Encoder;
use crate::mix::{Kind, LABELS, Step};

pub struct Iced {
    encoder: iced_x86::Encoder,
    /// The end of each branch, and its label.
    branches: Vec<(usize, usize)>,
}

impl Default for Iced {
    fn default() -> Self {
        Self { encoder: iced_x86::Encoder::new(64), branches: Vec::new() }
    }
}

impl Encoder for Iced {
    fn function(&mut self, steps: &[Step], output: &mut Vec<u8>) {
        let (mut labels, mut position) = ([0; LABELS as usize], output.len());
        self.encoder.set_buffer(std::mem::take(output));
        for step in steps {
            if let Kind::Bind = step.kind {
                labels[step.value as usize] = position;
                continue;
            }
            let length = instruction(step).and_then(|it| self.encoder.encode(&it, 0));
            position += length.expect("the mix is valid");
            if let Kind::Branch = step.kind {
                self.branches.push((position, step.value as usize));
            }
        }
        *output = self.encoder.take_buffer();
        for (end, label) in self.branches.drain(..) {
            let distance = labels[label].wrapping_sub(end) as u32;
            output[end - 4..end].copy_from_slice(&distance.to_le_bytes());
        }
    }
}

fn instruction(&Step { kind, a, b, c, value }: &Step) -> Result<Instruction, IcedError> {
    let [qword, dword, xmm] = [Register::RAX, Register::EAX, Register::XMM0]
        .map(|first| move |number: u8| first + u32::from(number));
    let at = || MemoryOperand::with_base_displ(qword(b), value.into());
    let indexed = |scale| {
        MemoryOperand::with_base_index_scale_displ_size(qword(b), qword(c), scale, value.into(), 1)
    };
    match kind {
        Kind::Move => Instruction::with2(Code::Mov_rm64_r64, qword(a), qword(b)),
        Kind::Load => Instruction::with2(Code::Mov_r64_rm64, qword(a), at()),
        Kind::Store => Instruction::with2(Code::Mov_rm64_r64, at(), qword(a)),
        Kind::LoadIndexed => Instruction::with2(Code::Mov_r32_rm32, dword(a), indexed(4)),
        Kind::Address => Instruction::with2(Code::Lea_r64_m, qword(a), indexed(8)),
        Kind::Constant => Instruction::with2(Code::Mov_r32_imm32, dword(a), value),
        Kind::Add => Instruction::with2(Code::Add_rm64_r64, qword(a), qword(b)),
        Kind::AddConstant if i8::try_from(value).is_ok() => {
            Instruction::with2(Code::Add_rm64_imm8, qword(a), value)
        }
        Kind::AddConstant => Instruction::with2(Code::Add_rm64_imm32, qword(a), value),
        Kind::Compare => Instruction::with2(Code::Cmp_rm32_r32, dword(a), dword(b)),
        Kind::Multiply => Instruction::with2(Code::Imul_r64_rm64, qword(a), qword(b)),
        Kind::Shift => Instruction::with2(Code::Shl_rm64_imm8, qword(a), i32::from(c)),
        Kind::LoadFloat => Instruction::with2(Code::Movsd_xmm_xmmm64, xmm(a), at()),
        Kind::AddFloat => Instruction::with2(Code::Addsd_xmm_xmmm64, xmm(a), xmm(b)),
        Kind::Branch | Kind::Bind => Instruction::with_branch(Code::Jne_rel32_64, 0),
    }
}
