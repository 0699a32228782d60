//! Evaluates expressions, for their values or only for their effects.

use super::Walker;
use super::condition::When;
use crate::front::ast::{self, BinaryOp, Expr, ExprId, ExprKind, StmtId, StmtKind, Update};
use crate::front::constant::evaluate;
use crate::front::lower::Measuring;
use crate::front::lower::emit::{Repr, Typed, Value};
use crate::front::types::Type;

impl Walker<'_, '_> {
    #[inline]
    pub(super) fn typed(&mut self, expr: ExprId) -> Typed {
        self.value(expr).typed(self.tree[expr].ty)
    }

    pub(super) fn value(&mut self, expr: ExprId) -> Value {
        match self.tree[expr].kind {
            ExprKind::Convert(_) | ExprKind::Binary { .. } | ExprKind::Compare { .. } => {
                self.operation(expr)
            }
            _ => self.leftmost(expr),
        }
    }

    /// Goes down the left operands in a loop, since a generated sum may have any number of terms.
    #[inline(never)]
    fn operation(&mut self, expr: ExprId) -> Value {
        let base = self.stacks.spine.len();
        let (mut next, is_measuring) = (expr, self.emit.cx.measuring != Measuring::Never);
        let mut left = loop {
            match self.tree[next].kind {
                _ if is_measuring && let Some(value) = self.measured_conversion(next) => {
                    break value.typed(self.tree[next].ty);
                }
                ExprKind::Convert(left)
                | ExprKind::Binary { left, .. }
                | ExprKind::Compare { left, .. } => {
                    self.stacks.spine.push(next);
                    next = left;
                }
                _ => break self.typed(next),
            }
        };
        while let Some(outer) = self.pop_spine(base) {
            left = self.apply(outer, left).typed(self.tree[outer].ty);
        }
        left.value
    }

    /// The innermost waiting expression above `base`.
    #[inline]
    pub(super) fn pop_spine(&mut self, base: usize) -> Option<ExprId> {
        if self.stacks.spine.len() > base { self.stacks.spine.pop() } else { None }
    }

    /// Finishes an operation whose left operand is evaluated.
    #[inline]
    fn apply(&mut self, expr: ExprId, left: Typed) -> Value {
        let Expr { kind, ty, .. } = self.tree[expr];
        match kind {
            ExprKind::Binary { op, right, .. } => {
                let right = self.typed(right);
                self.emit.binary(op, ty, left, right)
            }
            ExprKind::Compare { op, right, .. } => {
                let right = self.typed(right);
                if matches!(self.emit.repr(ty), Repr::Vector(_)) {
                    return self.emit.vector_compare(op, ty, left, right);
                }
                let test = self.emit.compare(op, left.ty, left.value, right.value);
                self.emit.materialize(test).into()
            }
            _ => self.emit.convert(left, ty),
        }
    }

    #[inline]
    fn leftmost(&mut self, expr: ExprId) -> Value {
        let Expr { kind, ty, .. } = self.tree[expr];
        match kind {
            ExprKind::Constant(bits) => self.emit.constant(ty, bits.into()),
            ExprKind::Load(place) => self.load(place),
            ExprKind::Call { .. } => self.call(expr, None),
            _ => self.other_value(expr),
        }
    }

    #[inline(never)]
    fn other_value(&mut self, expr: ExprId) -> Value {
        let Expr { kind, ty, .. } = self.tree[expr];
        match kind {
            ExprKind::Wide(wide) => self.emit.constant(ty, self.tree[wide].0),
            ExprKind::Address(_) | ExprKind::Offset { .. } => {
                let address = match self.emit.cx.measuring {
                    Measuring::Never => self.pointee(expr),
                    _ => self.measured_pointer(expr),
                };
                self.emit.ir.address_of(address).into()
            }
            ExprKind::LabelAddress(label) => {
                let label = self.label(label);
                self.emit.ir.label_address(label).into()
            }
            ExprKind::Part { part, complex } => {
                let complex = self.typed(complex);
                self.emit.part(complex, part)
            }
            ExprKind::Reinterpret(operand) => {
                let operand = self.typed(operand);
                self.emit.reinterpret(operand, ty)
            }
            ExprKind::MakeComplex { real, imaginary } => {
                let (real, imaginary) = (self.value(real), self.value(imaginary));
                self.emit.make_complex(ty, real, imaginary)
            }
            ExprKind::Unary { op, operand } => {
                let operand = self.typed(operand);
                self.emit.unary(op, operand)
            }
            ExprKind::Distance { left, right, scale } => {
                let (left, right) = (self.value(left).scalar(), self.value(right).scalar());
                let distance = self.emit.distance(left, right, scale);
                self.number(distance).into()
            }
            ExprKind::Not(_) | ExprKind::And { .. } | ExprKind::Or { .. } => {
                self.truth_value(expr).into()
            }
            ExprKind::Conditional { .. } => self.conditional(expr, ty, Self::value),
            ExprKind::Comma { left, right } => {
                self.effects(left);
                self.value(right)
            }
            ExprKind::Assign { place, value } => {
                let (value, place) = (self.value(value), self.place(place));
                self.emit.store(place, value);
                self.emit.stored_value(place, value)
            }
            ExprKind::Update { op, yields, place, operand, operation } => {
                self.update(place, op, operation, operand, Some(yields))
            }
            ExprKind::Builtin { builtin, arguments } => {
                self.builtin(expr, builtin, &self.tree[arguments])
            }
            ExprKind::VaArg(list) => {
                let list = self.pointee(list);
                self.emit.va_arg(list, ty)
            }
            ExprKind::Statements { block, value } => match self.tree[block].kind {
                StmtKind::Block { statements, scope } if self.emit.ir.is_reachable() => {
                    self.statement_expression(&self.tree[statements], scope, value, ty)
                }
                _ => self.emit.new_merged(ty),
            },
            _ => unreachable!("{kind:?} is not a value"),
        }
    }

