//! Conditions, which become branches rather than numbers wherever they can.

use super::Walker;
use crate::front::ast::{CompareOp, ExprId, ExprKind};
use crate::front::builtins::Builtin;
use crate::front::lower::emit::{Repr, Test, Value};
use crate::front::types::Type;
use crate::ir::{self, Inst, Operand};

/// The outcome of a condition for which a branch is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum When {
    True,
    False,
}

impl When {
    fn opposite(self) -> Self {
        if self == Self::True { Self::False } else { Self::True }
    }

    fn apply(self, test: Test) -> Test {
        if self == Self::True { test } else { test.negated() }
    }
}

/// A condition's core, and the outcome of it that is asked about.
struct Essence {
    condition: ExprId,
    when: When,
    /// Whether this outcome is the usual one or the rare one, if `__builtin_expect` says so.
    is_expected: Option<bool>,
}

impl Walker<'_, '_> {
    /// Jumps to `target` when the condition has the given outcome, and else goes on.
    pub(super) fn branch(&mut self, condition: ExprId, when: When, target: ir::Label) {
        let essence = self.essence(condition, when);
        self.branch_on(essence, target);
    }

    /// Jumps to the `top` of a loop while its condition holds.
    pub(super) fn repeat_while(&mut self, condition: ExprId, top: ir::Label) {
        let essence = self.essence(condition, When::True);
        // However long a loop runs, what follows it is no rarer than what came before.
        let is_expected = essence.is_expected.filter(|&is_expected| !is_expected);
        self.branch_on(Essence { is_expected, ..essence }, top);
    }

    #[inline]
    fn branch_on(&mut self, essence: Essence, target: ir::Label) {
        let Essence { condition, when, is_expected } = essence;
        match is_expected {
            None => self.branch_plainly(condition, when, target),
            Some(true) => self.branch_mostly(condition, when, target),
            // Other ways may lead to the target, so the rare one gets a block of its own.
            Some(false) => {
                let usual = self.emit.ir.new_label();
                self.branch_mostly(condition, when.opposite(), usual);
                self.emit.ir.jump(target);
                self.emit.ir.join(usual);
            }
        }
    }

    fn branch_mostly(&mut self, condition: ExprId, when: When, target: ir::Label) {
        let start = self.emit.ir.checkpoint();
        self.branch_plainly(condition, when, target);
        // A constant condition leaves no choice, and so nothing that is rare.
        if self.emit.ir.has_branched_since(&start) {
            self.emit.ir.push(Inst::Cold);
        }
    }

    #[inline]
    fn branch_plainly(&mut self, condition: ExprId, when: When, target: ir::Label) {
        match self.tree[condition].kind {
            ExprKind::And { .. } => self.short_circuit(condition, When::False, when, target),
            ExprKind::Or { .. } => self.short_circuit(condition, When::True, when, target),
            _ => {
                let test = self.test(condition);
                self.emit.branch(when.apply(test), target);
            }
        }
    }

    /// Strips what does not change a condition's truth, or only inverts it.
    fn essence(&mut self, mut condition: ExprId, mut when: When) -> Essence {
        let mut is_expected = None;
        loop {
            (condition, when) = match self.tree[condition].kind {
                ExprKind::Not(operand) => (operand, when.opposite()),
                ExprKind::Compare { op: CompareOp::NotEqual, left, right }
                    if self.is_zero(right) =>
                {
                    (left, when)
                }
                ExprKind::Compare { op: CompareOp::Equal, left, right } if self.is_zero(right) => {
                    (left, when.opposite())
                }
                ExprKind::Convert(operand)
                    if self.keeps_truth(self.tree[operand].ty, self.tree[condition].ty) =>
                {
                    (operand, when)
                }
                ExprKind::Builtin { builtin: Builtin::Expect, arguments } => {
                    let hints = &self.tree[arguments][1..];
                    hints.iter().for_each(|&hint| self.effects(hint));
                    is_expected = is_expected.or(self.usual_outcome(hints).map(|it| it == when));
                    (self.tree[arguments][0], when)
                }
                _ => return Essence { condition, when, is_expected },
            };
        }
    }

    /// What the later arguments of `__builtin_expect` say about the truth of the first.
    fn usual_outcome(&self, hints: &[ExprId]) -> Option<When> {
        /// The probability that gcc gives to a plain expectation.
        const USUAL: f64 = 0.9;
        let constant = |&hint: &ExprId| match self.tree[hint].kind {
            ExprKind::Constant(bits) if self.emit.cx.settings.optimizes() => Some(bits),
            _ => None,
        };
        let outcome = if constant(&hints[0])? == 0 { When::False } else { When::True };
        match hints.get(1).map_or(Some(USUAL), |it| constant(it).map(f64::from_bits))? {
            USUAL.. => Some(outcome),
            probability if 1.0 - probability >= USUAL => Some(outcome.opposite()),
            _ => None,
        }
    }

