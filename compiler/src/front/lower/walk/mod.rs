//! Walks a function's tree in the order of execution.
//!
//! The walker decides what is evaluated when, and where control goes; the [`Emitter`] computes. An
//! inlined function gets a [`Frame`] of its own on the same [`Stacks`].

mod asm;
mod atomic;
mod builtin;
mod call;
mod condition;
mod constant_p;
mod expression;
mod guard;
mod inline;
mod long_jump;
mod object_size;
mod outline;
mod place;
mod scope;
mod statement;
mod unwind;
mod vector;

use std::ops::Range;

use super::Measuring;
use super::emit::{Emitter, Typed, Value};
use crate::front::ast::{self, Expr, ExprId, ExprKind, LocalId};
use crate::front::builtins::Builtin;
use crate::front::symbols::{Marks, SymbolFlags, SymbolId};
use crate::front::types::{Arity, Calling, Type};
use crate::ir::{self, Operand, Traits};
use scope::Variable;

/// The walker's tables, which keep their memory from one function to the next.
#[derive(Default)]
pub(super) struct Stacks {
    variables: Vec<Variable>,
    labels: Vec<LabelState>,
    /// Expressions that wait for their leftmost operand.
    spine: Vec<ExprId>,
    /// The arguments of the calls that are being set up or inlined.
    arguments: Vec<Typed>,
    /// The function at hand, and those that are being inlined into it.
    functions: Vec<SymbolId>,
}

/// What has become of a label of the tree.
#[derive(Clone, Copy, Default)]
struct LabelState {
    /// Made on first mention.
    lowered: Option<ir::Label>,
    is_defined: bool,
}

/// The state of the walk through one tree.
struct Frame {
    /// Where the tree's entries start in the [`Stacks`].
    first_variable: usize,
    first_label: usize,
    /// The innermost guard in scope.
    guard: Option<LocalId>,
    guards: guard::Guards,
    /// Whether the [`Variable::origin`] of each local is filled in.
    has_origins: bool,
    /// Whether the tree names an intrinsic, once that has been asked.
    has_intrinsics: Option<bool>,
    inlined: Option<Inlined>,
}

/// The call that an inlined body stands for.
#[derive(Clone)]
struct Inlined {
    /// Where a `return` puts its value, and where it goes.
    result: Value,
    end: ir::Label,
    /// The variable arguments, within [`Stacks::arguments`]. Each is a constant or in memory.
    pack: Range<usize>,
    /// The program's own call, if this body belongs to the implementation, as an intrinsic's does.
    site: Option<crate::source::Loc>,
    /// The caller's landing pad.
    landing: Option<ir::Label>,
    /// The call has the attribute `musttail`, so that the body's tail calls are the function's too.
    is_tail: bool,
}

struct Walker<'a, 'unit> {
    emit: Emitter<'a, 'unit>,
    stacks: &'a mut Stacks,
    tree: &'a ast::Function,
    frame: Frame,
    /// How many times the address of a value that no variable holds has been needed.
    addressed_temporaries: u32,
    /// How many inlined calls have been expanded.
    expansions: u32,
    /// The member whose address is about to be taken, and is to carry its bounds.
    measured_member: Option<ExprId>,
    /// With debug information, what there is to tell so far, and the place that was marked last.
    outline: Option<Box<ir::Outline>>,
    site: ir::Site,
}

/// Lowers `tree`, the definition of `symbol`.
pub(super) fn function<'a>(
    emit: Emitter<'a, '_>,
    stacks: &'a mut Stacks,
    symbol: SymbolId,
    tree: &'a ast::Function,
) -> ir::Function {
    let frame = stacks.push_frame(symbol, tree, None);
    let exit =
        (!emit.cx.settings.optimizes()).then_some(ir::Site { loc: tree.end, ..Default::default() });
    let outline =
        emit.cx.options.debug.then(|| Box::new(ir::Outline { exit, ..Default::default() }));
    let mut walker = Walker {
        outline,
        site: ir::Site::default(),
        emit,
        stacks,
        tree,
        frame,
        addressed_temporaries: 0,
        expansions: 0,
        measured_member: None,
    };
    let loc = walker.emit.cx.symbols[symbol].loc;
    walker.emit.loc = loc;
    walker.emit.features =
        walker.emit.cx.symbols.details(symbol).features.unwrap_or(walker.emit.features);
    let traits = walker.traits(symbol);
    walker.parameters(symbol, traits);
    if walker.emit.cx.measuring != Measuring::Never {
        walker.bound_parameters(symbol);
    }
    walker.realign_stack(symbol);
    walker.outline_function(symbol);
    walker.keep_statics();
    if let Some(body) = tree.body {
        walker.statement(body);
    }
    walker.mark_line(tree.end);
    walker.emit.leave();
    walker.define_skipped_labels();
    walker.stacks.pop_frame(&walker.frame);
    let mut function = walker.emit.ir.finish(traits, walker.emit.features, loc);
    function.outline = walker.outline;
    function.canary = super::protector::canary(&mut walker.emit.cx);
    if !walker.emit.cx.symbols.registers.is_empty() {
        walker.emit.use_global_registers(&mut function);
    }
    function
}

