//! A form together with operands that fit it.

use super::form::{Embedded, Field, Form, Masking, OperandKind, OperandSpec, Prefix, Space};
use super::operand::{Address, Operand, Reg, RegClass};
use crate::ErrorKind::{self, NoSuchForm};
use crate::x86_64::memory::{NO_INDEX, traits};
use crate::x86_64::regs::{DS, ES, RDI};
use crate::x86_64::{Gpr, Kreg, Mem, Rounding};

/// Asks for a kind of prefix, as `{vex3}` does in assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hint {
    /// VEX, of either length.
    Vex,
    /// VEX of three bytes.
    Vex3,
    /// EVEX.
    Evex,
}

/// What an instruction has beside its mnemonic and operands. Start from the default, which is none of
/// it, and set the fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Modifiers {
    /// The destination's mask.
    pub mask: Option<Kreg>,
    /// Whether unselected elements are zeroed.
    pub zeroing: bool,
    /// The `N` of `{1toN}`, or zero for whatever the form has.
    pub broadcast: Option<u8>,
    /// An override of the rounding mode.
    pub rounding: Option<Rounding>,
    /// Whether exceptions are suppressed, in a form that has no rounding.
    pub sae: bool,
    /// `lock`, `rep` or the like.
    pub prefix: Option<Prefix>,
    /// The kind of prefix wanted.
    pub hint: Option<Hint>,
}

/// Choices in decoded bytes that have no effect, kept so that they encode as they were.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Spelling {
    /// Replaces the prefixes, REX included, up to the first zero; unless that is the first byte.
    pub prefixes: [u8; 14],
    /// The value of a VEX or EVEX `W` that the form ignores.
    pub w: bool,
    /// The value of a vector length that the form ignores.
    pub length: u8,
}

impl Spelling {
    pub(super) fn prefixes(&self) -> &[u8] {
        self.prefixes.split(|&byte| byte == 0).next().unwrap_or_default()
    }
}

/// A form with operands that fit it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub(super) form: Form,
    pub(super) operands: [Operand; 4],
    pub(super) modifiers: Modifiers,
    pub(super) spelling: Spelling,
}

impl Instruction {
    /// Puts `operands`, destination first, into exactly this form.
    ///
    /// # Errors
    ///
    /// [`NoSuchForm`] if they are not of the form's kinds, and a more exact cause if they are.
    #[inline]
    pub fn new(form: Form, operands: &[Operand], modifiers: Modifiers) -> Result<Self, ErrorKind> {
        let specs = form.operands();
        let mut all = [Operand::Imm(0); 4];
        if operands.len() == specs.len() {
            if !specs.iter().zip(operands).all(|(spec, operand)| is_of_kind(spec.kind, operand)) {
                return Err(NoSuchForm);
            }
            all[..operands.len()].copy_from_slice(operands);
        } else {
            supply_optional(specs, operands, &mut all).ok_or(NoSuchForm)?;
        }
        let mut instruction =
            Self { form, operands: all, modifiers, spelling: Spelling::default() };
        if modifiers != Modifiers::default() {
            instruction.check_modifiers()?;
        }
        instruction.check_values()?;
        Ok(instruction)
    }

    /// Its form.
    pub fn form(&self) -> Form {
        self.form
    }

    /// One operand for each of the form's, with the width of memory filled in.
    #[inline]
    pub fn operands(&self) -> &[Operand] {
        &self.operands[..self.form.operands().len()]
    }

    /// Its mask, prefix and so on.
    pub fn modifiers(&self) -> Modifiers {
        self.modifiers
    }

    pub(super) fn operand_in(&self, field: Field) -> Option<Operand> {
        Some(self.operands[self.form.operands().iter().position(|spec| spec.field == field)?])
    }

    fn check_modifiers(&mut self) -> Result<(), ErrorKind> {
        let Modifiers { mask, zeroing, broadcast, rounding, sae, prefix, hint } = self.modifiers;
        let form = self.form;
        let has_memory = matches!(self.operand_in(Field::Rm), Some(Operand::Mem(..)));
        let count = form.broadcast_count().filter(|_| has_memory);
        let embedded = if has_memory { Embedded::None } else { form.embedded() };
        let fits = match hint {
            None => true,
            Some(Hint::Vex | Hint::Vex3) => form.space() == Space::Vex,
            Some(Hint::Evex) => form.space() == Space::Evex,
        } && (mask.is_none() || form.masking() != Masking::None)
            && broadcast.is_none_or(|given| count.is_some_and(|it| given == it || given == 0))
            && (rounding.is_none() || embedded == Embedded::Rounding)
            && (!sae || embedded == Embedded::Sae);
        if !fits {
            return Err(NoSuchForm);
        }
        self.modifiers.broadcast = broadcast.and(count);
        if zeroing && (mask.is_none() || matches!(self.operands[0], Operand::Mem(..))) {
            return Err(ErrorKind::InvalidMask);
        }
        if let Some(prefix) = prefix {
            let mut same_byte = Prefix::ALL.into_iter().filter(|it| it.byte() == prefix.byte());
            let allowed =
                same_byte.find(|&it| form.allows(it) && (has_memory || it != Prefix::Lock));
            self.modifiers.prefix = Some(allowed.ok_or(ErrorKind::InvalidPrefix)?);
        }
        Ok(())
    }

