//! `__builtin_constant_p`, and which expressions can be evaluated although the source does not ask.

use smallvec::SmallVec;

use super::Walker;
use crate::front::ast::{Expr, ExprId, ExprKind, StmtKind, StoreKind};
use crate::front::builtins::Builtin;
use crate::front::lower::emit::Value;
use crate::front::symbols::SymbolFlags;
use crate::ir::{self, BinaryOp, Operand, Promises};

impl Walker<'_, '_> {
    /// Whether `expr` comes to a constant. What lowering cannot tell is left to the optimiser.
    pub(super) fn constant_p(&mut self, expr: ExprId) -> Operand {
        if !self.emit.ir.is_reachable() || !self.has_no_effect(expr) {
            return Operand::ZERO;
        }
        let (ty, checkpoint) = (self.tree[expr].ty, self.emit.ir.checkpoint());
        let (part_type, parts): (_, SmallVec<[Operand; 2]>) = match self.value(expr) {
            Value::Scalar(operand) => (self.emit.repr(ty).register(), [operand][..].into()),
            Value::Pair(pair) => (Some(self.emit.word), [pair.low, pair.high].into()),
            Value::Memory(_) | Value::Void => (None, SmallVec::new()),
        };
        let is_constant = part_type.is_some() && parts.iter().all(|part| part.is_constant());
        // Like gcc, it never waits to see what a pointer becomes.
        let may_wait = self.emit.cx.settings.optimizes() && self.emit.types.pointee(ty).is_none();
        match part_type {
            Some(ty) if !is_constant && may_wait && !self.may_need_immediates() => {
                parts.into_iter().fold(Operand::ONE, |all, part| {
                    let one = self.emit.ir.is_constant(ty, part);
                    self.emit.ir.binary(BinaryOp::And, ir::Type::I32, one, all)
                })
            }
            _ => {
                self.emit.ir.roll_back(checkpoint);
                if is_constant { Operand::ONE } else { Operand::ZERO }
            }
        }
    }

    /// Whether the answer may guard an intrinsic whose operand lowering must find constant.
    fn may_need_immediates(&mut self) -> bool {
        let (tree, symbols) = (self.tree, &self.emit.cx.symbols);
        let is_intrinsic = |expr: &Expr| {
            let flags = SymbolFlags::INSTRUCTION | SymbolFlags::NEEDS_CALLER;
            matches!(expr.kind, ExprKind::Global(symbol) if symbols[symbol].is(flags))
        };
        self.emit.types.has_vectors
            && *self.frame.has_intrinsics.get_or_insert_with(|| tree.all().iter().any(is_intrinsic))
    }

    /// Whether nothing would be left of evaluating `expr` if its value were not used.
    pub(super) fn has_no_effect(&self, expr: ExprId) -> bool {
        let tree = self.tree;
        let mut pending = SmallVec::<[ExprId; 16]>::from_slice(&[expr]);
        while let Some(expr) = pending.pop() {
            match tree[expr].kind {
                ExprKind::Constant(_) | ExprKind::Wide(_) | ExprKind::Local(_) => {}
                ExprKind::Global(_) | ExprKind::String(_) => {}
                ExprKind::Load(place)
                    if tree[place].ty.is_volatile() || tree[place].ty.is_atomic() =>
                {
                    return false;
                }
                ExprKind::Load(operand)
                | ExprKind::Deref(operand)
                | ExprKind::Member { base: operand, .. }
                | ExprKind::Part { complex: operand, .. }
                | ExprKind::Address(operand)
                | ExprKind::Convert(operand)
                | ExprKind::Reinterpret(operand)
                | ExprKind::Unary { operand, .. }
                | ExprKind::Not(operand) => pending.push(operand),
                ExprKind::MakeComplex { real: left, imaginary: right }
                | ExprKind::Binary { left, right, .. }
                | ExprKind::Compare { left, right, .. }
                | ExprKind::Offset { pointer: left, index: right, .. }
                | ExprKind::Distance { left, right, .. }
                | ExprKind::And { left, right }
                | ExprKind::Or { left, right }
                | ExprKind::Comma { left, right } => pending.extend([left, right]),
                ExprKind::Conditional { condition, then, otherwise } => {
                    pending.extend([condition, then, otherwise])
                }
                ExprKind::CompoundLiteral { initializer, .. } => {
                    let stores = tree[tree[initializer].stores].iter();
                    pending.extend(stores.filter_map(|store| match store.kind {
                        StoreKind::Value(value) | StoreKind::Bits { value, .. } => Some(value),
                        _ => None,
                    }))
                }
                ExprKind::Statements { block, value }
                    if let StmtKind::Block { statements, .. } = tree[block].kind
                        && statements.is_empty() =>
                {
                    pending.extend(value)
                }
                ExprKind::Call { callee, arguments } if self.is_pure(callee) => {
                    pending.extend_from_slice(&tree[arguments])
                }
                ExprKind::Builtin {
                    builtin: Builtin::ConstantP | Builtin::ObjectSize | Builtin::DynamicObjectSize,
                    ..
                } => {}
                ExprKind::Builtin { builtin, arguments } if builtin.only_computes() => {
                    pending.extend_from_slice(&tree[arguments])
                }
                _ => return false,
            }
        }
        true
    }

    fn is_pure(&self, callee: ExprId) -> bool {
        self.named_function(callee).is_some_and(|function| {
            self.promises(function, ir::CallShape::default()).contains(Promises::PURE)
        })
    }
}
