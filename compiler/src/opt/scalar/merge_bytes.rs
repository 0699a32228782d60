//! Makes one load, store or byte swap of what a program does byte by byte.
//!
//! For each integer that only moves bytes about, the pass knows which byte of which source lies where.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::Context;
use crate::ir::{Access, BinaryOp, Conversion, Stored, Type, UnaryOp};
use crate::ssa::{Body, Builder, Node, Op, Stage, Value, integer_of_size};
use crate::target::Endian;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Value(Value),
    /// What lay at this base while no memory had changed since this point.
    Memory(Value, u32),
}

#[derive(Clone, Copy)]
struct Bytes {
    source: Source,
    /// From the least significant on: the index of the source's byte or its offset, unless it is zero.
    map: [Option<i32>; 8],
}

impl Bytes {
    /// The first place, the least index and the length of a run of 2, 4 or 8 bytes with zeros around
    /// it, and whether its indices fall.
    fn run(&self) -> Option<(usize, i32, u32, bool)> {
        let start = self.map.iter().position(Option::is_some)?;
        let indices: SmallVec<[i32; 8]> = self.map[start..].iter().map_while(|it| *it).collect();
        let step = indices.get(1)? - indices[0];
        let is_whole = indices.len().is_power_of_two()
            && step.abs() == 1
            && indices.windows(2).all(|pair| pair[1] - pair[0] == step)
            && self.map[start + indices.len()..].iter().all(Option::is_none);
        is_whole.then(|| {
            (start, indices[0].min(indices[indices.len() - 1]), indices.len() as u32, step < 0)
        })
    }
}

#[derive(Default)]
struct Merger {
    known: FxHashMap<Value, Bytes>,
    point: u32,
    /// Stores to one base with nothing but arithmetic between them, each with its offset and size.
    stores: Vec<(i32, u32, Value)>,
    is_changed: bool,
}

pub(crate) fn run(body: &mut Body, cx: Context) -> bool {
    let (mut b, mut merger) = (Builder::new(body, cx, Stage::Settled), Merger::default());
    for &block in &b.flow.clone().order {
        let last = b[block].values.last().copied();
        merger.point += 1;
        b.rewrite(block, |b, value| {
            merger.visit(b, value);
            if Some(value) == last {
                merger.flush(b);
            }
        });
    }
    merger.is_changed
}

impl Merger {
    fn visit(&mut self, b: &mut Builder, value: Value) {
        b.resolve_args(value);
        let Node { op, ty, args: [base, ..], .. } = b[value];
        if !op.is_pure() {
            let store = match op {
                Op::Store(stored, Access::Plain, offset) if b.has_bits(stored) => {
                    Some((offset, stored.size(), value))
                }
                _ => None,
            };
            let joins = |(offset, size, _): (i32, u32, Value)| {
                let is_apart = |it: &(i32, u32, Value)| {
                    offset + size as i32 <= it.0 || it.0 + it.1 as i32 <= offset
                };
                self.stores.len() < 64
                    && self.stores.iter().all(|it| b[it.2].args[0] == base && is_apart(it))
            };
            if !store.is_some_and(joins) {
                self.flush(b);
            }
            self.stores.extend(store);
            self.point += u32::from(op.has_effects());
        }
        let bytes = ty.is_integer().then(|| self.trace(b, value)).flatten();
        let is_join = matches!(op, Op::Binary(BinaryOp::Or | BinaryOp::Add | BinaryOp::Xor));
        match bytes.filter(|_| is_join).and_then(|bytes| self.gather(b, ty, &bytes)) {
            Some(merged) => {
                self.is_changed = true;
                self.known.extend(
                    bytes
                        .map(|bytes| (merged, bytes))
                        .filter(|it| it.1.source != Source::Value(merged)),
                );
                b.forward(value, merged);
            }
            None => {
                self.known.extend(bytes.map(|bytes| (value, bytes)));
                b.keep(value);
            }
        }
    }

    fn bytes_of(&self, body: &Body, value: Value) -> Bytes {
        self.known.get(&value).copied().unwrap_or_else(|| whole(body, value))
    }

    fn trace(&self, b: &Builder, value: Value) -> Option<Bytes> {
        let Node { op, ty, args: [first, second, _], .. } = b[value];
        let size = ty.size() as usize;
        let moved = |from: &dyn Fn(usize) -> Option<usize>| {
            let Bytes { source, map } = self.bytes_of(b, first);
            let pick = |place| from(place).filter(|_| place < size).and_then(|it| *map.get(it)?);
            Some(Bytes { source, map: std::array::from_fn(pick) })
        };
        let count =
            || b.bits(second).filter(|count| count % 8 == 0).map(|count| count as usize / 8);
        match op {
            Op::Load(stored @ (Stored::U8 | Stored::U16), Access::Plain, offset) => {
                let mut map = [None; 8];
                for byte in 0..stored.size() {
                    map[b.shift_of(stored.size(), byte, 1) as usize / 8] =
                        Some(offset + byte as i32);
                }
                Some(Bytes { source: Source::Memory(first, self.point), map })
            }
            Op::Truncate | Op::Convert(Conversion::ZeroExtend32) => moved(&Some),
            Op::Binary(BinaryOp::Shl) => {
                count().and_then(|count| moved(&|place| place.checked_sub(count)))
            }
            Op::Binary(BinaryOp::Shr) => {
                count().and_then(|count| moved(&|place| Some(place + count)))
            }
            Op::Binary(BinaryOp::RotateRight) => {
                count().and_then(|count| moved(&|place| Some((place + count) % size)))
            }
            Op::Binary(BinaryOp::And) => {
                let mask = b.bits(second)?.to_le_bytes();
                mask.iter()
                    .all(|byte| matches!(byte, 0 | 0xff))
                    .then(|| moved(&|place| (mask[place] != 0).then_some(place)))?
            }
            Op::Binary(BinaryOp::Or | BinaryOp::Add | BinaryOp::Xor) => {
                let (left, right) = (self.known.get(&first)?, self.known.get(&second)?);
                let is_apart =
                    left.map.iter().zip(&right.map).all(|(a, b)| a.is_none() || b.is_none());
                let map = std::array::from_fn(|place| left.map[place].or(right.map[place]));
                (left.source == right.source && is_apart)
                    .then_some(Bytes { source: left.source, map })
            }
            _ => None,
        }
    }

