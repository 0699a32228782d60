//! Memory operands, and operands that are a register or memory as decided at run time.
//!
//! Building an address never fails. A mistake is kept in the operand and reported by the
//! instruction that uses it, so that call sites stay plain expressions.

use super::raw::Field;
use super::{Gpr, Gpr8, Gpr16, Gpr32, Gpr64, Segment, Xmm, Ymm, Zmm};
use crate::{ErrorKind, Label, Symbol};

/// The base field's way of saying "none" (with mod=00), which needs no REX bit.
pub(super) const NO_BASE: u8 = 0x85;
/// The index field's way of saying "none", which is why `rsp` cannot be an index.
pub(super) const NO_INDEX: u8 = 0x84;

/// The bits of [`Mem::traits`]. An address that has none takes the encoder's fast path.
pub(super) mod traits {
    pub const ABSOLUTE: u8 = 1 << 0;
    pub const RIP: u8 = 1 << 1;
    pub const LABEL: u8 = 1 << 2;
    pub const SYMBOL: u8 = 1 << 3;
    pub const DISP8: u8 = 1 << 4;
    pub const DISP32: u8 = 1 << 5;
    /// It is computed in 32 bits, or in 16 if its index class says so.
    pub const ADDRESS32: u8 = 1 << 6;
    pub const FAULTY: u8 = 1 << 7;
}

/// What the index of an address is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum IndexClass {
    General,
    /// A general register or none, in an address of 16 bits.
    Word,
    Xmm,
    Ymm,
    Zmm,
}

/// An address. Its width follows from the other operands; where it cannot, use a [`Ptr`].
///
/// ```
/// use rcc_isa::x86_64::{Assembler, Mem, regs::*};
///
/// let mut asm = Assembler::new();
/// asm.mov(EAX, Mem::at(RDI, 8).index(RSI, 4));
/// asm.inc(Mem::absolute(16).segment(FS).qword());
/// let mut code = Vec::new();
/// asm.finish(&mut code)?;
/// assert_eq!(code[..4], [0x8B, 0x44, 0xB7, 0x08]);
/// # Ok::<(), rcc_isa::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mem {
    pub(super) displacement: i32,
    /// The label, or the symbol as its index, if `traits` says that there is one.
    pub(super) target: Label,
    pub(super) symbol_kind: u8,
    pub(super) base: u8,
    pub(super) index: u8,
    pub(super) index_class: IndexClass,
    pub(super) scale_log2: u8,
    /// The segment's number plus one, or zero.
    pub(super) segment: u8,
    pub(super) traits: u8,
    /// Meaningful if `traits` has `FAULTY`.
    pub(super) fault: ErrorKind,
}

impl Mem {
    #[inline]
    const fn new(base: u8, traits: u8) -> Self {
        Self {
            displacement: 0,
            target: Label::NONE,
            symbol_kind: 0,
            base,
            index: NO_INDEX,
            index_class: IndexClass::General,
            scale_log2: 0,
            segment: 0,
            traits,
            fault: ErrorKind::NoSuchForm,
        }
    }

    /// `[base + displacement]`.
    #[inline]
    pub fn at(base: impl Into<Gpr>, displacement: i64) -> Self {
        Self::new(base.into().0, 0).offset(displacement)
    }

    /// `[address]`, which is sign-extended from 32 bits.
    #[inline]
    pub fn absolute(address: i64) -> Self {
        Self::new(NO_BASE, traits::ABSOLUTE).offset(address)
    }

    /// `[rip + displacement]`, counted from the end of the instruction.
    #[inline]
    pub fn rip(displacement: i64) -> Self {
        Self::new(NO_BASE, traits::RIP).offset(displacement)
    }

    /// The address of a label, relative to `rip`.
    #[inline]
    pub fn label(label: Label) -> Self {
        Self { target: label, ..Self::new(NO_BASE, traits::RIP | traits::LABEL) }
    }

    /// The address of a symbol, relative to `rip`. It gives a relocation.
    #[inline]
    pub fn symbol(symbol: Symbol) -> Self {
        Self::rip(0).plus_symbol(symbol)
    }

    /// Adds a symbol's value to the displacement through a relocation, as in `x@tpoff(%rax)`.
    /// An address holds one label or symbol at most.
    #[inline]
    pub fn plus_symbol(self, symbol: Symbol) -> Self {
        if self.has_target() {
            return self.faulty(ErrorKind::NoSuchForm);
        }
        let target = Label { index: symbol.id, ..Label::NONE };
        Self { target, symbol_kind: symbol.kind, ..self.with(traits::SYMBOL) }.disp32()
    }

    /// Adds to the displacement, which must stay within 32 signed bits.
    #[inline]
    pub fn offset(self, bytes: i64) -> Self {
        match i32::try_from(bytes.wrapping_add(self.displacement.into())) {
            Ok(displacement) => Self { displacement, ..self },
            Err(_) => self.faulty(ErrorKind::DisplacementOutOfRange),
        }
    }

    /// Sets the index, which is multiplied by 1, 2, 4 or 8.
    #[inline]
    pub fn index(self, index: impl Into<Gpr>, scale: u8) -> Self {
        match index.into() {
            Gpr::RSP => self.faulty(ErrorKind::InvalidIndex),
            index => self.indexed(IndexClass::General, index.0, scale),
        }
    }

    /// Sets a vector of indices, for a gather or scatter.
    #[inline]
    pub fn vector_index<V: VectorIndex>(self, index: V, scale: u8) -> Vsib<V> {
        Vsib(index.index_into(self, scale), core::marker::PhantomData)
    }

    /// Overrides the segment.
    #[inline]
    pub fn segment(self, segment: Segment) -> Self {
        Self { segment: segment.0 + 1, ..self }
    }

