//! What the passes may know beyond the function at hand.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::ir::{Data, Library, Promises, Reach, SymbolId};
use crate::ssa::{Body, Op, Value};
use crate::target::Target;

/// What is known of a symbol. Until the unit has ended, that is nothing.
#[derive(Clone, Default)]
pub(crate) struct Known {
    /// What its body shows.
    pub(crate) promises: Promises,
    /// Its contents, if they never change.
    pub(crate) contents: Option<Arc<Data>>,
    /// Its size, if the unit's definition is the one that counts.
    pub(crate) size: Option<u64>,
    /// Its size as it is declared, which the program is held to.
    pub(crate) declared_size: Option<u64>,
    /// See [`crate::ir::Symbol::without_newline`].
    pub(crate) without_newline: Option<SymbolId>,
    /// No other symbol names the same memory.
    pub(crate) is_distinct: bool,
    /// Its address is used for nothing but loads and stores, so no other pointer leads to it.
    pub(crate) is_private: bool,
    /// It has internal linkage, so code can name it directly.
    pub(crate) is_local: bool,
}

/// Counts down the changes that the passes may make, for `-fopt-bisect-limit`.
pub(crate) struct Fuel(Option<AtomicU64>);

impl Fuel {
    pub(crate) fn new(limit: Option<u64>) -> Self {
        Self(limit.map(AtomicU64::new))
    }

    pub(crate) fn left(&self) -> Option<u64> {
        self.0.as_ref().map(|left| left.load(Ordering::Relaxed))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) target: &'a Target,
    /// By symbol, and shorter than that while the unit is being read.
    pub(crate) known: &'a [Known],
    /// The functions that may be called unasked. There are none until the unit has ended.
    pub(crate) substitutes: &'a [(Library, SymbolId)],
    pub(crate) fuel: &'a Fuel,
}

impl Context<'_> {
    /// Asked before each change that a pass could do without.
    #[inline]
    pub(crate) fn may_change(&self) -> bool {
        let take = |left: &AtomicU64| {
            left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1))
                .is_ok()
        };
        self.fuel.0.as_ref().is_none_or(take)
    }

    #[inline]
    pub(crate) fn of(&self, symbol: SymbolId) -> Option<&Known> {
        self.known.get(symbol.index())
    }

    pub(crate) fn substitute(&self, function: Library) -> Option<SymbolId> {
        self.substitutes.iter().find(|it| it.0 == function).map(|it| it.1)
    }

    /// What is known of the callee of `call`.
    #[inline]
    pub(crate) fn promises(&self, body: &Body, call: Value) -> Promises {
        let Op::Call(id) = body[call].op else { return Promises::empty() };
        let found = symbol_of(body, body.args(call)[0]).and_then(|symbol| self.of(symbol));
        body.shell.call(id).shape.promises | found.map_or(Promises::empty(), |known| known.promises)
    }

    /// The contents of the constant object that `pointer` points into, and the offset there.
    #[inline]
    pub(crate) fn contents(&self, body: &Body, pointer: Value) -> Option<(&Data, i64)> {
        let (base, offset) = body.base_and_offset(pointer);
        Some((self.of(symbol_of(body, base)?)?.contents.as_deref()?, offset))
    }
}

/// The symbol whose address `value` is, in every thread.
#[inline]
pub(crate) fn symbol_of(body: &Body, value: Value) -> Option<SymbolId> {
    match body[value].op {
        Op::Symbol(symbol) | Op::SymbolAddress(Reach::Got, symbol) => Some(symbol),
        _ => None,
    }
}

/// Fills `bytes` from `offset` on. `None` if they reach outside the object, or into an address.
pub(crate) fn read_contents(data: &Data, offset: i64, bytes: &mut [u8]) -> Option<()> {
    let start = u64::try_from(offset).ok()?;
    let end = Some(start + bytes.len() as u64).filter(|&end| end <= data.size)?;
    if data.next_reference(start).is_some_and(|it| it.offset < end) {
        return None;
    }
    bytes.fill(0);
    let first = data.chunks.partition_point(|(at, chunk)| at + chunk.len() as u64 <= start);
    for (at, chunk) in data.chunks[first..].iter().take_while(|it| it.0 < end) {
        let (from, to) = (start.max(*at), end.min(at + chunk.len() as u64));
        if from < to {
            let source = &chunk[(from - at) as usize..(to - at) as usize];
            bytes[(from - start) as usize..(to - start) as usize].copy_from_slice(source);
        }
    }
    Some(())
}
