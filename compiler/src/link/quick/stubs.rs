//! The code that a linker would take from the start files, or make for calls into a library.
//!
//! Each piece jumps to a function of the library, whose address the dynamic loader puts into `word`.

use rcc_isa::x86_64::regs::{ECX, EDX, ESI, R8D, R9, R11, RAX, RCX, RDI, RDX, RSI, RSP};
use rcc_isa::x86_64::{Assembler, Gpr, Mem};

/// The words that these pieces need besides those of the object's symbols.
pub(super) const START_MAIN: usize = 0;
pub(super) const CXA_ATEXIT: usize = 1;
pub(super) const WORDS: u64 = 2;

/// Turns what the kernel and the dynamic loader pass (psABI 3.4.1) into a call of `__libc_start_main`.
pub(super) fn start(main: u64, word: u64) -> Option<Vec<u8>> {
    let mut asm = Assembler::new();
    asm.mov(R9, RDX);
    asm.mov(RDI, main as i64);
    asm.pop(RSI);
    asm.mov(RDX, RSP);
    asm.xor(ECX, ECX);
    asm.xor(R8D, R8D);
    asm.and(RSP, -16);
    asm.push(RAX);
    asm.push(RSP);
    // A return address of zero ends the chain of frames.
    asm.push(RCX);
    finish(asm, word)
}

/// Calls `__cxa_atexit` with no argument for the handler, and no library that owns it.
pub(super) fn atexit(word: u64) -> Option<Vec<u8>> {
    let mut asm = Assembler::new();
    asm.xor(ESI, ESI);
    asm.xor(EDX, EDX);
    finish(asm, word)
}

pub(super) fn jump_through(word: u64) -> Option<Vec<u8>> {
    finish(Assembler::new(), word)
}

fn finish(mut asm: Assembler, word: u64) -> Option<Vec<u8>> {
    // No argument travels in this register.
    asm.mov(R11, word as i64);
    asm.jmp(Mem::at(Gpr::R11, 0).qword());
    let mut code = Vec::new();
    asm.finish(&mut code).ok()?;
    Some(code)
}
