//! C's types and their layout on the target.
//!
//! A [`Type`] is a 32-bit handle: an index into the [`Types`] table, with the qualifiers in its low
//! bits, so qualifying a type allocates nothing. A typedef is an entry of its own that repeats the
//! [`Kind`] of the type it names. Asking what a type is therefore takes one look-up, while messages
//! and debug information still see the typedef. Handles are not interned: compare them with
//! [`Types::compatible`] or match on [`Types::kind`].

mod compatible;
mod layout;
mod record;
mod scalar;
mod spell;

use bitflags::bitflags;

pub(crate) use layout::{Member, Packing};
pub(crate) use record::{
    BitField, Enum, EnumId, Enumerator, Field, FieldId, Record, RecordId, RecordKind,
};
pub(crate) use scalar::{FloatFormat, FloatKind, IntKind, Integer};

use super::ast::LocalId;
use crate::source::Name;
use crate::target::Target;

bitflags! {
    /// The qualifiers of a type. An array has those of its elements.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Qualifiers: u8 {
        const CONST = 1;
        const VOLATILE = 2;
        const RESTRICT = 4;
        const ATOMIC = 8;
    }
}

const QUALIFIER_BITS: u32 = 4;

/// A qualified type. Equal handles are the same type, but the reverse does not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Type(u32);

impl Type {
    /// The type of whatever was already reported as wrong. It is accepted everywhere, so one
    /// mistake gives one message, and it never reaches lowering.
    pub(crate) const ERROR: Self = Self::at(0);
    pub(crate) const VOID: Self = Self::at(1);
    pub(crate) const BOOL: Self = Self::at(2);
    pub(crate) const NULLPTR: Self = Self::at(3);
    pub(crate) const VOID_POINTER: Self = Self::at(4);
    pub(crate) const CHAR: Self = Self::int(IntKind::Char);
    pub(crate) const INT: Self = Self::int(IntKind::Int);
    pub(crate) const UINT: Self = Self::int(IntKind::UInt);
    pub(crate) const LONG: Self = Self::int(IntKind::Long);
    pub(crate) const ULONG: Self = Self::int(IntKind::ULong);
    pub(crate) const FLOAT: Self = Self::float(FloatKind::Float);
    pub(crate) const DOUBLE: Self = Self::float(FloatKind::Double);
    pub(crate) const LONG_DOUBLE: Self = Self::float(FloatKind::LongDouble);

    const FIRST_INT: usize = 5;
    const FIRST_FLOAT: usize = Self::FIRST_INT + IntKind::ALL.len();

    pub(crate) const fn int(kind: IntKind) -> Self {
        Self::at(Self::FIRST_INT + kind as usize)
    }

    pub(crate) const fn float(kind: FloatKind) -> Self {
        Self::at(Self::FIRST_FLOAT + kind as usize)
    }

    const fn at(index: usize) -> Self {
        Self((index as u32) << QUALIFIER_BITS)
    }

    fn index(self) -> usize {
        (self.0 >> QUALIFIER_BITS) as usize
    }

    pub(crate) fn qualifiers(self) -> Qualifiers {
        Qualifiers::from_bits_truncate(self.0 as u8)
    }

    /// This type with more qualifiers.
    pub(crate) fn with(self, qualifiers: Qualifiers) -> Self {
        Self(self.0 | u32::from(qualifiers.bits()))
    }

    pub(crate) fn without(self, qualifiers: Qualifiers) -> Self {
        Self(self.0 & !u32::from(qualifiers.bits()))
    }

    pub(crate) fn unqualified(self) -> Self {
        self.without(Qualifiers::all())
    }

    pub(crate) fn is_const(self) -> bool {
        self.qualifiers().contains(Qualifiers::CONST)
    }

    pub(crate) fn is_volatile(self) -> bool {
        self.qualifiers().contains(Qualifiers::VOLATILE)
    }

    pub(crate) fn is_atomic(self) -> bool {
        self.qualifiers().contains(Qualifiers::ATOMIC)
    }
}

