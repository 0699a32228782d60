//! Keeps vectors out of memory where the tree asks for their address: in braced initializers, and
//! in subscripts.

use super::Walker;
use crate::front::ast::{self, Expr, ExprId, ExprKind, Id, Initializer, LocalId, StoreKind};
use crate::front::lower::emit::Value;
use crate::front::types::{Kind, Type};
use crate::ir::Operand;

/// `vector[index]`, where the vector is a variable or a value that one register holds.
struct Subscript {
    vector: ExprId,
    index: ExprId,
    count: u64,
}

impl Walker<'_, '_> {
    /// The value in `place`, if that is a vector or a lane that needs no memory.
    #[inline(never)]
    pub(super) fn load_from_vector(&mut self, place: ExprId) -> Option<Value> {
        let Expr { kind, ty, .. } = self.tree[place];
        if let ExprKind::CompoundLiteral { initializer, .. } = kind {
            return self.vector_initializer(ty, initializer);
        }
        let Subscript { vector, index, count } = self.subscript(place)?;
        let index = self.value(index).scalar();
        let vector = self.load(vector).typed(self.tree[vector].ty.unqualified());
        Some(match self.lane_number(index, count) {
            Some(index) => self.emit.lane(vector, index).value,
            None => {
                let (copy, size) = (self.emit.spill(vector), self.emit.types.size_of(ty));
                let address = self.emit.ir.index_address(copy, index, size as i64);
                self.emit.load_at(address, ty)
            }
        })
    }

    /// Carries out an assignment or an update, if its place is a lane with a constant index.
    #[inline(never)]
    pub(super) fn store_in_lane(&mut self, expr: ExprId) -> Option<()> {
        let kind = self.tree[expr].kind;
        let (ExprKind::Assign { place, value } | ExprKind::Update { place, operand: value, .. }) =
            kind
        else {
            return None;
        };
        let Subscript { vector, index, count } = self.subscript(place)?;
        let ExprKind::Constant(index) = self.tree[index].kind else { return None };
        if index >= count || !matches!(self.tree[vector].kind, ExprKind::Local(_)) {
            return None;
        }
        let (mut lane, whole) = (self.typed(value), self.place(vector));
        let old = self.emit.load(whole).typed(whole.ty);
        if let ExprKind::Update { op, operation, .. } = kind {
            let before = self.emit.lane(old, index);
            let result = self.emit.operate(before, op, operation, lane);
            lane = self.emit.convert(result, before.ty).typed(before.ty);
        }
        let new = self.emit.insert_lane(old, index as usize, lane.value.scalar());
        self.emit.store(whole, new.expect("every processor can blend its own vectors"));
        Some(())
    }

    fn lane_number(&self, index: Operand, count: u64) -> Option<u64> {
        let index = self.emit.ir.constant_value(self.emit.word, index)?;
        u64::try_from(index).ok().filter(|&index| index < count)
    }

    fn subscript(&self, place: ExprId) -> Option<Subscript> {
        let (tree, types) = (self.tree, self.emit.types);
        let ExprKind::Deref(pointer) = tree[place].kind else { return None };
        let ExprKind::Offset { pointer, index, scale } = tree[pointer].kind else { return None };
        let ExprKind::Address(vector) = tree[pointer].kind else { return None };
        let Expr { kind, ty, .. } = tree[vector];
        let Kind::Vector { element, lanes } = types.kind(ty) else { return None };
        let fits = self.emit.cx.settings.optimizes()
            && matches!(kind, ExprKind::Local(_) | ExprKind::CompoundLiteral { .. })
            && self.emit.fills_register(ty)
            && !ty.is_volatile()
            && !ty.is_atomic()
            && tree[place].ty.unqualified() == element
            && i64::from(scale) == types.size_of(element) as i64;
        fits.then_some(Subscript { vector, index, count: lanes.into() })
    }

    /// The value that `initializer` gives to a vector of type `ty`, if one register holds that.
    pub(super) fn vector_initializer(
        &mut self,
        ty: Type,
        initializer: Id<Initializer>,
    ) -> Option<Value> {
        let (tree, types) = (self.tree, self.emit.types);
        let Kind::Vector { element, lanes } = types.kind(ty) else { return None };
        let stores = &tree[tree[initializer].stores];
        if !self.emit.fills_register(ty) {
            return None;
        }
        if let [ast::Store { kind: StoreKind::Value(whole), .. }] = *stores
            && matches!(types.kind(tree[whole].ty), Kind::Vector { .. })
        {
            return Some(self.value(whole));
        }
        let is_simple = |store: &ast::Store| match store.kind {
            StoreKind::Value(value) => types.is_arithmetic(tree[value].ty),
            kind => matches!(kind, StoreKind::Zero { .. }),
        };
        if !stores.iter().all(is_simple) {
            return None;
        }
        let mut values = vec![Value::from(Operand::ZERO); lanes.into()];
        let mut previous = None;
        for store in stores {
            let StoreKind::Value(expr) = store.kind else { continue };
            // One variable in every lane makes a broadcast.
            let variable = self.plain_variable(expr);
            let value = match previous {
                Some((known, value)) if variable == Some(known) => value,
                _ => self.value(expr),
            };
            previous = variable.map(|variable| (variable, value));
            values[(store.offset / types.size_of(element)) as usize] = value;
        }
        Some(self.emit.build_vector(ty, |_, _, index| values[index as usize]))
    }

    fn plain_variable(&self, expr: ExprId) -> Option<LocalId> {
        let ExprKind::Load(place) = self.tree[expr].kind else { return None };
        let Expr { kind: ExprKind::Local(local), ty, .. } = self.tree[place] else { return None };
        (!ty.is_volatile()).then_some(local)
    }
}
