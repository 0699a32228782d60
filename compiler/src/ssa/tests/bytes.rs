//! Checks the values that stand in for memory against bytes in an array.

use fastrand::Rng;
use rustc_apfloat::Round;

use super::evaluate::{Machine, Outcome, from_bytes, to_bytes};
use super::generate::types;
use super::{limit_value, pick, seeds};
use crate::analysis::{Context, Fuel};
use crate::ir::{Stored, Type};
use crate::ssa::parse::{NARROW, empty_body};
use crate::ssa::{Block, Builder, Op, Stage, Value};
use crate::target::Target;

struct Bench<'a, 'body> {
    b: &'a mut Builder<'body>,
    rng: Rng,
    parameters: Vec<i64>,
}

impl Bench<'_, '_> {
    /// An access of at most `room` bytes.
    fn stored(&mut self, room: u32) -> Stored {
        let whole = types(self.b.cx.target).iter().copied().map(Stored::Whole);
        let fitting = Vec::from_iter(whole.chain(NARROW).filter(|it| it.size() <= room));
        pick(&mut self.rng, &fitting)
    }

    /// A constant or a parameter, and the bytes that a store of it writes.
    fn value(&mut self, stored: Stored) -> (Value, Vec<u8>) {
        let (ty, index) = (stored.ty(), self.parameters.len() as u32);
        let bits = limit_value(&mut self.rng, ty);
        self.parameters.push(bits);
        let value = match self.rng.bool() {
            true => self.b.constant(ty, bits),
            false => self.b.put(Op::Parameter(index), ty, &[]),
        };
        (value, to_bytes(self.b.cx.target, stored, bits))
    }
}

/// `make` gives a value, which is to equal such a load of these bytes.
fn check(make: impl Fn(&mut Bench) -> Option<(Value, Stored, Vec<u8>)>) {
    let (fuel, mut count) = (Fuel::new(None), 0);
    for (seed, mut rng) in seeds(3000) {
        let target = &pick(&mut rng, &[Target::X86_64, Target::AARCH64, Target::POWERPC]);
        let (cx, mut body) =
            (Context { target, known: &[], substitutes: &[], fuel: &fuel }, empty_body(target));
        let (made, parameters) =
            Builder::new(&mut body, cx, Stage::Open).extend(Block::ENTRY, |b| {
                let mut bench = Bench { b, rng, parameters: Vec::new() };
                (make(&mut bench), bench.parameters)
            });
        let Some((value, stored, bytes)) = made else { continue };
        crate::ssa::verify(&body, "taking bytes");
        let (rounding, parameters) = (Round::NearestTiesToEven, &parameters);
        let found = Machine { target, body: &body, rounding, parameters }.run()[value.index()];
        let expected = (stored.ty(), Outcome::Bits(from_bytes(target, stored, bytes)));
        assert_eq!((body[value].ty, found), expected, "seed {seed}, {}", target.triple);
        count += 1;
    }
    assert!(count > 2000, "only {count} values were made");
}

#[test]
fn extracting_is_a_store_and_a_load() {
    check(|it| {
        let whole = it.stored(8);
        let (part, (value, bytes)) = (it.stored(whole.size()), it.value(whole));
        let offset = it.rng.u32(..=whole.size() - part.size());
        let bytes = bytes[offset as usize..][..part.size() as usize].to_vec();
        Some((it.b.extract(value, whole, offset, part)?, part, bytes))
    });
}

#[test]
fn composing_is_stores_and_a_load() {
    check(|it| {
        let (whole, mut parts, mut all) = (it.stored(it.b.word.size()), Vec::new(), Vec::new());
        while let offset = all.len() as u32
            && offset < whole.size()
        {
            let part = it.stored(whole.size() - offset);
            let (value, bytes) = it.value(part);
            parts.push((offset, part, value));
            all.extend(bytes);
        }
        Some((it.b.compose(whole, &parts), whole, all))
    });
}

#[test]
fn repeating_is_a_fill_and_a_load() {
    check(|it| {
        let (stored, (byte, _)) = (it.stored(8), it.value(Type::I32.into()));
        let bytes = vec![it.parameters[0] as u8; stored.size() as usize];
        Some((it.b.repeat(byte, stored)?, stored, bytes))
    });
}
