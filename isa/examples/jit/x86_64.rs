//! Compiles the bytecode for x86-64. A [`Pair`](crate::bytecode::Pair) comes in `rdi` and `xmm0`,
//! and goes back in `rax` and `xmm0`.

use rcc_isa::unwind::Frame;
use rcc_isa::x86_64::{Assembler, Cond, Gpr64, Mem, regs::*};
use rcc_isa::{Address, Label, Labels};

use crate::bytecode::{Arithmetic, F, Function, Op, Place, REGISTERS};

/// A callee saves these. It saves no vector register, so the floats live on the stack.
const INTEGERS: [Gpr64; REGISTERS] = [RBX, R12, R13, R14];
/// The floats, and a word that aligns the stack for calls.
const LOCALS: u32 = 8 * REGISTERS as u32 + 8;

/// The code, the label of each function, and their frames.
pub fn compile(program: &[Function], remainder: Address) -> (Assembler, Labels, Vec<Frame>) {
    let mut asm = Assembler::new();
    let entries = asm.labels(program.len() as u32);
    let frames = (0..).zip(program).map(|(index, ops)| {
        let places = asm.labels(ops.len() as u32);
        Compiler { asm: &mut asm, entries, places, remainder }.function(entries.get(index), ops)
    });
    let frames = frames.collect();
    (asm, entries, frames)
}

fn float(register: F) -> Mem {
    Mem::at(RSP, 8 * register as i64)
}

struct Compiler<'a> {
    asm: &'a mut Assembler,
    entries: Labels,
    places: Labels,
    remainder: Address,
}

impl Compiler<'_> {
    fn function(&mut self, entry: Label, ops: &[Op]) -> Frame {
        let (exit, end) = (self.asm.label(), self.asm.label());
        let mut frame = Frame::x86_64(entry, end);
        self.asm.align(16);
        self.asm.bind(entry);
        self.prologue(&mut frame);
        for (place, op) in (0..).zip(ops) {
            self.asm.bind(self.places.get(place));
            self.op(op, exit);
        }
        self.asm.bind(exit);
        self.epilogue(&mut frame);
        self.asm.bind(end);
        frame
    }

    fn prologue(&mut self, frame: &mut Frame) {
        let (asm, mut depth) = (&mut *self.asm, 8);
        for register in INTEGERS {
            asm.push(register);
            depth += 8;
            frame.at(asm.here()).cfa(RSP, depth).saved(register, -(depth as i32));
        }
        asm.sub(RSP, LOCALS);
        frame.at(asm.here()).cfa(RSP, depth + LOCALS);
        asm.mov(INTEGERS[0], RDI);
        asm.movsd(float(0), XMM0);
        for (index, register) in INTEGERS.into_iter().enumerate().skip(1) {
            asm.xor(register, register);
            asm.mov(float(index), register);
        }
    }

    fn epilogue(&mut self, frame: &mut Frame) {
        let (asm, mut depth) = (&mut *self.asm, 8 * REGISTERS as u32 + 8);
        asm.mov(RAX, INTEGERS[0]);
        asm.movsd(XMM0, float(0));
        asm.add(RSP, LOCALS);
        frame.at(asm.here()).cfa(RSP, depth);
        for register in INTEGERS.into_iter().rev() {
            asm.pop(register);
            depth -= 8;
            frame.at(asm.here()).cfa(RSP, depth).restored(register);
        }
        asm.ret();
    }

    fn op(&mut self, op: &Op, exit: Label) {
        let (asm, i) = (&mut *self.asm, INTEGERS);
        match *op {
            Op::Set(d, value) => asm.mov(i[d], value),
            Op::Copy(d, s) => asm.mov(i[d], i[s]),
            Op::Integer(Arithmetic::Add, d, s) => asm.add(i[d], i[s]),
            Op::Integer(Arithmetic::Subtract, d, s) => asm.sub(i[d], i[s]),
            Op::Integer(Arithmetic::Multiply, d, s) => asm.imul(i[d], i[s]),
            Op::SetFloat(d, value) => {
                let constant = asm.constant(&value.to_le_bytes(), 8);
                self.assign(d, Mem::label(constant), |_| {});
            }
            Op::CopyFloat(d, s) => self.assign(d, float(s), |_| {}),
            Op::Float(operation, d, s) => self.assign(d, float(d), |asm| match operation {
                Arithmetic::Add => asm.addsd(XMM0, float(s)),
                Arithmetic::Subtract => asm.subsd(XMM0, float(s)),
                Arithmetic::Multiply => asm.mulsd(XMM0, float(s)),
            }),
            Op::Divide(d, s) => self.assign(d, float(d), |asm| asm.divsd(XMM0, float(s))),
            Op::Remainder(d, s) => {
                let remainder = self.remainder;
                asm.movsd(XMM1, float(s));
                self.assign(d, float(d), |asm| asm.call(remainder));
            }
            Op::Convert(d, s) => {
                asm.cvtsi2sd(XMM0, i[s]);
                asm.movsd(float(d), XMM0);
            }
            Op::Jump(place) => asm.jmp(self.places.get(place)),
            Op::IfLess(a, b, place) => {
                asm.cmp(i[a], i[b]);
                asm.j(Cond::L, self.places.get(place));
            }
            Op::IfFloatLess(a, b, place) => {
                // With a NaN, "below" holds and "above" does not.
                asm.movsd(XMM0, float(b));
                asm.ucomisd(XMM0, float(a));
                asm.j(Cond::A, self.places.get(place));
            }
            Op::Switch(s, ref places) => self.switch(i[s], places),
            Op::Call(callee) => {
                let callee = self.entries.get(callee);
                asm.mov(RDI, i[0]);
                self.assign(0, float(0), |asm| asm.call(callee));
                self.asm.mov(i[0], RAX);
            }
            Op::Return => asm.jmp(exit),
        }
    }

    /// Stores in `d` what `change` makes of `source` in `xmm0`.
    fn assign(&mut self, d: F, source: Mem, change: impl FnOnce(&mut Assembler)) {
        self.asm.movsd(XMM0, source);
        change(self.asm);
        self.asm.movsd(float(d), XMM0);
    }

    fn switch(&mut self, index: Gpr64, places: &[Place]) {
        let asm = &mut *self.asm;
        let (table, outside) = (asm.label(), asm.label());
        asm.cmp(index, places.len());
        asm.j(Cond::Ae, outside);
        asm.lea(RAX, Mem::label(table));
        asm.jmp(Mem::at(RAX, 0).index(index, 8).qword());
        asm.align(8);
        asm.bind(table);
        places.iter().for_each(|&place| asm.label_address(self.places.get(place)));
        asm.bind(outside);
    }
}
