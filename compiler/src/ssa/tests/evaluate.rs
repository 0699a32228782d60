//! Runs one block. This states each operation's meaning a second time, and shares no code with the rules.

use std::cmp::Ordering;
use std::sync::Arc;

use rustc_apfloat::ieee::{Double, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::cut;
use crate::analysis::Known;
use crate::ir::{BinaryOp, Cond, Conversion, Data, Reference, Stored, SymbolId, Type, UnaryOp};
use crate::ssa::parse::add_slot;
use crate::ssa::{Block, Body, Node, Op, Value};
use crate::target::{Endian, Target, Trait};

/// The size of each slot, and of each symbol that the unit defines.
pub(super) const OBJECT_SIZE: u64 = 32;
/// A constant that starts with [`TABLE_BYTES`], and ends with the addresses of the next two.
pub(super) const TABLE: SymbolId = SymbolId(0);
pub(super) const LOCAL: SymbolId = SymbolId(1);
pub(super) const EXTERNAL: SymbolId = SymbolId(2);
/// Another name for [`LOCAL`].
pub(super) const ALIAS: SymbolId = SymbolId(3);
/// A weak symbol that nothing defines.
pub(super) const MISSING: SymbolId = SymbolId(4);
pub(super) const NAMES: [&str; 5] = ["table", "local", "external", "alias", "missing"];
const TABLE_BYTES: [u8; 12] = [1, 0x82, 3, 0xf4, 0x85, 6, 0x7f, 0x40, 0xff, 0x80, 0, 9];
/// The offset, the symbol and the addend of each.
const TABLE_ADDRESSES: [(u64, SymbolId, i64); 2] = [(16, LOCAL, 4), (24, EXTERNAL, 0)];

/// What the passes are told of these symbols.
pub(super) fn known(target: &Target) -> [Known; 5] {
    let size = target.pointer_size;
    let reference =
        |(offset, symbol, addend)| Reference { offset, size, symbol, addend, minus: None };
    let data = Data {
        size: OBJECT_SIZE,
        chunks: vec![(0, TABLE_BYTES.into())],
        references: TABLE_ADDRESSES.map(reference).into(),
        ..Data::default()
    };
    let alias = Known { size: Some(OBJECT_SIZE), is_local: true, ..Known::default() };
    let local = Known { is_distinct: true, ..alias.clone() };
    let table = Known { contents: Some(Arc::new(data)), ..local.clone() };
    [table, local, Known { is_distinct: true, ..Known::default() }, alias, Known::default()]
}

/// Adds three slots. The last two both lie on the first, and share their memory.
pub(super) fn add_slots(body: &mut Body) {
    (0..2).for_each(|_| add_slot(body, OBJECT_SIZE));
    body.shell.slots.push(body.shell.slots[1]);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    /// Sign-extended from the type's width.
    Bits(i64),
    /// A quiet NaN, whose sign and payload are the processor's choice.
    Nan,
    /// Anything would do, as after a division by zero.
    Open,
}

impl Outcome {
    pub(super) fn bits(self) -> Option<i64> {
        if let Self::Bits(bits) = self { Some(bits) } else { None }
    }

    /// Whether `other` may stand for this outcome.
    pub(super) fn admits(self, other: Self, body: &Body, ty: Type) -> bool {
        match (self, other) {
            (Self::Open, _) => true,
            (Self::Nan, Self::Bits(bits)) => {
                let quiet_bit = if ty == Type::F32 { 1 << 22 } else { 1 << 51 };
                host_float(ty, other).is_nan()
                    && (bits & quiet_bit != 0 || !body.shell.settings.signaling_nans)
            }
            _ => self == other,
        }
    }
}

pub(super) struct Machine<'a> {
    pub(super) target: &'a Target,
    pub(super) body: &'a Body,
    pub(super) rounding: Round,
    pub(super) parameters: &'a [i64],
}

