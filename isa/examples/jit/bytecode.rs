//! A bytecode, and the interpreter that defines it.
//!
//! A function has four integer and four float registers. Its arguments are in the first of each,
//! the others start as zero, and it returns the first of each. Its last operation is `Return`.

pub const REGISTERS: usize = 4;

/// The number of an integer register.
pub type I = usize;
/// The number of a float register.
pub type F = usize;
/// The index of an operation in its function.
pub type Place = u32;

pub type Function = Vec<Op>;

/// What a function takes and returns.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Pair(pub i64, pub f64);

#[derive(Clone, Copy, Debug)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
}

/// The destination comes first, and is the left operand too.
#[derive(Clone, Debug)]
pub enum Op {
    Set(I, i64),
    Copy(I, I),
    /// It wraps around.
    Integer(Arithmetic, I, I),
    SetFloat(F, f64),
    CopyFloat(F, F),
    Float(Arithmetic, F, F),
    Divide(F, F),
    /// No processor has this as one instruction, so compiled code calls [`remainder`].
    Remainder(F, F),
    Convert(F, I),
    Jump(Place),
    IfLess(I, I, Place),
    IfFloatLess(F, F, Place),
    /// Goes to the place that the register selects, or on if there is none.
    Switch(I, Vec<Place>),
    /// Replaces the first register of each kind by that function's results for them.
    Call(u32),
    Return,
}

pub extern "C" fn remainder(left: f64, right: f64) -> f64 {
    left % right
}

pub fn interpret(program: &[Function], function: u32, arguments: Pair) -> Pair {
    let (mut i, mut f) = ([0; REGISTERS], [0.0; REGISTERS]);
    Pair(i[0], f[0]) = arguments;
    let mut next = 0;
    loop {
        next += 1;
        match program[function as usize][next as usize - 1] {
            Op::Set(d, value) => i[d] = value,
            Op::Copy(d, s) => i[d] = i[s],
            Op::Integer(Arithmetic::Add, d, s) => i[d] = i[d].wrapping_add(i[s]),
            Op::Integer(Arithmetic::Subtract, d, s) => i[d] = i[d].wrapping_sub(i[s]),
            Op::Integer(Arithmetic::Multiply, d, s) => i[d] = i[d].wrapping_mul(i[s]),
            Op::SetFloat(d, value) => f[d] = value,
            Op::CopyFloat(d, s) => f[d] = f[s],
            Op::Float(Arithmetic::Add, d, s) => f[d] += f[s],
            Op::Float(Arithmetic::Subtract, d, s) => f[d] -= f[s],
            Op::Float(Arithmetic::Multiply, d, s) => f[d] *= f[s],
            Op::Divide(d, s) => f[d] /= f[s],
            Op::Remainder(d, s) => f[d] = remainder(f[d], f[s]),
            Op::Convert(d, s) => f[d] = i[s] as f64,
            Op::Jump(place) => next = place,
            Op::IfLess(a, b, place) if i[a] < i[b] => next = place,
            Op::IfFloatLess(a, b, place) if f[a] < f[b] => next = place,
            Op::IfLess(..) | Op::IfFloatLess(..) => {}
            Op::Switch(s, ref places) => next = places.get(i[s] as usize).copied().unwrap_or(next),
            Op::Call(callee) => Pair(i[0], f[0]) = interpret(program, callee, Pair(i[0], f[0])),
            Op::Return => return Pair(i[0], f[0]),
        }
    }
}
