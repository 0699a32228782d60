//! The values that instructions read, and the addresses that they access.

use std::num::NonZeroU32;

macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub(crate) u32);

        impl $name {
            pub(crate) fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index_type! {
    /// A virtual register.
    ///
    /// Lowering keeps a register dead outside the stretch from its first mention to its last: what
    /// must survive a jump from beyond that stretch lives in a slot.
    Reg
}
index_type! {
    /// A piece of the stack frame.
    SlotId
}
index_type! {
    /// A place in a function's code.
    Label
}
index_type! {
    /// A function or object of the unit.
    SymbolId
}
index_type! {
    /// An entry of [`Function::constants`](super::Function::constants).
    ConstantId
}
index_type! {
    /// An entry of [`Function::calls`](super::Function::calls).
    CallId
}
index_type! {
    /// An entry of [`Function::asms`](super::Function::asms).
    AsmId
}
index_type! {
    /// An entry of [`Function::switches`](super::Function::switches).
    SwitchId
}

/// The type of a value.
///
/// An integer narrower than 32 bits is an `I32`, extended by its own signedness. An `I64` may stand
/// wherever an `I32` is read, which sees its low half. In optimised code a `Load`, `Binary`, `Unary`,
/// `Compare` or `AddressOf` may write its `I32` to an `I64`, whose upper half is then zero. 32-bit targets have no `I64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    I32,
    I64,
    F32,
    F64,
    /// The x87's extended format. It has no constants: they are loaded from memory.
    F80,
    /// 128 bits in a vector register: a vector, or a binary128 number. Its only constant is zero.
    V128,
    V256,
    V512,
}

impl Type {
    /// The bytes that a value takes in memory.
    pub(crate) fn size(self) -> u32 {
        match self {
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
            Self::F80 | Self::V128 => 16,
            Self::V256 => 32,
            Self::V512 => 64,
        }
    }

    pub(crate) fn bits(self) -> u32 {
        self.size() * 8
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::I32 | Self::I64)
    }

    pub(crate) fn is_vector(self) -> bool {
        matches!(self, Self::V128 | Self::V256 | Self::V512)
    }

    pub(crate) fn is_wide_vector(self) -> bool {
        matches!(self, Self::V256 | Self::V512)
    }
}

/// How a value lies in memory. A load extends a narrow integer to `I32`; a store ignores its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stored {
    S8,
    U8,
    S16,
    U16,
    Whole(Type),
}

impl Stored {
    /// The type of the value once it is loaded.
    pub(crate) fn ty(self) -> Type {
        match self {
            Self::Whole(ty) => ty,
            _ => Type::I32,
        }
    }

    pub(crate) fn size(self) -> u32 {
        match self {
            Self::S8 | Self::U8 => 1,
            Self::S16 | Self::U16 => 2,
            Self::Whole(ty) => ty.size(),
        }
    }
}

impl From<Type> for Stored {
    fn from(ty: Type) -> Self {
        Self::Whole(ty)
    }
}

/// A [`Value`] packed into 32 bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Operand(u32);

/// What an [`Operand`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Reg(Reg),
    /// A constant that fits in the operand. A float constant is its bit pattern.
    Small(i32),
    /// Any other constant.
    Large(ConstantId),
    /// The address of a slot.
    Slot(SlotId),
    /// The address of a symbol that code can reach directly; see [`Reach`](super::Reach).
    Symbol(SymbolId),
}

impl Operand {
    const TAG_BITS: u32 = 3;
    const TAG_MASK: u32 = (1 << Self::TAG_BITS) - 1;
    const REG: u32 = 0;
    const SMALL: u32 = 1;
    const LARGE: u32 = 2;
    const SLOT: u32 = 3;
    const SYMBOL: u32 = 4;

    /// Zero, of any type but `F80`.
    pub(crate) const ZERO: Self = Self::pack(0, Self::SMALL);
    /// The integer one.
    pub(crate) const ONE: Self = Self::pack(1, Self::SMALL);

    const fn pack(payload: u32, tag: u32) -> Self {
        Self(payload << Self::TAG_BITS | tag)
    }

    /// The constant `value`, if it fits in an operand.
    pub(crate) fn small(value: i64) -> Option<Self> {
        let packed = Self::pack(value as u32, Self::SMALL);
        (i64::from(packed.0 as i32 >> Self::TAG_BITS) == value).then_some(packed)
    }

    #[inline]
    pub(crate) fn value(self) -> Value {
        let payload = self.0 >> Self::TAG_BITS;
        match self.0 & Self::TAG_MASK {
            Self::REG => Value::Reg(Reg(payload)),
            Self::SMALL => Value::Small(self.0 as i32 >> Self::TAG_BITS),
            Self::LARGE => Value::Large(ConstantId(payload)),
            Self::SLOT => Value::Slot(SlotId(payload)),
            _ => Value::Symbol(SymbolId(payload)),
        }
    }

    #[inline]
    pub(crate) fn reg(self) -> Option<Reg> {
        (self.0 & Self::TAG_MASK == Self::REG).then_some(Reg(self.0 >> Self::TAG_BITS))
    }

    /// Lets `update` change the register, if this is one.
    #[inline]
    pub(crate) fn update_reg(&mut self, update: impl FnOnce(&mut Reg)) {
        if let Some(mut reg) = self.reg() {
            update(&mut reg);
            *self = reg.into();
        }
    }

