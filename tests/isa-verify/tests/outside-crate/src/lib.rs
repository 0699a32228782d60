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
fn they_obey_a_restriction_by_the_names_of_its_features() {
    use rcc_isa::x86_64::{Assembler, regs::*};

    let refused = |features: &[&str]| {
        let mut asm = Assembler::new();
        asm.restrict(features);
        Encoder(&mut asm).vdpbf16ps(XMM0, XMM1, XMM2);
        asm.finish(&mut Vec::new()).err().and_then(|error| error.instruction())
    };
    assert_eq!(refused(&["avx512bf16", "avx512vl"]), None);
    assert_eq!(refused(&["avx512bf16", "movdiri"]), Some("vdpbf16ps"));
}

#[test]
fn it_agrees_with_llvm_mc() {
    let count = cross_check().unwrap_or_else(|mismatches| panic!("{mismatches}"));
    assert!(count > 10_000);
}
