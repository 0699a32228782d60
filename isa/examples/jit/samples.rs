//! Some functions in the bytecode.

use crate::bytecode::{Arithmetic::*, Function, Op::*, Pair};

/// The name of each function of the [`program`], and arguments to try.
pub const CALLS: [(&str, Pair); 4] = [
    ("fibonacci", Pair(24, 0.0)),
    ("pi", Pair(100_000, 0.0)),
    ("greatest common divisor", Pair(1071, 462.0)),
    ("power", Pair(2, 1.5)),
];

pub fn program() -> Vec<Function> {
    vec![fibonacci(), pi(), greatest_common_divisor(), power()]
}

/// By recursion.
#[rustfmt::skip]
fn fibonacci() -> Function {
    vec![
        Set(1, 2), IfLess(0, 1, 11),
        Copy(2, 0), Integer(Subtract, 0, 1), Call(0), Copy(3, 0),
        Set(0, -1), Integer(Add, 0, 2), Call(0), Integer(Add, 0, 3), Convert(0, 0),
        Return,
    ]
}

/// Sums that many terms of 4 - 4/3 + 4/5 - ...
#[rustfmt::skip]
fn pi() -> Function {
    vec![
        SetFloat(1, 4.0), Integer(Add, 0, 0), Set(1, 1), Set(2, 2), Jump(12),
        CopyFloat(2, 1), Convert(3, 1), Divide(2, 3), Float(Add, 0, 2),
        SetFloat(3, -1.0), Float(Multiply, 1, 3), Integer(Add, 1, 2),
        IfLess(1, 0, 5),
        Return,
    ]
}

/// Of its two arguments, by Euclid's method.
#[rustfmt::skip]
fn greatest_common_divisor() -> Function {
    vec![
        Convert(1, 0), SetFloat(3, 0.1),
        Remainder(0, 1), CopyFloat(2, 0), CopyFloat(0, 1), CopyFloat(1, 2), IfFloatLess(3, 1, 2),
        Return,
    ]
}

/// The float to the power of 0, 1 or 2, or else to that of 4, with the integer's square.
#[rustfmt::skip]
fn power() -> Function {
    vec![
        Switch(0, vec![5, 3, 2]), Float(Multiply, 0, 0), Float(Multiply, 0, 0),
        Integer(Multiply, 0, 0), Return,
        SetFloat(0, 1.0), Return,
    ]
}
