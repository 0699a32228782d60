//! Fuzzes the assembler.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| rcc_fuzz::assemble(text));
