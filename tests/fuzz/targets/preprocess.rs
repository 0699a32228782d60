//! Fuzzes the preprocessor.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &[u8]| rcc_fuzz::preprocess(text));
