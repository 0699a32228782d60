//! Each marked line, and no other, must fail to compile.

use rcc_isa::x86_64::{regs::*, *};

fn main() {
    let (mut asm, memory) = (Assembler::new(), Mem::at(RAX, 0));
    asm.add(RAX, RBX);
    asm.add(RAX, EBX); // error: two widths
    asm.add(EAX, XMM0); // error: two classes
    asm.add(EAX, memory.qword()); // error: memory of another width
    asm.add(memory, memory); // error: memory twice
    asm.add(memory, 1); // error: no width
    asm.add(memory.byte(), 1);
    asm.add(1, EAX); // error: an immediate as the destination
    asm.add(Gpr::RAX, Gpr::RBX); // error: no width, outside `sized`
    asm.movzx(EAX, memory); // error: 8 or 16 bits
    asm.lea(RAX, RBX); // error: a register has no address
    asm.push(AL); // error: no 8-bit push
    asm.addps(YMM0, YMM1); // error: too wide for SSE
    asm.addps(XMM0.mask(K1), XMM1); // error: SSE has no masks
    asm.movs(Precision::Single, XMM0, memory.dword()); // error: the precision gives the width
    asm.lock_add(memory, EAX);
    asm.lock_add(EBX, EAX); // error: nothing to lock
    asm.lock_mov(memory, EAX); // error: not lockable
    asm.mov(EAX, Mem::at(ECX, 0)); // error: a 32-bit base
    asm.vaddps(YMM0, YMM1, YMM2); // error: the feature `avx` is off
}