impl Machine<'_> {
    /// The outcome of each leaf and of each value in the entry, by its index.
    pub(super) fn run(&self) -> Vec<Outcome> {
        let body = self.body;
        let mut outcomes = vec![Outcome::Open; body.value_count()];
        let leaves = (0..body.value_count() as u32).map(Value).filter(|&it| body[it].op.is_leaf());
        for value in leaves.chain(body[Block::ENTRY].values.iter().copied()) {
            let mut args = [Outcome::Bits(0); 3];
            for (outcome, arg) in args.iter_mut().zip(body[value].operands()) {
                *outcome = outcomes[arg.index()];
            }
            outcomes[value.index()] = self.step(&body[value], args).unwrap_or(Outcome::Open);
        }
        outcomes
    }

    /// `None` if the outcome is open.
    pub(super) fn step(&self, node: &Node, args: [Outcome; 3]) -> Option<Outcome> {
        let (ty, [first, second, third]) = (node.ty, args);
        let from = node.operands().first().map_or(ty, |&arg| self.body[arg].ty);
        let number = match node.op {
            Op::Select => return Some(if first.bits()? != 0 { second } else { third }),
            _ if args.contains(&Outcome::Open) => return None,
            Op::Constant => node.bits()?.into(),
            Op::Undefined => 0,
            Op::Parameter(index) => self.parameters[index as usize].into(),
            Op::Slot(slot) => self.object(-i128::from(slot.0.min(1))),
            Op::Symbol(symbol) | Op::SymbolAddress(_, symbol) => self.address_of(symbol),
            Op::Truncate | Op::Extent(_) => first.bits()?.into(),
            Op::IsConstant => return None,
            Op::Compare(cond) => holds(cond, from, first, second).into(),
            Op::Unary(op) if ty.is_integer() => integer_unary(op, ty, first.bits()?)?,
            Op::Unary(op) => return Some(float_unary(op, ty, first)),
            Op::Binary(op) if ty.is_integer() => {
                self.integer_binary(op, ty, first.bits()?, second.bits()?)?
            }
            Op::Binary(op) if ty == Type::F32 => return self.binary::<Single>(op, first, second),
            Op::Binary(op) => return self.binary::<Double>(op, first, second),
            Op::Convert(op) => return self.convert(op, from, ty, first),
            Op::Load(stored, _, offset) => {
                let start = i128::from(first.bits()?) + i128::from(offset);
                let bytes = (0..stored.size()).map(|index| self.byte_at(start + i128::from(index)));
                from_bytes(self.target, stored, bytes.collect()).into()
            }
            // A digest of what is written, and where.
            Op::Store(stored, _, offset) => {
                let address = cut(from, i128::from(first.bits()?) + i128::from(offset));
                let bytes = to_bytes(self.target, stored, second.bits()?);
                (bytes.into_iter().fold(address, scramble) >> 32).into()
            }
            other => panic!("{other:?} cannot be evaluated"),
        };
        Some(Outcome::Bits(cut(ty, number)))
    }

    /// The objects follow each other without gaps, and one lies across the change of sign.
    fn object(&self, rank: i128) -> i128 {
        (1 << (self.body.word.bits() - 1)) - 16 + rank * i128::from(OBJECT_SIZE)
    }

    fn address_of(&self, symbol: SymbolId) -> i128 {
        match symbol {
            EXTERNAL if !self.body.shell.settings.nothing_at_null => 0,
            MISSING => 0,
            ALIAS => self.address_of(LOCAL),
            _ => self.object(1 + i128::from(symbol.0)),
        }
    }

    fn byte_at(&self, address: i128) -> u8 {
        let word = self.body.word;
        let offset = cut(word, address - self.address_of(TABLE)) as u64;
        for (start, symbol, addend) in TABLE_ADDRESSES {
            if (start..start + u64::from(word.size())).contains(&offset) {
                let held = cut(word, self.address_of(symbol) + i128::from(addend));
                return to_bytes(self.target, word.into(), held)[(offset - start) as usize];
            }
        }
        match offset {
            ..OBJECT_SIZE => TABLE_BYTES.get(offset as usize).copied().unwrap_or(0),
            _ => (scramble(offset as i64, 0) >> 56) as u8,
        }
    }

    fn integer_binary(&self, op: BinaryOp, ty: Type, lhs: i64, rhs: i64) -> Option<i128> {
        use BinaryOp::*;
        let (a, b, width) = (i128::from(lhs), i128::from(rhs), i128::from(ty.bits()));
        let (left, right, count) = (natural(ty, lhs), natural(ty, rhs), b.rem_euclid(width));
        Some(match op {
            Add => a + b,
            Sub => a - b,
            Mul => a * b,
            Div | UDiv | Rem | URem if b == 0 => return None,
            Div | Rem if a / b == 1 << (width - 1) => return None,
            Div => a / b,
            Rem => a % b,
            UDiv => left / right,
            URem => left % right,
            MulHigh => (a * b) >> width,
            UMulHigh => left.wrapping_mul(right) >> width,
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Shl | Shr | Sar if count != b && !self.target.has(Trait::MASKS_SHIFT_COUNTS) => {
                return None;
            }
            Shl => a << count,
            Shr => left >> count,
            Sar => a >> count,
            RotateRight => (left << width | left) >> count,
            other => panic!("integers have no {other:?}"),
        })
    }

    fn binary<F: Float>(&self, op: BinaryOp, lhs: Outcome, rhs: Outcome) -> Option<Outcome> {
        let (a, b) = (float::<F>(lhs), float::<F>(rhs));
        let result = match op {
            BinaryOp::Add => a.add_r(b, self.rounding),
            BinaryOp::Sub => a.sub_r(b, self.rounding),
            BinaryOp::Mul => a.mul_r(b, self.rounding),
            BinaryOp::Div => a.div_r(b, self.rounding),
            BinaryOp::Min => return Some(if a < b { lhs } else { rhs }),
            BinaryOp::Max => return Some(if a > b { lhs } else { rhs }),
            BinaryOp::PairSingles => {
                return Some(Outcome::Bits(rhs.bits()? << 32 | lhs.bits()? & 0xffff_ffff));
            }
            other => panic!("floats have no {other:?}"),
        };
        Some(computed(result.value))
    }

    fn convert(&self, op: Conversion, from: Type, to: Type, value: Outcome) -> Option<Outcome> {
        use Conversion::*;
        let (round, flag) = (self.rounding, &mut false);
        let number = match op {
            SignExtend8 => (value.bits()? as i8).into(),
            SignExtend16 => (value.bits()? as i16).into(),
            SignExtend32 | Bitcast | LowSingle => value.bits()?.into(),
            ZeroExtend32 => natural(from, value.bits()?),
            HighSingle => (value.bits()? >> 32).into(),
            SignedToFloat | UnsignedToFloat => {
                let bits = value.bits()?;
                let integer = if op == SignedToFloat { bits.into() } else { natural(from, bits) };
                return Some(match to {
                    Type::F32 => computed(Single::from_i128_r(integer, round).value),
                    _ => computed(Double::from_i128_r(integer, round).value),
                });
            }
            FloatToSigned | FloatToUnsigned => {
                let wide = Double::from_bits(host_float(from, value).to_bits().into());
                let whole = wide.to_i128_r(100, Round::TowardZero, flag);
                let bits = cut(to, whole.value);
                let kept = if op == FloatToSigned { bits.into() } else { natural(to, bits) };
                (kept == whole.value && !whole.status.contains(Status::INVALID_OP))
                    .then_some(kept)?
            }
            FloatToFloat if to == Type::F32 => {
                return Some(computed::<Single>(
                    float::<Double>(value).convert_r(round, flag).value,
                ));
            }
            FloatToFloat => {
                return Some(computed::<Double>(
                    float::<Single>(value).convert_r(round, flag).value,
                ));
            }
            other => panic!("a body has no {other:?}"),
        };
        Some(Outcome::Bits(cut(to, number)))
    }
}

