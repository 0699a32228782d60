//! Builds a function's statements, and checks the rules about where jumps may go (C11 6.8).

use rustc_hash::FxHashMap;

use super::assign::{self, Purpose};
use super::{convert, lint, pedantic};
use crate::diagnostics::Warning;
use crate::front::ast::{
    Case, ExprId, ExprKind, Label, LabelId, LocalId, Scope, Stmt, StmtId, StmtKind, Switch,
};
use crate::front::constant::evaluate;
use crate::front::context::{Context, error, reject, warning};
use crate::front::symbols::SymbolId;
use crate::front::types::{Calling, Kind, Type};
use crate::source::{Loc, Name, Standard};

/// Where `break`, `continue` and `case` lead at the moment.
#[derive(Clone, Copy, Default)]
pub(in crate::front) struct Targets {
    pub(in crate::front) break_to: Option<LabelId>,
    pub(in crate::front) continue_to: Option<LabelId>,
    switch: Option<OpenSwitch>,
}

#[derive(Clone, Copy)]
struct OpenSwitch {
    value: ExprId,
    first_case: usize,
    default: Option<LabelId>,
    barrier: Option<usize>,
}

/// A stretch of code that no jump may enter from outside.
struct Barrier {
    loc: Loc,
    what: &'static str,
    outer: Option<usize>,
    /// The last barrier inside it, once it is closed; barriers are numbered as they open.
    last_inner: usize,
}

/// The state of the function being read.
#[derive(Default)]
pub(in crate::front) struct Body {
    pub(in crate::front) function: Option<SymbolId>,
    pub(in crate::front) targets: Targets,
    pub(in crate::front) has_addressed_label_in_expression: bool,
    /// The empty statements that stand for `fallthrough` attributes, in ascending order.
    pub(super) fallthroughs: Vec<usize>,
    /// What the open blocks hold so far.
    statements: Vec<StmtId>,
    locals: Vec<LocalId>,
    statics: Vec<SymbolId>,
    cases: Vec<Case>,
    guard: Option<LocalId>,
    labels_placed: u32,
    /// The bound label names, each with what it shadows: first those of the whole function, and then
    /// those of `__label__`.
    function_labels: Vec<Name>,
    local_labels: Vec<(Name, u32)>,
    barriers: Vec<Barrier>,
    barrier: Option<usize>,
    /// The labels that lie within a barrier, and every `goto`, each with its innermost barrier.
    enclosed_labels: FxHashMap<usize, usize>,
    jumps: Vec<(LabelId, Loc, Option<usize>)>,
}

/// The start of a statement.
#[derive(Clone, Copy)]
pub(in crate::front) struct Start {
    pub(in crate::front) loc: Loc,
    statements: u32,
    labels_placed: u32,
}

/// The state to return to at the end of a block.
#[derive(Clone, Copy)]
pub(in crate::front) struct OpenBlock {
    start: Start,
    scope_depth: usize,
    locals: usize,
    statics: usize,
    local_labels: usize,
    guard: Option<LocalId>,
    barrier: Option<usize>,
}

impl Body {
    /// Forgets the last external declaration.
    pub(in crate::front) fn clear(&mut self) {
        self.locals.clear();
        self.fallthroughs.clear();
        self.statements.clear();
    }

    pub(in crate::front) fn add_local(&mut self, local: LocalId) {
        self.locals.push(local);
    }

    pub(in crate::front) fn add_static(&mut self, symbol: SymbolId) {
        self.statics.push(symbol);
    }

    pub(in crate::front) fn start(&self, loc: Loc) -> Start {
        Start { loc, statements: self.statements.len() as u32, labels_placed: self.labels_placed }
    }

    /// Opens a barrier, `what`, that lasts to the end of the block.
    pub(in crate::front) fn raise_barrier(&mut self, loc: Loc, what: &'static str) {
        self.barriers.push(Barrier { loc, what, outer: self.barrier, last_inner: usize::MAX });
        self.barrier = Some(self.barriers.len() - 1);
    }

    /// Takes back the statement that was added last.
    pub(in crate::front) fn pop(&mut self) -> Option<StmtId> {
        self.statements.pop()
    }

