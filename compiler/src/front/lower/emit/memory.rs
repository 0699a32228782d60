//! Loads, stores, copies and temporaries.

use smallvec::SmallVec;

use super::{Emitter, Order, Pair, Repr, Typed, Value, integer, pair};
use crate::front::types::{BitField, Integer, Kind, Type};
use crate::ir::{self, Access, Address, BinaryOp as Op, Cond, Inst, Operand, Stored};
use crate::target::Endian;

/// The most loads or stores that a copy or a fill is unrolled into.
const MAX_UNROLLED: u64 = 8;

/// An object or a bit-field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) address: Address,
    /// With its qualifiers.
    pub(crate) ty: Type,
    pub(crate) bits: Option<BitField>,
    /// The bit-field is counted from the start of a whole object of its type, which an access moves.
    pub(crate) is_in_container: bool,
}

impl Place {
    pub(crate) fn new(address: Address, ty: Type) -> Self {
        Self { address, ty, bits: None, is_in_container: false }
    }

    #[inline]
    pub(super) fn access(self) -> Access {
        if self.ty.is_volatile() { Access::Volatile } else { Access::Plain }
    }
}

/// The accesses that cover an object, each with its offset.
type Moves = SmallVec<[(u64, Stored); MAX_UNROLLED as usize]>;

/// Cuts `size` bytes into powers of two of at most `largest`, and gives their offsets and sizes.
pub(super) fn chunks(size: u64, largest: u64) -> impl Iterator<Item = (u64, u64)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let chunk = 1 << (size - offset).min(largest).checked_ilog2()?;
        offset += chunk;
        Some((offset - chunk, chunk))
    })
}

/// The access that moves `size` bytes, a power of two.
pub(super) fn stored_of_size(size: u64) -> Stored {
    if size == 16 {
        ir::Type::V128.into()
    } else {
        integer::stored(integer::unsigned_of_size(size))
    }
}

impl super::Shared {
    /// A constant with these bytes, which is aligned to its size.
    pub(super) fn read_only(&mut self, unit: &mut ir::Unit<'_>, bytes: &[u8]) -> ir::SymbolId {
        let size = bytes.len() as u64;
        *self.constants.entry(bytes.into()).or_insert_with(|| {
            let (symbol, chunks) = (unit.anonymous_symbol(), vec![(0, bytes.to_vec())]);
            let data = ir::Data {
                kind: ir::DataKind::ReadOnly,
                size,
                chunks,
                is_settled: true,
                ..Default::default()
            };
            let placement = ir::Placement { align: size as u32, ..Default::default() };
            unit.add(ir::Item::Data { symbol, placement, data });
            symbol
        })
    }
}

impl Emitter<'_, '_> {
    /// Memory for a value, until the slots of the full expression are released.
    pub(crate) fn temporary(&mut self, ty: Type) -> Address {
        self.ir.new_slot(self.types.size_of(ty), self.types.align_of(ty)).into()
    }

    pub(super) fn read_only(&mut self, bytes: &[u8]) -> ir::SymbolId {
        self.shared.read_only(self.cx.unit, bytes)
    }

    #[inline]
    pub(crate) fn offset(&mut self, address: Address, bytes: u64) -> Address {
        self.ir.offset_address(address, bytes as i64)
    }

    #[inline(always)]
    pub(crate) fn load(&mut self, place: Place) -> Value {
        match self.types.word_range(place.ty) {
            Some(integer) if place.bits.is_none() && !place.ty.is_atomic() => {
                self.ir.load(integer::stored(integer), place.access(), place.address).into()
            }
            _ => self.load_other(place, self.repr(place.ty)),
        }
    }

    #[inline(never)]
    fn load_other(&mut self, place: Place, repr: Repr) -> Value {
        let Place { address, ty, bits, .. } = place;
        if let Some(bits) = bits {
            return self.load_bit_field(place, bits);
        }
        if ty.is_atomic() {
            let pointer = self.ir.address_of(address);
            return self.atomic_load(pointer, ty.unqualified(), Order::Sequential);
        }
        let value = match (repr, repr.register()) {
            (Repr::Void, _) => Value::Void,
            (Repr::Integer(integer), _) => {
                self.ir.load(integer::stored(integer), place.access(), address).into()
            }
            (_, Some(register)) => self.ir.load(register, place.access(), address).into(),
            (Repr::Wide(_), _) => {
                let [low, high] =
                    self.halves(address).map(|half| self.ir.load(self.word, place.access(), half));
                pair::join(self.ir, low, high)
            }
            _ if ty.is_volatile() => {
                let copy = self.temporary(ty);
                self.copy(copy, address, ty, Access::Volatile);
                Value::Memory(copy)
            }
            _ => Value::Memory(address),
        };
        // The conventions leave the padding bits of a `_BitInt` to whoever stored it.
        match self.types.kind(ty) {
            Kind::BitInt(integer) => self.wrap(integer, value),
            _ => value,
        }
    }