pub(super) fn holds(cond: Cond, ty: Type, lhs: Outcome, rhs: Outcome) -> bool {
    use Cond::*;
    let is_marked =
        matches!(cond, ULt | ULe | UGt | UGe | QuietULt | QuietULe | QuietUGt | QuietUGe);
    let order = match (ty.is_integer(), lhs.bits().zip(rhs.bits())) {
        (true, Some((a, b))) if is_marked => Some(natural(ty, a).cmp(&natural(ty, b))),
        (true, Some((a, b))) => Some(a.cmp(&b)),
        _ => host_float(ty, lhs).partial_cmp(&host_float(ty, rhs)),
    };
    let test = match cond {
        Eq => Ordering::is_eq,
        Ne => Ordering::is_ne,
        Lt | ULt | QuietLt | QuietULt => Ordering::is_lt,
        Le | ULe | QuietLe | QuietULe => Ordering::is_le,
        Gt | UGt | QuietGt | QuietUGt => Ordering::is_gt,
        Ge | UGe | QuietGe | QuietUGe => Ordering::is_ge,
    };
    order.map_or(is_marked || cond == Ne, test)
}

fn integer_unary(op: UnaryOp, ty: Type, value: i64) -> Option<i128> {
    let mut ones = (0..i128::from(ty.bits())).filter(|place| value >> place & 1 == 1);
    Some(match op {
        UnaryOp::Neg => -i128::from(value),
        UnaryOp::Not => -1 - i128::from(value),
        UnaryOp::ByteSwap => ones.map(|place| 1 << (place ^ i128::from(ty.bits() - 8))).sum(),
        UnaryOp::LeadingZeros => i128::from(ty.bits() - 1) - ones.next_back()?,
        UnaryOp::TrailingZeros => ones.next()?,
        UnaryOp::PopCount => ones.count() as i128,
        other => panic!("integers have no {other:?}"),
    })
}