    /// The value of `bytes`, if a load or a swap gives it.
    fn gather(&self, b: &mut Builder, ty: Type, bytes: &Bytes) -> Option<Value> {
        let (place, first, size, falls) = bytes.run()?;
        let stored = integer_of_size(size);
        let (value, is_swapped) = match bytes.source {
            Source::Memory(base, point) if point == self.point && b.cx.may_change() => {
                let load = b.make(Op::Load(stored, Access::Plain, first), stored.ty(), &[base]);
                (load, falls == (b.cx.target.endian == Endian::Little))
            }
            Source::Value(source) if b.cx.may_change() => {
                let shifted = b.by(BinaryOp::Shr, source, 8 * i64::from(first));
                (b.resize(stored.ty(), shifted), falls)
            }
            _ => return None,
        };
        let value = if is_swapped { swap(b, value, size) } else { b.as_loaded(stored, value) };
        let value = b.resize(ty, value);
        Some(b.by(BinaryOp::Shl, value, 8 * place as i64))
    }

    /// Replaces the runs among the waiting stores that one store can make.
    fn flush(&mut self, b: &mut Builder) {
        let mut stores = std::mem::take(&mut self.stores);
        stores.sort_unstable();
        let mut rest = &stores[..];
        while rest.len() > 1 {
            let merged = [16, 8, 4, 2].into_iter().find_map(|size| self.merge(b, rest, size));
            rest = &rest[merged.unwrap_or(1)..];
        }
        stores.clear();
        self.stores = stores;
    }

    /// Makes one store of those that fill the first `size` bytes, and returns their number.
    fn merge(&mut self, b: &mut Builder, stores: &[(i32, u32, Value)], size: u32) -> Option<usize> {
        let (start, stored, mut end) = (stores[0].0, integer_of_size(size), 0);
        let follows = |it: &&(i32, u32, Value)| {
            (it.0 - start == end as i32 && end < size).then(|| end += it.1).is_some()
        };
        let stores = &stores[..stores.iter().take_while(follows).count()];
        if end != size || stores.len() < 2 || size > b.word.size() && b.word != Type::I64 {
            return None;
        }
        let operands: SmallVec<[_; 8]> =
            stores.iter().map(|it| ((it.0 - start) as u32, it.1, b[it.2].args[1])).collect();
        let value = if operands.iter().all(|it| b.bits(it.2) == Some(0)) {
            b.constant(stored.ty(), 0)
        } else if !b.has_bits(stored) {
            return None;
        } else if operands.iter().all(|it| b.bits(it.2).is_some()) {
            let bits = operands.iter().filter_map(|&(offset, part, value)| {
                Some(
                    (b.bits(value)? & (u64::MAX >> (64 - 8 * part)) as i64)
                        << b.shift_of(size, offset, part),
                )
            });
            let bits = bits.fold(0, |all, more| all | more);
            b.constant(stored.ty(), bits)
        } else {
            self.scatter(b, &operands, size)?
        };
        if !b.cx.may_change() {
            return None;
        }
        let base = b[stores[0].2].args[0];
        stores.iter().for_each(|it| b.remove(it.2));
        b.make(Op::Store(stored, Access::Plain, start), Type::I32, &[base, value]);
        self.is_changed = true;
        Some(stores.len())
    }

    /// The one value whose bytes these stores write, each at its offset and with its size.
    fn scatter(&self, b: &mut Builder, operands: &[(u32, u32, Value)], size: u32) -> Option<Value> {
        let of = |value| {
            // Below the sign that it shifts in, `Sar` is as good as `Shr`.
            let (value, count) = b
                .with_constant(BinaryOp::Sar, value)
                .filter(|it| it.1 % 8 == 0)
                .unwrap_or((value, 0));
            let traced =
                Some(self.bytes_of(b, value)).filter(|it| matches!(it.source, Source::Value(_)));
            (traced.unwrap_or_else(|| whole(b, value)), count as usize / 8)
        };
        let mut all = Bytes { source: of(operands[0].2).0.source, map: [None; 8] };
        for &(offset, part, value) in operands {
            let ((bytes, skipped), place) =
                (of(value), b.shift_of(size, offset, part) as usize / 8);
            let taken = bytes.map.get(skipped..skipped + part as usize)?;
            if bytes.source != all.source || !b[value].ty.is_integer() || taken.contains(&None) {
                return None;
            }
            all.map[place..][..part as usize].copy_from_slice(taken);
        }
        self.gather(b, integer_of_size(size).ty(), &all)
    }
}

fn whole(body: &Body, value: Value) -> Bytes {
    let size = body[value].ty.size() as usize;
    Bytes {
        source: Source::Value(value),
        map: std::array::from_fn(|it| (it < size).then_some(it as i32)),
    }
}

fn swap(b: &mut Builder, value: Value, size: u32) -> Value {
    let swapped = b.unary(UnaryOp::ByteSwap, value);
    b.by(BinaryOp::Shr, swapped, if size == 2 { 16 } else { 0 })
}
