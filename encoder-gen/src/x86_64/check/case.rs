//! One instruction to check: a form with values for its operands.

use std::collections::HashMap;

use crate::x86_64::{Class, Embedded, Field, Form, Kind, Masking, Prefix, Space, Table};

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
    pub is_32_bit: bool,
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
    pub values: [Value; 4],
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

    /// Whether the processor allows these registers together.
    pub(super) fn is_legal(&self, form: &Form) -> bool {
        let index = self.address().and_then(|address| address.index).map(|index| index.1);
        if form.is_gather() {
            let vectors = self.registers().filter(|(class, _)| class.is_vector()).map(|it| it.1);
            let numbers: Vec<_> = vectors.chain(index).collect();
            return (1..numbers.len()).all(|last| !numbers[..last].contains(&numbers[last]));
        }
        let base = self.address().map(|address| address.base);
        let needs_rex = self.registers().any(|register| {
            matches!(register, (Class::Gpr64, _) | (Class::Gpr8, 4..16) | (_, 8..16))
        }) || matches!(base, Some(AddressBase::Reg(8..)))
            || index >= Some(8);
        !(needs_rex && self.registers().any(|(_, number)| number >= HIGH_BYTE))
    }

    pub(super) fn standing(&self, table: &Table, rivals: &[usize]) -> Standing {
        let form = &table.forms[self.form];
        let rivals = rivals.iter().map(|&rival| &table.forms[rival]);
        let mut takers = rivals.filter(|rival| self.is_taken_by(rival)).peekable();
        let is_evex = |form: &Form| form.encoding.space == Space::Evex;
        let is_vex = |form: &Form| form.encoding.space == Space::Vex;
        if takers.peek().is_none() && !self.is_shorter_reversed(form) {
            Standing::Preferred
        } else if is_evex(form) && takers.clone().all(is_vex) {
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
        (is_low || encoding.space == Space::Evex)
            && decorations_fit
            && operands.all(|(operand, value)| takes(operand.kind, value))
    }
}

fn takes(kind: Kind, value: Value) -> bool {
    match (kind, value) {
        (Kind::Fixed(class, number), _) => value == Value::Reg(class, number),
        (_, Value::Reg(class, _)) => kind.class() == Some(class),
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
        let is_rival = |&other: &usize| {
            let mut kinds = table.forms[other].kinds().into_iter().zip(form.kinds());
            kinds.all(|(a, b)| overlap(a, b))
        };
        let rivals = earlier.iter().copied().filter(is_rival).collect();
        earlier.push(index);
        rivals
    });
    rivals.collect()
}

fn overlap(a: Kind, b: Kind) -> bool {
    match (a, b) {
        (Kind::Imm(..) | Kind::Const(_), Kind::Imm(..) | Kind::Const(_)) => true,
        (Kind::Vsib(..), _) | (_, Kind::Vsib(..)) => a == b,
        _ => {
            let share_register = a.class().is_some() && a.class() == b.class();
            a == b || share_register || a.memory().is_some() && a.memory() == b.memory()
        }
    }
}