fn float_unary(op: UnaryOp, ty: Type, value: Outcome) -> Outcome {
    let (Some(bits), sign) = (value.bits(), -1 << (ty.bits() - 1)) else { return value };
    match op {
        UnaryOp::Neg => Outcome::Bits(bits ^ sign),
        UnaryOp::Abs => Outcome::Bits(bits & !sign),
        UnaryOp::Sqrt if ty == Type::F32 => {
            computed(Single::from_bits(f32::from_bits(bits as u32).sqrt().to_bits().into()))
        }
        UnaryOp::Sqrt => computed(Double::from_bits(host_float(ty, value).sqrt().to_bits().into())),
        other => panic!("floats have no {other:?}"),
    }
}

fn natural(ty: Type, bits: i64) -> i128 {
    i128::from(bits) & ((1 << ty.bits()) - 1)
}

fn host_float(ty: Type, value: Outcome) -> f64 {
    value.bits().map_or(f64::NAN, |bits| match ty {
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits as u64),
    })
}

fn type_of<F: Float>() -> Type {
    if F::BITS == 32 { Type::F32 } else { Type::F64 }
}

fn float<F: Float>(value: Outcome) -> F {
    value.bits().map_or(F::NAN, |bits| F::from_bits(natural(type_of::<F>(), bits) as u128))
}

fn computed<F: Float>(value: F) -> Outcome {
    if value.is_nan() {
        Outcome::Nan
    } else {
        Outcome::Bits(cut(type_of::<F>(), value.to_bits() as i128))
    }
}

fn scramble(state: i64, byte: u8) -> i64 {
    (state ^ state >> 29 ^ i64::from(byte) << 8).wrapping_mul(0x5851_f42d_4c95_7f2d)
}

/// What a store writes.
pub(super) fn to_bytes(target: &Target, stored: Stored, bits: i64) -> Vec<u8> {
    let mut bytes = bits.to_le_bytes()[..stored.size() as usize].to_vec();
    if target.endian == Endian::Big {
        bytes.reverse();
    }
    bytes
}

/// What a load gives.
pub(super) fn from_bytes(target: &Target, stored: Stored, mut bytes: Vec<u8>) -> i64 {
    if target.endian == Endian::Big {
        bytes.reverse();
    }
    let is_negative = !matches!(stored, Stored::U8 | Stored::U16) && bytes[bytes.len() - 1] > 0x7f;
    bytes.resize(8, if is_negative { 0xff } else { 0 });
    i64::from_le_bytes(bytes.try_into().unwrap())
}
