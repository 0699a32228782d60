//! Literals: the values that `ldr x0, =value` loads from memory near the code.
//!
//! Each subsection has a pool for each size, in which equal values share a place. They are emitted
//! at `.ltorg`, or else at the subsection's end.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Expr, Padding, Program, StreamId, Symbol};
use crate::asm::fault::Parsed;
use crate::source::Loc;

/// The literals of one size that are yet to be emitted.
#[derive(Default)]
pub(in crate::asm) struct Pool {
    labels: FxHashMap<Expr, Symbol>,
    values: Vec<(Symbol, Expr, Loc)>,
}

/// By their streams and sizes.
pub(super) type Pools = BTreeMap<StreamId, BTreeMap<u8, Pool>>;

impl Program {
    /// The address at which `value` will lie, in `size` bytes.
    pub(in crate::asm) fn literal(&mut self, size: u8, value: Expr) -> Expr {
        let fresh = self.anonymous_symbol();
        let pool = self.pools.entry(self.current).or_default().entry(size).or_default();
        let label = *pool.labels.entry(value).or_insert(fresh);
        if label == fresh {
            pool.values.push((label, value, self.loc));
        }
        label.into()
    }

    /// The pools of the current stream, each with its size, which is its alignment too.
    pub(in crate::asm) fn take_pools(&mut self) -> BTreeMap<u8, Pool> {
        self.pools.remove(&self.current).unwrap_or_default()
    }

    /// Gives the current stream the pools of one that it continues.
    pub(in crate::asm) fn adopt_pools(&mut self, pools: BTreeMap<u8, Pool>) {
        if !pools.is_empty() {
            self.pools.insert(self.current, pools);
        }
    }

    pub(in crate::asm) fn emit_pool(&mut self, size: u8, pool: Pool) {
        let outer = self.loc;
        for (label, value, loc) in pool.values {
            self.loc = loc;
            let outcome = self.define(label).and_then(|()| self.emit_literal(size, value));
            self.check(loc, outcome);
        }
        self.loc = outer;
    }

    fn emit_literal(&mut self, size: u8, value: Expr) -> Parsed<()> {
        if usize::from(size) <= size_of::<i64>() {
            return self.integer(size, value);
        }
        let bytes = self.wide_constant(value)?.to_le_bytes();
        self.emit(&bytes)
    }

    /// Emits what is left. The pools of an `asm` statement go behind all else in its section.
    pub(super) fn close_pools(&mut self) {
        for (stream, pools) in std::mem::take(&mut self.pools) {
            let end = match self.streams[stream.index()].start {
                super::Start::Subsection(_) => stream,
                super::Start::Overlay(_) => self.subsection(self.section_of(stream), u32::MAX),
            };
            self.select(end);
            for (size, pool) in pools {
                let aligned = self.align(Padding::zeros_to(size.into()));
                self.check(self.loc, aligned);
                self.emit_pool(size, pool);
            }
        }
    }
}
