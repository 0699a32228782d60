//! Statements and jumps.
//!
//! A statement that control cannot reach is skipped unless it holds a label, so a branch that a
//! constant rules out leaves no reference behind. Loops are tested at the bottom.

use super::condition::When;
use super::{Inlined, Walker};
use crate::front::ast::{
    self, CompareOp, Expr, ExprId, ExprKind, LabelId, LocalId, ScopeId, Stmt, StmtId, StmtKind,
    Switch,
};
use crate::front::lower::emit::{Typed, Value};
use crate::front::types::Type;
use crate::ir::{self, Inst};

impl Walker<'_, '_> {
    pub(super) fn statement(&mut self, id: StmtId) {
        let Stmt { kind, loc, .. } = self.tree[id];
        if !self.may_run(id) {
            if let StmtKind::Allocate { local, .. } | StmtKind::Guard(local) = kind {
                self.enter_guard(local);
            }
            return;
        }
        self.emit.loc = loc;
        self.mark_statement(kind, loc);
        let mark = self.emit.ir.mark_slots();
        match kind {
            StmtKind::Expr(expr) => self.effects(expr),
            StmtKind::Block { statements, scope } => {
                self.block(&self.tree[statements], scope, None);
            }
            StmtKind::Assign { local, value } => self.initialize_with(local, value),
            StmtKind::Initialize { local, initializer } => {
                self.initialize(local, initializer);
            }
            StmtKind::Allocate { local, size } => {
                self.allocate(local, size);
                self.enter_guard(local);
            }
            StmtKind::Guard(local) => self.enter_guard(local),
            StmtKind::If { .. } => self.if_chain(id),
            StmtKind::While { condition, step, body, next, end } => {
                self.while_loop(condition, body, next, step);
                self.join(end);
            }
            StmtKind::DoWhile { body, condition, next, end } => {
                self.do_loop(body, next, condition);
                self.join(end);
            }
            StmtKind::Switch(switch) => self.switch(self.tree[switch]),
            StmtKind::Label(label) => self.define_label(label),
            StmtKind::Goto(label) => {
                let target = self.label(label);
                self.jump_past_guards(target, self.tree[label].guard);
            }
            StmtKind::ComputedGoto(pointer) => {
                let target = self.value(pointer).scalar();
                self.emit.ir.push(Inst::IndirectJump { target });
            }
            StmtKind::Return(value) => self.return_statement(value),
            StmtKind::Asm(asm) => self.asm(self.tree[asm]),
        }
        self.emit.ir.release_slots(mark);
    }

    fn may_run(&self, id: StmtId) -> bool {
        self.emit.ir.is_reachable() || self.tree[id].has_label
    }

    /// Runs a block, and evaluates `value` just before its scope ends. The caller releases its slots.
    pub(super) fn block(
        &mut self,
        statements: &[StmtId],
        scope: Option<ScopeId>,
        value: Option<ExprId>,
    ) -> Value {
        let (outer, outer_scope) = (self.frame.guard, self.site.scope);
        if let Some(scope) = scope {
            self.enter_scope(scope);
        }
        for &statement in statements {
            self.statement(statement);
        }
        let value = value.map_or(Value::Void, |value| {
            self.mark_line(self.tree[value].span.0);
            self.value_past_guards(value, outer)
        });
        self.close_guards(outer);
        self.site.scope = outer_scope;
        value
    }

    /// A value that stays as it is while the guards within `outer` are left.
    fn value_past_guards(&mut self, expr: ExprId, outer: Option<LocalId>) -> Value {
        let typed = self.typed(expr);
        if self.frame.guard == outer { typed.value } else { self.emit.detach(typed) }
    }

    fn if_chain(&mut self, first: StmtId) {
        let end = self.emit.ir.new_label();
        let mut next = Some(first);
        while let Some(id) = next.filter(|&id| self.may_run(id)) {
            let StmtKind::If { condition, then, otherwise } = self.tree[id].kind else {
                self.statement(id);
                break;
            };
            self.emit.loc = self.tree[id].loc;
            self.mark_line(self.tree[condition].span.0);
            next = otherwise;
            // A debugger must be able to stop at an unoptimised jump, which takes an instruction.
            if self.emit.cx.settings.optimizes()
                && let Some(target) = self.plain_jump(then)
            {
                self.branch(condition, When::True, target);
                continue;
            }
            let skip = if next.is_some() { self.emit.ir.new_label() } else { end };
            self.branch(condition, When::False, skip);
            self.statement(then);
            if next.is_some() {
                self.emit.ir.jump(end);
                self.emit.ir.join(skip);
            }
        }
        self.emit.ir.join(end);
    }

    /// The target of a statement that does nothing but jump.
    fn plain_jump(&mut self, id: StmtId) -> Option<ir::Label> {
        match self.tree[id].kind {
            StmtKind::Goto(label) if self.tree[label].guard == self.frame.guard => {
                Some(self.label(label))
            }
            StmtKind::Block { statements, scope: None } if statements.len() == 1 => {
                self.plain_jump(self.tree[statements][0])
            }
            _ => None,
        }
    }

    /// The value of a condition that is an integer constant.
    fn constant_truth(&self, condition: ExprId) -> Option<bool> {
        match self.tree[condition] {
            Expr { kind: ExprKind::Constant(bits), ty, .. } if self.emit.types.is_integer(ty) => {
                Some(bits != 0)
            }
            _ => None,
        }
    }

