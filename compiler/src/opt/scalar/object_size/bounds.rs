//! The least and the most bytes that a pointer has before it, over all the ways that it may have come.

use smallvec::SmallVec;

use super::{Scope, Source, source};
use crate::ir::BinaryOp;
use crate::ssa::{Builder, Op, Value};

/// How many values are followed for one question.
const MAX_STEPS: u32 = 200;

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) least: u64,
    pub(super) most: u64,
}

impl Bounds {
    const UNKNOWN: Self = Self { least: 0, most: u64::MAX };
    /// Those of a null pointer, which add nothing to any others.
    const NONE: Self = Self { least: u64::MAX, most: 0 };

    fn exactly(size: u64) -> Self {
        Self { least: size, most: size }
    }

    fn or(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    fn or_unknown(self) -> Self {
        if self.least > self.most { Self::UNKNOWN } else { self }
    }

    pub(super) fn exact(self) -> Option<u64> {
        (self.least == self.most).then_some(self.most)
    }
}

pub(super) fn of(b: &Builder, pointer: Value, scope: Scope) -> Bounds {
    Search { b, steps: MAX_STEPS, open: SmallVec::new() }.measure(pointer, 0, scope).or_unknown()
}

struct Search<'a, 'body> {
    b: &'a Builder<'body>,
    steps: u32,
    /// The phis that are being measured, and how.
    open: SmallVec<[(Value, Scope, i64); 8]>,
}

impl Search<'_, '_> {
    /// The bounds of `pointer + offset`.
    fn measure(&mut self, pointer: Value, offset: i64, scope: Scope) -> Bounds {
        let Some(steps) = self.steps.checked_sub(1) else { return Bounds::UNKNOWN };
        self.steps = steps;
        match (source(self.b, pointer), u64::try_from(offset)) {
            (Source::Fixed(size), Ok(offset)) => Bounds::exactly(size.saturating_sub(offset)),
            // In a loop, it may have moved on into the object.
            (Source::Fixed(_), Err(_)) if self.open.is_empty() => Bounds::exactly(0),
            (Source::Fixed(_) | Source::Sized(_), _) => Bounds::UNKNOWN,
            (Source::Member(Some(size), start), Ok(within)) if scope == Scope::Member => {
                // The object is a question of its own, in which no loop is open yet.
                let outer = std::mem::take(&mut self.open);
                let whole = self.measure(start, offset, Scope::Object).or_unknown();
                self.open = outer;
                let rest = size.saturating_sub(within);
                let least = if whole.most == u64::MAX { rest } else { rest.min(whole.least) };
                Bounds { least, most: rest.min(whole.most) }
            }
            (Source::Member(_, start), _) => self.measure(start, offset, Scope::Object),
            (Source::Same(other), _) => self.measure(other, offset, scope),
            (Source::Computed, _) => self.computed(pointer, offset, scope),
        }
    }

    fn computed(&mut self, pointer: Value, offset: i64, scope: Scope) -> Bounds {
        let (b, args) = (self.b, self.b.args(pointer));
        match b[pointer].op {
            Op::Undefined => Bounds::NONE,
            Op::Constant if b.bits(pointer) == Some(0) => Bounds::NONE,
            Op::Binary(BinaryOp::Add)
                if let Some(offset) = b.bits(args[1]).and_then(|it| it.checked_add(offset)) =>
            {
                self.measure(args[0], offset, scope)
            }
            Op::Select => {
                self.measure(args[1], offset, scope).or(self.measure(args[2], offset, scope))
            }
            Op::Phi => match self.open.iter().find(|it| (it.0, it.1) == (pointer, scope)) {
                Some(&(.., first)) if offset == first => Bounds::NONE,
                // Each round of the loop leaves less.
                Some(&(.., first)) if offset > first => Bounds::exactly(0),
                None if args.len() <= self.steps as usize => {
                    self.open.push((pointer, scope, offset));
                    let all = args
                        .iter()
                        .fold(Bounds::NONE, |all, &arg| all.or(self.measure(arg, offset, scope)));
                    self.open.pop();
                    all
                }
                _ => Bounds::UNKNOWN,
            },
            _ => Bounds::UNKNOWN,
        }
    }
}
