//! The notation for the types of built-in functions.
//!
//! A signature is the result's letter, a colon, and a letter for each parameter; a final `.` makes
//! it variadic. [`Signature::decode`] is the legend.

/// An arithmetic type, or `void`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Void,
    Bool,
    Char,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    /// `size_t`.
    Size,
    /// `int64_t`, which is also `intmax_t`.
    Int64,
    /// `uint64_t`.
    Uint64,
    UnsignedInt128,
    Float,
    Double,
    LongDouble,
    Float32,
    Float64,
    Float128,
    Float32x,
    Float64x,
}

impl Scalar {
    /// The ways to read `name` as a stem and the suffix of a floating type.
    pub(super) fn floating_stems(name: &[u8]) -> impl Iterator<Item = (&[u8], Self)> {
        let suffixes = [
            ("", Self::Double),
            ("f", Self::Float),
            ("l", Self::LongDouble),
            ("f32", Self::Float32),
            ("f64", Self::Float64),
            ("f128", Self::Float128),
            ("q", Self::Float128),
            ("f32x", Self::Float32x),
            ("f64x", Self::Float64x),
        ];
        suffixes
            .into_iter()
            .filter_map(|(suffix, ty)| Some((name.strip_suffix(suffix.as_bytes())?, ty)))
    }
}

/// The type of a parameter or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Code {
    Scalar(Scalar),
    Complex(Scalar),
    Pointer(Scalar),
    ConstPointer(Scalar),
    /// A `va_list` parameter, as `vprintf` has.
    VaList,
    /// A `va_list` lvalue, whose address is passed.
    VaListAddress,
    /// Any value, unpromoted.
    Any,
    /// Any integer, unpromoted.
    AnyInteger,
    /// Any real floating value, unpromoted.
    AnyFloating,
    /// A real value, converted to the common type of all the arguments with this code.
    CommonFloating,
    /// Any pointer.
    AnyPointer,
    /// A pointer to any integer type but `bool`.
    IntegerPointer,
    /// The unqualified type, an integer or pointer, that the first argument points to. An argument
    /// is converted to it as by a cast.
    Pointee,
}

/// The type of a built-in function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Signature {
    text: &'static str,
    /// What tells the members of a family apart, as `float` does for `sinf`.
    subject: Scalar,
}

impl Signature {
    pub(super) fn new(text: &'static str) -> Self {
        Self::of_family(text, Scalar::Void)
    }

    pub(super) fn of_family(text: &'static str, subject: Scalar) -> Self {
        Self { text, subject }
    }

    pub(crate) fn result(self) -> Code {
        self.decode(self.text.as_bytes()[0])
    }

    pub(crate) fn parameters(self) -> impl ExactSizeIterator<Item = Code> + Clone {
        self.text[2..].trim_end_matches('.').bytes().map(move |letter| self.decode(letter))
    }

    /// Whether further arguments may follow, which get the default promotions.
    pub(crate) fn is_variadic(self) -> bool {
        self.text.ends_with('.')
    }

    fn decode(self, letter: u8) -> Code {
        match letter {
            b'v' => Code::Scalar(Scalar::Void),
            b'b' => Code::Scalar(Scalar::Bool),
            b'i' => Code::Scalar(Scalar::Int),
            b'u' => Code::Scalar(Scalar::UnsignedInt),
            b'l' => Code::Scalar(Scalar::Long),
            b'L' => Code::Scalar(Scalar::LongLong),
            b'U' => Code::Scalar(Scalar::UnsignedLongLong),
            b'z' => Code::Scalar(Scalar::Size),
            b'd' => Code::Scalar(Scalar::Double),
            b'D' => Code::Scalar(Scalar::LongDouble),
            b'p' => Code::Pointer(Scalar::Void),
            b'P' => Code::ConstPointer(Scalar::Void),
            b's' => Code::Pointer(Scalar::Char),
            b'S' => Code::ConstPointer(Scalar::Char),
            b'I' => Code::Pointer(Scalar::Int),
            b'x' => Code::Scalar(self.subject),
            b'X' => Code::Pointer(self.subject),
            b'c' => Code::Complex(self.subject),
            b'a' => Code::VaList,
            b'A' => Code::VaListAddress,
            b'?' => Code::Any,
            b'n' => Code::AnyInteger,
            b'N' => Code::IntegerPointer,
            b'f' => Code::AnyFloating,
            b'F' => Code::CommonFloating,
            b'*' => Code::AnyPointer,
            b'T' => Code::Pointee,
            _ => unreachable!("no type has the letter {}", letter as char),
        }
    }
}