    fn while_loop(
        &mut self,
        condition: Option<ExprId>,
        body: StmtId,
        next: LabelId,
        step: Option<ExprId>,
    ) {
        let condition = condition.filter(|&condition| self.constant_truth(condition) != Some(true));
        let (top, test) = (self.emit.ir.new_label(), self.emit.ir.new_label());
        let keyword = self.site.loc;
        if condition.is_some() {
            self.emit.ir.jump(test);
        }
        if condition.is_none_or(|condition| self.constant_truth(condition).is_none()) {
            self.emit.ir.place(top);
        }
        self.statement(body);
        self.join(next);
        if let Some(step) = step {
            self.mark_line(self.tree[step].span.0);
            self.effects(step);
        }
        self.emit.ir.join(test);
        self.mark_line(condition.map_or(keyword, |condition| self.tree[condition].span.0));
        match condition {
            Some(condition) => self.repeat_while(condition, top),
            None => self.emit.ir.jump(top),
        }
    }

    fn do_loop(&mut self, body: StmtId, next: LabelId, condition: ExprId) {
        let top = self.emit.ir.new_label();
        if self.constant_truth(condition) != Some(false) {
            self.emit.ir.place(top);
        }
        self.statement(body);
        self.join(next);
        self.mark_line(self.tree[condition].span.0);
        self.repeat_while(condition, top);
    }

    fn switch(&mut self, switch: Switch) {
        let (value, cases) = (self.typed(switch.value), &self.tree[switch.cases]);
        let default = self.label(switch.default.unwrap_or(switch.end));
        match self.emit.repr(value.ty).register() {
            Some(ty) => {
                let lowered = |case: &ast::Case| ir::Case {
                    low: case.low as i64,
                    high: case.high as i64,
                    target: self.label(case.label),
                };
                let cases = cases.iter().map(lowered).collect();
                self.emit.ir.switch(ty, value.value.scalar(), cases, default);
            }
            None => self.search_cases(value, cases, default),
        }
        self.statement(switch.body);
        self.join(switch.end);
    }

    /// A binary search for a value that is too wide for the IR's switch.
    fn search_cases(&mut self, value: Typed, cases: &[ast::Case], default: ir::Label) {
        let (below, [case, above @ ..]) = cases.split_at(cases.len() / 2) else {
            return self.emit.ir.jump(default);
        };
        let (lower, target) = (self.emit.ir.new_label(), self.label(case.label));
        for (op, bound, target) in
            [(CompareOp::Less, case.low, lower), (CompareOp::LessEqual, case.high, target)]
        {
            let bound = self.emit.constant(value.ty, bound as u128);
            let test = self.emit.compare(op, value.ty, value.value, bound);
            self.emit.branch(test, target);
        }
        self.search_cases(value, above, default);
        self.emit.ir.join(lower);
        self.search_cases(value, below, default);
    }

    pub(super) fn label(&mut self, label: LabelId) -> ir::Label {
        *self.stacks.labels[self.frame.first_label + label.index()]
            .lowered
            .get_or_insert_with(|| self.emit.ir.new_label())
    }

    /// Places a label that only earlier code jumps to.
    fn join(&mut self, label: LabelId) {
        if let Some(label) = self.stacks.labels[self.frame.first_label + label.index()].lowered {
            self.emit.ir.join(label);
        }
    }

    fn define_label(&mut self, id: LabelId) {
        let ast::Label { name, used, symbol, is_cold, .. } = self.tree[id];
        if name.is_none() || !used {
            return self.join(id);
        }
        let label = self.label(id);
        if symbol.is_some() {
            self.emit.ir.expose_label(label, symbol);
        }
        self.emit.ir.place(label);
        if is_cold {
            self.emit.ir.push(Inst::Cold);
        }
        self.stacks.labels[self.frame.first_label + id.index()].is_defined = true;
    }

    /// Gives an address to the labels that need one although their expressions are never evaluated.
    pub(super) fn define_skipped_labels(&mut self) {
        for (index, label) in self.tree.all::<ast::Label>().iter().enumerate() {
            if label.address_taken && !self.stacks.labels[index].is_defined {
                self.define_label(LabelId::from_index(index));
                self.emit.ir.push(Inst::Trap);
            }
        }
    }

    fn return_statement(&mut self, value: Option<ExprId>) {
        if let Some(Inlined { result, end, .. }) = self.frame.inlined {
            if let Some(value) = value {
                let value = self.typed(value);
                self.emit.set_merged(result, value);
            }
            return self.jump_past_guards(end, None);
        }
        let result = match value {
            Some(value) => self.result(value).typed(self.tree[value].ty),
            None => Value::Void.typed(Type::VOID),
        };
        self.return_past_guards(result);
    }

    /// The value to return, which is [`Value::Void`] if a call has put it in place already.
    fn result(&mut self, expr: ExprId) -> Value {
        if let ExprKind::Call { .. } = self.tree[expr].kind
            && let Some(address) = self.emit.result_address()
        {
            let value = self.call(expr, Some(address));
            self.emit.store_at(address, value.typed(self.tree[expr].ty));
            return Value::Void;
        }
        self.value_past_guards(expr, None)
    }
}
