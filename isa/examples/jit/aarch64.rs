//! Compiles the bytecode for AArch64. A [`Pair`](crate::bytecode::Pair) comes and goes in `x0` and
//! `x1`.

use rcc_isa::aarch64::{Access, Precision::Double, Size::X, regs::*};
use rcc_isa::aarch64::{Assembler, Bits, Cond, FloatSize, Fpr, Gpr, Index, PairSize, Writeback};
use rcc_isa::unwind::Frame;
use rcc_isa::{Address, Label, Labels};

use crate::bytecode::{Arithmetic, Function, Op, Place, REGISTERS};

/// A callee saves these.
const INTEGERS: [Gpr; REGISTERS] = [X19, X20, X21, X22];
const FLOATS: [Fpr; REGISTERS] = [V8, V9, V10, V11];
/// The frame record, and then each integer register beside a float one.
const FRAME: i32 = 16 + 16 * REGISTERS as i32;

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

/// The registers that a function saves, and where they lie above `sp`.
fn saved() -> impl Iterator<Item = (Gpr, Fpr, i32)> {
    (0..REGISTERS).map(|index| (INTEGERS[index], FLOATS[index], 16 + 16 * index as i32))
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
        let mut frame = Frame::aarch64(entry, end);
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
        let asm = &mut *self.asm;
        asm.stp_moving(PairSize::X, Writeback::Before, FP, LR, SP, (-FRAME).into());
        frame.at(asm.here()).cfa(SP, FRAME as u32).saved(FP, -FRAME).saved(LR, 8 - FRAME);
        asm.add_imm(X, FP, SP, 0);
        for (integer, float, at) in saved() {
            asm.str(X, integer, SP, at);
            asm.str(FloatSize::D, float, SP, at + 8);
            frame.at(asm.here()).saved(integer, at - FRAME).saved(float, at + 8 - FRAME);
            asm.mov_imm(X, integer, 0);
            asm.fmov_constant(float, 0.0);
        }
        self.receive();
    }

    fn epilogue(&mut self, frame: &mut Frame) {
        self.send();
        let asm = &mut *self.asm;
        for (integer, float, at) in saved() {
            asm.ldr(X, integer, SP, at);
            asm.ldr(FloatSize::D, float, SP, at + 8);
            frame.at(asm.here()).restored(integer).restored(float);
        }
        asm.ldp_moving(PairSize::X, Writeback::After, FP, LR, SP, FRAME.into());
        frame.at(asm.here()).cfa(SP, 0).restored(FP).restored(LR);
        asm.ret();
    }

    fn send(&mut self) {
        self.asm.mov(X, X0, INTEGERS[0]);
        self.asm.fmov_to_general(Bits::Double, X1, FLOATS[0]);
    }

    fn receive(&mut self) {
        self.asm.mov(X, INTEGERS[0], X0);
        self.asm.fmov_from_general(Bits::Double, FLOATS[0], X1);
    }

    fn op(&mut self, op: &Op, exit: Label) {
        let (asm, i, f) = (&mut *self.asm, INTEGERS, FLOATS);
        match *op {
            Op::Set(d, value) => asm.mov_imm(X, i[d], value),
            Op::Copy(d, s) => asm.mov(X, i[d], i[s]),
            Op::Integer(Arithmetic::Add, d, s) => asm.add(X, i[d], i[d], i[s]),
            Op::Integer(Arithmetic::Subtract, d, s) => asm.sub(X, i[d], i[d], i[s]),
            Op::Integer(Arithmetic::Multiply, d, s) => asm.mul(X, i[d], i[d], i[s]),
            Op::SetFloat(d, value) => asm.fmov_constant(f[d], value),
            Op::CopyFloat(d, s) => asm.fmov(Double, f[d], f[s]),
            Op::Float(Arithmetic::Add, d, s) => asm.fadd(Double, f[d], f[d], f[s]),
            Op::Float(Arithmetic::Subtract, d, s) => asm.fsub(Double, f[d], f[d], f[s]),
            Op::Float(Arithmetic::Multiply, d, s) => asm.fmul(Double, f[d], f[d], f[s]),
            Op::Divide(d, s) => asm.fdiv(Double, f[d], f[d], f[s]),
            Op::Remainder(d, s) => {
                asm.fmov(Double, V0, f[d]);
                asm.fmov(Double, V1, f[s]);
                asm.bl(self.remainder);
                asm.fmov(Double, f[d], V0);
            }
            Op::Convert(d, s) => asm.scvtf(X, Double, f[d], i[s]),
            Op::Jump(place) => asm.b(self.places.get(place)),
            Op::IfLess(a, b, place) => {
                asm.cmp(X, i[a], i[b]);
                asm.b_if(Cond::Lt, self.places.get(place));
            }
            Op::IfFloatLess(a, b, place) => {
                // With a NaN, `lt` holds and `mi` does not.
                asm.fcmp(Double, f[a], f[b]);
                asm.b_if(Cond::Mi, self.places.get(place));
            }
            Op::Switch(s, ref places) => self.switch(i[s], places),
            Op::Call(callee) => {
                self.send();
                self.asm.bl(self.entries.get(callee));
                self.receive();
            }
            Op::Return => asm.b(exit),
        }
    }

    fn switch(&mut self, index: Gpr, places: &[Place]) {
        let asm = &mut *self.asm;
        let (table, outside) = (asm.label(), asm.label());
        asm.mov_imm(X, X0, places.len());
        asm.cmp(X, index, X0);
        asm.b_if(Cond::Hs, outside);
        asm.adr(X0, table);
        asm.access_scaled(Access::Ldrsw, Index::Lsl, X1, X0, index);
        asm.add(X, X0, X0, X1);
        asm.br(X0);
        asm.bind(table);
        places.iter().for_each(|&place| asm.label_difference(self.places.get(place), table));
        asm.bind(outside);
    }
}
