//! A form together with operands that fit it.

use super::form::{Embedded, Field, Form, Masking, OperandKind, OperandSpec, Prefix, Space};
use super::operand::{Operand, Reg};
use crate::ErrorKind::{self, NoSuchForm};
use crate::x86_64::memory::{NO_INDEX, traits};
use crate::x86_64::register::EXTENDED;
use crate::x86_64::regs::{DS, ES, RDI};
use crate::x86_64::writer::{ADDRESS_SIZE_PREFIX, SEGMENT_PREFIXES};
use crate::x86_64::{Feature, Gpr, Kreg, Mem, Mode, Rounding};

/// The most operands that an instruction has.
pub const MAX_OPERANDS: usize = 5;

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
    /// REX2, though no register needs it.
    Rex2,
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
    /// APX's `{nf}`: whether the flags are left alone.
    pub keep_flags: bool,
    /// The mode that it will run in. An address without registers gets that mode's size.
    pub mode: Mode,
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
    pub(super) operands: [Operand; MAX_OPERANDS],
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
        let mut all = [Operand::Imm(0); MAX_OPERANDS];
        if modifiers.keep_flags != form.keeps_flags() {
            return Err(NoSuchForm);
        }
        if operands.len() == specs.len() {
            if !specs.iter().zip(operands).all(|(spec, operand)| is_of_kind(spec.kind, operand)) {
                return Err(NoSuchForm);
            }
            all[..operands.len()].copy_from_slice(operands);
        } else {
            supply_optional(specs, operands, &mut all, modifiers.mode).ok_or(NoSuchForm)?;
        }
        let mut instruction =
            Self { form, operands: all, modifiers, spelling: Spelling::default() };
        if !form.is_in(modifiers.mode) {
            return Err(ErrorKind::WrongMode);
        }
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

    /// The CPU features that it needs: those of its form, and APX for `r16` to `r31`.
    pub fn features(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        let is_extended = |operand: &Operand| match operand {
            Operand::Reg(register) => register.code & EXTENDED != 0,
            Operand::Mem(memory, _) => (memory.base | memory.index) & EXTENDED != 0,
            _ => false,
        };
        let has_apx =
            self.modifiers.hint == Some(Hint::Rex2) || self.operands().iter().any(is_extended);
        self.form
            .features()
            .chain((has_apx && !self.form.traits().is_apx).then(|| Feature::Apxf.name()))
    }

    pub(super) fn operand_in(&self, field: Field) -> Option<Operand> {
        Some(self.operands[self.form.operands().iter().position(|spec| spec.field == field)?])
    }

    fn check_modifiers(&mut self) -> Result<(), ErrorKind> {
        let Modifiers { mask, zeroing, broadcast, rounding, sae, prefix, hint, mode, .. } =
            self.modifiers;
        if mode != Mode::Bits64 {
            self.narrow_addresses()?;
        }
        let form = self.form;
        let has_memory = matches!(self.operand_in(Field::Rm), Some(Operand::Mem(..)));
        let count = form.broadcast_count().filter(|_| has_memory);
        let embedded = if has_memory { Embedded::None } else { form.embedded() };
        let fits = match hint {
            None => true,
            Some(Hint::Vex | Hint::Vex3) => form.space() == Space::Vex,
            Some(Hint::Evex) => form.space() == Space::Evex,
            Some(Hint::Rex2) => {
                form.space() == Space::Legacy
                    && form.traits().reaches_extended
                    && mode == Mode::Bits64
            }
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

    /// Outside 64-bit mode, gives an address that has no register a size.
    fn narrow_addresses(&mut self) -> Result<(), ErrorKind> {
        let fixed = self.form.address_size();
        for operand in &mut self.operands {
            if let Operand::Absolute(address) = *operand {
                let address = u32::try_from(address).or(Err(ErrorKind::DisplacementOutOfRange))?;
                *operand = Mem::absolute(address.cast_signed().into()).address32().into();
            }
            if let Operand::Mem(memory, _) = operand {
                *memory = memory.sized_for(self.modifiers.mode, fixed);
            }
        }
        Ok(())
    }

    #[inline]
    fn check_values(&mut self) -> Result<(), ErrorKind> {
        let form = self.form;
        let (mut outcome, mut registers, mut is_string) = (Ok(()), 0, false);
        for (spec, operand) in form.operands().iter().zip(&mut self.operands) {
            let fault = match (spec.field, operand) {
                (field, Operand::Mem(memory, given)) => {
                    let element = self.modifiers.broadcast.and_then(|_| form.broadcast_bits());
                    let bits = element.or(spec.kind.memory_bits()).unwrap_or(0);
                    if *given != 0 && bits != 0 && *given != bits && !is_vsib(spec.kind) {
                        return Err(NoSuchForm);
                    }
                    *given = bits;
                    registers |= memory.base | memory.index;
                    is_string |= field == Field::Nowhere;
                    continue;
                }
                (_, Operand::Reg(Reg { code: 16..32, .. })) if form.space() != Space::Evex => {
                    ErrorKind::RegisterNeedsEvex
                }
                (_, Operand::Reg(register)) => {
                    registers |= register.code;
                    continue;
                }
                (Field::Immediate, Operand::Imm(value)) if !form.encoding().accepts(*value) => {
                    ErrorKind::ImmediateOutOfRange
                }
                (Field::SecondImmediate | Field::Nibble, Operand::Imm(value))
                    if !fits(spec.kind, *value) =>
                {
                    ErrorKind::ImmediateOutOfRange
                }
                (_, Operand::Rel(distance)) if !form.encoding().accepts(*distance) => {
                    ErrorKind::JumpOutOfRange
                }
                (_, Operand::Absolute(_)) if !matches!(spec.kind, OperandKind::Moffs(_)) => {
                    ErrorKind::DisplacementOutOfRange
                }
                _ => continue,
            };
            outcome = Err(fault);
        }
        if registers & EXTENDED != 0 && !form.traits().reaches_extended {
            return Err(ErrorKind::ExtendedRegister);
        }
        if is_string { outcome.and_then(|()| self.spell_string_prefixes()) } else { outcome }
    }

    /// The addresses of a string instruction have no field, so their size and segment are prefixes.
    #[cold]
    fn spell_string_prefixes(&mut self) -> Result<(), ErrorKind> {
        let mode = self.modifiers.mode;
        let addresses = self.operands.into_iter().filter_map(|operand| match operand {
            Operand::Mem(memory, _) => Some(memory),
            _ => None,
        });
        let size =
            addresses.clone().map(|it| it.address_size()).min().unwrap_or(mode.address_size());
        if addresses.clone().any(|it| it.address_size() != size) {
            return Err(ErrorKind::InvalidAddress);
        }
        let source = addresses.clone().find(|it| it.base != RDI.number());
        let segment =
            source.and_then(|it| it.segment.checked_sub(1)).filter(|&it| it != DS.number());
        let segment = segment.map(|it| SEGMENT_PREFIXES[usize::from(it)]);
        let narrowing = mode.needs_address_prefix(size)?.then_some(ADDRESS_SIZE_PREFIX);
        if segment.or(narrowing).is_some() {
            let needed = self.encode_shortest()?;
            let all = segment.into_iter().chain(narrowing).chain(needed.prefixes().iter().copied());
            self.spelling.prefixes.iter_mut().zip(all).for_each(|(place, byte)| *place = byte);
        }
        Ok(())
    }
}

/// Whether `value` fits an immediate other than the first, signed or unsigned.
fn fits(kind: OperandKind, value: i64) -> bool {
    match kind {
        OperandKind::Imm(4, _) => (0..16).contains(&value),
        OperandKind::Imm(bits, _) => (-1 << (bits - 1)..1 << bits).contains(&value),
        _ => false,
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
        // The other modes take addresses from 2 to 4 GiB anywhere.
        (Kind::Mem(_) | Kind::RegMem(..), Operand::Absolute(address)) => *address >> 32 == 0,
        (Kind::Moffs(_), Operand::Mem(it, _)) => {
            it.traits & !(traits::DISP32 | traits::ADDRESS32) == traits::ABSOLUTE
                && it.index == NO_INDEX
        }
        (Kind::Indirect(code, _), Operand::Mem(it, _)) => {
            let is_plain = it.traits & !traits::ADDRESS32 == 0 && it.displacement == 0;
            // Only the source's segment can be overridden.
            let segment_fits =
                code != RDI.number() || it.segment == 0 || it.segment == ES.number() + 1;
            is_plain && segment_fits && (it.base, it.index) == (code, NO_INDEX)
        }
        _ => false,
    }
}

/// Spreads `given` over `specs`, and fills the optional operands that are left out.
fn supply_optional(
    specs: &[OperandSpec],
    mut given: &[Operand],
    all: &mut [Operand],
    mode: Mode,
) -> Option<()> {
    for (index, spec) in specs.iter().enumerate() {
        let required_later = specs[index + 1..].iter().filter(|it| !it.is_optional).count();
        all[index] = match given.split_first() {
            Some((first, rest)) if rest.len() >= required_later && is_of_kind(spec.kind, first) => {
                given = rest;
                *first
            }
            _ if spec.is_optional => implied(spec.kind, mode)?,
            _ => return None,
        };
    }
    given.is_empty().then_some(())
}

/// The value of an operand that has only one.
pub(super) fn implied(kind: OperandKind, mode: Mode) -> Option<Operand> {
    match kind {
        OperandKind::Fixed(class, code) => Some(Operand::Reg(Reg { class, code })),
        OperandKind::Const(value) => Some(Operand::Imm(value.into())),
        OperandKind::Indirect(code, bits) => {
            Some(Operand::Mem(Mem::at(Gpr(code), 0).with_size(mode.address_size()), bits))
        }
        _ => None,
    }
}
