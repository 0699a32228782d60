//! Instructions of a form with nothing unusual about them, and what iced-x86 reads in their bytes.

use iced_x86::{Decoder, Instruction};
use rcc_encoder_gen::x86_64::check::{Address, AddressBase, Case, Standing, Value, text};
use rcc_encoder_gen::x86_64::{Class, Embedded, Form, Kind, MAX_OPERANDS, Masking, Mode};

use super::Subject;
use crate::x86_64::instruction::interpret;

/// With registers wherever they can stand, and then with memory if the form can have either.
pub(super) fn plain_cases(form: &Form, index: usize, mode: Mode) -> Vec<Case> {
    let has_both = form.operands.iter().any(|it| matches!(it.kind, Kind::RegMem(..)));
    let choices = [false, true].into_iter().take(1 + usize::from(has_both));
    choices.map(|wants_memory| plain_case(form, index, mode, wants_memory)).collect()
}

/// Its registers all differ, and in 64-bit mode no instruction uses them implicitly.
fn plain_case(form: &Form, index: usize, mode: Mode, wants_memory: bool) -> Case {
    let is_64 = mode == Mode::Bits64;
    let bits = form.encoding.address_size.unwrap_or(mode.bits());
    let base = AddressBase::Reg(if is_64 { 15 } else { 5 });
    let address = Address { base, index: None, scale: 1, displacement: 64, segment: None, bits };
    let mut values = [Value::None; MAX_OPERANDS];
    for (position, operand) in form.operands.iter().enumerate() {
        let number = |class: Class| match class {
            _ if operand.group > 1 => 4,
            _ if class.is_general() && is_64 => [9, 10, 12, 13, 14][position],
            Class::Gpr8 => [3, 2, 1, 0, 0][position],
            _ if class.is_general() => [7, 6, 3, 2, 1][position],
            Class::Cr | Class::Segment => 3,
            _ => [2, 3, 6, 1, 5][position],
        };
        values[position] = match operand.kind {
            Kind::Fixed(class, number) => Value::Reg(class, number),
            Kind::RegMem(..) if wants_memory => Value::Mem(address),
            Kind::Reg(class) | Kind::RegMem(class, _) => Value::Reg(class, number(class)),
            Kind::Mem(_) => Value::Mem(address),
            Kind::Vsib(class, _) => {
                Value::Mem(Address { index: Some((class, 7)), bits: bits.max(32), ..address })
            }
            Kind::Const(value) => Value::Imm(value.into()),
            // iced-x86 works the flags of a shift out for its very count.
            Kind::Imm(bits, _) => Value::Imm(
                [3, 0x1234, 0x1234_5678_9ABC][usize::from(bits > 8) + usize::from(bits > 32)],
            ),
            Kind::Rel(bits) => Value::Ahead(if bits == 8 { 0 } else { 200 }),
            Kind::Moffs(_) if is_64 => Value::Absolute(0x1234_5678_9ABC),
            Kind::Moffs(_) => Value::Mem(Address { base: AddressBase::None, ..address }),
            Kind::Indirect(..) => Value::None,
        };
    }
    Case {
        form: index,
        mode,
        values,
        prefix: None,
        mask: if form.encoding.masking == Masking::Required { 1 } else { 0 },
        zeroes: false,
        broadcasts: false,
        embedded: Embedded::None,
        rounding: 0,
        standing: if form.encoding.is_late { Standing::NeedsVexHint } else { Standing::Preferred },
    }
}

/// The bytes of a case, without the gap before its label.
pub(super) fn bytes_of(form: &Form, case: &Case) -> Result<Vec<u8>, String> {
    interpret(form, case)
        .map_err(|cause| format!("`{}` cannot be encoded: {cause}", line(form, case)))
}

pub(super) fn line(form: &Form, case: &Case) -> String {
    let mut line = String::new();
    text::line(form, case, &mut line);
    line
}

/// What iced-x86 reads, if that is one instruction which has all the bytes after any `fwait`.
pub(super) fn read(form: &Form, bytes: &[u8], mode: Mode) -> Option<Instruction> {
    let bytes = bytes.get(usize::from(form.encoding.lead.is_some())..)?;
    let instruction = Decoder::new(mode.bits().into(), bytes, 0).decode();
    (!instruction.is_invalid() && instruction.len() == bytes.len()).then_some(instruction)
}

impl Subject<'_> {
    pub(super) fn plain_cases(self, mode: Mode) -> Vec<Case> {
        plain_cases(self.form, self.index, mode)
    }

    /// The plain cases of all modes, each with what iced-x86 reads.
    pub(super) fn readings(self) -> Result<Vec<(Case, Option<Instruction>)>, String> {
        let cases = self.form.modes.iter().flat_map(|mode| self.plain_cases(mode));
        cases.map(|it| Ok((it, read(self.form, &bytes_of(self.form, &it)?, it.mode)))).collect()
    }
}
