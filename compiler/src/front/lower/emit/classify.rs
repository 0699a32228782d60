//! Asks the calling convention how values of C types cross calls.

use super::{Emitter, Repr};
use crate::abi::{Bank, Layout, Placer, Plan, Role};
use crate::front::lower::describe;
use crate::front::types::{FloatFormat, Kind, Type, Types};
use crate::target::Arch;

/// The bytes of a vector register that a variadic function saves.
const SAVED_VECTOR: u64 = 16;

impl Emitter<'_, '_> {
    /// How a value of type `ty` crosses a call.
    pub(super) fn plan(&mut self, ty: Type, role: Role) -> Plan {
        self.plan_within(ty, role, self.features.vector_size())
    }

    /// How a named argument does, given the `later` ones if the function has no variable ones.
    ///
    /// On AArch64, gcc splits a vector of one binary128 number over two registers but counts only
    /// the first. Where another argument would destroy the second half, the standard's way is kept.
    pub(super) fn named_plan(
        &mut self,
        ty: Type,
        placer: &Placer,
        later: Option<impl Iterator<Item = Type>>,
    ) -> Plan {
        let plan = self.plan(ty, Role::Argument);
        let is_split = self.types.target.arch == Arch::Aarch64
            && matches!(self.types.vector(ty), Some((lane, 1)) if self.repr(lane) == Repr::Float(FloatFormat::Quad))
            && placer.used(Bank::Float) + 2
                <= self.convention.argument_registers(Bank::Float).len()
            && later.is_some_and(|mut later| {
                later.all(|ty| self.plan(ty, Role::Argument).demand(Bank::Float) == 0)
            });
        if is_split { plan.in_halves() } else { plan }
    }

    /// How a variable argument of type `ty` does.
    pub(super) fn unnamed_plan(&mut self, ty: Type) -> Plan {
        self.plan_within(ty, Role::Argument, SAVED_VECTOR)
    }

    /// `widest` is the size of the largest vector that travels in a register.
    fn plan_within(&mut self, ty: Type, role: Role, widest: u64) -> Plan {
        let key = if let Kind::Record(id) = self.types.kind(ty) {
            Some((id, role, widest))
        } else {
            None
        };
        if let Some(plan) = key.and_then(|key| self.shared.plans.get(&key)) {
            return plan.clone();
        }
        let layout = self.layout(as_passed(self.types, ty, role), widest);
        let plan = self.convention.classify(&layout, role);
        self.shared.plans.extend(key.map(|key| (key, plan.clone())));
        plan
    }

    pub(super) fn layout(&mut self, ty: Type, widest: u64) -> Layout {
        describe::layout(self.types, ty, widest).unwrap_or_else(|partial| {
            self.error(self.loc, "a type has too many nested members to be passed or returned");
            partial
        })
    }
}

/// An argument that is a transparent union is passed as its first member is.
fn as_passed(types: &Types, ty: Type, role: Role) -> Type {
    let union = types.as_record(ty).filter(|record| record.transparent && role == Role::Argument);
    union.and_then(|union| types.fields(union).first()).map_or(ty, |first| first.ty)
}
