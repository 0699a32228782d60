//! Operations on values of C types, expanded into IR.
//!
//! A type's [`Repr`] says which kind of [`Value`] holds it. Each file here covers one kind of value
//! or one kind of operation; this one picks among them.

mod asm;
mod atomic;
mod bit_field;
mod bit_query;
mod call;
mod classify;
mod complex;
mod cpu;
mod entry;
mod float;
mod float_query;
mod go_call;
mod integer;
mod intrinsic;
mod library;
mod memory;
mod overflow;
mod pair;
mod shuffle;
mod simd;
mod value;
mod variadic;
mod vector;

use std::fmt::Display;

use rustc_hash::FxHashMap;

pub(super) use asm::{AsmSource, AsmText, AsmValue};
pub(super) use atomic::Order;
pub(super) use call::Callee;
pub(super) use entry::Storage;
pub(super) use memory::Place;
pub(super) use value::{Pair, Repr, Test, Typed, Value};

use super::Context;
use super::protector::Protector;
use super::runtime::Runtime;
use crate::abi::{Convention, Plan, Role};
use crate::front::ast::{BinaryOp, CompareOp, UnaryOp};
use crate::front::symbols::SymbolId;
use crate::front::types::{IntKind, Integer, Kind, RecordId, Type, Types};
use crate::ir::{self, Builder, Operand};
use crate::source::Loc;
use crate::target::{Endian, Features, StackProtector};

/// What the functions of a unit share.
#[derive(Default)]
pub(super) struct Shared {
    protector: Protector,
    plans: FxHashMap<(RecordId, Role, u64), Plan>,
    /// The wide constants in read-only data, by their bytes.
    constants: FxHashMap<Box<[u8]>, ir::SymbolId>,
    pub(super) runtime: Runtime,
}

/// Appends the code of one function.
pub(super) struct Emitter<'a, 'unit> {
    pub(super) ir: &'a mut Builder,
    pub(super) cx: Context<'a, 'unit>,
    pub(super) types: &'a Types,
    pub(super) word: ir::Type,
    /// The statement at hand, for messages.
    pub(super) loc: Loc,
    pub(super) features: Features,
    /// The latest vector that was made of one scalar, and that scalar.
    last_splat: Option<(Value, Value)>,
    shared: &'a mut Shared,
    convention: &'static Convention,
    entry: entry::Entry,
}

impl<'a, 'unit> Emitter<'a, 'unit> {
    pub(super) fn new(ir: &'a mut Builder, shared: &'a mut Shared, cx: Context<'a, 'unit>) -> Self {
        ir.begin(cx.settings);
        let convention = Convention::of(cx.types.target.arch);
        let entry = entry::Entry::new(convention);
        Self {
            word: ir.word(),
            ir,
            types: cx.types,
            features: cx.types.target.features,
            last_splat: None,
            cx,
            loc: Loc::default(),
            shared,
            convention,
            entry,
        }
    }

    #[cold]
    pub(super) fn error(&mut self, loc: Loc, message: impl Display) {
        self.cx.diagnostics.error(loc, message);
    }

    /// Notes that `slot` holds a value of type `ty`, and is exposed no less than `least`.
    #[inline]
    pub(super) fn expose(&mut self, slot: ir::SlotId, ty: Type, least: ir::Exposure) {
        if self.cx.settings.stack_protector != StackProtector::Off {
            let exposure = self.shared.protector.exposure_of(&self.cx, ty);
            self.ir.expose_slot(slot, exposure.max(least));
        }
    }

    pub(super) fn symbol_address(&mut self, id: SymbolId) -> ir::Address {
        let symbol = self.cx.object_symbol(id);
        match self.cx.reach(id) {
            None => symbol.into(),
            Some(reach) => self.ir.symbol_address(symbol, reach).into(),
        }
    }

    #[inline(always)]
    pub(super) fn repr(&self, ty: Type) -> Repr {
        self.types.word_range(ty).map_or_else(|| self.repr_by_kind(ty), Repr::Integer)
    }

