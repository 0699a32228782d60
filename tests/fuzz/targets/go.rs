//! Fuzzes the reader of Go assembly.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| rcc_fuzz::go(text));
