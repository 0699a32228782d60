//! The example's two back ends agree with its interpreter.

use rcc_isa::Address;
use rcc_isa::executable::ExecutableMemory;

use crate::bytecode::{Arithmetic, Function, Op, Pair, REGISTERS, interpret, remainder};
use crate::qemu::{FAR, FUNCTIONS, Image, NEAR};
use crate::{aarch64_back_end, samples, x86_64_back_end};

fn on_x86_64(program: &[Function], calls: &[(u32, Pair)]) -> Vec<Pair> {
    let remainder = Address::from(remainder as *const ());
    let (mut asm, entries, frames) = x86_64_back_end::compile(program, remainder);
    let mut memory = ExecutableMemory::new();
    memory.commit(&mut asm, &frames).unwrap();
    let call = |&(index, arguments): &(u32, Pair)| {
        let entry = memory.pointer(entries.get(index)).unwrap();
        let function: extern "C" fn(Pair) -> Pair = unsafe { std::mem::transmute(entry) };
        function(arguments)
    };
    calls.iter().map(call).collect()
}

fn on_aarch64(program: &[Function], calls: &[(u32, Pair)], base: u64) -> Vec<Pair> {
    let (asm, entries, frames) = aarch64_back_end::compile(program, FUNCTIONS[0]);
    let calls =
        calls.iter().map(|&(index, it)| (entries.get(index), [it.0 as u64, it.1.to_bits()]));
    let results = Image::new(asm, base).run(&frames, &Vec::from_iter(calls));
    results.into_iter().map(|[first, second]| Pair(first as i64, f64::from_bits(second))).collect()
}

/// The results, which are the same everywhere.
fn agreed(program: &[Function], calls: &[(u32, Pair)]) -> Vec<Pair> {
    // Printing tells -0.0 from 0.0, and makes one of all NaNs, whose bits differ between processors.
    let texts = |results: &[Pair]| Vec::from_iter(results.iter().map(|it| format!("{it:?}")));
    let expected = Vec::from_iter(calls.iter().map(|&(index, it)| interpret(program, index, it)));
    assert_eq!(texts(&on_x86_64(program, calls)), texts(&expected));
    for base in [NEAR, FAR] {
        assert_eq!(texts(&on_aarch64(program, calls, base)), texts(&expected));
    }
    expected
}

#[test]
fn the_samples_give_their_known_results() {
    let calls = (0..).zip(samples::CALLS.map(|(_, arguments)| arguments));
    let powers = [0, 1, 3, -1].map(|exponent| (3, Pair(exponent, 3.0)));
    let results = agreed(&samples::program(), &Vec::from_iter(calls.chain(powers)));
    assert_eq!(results[0], Pair(46_368, 46_368.0));
    assert!((results[1].1 - std::f64::consts::PI).abs() < 1.1e-5);
    assert_eq!(results[2..4], [Pair(1071, 21.0), Pair(4, 2.25)]);
    assert_eq!(results[4..], [Pair(0, 1.0), Pair(1, 3.0), Pair(9, 81.0), Pair(1, 81.0)]);
}

/// It ends, as it jumps only forward and calls only earlier functions.
fn random_function(rng: &mut fastrand::Rng, index: u32) -> Function {
    let length = rng.u32(1..40);
    let mut op = |place: u32| {
        let (a, b, later) = (rng.usize(..REGISTERS), rng.usize(..REGISTERS), place + 1..=length);
        let operation =
            [Arithmetic::Add, Arithmetic::Subtract, Arithmetic::Multiply][rng.usize(..3)];
        match rng.u8(..20) {
            0 | 1 => Op::Set(a, rng.i64(..) >> rng.u8(..64)),
            2 => Op::Copy(a, b),
            3..6 => Op::Integer(operation, a, b),
            6 | 7 => {
                Op::SetFloat(a, [rng.f64() - 0.5, f64::from(rng.i8(..)) / 8.0][rng.usize(..2)])
            }
            8 => Op::CopyFloat(a, b),
            9..12 => Op::Float(operation, a, b),
            12 => Op::Divide(a, b),
            13 => Op::Remainder(a, b),
            14 => Op::Convert(a, b),
            15 => Op::IfLess(a, b, rng.u32(later)),
            16 => Op::IfFloatLess(a, b, rng.u32(later)),
            17 => Op::Switch(a, (0..rng.u8(..4)).map(|_| rng.u32(later.clone())).collect()),
            18 if index > 0 => Op::Call(rng.u32(..index)),
            _ => Op::Jump(place + 1),
        }
    };
    (0..length).map(&mut op).chain([Op::Return]).collect()
}

#[test]
fn random_functions_give_the_interpreters_results() {
    let mut rng = fastrand::Rng::with_seed(14);
    let program: Vec<_> = (0..200).map(|index| random_function(&mut rng, index)).collect();
    let calls: Vec<_> =
        (0..600).map(|at| (at / 3, Pair(rng.i64(-2..4), rng.f64() * 9.0))).collect();
    let numbers = agreed(&program, &calls).iter().filter(|it| it.1.is_normal()).count();
    assert!(numbers > 300, "only {numbers} results tell anything");
}
