//! The passes. [`crate::pipeline`] puts them in order.
//!
//! None assumes that signed arithmetic does not overflow, that pointers of different types differ, or
//! that a pointer which was dereferenced is not null. Each returns whether it has changed anything.

pub(crate) mod ipo;
pub(crate) mod loops;
pub(crate) mod register;
pub(crate) mod scalar;
