//! Writes out every form of the x86-64 tables with seeded random operands.

use fastrand::Rng;
use libtest_mimic::Failed;
use rcc_isa::x86_64::dynamic::{
    Address, Embedded, Form, Instruction, Masking, Modifiers, Operand, OperandKind, Reg, RegClass,
    Space, Syntax,
};
use rcc_isa::x86_64::{Kreg, Mem, Rounding};
use rcc_tests::toolchain;

use crate::lines;

/// Random operands may not go together, as in a gather that names a register twice.
const ATTEMPTS: usize = 200;

pub fn check(syntax: Syntax) -> Result<(), Failed> {
    let (mut rng, mut lines, mut twins) = (Rng::with_seed(1), Vec::new(), Vec::new());
    let per_form = if toolchain::wants_long_tests() { 64 } else { 6 };
    for form in Form::all().filter(|&form| !has_needless_prefix(form)) {
        let samples: Vec<_> =
            (0..ATTEMPTS).filter_map(|_| sample(form, &mut rng)).take(per_form).collect();
        if samples.is_empty() {
            return Err(format!("no operands were found for {form:?}").into());
        }
        let hint = if form.space() == Space::Evex { "{evex} " } else { "" };
        lines.extend(samples.iter().map(|it| format!("{hint}{}", it.text(syntax))));
        twins.extend(samples.iter().map(|it| format!("{hint}{}", it.text(Syntax::Att))));
    }
    lines::compare(syntax, &lines, &twins)
}

/// rcc moves a selector to or from a 64-bit register without `REX.W`, as GNU as does and llvm-mc does not.
fn has_needless_prefix(form: Form) -> bool {
    let has = |class| {
        let is_of =
            |kind| matches!(kind, OperandKind::Reg(it) | OperandKind::RegMem(it, _) if it == class);
        form.operands().iter().any(|operand| is_of(operand.kind))
    };
    has(RegClass::Gpr64) && (has(RegClass::Segment) || matches!(form.name(), "sldt" | "str"))
}

fn sample(form: Form, rng: &mut Rng) -> Option<Instruction> {
    let operands: Option<Vec<_>> =
        form.operands().iter().map(|it| operand(form, it.kind, rng)).collect();
    let instruction = Instruction::new(form, &operands?, modifiers(form, rng)).ok()?;
    instruction.encode().is_ok().then_some(instruction)
}

fn modifiers(form: Form, rng: &mut Rng) -> Modifiers {
    const MODES: [Rounding; 4] = [Rounding::Nearest, Rounding::Down, Rounding::Up, Rounding::Zero];
    let is_masked =
        form.masking() == Masking::Required || (form.masking() != Masking::None && rng.bool());
    let is_embedded = rng.u8(..3) == 0;
    // llvm-mc scales the displacement of these broadcasts by 1, where the manual says 8.
    let broadcasts = !is_embedded && !form.name().starts_with("vgf2p8affine") && rng.bool();
    let mut modifiers = Modifiers::default();
    modifiers.mask = is_masked.then(|| Kreg::ALL[rng.usize(1..8)]);
    modifiers.zeroing = is_masked && form.masking() == Masking::MergeOrZero && rng.bool();
    modifiers.broadcast = form.broadcast_bits().filter(|_| broadcasts).map(|_| 0);
    modifiers.rounding =
        rng.choice(MODES).filter(|_| is_embedded && form.embedded() == Embedded::Rounding);
    modifiers.sae = is_embedded && form.embedded() == Embedded::Sae;
    modifiers
}

fn operand(form: Form, kind: OperandKind, rng: &mut Rng) -> Option<Operand> {
    Some(match kind {
        // With `st(0)` twice, the text would not say which of two forms is meant.
        OperandKind::Reg(RegClass::St) => Reg::new(RegClass::St, rng.u8(1..8))?.into(),
        OperandKind::Reg(class) => register(form, class, rng).into(),
        OperandKind::RegMem(class, _) if rng.bool() => register(form, class, rng).into(),
        OperandKind::Mem(_) | OperandKind::RegMem(..) => memory(form, RegClass::Gpr64, rng)?,
        OperandKind::Vsib(class, _) => memory(form, class, rng)?,
        OperandKind::Fixed(class, number) => Reg::new(class, number)?.into(),
        OperandKind::Const(value) => Operand::Imm(value.into()),
        OperandKind::Imm(bits, width) if bits == width && bits < 32 => rng.i64(0..1 << bits).into(),
        OperandKind::Imm(bits, _) => (rng.i64(..) >> (64 - bits)).into(),
        OperandKind::Rel(bits) => Operand::Rel(rng.i64(..) >> (65 - bits)),
        OperandKind::Moffs(_) => Operand::Absolute(rng.u64(1 << 40..1 << 60)),
        OperandKind::Indirect(number, _) => {
            let base = Reg::new(RegClass::Gpr64, number);
            Mem::try_from(Address { base, ..Address::default() }).ok()?.into()
        }
        _ => return None,
    })
}

fn register(form: Form, class: RegClass, rng: &mut Rng) -> Reg {
    let count = if form.space() == Space::Evex { 32 } else { 16 };
    std::iter::repeat_with(|| Reg::new(class, rng.u8(..count)))
        .flatten()
        .next()
        .expect("it is endless")
}

fn memory(form: Form, index_class: RegClass, rng: &mut Rng) -> Option<Operand> {
    let has_index = index_class != RegClass::Gpr64 || rng.bool();
    let displacements = [0, rng.i8(..).into(), 64 * i64::from(rng.i8(..)), rng.i32(..).into()];
    let address = Address {
        segment: None,
        base: Some(register(form, RegClass::Gpr64, rng)),
        index: has_index.then(|| register(form, index_class, rng)),
        scale: if has_index { 1 << rng.u8(..4) } else { 1 },
        displacement: rng.choice(displacements)?,
    };
    Mem::try_from(address).ok().map(Operand::from)
}
