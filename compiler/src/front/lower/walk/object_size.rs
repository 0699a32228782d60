//! `__builtin_object_size`: how many bytes a pointer has before it, as far as the tree shows.
//!
//! `_FORTIFY_SOURCE` aborts a program that writes more, so each answer is either an upper bound or
//! unknown. Its dynamic variant, which level 3 uses, also knows a block whose size is a variable.

use super::scope::Origin;
use super::*;
use crate::front::types::{FieldId, RecordKind};

/// How many conversions, members and variables are followed.
const MAX_STEPS: u32 = 32;
/// How deep an expression for a size may be.
const MAX_DEPTH: u32 = 5;

/// The bytes from a pointer to the end of what it points into.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Extent {
    /// To the end of the whole object.
    whole: Option<u64>,
    /// To the end of the innermost member.
    member: Option<u64>,
    /// For the start of an allocated block whose size is no constant, that size.
    pub(super) computed: Option<Operand>,
}

impl Extent {
    fn of_object(size: u64) -> Self {
        Self { whole: Some(size), member: Some(size), computed: None }
    }

    fn after(self, bytes: u64) -> Self {
        let rest = |size: Option<u64>| size.map(|size| size.saturating_sub(bytes));
        Self { whole: rest(self.whole), member: rest(self.member), computed: None }
    }

    /// The answer for the builtin's second argument.
    pub(super) fn answer(self, mode: i64) -> u64 {
        match mode {
            0 => self.whole.unwrap_or(u64::MAX),
            1 => self.member.unwrap_or(u64::MAX),
            2 => self.whole.unwrap_or(0),
            _ => self.member.unwrap_or(0),
        }
    }
}

impl Walker<'_, '_> {
    /// The extent of a value, which is unknown unless it is a pointer. The value is not evaluated.
    pub(super) fn extent(&mut self, pointer: ExprId) -> Extent {
        self.pointer_extent(pointer, MAX_STEPS).unwrap_or_default()
    }

    fn pointer_extent(&mut self, pointer: ExprId, steps: u32) -> Option<Extent> {
        let steps = steps.checked_sub(1)?;
        self.emit.types.pointee(self.tree[pointer].ty)?;
        match self.tree[pointer].kind {
            ExprKind::Convert(operand) => self.pointer_extent(operand, steps),
            ExprKind::Address(place) => self.place_extent(place, steps),
            ExprKind::Offset { pointer, index, scale } => {
                let bytes = (self.literal(index)? as i64).checked_mul(scale.into())?;
                Some(self.pointer_extent(pointer, steps)?.after(bytes.try_into().ok()?))
            }
            ExprKind::Load(place) => {
                let ExprKind::Local(local) = self.tree[place].kind else { return None };
                match self.origin(local) {
                    Origin::Untouched => Some(self.variable(local).extent),
                    Origin::Initializer(value) => self.pointer_extent(value, steps),
                    Origin::Various => None,
                }
            }
            ExprKind::Builtin { builtin: Builtin::Alloca, arguments } => {
                self.block_extent(&self.tree[arguments][..1])
            }
            ExprKind::Call { callee, arguments } => {
                let factors = self.allocation_factors(callee, &self.tree[arguments])?;
                self.block_extent(factors)
            }
            _ => None,
        }
    }

    fn literal(&self, expr: ExprId) -> Option<u64> {
        let ExprKind::Constant(value) = self.tree[expr].kind else { return None };
        Some(value)
    }

    /// If the callee allocates a block, the arguments whose product is its size.
    fn allocation_factors<'t>(
        &self,
        callee: ExprId,
        arguments: &'t [ExprId],
    ) -> Option<&'t [ExprId]> {
        let symbol = self.emit.cx.symbols[self.named_function(callee)?];
        match (self.emit.cx.names.text(symbol.name), arguments) {
            _ if symbol.is(SymbolFlags::DEFINED) || self.emit.cx.options.no_builtin => None,
            ("malloc", [_]) | ("calloc", [_, _]) => Some(arguments),
            ("realloc" | "aligned_alloc", [_, _]) => Some(&arguments[1..]),
            _ => None,
        }
    }

    fn block_extent(&mut self, factors: &[ExprId]) -> Option<Extent> {
        let constant =
            factors.iter().try_fold(1u64, |size, &factor| size.checked_mul(self.literal(factor)?));
        if let Some(size) = constant {
            return Some(Extent::of_object(size));
        }
        let size_t = self.emit.types.size_t();
        if !factors.iter().all(|&factor| {
            self.emit.types.compatible(self.tree[factor].ty, size_t)
                && self.is_repeatable(factor, MAX_DEPTH)
        }) {
            return None;
        }
        let size = factors.iter().fold(Operand::ONE, |size, &factor| {
            let factor = self.value(factor).scalar();
            self.emit.ir.binary(ir::BinaryOp::Mul, self.emit.word, factor, size)
        });
        Some(Extent { computed: Some(size), ..Extent::default() })
    }

    /// Whether evaluating an expression again, anywhere in its scope, only gives the same value.
    fn is_repeatable(&mut self, expr: ExprId, depth: u32) -> bool {
        match self.tree[expr].kind {
            _ if depth == 0 => false,
            ExprKind::Constant(_) => true,
            ExprKind::Convert(operand) => self.is_repeatable(operand, depth - 1),
            ExprKind::Binary { left, right, .. } => {
                self.is_repeatable(left, depth - 1) && self.is_repeatable(right, depth - 1)
            }
            ExprKind::Load(place) => {
                matches!(self.tree[place].kind, ExprKind::Local(local) if self.origin(local) != Origin::Various)
            }
            _ => false,
        }
    }

    fn place_extent(&mut self, place: ExprId, steps: u32) -> Option<Extent> {
        let (steps, Expr { kind, ty, .. }) = (steps.checked_sub(1)?, self.tree[place]);
        let size = Some(self.emit.types.size_of(ty))
            .filter(|&size| size != 0 && !self.emit.types.is_function(ty));
        match kind {
            ExprKind::Local(_) | ExprKind::String(_) | ExprKind::CompoundLiteral { .. } => {
                size.map(Extent::of_object)
            }
            ExprKind::Global(_) if self.emit.types.is_void(ty) || self.is_open_ended(ty) => None,
            ExprKind::Global(_) => size.map(Extent::of_object),
            ExprKind::Deref(pointer) => self.pointer_extent(pointer, steps),
            ExprKind::Member { base, field } => {
                let offset = self.emit.types.field(field).offset;
                let whole = self.place_extent(base, steps).unwrap_or_default().after(offset).whole;
                let own = size.filter(|_| !self.may_overrun(base, field));
                Some(Extent { whole, member: own.into_iter().chain(whole).min(), computed: None })
            }
            _ => None,
        }
    }

    /// Whether a static object's initializer may have made it larger than its type.
    fn is_open_ended(&self, ty: Type) -> bool {
        let types = self.emit.types;
        let last = types.as_record(ty).and_then(|record| types.fields(record).last());
        last.is_some_and(|field| types.size_of(field.ty) == 0 || self.is_open_ended(field.ty))
    }

    /// Whether programs may use more of a member than its type says: it is in a union, or it is the
    /// last of a structure that was allocated with room to spare.
    fn may_overrun(&self, base: ExprId, field: FieldId) -> bool {
        let record = self.emit.types.as_record(self.tree[base].ty);
        record.is_none_or(|record| {
            record.kind == RecordKind::Union || record.field_ids().next_back() == Some(field)
        })
    }
}