    pub(in crate::front) fn push(&mut self, statement: StmtId) {
        self.statements.push(statement);
    }
}

/// The statement that began at `start`.
#[inline]
pub(in crate::front) fn statement(cx: &mut Context, kind: StmtKind, start: Start) -> StmtId {
    cx.tree.add(Stmt {
        kind,
        loc: start.loc,
        has_label: cx.body.labels_placed != start.labels_placed,
    })
}

/// Adds the statement that began at `start` to the open block.
#[inline]
pub(in crate::front) fn add(cx: &mut Context, kind: StmtKind, start: Start) {
    let statement = statement(cx, kind, start);
    cx.body.statements.push(statement);
}

/// Takes what was added since `start` out of the open block, as one statement.
#[inline]
pub(in crate::front) fn take_since(cx: &mut Context, start: Start) -> StmtId {
    let first = start.statements as usize;
    let taken = match cx.body.statements[first..] {
        [only] => only,
        ref several => {
            let statements = cx.tree.add_list(several);
            statement(cx, StmtKind::Block { statements, scope: None }, start)
        }
    };
    cx.body.statements.truncate(first);
    taken
}

/// Makes statements of the evaluations that variably modified types are waiting for.
#[inline]
pub(in crate::front) fn flush_sizes(cx: &mut Context, first: usize, start: Start) {
    for index in first..cx.pending_sizes.len() {
        add(cx, StmtKind::Expr(cx.pending_sizes[index]), start);
    }
    cx.pending_sizes.truncate(first);
}

/// Makes `local` the innermost guard.
pub(in crate::front) fn enter_guard(cx: &mut Context, local: LocalId) {
    cx.tree[local].outer_guard = cx.body.guard.replace(local);
}

pub(in crate::front) fn open_block(cx: &mut Context, loc: Loc) -> OpenBlock {
    let (body, scope_depth) = (&cx.body, cx.scopes.depth());
    cx.scopes.enter();
    OpenBlock {
        start: body.start(loc),
        scope_depth,
        // A function's outermost block also owns the lengths of its array parameters.
        locals: if scope_depth == 0 { 0 } else { body.locals.len() },
        statics: body.statics.len(),
        local_labels: body.local_labels.len(),
        guard: body.guard,
        barrier: body.barrier,
    }
}

pub(in crate::front) fn close_block(cx: &mut Context, block: OpenBlock) -> StmtId {
    let declares = cx.body.locals.len() > block.locals || cx.body.statics.len() > block.statics;
    let scope = declares.then(|| {
        let locals = cx.tree.add_list(&cx.body.locals[block.locals..]);
        let statics = cx.tree.add_list(&cx.body.statics[block.statics..]);
        lint::unused_variables(cx, locals);
        cx.tree.add(Scope { locals, statics })
    });
    let statements = cx.tree.add_list(&cx.body.statements[block.start.statements as usize..]);
    let body = &mut cx.body;
    body.statements.truncate(block.start.statements as usize);
    body.locals.truncate(block.locals);
    body.statics.truncate(block.statics);
    body.guard = block.guard;
    while body.barrier > block.barrier
        && let Some(open) = body.barrier
    {
        body.barriers[open].last_inner = body.barriers.len() - 1;
        body.barrier = body.barriers[open].outer;
    }
    for (name, shadowed) in body.local_labels.drain(block.local_labels..).rev() {
        cx.pp.names[name].label = shadowed;
    }
    cx.leave_scopes_to(block.scope_depth);
    statement(cx, StmtKind::Block { statements, scope }, block.start)
}

/// A label without a name, which lies at the current depth of guards.
pub(in crate::front) fn unnamed_label(cx: &mut Context, loc: Loc) -> LabelId {
    cx.tree.add(Label {
        name: None,
        loc,
        guard: cx.body.guard,
        defined: true,
        used: false,
        symbol: None,
        address_taken: false,
        is_cold: false,
    })
}

fn bind_label(cx: &mut Context, name: Name, loc: Loc) -> LabelId {
    let label = unnamed_label(cx, loc);
    (cx.tree[label].name, cx.tree[label].defined) = (Some(name), false);
    cx.pp.names[name].label = label.index() as u32 + 1;
    label
}

