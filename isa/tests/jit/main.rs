//! What a JIT needs. x86-64's code runs in this process, and AArch64's under QEMU.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

#[path = "../../examples/jit/aarch64.rs"]
mod aarch64_back_end;
#[path = "../../examples/jit/bytecode.rs"]
mod bytecode;
#[path = "../../examples/jit/samples.rs"]
mod samples;
#[path = "../../examples/jit/x86_64.rs"]
mod x86_64_back_end;

mod aarch64_layout;
mod aarch64_sequences;
mod example;
mod memory;
mod qemu;
mod unwinding;
