//! Where control can flow in a function, as far as its structure shows: off its end, or into a `case`.

use smallvec::SmallVec;

use super::{call, condition};
use crate::front::ast::{ExprId, ExprKind, Label, StmtId, StmtKind, Switch};
use crate::front::builtins::Builtin;
use crate::front::constant::evaluate;
use crate::front::context::Context;
use crate::front::symbols::SymbolFlags;
use crate::source::Loc;

pub(super) fn completes(cx: &Context, body: StmtId) -> bool {
    Flow::new(cx).statement(body, Arrival::Quietly).is_possible()
}

/// Each statement from which control runs into a `case` with code of its own, and the labels between.
pub(super) fn falls_into_cases(cx: &Context, body: StmtId) -> Vec<(Loc, Vec<Loc>)> {
    let mut flow = Flow::new(cx);
    flow.statement(body, Arrival::Quietly);
    flow.falls
}

/// How control may come to a point.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrival {
    Never,
    /// Only by a jump, or past a `fallthrough` attribute.
    Quietly,
    /// From the statement there.
    After(Loc),
}

impl Arrival {
    fn is_possible(self) -> bool {
        self != Self::Never
    }

    fn quietly(is_possible: bool) -> Self {
        if is_possible { Self::Quietly } else { Self::Never }
    }

    fn after(loc: Loc, is_possible: bool) -> Self {
        if is_possible { Self::After(loc) } else { Self::Never }
    }

    fn or(self, other: Self) -> Self {
        if self == Self::Never || matches!(other, Self::After(_)) { other } else { self }
    }
}

struct Flow<'a, 'b, 'c> {
    cx: &'a Context<'b, 'c>,
    /// For each label, whether a jump that can be reached leads to it.
    reached: Vec<bool>,
    falls: Vec<(Loc, Vec<Loc>)>,
    /// An `if` or a block with variables lies between here and the innermost switch's body. gcc passes
    /// over the cases there.
    is_unwatched: bool,
}

impl<'a, 'b, 'c> Flow<'a, 'b, 'c> {
    fn new(cx: &'a Context<'b, 'c>) -> Self {
        // A `goto` may jump backwards, so it counts wherever it stands.
        let reached = cx.tree.all::<Label>().iter().map(|label| label.name.is_some() && label.used);
        Self { cx, reached: reached.collect(), falls: Vec::new(), is_unwatched: false }
    }

    /// How the end of `statement` is reached, given the `arrival` at its start.
    fn statement(&mut self, statement: StmtId, arrival: Arrival) -> Arrival {
        let (tree, reachable) = (&self.cx.tree, arrival.is_possible());
        let loc = tree[statement].loc;
        let quietly = Arrival::quietly;
        match tree[statement].kind {
            _ if !reachable && !tree[statement].has_label => Arrival::Never,
            StmtKind::Expr(value) if self.is_idle(value) => arrival,
            StmtKind::Expr(value) | StmtKind::Assign { value, .. } => {
                Arrival::after(loc, reachable && self.returns(value))
            }
            StmtKind::Block { .. } if self.is_fallthrough(statement) => quietly(reachable),
            StmtKind::Block { statements, scope } => {
                let is_unwatched = self.is_unwatched || scope.is_some();
                self.watching_unless(is_unwatched, |flow| flow.block(&tree[statements], arrival))
            }
            StmtKind::If { .. } => {
                self.watching_unless(true, |flow| flow.if_chain(statement, arrival))
            }
            StmtKind::While { condition, body, end, .. } => {
                let truth = condition.map_or(Some(true), |test| evaluate::truth(self.cx, test));
                let repeats = self.statement(body, quietly(reachable && truth != Some(false)));
                let ends = (reachable || repeats.is_possible()) && truth != Some(true);
                quietly(self.reached[end.index()]).or(Arrival::after(loc, ends))
            }
            StmtKind::DoWhile { body, condition, next, end } => {
                let tested = self.statement(body, arrival).or(quietly(self.reached[next.index()]));
                quietly(self.reached[end.index()]).or(match evaluate::truth(self.cx, condition) {
                    Some(true) => Arrival::Never,
                    Some(false) => tested,
                    None => Arrival::after(loc, tested.is_possible()),
                })
            }
            StmtKind::Switch(switch) => Arrival::after(
                loc,
                self.watching_unless(false, |flow| flow.switch(tree[switch], reachable)),
            ),
            StmtKind::Label(label) => quietly(reachable || self.reached[label.index()]),
            StmtKind::Goto(label) => {
                self.reached[label.index()] |= reachable;
                Arrival::Never
            }
            StmtKind::ComputedGoto(_) | StmtKind::Return(_) => Arrival::Never,
            _ => Arrival::after(loc, reachable),
        }
    }

