//! The dialect of Go's assembler: its mnemonics, its order of operands and its registers.
//!
//! A Go register has no width, so `AX` is `rax` here, and narrows to what the mnemonic wants.
//!
//! ```
//! use rcc_isa::x86_64::dynamic::{Modifiers, go};
//!
//! let operands = [b"AX", b"SI"].map(|name| go::register(name).unwrap().into());
//! let mnemonic = go::Mnemonic::find(b"MOVBLZX").unwrap();
//! let instruction = mnemonic.select(&operands, Modifiers::default())?;
//! assert_eq!(instruction.encode()?.bytes(), [0x0F, 0xB6, 0xF0]);
//! assert_eq!(go::Text::new(&instruction).unwrap().to_string(), "MOVBLZX AL, SI");
//! # Ok::<(), rcc_isa::ErrorKind>(())
//! ```

mod text;

pub use text::Text;

use super::form::{Form, Masking, OperandKind};
use super::instruction::{Instruction, MAX_OPERANDS, Modifiers, implied};
use super::operand::{Operand, Reg, RegClass};
use super::{data, mnemonic};
use crate::ErrorKind::{self, NoSuchForm};
use crate::x86_64::Kreg;

/// One of Go's operands.
#[derive(Clone, Copy)]
enum Slot {
    /// The form's own at this index.
    Operand(usize),
    /// The same, but an 8-bit immediate there is written with a sign.
    Signed(usize),
    /// An x87 register that the form only implies.
    Implied(Reg),
}

/// Unpacks four bits for each slot, the first lowest, up to a zero.
fn slots(packed: usize) -> impl Iterator<Item = Slot> + Clone {
    (0..4).map_while(move |step| match (packed >> (4 * step) & 15) as u8 {
        0 => None,
        code @ 1..=4 => Some(Slot::Operand(usize::from(code - 1))),
        code @ 5..=8 => Some(Slot::Signed(usize::from(code - 5))),
        code => Some(Slot::Implied(Reg { class: RegClass::St, code: code - 9 })),
    })
}

/// The register that Go calls `name`: `AX` and `R8` of 64 bits, `AL`, `AH`, `SIB` and `R8B` of 8,
/// `X0`, `Y0`, `Z0`, `M0`, `F0`, `K0`, `FS`, `CR0` or `DR0`.
pub fn register(name: &[u8]) -> Option<Reg> {
    if name.iter().any(u8::is_ascii_lowercase) {
        return None;
    }
    let numbered = |class, digits| Reg::new(class, super::operand::number(digits)?);
    match *name {
        [b'X', ref digits @ ..] => numbered(RegClass::Xmm, digits),
        [b'Y', ref digits @ ..] => numbered(RegClass::Ymm, digits),
        [b'Z', ref digits @ ..] => numbered(RegClass::Zmm, digits),
        [b'M', ref digits @ ..] => numbered(RegClass::Mmx, digits),
        [b'F', digit @ b'0'..=b'9'] => Reg::new(RegClass::St, digit - b'0'),
        [a, b @ (b'P' | b'I'), b'B'] => Reg::named(&[a, b, b'L']),
        _ => match Reg::named(name).map(|it| (it.class, it))? {
            (RegClass::Gpr16, Reg { code: code @ 0..8, .. }) => Reg::new(RegClass::Gpr64, code),
            (RegClass::Gpr8, Reg { code: 4..8, .. })
            | (RegClass::Gpr64, Reg { code: 0..8, .. }) => None,
            (
                RegClass::Gpr16 | RegClass::Gpr32 | RegClass::St | RegClass::Rip | RegClass::Tmm,
                _,
            ) => None,
            (class, register) if class.is_general() && register.number() > 15 => None,
            (_, register) => Some(register),
        },
    }
}

/// A name of Go's for some forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mnemonic(mnemonic::Mnemonic);

impl Mnemonic {
    /// Looks `name` up. It is in upper case, and has no suffix such as `.Z`.
    pub fn find(name: &[u8]) -> Option<Self> {
        let is_upper = !name.iter().any(u8::is_ascii_lowercase);
        mnemonic::Mnemonic::find_in(&data::GO_SLOTS, name).filter(|_| is_upper).map(Self)
    }

    /// Its forms, the preferred ones first.
    pub fn forms(self) -> impl Iterator<Item = Form> + Clone {
        self.0.forms()
    }

    /// The first form that takes `operands`. They are in Go's order, where a mask is the last
    /// but one.
    ///
    /// # Errors
    ///
    /// [`NoSuchForm`] if no form has operands of these kinds, or else what is wrong with their
    /// values.
    pub fn select(
        self,
        operands: &[Operand],
        modifiers: Modifiers,
    ) -> Result<Instruction, ErrorKind> {
        let mut cause = NoSuchForm;
        for (form, packed) in self.0.candidates() {
            match fit(form, packed, operands, modifiers) {
                Ok(instruction) => return Ok(instruction),
                Err(NoSuchForm) => {}
                Err(exact) => cause = exact,
            }
        }
        Err(cause)
    }
}

fn fit(
    form: Form,
    packed: usize,
    given: &[Operand],
    mut modifiers: Modifiers,
) -> Result<Instruction, ErrorKind> {
    let (specs, count) = (form.operands(), slots(packed).count());
    let (sources, last) = match *given {
        _ if given.len() == count => (given, None),
        [ref sources @ .., Operand::Reg(Reg { class: RegClass::Kreg, code }), last]
            if given.len() == count + 1 && form.masking() != Masking::None =>
        {
            modifiers.mask = Some(Kreg(code));
            (sources, Some(last))
        }
        _ => return Err(NoSuchForm),
    };
    let mut operands = [Operand::Imm(0); MAX_OPERANDS];
    for (operand, spec) in operands.iter_mut().zip(specs) {
        *operand = implied(spec.kind, modifiers.mode).unwrap_or(*operand);
    }
    for (slot, operand) in slots(packed).zip(sources.iter().copied().chain(last)) {
        match slot {
            Slot::Operand(index) | Slot::Signed(index) => {
                operands[index] = narrowed(operand, specs[index].kind)
            }
            Slot::Implied(register) if operand == register.into() => {}
            Slot::Implied(_) => return Err(NoSuchForm),
        }
    }
    Instruction::new(form, &operands[..specs.len()], modifiers)
}

fn narrowed(operand: Operand, kind: OperandKind) -> Operand {
    use OperandKind::{Fixed, RegMem};
    match (operand, kind) {
        (
            Operand::Reg(Reg { class: RegClass::Gpr64, code }),
            OperandKind::Reg(class) | RegMem(class, _) | Fixed(class, _),
        ) if class.is_general() => Reg { class, code }.into(),
        _ => operand,
    }
}