    #[inline]
    pub(crate) fn store(&mut self, place: Place, value: Value) {
        let (address, access) = (place.address, place.access());
        if let Some(bits) = place.bits {
            return self.store_bit_field(place, bits, value);
        }
        if place.ty.is_atomic() {
            let pointer = self.ir.address_of(address);
            return self.atomic_store(
                pointer,
                value.typed(place.ty.unqualified()),
                Order::Sequential,
            );
        }
        match value {
            Value::Scalar(operand) => {
                let stored = self.stored(place.ty).expect("a scalar has a register type");
                self.ir.store(stored, access, address, operand);
            }
            Value::Pair(Pair { low, high }) => {
                for (half, operand) in self.halves(address).into_iter().zip([low, high]) {
                    self.ir.store(self.word, access, half, operand);
                }
            }
            Value::Memory(source) => self.copy(address, source, place.ty, access),
            Value::Void => {}
        }
    }

    /// The value that `place` has after `value` was stored in it.
    pub(crate) fn stored_value(&mut self, place: Place, value: Value) -> Value {
        match (place.bits, value) {
            (Some(bits), _) => {
                let declared = self.integer(place.ty);
                let field = Integer { bits: bits.width, ..declared };
                let cut = self.convert_integer(value, declared, field);
                self.convert_integer(cut, field, declared)
            }
            (None, Value::Memory(_)) if place.ty.qualifiers().is_empty() => {
                Value::Memory(place.address)
            }
            _ => value,
        }
    }

    /// How one access moves a value of type `ty`, if one does.
    #[inline]
    fn stored(&self, ty: Type) -> Option<Stored> {
        match self.repr(ty) {
            Repr::Integer(integer) => Some(integer::stored(integer)),
            repr => repr.register().map(Stored::Whole),
        }
    }

    pub(crate) fn load_at(&mut self, address: Address, ty: Type) -> Value {
        self.load(Place::new(address, ty.unqualified()))
    }

    pub(crate) fn store_at(&mut self, address: Address, source: Typed) {
        self.store(Place::new(address, source.ty.unqualified()), source.value);
    }

    /// A copy of the value in a temporary.
    pub(crate) fn spill(&mut self, source: Typed) -> Address {
        let address = self.temporary(source.ty);
        self.store_at(address, source);
        address
    }

    /// The address of the value's bytes.
    pub(crate) fn in_memory(&mut self, source: Typed) -> Address {
        match source.value {
            Value::Memory(address) => address,
            _ => self.spill(source),
        }
    }

    /// The same value, safe from later stores to the object that it was read from.
    pub(crate) fn detach(&mut self, source: Typed) -> Value {
        match source.value {
            Value::Memory(_) => Value::Memory(self.spill(source)),
            value => value,
        }
    }

    /// The addresses of the low and the high word of a wide integer.
    fn halves(&mut self, address: Address) -> [Address; 2] {
        let second = self.offset(address, self.word.size().into());
        match self.endian() {
            Endian::Little => [address, second],
            Endian::Big => [second, address],
        }
    }

    /// An unsigned integer of `size` bytes, at most a word, read without touching any other byte.
    pub(super) fn load_bytes(&mut self, address: Address, size: u64, access: Access) -> Operand {
        let ty = integer::container(integer::unsigned_of_size(size));
        chunks(size, self.word.size().into()).fold(Operand::ZERO, |whole, (offset, length)| {
            let at = self.offset(address, offset);
            let chunk = self.ir.load(stored_of_size(length), access, at);
            let chunk = integer::widen(self.ir, integer::unsigned_of_size(length), ty, chunk);
            let below =
                if self.endian() == Endian::Little { offset } else { size - offset - length };
            let chunk = self.ir.binary_constant(Op::Shl, ty, chunk, 8 * below as i64);
            self.ir.binary(Op::Or, ty, whole, chunk)
        })
    }

    fn copy(&mut self, to: Address, from: Address, ty: Type, access: Access) {
        if to == from && access == Access::Plain {
            return;
        }
        self.copy_bytes(to, from, self.types.size_of(ty), access);
    }