    fn watching_unless<T>(&mut self, is_unwatched: bool, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_unwatched, is_unwatched);
        let result = walk(self);
        self.is_unwatched = outer;
        result
    }

    fn block(&mut self, statements: &[StmtId], mut arrival: Arrival) -> Arrival {
        for (index, &statement) in statements.iter().enumerate() {
            if let (Arrival::After(code), StmtKind::Label(_)) =
                (arrival, self.cx.tree[statement].kind)
                && !self.is_unwatched
            {
                self.falls
                    .extend(self.case_labels(&statements[index..]).map(|labels| (code, labels)));
            }
            arrival = self.statement(statement, arrival);
        }
        arrival
    }

    /// The labels that `statements` start with, if a `case` is among them and more than a jump follows.
    fn case_labels(&self, statements: &[StmtId]) -> Option<Vec<Loc>> {
        let (tree, mut labels, mut has_case) = (&self.cx.tree, Vec::new(), false);
        let mut open = vec![statements.iter()];
        while let Some(rest) = open.last_mut() {
            match rest.next().map(|&statement| tree[statement].kind) {
                None => _ = open.pop(),
                Some(StmtKind::Label(label)) => {
                    has_case |= tree[label].name.is_none();
                    labels.push(tree[label].loc);
                }
                Some(StmtKind::Block { statements, .. }) => open.push(tree[statements].iter()),
                Some(StmtKind::Expr(value)) if self.is_idle(value) => {}
                Some(StmtKind::DoWhile { body, .. })
                    if let StmtKind::Block { statements, .. } = tree[body].kind =>
                {
                    open.push(tree[statements].iter())
                }
                Some(StmtKind::Goto(_) | StmtKind::Return(None)) => return None,
                // gcc starts such a loop with a jump to its test.
                Some(StmtKind::While { condition: Some(_), .. }) => return None,
                Some(_) => return has_case.then_some(labels),
            }
        }
        None
    }

    fn is_fallthrough(&self, statement: StmtId) -> bool {
        self.cx.body.fallthroughs.binary_search(&statement.index()).is_ok()
    }

    /// Whether an expression statement makes no code, as `(void)unused;` does.
    fn is_idle(&self, value: ExprId) -> bool {
        let (tree, mut waiting) = (&self.cx.tree, SmallVec::<[_; 8]>::from_slice(&[value]));
        while let Some(value) = waiting.pop() {
            match tree[value].kind {
                _ if tree[value].ty.is_volatile() => return false,
                ExprKind::Constant(_) | ExprKind::Wide(_) | ExprKind::String(_) => {}
                ExprKind::Local(_) | ExprKind::Global(_) => {}
                ExprKind::Convert(inner)
                | ExprKind::Load(inner)
                | ExprKind::Address(inner)
                | ExprKind::Deref(inner)
                | ExprKind::Not(inner)
                | ExprKind::Member { base: inner, .. }
                | ExprKind::Unary { operand: inner, .. } => waiting.push(inner),
                ExprKind::Binary { left, right, .. }
                | ExprKind::Compare { left, right, .. }
                | ExprKind::Comma { left, right }
                | ExprKind::Offset { pointer: left, index: right, .. } => {
                    waiting.extend([left, right])
                }
                ExprKind::Conditional { condition, then, otherwise } => {
                    let truth = condition::known(self.cx, condition);
                    waiting.push(condition);
                    waiting.extend((truth != Some(false)).then_some(then));
                    waiting.extend((truth != Some(true)).then_some(otherwise));
                }
                ExprKind::Statements { block, value }
                    if let StmtKind::Block { statements, .. } = tree[block].kind
                        && statements.is_empty() =>
                {
                    waiting.extend(value)
                }
                _ => return false,
            }
        }
        true
    }

    fn if_chain(&mut self, mut statement: StmtId, mut arrival: Arrival) -> Arrival {
        let mut end = Arrival::Never;
        while let StmtKind::If { condition, then, otherwise } = self.cx.tree[statement].kind {
            let truth = settled(self.cx, condition);
            let tested = match truth {
                None => Arrival::after(self.cx.tree[statement].loc, arrival.is_possible()),
                Some(_) => arrival,
            };
            let unless = |never| if truth == Some(never) { Arrival::Never } else { tested };
            end = end.or(self.statement(then, unless(false)));
            arrival = unless(true);
            let Some(otherwise) = otherwise else { return end.or(arrival) };
            statement = otherwise;
        }
        self.statement(statement, arrival).or(end)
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
        let end = match self.cx.tree[switch.body].kind {
            StmtKind::Block { statements, .. } => {
                self.block(&self.cx.tree[statements], Arrival::Never)
            }
            _ => self.statement(switch.body, Arrival::Never),
        };
        end.is_possible() || self.reached[switch.end.index()]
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
                    return self.statement(block, Arrival::Quietly).is_possible()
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

/// Whether a condition holds, if its last operand settles that, as in `busy() || 1`.
fn settled(cx: &Context, test: ExprId) -> Option<bool> {
    match cx.tree[test].kind {
        ExprKind::Or { right, .. } => condition::known(cx, right).filter(|&holds| holds),
        ExprKind::And { right, .. } => condition::known(cx, right).filter(|&holds| !holds),
        ExprKind::Comma { right, .. } => condition::known(cx, right),
        _ => evaluate::truth(cx, test),
    }
}