/// What a type is, whatever typedefs name it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Error,
    Void,
    Bool,
    Int(IntKind),
    /// `_BitInt`, of at most two machine words. The bits above its width repeat its sign.
    BitInt(Integer),
    Enum(EnumId),
    Float(FloatKind),
    /// A pair of the given floating or, as GNU C allows, integer type.
    Complex(Type),
    Pointer(Type),
    NullPtr,
    /// See [`Types::array`].
    Array(ArrayId),
    Vector {
        element: Type,
        lanes: u16,
    },
    /// See [`Types::signature`].
    Function(SignatureId),
    Record(RecordId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ArrayId(u32);

/// The number of elements in an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Length {
    Fixed(u64),
    /// `[]`
    Unknown,
    /// Held, as a `size_t`, by an unnamed local of the function that declares the array.
    Variable(LocalId),
    /// `[*]`, or a variable length in a prototype.
    Unspecified,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Array {
    pub(crate) element: Type,
    pub(crate) length: Length,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SignatureId(u32);

/// What a function type says about its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arity {
    Fixed,
    Variadic,
    /// No prototype: a call promotes its arguments, and the callee may turn out to be variadic.
    Unspecified,
}

/// The calling convention of a function type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Calling {
    #[default]
    C,
    /// `__attribute__((go_abi0))`
    GoAbi0,
    /// `__attribute__((nocf_check))`
    Untracked,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Signature {
    pub(crate) result: Type,
    pub(crate) arity: Arity,
    pub(crate) calling: Calling,
    first_parameter: u32,
    parameter_count: u16,
}

/// A second name for a type: a typedef, or a variant made by an attribute.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Alias {
    pub(crate) name: Option<Name>,
    pub(crate) of: Type,
    /// The alignment set by an attribute, here or in an alias that this one names.
    pub(crate) align: Option<std::num::NonZeroU32>,
}

#[derive(Clone, Copy)]
struct Entry {
    kind: Kind,
    /// The pointer to this type, or [`Type::ERROR`] until one is needed.
    pointer: Type,
    /// One more than the index of the entry's [`Alias`], or 0.
    alias: u32,
}

/// Every type of the translation unit.
pub(crate) struct Types {
    pub(crate) target: Target,
    /// Whether any vector type exists, which spares most units the search for their uses.
    pub(crate) has_vectors: bool,
    entries: Vec<Entry>,
    /// For each entry, the answer of [`Self::word_range`], with no bits for `None`.
    word_ranges: Vec<Integer>,
    aliases: Vec<Alias>,
    arrays: Vec<Array>,
    /// For each array: its size, or 0 if that is not constant.
    array_sizes: Vec<u64>,
    signatures: Vec<Signature>,
    parameters: Vec<Type>,
    records: Vec<Record>,
    fields: Vec<Field>,
    enums: Vec<Enum>,
    enumerators: Vec<Enumerator>,
}

impl Types {
    /// The most parameters that a function may have.
    pub(crate) const MAX_PARAMETERS: usize = u16::MAX as usize;

    pub(crate) fn new(target: Target) -> Self {
        let mut types = Self {
            has_vectors: false,
            target,
            entries: Vec::with_capacity(4096),
            word_ranges: Vec::with_capacity(4096),
            aliases: Vec::with_capacity(512),
            arrays: Vec::with_capacity(256),
            array_sizes: Vec::with_capacity(256),
            signatures: Vec::with_capacity(2048),
            parameters: Vec::with_capacity(4096),
            records: Vec::with_capacity(128),
            fields: Vec::with_capacity(1024),
            enums: Vec::new(),
            enumerators: Vec::with_capacity(512),
        };
        let basic = [Kind::Error, Kind::Void, Kind::Bool, Kind::NullPtr, Kind::Pointer(Type::VOID)];
        for kind in basic
            .into_iter()
            .chain(IntKind::ALL.map(Kind::Int))
            .chain(FloatKind::ALL.map(Kind::Float))
        {
            types.add(kind);
        }
        types.entries[Type::VOID.index()].pointer = Type::VOID_POINTER;
        types
    }

    fn add(&mut self, kind: Kind) -> Type {
        let word = Integer { bits: self.target.pointer_size * 8, signed: false };
        self.word_ranges.push(match kind {
            Kind::Pointer(_) => word,
            Kind::Int(kind) if self.int_range(kind).bits <= word.bits => self.int_range(kind),
            _ => Integer { bits: 0, signed: false },
        });
        self.entries.push(Entry { kind, pointer: Type::ERROR, alias: 0 });
        Type::at(self.entries.len() - 1)
    }

    #[inline]
    pub(crate) fn kind(&self, ty: Type) -> Kind {
        self.entries[ty.index()].kind
    }

    /// The range of a pointer, or of a standard integer type that fits in a register. Most types are
    /// such, so this answers first wherever speed matters.
    #[inline(always)]
    pub(crate) fn word_range(&self, ty: Type) -> Option<Integer> {
        let range = self.word_ranges[ty.index()];
        (range.bits != 0).then_some(range)
    }

    #[inline]
    pub(crate) fn pointer_to(&mut self, pointee: Type) -> Type {
        // One pointer is remembered for each entry, whatever the qualifiers it was asked with.
        let last = self.entries[pointee.index()].pointer;
        if self.kind(last) == Kind::Pointer(pointee) {
            return last;
        }
        let pointer = self.add(Kind::Pointer(pointee));
        self.entries[pointee.index()].pointer = pointer;
        pointer
    }

    pub(crate) fn array_of(&mut self, element: Type, length: Length) -> Type {
        let count = if let Length::Fixed(count) = length { count } else { 0 };
        self.array_sizes.push(count.saturating_mul(self.size_of(element)));
        self.arrays.push(Array { element: element.unqualified(), length });
        self.add(Kind::Array(ArrayId(self.arrays.len() as u32 - 1))).with(element.qualifiers())
    }