    /// The value is a copy, which what is evaluated later cannot change.
    fn statement_expression(
        &mut self,
        statements: &[StmtId],
        scope: Option<ast::ScopeId>,
        value: Option<ExprId>,
        ty: Type,
    ) -> Value {
        let (outer, first_own) = (self.site, self.emit.ir.next_slot());
        let value = self.block(statements, scope, value);
        self.resume(outer);
        match value {
            Value::Memory(address) if address.base.slot() >= Some(first_own) => value,
            _ => self.emit.detach(value.typed(ty)),
        }
    }

    #[inline]
    pub(super) fn load(&mut self, place: ExprId) -> Value {
        if self.frame.inlined.is_some()
            && let ExprKind::Local(local) = self.tree[place].kind
            && let Some(constant) = self.variable(local).constant
        {
            return constant.into();
        }
        if self.emit.types.has_vectors
            && let Some(value) = self.load_from_vector(place)
        {
            return value;
        }
        if self.emit.cx.settings.optimizes()
            && let Some(constant) = self.constant_scalar(place)
        {
            return constant;
        }
        let place = self.place(place);
        self.emit.load(place)
    }

    /// The value of a `const` scalar whose initializer has been read.
    fn constant_scalar(&mut self, place: ExprId) -> Option<Value> {
        let Expr { kind: ExprKind::Global(symbol), ty, .. } = self.tree[place] else { return None };
        let image = self.emit.cx.constant_objects.get(&symbol)?;
        let evaluate::Value::Scalar(bits) = image.value_at(self.emit.types, 0, ty, None)? else {
            return None;
        };
        Some(self.emit.constant(ty, bits))
    }

    /// A value that is only stored, so bits beyond the size of its type do not matter.
    pub(super) fn value_to_store(&mut self, expr: ExprId) -> Value {
        let (ExprKind::Convert(operand), Measuring::Never) =
            (self.tree[expr].kind, self.emit.cx.measuring)
        else {
            return self.value(expr);
        };
        let operand = self.typed(operand);
        self.emit.convert_for_store(operand, self.tree[expr].ty)
    }

    /// Evaluates an expression whose value nothing needs.
    pub(super) fn effects(&mut self, expr: ExprId) {
        let base = self.stacks.spine.len();
        let mut next = Some(expr);
        while let Some(expr) = next {
            next = match self.tree[expr].kind {
                ExprKind::Comma { left, right } => {
                    self.stacks.spine.push(right);
                    Some(left)
                }
                ExprKind::Convert(operand) => Some(operand),
                _ => {
                    self.single_effect(expr);
                    self.pop_spine(base)
                }
            };
        }
    }

    fn single_effect(&mut self, expr: ExprId) {
        if self.emit.types.has_vectors && self.store_in_lane(expr).is_some() {
            return;
        }
        match self.tree[expr].kind {
            ExprKind::Assign { place, value } => {
                let (value, place) = (self.value_to_store(value), self.place(place));
                self.emit.store(place, value);
            }
            ExprKind::Update { op, place, operand, operation, .. } => {
                self.update(place, op, operation, operand, None);
            }
            ExprKind::Load(place)
                if !self.tree[place].ty.is_volatile() && !self.tree[place].ty.is_atomic() =>
            {
                self.place(place);
            }
            ExprKind::And { left, right } => self.logical_effects(left, When::False, right),
            ExprKind::Or { left, right } => self.logical_effects(left, When::True, right),
            ExprKind::Conditional { .. } => {
                self.conditional(expr, Type::VOID, |walker, arm| {
                    walker.effects(arm);
                    Value::Void
                });
            }
            _ => {
                self.value(expr);
            }
        }
    }

    /// `place op= operand`, whose value is needed if `yields` says which.
    fn update(
        &mut self,
        place: ExprId,
        op: BinaryOp,
        operation: Type,
        operand: ExprId,
        yields: Option<Update>,
    ) -> Value {
        let operand = self.typed(operand);
        let place = self.place(place);
        let ty = place.ty.unqualified();
        if place.ty.is_atomic() {
            let pointer = self.emit.ir.address_of(place.address);
            let [old, new] = self.emit.atomic_update(pointer, ty, op, operation, operand);
            return if yields == Some(Update::Old) { old } else { new };
        }
        let mut old = self.emit.load(place);
        if yields == Some(Update::Old) {
            old = self.emit.detach(old.typed(ty));
        }
        let result = self.emit.operate(old.typed(ty), op, operation, operand);
        if yields != Some(Update::New) {
            let new = self.emit.convert_for_store(result, ty);
            self.emit.store(place, new);
            return old;
        }
        let new = self.emit.convert(result, ty);
        self.emit.store(place, new);
        self.emit.stored_value(place, new)
    }
}
