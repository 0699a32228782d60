//! What generated code calls, here and in crates that generate an encoder of their own.
//!
//! None of it is for people: it changes together with the generator.

pub use super::encoding::Encoding;
pub use super::memory::Either;
use super::reference::Reference;
use super::unusual::{AnyRm, Way};
pub use super::writer::{Fields, RmField};
use super::writer::{VexLength, index_and_base};
use super::{Assembler, Mode, Size, SizedAssembler};
pub use crate::Address;
use crate::{ErrorKind, Integer, Label, Symbol};

/// One row of a method's table: the mnemonic, the encoding words of its forms and, if any of them
/// needs a CPU feature, the number of each one's set of features.
pub struct Forms<const WORDS: usize, const NEEDS: usize>(
    pub &'static str,
    pub [u64; WORDS],
    pub [u16; NEEDS],
);

/// The mnemonic, for errors. It is the start of a row, so that passing it costs next to nothing.
pub type Name = &'static &'static str;

/// A typed operand, reduced to what its field holds.
pub trait Field: Copy {
    type Bits;

    fn bits(self) -> Self::Bits;

    /// Its mask, broadcast or rounding bits.
    #[inline]
    fn decoration(self) -> u8 {
        0
    }
}

impl Field for i64 {
    type Bits = i64;

    #[inline]
    fn bits(self) -> i64 {
        self
    }
}

/// Defines the entry point for one kind of prefix. The common operands are written in line; the
/// rest share one copy of the code.
macro_rules! with_modrm {
    ($(#[$inlining:meta] $name:ident($($argument:expr)?) as $way:ident;)*) => {$(
        #[$inlining]
        pub fn $name<R: RmField>(asm: &mut Assembler, name: Name, form: Encoding, fields: Fields<R>) {
            if asm.is_unusual(Way::$way, &fields) {
                core::hint::cold_path();
                return asm.write_unusual(name, Way::$way, form, &fields.with_rm(AnyRm::new(fields.rm)));
            }
            asm.write(
                name,
                #[inline(always)]
                |writer| writer.$name(form, &fields $(, $argument)?),
            );
        }
    )*};
}

with_modrm! {
    #[inline] vex(VexLength::Shortest) as Vex;
    #[inline] evex() as Evex;
}

impl<R> Fields<R> {
    #[inline(always)]
    pub fn new(reg: u8, vvvv: u8, rm: R, immediate: Option<i64>, decoration: u8) -> Self {
        Self { reg, vvvv, rm, immediate, decoration }
    }
}

/// A legacy form with ModR/M. The caller has often asked already whether the immediate `fits`.
#[inline(always)]
pub fn legacy<R: RmField>(
    asm: &mut Assembler,
    name: Name,
    form: Encoding,
    fields: Fields<R>,
    fits: bool,
) {
    if !fits || asm.common_legacy(form, &fields).is_none() {
        let (reg, immediate) = (fields.reg.into(), fields.immediate.unwrap_or(0));
        match fields.rm.address() {
            Some(&address) => asm.legacy_with_address(name, form, reg, &address, immediate),
            None => {
                asm.legacy_with_register(name, form, reg, fields.rm.register().into(), immediate)
            }
        }
    }
}

/// One without; `register` is added to its opcode.
#[inline(always)]
pub fn plain(
    asm: &mut Assembler,
    name: Name,
    form: Encoding,
    register: u8,
    immediate: Option<i64>,
    fits: bool,
) {
    if !fits || asm.common_plain(form, register, immediate).is_none() {
        asm.plain_with_register(name, form, register.into(), immediate.unwrap_or(0));
    }
}

#[inline]
pub fn plain_vex(asm: &mut Assembler, name: Name, form: Encoding) {
    if asm.mode != Mode::Bits64 && form.is_only_in_64() {
        return asm.refuse(name, ErrorKind::WrongMode);
    }
    asm.write(name, |writer| {
        writer.vex_opcode(form, 0, 0, VexLength::Shortest);
        Ok(())
    });
}

/// An immediate as the writer takes it, unless it is too large for all of `forms`.
#[inline(always)]
pub fn narrow(
    asm: &mut Assembler,
    name: Name,
    forms: &[Encoding],
    value: impl Integer,
) -> Option<i64> {
    let value = value.widen();
    // The upper half of `u64` looks negative from here on, which only 64 bits make the same.
    let is_64_bit = || forms.iter().any(|form| form.extends_to_64_bits());
    if i64::try_from(value).is_ok() || u64::try_from(value).is_ok() && is_64_bit() {
        return Some(value as i64);
    }
    refuse(asm, name, forms, ErrorKind::ImmediateOutOfRange);
    None
}