    fn is_zero(&self, expr: ExprId) -> bool {
        matches!(self.tree[expr].kind, ExprKind::Constant(0))
    }

    fn keeps_truth(&self, from: Type, to: Type) -> bool {
        match (self.emit.repr(from), self.emit.repr(to)) {
            (Repr::Integer(from), Repr::Integer(to)) if from.bits <= to.bits => true,
            _ => self.emit.is_bool(to),
        }
    }

    /// Branches on a chain of `&&` or of `||`, which any operand with the outcome `decisive` settles.
    fn short_circuit(&mut self, chain: ExprId, decisive: When, when: When, target: ir::Label) {
        let base = self.stacks.spine.len();
        let mut first = chain;
        while let (ExprKind::And { left, right }, When::False)
        | (ExprKind::Or { left, right }, When::True) = (self.tree[first].kind, decisive)
        {
            self.stacks.spine.push(right);
            first = left;
        }
        let settled = if when == decisive { target } else { self.emit.ir.new_label() };
        let mut operand = first;
        while let Some(next) = self.pop_spine(base) {
            self.branch(operand, decisive, settled);
            operand = next;
        }
        self.branch(operand, when, target);
        if settled != target {
            self.emit.ir.join(settled);
        }
    }

    fn test(&mut self, condition: ExprId) -> Test {
        if let ExprKind::Compare { op, left, right } = self.tree[condition].kind {
            let (left, right) = (self.typed(left), self.value(right));
            return self.emit.compare(op, left.ty, left.value, right);
        }
        let value = self.typed(condition);
        self.emit.truth(value)
    }

    /// The `int` that `!`, `&&` or `||` gives.
    pub(super) fn truth_value(&mut self, expr: ExprId) -> Operand {
        let Essence { condition, when, .. } = self.essence(expr, When::True);
        if !matches!(self.tree[condition].kind, ExprKind::And { .. } | ExprKind::Or { .. }) {
            let test = self.test(condition);
            return self.emit.materialize(when.apply(test));
        }
        let (fails, end) = (self.emit.ir.new_label(), self.emit.ir.new_label());
        self.branch(condition, when.opposite(), fails);
        if !self.emit.ir.is_targeted(fails) {
            return Operand::ONE;
        }
        if !self.emit.ir.is_reachable() {
            self.emit.ir.join(fails);
            return Operand::ZERO;
        }
        let result = self.emit.ir.new_reg(ir::Type::I32);
        self.emit.ir.copy(result, Operand::ONE);
        self.emit.ir.jump(end);
        self.emit.ir.join(fails);
        self.emit.ir.copy(result, Operand::ZERO);
        self.emit.ir.join(end);
        result.into()
    }

    /// Evaluates `&&` or `||` for the effects of its operands.
    pub(super) fn logical_effects(&mut self, left: ExprId, decisive: When, right: ExprId) {
        let end = self.emit.ir.new_label();
        self.branch(left, decisive, end);
        self.effects(right);
        self.emit.ir.join(end);
    }

    /// A chain of `?:` whose arms have the type `ty`, as `arm` evaluates them.
    pub(super) fn conditional(
        &mut self,
        mut expr: ExprId,
        ty: Type,
        arm: fn(&mut Self, ExprId) -> Value,
    ) -> Value {
        let (mut merged, end) = (None, self.emit.ir.new_label());
        while let ExprKind::Conditional { condition, then, otherwise } = self.tree[expr].kind {
            let skip = self.emit.ir.new_label();
            self.branch(condition, When::False, skip);
            if !self.emit.ir.is_targeted(skip) {
                expr = then;
                continue;
            }
            if self.emit.ir.is_reachable() {
                let value = arm(self, then).typed(ty);
                let merged = *merged.get_or_insert_with(|| self.emit.new_merged(ty));
                self.emit.set_merged(merged, value);
                self.emit.ir.jump(end);
            }
            self.emit.ir.join(skip);
            expr = otherwise;
        }
        let last = arm(self, expr);
        let Some(merged) = merged else { return last };
        self.emit.set_merged(merged, last.typed(ty));
        self.emit.ir.join(end);
        merged
    }
}