    pub(crate) fn copy_bytes(&mut self, to: Address, from: Address, size: u64, access: Access) {
        if let Some(size) = self.block_size(size).filter(|_| access == Access::Plain) {
            let [to, from] = [to, from].map(|address| self.ir.address_of(address));
            return self.ir.push(Inst::CopyBytes { size, to, from });
        }
        match self.block_moves(size) {
            Some(moves) => self.copy_moves(to, from, &moves, access),
            None => {
                let source = Typed::scalar(Type::VOID_POINTER, self.ir.address_of(from));
                self.call_on_bytes(ir::Library::Memcpy, to, source, size);
            }
        }
    }

    /// Whether copying or filling `size` bytes needs no call.
    pub(crate) fn is_unrolled(&self, size: u64) -> bool {
        self.block_size(size).is_some() || self.block_moves(size).is_some()
    }

    /// `size`, if a block of that size is the optimiser's to copy or fill.
    #[inline]
    fn block_size(&self, size: u64) -> Option<u32> {
        let fits = (1..=ir::max_block(&self.cx.settings).into()).contains(&size);
        (fits && self.cx.settings.optimizes()).then_some(size as u32)
    }

    fn copy_moves(&mut self, to: Address, from: Address, moves: &[(u64, Stored)], access: Access) {
        for &(offset, stored) in moves {
            let (to, from) = (self.offset(to, offset), self.offset(from, offset));
            let value = self.ir.load(stored, access, from);
            self.ir.store(stored, access, to, value);
        }
    }

    pub(crate) fn zero_bytes(&mut self, address: Address, size: u64) {
        if let Some(size) = self.block_size(size) {
            let to = self.ir.address_of(address);
            return self.ir.push(Inst::FillBytes { size, to, byte: Operand::ZERO });
        }
        match self.block_moves(size) {
            Some(moves) => self.zero_moves(address, &moves),
            None => self.call_on_bytes(
                ir::Library::Memset,
                address,
                Typed::scalar(Type::INT, Operand::ZERO),
                size,
            ),
        }
    }

    fn zero_moves(&mut self, address: Address, moves: &[(u64, Stored)]) {
        for &(offset, stored) in moves {
            let at = self.offset(address, offset);
            self.ir.store(stored, Access::Plain, at, Operand::ZERO);
        }
    }

    /// Stores the characters of a string.
    pub(crate) fn store_bytes(&mut self, address: Address, bytes: &[u8]) {
        let (size, word) = (bytes.len() as u64, u64::from(self.word.size()));
        if size > 4 * word {
            let source = self.cx.symbols.string_symbol(bytes, 1, self.cx.unit);
            return self.copy_bytes(address, source.into(), size, Access::Plain);
        }
        for (offset, length) in chunks(size, word) {
            let chunk = bytes[offset as usize..][..length as usize].iter();
            let append = |value: i64, &byte: &u8| value << 8 | i64::from(byte);
            let value = match self.endian() {
                Endian::Little => chunk.rfold(0, append),
                Endian::Big => chunk.fold(0, append),
            };
            let stored = stored_of_size(length);
            let (at, value) = (self.offset(address, offset), self.ir.constant(stored.ty(), value));
            self.ir.store(stored, Access::Plain, at, value);
        }
    }

    /// Copies the `size` bytes at `address` to `copies` later places, each `stride` after the last.
    pub(crate) fn repeat(&mut self, address: Address, size: u64, stride: u64, copies: u64) {
        if copies == 0 || !self.ir.is_reachable() {
            return;
        }
        // No register survives a jump backwards.
        let first = self.ir.address_of(address);
        let last = self.ir.binary_constant(Op::Add, self.word, first, (stride * copies) as i64);
        let (cursor, last, again) =
            (self.keep_word(first), self.keep_word(last), self.ir.new_label());
        self.ir.place(again);
        let from = self.load_word(cursor);
        let to = self.ir.binary_constant(Op::Add, self.word, from, stride as i64);
        self.copy_bytes(to.into(), from.into(), size, Access::Plain);
        self.ir.store(self.word, Access::Plain, cursor.into(), to);
        let last = self.load_word(last);
        self.ir.branch(Cond::Ne, self.word, to, last, again);
    }

    fn call_on_bytes(&mut self, function: ir::Library, to: Address, source: Typed, size: u64) {
        let to = Typed::scalar(Type::VOID_POINTER, self.ir.address_of(to));
        let size = Typed::scalar(self.types.size_t(), self.ir.constant(self.word, size as i64));
        self.call_copying(function, &[to, source, size], Type::VOID);
    }

    fn block_moves(&self, size: u64) -> Option<Moves> {
        let largest = if self.word == ir::Type::I64 { 16 } else { 4 };
        let moves = chunks(size, largest).map(|(offset, length)| (offset, stored_of_size(length)));
        (size <= (MAX_UNROLLED * largest).min(ir::max_block(&self.cx.settings).into()))
            .then(|| moves.collect())
    }
}