/// `__label__ name;`
pub(in crate::front) fn declare_local_label(cx: &mut Context, name: Name, loc: Loc) {
    cx.body.local_labels.push((name, cx.pp.names[name].label));
    bind_label(cx, name, loc);
}

fn named_label(cx: &mut Context, name: Name, loc: Loc) -> LabelId {
    match cx.pp.names[name].label {
        0 => {
            cx.body.function_labels.push(name);
            bind_label(cx, name, loc)
        }
        slot => LabelId::from_index(slot as usize - 1),
    }
}

/// The label that a `goto` or `asm goto` jumps to.
pub(in crate::front) fn jump_target(cx: &mut Context, name: Name, loc: Loc) -> LabelId {
    let label = named_label(cx, name, loc);
    cx.tree[label].used = true;
    cx.body.jumps.push((label, loc, cx.body.barrier));
    label
}

/// The label of `&&name`.
pub(in crate::front) fn addressed_label(cx: &mut Context, name: Name, loc: Loc) -> LabelId {
    let label = named_label(cx, name, loc);
    (cx.tree[label].used, cx.tree[label].address_taken) = (true, true);
    cx.body.has_addressed_label_in_expression |= cx.body.barrier.is_some();
    label
}

fn place(cx: &mut Context, label: LabelId) {
    let start = cx.body.start(cx.tree[label].loc);
    cx.body.labels_placed += 1;
    add(cx, StmtKind::Label(label), start);
}

/// `name:`
pub(in crate::front) fn define_label(cx: &mut Context, name: Name, loc: Loc) -> LabelId {
    let label = named_label(cx, name, loc);
    let Label { defined, loc: previous, .. } = cx.tree[label];
    if defined {
        error!(cx, loc, "redefinition of label '{}'", cx.text(name))
            .note(previous, "previous definition is here");
    }
    cx.tree[label] = Label { loc, guard: cx.body.guard, defined: true, ..cx.tree[label] };
    if let Some(barrier) = cx.body.barrier {
        cx.body.enclosed_labels.insert(label.index(), barrier);
    }
    place(cx, label);
    label
}

fn report_jump_into(cx: &mut Context, barrier: usize, loc: Loc) {
    let Barrier { what, loc: start, .. } = cx.body.barriers[barrier];
    error!(cx, loc, "cannot jump into {what}").note(start, "it starts here");
}

/// Checks the labels and jumps of the function that has just ended, and forgets them.
pub(in crate::front) fn finish(cx: &mut Context) {
    for index in 0..cx.tree.all::<Label>().len() {
        let Label { name: Some(name), loc, defined, used, .. } = cx.tree.all::<Label>()[index]
        else {
            continue;
        };
        if used && !defined {
            let defined = cx
                .tree
                .all::<Label>()
                .iter()
                .filter(|label| label.defined)
                .filter_map(|label| label.name);
            let hint = cx.suggest(name, defined);
            error!(cx, loc, "use of undeclared label '{}'{hint}", cx.text(name));
        } else if !used {
            warning!(cx, UnusedLabel, loc, "unused label '{}'", cx.text(name));
        }
    }
    while let Some((label, loc, from)) = cx.body.jumps.pop() {
        if let Some(&barrier) = cx.body.enclosed_labels.get(&label.index())
            && !from.is_some_and(|from| {
                (barrier..=cx.body.barriers[barrier].last_inner).contains(&from)
            })
        {
            report_jump_into(cx, barrier, loc);
        }
    }
    let body = &mut cx.body;
    body.function_labels.drain(..).for_each(|name| cx.pp.names[name].label = 0);
    body.enclosed_labels.clear();
    body.barriers.clear();
    (body.function, body.has_addressed_label_in_expression) = (None, false);
}

/// `break` or `continue`, whose label is `target` if it has one.
pub(in crate::front) fn leave(
    cx: &mut Context,
    target: Option<LabelId>,
    misplaced: &str,
    start: Start,
) {
    match target {
        Some(label) => {
            cx.tree[label].used = true;
            add(cx, StmtKind::Goto(label), start);
        }
        None => _ = error!(cx, start.loc, "{misplaced}"),
    }
}

