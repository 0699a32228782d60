//! Turns a case of the sweep into an instruction of the run-time API.

use rcc_encoder_gen::x86_64::check::{Address, AddressBase, Case, HIGH_BYTE, Standing, Value};
use rcc_encoder_gen::x86_64::{self as tables, Class, Embedded};
use rcc_isa::ErrorKind;
use rcc_isa::x86_64::dynamic::{
    self, Field, Hint, Instruction, ModRm, Modifiers, Operand, Plan, Prefix, Reg, RegClass, Space,
};
use rcc_isa::x86_64::raw::Encoding;
use rcc_isa::x86_64::{Kreg, Mem, Mode, Rounding, Size, regs};

use super::Run;

fn register(class: Class, number: u8) -> Reg {
    use RegClass::*;
    if let Some(high) = number.checked_sub(HIGH_BYTE + 4) {
        return [regs::AH, regs::CH, regs::DH, regs::BH][usize::from(high)].into();
    }
    let classes =
        [Gpr8, Gpr16, Gpr32, Gpr64, St, Mmx, Xmm, Ymm, Zmm, Kreg, Segment, Cr, Dr, Tmm, Dfv];
    Reg::new(classes[class as usize], number).expect("the sweep uses registers that exist")
}

fn memory(address: &Address) -> Mem {
    let general = Class::general(address.bits).expect("an address has the size of a register");
    let index = |(class, number): (Class, u8)| {
        register(if class.is_general() { general } else { class }, number)
    };
    let parts = dynamic::Address {
        segment: address.segment.map(|segment| register(Class::Segment, segment)),
        base: match address.base {
            AddressBase::None => None,
            AddressBase::Rip => Some(Reg::new(RegClass::Rip, 0).expect("rip is number 0")),
            AddressBase::Reg(number) => Some(register(general, number)),
        },
        index: address.index.map(index),
        scale: address.scale,
        displacement: address.displacement.into(),
    };
    let memory = Mem::try_from(parts).expect("the sweep uses legal addresses");
    memory.with_size(size(address.bits))
}

fn size(bits: u16) -> Size {
    Size::from_bytes((bits / 8).into()).expect("the tables have sizes of 8 to 64 bits")
}

pub(super) fn mode(mode: tables::Mode) -> Mode {
    Mode::ALL[mode as usize]
}

/// The operands that the case's text has. A branch's distance is as for no bytes of its own.
pub(super) fn operands(case: &Case) -> Vec<Operand> {
    let operands = case.values.iter().filter_map(|value| match *value {
        Value::Reg(class, number) => Some(register(class, number).into()),
        Value::Mem(address) => Some(memory(&address).into()),
        Value::Imm(value) => Some(value.into()),
        Value::Absolute(address) => Some(Operand::Absolute(address)),
        Value::Ahead(gap) => Some(Operand::Rel(gap.into())),
        Value::Behind(gap) => Some(Operand::Rel(-i64::from(gap))),
        Value::Symbol => Some(Operand::Rel(0)),
        Value::None => None,
    });
    operands.collect()
}

pub(super) fn is_branch(case: &Case) -> bool {
    matches!(case.values[0], Value::Ahead(_) | Value::Behind(_) | Value::Symbol)
}

pub(super) fn modifiers(row: &tables::Form, case: &Case) -> Modifiers {
    let prefix = |prefix| match prefix {
        tables::Prefix::Lock => Prefix::Lock,
        tables::Prefix::Rep => Prefix::Rep,
        tables::Prefix::Repe => Prefix::Repe,
        tables::Prefix::Repne => Prefix::Repne,
        tables::Prefix::Notrack => Prefix::Notrack,
    };
    let count = row.memory().map(|bits| (bits / row.encoding.element_bits()) as u8);
    let mut modifiers = Modifiers::default();
    modifiers.mask = (case.mask != 0).then_some(Kreg::ALL[usize::from(case.mask)]);
    modifiers.zeroing = case.zeroes;
    modifiers.broadcast = count.filter(|_| case.broadcasts);
    modifiers.rounding =
        (case.embedded == Embedded::Rounding).then_some(Rounding::ALL[usize::from(case.rounding)]);
    modifiers.sae = case.embedded == Embedded::Sae;
    modifiers.prefix = case.prefix.map(prefix);
    modifiers.hint = match case.standing {
        Standing::NeedsEvexHint => Some(Hint::Evex),
        Standing::NeedsVexHint => Some(Hint::Vex),
        _ => None,
    };
    modifiers.keep_flags = row.keeps_flags;
    modifiers.mode = mode(case.mode);
    modifiers
}

/// The bytes of a case from its row alone, which need not be compiled in, and without the gap
/// between a jump and its label.
pub(super) fn interpret(row: &tables::Form, case: &Case) -> Result<Vec<u8>, ErrorKind> {
    let encode = |operands: &[Operand]| {
        let encoded =
            row.operands.iter().filter(|it| !matches!(it.kind, tables::Kind::Indirect(..)));
        let placed = encoded.zip(operands).map(|(spec, &operand)| {
            let bits = if let tables::Kind::Imm(bits, _) = spec.kind { bits } else { 0 };
            (field(spec.field), bits, operand)
        });
        let encoded = plan(row).encode(Encoding(row.word(None)), placed, &modifiers(row, case))?;
        Ok(encoded.bytes().to_vec())
    };
    let bytes = encode(&operands(case))?;
    let Value::Behind(gap) = case.values[0] else { return Ok(bytes) };
    encode(&[Operand::Rel(-i64::from(gap) - bytes.len() as i64)])
}

fn plan(row: &tables::Form) -> Plan {
    let encoding = &row.encoding;
    Plan {
        space: [Space::Legacy, Space::Vex, Space::Evex][encoding.space as usize],
        modrm: match encoding.modrm {
            tables::ModRm::Absent | tables::ModRm::InOpcode => ModRm::Absent,
            tables::ModRm::Register => ModRm::Register,
            tables::ModRm::Digit(_) => ModRm::Digit,
            tables::ModRm::Fixed(_) => ModRm::Fixed,
        },
        lead: encoding.lead,
        has_suffix: encoding.suffix.is_some(),
        operand_size: encoding.operand_size.map(size),
        address_size: encoding.address_size.map(size),
    }
}

fn field(field: tables::Field) -> Field {
    use Field::*;
    [Nowhere, Reg, Rm, Vvvv, Opcode, Is4, Nibble, Immediate, SecondImmediate, RegAndRm]
        [field as usize]
}

impl Run<'_> {
    pub(super) fn modifiers(&self, case: &Case) -> Modifiers {
        modifiers(self.row(case), case)
    }

    /// The case in exactly its own form.
    pub(super) fn instruction(&self, case: &Case) -> Result<Instruction, ErrorKind> {
        let (form, modifiers) = (self.forms[case.form], self.modifiers(case));
        let instruction = Instruction::new(form, &operands(case), modifiers)?;
        let Value::Behind(gap) = case.values[0] else { return Ok(instruction) };
        let distance = usize::from(gap) + instruction.encode()?.bytes().len();
        Instruction::new(form, &[Operand::Rel(-(distance as i64))], modifiers)
    }
}
