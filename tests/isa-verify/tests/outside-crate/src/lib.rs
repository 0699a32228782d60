//! A crate that generates an encoder, and its cross-check, from tables of its own.

include!(concat!(env!("OUT_DIR"), "/tables.rs"));
#[cfg(test)]
include!(concat!(env!("OUT_DIR"), "/tables_check.rs"));

#[test]
fn its_instructions_mix_with_the_built_in_ones() {
    use rcc_isa::x86_64::{Assembler, Mem, regs::*};

    let (mut asm, mut code) = (Assembler::new(), Vec::new());
    Encoder(&mut asm).movdiri(Mem::at(RDI, 0), RAX);
    asm.ret();
    asm.finish(&mut code).unwrap();
    assert_eq!(code, [0x48, 0x0F, 0x38, 0xF9, 0x07, 0xC3]);
}

#[test]
fn it_agrees_with_llvm_mc() {
    let count = cross_check().unwrap_or_else(|mismatches| panic!("{mismatches}"));
    assert!(count > 10_000);
}
