//! Compiles a formula in `x`, written in postfix, to x86-64 code, and runs it for `x` from 0 to 9.
//!
//!     cargo run -p rcc-isa --example jit -- 'x x * 3 x * - abs'

use std::error::Error;

use memmap2::{Mmap, MmapMut};
use rcc_isa::x86_64::regs::{RAX, RDI};
use rcc_isa::x86_64::{AluOp, Assembler, Cond, Gpr64, regs};

/// The formula's stack, in the registers that a function may change.
const STACK: [Gpr64; 8] =
    [RAX, regs::RCX, regs::RDX, regs::RSI, regs::R8, regs::R9, regs::R10, regs::R11];

struct Formula(Mmap);

impl Formula {
    fn compile(text: &str) -> Result<Self, Box<dyn Error>> {
        let mut asm = Assembler::new();
        let mut depth = 0;
        for word in text.split_whitespace() {
            depth = compile_word(&mut asm, word, depth)?;
        }
        if depth != 1 {
            return Err("the formula must leave one value".into());
        }
        asm.ret();

        let mut code = Vec::new();
        asm.finish(&mut code)?;
        let mut memory = MmapMut::map_anon(code.len())?;
        memory.copy_from_slice(&code);
        Ok(Self(memory.make_exec()?))
    }

    #[cfg(target_arch = "x86_64")]
    fn at(&self, x: i64) -> i64 {
        // SAFETY: the memory holds a whole function of this convention, which touches no memory
        // and only registers that it may change.
        let function: extern "sysv64" fn(i64) -> i64 =
            unsafe { std::mem::transmute(self.0.as_ptr()) };
        function(x)
    }
}

/// Emits one word with `depth` values on the stack, and gives the depth after it.
fn compile_word(asm: &mut Assembler, word: &str, depth: usize) -> Result<usize, Box<dyn Error>> {
    match (word, &STACK[..depth]) {
        ("+" | "-" | "*", &[.., left, right]) => {
            match word {
                "*" => asm.imul(left, right),
                _ => asm.alu(if word == "+" { AluOp::Add } else { AluOp::Sub }, left, right),
            }
            Ok(depth - 1)
        }
        ("abs", &[.., value]) => {
            let done = asm.label();
            asm.test(value, value);
            asm.j(Cond::Ns, done);
            asm.neg(value);
            asm.bind(done);
            Ok(depth)
        }
        ("+" | "-" | "*" | "abs", _) => Err(format!("`{word}` lacks an operand").into()),
        _ => {
            let next = *STACK.get(depth).ok_or("the formula is nested too deeply")?;
            match word.parse::<i64>() {
                Ok(number) => asm.mov(next, number),
                Err(_) if word == "x" => asm.mov(next, RDI),
                Err(_) => return Err(format!("`{word}` is not x, a number, +, -, * or abs").into()),
            }
            Ok(depth + 1)
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let text = std::env::args().nth(1).unwrap_or_else(|| "x x * 3 x * - abs".into());
    let formula = Formula::compile(&text)?;
    println!("{text}: {} bytes of code", formula.0.len());
    #[cfg(target_arch = "x86_64")]
    println!("{:?}", Vec::from_iter((0..10).map(|x| formula.at(x))));
    Ok(())
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_code_runs() {
    let formula = Formula::compile("x x * 3 x * - abs 10000000000 +").unwrap();
    assert_eq!([1, 3, 5].map(|x| formula.at(x) - 10_000_000_000), [2, 0, 10]);
}
