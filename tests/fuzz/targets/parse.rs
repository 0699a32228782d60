//! Fuzzes the compiler, from the parser to the object.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| rcc_fuzz::parse(text));