/// An instruction that a whole other one, of one byte, goes before.
#[inline]
pub fn with_lead(asm: &mut Assembler, byte: u8, rest: impl FnOnce(&mut Assembler)) {
    let start = asm.position();
    asm.bytes(&[byte]);
    rest(asm);
    asm.links.backdate(start + 1, start);
}

/// An instruction whose immediate is followed by another, of one byte.
#[inline]
pub fn with_second_immediate(
    asm: &mut Assembler,
    name: Name,
    value: i64,
    start: impl FnOnce(&mut Assembler),
) {
    if !matches!(value, -128..=255) {
        return asm.refuse(name, ErrorKind::ImmediateOutOfRange);
    }
    start(asm);
    asm.bytes(&[value as u8]);
}

/// A jump that starts as `short` and becomes `near` when it must.
#[inline]
pub fn jump(asm: &mut Assembler, name: Name, short: Encoding, near: Encoding, target: Label) {
    if asm.common_jump(short).is_none() {
        let start = asm.position();
        asm.plain_with_register(name, short, 0, 0);
        if asm.position() == start {
            return;
        }
    }
    asm.link_jump(name, near, target);
}

/// A branch that always has an 8-bit distance.
pub fn short_jump(asm: &mut Assembler, name: Name, form: Encoding, target: Label) {
    branch(asm, name, form, Reference::Short(target));
}

/// A branch that always has a 32-bit distance.
#[inline]
pub fn branch_to_label(asm: &mut Assembler, name: Name, form: Encoding, target: Label) {
    branch(asm, name, form, Reference::Label { target, addend: -4 });
}

#[inline]
pub fn branch_to_symbol(asm: &mut Assembler, name: Name, form: Encoding, symbol: Symbol) {
    branch(asm, name, form, Reference::Symbol { symbol, addend: -4 });
}

#[inline]
pub fn branch_to_address(asm: &mut Assembler, name: Name, form: Encoding, target: Address) {
    if asm.mode != Mode::Bits64 {
        return asm.refuse(name, ErrorKind::WrongMode);
    }
    branch(asm, name, form, Reference::Address(target));
}

fn branch(asm: &mut Assembler, name: Name, form: Encoding, reference: Reference) {
    let start = asm.position();
    plain(asm, name, form, 0, Some(0), true);
    let field = asm.position().wrapping_sub(form.immediate_len() as u32);
    asm.links.refer(Some(name), start, field, reference);
}

/// Whether `asm` may use the CPU features that `needs` names, with spaces between them.
#[inline]
pub fn has_features(asm: &Assembler, needs: &str) -> bool {
    !asm.is_restricted() || asm.has_features(needs.split_ascii_whitespace())
}

#[cold]
pub fn lack_feature(asm: &mut Assembler, name: Name) {
    asm.refuse(name, ErrorKind::MissingFeature);
}

/// The codes of a register, or of those in an address, or'ed together.
#[inline(always)]
pub fn banks(operand: impl RmField) -> u8 {
    let (index, base) = index_and_base(&operand);
    index | base
}

/// The byte that holds a register and four more bits. The writer refuses it if those do not fit.
#[inline(always)]
pub fn is4(register: u8, nibble: i64) -> i64 {
    if matches!(nibble, 0..16) { i64::from(register) << 4 | nibble } else { i64::MAX }
}

/// Whether the registers, or'ed together, are within VEX's reach.
#[inline(always)]
pub fn are_low(registers: u8) -> bool {
    registers & 16 == 0
}

/// Lets the writer's check of `vvvv` cover the register in the trailing byte too.
#[inline(always)]
pub fn with_bank_of(vvvv: u8, is4: u8) -> u8 {
    vvvv | is4 & 16
}

#[inline(always)]
pub fn equals<T: PartialEq>(operand: T, required: T) -> bool {
    operand == required
}

#[inline(always)]
pub fn pick(fits: bool, form: Encoding, otherwise: Encoding) -> Encoding {
    core::hint::select_unpredictable(fits, form, otherwise)
}

/// Whether the form with `reg` and `rm` exchanged would reach the two-byte VEX prefix first.
#[inline(always)]
pub fn is_shorter_reversed(reg: u8, rm: u8) -> bool {
    reg & 8 < rm & 8
}

/// Fails for `cause`, or for a lack of forms if this member of the family has none of these.
#[cold]
pub fn refuse(asm: &mut Assembler, name: Name, forms: &[Encoding], cause: ErrorKind) {
    let exists = forms.iter().any(|form| form.exists());
    asm.refuse(name, if exists { cause } else { ErrorKind::NoSuchForm });
}

#[inline(always)]
pub fn unsize<'a>(sized: SizedAssembler<'a>) -> (&'a mut Assembler, Size) {
    (sized.asm, sized.size)
}