    #[inline]
    pub(crate) fn slot(self) -> Option<SlotId> {
        (self.0 & Self::TAG_MASK == Self::SLOT).then_some(SlotId(self.0 >> Self::TAG_BITS))
    }

    #[inline]
    pub(crate) fn symbol(self) -> Option<SymbolId> {
        (self.0 & Self::TAG_MASK == Self::SYMBOL).then_some(SymbolId(self.0 >> Self::TAG_BITS))
    }

    pub(crate) fn is_constant(self) -> bool {
        matches!(self.0 & Self::TAG_MASK, Self::SMALL | Self::LARGE)
    }
}

impl std::fmt::Debug for Operand {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.value().fmt(f)
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        Self::pack(reg.0, Self::REG)
    }
}

impl From<ConstantId> for Operand {
    fn from(constant: ConstantId) -> Self {
        Self::pack(constant.0, Self::LARGE)
    }
}

impl From<SlotId> for Operand {
    fn from(slot: SlotId) -> Self {
        Self::pack(slot.0, Self::SLOT)
    }
}

impl From<SymbolId> for Operand {
    fn from(symbol: SymbolId) -> Self {
        Self::pack(symbol.0, Self::SYMBOL)
    }
}

/// A word-sized register times 1, 2, 4 or 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Index(NonZeroU32);

impl Index {
    pub(crate) const MAX_SHIFT: u32 = 3;

    pub(crate) fn new(reg: Reg, shift: u32) -> Self {
        debug_assert!(shift <= Self::MAX_SHIFT);
        Self(NonZeroU32::MIN | reg.0 << 3 | shift << 1)
    }

    pub(crate) fn reg(self) -> Reg {
        Reg(self.0.get() >> 3)
    }

    /// The scale's logarithm.
    pub(crate) fn shift(self) -> u32 {
        self.0.get() >> 1 & Self::MAX_SHIFT
    }
}

/// `base + index + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub(crate) base: Operand,
    pub(crate) index: Option<Index>,
    pub(crate) offset: i32,
}

impl Address {
    /// Beyond this, an offset might not fit once a slot's or a symbol's own is added.
    pub(crate) const MAX_OFFSET: u64 = 1 << 30;

    pub(crate) fn at(base: impl Into<Operand>, offset: i32) -> Self {
        Self { base: base.into(), index: None, offset }
    }
}

impl<T: Into<Operand>> From<T> for Address {
    fn from(base: T) -> Self {
        Self::at(base, 0)
    }
}

/// A machine register: one of 32 general or 32 float registers, by its number in the encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PhysReg(u8);

impl PhysReg {
    const FLOAT_BASE: u8 = 32;

    pub(crate) const fn general(number: u8) -> Self {
        Self(number)
    }

    /// A register for floats and vectors.
    pub(crate) const fn float(number: u8) -> Self {
        Self(Self::FLOAT_BASE + number)
    }

    /// Consecutive registers, from `first` up.
    pub(crate) const fn run<const N: usize>(first: Self) -> [Self; N] {
        let mut run = [first; N];
        let mut next = 0;
        while next < N {
            run[next].0 += next as u8;
            next += 1;
        }
        run
    }

    pub(crate) const fn is_general(self) -> bool {
        self.0 < Self::FLOAT_BASE
    }

    /// The number within its bank.
    pub(crate) const fn number(self) -> u8 {
        self.0 % Self::FLOAT_BASE
    }

    /// A number below 64 that is unique across both banks.
    pub(crate) const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A set of machine registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegSet(u64);

impl RegSet {
    pub(crate) const EMPTY: Self = Self(0);
    pub(crate) const ALL: Self = Self(u64::MAX);

    pub(crate) const fn of(regs: &[PhysReg]) -> Self {
        let mut set = Self::EMPTY;
        let mut next = 0;
        while next < regs.len() {
            set = set.with(regs[next]);
            next += 1;
        }
        set
    }

    /// The registers from `first` to `last`, both included.
    pub(crate) const fn range(first: PhysReg, last: PhysReg) -> Self {
        Self((u64::MAX << first.0) & (u64::MAX >> (63 - last.0)))
    }

    pub(crate) const fn with(self, reg: PhysReg) -> Self {
        Self(self.0 | 1 << reg.0)
    }

    pub(crate) const fn without(self, reg: PhysReg) -> Self {
        Self(self.0 & !(1 << reg.0))
    }

    pub(crate) const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) const fn minus(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) const fn contains(self, reg: PhysReg) -> bool {
        self.0 >> reg.0 & 1 != 0
    }

    pub(crate) const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) const fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// The registers in ascending order.
    pub(crate) fn iter(self) -> Members {
        Members(self.0)
    }
}

/// The registers of a [`RegSet`] that are yet to be visited.
pub(crate) struct Members(u64);

impl Members {
    fn take_out(&mut self, number: u32) -> PhysReg {
        self.0 &= !(1 << number);
        PhysReg(number as u8)
    }
}

impl Iterator for Members {
    type Item = PhysReg;

    fn next(&mut self) -> Option<PhysReg> {
        (self.0 != 0).then(|| self.take_out(self.0.trailing_zeros()))
    }
}

impl DoubleEndedIterator for Members {
    fn next_back(&mut self) -> Option<PhysReg> {
        self.0.checked_ilog2().map(|highest| self.take_out(highest))
    }
}
