//! Writes out every form of the x86 tables with seeded random operands.

use fastrand::Rng;
use libtest_mimic::Failed;
use rcc_isa::x86_64::dynamic::{
    Address, Embedded, Form, Instruction, Masking, Modifiers, Operand, OperandKind, OperandSpec,
    Reg, RegClass, Space, Syntax,
};
use rcc_isa::x86_64::{Kreg, Mem, Mode, Rounding, Size};
use rcc_tests::toolchain;

use crate::lines;

/// Random operands may not go together, as in a gather that names a register twice.
const ATTEMPTS: usize = 200;

pub fn check(mode: Mode, syntax: Syntax) -> Result<(), Failed> {
    let (mut lines, mut twins) = (Vec::new(), Vec::new());
    let mut sampler = Sampler { mode, rng: Rng::with_seed(1) };
    let usual = if mode == Mode::Bits64 { 6 } else { 2 };
    let per_form = if toolchain::wants_long_tests() { 64 } else { usual };
    for form in Form::all().filter(|&form| form.is_in(mode) && can_be_judged(form)) {
        let mut samples: Vec<_> =
            (0..ATTEMPTS).filter_map(|_| sampler.sample(form)).take(per_form).collect();
        if samples.is_empty() {
            return Err(format!("no operands were found for {form}").into());
        }
        let is_late = |it: &str| ["avxvnni", "avxifma", "avxneconvert"].contains(&it);
        let hint = match form.space() {
            Space::Evex => "{evex} ",
            _ if form.features().any(is_late) => "{vex} ",
            _ => "",
        };
        samples.retain(|it| mode == Mode::Bits64 || !starts_with_size_prefix(it));
        samples.retain(|it| syntax == Syntax::Att || !reads_as_far(it));
        lines.extend(samples.iter().map(|it| format!("{hint}{}", it.text(syntax))));
        twins.extend(samples.iter().map(|it| format!("{hint}{}", it.text(Syntax::Att))));
    }
    lines::compare(mode, syntax, &lines, &twins)
}

fn can_be_judged(form: Form) -> bool {
    // llvm-mc 19 exchanges the two registers of `urdmsr`, against the manual.
    let has_immediate = form.operands().iter().any(|it| matches!(it.kind, OperandKind::Imm(..)));
    !has_needless_prefix(form) && (form.name() != "urdmsr" || has_immediate)
}

/// Outside 64-bit mode, llvm-mc refuses these prefixes or keeps the sizes as they were. GNU as judges
/// them in `code16.s` and `code32.s`.
fn starts_with_size_prefix(instruction: &Instruction) -> bool {
    let text = instruction.text(Syntax::Att).to_string();
    ["data", "addr"].iter().any(|it| text.starts_with(it))
}

/// In 16-bit code, GNU as and rcc take `jmp dword ptr [bx]` for a far jump.
fn reads_as_far(instruction: &Instruction) -> bool {
    instruction.modifiers().mode == Mode::Bits16
        && matches!(instruction.form().name(), "jmp" | "call")
        && matches!(instruction.operands(), [Operand::Mem(_, 32)])
}

/// Whether llvm-mc 19 counts a one-byte displacement in other units than the manual does.
fn is_miscounted(form: Form, address_class: RegClass) -> bool {
    let name = form.name();
    form.space() == Space::Evex
        && (address_class == RegClass::Gpr16 || name.starts_with("set") || name.contains("erpf"))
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

struct Sampler {
    mode: Mode,
    rng: Rng,
}

impl Sampler {
    fn sample(&mut self, form: Form) -> Option<Instruction> {
        let operands = form.operands().iter().map(|it| self.operand(form, it));
        let operands: Vec<_> = operands.collect::<Option<_>>()?;
        let mut modifiers = modifiers(form, &mut self.rng);
        (modifiers.mode, modifiers.keep_flags) = (self.mode, form.keeps_flags());
        let instruction = Instruction::new(form, &operands, modifiers).ok()?;
        instruction.encode().is_ok().then_some(instruction)
    }

    fn operand(&mut self, form: Form, spec: &OperandSpec) -> Option<Operand> {
        let rng = &mut self.rng;
        Some(match spec.kind {
            // With `st(0)` twice, the text would not say which of two forms is meant.
            OperandKind::Reg(RegClass::St) => Reg::new(RegClass::St, rng.u8(1..8))?.into(),
            OperandKind::Reg(class) => {
                let number = self.register(form, class).number();
                Reg::new(class, number - number % spec.group.max(1))?.into()
            }
            OperandKind::RegMem(class, _) if rng.bool() => self.register(form, class).into(),
            OperandKind::Mem(_) | OperandKind::RegMem(..) => self.memory(form, None)?,
            OperandKind::Vsib(class, _) => self.memory(form, Some(class))?,
            OperandKind::Fixed(class, number) => Reg::new(class, number)?.into(),
            OperandKind::Const(value) => Operand::Imm(value.into()),
            OperandKind::Imm(bits, width) if bits == width && bits < 32 => {
                rng.i64(0..1 << bits).into()
            }
            OperandKind::Imm(bits, _) => (rng.i64(..) >> (64 - bits)).into(),
            OperandKind::Rel(bits) => Operand::Rel(rng.i64(..) >> (65 - bits)),
            OperandKind::Moffs(_) => Operand::Absolute(match self.mode {
                Mode::Bits64 if form.address_size().is_none() => rng.u64(1 << 40..1 << 60),
                _ => rng.u16(..).into(),
            }),
            OperandKind::Indirect(number, _) => {
                let base = Reg::new(self.address_class(form), number);
                Mem::try_from(Address { base, ..Address::default() }).ok()?.into()
            }
            _ => return None,
        })
    }

    fn register(&mut self, form: Form, class: RegClass) -> Reg {
        let is_vector = matches!(class, RegClass::Xmm | RegClass::Ymm | RegClass::Zmm);
        let count = match self.mode {
            Mode::Bits64 if is_vector && form.space() == Space::Evex => 32,
            Mode::Bits64 if !is_vector && self.rng.u8(..4) == 0 => 32,
            Mode::Bits64 => 16,
            _ => 8,
        };
        let mut draws = std::iter::repeat_with(|| Reg::new(class, self.rng.u8(..count)));
        draws.find_map(|it| it).expect("it is endless")
    }

    fn address_class(&self, form: Form) -> RegClass {
        match form.address_size().unwrap_or(self.mode.address_size()) {
            Size::Word => RegClass::Gpr16,
            Size::Dword => RegClass::Gpr32,
            _ => RegClass::Gpr64,
        }
    }

    fn memory(&mut self, form: Form, vector: Option<RegClass>) -> Option<Operand> {
        let mut class = self.address_class(form);
        if class == RegClass::Gpr16 && vector.is_some() {
            class = RegClass::Gpr32;
        }
        let rng = &mut self.rng;
        let (has_index, is_16_bit) = (vector.is_some() || rng.bool(), class == RegClass::Gpr16);
        let widest = if is_16_bit { rng.i16(..).into() } else { rng.i32(..).into() };
        let displacements = [0, rng.i8(..).into(), 64 * i64::from(rng.i8(..)), widest];
        let displacements =
            if is_miscounted(form, class) { [0, 0, 0x7001, -0x7001] } else { displacements };
        let address = Address {
            segment: None,
            scale: if has_index && !is_16_bit { 1 << rng.u8(..4) } else { 1 },
            displacement: rng.choice(displacements)?,
            base: Some(self.register(form, class)),
            index: has_index.then(|| self.register(form, vector.unwrap_or(class))),
        };
        Mem::try_from(address).ok().map(Operand::from)
    }
}
