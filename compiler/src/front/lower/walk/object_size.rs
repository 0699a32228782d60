//! `__builtin_object_size`, as far as the source's types tell.
//!
//! A pointer that is written as an object's address is measured at once. Any other is the optimiser's
//! to follow, which knows slots, symbols and `alloca`. What it cannot know, the bounds of members and
//! of allocated blocks, goes with the pointers as an [`Extent`], in a unit that asks for sizes.

use smallvec::SmallVec;

use super::Walker;
use crate::front::ast::{Expr, ExprId, ExprKind};
use crate::front::builtins::Builtin;
use crate::front::lower::Measuring;
use crate::front::lower::emit::{Typed, Value};
use crate::front::symbols::SymbolId;
use crate::front::types::{RecordKind, Type};
use crate::ir::{Address, BinaryOp, Extent, Library, Operand};

/// The bytes from a pointer to the end of the whole object, and of the innermost member.
#[derive(Clone, Copy, Default)]
struct Room {
    whole: Option<u64>,
    member: Option<u64>,
}

impl Room {
    fn after(self, bytes: u64) -> Self {
        let rest = |size: u64| size.saturating_sub(bytes);
        Self { whole: self.whole.map(rest), member: self.member.map(rest) }
    }
}

/// How many nodes are followed for one question.
const MAX_STEPS: u32 = 200;

impl Walker<'_, '_> {
    /// The value of either builtin, whose second argument is `mode`.
    pub(super) fn object_size(&mut self, builtin: Builtin, pointer: ExprId, mode: u8) -> Operand {
        let room = self.room_behind(pointer, MAX_STEPS);
        if room.whole.is_none() && self.emit.cx.settings.optimizes() && self.has_no_effect(pointer)
        {
            let pointer =
                self.pointer_into_member(pointer).unwrap_or_else(|| self.value(pointer)).scalar();
            return self.emit.ir.object_size(mode, builtin == Builtin::DynamicObjectSize, pointer);
        }
        let size = if mode & 1 == 0 { room.whole } else { room.member };
        let unknown = if mode & 2 == 0 { u64::MAX } else { 0 };
        self.emit.ir.constant(self.emit.word, size.unwrap_or(unknown) as i64)
    }

    fn room_behind(&self, mut pointer: ExprId, mut steps: u32) -> Room {
        let mut offset = Some(0_i64);
        while steps > 0 && self.emit.types.pointee(self.tree[pointer].ty).is_some() {
            steps -= 1;
            pointer = match self.tree[pointer].kind {
                ExprKind::Convert(operand) => operand,
                ExprKind::Offset { pointer, index, scale } => {
                    let ExprKind::Constant(index) = self.tree[index].kind else { break };
                    let step = (index as i64).checked_mul(scale.into());
                    offset = offset.zip(step).and_then(|(sum, step)| sum.checked_add(step));
                    pointer
                }
                ExprKind::Address(place) if let Some(offset @ 0..) = offset => {
                    return self.room_in(place, steps).after(offset as u64);
                }
                _ => break,
            };
        }
        Room::default()
    }

    fn room_in(&self, place: ExprId, steps: u32) -> Room {
        let (Expr { kind, ty, .. }, types) = (self.tree[place], self.emit.types);
        let whole = match kind {
            _ if steps == 0 => None,
            ExprKind::Deref(pointer) => return self.room_behind(pointer, steps - 1),
            ExprKind::Member { base, field } => {
                let whole = self.room_in(base, steps - 1).after(types.field(field).offset).whole;
                return Room {
                    whole,
                    member: self.member_size(place).into_iter().chain(whole).min(),
                };
            }
            ExprKind::Local(_) | ExprKind::String(_) | ExprKind::CompoundLiteral { .. } => {
                Some(types.size_of(ty)).filter(|&size| size != 0)
            }
            ExprKind::Global(_) => types.size_of_static(ty),
            _ => None,
        };
        Room { whole, member: whole }
    }

    /// The address that a pointer holds, with the bounds of the member that it points into.
    pub(super) fn measured_pointer(&mut self, pointer: ExprId) -> Address {
        let member = self.innermost_member(pointer);
        // Other members are accessed by their own types, and such code is better off without marks.
        let types = self.emit.types;
        let is_to_bytes = types.pointee(self.tree[pointer].ty).is_some_and(|ty| self.is_bytes(ty));
        self.measured_member = member.filter(|&it| is_to_bytes || types.is_array(self.tree[it].ty));
        self.pointee(pointer)
    }

    /// The value of a pointer that is written as one into a member, with that member's bounds.
    fn pointer_into_member(&mut self, pointer: ExprId) -> Option<Value> {
        self.measured_member = Some(self.innermost_member(pointer)?);
        let address = self.pointee(pointer);
        Some(self.emit.ir.address_of(address).into())
    }

    /// A conversion that takes a pointer out of its type's hands.
    pub(super) fn measured_conversion(&mut self, conversion: ExprId) -> Option<Value> {
        let (Expr { kind, ty, .. }, types) = (self.tree[conversion], self.emit.types);
        let ExprKind::Convert(operand) = kind else { return None };
        types.pointee(self.tree[operand].ty)?;
        match types.pointee(ty) {
            Some(target) if self.is_bytes(target) => self.pointer_into_member(operand),
            None if self.emit.cx.measuring == Measuring::AtRunTime && !self.emit.is_bool(ty) => {
                let pointer = self.typed(operand);
                let number = self.number(pointer.value.scalar());
                Some(self.emit.convert(Typed::scalar(pointer.ty, number), ty))
            }
            _ => None,
        }
    }