/// Makes `value` the subject of the `case` labels that follow.
pub(in crate::front) fn open_switch(cx: &mut Context, value: ExprId, loc: Loc) {
    let value = convert::value(cx, value);
    let value = if cx.types.is_integer(cx.ty(value)) {
        convert::promote(cx, value)
    } else {
        reject!(
            cx,
            cx.tree[value].span.0,
            [value],
            "a switch needs an integer, but this has type {}",
            cx.quote_type_of(value)
        )
    };
    cx.body.targets.break_to = Some(unnamed_label(cx, loc));
    cx.body.targets.switch = Some(OpenSwitch {
        value,
        first_case: cx.body.cases.len(),
        default: None,
        barrier: cx.body.barrier,
    });
}

/// Places the label of a `case` or `default`, and gives the switch that it belongs to.
fn switch_label(cx: &mut Context, keyword: &str, loc: Loc) -> Option<(OpenSwitch, LabelId)> {
    let Some(switch) = cx.body.targets.switch else {
        error!(cx, loc, "'{keyword}' is not in a switch statement");
        return None;
    };
    if let Some(barrier) = cx.body.barrier.filter(|&barrier| Some(barrier) != switch.barrier) {
        report_jump_into(cx, barrier, loc);
    }
    let label = unnamed_label(cx, loc);
    cx.tree[label].used = true;
    place(cx, label);
    Some((switch, label))
}

/// `case low:` or `case low ... high:`
pub(in crate::front) fn case(
    cx: &mut Context,
    low: ExprId,
    high: Option<ExprId>,
    loc: Loc,
) -> Option<()> {
    let (switch, label) = switch_label(cx, "case", loc)?;
    let low = evaluate::required_integer(cx, low, "case label")?;
    let high = high.map_or(Some(low), |high| evaluate::required_integer(cx, high, "case label"))?;
    let range = cx.types.integer(cx.ty(switch.value))?;
    let (low, high) = (range.wrap(low), range.wrap(high));
    if if range.signed { low <= high } else { low as u128 <= high as u128 } {
        cx.body.cases.push(Case { low, high, label });
    }
    Some(())
}

/// The attribute `fallthrough`, as a statement. It is `misplaced` if code follows that has no label.
pub(in crate::front) fn fallthrough(cx: &mut Context, loc: Loc, is_misplaced: bool) {
    if cx.body.targets.switch.is_none() {
        error!(cx, loc, "'fallthrough' is not in a switch statement");
    } else if is_misplaced {
        warning!(cx, NonConforming, loc, "no 'case' or 'default' follows this 'fallthrough'");
    }
    if cx.pp.diagnostics.is_enabled(Warning::ImplicitFallthrough) {
        let (statements, start) = (cx.tree.add_list(&[]), cx.body.start(loc));
        let marker = statement(cx, StmtKind::Block { statements, scope: None }, start);
        cx.body.fallthroughs.push(marker.index());
        cx.body.push(marker);
    }
}

/// `default:`
pub(in crate::front) fn default(cx: &mut Context, loc: Loc) {
    let Some((switch, label)) = switch_label(cx, "default", loc) else { return };
    if let Some(previous) = switch.default.map(|previous| cx.tree[previous].loc) {
        error!(cx, loc, "multiple 'default' labels in one switch")
            .note(previous, "the previous one is here");
    }
    cx.body.targets.switch = Some(OpenSwitch { default: Some(label), ..switch });
}