    /// Uses a displacement, of one byte if that is enough, even when it is zero.
    #[inline]
    pub fn disp8(self) -> Self {
        self.with(traits::DISP8)
    }

    /// Uses a 32-bit displacement even if a shorter one would do, so that it can be patched.
    #[inline]
    pub fn disp32(self) -> Self {
        self.with(traits::DISP32)
    }

    /// Computes the address in 32 bits, from the low halves of its registers.
    #[inline]
    pub fn address32(self) -> Self {
        self.with(traits::ADDRESS32)
    }

    #[inline]
    pub(super) fn indexed(self, index_class: IndexClass, index: u8, scale: u8) -> Self {
        if !matches!(scale, 1 | 2 | 4 | 8) {
            return self.faulty(ErrorKind::InvalidScale);
        }
        if self.has(traits::RIP) {
            return self.faulty(ErrorKind::InvalidIndex);
        }
        Self { index, index_class, scale_log2: scale.trailing_zeros() as u8, ..self }
    }

    #[inline]
    pub(super) fn with(self, traits: u8) -> Self {
        Self { traits: self.traits | traits, ..self }
    }

    #[inline]
    pub(super) fn has(&self, any_of: u8) -> bool {
        self.traits & any_of != 0
    }

    /// Whether the displacement stands for a label or a symbol.
    #[inline]
    pub(super) fn has_target(&self) -> bool {
        self.has(traits::LABEL | traits::SYMBOL)
    }

    #[inline]
    fn faulty(self, fault: ErrorKind) -> Self {
        Self { fault, ..self.with(traits::FAULTY) }
    }
}

/// An address with the width, in bits, of what lies there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ptr<const BITS: u16>(pub Mem);

macro_rules! widths {
    ($($name:ident = $bits:literal),*) => {
        impl Mem {$(
            #[doc = concat!("The ", $bits, " bits at this address.")]
            #[inline]
            pub fn $name(self) -> Ptr<$bits> {
                Ptr(self)
            }
        )*}
    };
}

widths!(
    byte = 8,
    word = 16,
    dword = 32,
    qword = 64,
    tbyte = 80,
    xmmword = 128,
    ymmword = 256,
    zmmword = 512
);

/// An address whose index is a vector register of type `V`; see [`Mem::vector_index`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vsib<V>(Mem, core::marker::PhantomData<V>);

/// The registers that can index a [`Vsib`].
pub trait VectorIndex {
    fn index_into(self, address: Mem, scale: u8) -> Mem;
}

macro_rules! vector_indices {
    ($($class:ident),*) => {$(
        impl VectorIndex for $class {
            #[inline]
            fn index_into(self, address: Mem, scale: u8) -> Mem {
                address.indexed(IndexClass::$class, self.0, scale)
            }
        }
    )*};
}

vector_indices!(Xmm, Ymm, Zmm);

/// A full 64-bit address, which only `movabs` to or from the accumulator takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Absolute(pub u64);

/// A general register or memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegMem {
    /// A register.
    Reg(Gpr),
    /// Memory.
    Mem(Mem),
}

/// A [`RegMem`] with its width in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rm<const BITS: u16>(pub RegMem);

/// A 128-bit vector register or memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum XmmMem {
    /// A register.
    Reg(Xmm),
    /// Memory.
    Mem(Mem),
}

/// An operand that generated code takes apart into one of two typed ones.
#[doc(hidden)]
pub trait Either {
    type Reg;
    type Mem;

    fn split(self) -> Result<Self::Reg, Self::Mem>;
}

macro_rules! unions {
    ($($union:ident of $class:ident),*) => {$(
        impl From<$class> for $union {
            #[inline]
            fn from(register: $class) -> Self {
                Self::Reg(register)
            }
        }

        impl From<Mem> for $union {
            #[inline]
            fn from(address: Mem) -> Self {
                Self::Mem(address)
            }
        }

        impl Either for $union {
            type Reg = $class;
            type Mem = Mem;

            #[inline]
            fn split(self) -> Result<$class, Mem> {
                match self {
                    Self::Reg(register) => Ok(register),
                    Self::Mem(address) => Err(address),
                }
            }
        }
    )*};
}

unions!(RegMem of Gpr, XmmMem of Xmm);

macro_rules! sized_unions {
    ($($name:ident = $bits:literal in $class:ident),*) => {$(
        impl RegMem {
            #[doc = concat!("The low ", $bits, " bits of the register, or as many in memory.")]
            #[inline]
            pub fn $name(self) -> Rm<$bits> {
                Rm(self)
            }
        }

        impl Either for Rm<$bits> {
            type Reg = $class;
            type Mem = Ptr<$bits>;

            #[inline]
            fn split(self) -> Result<$class, Ptr<$bits>> {
                self.0.split().map(Gpr::$name).map_err(Ptr)
            }
        }
    )*};
}

sized_unions!(byte = 8 in Gpr8, word = 16 in Gpr16, dword = 32 in Gpr32, qword = 64 in Gpr64);

impl Field for Mem {
    type Bits = Mem;

    #[inline]
    fn bits(self) -> Mem {
        self
    }
}

impl<const BITS: u16> Field for Ptr<BITS> {
    type Bits = Mem;

    #[inline]
    fn bits(self) -> Mem {
        self.0
    }
}

impl<V: Copy> Field for Vsib<V> {
    type Bits = Mem;

    #[inline]
    fn bits(self) -> Mem {
        self.0
    }
}

impl Field for Absolute {
    type Bits = i64;

    #[inline]
    fn bits(self) -> i64 {
        self.0.cast_signed()
    }
}