    /// A number that is made from pointers, and that says nothing of where a sum with it points.
    pub(super) fn number(&mut self, value: Operand) -> Operand {
        if self.emit.cx.measuring != Measuring::AtRunTime || value.is_constant() {
            return value;
        }
        self.emit.ir.extent(Extent::Lost, value, Operand::ZERO)
    }

    /// Whether a pointer to `ty` says nothing of what it points to.
    fn is_bytes(&self, ty: Type) -> bool {
        self.emit.types.is_void(ty) || self.emit.types.size_of(ty) == 1
    }

    fn innermost_member(&self, mut expr: ExprId) -> Option<ExprId> {
        for _ in 0..MAX_STEPS {
            expr = match self.tree[expr].kind {
                ExprKind::Member { .. } => return Some(expr),
                ExprKind::Convert(inner)
                    if self.emit.types.pointee(self.tree[inner].ty).is_some() =>
                {
                    inner
                }
                ExprKind::Offset { pointer: inner, .. }
                | ExprKind::Address(inner)
                | ExprKind::Deref(inner) => inner,
                _ => break,
            };
        }
        None
    }

    /// Marks the `address` of a member with its bounds.
    #[cold]
    pub(super) fn bound_member(&mut self, member: ExprId, address: Address) -> Address {
        let size = self.member_size(member).unwrap_or(u64::MAX);
        let (start, size) =
            (self.emit.ir.address_of(address), self.emit.ir.constant(self.emit.word, size as i64));
        self.emit.ir.extent(Extent::Member, start, size).into()
    }

    /// Marks the `result` of a call with the size of the block, if `callee` allocates one. Its
    /// arguments are on their stack from `first` on.
    pub(super) fn bound_block(&mut self, callee: SymbolId, first: usize, result: Typed) -> Value {
        let details = self.emit.cx.symbols.details(callee);
        let positions = match (details.size_arguments, details.library) {
            _ if self.emit.types.pointee(result.ty).is_none() => return result.value,
            (declared, _) if declared[0] != 0 => declared,
            (_, Some(Library::Malloc)) => [1, 0],
            (_, Some(Library::Calloc)) => [1, 2],
            (_, Some(Library::Realloc | Library::AlignedAlloc)) => [2, 0],
            _ => return result.value,
        };
        let arguments = &self.stacks.arguments[first..];
        let factor = |position: u16| {
            let factor = arguments.get(usize::from(position) - 1)?;
            self.emit.types.is_integer(factor.ty).then_some(*factor)
        };
        let factors: Option<SmallVec<[Typed; 2]>> =
            positions.into_iter().filter(|&position| position != 0).map(factor).collect();
        factors.map_or(result.value, |it| self.bound_object(result.value.scalar(), &it, 1).into())
    }

    /// Marks the parameters that the `access` attributes of `function` give a size.
    pub(super) fn bound_parameters(&mut self, function: SymbolId) {
        let (tree, types) = (self.tree, self.emit.types);
        let parameter = |position: u8| tree.parameters.get(usize::from(position).checked_sub(1)?);
        for [pointer, count] in self.emit.cx.symbols.details(function).accesses {
            let (Some(&pointer), Some(&count)) = (parameter(pointer), parameter(count)) else {
                continue;
            };
            if let Some(element) = types.pointee(tree[pointer].ty)
                && types.is_integer(tree[count].ty)
            {
                let [start, count] = [pointer, count].map(|local| {
                    let address = self.local_address(local);
                    self.emit.load_at(address, tree[local].ty).typed(tree[local].ty)
                });
                let unit = types.size_of(element).max(1);
                let bounded = self.bound_object(start.value.scalar(), &[count], unit);
                let address = self.local_address(pointer);
                self.emit.store_at(address, Typed::scalar(start.ty, bounded));
            }
        }
    }

    fn bound_object(&mut self, start: Operand, factors: &[Typed], unit: u64) -> Operand {
        let (word, size_t) = (self.emit.word, self.emit.types.size_t());
        let unit = self.emit.ir.constant(word, unit as i64);
        let size = factors.iter().fold(unit, |size, &factor| {
            let factor = self.emit.convert(factor, size_t).scalar();
            self.emit.ir.binary(BinaryOp::Mul, word, factor, size)
        });
        self.emit.ir.extent(Extent::Object, start, size)
    }

    /// The size of a member, unless programs may use more of it than its type says.
    fn member_size(&self, member: ExprId) -> Option<u64> {
        let ty = self.tree[member].ty;
        let may_overrun = self.emit.types.is_open_ended(ty)
            || self.emit.types.is_array(ty) && self.is_trailing(member);
        Some(self.emit.types.size_of(ty)).filter(|&size| size != 0 && !may_overrun)
    }

    /// Whether a place is an element of an array, rather than of what a pointer leads to.
    fn is_element(&self, place: ExprId) -> bool {
        let ExprKind::Deref(mut pointer) = self.tree[place].kind else { return false };
        if let ExprKind::Offset { pointer: start, .. } = self.tree[pointer].kind {
            pointer = start;
        }
        let ExprKind::Address(array) = self.tree[pointer].kind else { return false };
        self.emit.types.is_array(self.tree[array].ty)
    }

    /// Whether a place ends an object that a pointer leads to, which may have room to spare.
    fn is_trailing(&self, mut place: ExprId) -> bool {
        let types = self.emit.types;
        while let ExprKind::Member { base, field } = self.tree[place].kind {
            let record =
                types.as_record(self.tree[base].ty).filter(|it| it.kind != RecordKind::Union);
            if record.is_some_and(|record| record.field_ids().next_back() != Some(field)) {
                return false;
            }
            place = base;
        }
        matches!(self.tree[place].kind, ExprKind::Deref(_)) && !self.is_element(place)
    }
}
