//! What a convention may know about a type.

/// The size, alignment and make-up of a value.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub(crate) size: u64,
    pub(crate) align: u32,
    pub(crate) form: Form,
    /// It holds nothing but padding, such as unnamed bit-fields.
    pub(crate) is_blank: bool,
}

impl Layout {
    /// No convention passes more bytes than this in registers, so a larger aggregate is [`Form::Opaque`].
    pub(crate) const MAX_DESCRIBED: u64 = 64;
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// An integer or pointer.
    Integer,
    /// The bytes that a bit-field reaches into, which are none if its width is zero.
    BitField,
    /// An IEEE 754 binary format.
    Float,
    X87,
    DoubleDouble,
    /// A vector that the enabled registers can hold, and its lane.
    Vector(Box<Layout>),
    Complex(Box<Layout>),
    /// An array, whose length is what its size gives.
    Array(Box<Layout>),
    /// An array without a length, at the end of a structure.
    Flexible,
    Struct(Members),
    Union(Members),
    /// Something too large for registers, whatever it holds.
    Opaque,
}

#[derive(Clone, Debug)]
pub(crate) struct Members {
    pub(crate) list: Vec<Member>,
    /// The largest alignment among them, which an attribute on the whole does not change. A bit-field
    /// counts with its declared type, even if it is packed.
    pub(crate) align: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub(crate) offset: u64,
    pub(crate) layout: Layout,
}
