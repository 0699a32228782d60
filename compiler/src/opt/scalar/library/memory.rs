//! Copies, fills, comparisons and searches of blocks whose size is constant.

use smallvec::SmallVec;

use super::Site;
use crate::ir::{Access, BinaryOp, Cond, Library, Stored, Type, UnaryOp, max_block};
use crate::ssa::{Op, Test, Value, integer_of_size};
use crate::target::{Endian, Optimize};

/// The most values that `memmove` holds in registers.
const MAX_HELD: u32 = 4;

/// Accesses of one size, at most `largest`, that cover `size` bytes. The last may overlap the one before.
fn pieces(size: u32, largest: u32) -> (Stored, impl Iterator<Item = u32>) {
    let piece = 1 << size.min(largest).ilog2();
    (
        integer_of_size(piece),
        (0..size.div_ceil(piece)).map(move |index| (index * piece).min(size - piece)),
    )
}

impl Site<'_, '_> {
    /// `memcpy` or a relative, whose `source` is a pointer or, for `memset`, a byte.
    pub(super) fn block(
        &mut self,
        function: Library,
        to: Value,
        source: Value,
        size: Value,
    ) -> Option<Value> {
        let most = max_block(&self.b.shell.settings);
        let size = u32::try_from(self.size(size)?).ok().filter(|&size| size <= most)?;
        match function {
            _ if size == 0 => {}
            Library::Memset => _ = self.b.make(Op::Fill(size), Type::I32, &[to, source]),
            Library::Memmove if self.constant(source).is_none() => {
                self.move_block(to, source, size)?
            }
            _ => _ = self.b.make(Op::Copy(size), Type::I32, &[to, source]),
        }
        Some(if function == Library::Mempcpy { self.after(to, size.into()) } else { to })
    }

    /// An overlap does no harm if all is read before anything is written.
    fn move_block(&mut self, to: Value, from: Value, size: u32) -> Option<()> {
        let largest = if self.b.word == Type::I64 { 16 } else { 4 };
        if size > MAX_HELD * largest {
            return None;
        }
        let (stored, offsets) = pieces(size, largest);
        let held =
            SmallVec::<[_; 4]>::from_iter(offsets.map(|at| (at, self.load(stored, from, at))));
        for (at, value) in held {
            self.b.make(Op::Store(stored, Access::Plain, at as i32), Type::I32, &[to, value]);
        }
        Some(())
    }

    fn load(&mut self, stored: Stored, pointer: Value, offset: u32) -> Value {
        self.b.make(Op::Load(stored, Access::Plain, offset as i32), stored.ty(), &[pointer])
    }

    pub(super) fn compare_blocks(&mut self, a: Value, b: Value, size: Value) -> Option<Value> {
        let size = self.size(size)?;
        if let Some((a, b)) = self.bytes(a, size).zip(self.bytes(b, size)) {
            return Some(self.b.constant(Type::I32, a.cmp(&b) as i64));
        }
        let word = self.b.word.size();
        let most = if self.b.shell.settings.optimize == Optimize::Size { 1 } else { 2 * word };
        match u32::try_from(size).ok().filter(|&size| size <= most)? {
            0 => Some(Value::ZERO),
            1 => Some(self.compare_bytes(a, b)),
            size => Some(self.compare_words(a, b, size)),
        }
    }

    pub(super) fn compare_bytes(&mut self, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|pointer| self.load(Stored::U8, pointer, 0));
        self.b.binary(BinaryOp::Sub, a, b)
    }

    /// The order is worked out apart from the equality, so that it is dead code where only that is asked.
    fn compare_words(&mut self, a: Value, b: Value, size: u32) -> Value {
        let (stored, offsets) = pieces(size, self.b.word.size());
        let pairs = offsets.map(|at| [a, b].map(|pointer| self.load(stored, pointer, at)));
        let pairs = SmallVec::<[[Value; 2]; 2]>::from_iter(pairs);
        let (b, ty) = (&mut *self.b, stored.ty());
        let zero = b.constant(ty, 0);
        let (mut deciding, mut difference) = (pairs[pairs.len() - 1], zero);
        for &[lhs, rhs] in pairs.iter().rev() {
            let differs = b.compare(Test { cond: Cond::Ne, ty, lhs, rhs });
            deciding = [b.select(differs, lhs, deciding[0]), b.select(differs, rhs, deciding[1])];
            let bits = b.binary(BinaryOp::Xor, lhs, rhs);
            difference = b.binary(BinaryOp::Or, difference, bits);
        }
        let is_little = b.cx.target.endian == Endian::Little;
        let [lhs, rhs] =
            deciding.map(|it| if is_little { b.unary(UnaryOp::ByteSwap, it) } else { it });
        let is_less = b.compare(Test { cond: Cond::ULt, ty, lhs, rhs });
        let mask = b.unary(UnaryOp::Neg, is_less);
        let order = b.by(BinaryOp::Or, mask, 1);
        let differs = b.compare(Test { cond: Cond::Ne, ty, lhs: difference, rhs: zero });
        b.select(differs, order, Value::ZERO)
    }

    pub(super) fn find_in_block(
        &mut self,
        block: Value,
        byte: Value,
        size: Value,
    ) -> Option<Value> {
        let position =
            memchr::memchr(self.b.bits(byte)? as u8, &self.bytes(block, self.size(size)?)?);
        Some(self.found(block, position))
    }

    /// The result of a search from `start`.
    pub(super) fn found(&mut self, start: Value, position: Option<usize>) -> Value {
        match position {
            Some(position) => self.after(start, position as u64),
            None => self.word(0),
        }
    }
}
