//! The arithmetic types: their widths, signs and formats on the target, and the conversions
//! that C applies between them (C11 6.3.1).

use super::{Kind, Type, Types};
use crate::target::{LongDouble, Signedness};

/// The standard and extended integer types, by rising rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum IntKind {
    Char,
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Int128,
    UInt128,
}

impl IntKind {
    pub(crate) const ALL: [Self; 13] = {
        use IntKind::*;
        [
            Char, SChar, UChar, Short, UShort, Int, UInt, Long, ULong, LongLong, ULongLong, Int128,
            UInt128,
        ]
    };

    /// The unsigned type of the same rank.
    pub(crate) fn unsigned(self) -> Self {
        Self::ALL[(self as usize).max(1).next_multiple_of(2)]
    }
}

/// The real floating types. Of two with the same format, arithmetic prefers the later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FloatKind {
    Float,
    Float32,
    Float32x,
    Double,
    Float64,
    Float64x,
    LongDouble,
    Float128,
}

impl FloatKind {
    pub(crate) const ALL: [Self; 8] = {
        use FloatKind::*;
        [Float, Float32, Float32x, Double, Float64, Float64x, LongDouble, Float128]
    };
}

/// How a floating type is represented.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatFormat {
    Single,
    Double,
    X87,
    Quad,
    DoubleDouble,
}

impl FloatFormat {
    pub(crate) fn size(self) -> u32 {
        match self {
            Self::Single => 4,
            Self::Double => 8,
            Self::X87 | Self::Quad | Self::DoubleDouble => 16,
        }
    }
}

/// The range of an integer type. `_Bool` has one unsigned bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Integer {
    pub(crate) bits: u8,
    pub(crate) signed: bool,
}

impl Integer {
    /// The bytes that hold the value.
    pub(crate) fn size(self) -> u32 {
        u32::from(self.bits).div_ceil(8).next_power_of_two()
    }

    /// Whether the number `value` lies in this range.
    pub(crate) fn holds(self, value: i128) -> bool {
        self.wrap(value) == value && (self.signed || value >= 0)
    }

    /// Reduces `value` to this range, extending the result by its sign to 128 bits.
    pub(crate) fn wrap(self, value: i128) -> i128 {
        let spare = 128 - u32::from(self.bits);
        if self.signed {
            (value << spare) >> spare
        } else {
            ((value as u128) << spare >> spare) as i128
        }
    }
}

impl Types {
    pub(crate) fn size_t(&self) -> Type {
        if self.target.pointer_size == 8 { Type::ULONG } else { Type::UINT }
    }

    pub(crate) fn ptrdiff_t(&self) -> Type {
        if self.target.pointer_size == 8 { Type::LONG } else { Type::INT }
    }

    pub(crate) fn has_int128(&self) -> bool {
        self.target.pointer_size == 8
    }

    /// Whether the target has `_Float128` and `_Float64x`.
    pub(crate) fn has_float128(&self) -> bool {
        self.target.long_double != LongDouble::DoubleDouble
    }

    pub(crate) fn max_bit_int_width(&self) -> u32 {
        16 * u32::from(self.target.pointer_size)
    }

    pub(crate) fn wchar_t(&self) -> Type {
        match self.target.wchar_sign {
            Signedness::Unsigned => Type::UINT,
            Signedness::Signed if self.target.pointer_size == 4 => Type::LONG,
            Signedness::Signed => Type::INT,
        }
    }

    #[inline]
    pub(crate) fn int_range(&self, kind: IntKind) -> Integer {
        let bits = match kind {
            IntKind::Char => {
                return Integer { bits: 8, signed: self.target.char_sign == Signedness::Signed };
            }
            IntKind::SChar | IntKind::UChar => 8,
            IntKind::Short | IntKind::UShort => 16,
            IntKind::Int | IntKind::UInt => 32,
            IntKind::Long | IntKind::ULong => self.target.pointer_size * 8,
            IntKind::LongLong | IntKind::ULongLong => 64,
            IntKind::Int128 | IntKind::UInt128 => 128,
        };
        Integer { bits, signed: kind as u8 % 2 == 1 }
    }

    /// The range of an integer type, which includes `_Bool`, `_BitInt` and enumerations.
    #[inline]
    pub(crate) fn integer(&self, ty: Type) -> Option<Integer> {
        match self.kind(ty) {
            Kind::Int(kind) => self.word_range(ty).or_else(|| Some(self.int_range(kind))),
            Kind::Bool => Some(Integer { bits: 1, signed: false }),
            Kind::BitInt(integer) => Some(integer),
            Kind::Enum(id) => Some(self.enumeration(id).range),
            _ => None,
        }
    }

    /// Like [`Self::integer`], but a pointer counts as an unsigned integer.
    #[inline]
    pub(crate) fn integer_or_address(&self, ty: Type) -> Option<Integer> {
        match self.kind(ty) {
            Kind::Pointer(_) | Kind::NullPtr => {
                Some(Integer { bits: self.target.pointer_size * 8, signed: false })
            }
            _ => self.integer(ty),
        }
    }