    #[inline(never)]
    fn repr_by_kind(&self, ty: Type) -> Repr {
        let integer = match self.types.kind(ty) {
            Kind::Int(kind) => self.types.int_range(kind),
            Kind::Pointer(_) | Kind::NullPtr => return Repr::Integer(self.unsigned_word()),
            Kind::Bool => Integer { bits: 1, signed: false },
            Kind::BitInt(integer) => integer,
            Kind::Enum(_) => self.integer(ty),
            Kind::Float(kind) => return Repr::Float(self.types.format_of(kind)),
            Kind::Complex(part) => return Repr::Complex(part),
            Kind::Vector { .. } => return Repr::Vector(self.vector_register(ty)),
            Kind::Record(_) | Kind::Array(_) | Kind::Function(_) => return Repr::Aggregate,
            Kind::Void | Kind::Error => return Repr::Void,
        };
        if integer.bits <= self.unsigned_word().bits {
            Repr::Integer(integer)
        } else {
            Repr::Wide(integer)
        }
    }

    /// The range of an integer or pointer type.
    pub(super) fn integer(&self, ty: Type) -> Integer {
        self.types
            .word_range(ty)
            .or_else(|| self.types.integer_or_address(ty))
            .expect("the parser demands an integer here")
    }

    #[inline]
    fn unsigned_word(&self) -> Integer {
        Integer { bits: self.types.target.pointer_size * 8, signed: false }
    }

    /// The C type of two words with the sign of `like`.
    fn wide_type(&self, like: Integer) -> Type {
        let kind = if self.word == ir::Type::I64 { IntKind::Int128 } else { IntKind::LongLong };
        Type::int(if like.signed { kind } else { kind.unsigned() })
    }

    fn endian(&self) -> Endian {
        self.types.target.endian
    }

    /// Converts between scalar types, to `void`, or to each lane of a vector.
    #[inline]
    pub(super) fn convert(&mut self, from: Typed, to: Type) -> Value {
        match (self.repr(from.ty), self.repr(to)) {
            (source, target) if source == target => from.value,
            (_, Repr::Integer(Integer { bits: 1, signed: false })) if self.is_bool(to) => {
                let test = self.truth(from);
                self.materialize(test).into()
            }
            // gcc extends a pointer by its sign.
            (Repr::Integer(source), Repr::Wide(target))
                if self.types.pointee(from.ty).is_some() =>
            {
                self.convert_integer(from.value, Integer { signed: true, ..source }, target)
            }
            (
                Repr::Integer(source) | Repr::Wide(source),
                Repr::Integer(target) | Repr::Wide(target),
            ) => self.convert_integer(from.value, source, target),
            (source, target) => self.convert_other(from, source, to, target),
        }
    }

    fn convert_other(&mut self, from: Typed, source: Repr, to: Type, target: Repr) -> Value {
        match (source, target) {
            (_, Repr::Void) => Value::Void,
            (Repr::Vector(_), _) | (_, Repr::Aggregate) => from.value,
            (_, Repr::Vector(_)) => self.splat(from, to),
            (Repr::Complex(_), _) | (_, Repr::Complex(_)) => self.convert_complex(from, to),
            (Repr::Float(source), Repr::Float(target)) => {
                self.convert_float(from.value, source, target)
            }
            (Repr::Float(source), _) => self.float_to_integer(from.value, source, self.integer(to)),
            (_, Repr::Float(target)) => {
                self.integer_to_float(from.value, self.integer(from.ty), target)
            }
            _ => unreachable!("the parser converts only scalars"),
        }
    }

    /// Like [`Self::convert`], for a result that is only stored, which cuts it anyway.
    #[inline]
    pub(super) fn convert_for_store(&mut self, from: Typed, to: Type) -> Value {
        match (self.repr(from.ty), self.repr(to)) {
            (Repr::Integer(_), Repr::Integer(Integer { bits: 8 | 16, .. })) => from.value,
            _ => self.convert(from, to),
        }
    }

    pub(super) fn is_bool(&self, ty: Type) -> bool {
        match self.types.kind(ty) {
            Kind::Enum(id) => self.is_bool(self.types.enumeration(id).underlying),
            kind => kind == Kind::Bool,
        }
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: Typed) -> Value {
        match self.repr(operand.ty) {
            Repr::Integer(integer) | Repr::Wide(integer) => {
                self.integer_unary(op, integer, operand.value)
            }
            Repr::Float(format) => self.float_negate(format, operand.value),
            Repr::Complex(_) => self.complex_unary(op, operand),
            _ => self.vector_unary(op, operand),
        }
    }

