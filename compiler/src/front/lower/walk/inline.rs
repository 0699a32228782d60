//! Expands calls to `always_inline` functions from their kept trees, at every optimisation level.
//!
//! A parameter that the body never changes stands for its argument if that is a constant, so the
//! body's `__builtin_constant_p`, its branches and its immediate operands all see through it.

use super::scope::Origin;
use super::{Inlined, Walker, uses};
use crate::front::ast::{self, Expr, ExprId, ExprKind, LocalId, StmtKind};
use crate::front::builtins::Builtin;
use crate::front::lower::emit::{Callee, Repr, Typed, Value};
use crate::front::symbols::{SymbolFlags, SymbolId};
use crate::front::types::Arity;
use crate::ir::{self};
use crate::source::Loc;
use crate::target::Features;

/// How deep inlined calls may nest. Beyond that, a call stays a call.
const MAX_DEPTH: usize = 64;
/// How many nodes are examined in search of an argument's constant value.
const MAX_REVEALED: u32 = 64;

impl<'a> Walker<'a, '_> {
    /// Expands a call whose `written` arguments are on their stack from `first` on, if it can be.
    pub(super) fn in_place(
        &mut self,
        id: SymbolId,
        written: &[ExprId],
        first: usize,
        callee: Callee,
        loc: Loc,
    ) -> Option<Value> {
        let result = callee.result;
        let (symbol, given) = (self.emit.cx.symbols[id], self.emit.types.target.features);
        let name = self.emit.cx.names.text(symbol.name);
        let site = self.frame.inlined.as_ref().and_then(|inlined| inlined.site).unwrap_or(loc);
        if symbol.is(SymbolFlags::INSTRUCTION | SymbolFlags::NEEDS_CALLER) {
            self.reveal_constants(written, first);
        }
        if symbol.is(SymbolFlags::INSTRUCTION) {
            return Some(self.emit.intrinsic(name, &self.stacks.arguments[first..], result, site));
        }
        let needed = self
            .emit
            .cx
            .symbols
            .details(id)
            .features
            .map_or(Features::NONE, |it| it.needed_beyond(given));
        if self.emit.features.contains(needed) {
            return self.inline(id, first, callee, name.starts_with('_').then_some(site));
        }
        symbol.is(SymbolFlags::ALWAYS_INLINE).then(|| {
            self.emit.require(needed, name, site);
            self.emit.new_merged(result)
        })
    }

    fn inline(
        &mut self,
        symbol: SymbolId,
        first: usize,
        callee: Callee,
        site: Option<Loc>,
    ) -> Option<Value> {
        let (result, is_tail) = (callee.result, callee.shape.must_be_tail);
        let body = self.emit.cx.inline_bodies.get(&symbol)?;
        if !self.can_inline(symbol, body, first) {
            return None;
        }
        if !self.may_expand() {
            return Some(self.emit.new_merged(result));
        }
        let pack = first + body.parameters.len()..self.stacks.arguments.len();
        let (merged, end) = (self.emit.new_merged(result), self.emit.ir.new_label());
        let mark = self.emit.ir.mark_slots();
        // The body may forward them in a loop, and no register survives a jump backwards.
        for argument in &mut self.stacks.arguments[pack.clone()] {
            if !matches!(argument.value, Value::Scalar(operand) if operand.reg().is_none()) {
                argument.value = Value::Memory(self.emit.spill(*argument));
            }
        }
        let landing = self.landing();
        let frame = self.stacks.push_frame(
            symbol,
            body,
            Some(Inlined { result: merged, end, pack, site, landing, is_tail }),
        );
        let caller = (
            std::mem::replace(&mut self.tree, body),
            std::mem::replace(&mut self.frame, frame),
            self.emit.loc,
        );
        for (index, &parameter) in body.parameters.iter().enumerate() {
            self.pass(parameter, self.stacks.arguments[first + index]);
        }
        let call = self.site;
        self.outline_function(symbol);
        self.keep_statics();
        let value = self.inlined_body(merged.typed(result), end);
        self.resume(call);
        self.stacks.pop_frame(&self.frame);
        (self.tree, self.frame, self.emit.loc) = caller;
        self.emit.ir.release_slots(mark);
        Some(value)
    }

    /// Replaces each argument that comes to a constant through variables that never change.
    fn reveal_constants(&mut self, written: &[ExprId], first: usize) {
        for (index, &argument) in (first..self.stacks.arguments.len()).zip(written) {
            if matches!(self.stacks.arguments[index].value, Value::Scalar(it) if !it.is_constant())
                && let Some(known) = self.known_integer(argument, &mut { MAX_REVEALED })
            {
                self.stacks.arguments[index].value = known.value;
            }
        }
    }

    fn known_integer(&mut self, expr: ExprId, budget: &mut u32) -> Option<Typed> {
        let Expr { kind, ty, .. } = self.tree[expr];
        *budget =
            budget.checked_sub(1).filter(|_| matches!(self.emit.repr(ty), Repr::Integer(_)))?;
        let value = match kind {
            ExprKind::Constant(_) => self.value(expr),
            ExprKind::Convert(operand) => {
                let operand = self.known_integer(operand, budget)?;
                self.emit.convert(operand, ty)
            }
            ExprKind::Binary { op, left, right } => {
                let (left, right) =
                    (self.known_integer(left, budget)?, self.known_integer(right, budget)?);
                self.emit.binary(op, ty, left, right)
            }
            ExprKind::Load(place) if let ExprKind::Local(local) = self.tree[place].kind => {
                match self.origin(local) {
                    Origin::Initializer(value) => self.known_integer(value, budget)?.value,
                    _ => self.variable(local).constant?.into(),
                }
            }
            _ => return None,
        };
        value.scalar().is_constant().then_some(value.typed(ty))
    }

    fn can_inline(&self, symbol: SymbolId, body: &ast::Function, first: usize) -> bool {
        let (types, arguments) = (self.emit.types, &self.stacks.arguments[first..]);
        let is_variadic = types
            .signature(self.emit.cx.symbols[symbol].ty)
            .is_some_and(|signature| signature.arity == Arity::Variadic);
        // A call without a prototype may not match the definition.
        let matches = |(&parameter, argument): (&LocalId, &Typed)| {
            let ty = body[parameter].ty;
            self.emit.repr(ty) == self.emit.repr(argument.ty)
                && types.size_of(ty) == types.size_of(argument.ty)
        };
        self.emit.ir.is_reachable()
            && self.stacks.functions.len() < MAX_DEPTH
            && !self.stacks.functions.contains(&symbol)
            && body.parameters.len() <= arguments.len()
            && body.parameters.iter().zip(arguments).all(matches)
            && !body.all::<ast::Label>().iter().any(|label| label.address_taken)
            && !(is_variadic && uses(body, Builtin::VaStart))
    }

    fn pass(&mut self, parameter: LocalId, argument: Typed) {
        self.give_storage(parameter);
        let constant = match argument.value {
            Value::Scalar(operand) if operand.reg().is_none() => Some(operand),
            _ => None,
        };
        if constant.is_some() && self.origin(parameter) == Origin::Untouched {
            self.variable(parameter).constant = constant;
            // Only an `asm` operand could still ask for the parameter's memory.
            if self.tree.all::<ast::Asm>().is_empty() {
                return;
            }
        }
        let address = self.local_address(parameter);
        self.emit.store_at(address, argument);
    }

    /// If only the last statement returns, its value is the result as it is, constant or not.
    fn inlined_body(&mut self, merged: Typed, end: ir::Label) -> Value {
        let Some(StmtKind::Block { statements, scope }) =
            self.tree.body.map(|body| self.tree[body].kind)
        else {
            return merged.value;
        };
        let statements = &self.tree[statements];
        if let [before @ .., last] = statements
            && let StmtKind::Return(Some(value)) = self.tree[*last].kind
        {
            let value = self.block(before, scope, Some(value));
            if !self.emit.ir.is_targeted(end) && !matches!(value, Value::Memory(_)) {
                return value;
            }
            self.emit.set_merged(merged.value, value.typed(merged.ty));
        } else {
            self.block(statements, scope, None);
            self.emit.set_merged_to_anything(merged);
        }
        self.emit.ir.join(end);
        merged.value
    }
}
