//! What generated code calls, here and in crates that generate an encoder of their own.
//!
//! None of it is for people: it changes together with the generator.

pub use super::encoding::Encoding;
pub use super::memory::Either;
use super::memory::Mem;
pub use super::writer::{Fields, RmField};
use super::writer::{VexLength, Writer};
use super::{Assembler, Size, SizedAssembler};
use crate::{ErrorKind, Label, Symbol};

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
        pub fn $name<R: RmField>(asm: &mut Assembler, form: Encoding, fields: Fields<R>) {
            #[inline(never)]
            fn unusual(asm: &mut Assembler, form: Encoding, fields: &Fields<Mem>) {
                asm.write_and_link(&fields.rm, |writer| writer.$name(form, fields $(, $argument)?));
            }

            match fields.rm.address() {
                Some(&rm) if rm.traits | rm.segment != 0 => {
                    core::hint::cold_path();
                    unusual(asm, form, &fields.with_rm(rm));
                }
                _ => asm.write(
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
pub fn plain(asm: &mut Assembler, form: Encoding, register: u8, immediate: Option<i64>) {
    asm.write(
        #[inline(always)]
        |writer| writer.plain(form, register, immediate),
    );
}

#[inline]
pub fn plain_vex(asm: &mut Assembler, form: Encoding) {
    asm.write(|writer| {
        writer.vex_opcode(form, 0, 0, VexLength::Shortest);
        Ok(())
    });
}

/// The byte that follows another immediate.
#[inline]
pub fn second_immediate(asm: &mut Assembler, value: i64) {
    match value {
        -128..=255 => asm.bytes(&[value as u8]),
        _ => asm.fail(ErrorKind::ImmediateOutOfRange),
    }
}

/// A jump that starts as `short` and becomes `near`, if that exists, when it must.
#[inline]
pub fn jump(asm: &mut Assembler, short: Encoding, near: Encoding, target: Label) {
    plain(asm, short, 0, Some(0));
    asm.link_jump(near, target);
}

/// A branch that always has a 32-bit distance.
#[inline]
pub fn branch_to_label(asm: &mut Assembler, form: Encoding, target: Label) {
    branch(asm, form, &Mem::label(target));
}

#[inline]
pub fn branch_to_symbol(asm: &mut Assembler, form: Encoding, target: Symbol) {
    branch(asm, form, &Mem::symbol(target));
}

fn branch(asm: &mut Assembler, form: Encoding, target: &Mem) {
    asm.write_and_link(target, |writer| {
        writer.plain(form, 0, Some(0))?;
        writer.displacement_at = writer.len - form.immediate_len();
        Ok(())
    });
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
pub fn refuse(asm: &mut Assembler, forms: &[Encoding], cause: ErrorKind) {
    asm.fail(if forms.iter().any(|form| form.exists()) { cause } else { ErrorKind::NoSuchForm });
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
        address: &Mem,
        instruction: impl FnOnce(&mut Writer<'_>) -> Result<(), ErrorKind>,
    ) {
        let start = self.position();
        let mut field = None;
        self.write(|writer| {
            instruction(writer)?;
            field = Some(start.wrapping_add(writer.displacement_at as u32));
            Ok(())
        });
        if let Some(field) = field.filter(|_| address.has_target()) {
            self.link_field(start, field, address);
        }
    }
}