    /// The first standard integer type with `size` bytes, in gcc's order of preference.
    pub(crate) fn int_of_size(&self, size: u64) -> Option<IntKind> {
        use IntKind::*;
        [Int, SChar, Short, Long, LongLong, Int128]
            .into_iter()
            .find(|&kind| u64::from(self.int_range(kind).size()) == size)
    }

    pub(crate) fn format_of(&self, kind: FloatKind) -> FloatFormat {
        match (kind, self.target.long_double) {
            (FloatKind::Float | FloatKind::Float32, _) => FloatFormat::Single,
            (FloatKind::Double | FloatKind::Float64 | FloatKind::Float32x, _) => {
                FloatFormat::Double
            }
            (FloatKind::Float128, _) | (_, LongDouble::Binary128) => FloatFormat::Quad,
            (_, LongDouble::X87) => FloatFormat::X87,
            (_, LongDouble::DoubleDouble) => FloatFormat::DoubleDouble,
        }
    }

    /// The format of a real floating type.
    pub(crate) fn float_format(&self, ty: Type) -> Option<FloatFormat> {
        match self.kind(ty) {
            Kind::Float(kind) => Some(self.format_of(kind)),
            _ => None,
        }
    }

    /// Whether `ty` is `_Bool`, or an enumeration with that underlying type.
    pub(crate) fn is_bool(&self, ty: Type) -> bool {
        match self.kind(ty) {
            Kind::Enum(id) => self.is_bool(self.enumeration(id).underlying),
            kind => kind == Kind::Bool,
        }
    }

    pub(crate) fn is_integer(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Int(_) | Kind::Bool | Kind::BitInt(_) | Kind::Enum(_))
    }

    /// Whether `ty` is an integer or real floating type.
    pub(crate) fn is_real(&self, ty: Type) -> bool {
        matches!(
            self.kind(ty),
            Kind::Int(_) | Kind::Bool | Kind::BitInt(_) | Kind::Enum(_) | Kind::Float(_)
        )
    }

    pub(crate) fn is_arithmetic(&self, ty: Type) -> bool {
        self.is_real(ty) || matches!(self.kind(ty), Kind::Complex(_))
    }

    pub(crate) fn is_scalar(&self, ty: Type) -> bool {
        self.is_arithmetic(ty) || matches!(self.kind(ty), Kind::Pointer(_) | Kind::NullPtr)
    }

    /// The type of a complex type's parts; any other type stands for itself.
    pub(crate) fn real_part(&self, ty: Type) -> Type {
        match self.kind(ty) {
            Kind::Complex(part) => part,
            _ => ty,
        }
    }

    /// The integer promotions (C11 6.3.1.1p2).
    #[inline]
    pub(crate) fn promoted(&self, ty: Type) -> Type {
        match self.kind(ty) {
            Kind::Int(kind) if kind < IntKind::Int => Type::INT,
            Kind::Bool => Type::INT,
            Kind::Enum(id) => self.promoted_underlying(self.enumeration(id).underlying),
            _ => ty,
        }
    }

    fn promoted_underlying(&self, underlying: Type) -> Type {
        if self.integer(underlying).is_some_and(|range| range.bits < 32) {
            Type::INT
        } else {
            underlying
        }
    }

    /// The type of an argument that no prototype describes (C11 6.5.2.2p6).
    pub(crate) fn promoted_argument(&self, ty: Type) -> Type {
        if self.kind(ty) == Kind::Float(FloatKind::Float) {
            Type::DOUBLE
        } else {
            self.promoted(ty)
        }
    }

    /// The usual arithmetic conversions (C11 6.3.1.8) of two promoted real types.
    pub(crate) fn common_real(&self, left: Type, right: Type) -> Type {
        match (self.kind(left), self.kind(right)) {
            (a, b) if a == b => left,
            (Kind::Float(a), Kind::Float(b)) => Type::float(a.max(b)),
            (Kind::Float(_), _) => left,
            (_, Kind::Float(_)) => right,
            (Kind::Int(a), Kind::Int(b)) => {
                let (high, low) = (self.int_range(a.max(b)), self.int_range(a.min(b)));
                if high.signed && !low.signed && high.bits == low.bits {
                    Type::int(a.max(b).unsigned())
                } else if a > b {
                    left
                } else {
                    right
                }
            }
            _ => self.common_with_bit_int(left, right),
        }
    }

    /// A wider type wins; at equal width a standard type outranks `_BitInt`, and the result is unsigned
    /// if either is.
    fn common_with_bit_int(&self, left: Type, right: Type) -> Type {
        let (Some(a), Some(b)) = (self.integer(left), self.integer(right)) else {
            return Type::ERROR;
        };
        if a.bits != b.bits {
            return if a.bits > b.bits { left } else { right };
        }
        match (self.kind(left), self.kind(right)) {
            (Kind::Int(kind), _) | (_, Kind::Int(kind)) if a.signed && b.signed => Type::int(kind),
            (Kind::Int(kind), _) | (_, Kind::Int(kind)) => Type::int(kind.unsigned()),
            _ if a.signed => right,
            _ => left,
        }
    }
}