impl Stacks {
    fn push_frame(
        &mut self,
        symbol: SymbolId,
        tree: &ast::Function,
        inlined: Option<Inlined>,
    ) -> Frame {
        let (first_variable, first_label) = (self.variables.len(), self.labels.len());
        self.variables.resize(first_variable + tree.all::<ast::Local>().len(), Variable::default());
        self.labels.resize(first_label + tree.all::<ast::Label>().len(), LabelState::default());
        self.functions.push(symbol);
        Frame {
            first_variable,
            first_label,
            guard: None,
            guards: Default::default(),
            has_origins: false,
            has_intrinsics: None,
            inlined,
        }
    }

    fn pop_frame(&mut self, frame: &Frame) {
        self.variables.truncate(frame.first_variable);
        self.labels.truncate(frame.first_label);
        self.functions.pop();
    }
}

impl Walker<'_, '_> {
    fn traits(&self, id: SymbolId) -> Traits {
        let symbol = &self.emit.cx.symbols[id];
        let is_variadic = self
            .emit
            .types
            .signature(symbol.ty)
            .is_some_and(|signature| signature.arity == Arity::Variadic);
        let marks = self.emit.cx.symbols.details(id).marks;
        let is_only = (self.emit.cx.binds_locally(symbol) || self.emit.cx.options.no_interposition)
            && !symbol.is(SymbolFlags::WEAK | SymbolFlags::INLINE_ONLY);
        // Within a caller, its tail calls would be no such thing.
        let may_move = self.tree.tail_calls.is_empty()
            && !symbol.is(SymbolFlags::NOINLINE | SymbolFlags::WEAK);
        let mut traits = Traits::empty();
        let calling = self.emit.types.signature(symbol.ty).map(|signature| signature.calling);
        traits.set(Traits::UNTRACKED, calling == Some(Calling::Untracked));
        traits.set(Traits::VARIADIC, is_variadic && uses(self.tree, Builtin::VaStart));
        traits.set(Traits::INLINABLE, may_move && (is_only || symbol.is(SymbolFlags::INLINE)));
        traits.set(Traits::FINAL, is_only && !marks.contains(Marks::OPAQUE));
        traits.set(Traits::ALWAYS_INLINE, symbol.is(SymbolFlags::ALWAYS_INLINE));
        traits.set(Traits::COLD, symbol.promises.contains(ir::Promises::COLD));
        traits.set(Traits::FLATTENS, marks.contains(Marks::FLATTENS));
        traits
            .set(Traits::INLINE_HINT, symbol.is(SymbolFlags::INLINE | SymbolFlags::ALWAYS_INLINE));
        traits
    }

    /// Keeps the `used` static objects of the inline function whose tree now gets code.
    fn keep_statics(&mut self) {
        for &object in self.tree.all::<SymbolId>() {
            let marks = &mut self.emit.cx.symbols.details_mut(object).marks;
            if marks.contains(Marks::LASTS_WITH_FUNCTION) {
                *marks |= Marks::LASTING;
            }
        }
    }

    /// Whether the function may grow by another copy of something that the source has once.
    fn may_expand(&mut self) -> bool {
        const MAX_EXPANSIONS: u32 = 1 << 20;
        const MAX_INSTS: usize = 4_000_000;
        if self.expansions > MAX_EXPANSIONS {
            return false;
        }
        self.expansions += 1;
        let has_room = self.expansions <= MAX_EXPANSIONS && self.emit.ir.len() <= MAX_INSTS;
        if !has_room {
            self.expansions = u32::MAX;
            self.emit
                .error(self.emit.loc, "the function grows too large through 'always_inline' calls");
        }
        has_room
    }

    /// A frame that holds an over-aligned object is aligned whatever the caller's stack is.
    fn realign_stack(&mut self, symbol: SymbolId) {
        if self.emit.cx.symbols[symbol].is(SymbolFlags::REALIGNS_STACK) {
            let slot = self.emit.ir.new_slot(4, 2 * crate::target::Target::MAX_ALIGN);
            self.emit.ir.store(ir::Type::I32, ir::Access::Volatile, slot.into(), Operand::ZERO);
        }
    }

    fn parameters(&mut self, symbol: SymbolId, traits: Traits) {
        let signature = self.emit.types.signature(self.emit.cx.symbols[symbol].ty);
        self.emit.begin_parameters(signature.map_or(Type::VOID, |signature| signature.result));
        let (tree, is_variadic) =
            (self.tree, signature.is_some_and(|it| it.arity == Arity::Variadic));
        for (index, &parameter) in tree.parameters.iter().enumerate() {
            let later = tree.parameters[index + 1..].iter().map(|&later| tree[later].ty);
            let later = (!is_variadic).then_some(later);
            let storage = self.emit.parameter(tree[parameter].ty, self.align_of(parameter), later);
            self.bind(parameter, storage);
        }
        if traits.contains(Traits::VARIADIC) {
            self.emit.save_variable_arguments();
        }
        self.emit.end_parameters();
    }
}

fn uses(tree: &ast::Function, wanted: Builtin) -> bool {
    tree.all::<Expr>()
        .iter()
        .any(|expr| matches!(expr.kind, ExprKind::Builtin { builtin, .. } if builtin == wanted))
}
