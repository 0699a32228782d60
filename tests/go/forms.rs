//! Every form that Go has a name for, as `rcc-isa` prints it: both assemblers must give it back.

use std::fmt::Write;
use std::fs;

use fastrand::Rng;
use libtest_mimic::Failed;
use rcc_isa::x86_64::dynamic::{
    Address, Embedded, Encoded, Form, Instruction, Masking, Modifiers, Operand, OperandKind,
    Prefix, Reg, RegClass, Space, go,
};
use rcc_isa::x86_64::{Kreg, Mem, Rounding};

use crate::function;
use crate::toolchain::{Go, Input, Symbol, Symbols};

/// How many instructions are drawn for each form.
const SAMPLES: usize = 6;
/// The forms that Debian 12's Go lacks, though later ones have them.
const RECENT: [&str; 2] = ["endbr64", "rdpid"];
/// Go refuses the bits of their immediates that the processor ignores.
const NARROW: [&str; 6] = ["cmpps", "cmppd", "cmpss", "cmpsd", "extractps", "sha1rnds4"];

pub fn compare(go: &Go) -> Result<(), Failed> {
    let mut rng = Rng::with_seed(0);
    let forms = Form::all().filter(|form| !form.is_alias() && !RECENT.contains(&form.name()));
    let samples = forms.flat_map(|form| (0..SAMPLES).map(move |turn| (form, turn)));
    let written = |instruction: Instruction| {
        Some((go::Text::new(&instruction)?.to_string(), instruction.encode().ok()?))
    };
    let cases: Vec<_> =
        samples.filter_map(|(form, turn)| written(sample(form, turn, &mut rng)?)).collect();
    let (scratch, mut source) = (tempfile::tempdir()?, String::new());
    for (index, (text, _)) in cases.iter().enumerate() {
        // The flags are NOSPLIT and NOFRAME.
        writeln!(source, "TEXT f{index}(SB), 516, $0; {text}")?;
    }
    let input =
        Input { path: &scratch.path().join("forms.s"), package: "forms", scratch: scratch.path() };
    fs::write(input.path, source)?;
    judge("Go", &go.assemble(&input)?, &cases)?;
    judge("rcc", &go.assemble_with_rcc(&input)?, &cases)?;
    println!("{} instructions", cases.len());
    if cases.len() > Form::all().len() { Ok(()) } else { Err("too few forms have a text".into()) }
}

fn judge(assembler: &str, symbols: &Symbols, cases: &[(String, Encoded)]) -> Result<(), Failed> {
    let mut failures = String::new();
    for (index, (text, encoded)) in cases.iter().enumerate() {
        let expected =
            function::disassemble(&Symbol { bytes: encoded.bytes().into(), ..Symbol::default() });
        let given = function::disassemble(&symbols[&format!("f{index}")]);
        if given != expected {
            writeln!(failures, "{text} is {expected:?}, but {assembler} gives {given:?}")?;
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(failures.into()) }
}

/// An instruction with memory on odd turns, and with decorations after the first two.
fn sample(form: Form, turn: usize, rng: &mut Rng) -> Option<Instruction> {
    let wants_memory = turn % 2 == 1;
    let operands = form.operands().iter().map(|spec| operand(form, spec.kind, wants_memory, rng));
    let operands: Vec<_> = operands.collect::<Option<_>>()?;
    let has_memory = operands.iter().any(|operand| matches!(operand, Operand::Mem(..)));
    // Go's assembler turns `MOVQ M7, M2` into a move from `rdi`.
    let is_mmx =
        |operand: &Operand| matches!(operand, Operand::Reg(it) if it.class() == RegClass::Mmx);
    if form.name() == "movq" && operands.iter().all(is_mmx) {
        return None;
    }
    let is_masked =
        form.masking() == Masking::Required || form.masking() != Masking::None && turn >= 2;
    let is_embedded = turn >= 4 && !has_memory;
    let prefixes = [Prefix::Lock, Prefix::Rep, Prefix::Repne];
    let mut modifiers = Modifiers::default();
    modifiers.mask = is_masked.then(|| Kreg::ALL[rng.usize(1..8)]);
    modifiers.zeroing = is_masked
        && form.masking() == Masking::MergeOrZero
        && !matches!(operands[0], Operand::Mem(..))
        && rng.bool();
    modifiers.broadcast = form.broadcast_bits().filter(|_| turn >= 4 && has_memory).map(|_| 0);
    modifiers.rounding = (is_embedded && form.embedded() == Embedded::Rounding)
        .then(|| Rounding::ALL[rng.usize(..4)]);
    modifiers.sae = is_embedded && form.embedded() == Embedded::Sae;
    modifiers.prefix = prefixes.into_iter().find(|&prefix| turn == 3 && form.allows(prefix));

    Instruction::new(form, &operands, modifiers).ok()
}

fn operand(form: Form, kind: OperandKind, wants_memory: bool, rng: &mut Rng) -> Option<Operand> {
    let displacement = i64::from(rng.i16(..) >> rng.u8(..16));
    let mut register = |class| {
        let number = match class {
            RegClass::Xmm | RegClass::Ymm | RegClass::Zmm if form.space() == Space::Evex => {
                rng.u8(..32)
            }
            RegClass::St | RegClass::Mmx | RegClass::Kreg => rng.u8(1..8),
            RegClass::Segment | RegClass::Cr | RegClass::Dr => rng.u8(2..4),
            // Go follows the stack pointer, and has its own ideas of the accumulator.
            _ => [1, 2, 3, 5, 6, 7, 8, 12, 13, 15][rng.usize(..10)],
        };
        Reg::new(class, number)
    };
    let mut memory = |index| {
        let address = Address {
            base: register(RegClass::Gpr64),
            index: register(index),
            scale: 4,
            displacement,
            segment: None,
        };
        Mem::try_from(address).ok().map(Operand::from)
    };
    match kind {
        OperandKind::Mem(_) => memory(RegClass::Gpr64),
        OperandKind::RegMem(..) if wants_memory => memory(RegClass::Gpr64),
        OperandKind::Vsib(class, _) => memory(class),
        OperandKind::Reg(class) | OperandKind::RegMem(class, _) => {
            register(class).map(Operand::Reg)
        }
        OperandKind::Fixed(class, number) => Reg::new(class, number).map(Operand::Reg),
        OperandKind::Const(value) => Some(Operand::Imm(value.into())),
        OperandKind::Imm(..) if NARROW.contains(&form.name()) => Some(Operand::Imm(rng.i64(0..4))),
        OperandKind::Imm(bits, _) => Some(Operand::Imm(rng.i64(..) >> (64 - bits))),
        OperandKind::Indirect(base, _) => {
            Mem::try_from(Address { base: Reg::new(RegClass::Gpr64, base), ..Address::default() })
                .ok()
                .map(Operand::from)
        }
        _ => None,
    }
}
