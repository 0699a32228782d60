//! Immediates of any integer type.
//!
//! Where several integer types would do, Rust makes a literal an `i32`, and `1 << 31` would then
//! be negative. But it resolves an associated type by a trait object's own bound before it looks
//! at implementations, so a bound on [`Wide`] makes the literal an `i64` and lets the rest pass.

/// Any of Rust's integer types, as an immediate. A literal without a suffix is an `i64`.
///
/// It is the value that counts: one that does not fit the instruction is an error, whatever its
/// type, so `u64::MAX` suits a 64-bit operation and no narrower one.
pub trait Integer: Copy {
    /// The value, or `i128::MAX` if it is greater.
    #[doc(hidden)]
    fn widen(self) -> i128;
}

impl<T: Primitive> Integer for T
where
    Wide: Admits<T, Proof = ()>,
{
    #[inline(always)]
    fn widen(self) -> i128 {
        self.try_into().unwrap_or(i128::MAX)
    }
}

pub trait Primitive: Copy + TryInto<i128> {}

pub trait Admits<T> {
    type Proof;
}

type Wide = dyn Admits<i64, Proof = ()>;

impl Primitive for i64 {}

macro_rules! other_integers {
    ($($integer:ty)*) => {$(
        impl Primitive for $integer {}

        impl<S: ?Sized> Admits<$integer> for S {
            type Proof = ();
        }
    )*};
}

other_integers!(i8 i16 i32 i128 isize u8 u16 u32 u64 u128 usize);
