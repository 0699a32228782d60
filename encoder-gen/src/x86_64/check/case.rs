//! One instruction to check: a form with values for its operands.

use std::collections::HashMap;

use crate::x86_64::{
    Class, Embedded, Field, Form, Kind, MAX_OPERANDS, Masking, Mode, Prefix, Space, Table,
};

/// Added to the numbers 4 to 7 of `Gpr8` to make them `ah` to `bh`.
pub const HIGH_BYTE: u8 = 0x80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressBase {
    None,
    Rip,
    Reg(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: AddressBase,
    pub index: Option<(Class, u8)>,
    pub scale: u8,
    pub displacement: i32,
    pub segment: Option<u8>,
    /// The size in which it is computed.
    pub bits: u16,
}

impl Address {
    pub fn has_registers(&self) -> bool {
        self.base != AddressBase::None || self.index.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Reg(Class, u8),
    Mem(Address),
    Imm(i64),
    Absolute(u64),
    /// A label this many bytes after the instruction.
    Ahead(u16),
    /// A label this many bytes before the instruction.
    Behind(u16),
    Symbol,
    None,
}

/// Whether an assembler that is given a case as text chooses the case's form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Preferred,
    /// It does if the text says `{evex}`.
    NeedsEvexHint,
    /// It does if the text says `{vex}`.
    NeedsVexHint,
    /// It does not: an earlier form takes these operands.
    Shadowed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub form: usize,
    pub mode: Mode,
    pub values: [Value; MAX_OPERANDS],
    pub prefix: Option<Prefix>,
    /// The mask register, or zero.
    pub mask: u8,
    pub zeroes: bool,
    pub broadcasts: bool,
    pub embedded: Embedded,
    /// The mode, if `embedded` is rounding.
    pub rounding: u8,
    pub standing: Standing,
}

impl Case {
    pub fn address(&self) -> Option<&Address> {
        self.values.iter().find_map(|value| match value {
            Value::Mem(address) => Some(address),
            _ => None,
        })
    }

    pub(super) fn registers(&self) -> impl Iterator<Item = (Class, u8)> + Clone {
        self.values.iter().filter_map(|value| match *value {
            Value::Reg(class, number) => Some((class, number)),
            _ => None,
        })
    }

    pub(super) fn register_in(&self, form: &Form, field: Field) -> Option<u8> {
        match self.values[form.operands.iter().position(|operand| operand.field == field)?] {
            Value::Reg(_, number) => Some(number),
            _ => None,
        }
    }

    /// Whether one of `r16` to `r31` is among its registers, or in its address.
    pub fn has_extended(&self) -> bool {
        let address = self.address();
        let mut registers = self.registers().chain(address.and_then(|it| it.index));
        registers.any(|(class, number)| class.is_general() && matches!(number, 16..32))
            || address.is_some_and(|it| matches!(it.base, AddressBase::Reg(16..)))
    }

    /// Whether the processor allows these registers together.
    pub(super) fn is_legal(&self, form: &Form) -> bool {
        let index = self.address().and_then(|address| address.index).map(|index| index.1);
        if form.is_gather() {
            let vectors = self.registers().filter(|(class, _)| class.is_vector()).map(|it| it.1);
            let numbers: Vec<_> = vectors.chain(index).collect();
            return (1..numbers.len()).all(|last| !numbers[..last].contains(&numbers[last]));
        }
        let base = self.address().map(|address| address.base);
        if !self.obeys_rules(form) || form.encoding.needs_sib && base == Some(AddressBase::Rip) {
            return false;
        }
        let needs_rex = form.encoding.is_apx
            || self.registers().any(|register| {
                matches!(register, (Class::Gpr64, _) | (Class::Gpr8, 4..16) | (_, 8..32))
            })
            || matches!(base, Some(AddressBase::Reg(8..)))
            || index >= Some(8);
        !(needs_rex && self.registers().any(|(_, number)| number >= HIGH_BYTE))
    }

    fn obeys_rules(&self, form: &Form) -> bool {
        let numbers: Vec<_> = self.registers().map(|(_, number)| number).collect();
        let is_tiles = self.registers().any(|(class, _)| class == Class::Tmm);
        let judged = if is_tiles { numbers.len() } else { numbers.len().min(1) };
        let repeats = (0..judged).any(|index| numbers[index + 1..].contains(&numbers[index]));
        !(form.encoding.is_distinct && repeats || form.encoding.shuns_rsp && numbers.contains(&4))
    }

    pub(super) fn standing(&self, table: &Table, rivals: &[usize]) -> Standing {
        let form = &table.forms[self.form];
        let rivals = rivals.iter().map(|&rival| &table.forms[rival]);
        let mut takers = rivals.filter(|rival| self.is_taken_by(rival)).peekable();
        let is_evex = |form: &Form| form.encoding.space == Space::Evex;
        let is_vex = |form: &Form| form.encoding.space == Space::Vex;
        let is_branch = matches!(form.kinds()[..], [Kind::Rel(_)]);
        if is_branch && form.has_size_prefix(self.mode) && form.att == form.name {
            // Nothing in the text gives the size of its distance.
            Standing::Shadowed
        } else if takers.peek().is_none() && !self.is_shorter_reversed(form) {
            Standing::Preferred
        } else if is_evex(form) && !takers.clone().any(is_evex) {
            Standing::NeedsEvexHint
        } else if form.encoding.is_late {
            Standing::NeedsVexHint
        } else if is_vex(form)
            && takers.peek().is_some()
            && takers.all(|it| self.is_shorter_reversed(it))
        {
            Standing::Preferred
        } else {
            Standing::Shadowed
        }
    }

    fn is_shorter_reversed(&self, form: &Form) -> bool {
        let fields = (self.register_in(form, Field::Reg), self.register_in(form, Field::Rm));
        form.is_reversible && matches!(fields, (Some(0..8), Some(8..)))
    }

    fn is_taken_by(&self, form: &Form) -> bool {
        let encoding = &form.encoding;
        let is_low = self.registers().all(|(class, number)| !class.is_vector() || number < 16);
        let decorations_fit = (self.mask == 0 || encoding.masking != Masking::None)
            && (!self.broadcasts || encoding.broadcasts)
            && (self.embedded == Embedded::None || self.embedded == encoding.embedded);
        let mut operands = form.operands.iter().zip(self.values);
        let address_fits =
            self.address().zip(encoding.address_size).is_none_or(|(it, bits)| it.bits == bits);
        (is_low || encoding.space == Space::Evex)
            && (form.reaches_extended() || !self.has_extended())
            && form.modes.has(self.mode)
            && address_fits
            && decorations_fit
            && operands.all(|(operand, value)| takes(operand.kind, value))
    }
}

fn takes(kind: Kind, value: Value) -> bool {
    match (kind, value) {
        (Kind::Fixed(class, number), _) => value == Value::Reg(class, number),
        (_, Value::Reg(class, _)) => kind.class() == Some(class),
        (Kind::Moffs(_), Value::Mem(address)) => !address.has_registers(),
        (_, Value::Mem(_)) => kind.memory().is_some(),
        (Kind::Const(constant), _) => value == Value::Imm(constant.into()),
        (Kind::Imm(bits, width), Value::Imm(value)) => {
            let extend = |value: i64, bits: u16| value << (64 - bits) >> (64 - bits);
            extend(value, width) == extend(value, bits)
        }
        (Kind::Rel(_), _) => false,
        _ => true,
    }
}

/// For each form, the earlier ones with its name whose operands could be the same.
pub(super) fn rivals(table: &Table) -> Vec<Vec<usize>> {
    let mut namesakes: HashMap<_, Vec<usize>> = HashMap::new();
    let rivals = table.forms.iter().enumerate().map(|(index, form)| {
        let earlier = namesakes.entry((&form.name, form.operands.len())).or_default();
        let rivals =
            earlier.iter().copied().filter(|&it| is_rival(&table.forms[it], form)).collect();
        earlier.push(index);
        rivals
    });
    rivals.collect()
}

/// The same for one form.
pub(super) fn rivals_of(table: &Table, index: usize) -> Vec<usize> {
    let form = &table.forms[index];
    let is_namesake = |it: &Form| it.name == form.name && it.operands.len() == form.operands.len();
    (0..index)
        .filter(|&it| is_namesake(&table.forms[it]) && is_rival(&table.forms[it], form))
        .collect()
}

fn is_rival(earlier: &Form, form: &Form) -> bool {
    let sizes = earlier.encoding.operand_size.zip(form.encoding.operand_size);
    let mut operands = earlier.operands.iter().zip(&form.operands);
    earlier.keeps_flags == form.keeps_flags
        && sizes.is_none_or(|(a, b)| a == b)
        && operands.all(|(a, b)| overlap(a.kind, b.kind))
}

fn overlap(a: Kind, b: Kind) -> bool {
    match (a, b) {
        (Kind::Imm(..) | Kind::Const(_), Kind::Imm(..) | Kind::Const(_)) => true,
        (Kind::Moffs(bits), _) if b.memory() == Some(bits) => true,
        (Kind::Vsib(..), _) | (_, Kind::Vsib(..)) => a == b,
        _ => {
            let share_register = a.class().is_some() && a.class() == b.class();
            a == b || share_register || a.memory().is_some() && a.memory() == b.memory()
        }
    }
}
