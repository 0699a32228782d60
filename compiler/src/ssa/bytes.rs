//! Values as the bytes that they would be in memory: takes some out, and puts some together.

use super::{Builder, Op, Value};
use crate::ir::{BinaryOp, Conversion, Stored, Type};
use crate::target::{Endian, Trait};

/// The access for `size` bytes, a power of two, that have no type of their own.
pub(crate) fn integer_of_size(size: u32) -> Stored {
    match size {
        1 => Stored::U8,
        2 => Stored::U16,
        4 => Type::I32.into(),
        8 => Type::I64.into(),
        _ => Type::V128.into(),
    }
}

/// Cuts the bytes from `start` to `end` into powers of two of at most `largest`.
pub(crate) fn chunks(
    mut start: u32,
    end: u32,
    largest: u32,
) -> impl Iterator<Item = (u32, Stored)> {
    std::iter::from_fn(move || {
        let size = 1 << end.checked_sub(start)?.min(largest).checked_ilog2()?;
        start += size;
        Some((start - size, integer_of_size(size)))
    })
}

impl Builder<'_> {
    /// Whether the bits of such a value fit in a general register.
    pub(crate) fn has_bits(&self, stored: Stored) -> bool {
        stored.size() <= self.word.size()
    }

    /// What a load gives after `value` was stored in the same way.
    pub(crate) fn as_loaded(&mut self, stored: Stored, value: Value) -> Value {
        match stored {
            Stored::S8 => self.convert(Conversion::SignExtend8, Type::I32, value),
            Stored::S16 => self.convert(Conversion::SignExtend16, Type::I32, value),
            Stored::U8 => self.by(BinaryOp::And, value, 0xff),
            Stored::U16 => self.by(BinaryOp::And, value, 0xffff),
            Stored::Whole(_) => value,
        }
    }

    fn reinterpret(&mut self, to: Type, value: Value) -> Value {
        if self[value].ty == to { value } else { self.convert(Conversion::Bitcast, to, value) }
    }

    /// How far up the bits of `part` lie in those of `whole`.
    pub(crate) fn shift_of(&self, whole: u32, offset: u32, part: u32) -> i64 {
        let is_little = self.cx.target.endian == Endian::Little;
        8 * i64::from(if is_little { offset } else { whole - offset - part })
    }

    /// What a load of `part` gives, `offset` bytes into where `value` was stored as `whole`.
    pub(crate) fn extract(
        &mut self,
        value: Value,
        whole: Stored,
        offset: u32,
        part: Stored,
    ) -> Option<Value> {
        if (whole.ty(), whole.size()) == (part.ty(), part.size()) {
            return Some(self.as_loaded(part, value));
        }
        if self.bits(value) == Some(0) && part.ty() != Type::F80 {
            return Some(self.constant(part.ty(), 0));
        }
        if !self.has_bits(whole) {
            return None;
        }
        if (whole.ty(), part.ty(), offset % 4) == (Type::F64, Type::F32, 0)
            && self.cx.target.has(Trait::PAIRS_SINGLES)
        {
            let half = if offset == 0 { Conversion::LowSingle } else { Conversion::HighSingle };
            return Some(self.convert(half, Type::F32, value));
        }
        let bits = self.reinterpret(integer_of_size(whole.size()).ty(), value);
        let bits = self.by(BinaryOp::Shr, bits, self.shift_of(whole.size(), offset, part.size()));
        let bits = self.resize(integer_of_size(part.size()).ty(), bits);
        let value = self.reinterpret(part.ty(), bits);
        Some(self.as_loaded(part, value))
    }

    /// What a load of `whole` gives, which [has bits](Self::has_bits), after these stores at their offsets.
    pub(crate) fn compose(&mut self, whole: Stored, parts: &[(u32, Stored, Value)]) -> Value {
        if let (
            Type::F64,
            &[(_, Stored::Whole(Type::F32), low), (_, Stored::Whole(Type::F32), high)],
        ) = (whole.ty(), parts)
            && self.cx.target.has(Trait::PAIRS_SINGLES)
        {
            return self.make(Op::Binary(BinaryOp::PairSingles), Type::F64, &[low, high]);
        }
        let ty = integer_of_size(whole.size()).ty();
        let mut all = self.constant(ty, 0);
        for &(offset, part, value) in parts {
            let unsigned = integer_of_size(part.size());
            let bits = self.reinterpret(unsigned.ty(), value);
            let bits = self.as_loaded(unsigned, bits);
            let bits = self.resize(ty, bits);
            let bits =
                self.by(BinaryOp::Shl, bits, self.shift_of(whole.size(), offset, part.size()));
            all = self.binary(BinaryOp::Or, all, bits);
        }
        let value = self.reinterpret(whole.ty(), all);
        self.as_loaded(whole, value)
    }

    /// What a load gives from memory that is filled with `byte`.
    pub(crate) fn repeat(&mut self, byte: Value, stored: Stored) -> Option<Value> {
        if self.bits(byte) == Some(0) && stored.ty() != Type::F80 {
            return Some(self.constant(stored.ty(), 0));
        }
        self.has_bits(stored).then(|| {
            let byte = self.as_loaded(Stored::U8, byte);
            let byte = self.resize(integer_of_size(stored.size()).ty(), byte);
            let bits = self.by(BinaryOp::Mul, byte, (u64::MAX / 0xff) as i64);
            let value = self.reinterpret(stored.ty(), bits);
            self.as_loaded(stored, value)
        })
    }
}
