//! What generated code calls, here and in crates that generate an encoder of their own.
//!
//! None of it is for people: it changes together with the generator.

pub use super::encoding::Encoding;
pub use super::memory::Either;
use super::memory::Mem;
use super::reference::Reference;
pub use super::writer::{Fields, RmField};
use super::writer::{VexLength, Writer};
use super::{Assembler, Size, SizedAssembler};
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

/// Defines the entry point for one kind of prefix. The common addresses are written in line; the
/// rest, which have prefixes or refer to labels and symbols, share one copy of the code.
macro_rules! with_modrm {
    ($(#[$inlining:meta] $name:ident($($argument:expr)?);)*) => {$(
        #[$inlining]
        pub fn $name<R: RmField>(asm: &mut Assembler, name: Name, form: Encoding, fields: Fields<R>) {
            #[inline(never)]
            fn unusual(asm: &mut Assembler, name: Name, form: Encoding, fields: &Fields<Mem>) {
                asm.write_and_link(name, &fields.rm, |writer| writer.$name(form, fields $(, $argument)?));
            }

            match fields.rm.address() {
                Some(&rm) if rm.traits | rm.segment != 0 => {
                    core::hint::cold_path();
                    unusual(asm, name, form, &fields.with_rm(rm));
                }
                _ => asm.write(
                    name,
                    #[inline(always)]
                    |writer| writer.$name(form, &fields $(, $argument)?),
                ),
            }
        }
    )*};
}

with_modrm! {
    #[inline(always)] legacy();
    #[inline] vex(VexLength::Shortest);
    #[inline] evex();
}

impl<R> Fields<R> {
    #[inline(always)]
    pub fn new(reg: u8, vvvv: u8, rm: R, immediate: Option<i64>, decoration: u8) -> Self {
        Self { reg, vvvv, rm, immediate, decoration }
    }
}

#[inline(always)]
pub fn plain(
    asm: &mut Assembler,
    name: Name,
    form: Encoding,
    register: u8,
    immediate: Option<i64>,
) {
    asm.write(
        name,
        #[inline(always)]
        |writer| writer.plain(form, register, immediate),
    );
}

#[inline]
pub fn plain_vex(asm: &mut Assembler, name: Name, form: Encoding) {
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
    plain(asm, name, short, 0, Some(0));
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
    branch(asm, name, form, Reference::Address(target));
}

fn branch(asm: &mut Assembler, name: Name, form: Encoding, reference: Reference) {
    let start = asm.position();
    plain(asm, name, form, 0, Some(0));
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

impl Assembler {
    /// Writes an instruction whose displacement may stand for a label or a symbol.
    #[inline(always)]
    fn write_and_link(
        &mut self,
        name: Name,
        address: &Mem,
        instruction: impl FnOnce(&mut Writer<'_>) -> Result<(), ErrorKind>,
    ) {
        let start = self.position();
        let mut field = None;
        self.write(name, |writer| {
            instruction(writer)?;
            field = Some(start.wrapping_add(writer.displacement_at as u32));
            Ok(())
        });
        if let Some(field) = field.filter(|_| address.has_target()) {
            self.link_field(name, start, field, address);
        }
    }
}