    pub(crate) fn complex_of(&mut self, part: Type) -> Type {
        self.add(Kind::Complex(part.unqualified()))
    }

    pub(crate) fn vector_of(&mut self, element: Type, lanes: u16) -> Type {
        self.has_vectors = true;
        self.add(Kind::Vector { element: element.unqualified(), lanes }).with(element.qualifiers())
    }

    pub(crate) fn bit_int(&mut self, integer: Integer) -> Type {
        self.add(Kind::BitInt(integer))
    }

    /// A function type with at most [`Self::MAX_PARAMETERS`] parameters, already adjusted.
    pub(crate) fn function(
        &mut self,
        result: Type,
        parameters: impl IntoIterator<Item = Type>,
        arity: Arity,
    ) -> Type {
        let first = self.parameters.len();
        self.parameters.extend(parameters);
        let parameter_count = (self.parameters.len() - first) as u16;
        let (calling, first_parameter) = (Calling::C, first as u32);
        self.with_signature(Signature { result, arity, calling, first_parameter, parameter_count })
    }

    /// A function type like `ty` but for its convention.
    pub(crate) fn called_as(&mut self, ty: Type, calling: Calling) -> Type {
        match self.signature(ty).filter(|signature| signature.calling != calling) {
            Some(signature) => self.with_signature(Signature { calling, ..signature }),
            None => ty,
        }
    }

    fn with_signature(&mut self, signature: Signature) -> Type {
        self.signatures.push(signature);
        self.add(Kind::Function(SignatureId(self.signatures.len() as u32 - 1)))
    }

    /// The type that `typedef of name;` declares, or an unnamed variant with another alignment.
    pub(crate) fn alias_of(
        &mut self,
        of: Type,
        name: Option<Name>,
        align: Option<std::num::NonZeroU32>,
    ) -> Type {
        let align = align.or_else(|| self.alias(of)?.align);
        self.aliases.push(Alias { name, of, align });
        let ty = self.add(self.kind(of));
        self.entries[ty.index()].alias = self.aliases.len() as u32;
        ty.with(of.qualifiers())
    }

    /// The typedef through which `ty` was named. The qualifiers of `ty` are the whole truth: they
    /// may be more or fewer than those of [`Alias::of`].
    pub(crate) fn alias(&self, ty: Type) -> Option<&Alias> {
        self.aliases.get((self.entries[ty.index()].alias as usize).wrapping_sub(1))
    }

    pub(crate) fn pointee(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            Kind::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    /// The array that `ty` is, with its qualifiers on the element.
    pub(crate) fn array(&self, ty: Type) -> Option<Array> {
        let Kind::Array(id) = self.kind(ty) else {
            return None;
        };
        let Array { element, length } = self.arrays[id.0 as usize];
        Some(Array { element: element.with(ty.qualifiers()), length })
    }

    /// The element type and the number of lanes of a vector type.
    pub(crate) fn vector(&self, ty: Type) -> Option<(Type, u16)> {
        match self.kind(ty) {
            Kind::Vector { element, lanes } => Some((element, lanes)),
            _ => None,
        }
    }

    /// The signature of a function type.
    pub(crate) fn signature(&self, ty: Type) -> Option<Signature> {
        match self.kind(ty) {
            Kind::Function(id) => Some(self.signatures[id.0 as usize]),
            _ => None,
        }
    }

    pub(crate) fn parameters(&self, signature: Signature) -> &[Type] {
        &self.parameters[signature.first_parameter as usize..][..signature.parameter_count.into()]
    }

    pub(crate) fn is_error(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Error)
    }

    pub(crate) fn is_void(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Void)
    }

    pub(crate) fn is_function(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Function(_))
    }

    pub(crate) fn is_array(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Array(_))
    }

    /// Whether `ty` is an array whose size is known only at run time.
    pub(crate) fn has_variable_size(&self, mut ty: Type) -> bool {
        while let Some(array) = self.array(ty) {
            if matches!(array.length, Length::Variable(_) | Length::Unspecified) {
                return true;
            }
            ty = array.element;
        }
        false
    }

    /// Whether `ty` is derived from an array of variable length (C11 6.7.6p3).
    pub(crate) fn is_variably_modified(&self, mut ty: Type) -> bool {
        loop {
            ty = match self.kind(ty) {
                Kind::Pointer(pointee) => pointee,
                Kind::Function(id) => self.signatures[id.0 as usize].result,
                Kind::Array(id) => match self.arrays[id.0 as usize] {
                    Array { length: Length::Variable(_) | Length::Unspecified, .. } => return true,
                    Array { element, .. } => element,
                },
                _ => return false,
            };
        }
    }
}
