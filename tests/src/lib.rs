//! Support shared by the end-to-end tests: the compiler under test, the targets it is tested on,
//! and running programs with a time limit.

pub mod process;
pub mod toolchain;
