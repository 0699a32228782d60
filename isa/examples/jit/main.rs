//! Compiles a bytecode with loops, calls and floats for this processor, runs it, and compares the
//! results with an interpreter's.
//!
//!     cargo run -p rcc-isa --example jit

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod back_end;
mod bytecode;
mod samples;

use std::error::Error;

use bytecode::{Pair, interpret, remainder};
use rcc_isa::Address;
use rcc_isa::executable::ExecutableMemory;

fn main() -> Result<(), Box<dyn Error>> {
    let (program, mut memory) = (samples::program(), ExecutableMemory::new());
    let (mut asm, entries, frames) =
        back_end::compile(&program, Address::from(remainder as *const ()));
    memory.commit(&mut asm, &frames)?;

    for (index, (name, arguments)) in (0..).zip(samples::CALLS) {
        let entry = memory.pointer(entries.get(index))?;
        // SAFETY: the back end makes functions of this type, and `memory` outlives the call.
        let function: extern "C" fn(Pair) -> Pair = unsafe { std::mem::transmute(entry) };
        let (compiled, interpreted) = (function(arguments), interpret(&program, index, arguments));
        println!("{name} of {arguments:?} is {compiled:?}");
        if compiled != interpreted {
            return Err(format!("the interpreter gives {interpreted:?}").into());
        }
    }
    Ok(())
}
