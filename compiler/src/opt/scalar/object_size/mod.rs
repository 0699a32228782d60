//! `__builtin_object_size`, once inlining has shown where a pointer comes from.
//!
//! `_FORTIFY_SOURCE` aborts a program that writes more, so each answer is a bound that holds on every
//! path. A pointer is followed back to a slot, a symbol, an `alloca`, or an [`Extent`], by which
//! lowering marks members and allocated blocks. [`bounds`] gives constants, and [`dynamic`] makes code.

mod bounds;
mod dynamic;

use crate::analysis::Context;
use crate::ir::{Extent, Library};
use crate::ssa::{Body, Builder, Op, Stage, Value};

/// What the builtin's second argument asks for.
#[derive(Clone, Copy)]
struct Mode(u8);

impl Mode {
    fn scope(self) -> Scope {
        if self.0 & 1 == 0 { Scope::Object } else { Scope::Member }
    }

    fn wants_least(self) -> bool {
        self.0 & 2 != 0
    }
}

/// What a pointer is measured to the end of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    Object,
    Member,
}

/// What a pointer is, seen in one step.
enum Source {
    /// The start of an object whose size is this constant, or this value.
    Fixed(u64),
    Sized(Value),
    /// The start of a member of this size, or of one that may be overrun, at this other pointer.
    Member(Option<u64>, Value),
    Same(Value),
    /// An operation of no special meaning.
    Computed,
}

fn source(b: &Builder, pointer: Value) -> Source {
    let [first, second, _] = b[pointer].args;
    let limit = |size| {
        b.bits(size).map(|bits| (bits != -1).then(|| crate::ir::fold::unsigned(b.word, bits)))
    };
    let of_size = |size| match limit(size) {
        Some(constant) => constant.map(Source::Fixed),
        None => Some(Source::Sized(size)),
    };
    let found = match b[pointer].op {
        Op::Slot(slot) => {
            Some(b.shell.slots[slot.index()].size).filter(|&size| size != 0).map(Source::Fixed)
        }
        Op::Symbol(symbol) | Op::SymbolAddress(_, symbol) => {
            b.cx.of(symbol).and_then(|known| known.declared_size).map(Source::Fixed)
        }
        Op::Alloca(_) => of_size(b.resolve(first)),
        Op::Extent(Extent::Object) => of_size(b.resolve(second)),
        Op::Extent(Extent::Member) => Some(Source::Member(limit(second).flatten(), first)),
        Op::Forward => Some(Source::Same(first)),
        Op::Result(0) if let Op::Call(id) = b[first].op => {
            let returns_first =
                b.shell.call(id).shape.library.is_some_and(Library::returns_destination);
            returns_first.then(|| Source::Same(b.args(first)[1]))
        }
        _ => None,
    };
    found.unwrap_or(Source::Computed)
}

/// The answer to `query`, if it will not get any better.
pub(super) fn answer(b: &mut Builder, query: Value) -> Option<Value> {
    let Op::ObjectSize { mode, .. } = b[query].op else { return None };
    let size = bounds::of(b, b[query].args[0], Mode(mode).scope()).exact()?;
    Some(b.body.constant(b.body.word, size as i64))
}

/// Answers all questions as well as they can be, and drops the marks. Returns whether there were any.
pub(crate) fn settle(body: &mut Body, cx: Context) -> bool {
    let flow = body.flow();
    let values = flow.order.iter().flat_map(|&block| &body[block].values).copied();
    let is_concerned = |it: &Value| matches!(body[*it].op, Op::ObjectSize { .. } | Op::Extent(_));
    let (marks, queries): (Vec<_>, Vec<_>) =
        values.filter(is_concerned).partition(|&it| matches!(body[it].op, Op::Extent(_)));
    if !queries.is_empty() {
        let mut blocks = Vec::from_iter(queries.iter().map(|&query| body.home(query)));
        blocks.dedup();
        let mut b = Builder::new(body, cx, Stage::Open);
        let mut tracer = dynamic::Tracer::new(&b, &marks);
        for block in blocks {
            b.rewrite(block, |b, value| match b[value].op {
                Op::ObjectSize { mode, is_dynamic } => {
                    let size =
                        best_answer(b, &mut tracer, b[value].args[0], Mode(mode), is_dynamic);
                    b.forward(value, size);
                }
                _ => b.keep(value),
            });
        }
        tracer.finish(&mut b);
    }
    for &mark in &marks {
        body.forward(mark, body[mark].args[0]);
    }
    body.settle();
    !(marks.is_empty() && queries.is_empty())
}

fn best_answer(
    b: &mut Builder,
    tracer: &mut dynamic::Tracer,
    pointer: Value,
    mode: Mode,
    is_dynamic: bool,
) -> Value {
    let bounds = bounds::of(b, pointer, mode.scope());
    let bound = if mode.wants_least() { bounds.least } else { bounds.most };
    let bound = b.body.constant(b.body.word, bound as i64);
    if is_dynamic && bounds.exact().is_none() {
        tracer.size(b, pointer, mode, bound)
    } else {
        bound
    }
}