    #[inline]
    fn check_values(&mut self) -> Result<(), ErrorKind> {
        let form = self.form;
        let mut outcome = Ok(());
        for (spec, operand) in form.operands().iter().zip(&mut self.operands) {
            let fault = match (spec.field, operand) {
                (_, Operand::Mem(_, given)) => {
                    let element = self.modifiers.broadcast.and_then(|_| form.broadcast_bits());
                    let bits = element.or(spec.kind.memory_bits()).unwrap_or(0);
                    if *given != 0 && bits != 0 && *given != bits && !is_vsib(spec.kind) {
                        return Err(NoSuchForm);
                    }
                    *given = bits;
                    continue;
                }
                (_, Operand::Reg(Reg { code: 16..32, .. })) if form.space() != Space::Evex => {
                    ErrorKind::RegisterNeedsEvex
                }
                (Field::Immediate, Operand::Imm(value)) if !form.encoding().accepts(*value) => {
                    ErrorKind::ImmediateOutOfRange
                }
                (Field::SecondImmediate, Operand::Imm(..-128 | 256..)) => {
                    ErrorKind::ImmediateOutOfRange
                }
                (_, Operand::Rel(distance)) if !form.encoding().accepts(*distance) => {
                    ErrorKind::JumpOutOfRange
                }
                _ => continue,
            };
            outcome = Err(fault);
        }
        outcome
    }
}

/// Assemblers disagree on whether the width written before a gather's operand is that of one
/// element or of all.
fn is_vsib(kind: OperandKind) -> bool {
    matches!(kind, OperandKind::Vsib(..))
}

/// A quick test that rules out most of a mnemonic's forms, and none that fits.
#[inline(always)]
pub(super) fn may_take(form: Form, operands: &[Operand]) -> bool {
    let specs = form.operands();
    specs.len() != operands.len()
        || specs.iter().zip(operands).all(|(spec, operand)| is_of_kind(spec.kind, operand))
}

#[inline(always)]
fn is_of_kind(kind: OperandKind, operand: &Operand) -> bool {
    use OperandKind as Kind;
    match (kind, operand) {
        (Kind::Reg(class) | Kind::RegMem(class, _), Operand::Reg(it)) => it.class == class,
        (Kind::Fixed(class, code), Operand::Reg(it)) => *it == Reg { class, code },
        (Kind::Mem(_) | Kind::RegMem(..), Operand::Mem(it, _)) => it.vector_index_class().is_none(),
        (Kind::Vsib(class, _), Operand::Mem(it, _)) => it.vector_index_class() == Some(class),
        (Kind::Const(constant), Operand::Imm(value)) => *value == constant.into(),
        (Kind::Imm(bits, width), Operand::UnknownImm) => bits > 8 || width == 8,
        (Kind::Imm(..), Operand::Imm(_))
        | (Kind::Rel(_), Operand::Rel(_))
        | (Kind::Moffs(_), Operand::Absolute(_)) => true,
        (Kind::Moffs(_), Operand::Mem(it, _)) => {
            it.traits & !traits::DISP32 == traits::ABSOLUTE && it.index == NO_INDEX
        }
        (Kind::Indirect(code, _), Operand::Mem(it, _)) => {
            let base = Reg { class: RegClass::Gpr64, code };
            let default = Reg::from(if base == RDI.into() { ES } else { DS });
            let address = Address::from(*it);
            let expected =
                Address { base: Some(base), segment: address.segment, ..Address::default() };
            address == expected && address.segment.is_none_or(|it| it == default) && it.traits == 0
        }
        _ => false,
    }
}

/// Spreads `given` over `specs`, and fills the optional operands that are left out.
fn supply_optional(
    specs: &[OperandSpec],
    mut given: &[Operand],
    all: &mut [Operand],
) -> Option<()> {
    for (index, spec) in specs.iter().enumerate() {
        let required_later = specs[index + 1..].iter().filter(|it| !it.is_optional).count();
        all[index] = match given.split_first() {
            Some((first, rest)) if rest.len() >= required_later && is_of_kind(spec.kind, first) => {
                given = rest;
                *first
            }
            _ if spec.is_optional => implied(spec.kind)?,
            _ => return None,
        };
    }
    given.is_empty().then_some(())
}

/// The value of an operand that has only one.
pub(super) fn implied(kind: OperandKind) -> Option<Operand> {
    match kind {
        OperandKind::Fixed(class, code) => Some(Operand::Reg(Reg { class, code })),
        OperandKind::Const(value) => Some(Operand::Imm(value.into())),
        OperandKind::Indirect(code, bits) => Some(Operand::Mem(Mem::at(Gpr(code), 0), bits)),
        _ => None,
    }
}