    /// `left op right`, computed in the type `ty`.
    #[inline]
    pub(super) fn binary(&mut self, op: BinaryOp, ty: Type, left: Typed, right: Typed) -> Value {
        match self.repr(ty) {
            Repr::Integer(integer) => {
                self.word_binary(op, integer, left.value.scalar(), right.value.low()).into()
            }
            Repr::Wide(integer) => self.wide_binary(op, integer, left.value, right.value),
            Repr::Float(format) => self.float_binary(op, format, left.value, right.value),
            Repr::Complex(_) => self.complex_binary(op, ty, left, right),
            _ => self.vector_binary(op, ty, left, right),
        }
    }

    /// Compares two scalars of the type `ty`.
    #[inline]
    pub(super) fn compare(&mut self, op: CompareOp, ty: Type, left: Value, right: Value) -> Test {
        match self.repr(ty) {
            Repr::Integer(integer) => Test::new(
                integer::condition(op, integer),
                integer::container(integer),
                left.scalar(),
                right.scalar(),
            ),
            Repr::Wide(integer) => {
                pair::compare(self.ir, integer::condition(op, integer), left.pair(), right.pair())
            }
            Repr::Float(format) => {
                let cond = integer::condition(op, Integer { bits: 32, signed: true });
                self.float_compare(cond, format, left, right)
            }
            _ => self.complex_compare(op, ty, left, right),
        }
    }

    /// Whether a scalar differs from zero.
    #[inline]
    pub(super) fn truth(&mut self, scalar: Typed) -> Test {
        let zero = self.zero_of(scalar.ty);
        self.compare(CompareOp::NotEqual, scalar.ty, scalar.value, zero)
    }

    #[inline]
    fn zero_of(&mut self, ty: Type) -> Value {
        match self.repr(ty) {
            Repr::Integer(_) | Repr::Vector(Some(_)) => Operand::ZERO.into(),
            Repr::Complex(part) => {
                let zero = self.zero_of(part);
                self.make_complex(ty, zero, zero)
            }
            _ => self.constant(ty, 0),
        }
    }

    /// The integer, pointer or real floating value with these bits.
    #[inline]
    pub(super) fn constant(&mut self, ty: Type, bits: u128) -> Value {
        match self.repr(ty) {
            Repr::Integer(integer) => {
                self.ir.constant(integer::container(integer), bits as i64).into()
            }
            Repr::Wide(_) => pair::constant(self.ir, bits as i128).into(),
            Repr::Float(format) => self.float_constant(format, bits),
            _ => Value::Void,
        }
    }

    /// The test's result as an `int`.
    pub(super) fn materialize(&mut self, test: Test) -> Operand {
        test.materialize(self.ir)
    }

    #[inline]
    pub(super) fn branch(&mut self, test: Test, target: ir::Label) {
        self.ir.branch(test.cond, test.ty, test.lhs, test.rhs, target);
    }

    /// A value of type `ty` that several paths define, each through [`Self::set_merged`].
    pub(super) fn new_merged(&mut self, ty: Type) -> Value {
        let repr = self.repr(ty);
        match (repr, repr.register()) {
            (_, Some(register)) => Value::Scalar(self.ir.new_reg(register).into()),
            (Repr::Void, _) => Value::Void,
            (Repr::Wide(_), _) => {
                let [low, high] = [self.word; 2].map(|ty| self.ir.new_reg(ty).into());
                pair::join(self.ir, low, high)
            }
            _ => Value::Memory(self.temporary(ty)),
        }
    }

    /// Defines a merged value on a path that has none to give, such as the end of a function.
    pub(super) fn set_merged_to_anything(&mut self, merged: Typed) {
        if let Value::Scalar(_) | Value::Pair(_) = merged.value {
            let zero = self.zero_of(merged.ty);
            self.set_merged(merged.value, zero.typed(merged.ty));
        }
    }

    pub(super) fn set_merged(&mut self, merged: Value, source: Typed) {
        let mut copy =
            |dst: Operand, src| self.ir.copy(dst.reg().expect("a merged value is a register"), src);
        match merged {
            Value::Void => {}
            Value::Scalar(dst) => copy(dst, source.value.scalar()),
            Value::Pair(dst) => {
                copy(dst.low, source.value.pair().low);
                copy(dst.high, source.value.pair().high);
            }
            Value::Memory(address) => self.store_at(address, source),
        }
    }
}
