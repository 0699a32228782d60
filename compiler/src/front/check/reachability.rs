//! Whether control can run off the end of a function, as far as its structure shows.

use super::call;
use crate::front::ast::{ExprId, ExprKind, Label, StmtId, StmtKind, Switch};
use crate::front::builtins::Builtin;
use crate::front::constant::evaluate;
use crate::front::context::Context;
use crate::front::symbols::SymbolFlags;

pub(super) fn completes(cx: &Context, body: StmtId) -> bool {
    // A `goto` may jump backwards, so it counts wherever it stands.
    let reached = cx.tree.all::<Label>().iter().map(|label| label.name.is_some() && label.used);
    Flow { cx, reached: reached.collect() }.statement(body, true)
}

struct Flow<'a, 'b, 'c> {
    cx: &'a Context<'b, 'c>,
    /// For each label, whether a jump that can be reached leads to it.
    reached: Vec<bool>,
}

impl Flow<'_, '_, '_> {
    /// Whether the end of `statement` can be reached. Its start is `reachable` or not.
    fn statement(&mut self, statement: StmtId, reachable: bool) -> bool {
        let tree = &self.cx.tree;
        match tree[statement].kind {
            _ if !reachable && !tree[statement].has_label => false,
            StmtKind::Expr(value) | StmtKind::Assign { value, .. } => {
                reachable && self.returns(value)
            }
            StmtKind::Block { statements, .. } => tree[statements]
                .iter()
                .fold(reachable, |reachable, &next| self.statement(next, reachable)),
            StmtKind::If { .. } => self.if_chain(statement, reachable),
            StmtKind::While { condition, body, end, .. } => {
                let truth = condition.map_or(Some(true), |test| evaluate::truth(self.cx, test));
                let repeats = self.statement(body, reachable && truth != Some(false));
                self.reached[end.index()] || ((reachable || repeats) && truth != Some(true))
            }
            StmtKind::DoWhile { body, condition, next, end } => {
                let is_tested = self.statement(body, reachable) || self.reached[next.index()];
                self.reached[end.index()]
                    || (is_tested && evaluate::truth(self.cx, condition) != Some(true))
            }
            StmtKind::Switch(switch) => self.switch(tree[switch], reachable),
            StmtKind::Label(label) => reachable || self.reached[label.index()],
            StmtKind::Goto(label) => {
                self.reached[label.index()] |= reachable;
                false
            }
            StmtKind::ComputedGoto(_) | StmtKind::Return(_) => false,
            _ => reachable,
        }
    }

    fn if_chain(&mut self, mut statement: StmtId, mut reachable: bool) -> bool {
        let mut completes = false;
        while let StmtKind::If { condition, then, otherwise } = self.cx.tree[statement].kind {
            let truth = evaluate::truth(self.cx, condition);
            completes |= self.statement(then, reachable && truth != Some(false));
            reachable &= truth != Some(true);
            let Some(otherwise) = otherwise else { return completes || reachable };
            statement = otherwise;
        }
        self.statement(statement, reachable) || completes
    }

    fn switch(&mut self, switch: Switch, reachable: bool) -> bool {
        let (known, cases) =
            (evaluate::integer(self.cx, switch.value), self.cx.tree[switch.cases].iter());
        let mut is_matched = false;
        for case in
            cases.filter(|case| known.is_none_or(|value| (case.low..=case.high).contains(&value)))
        {
            self.reached[case.label.index()] |= reachable;
            is_matched = known.is_some();
        }
        self.reached[switch.default.unwrap_or(switch.end).index()] |= reachable && !is_matched;
        self.statement(switch.body, false) || self.reached[switch.end.index()]
    }

    /// Whether evaluating `value` may come to an end.
    fn returns(&mut self, mut value: ExprId) -> bool {
        let cx = self.cx;
        loop {
            value = match cx.tree[value].kind {
                ExprKind::Call { callee, .. } => {
                    return match call::direct_callee(cx, callee) {
                        Some(function) => !cx.symbols[function].is(SymbolFlags::NORETURN),
                        None => cx
                            .types
                            .pointee(cx.ty(callee))
                            .is_none_or(|ty| !cx.noreturn_types.contains(&ty)),
                    };
                }
                ExprKind::Builtin { builtin, .. } => {
                    return !matches!(
                        builtin,
                        Builtin::Unreachable | Builtin::Trap | Builtin::Longjmp
                    );
                }
                ExprKind::Statements { block, value } => {
                    return self.statement(block, true)
                        && value.is_none_or(|value| self.returns(value));
                }
                ExprKind::Convert(operand) | ExprKind::Assign { value: operand, .. } => operand,
                ExprKind::Comma { left, right } if self.returns(right) => left,
                ExprKind::Comma { .. } => return false,
                ExprKind::Conditional { condition, then, otherwise } => {
                    match evaluate::truth(cx, condition) {
                        Some(true) => then,
                        None if self.returns(then) => return true,
                        _ => otherwise,
                    }
                }
                _ => return true,
            };
        }
    }
}
