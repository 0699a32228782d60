//! Fuzzes the parser, the checker and lowering.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| rcc_fuzz::parse(text));
