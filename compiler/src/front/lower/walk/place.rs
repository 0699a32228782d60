//! Finds the addresses of places, and keeps them as base, index and offset for as long as it can.

use super::Walker;
use crate::front::ast::{Expr, ExprId, ExprKind};
use crate::front::lower::emit::Place;
use crate::ir::{self, Address};

impl Walker<'_, '_> {
    #[inline]
    pub(super) fn place(&mut self, expr: ExprId) -> Place {
        let Expr { kind, ty, .. } = self.tree[expr];
        match kind {
            ExprKind::Local(local) => Place::new(self.local_address(local), ty),
            _ => self.other_place(expr),
        }
    }

    fn other_place(&mut self, expr: ExprId) -> Place {
        let Expr { kind, ty, .. } = self.tree[expr];
        let address = match kind {
            ExprKind::Member { base, field } => {
                if self.measured_member.take_if(|member| *member == expr).is_some() {
                    let place = self.other_place(expr);
                    return Place { address: self.bound_member(expr, place.address), ..place };
                }
                let record = self.object(base);
                if ty.is_volatile()
                    && let Some(place) =
                        self.emit.in_container(record, self.tree[base].ty, field, ty)
                {
                    return place;
                }
                let field = self.emit.types.field(field);
                let address = self.emit.offset(record, field.offset);
                return Place { bits: field.bits, ..Place::new(address, ty) };
            }
            ExprKind::Deref(pointer) => self.pointee(pointer),
            ExprKind::Global(symbol) => self.emit.symbol_address(symbol),
            ExprKind::String(bytes) => {
                let align = self.emit.types.align_of(ty);
                self.emit
                    .cx
                    .symbols
                    .string_symbol(&self.tree[bytes], align, self.emit.cx.unit)
                    .into()
            }
            ExprKind::CompoundLiteral { local, initializer } => self.initialize(local, initializer),
            ExprKind::Part { part, complex } => {
                let whole = self.object(complex);
                self.emit.part_address(whole, self.tree[complex].ty, part)
            }
            _ => unreachable!("{kind:?} is not a place"),
        };
        Place::new(address, ty)
    }

    /// The address of a place, or of the memory that holds a value.
    fn object(&mut self, expr: ExprId) -> Address {
        let kind = self.tree[expr].kind;
        if kind.is_place() || matches!(kind, ExprKind::Part { .. }) {
            return self.place(expr).address;
        }
        self.addressed_temporaries += 1;
        let value = self.typed(expr);
        let address = self.emit.in_memory(value);
        address.base.slot().inspect(|&slot| self.emit.expose(slot, value.ty, ir::Exposure::None));
        address
    }

    /// The address that a pointer holds.
    pub(super) fn pointee(&mut self, pointer: ExprId) -> Address {
        let base = self.stacks.spine.len();
        let mut next = pointer;
        let mut address = loop {
            next = match self.tree[next].kind {
                ExprKind::Offset { pointer, .. } => {
                    self.stacks.spine.push(next);
                    pointer
                }
                ExprKind::Convert(operand)
                    if self.emit.types.pointee(self.tree[operand].ty).is_some() =>
                {
                    operand
                }
                ExprKind::Address(place) => break self.object(place),
                _ => break self.value(next).scalar().into(),
            };
        };
        while let Some(offset) = self.pop_spine(base) {
            if let ExprKind::Offset { index, scale, .. } = self.tree[offset].kind {
                let index = self.value(index).scalar();
                address = self.emit.ir.index_address(address, index, scale.into());
            }
        }
        address
    }
}