/// Adds the innermost switch, and returns to the targets that were in force `outside` it.
pub(in crate::front) fn close_switch(
    cx: &mut Context,
    body: Option<StmtId>,
    outside: Targets,
    start: Start,
) {
    let Targets { switch: Some(switch), break_to: Some(end), .. } =
        std::mem::replace(&mut cx.body.targets, outside)
    else {
        return;
    };
    let is_signed = cx.types.integer(cx.ty(switch.value)).is_some_and(|range| range.signed);
    let rank = |value: i128| if is_signed { value } else { value ^ i128::MIN };
    let cases = &mut cx.body.cases[switch.first_case..];
    cases.sort_by_key(|case| rank(case.low));
    for pair in cases.windows(2).filter(|pair| rank(pair[1].low) <= rank(pair[0].high)) {
        let (first, second) = (pair[0].label.index(), pair[1].label.index());
        let [earlier, later] =
            [first.min(second), first.max(second)].map(|index| cx.tree.all::<Label>()[index].loc);
        error!(cx, later, "duplicate case value {}", pair[1].low)
            .note(earlier, "the previous one is here");
    }
    let cases = cx.tree.add_list(cases);
    cx.body.cases.truncate(switch.first_case);
    if let Some(body) = body {
        let switch =
            cx.tree.add(Switch { value: switch.value, body, cases, default: switch.default, end });
        add(cx, StmtKind::Switch(switch), start);
    }
}

/// The result type of the function being read.
pub(in crate::front) fn result_type(cx: &Context) -> Type {
    let signature =
        cx.body.function.and_then(|function| cx.types.signature(cx.symbols[function].ty));
    signature.map_or(Type::ERROR, |signature| signature.result.unqualified())
}

/// `return value;`
pub(in crate::front) fn return_value(cx: &mut Context, value: Option<ExprId>, start: Start) {
    let (result, value) = (result_type(cx), value.map(|value| convert::value(cx, value)));
    let value = match (cx.types.kind(result), value) {
        (Kind::Void | Kind::Error, None) => None,
        (_, None) => {
            if cx.at_least(Standard::C99) {
                warning!(
                    cx,
                    ReturnMismatch,
                    start.loc,
                    "'return' has no value in a function that returns {}",
                    cx.quote(result)
                );
            }
            None
        }
        (Kind::Void, Some(value)) => {
            if cx.kind_of(value) == Kind::Void {
                pedantic::extension(
                    cx,
                    start.loc,
                    "an expression after 'return' in a 'void' function",
                );
            } else if cx.kind_of(value) != Kind::Error {
                warning!(
                    cx,
                    ReturnMismatch,
                    start.loc,
                    "'return' has a value in a function that returns 'void'"
                );
            }
            Some(convert::to(cx, value, Type::VOID))
        }
        (_, Some(value)) => {
            let value = assign::convert_for(cx, value, result, Purpose::Return);
            lint::returned(cx, value);
            Some(value)
        }
    };
    add(cx, StmtKind::Return(value), start);
}

/// Applies the attribute `musttail` to the `return` that was added last.
pub(in crate::front) fn insist_on_tail_call(cx: &mut Context, loc: Loc) {
    let returned = cx.body.statements.last().and_then(|&last| match cx.tree[last].kind {
        StmtKind::Return(value) => value,
        _ => None,
    });
    let is_pointer = |expr| cx.types.pointee(cx.ty(expr)).is_some();
    let returned = returned.map(|value| match cx.tree[value].kind {
        ExprKind::Convert(operand) if is_pointer(value) && is_pointer(operand) => operand,
        ExprKind::Convert(operand) if cx.kind_of(operand) == Kind::Void => operand,
        _ => value,
    });
    let is_for_go = |callee| {
        let signature = cx.types.pointee(cx.ty(callee)).and_then(|it| cx.types.signature(it));
        signature.is_some_and(|signature| signature.calling == Calling::GoAbi0)
    };
    let obstacle = match returned.map(|value| (value, cx.tree[value].kind)) {
        Some((_, ExprKind::Error)) => return,
        Some((_, ExprKind::Call { .. })) if cx.body.guard.is_some() => {
            "a variable with a cleanup or of variable size is in scope"
        }
        Some((_, ExprKind::Call { callee, .. })) if is_for_go(callee) => {
            "the callee has Go's convention"
        }
        Some((call, ExprKind::Call { .. })) => return cx.tree.tail_calls.push(call),
        Some((_, ExprKind::Convert(call)))
            if matches!(cx.tree[call].kind, ExprKind::Call { .. }) =>
        {
            "the callee's result has another type"
        }
        _ => "what is returned is not a call",
    };
    error!(cx, loc, "cannot make the tail call that 'musttail' asks for: {obstacle}");
}
