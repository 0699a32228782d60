//! Conditions, which become branches rather than numbers wherever they can.

use super::*;
use crate::front::ast::CompareOp;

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
    /// `__builtin_expect` says that this outcome is the usual one.
    is_expected: bool,
}

impl Walker<'_, '_> {
    /// Jumps to `target` when the condition has the given outcome, and else goes on.
    pub(super) fn branch(&mut self, condition: ExprId, when: When, target: ir::Label) {
        let Essence { condition, when, is_expected } = self.essence(condition, when);
        match self.tree[condition].kind {
            ExprKind::And { .. } => self.short_circuit(condition, When::False, when, target),
            ExprKind::Or { .. } => self.short_circuit(condition, When::True, when, target),
            _ => {
                let test = self.test(condition);
                self.emit.branch(when.apply(test), target);
            }
        }
        if is_expected {
            self.emit.ir.push(ir::Inst::Cold);
        }
    }

    /// Strips what does not change a condition's truth, or only inverts it.
    fn essence(&mut self, mut condition: ExprId, mut when: When) -> Essence {
        let mut is_expected = false;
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
                    self.tree[arguments][1..].iter().for_each(|&hint| self.effects(hint));
                    if let ExprKind::Constant(expected) = self.tree[self.tree[arguments][1]].kind {
                        is_expected = (expected != 0) == (when == When::True);
                    }
                    (self.tree[arguments][0], when)
                }
                _ => return Essence { condition, when, is_expected },
            };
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
