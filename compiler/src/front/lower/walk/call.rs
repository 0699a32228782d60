//! Calls: the order of their arguments, and which of them need no call after all.

use super::Walker;
use crate::front::ast::{Expr, ExprId, ExprKind};
use crate::front::builtins::Builtin;
use crate::front::lower::Measuring;
use crate::front::lower::emit::{Callee, Value};
use crate::front::symbols::{Linkage, Marks, SymbolFlags, SymbolId};
use crate::front::types::{Arity, Calling, Type};
use crate::ir::{self, Address, Inst, Operand, Promises};
use crate::source::Loc;
use crate::target::Trait;

impl Walker<'_, '_> {
    /// A result in memory may be built at `destination`, which the callee cannot otherwise reach.
    pub(super) fn call(&mut self, expr: ExprId, destination: Option<Address>) -> Value {
        let Expr { kind: ExprKind::Call { callee, arguments }, ty: result, loc, .. } =
            self.tree[expr]
        else {
            unreachable!("the expression is a call")
        };
        if !self.emit.ir.is_reachable() {
            return self.emit.new_merged(result);
        }
        let (types, arguments) = (self.emit.types, &self.tree[arguments]);
        let signature =
            types.pointee(self.tree[callee].ty).and_then(|function| types.signature(function));
        let is_variadic = signature.is_none_or(|signature| signature.arity != Arity::Fixed);
        let calling = signature.map(|signature| signature.calling).unwrap_or_default();
        let (is_untracked, landing) = (calling == Calling::Untracked, self.landing());
        let must_be_tail = self.must_be_tail(expr);
        let shape = ir::CallShape {
            is_variadic,
            is_untracked,
            landing,
            must_be_tail,
            ..Default::default()
        };
        let symbol = self.named_function(callee);
        let address = if symbol.is_none() { self.value(callee).scalar() } else { Operand::ZERO };
        let first = self.push_arguments(arguments);
        self.mark_line(self.tree[expr].span.0);
        let named =
            signature.filter(|it| it.arity == Arity::Variadic).map(|it| types.parameters(it).len());
        let destination = if must_be_tail { self.emit.result_address() } else { destination };
        let callee = Callee { address, result, calling, shape, destination, named };
        let value = match symbol {
            Some(symbol) => self.call_symbol(symbol, callee, arguments, first, loc),
            None => self.emit.call(callee, &self.stacks.arguments[first..]),
        };
        let value = match symbol.filter(|_| self.emit.cx.measuring != Measuring::Never) {
            Some(symbol) => self.bound_block(symbol, first, value.typed(result)),
            None => value,
        };
        self.stacks.arguments.truncate(first);
        value
    }

    #[inline]
    fn must_be_tail(&self, call: ExprId) -> bool {
        self.tree.tail_calls.binary_search_by_key(&call.index(), |it| it.index()).is_ok()
            && self.frame.inlined.as_ref().is_none_or(|inlined| inlined.is_tail)
    }

    pub(super) fn named_function(&self, callee: ExprId) -> Option<SymbolId> {
        let ExprKind::Address(function) = self.tree[callee].kind else { return None };
        let ExprKind::Global(symbol) = self.tree[function].kind else { return None };
        Some(symbol)
    }

    /// Evaluates arguments onto their stack, and gives the index of the first.
    pub(super) fn push_arguments(&mut self, mut arguments: &[ExprId]) -> usize {
        let (first, mut pack) = (self.stacks.arguments.len(), 0..0);
        if let (Some(inlined), [named @ .., last]) = (&self.frame.inlined, arguments)
            && let ExprKind::Builtin { builtin: Builtin::VaArgPack, .. } = self.tree[*last].kind
        {
            (arguments, pack) = (named, inlined.pack.clone());
        }
        // C leaves the order open, but programs that were tested with gcc may depend on gcc's.
        let is_backwards = self.emit.types.target.has(Trait::EVALUATES_BACKWARDS);
        for index in 0..arguments.len() {
            let argument = self
                .typed(arguments[if is_backwards { arguments.len() - 1 - index } else { index }]);
            self.stacks.arguments.push(argument);
        }
        if is_backwards {
            self.stacks.arguments[first..].reverse();
        }
        for index in pack {
            let mut forwarded = self.stacks.arguments[index];
            if let Value::Memory(address) = forwarded.value {
                forwarded.value = self.emit.load_at(address, forwarded.ty);
            }
            self.stacks.arguments.push(forwarded);
        }
        first
    }

    fn call_symbol(
        &mut self,
        id: SymbolId,
        mut callee: Callee,
        written: &[ExprId],
        first: usize,
        loc: Loc,
    ) -> Value {
        let symbol = self.emit.cx.symbols[id];
        let details = self.emit.cx.symbols.details(id);
        let is_expanded = symbol
            .is(SymbolFlags::INSTRUCTION | SymbolFlags::ALWAYS_INLINE | SymbolFlags::NEEDS_CALLER);
        if is_expanded && let Some(value) = self.in_place(id, written, first, callee, loc) {
            return value;
        }
        let arguments = &self.stacks.arguments[first..];
        let name = self.emit.cx.names.text(symbol.name);
        let is_own = symbol.is(SymbolFlags::DEFINED) && !symbol.is(SymbolFlags::INLINE_ONLY);
        if symbol.linkage == Linkage::External
            && !is_own
            && details.link_name.is_none()
            && let Some(value) = self.emit.library_call(name, arguments, callee.result)
        {
            return value;
        }
        if details.call_error.is_some() || details.call_warning.is_some() {
            let watched = &mut self.emit.cx.symbols.watched_calls;
            callee.shape.watch = Some(watched.len() as u32);
            watched.push((id, loc));
        }
        callee.address = self.emit.cx.object_symbol(id).into();
        callee.shape.returns_twice = symbol.is(SymbolFlags::RETURNS_TWICE);
        callee.shape.is_weak = symbol.is(SymbolFlags::WEAK);
        callee.shape.is_near = self.emit.cx.is_near(id);
        callee.shape.avoids_plt = (!self.emit.cx.settings.uses_plt
            || details.marks.contains(Marks::NO_PLT))
            && !self.emit.cx.binds_locally(&symbol);
        if self.emit.cx.settings.optimizes() {
            callee.shape.promises = self.promises(id, callee.shape);
            callee.shape.library = details.library;
        }
        let value = self.emit.call(callee, arguments);
        if symbol.is(SymbolFlags::NORETURN) {
            self.emit.ir.push(Inst::Unreachable);
        }
        value
    }

    /// What the declarations and the name of a function promise of a call with this shape.
    pub(super) fn promises(&self, id: SymbolId, shape: ir::CallShape) -> Promises {
        let (cx, types) = (&self.emit.cx, self.emit.types);
        let (symbol, mut promises) = (&cx.symbols[id], cx.symbols[id].promises);
        let result = types.signature(symbol.ty).map_or(Type::VOID, |signature| signature.result);
        // A function without a result can only be called for its effects.
        if types.is_void(result) || shape.returns_twice {
            promises -= Promises::CONST;
        }
        if types.pointee(result).is_none() {
            promises -= Promises::ALLOCATES;
        }
        if let Some(conduct) = cx.symbols.details(id).conduct {
            promises |= conduct.promises(&cx.settings);
        }
        if symbol.is(SymbolFlags::NORETURN) {
            promises = (promises - Promises::CONST) | Promises::NEVER_RETURNS;
        }
        if shape.landing.is_some() {
            promises -= Promises::RETURNS;
        }
        promises
    }
}
