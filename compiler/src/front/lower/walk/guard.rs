//! Guards: the locals whose scope cannot be left silently, since they have a cleanup or variable size.
//!
//! A jump that leaves few guards runs its own copy of their code. One that leaves many notes its
//! target in a slot and goes through a chain that all such jumps share, so that code stays linear.
//! Each link of the chain lies at the end of its guard's scope. It leaves that guard, sends off the
//! jumps that leave no further one, and passes the rest on to the next link.

use super::Walker;
use crate::front::ast::LocalId;
use crate::front::lower::emit::{Typed, Value};
use crate::front::types::Type;
use crate::ir::{self, Access, Address, Inst, Operand};

/// The most guards that a jump leaves by code of its own.
const MOST_COPIED: usize = 4;

/// The guards in scope, outermost first.
#[derive(Default)]
pub(super) struct Guards {
    open: Vec<Guard>,
    /// How many of the outermost lie below memory from `alloca`, so that they free no stack.
    pinned: usize,
    /// Where a shared return goes once it has left all guards, and the type of its value.
    returning: Option<(ir::Label, Type)>,
}

struct Guard {
    local: LocalId,
    /// Where the unwinder enters from a call in its scope.
    landing: Option<ir::Label>,
    /// Its link of the chain, and the depth of the outermost guard that a jump through it leaves.
    link: Option<(ir::Label, usize)>,
    /// The targets of the jumps for which it is the last link.
    exits: Vec<ir::Label>,
}

/// Within the memory that a chain has: the number of a jump's target, then the value to return.
const RESULT_OFFSET: u64 = 8;

impl Walker<'_, '_> {
    /// Gives an outermost guard the memory for the chain that will end at it.
    #[cold]
    pub(super) fn prepare_guard(&mut self, local: LocalId) {
        if self.tree[local].outer_guard.is_some() {
            return;
        }
        let (size, align) = self.emit.result_room();
        let offset = RESULT_OFFSET.max(align.into());
        let slot = self.emit.ir.new_slot(offset + size, offset as u32);
        self.variable(local).chain = Some((slot, offset as i32));
    }

    /// Where the chain keeps a jump's target, and a value to return.
    fn chain_memory(&mut self) -> [Address; 2] {
        let outermost = self.frame.guards.open[0].local;
        let (slot, offset) = self.variable(outermost).chain.expect("its scope has been entered");
        [slot.into(), Address::at(slot, offset)]
    }

    pub(super) fn enter_guard(&mut self, local: LocalId) {
        let landing = match self.tree[local].cleanup {
            Some(cleanup) if self.emit.cx.settings.exceptions => Some(self.landing_pad(cleanup)),
            _ => self.landing(),
        };
        self.variable(local).depth = self.frame.guards.open.len() as u32;
        self.frame.guards.open.push(Guard { local, landing, link: None, exits: Vec::new() });
        self.frame.guard = Some(local);
    }

    /// Where the unwinder enters the function from a call that is made here.
    #[inline]
    pub(super) fn landing(&mut self) -> Option<ir::Label> {
        match self.frame.guard {
            _ if !self.emit.cx.settings.exceptions => None,
            Some(guard) => {
                let depth = self.variable(guard).depth as usize;
                self.frame.guards.open[depth].landing
            }
            None => self.frame.inlined.as_ref()?.landing,
        }
    }

    /// `alloca`, whose memory lasts until the function returns, so the arrays below it must too.
    pub(super) fn alloca(&mut self, size: Operand, align: u32) -> Operand {
        self.frame.guards.pinned = self.frame.guards.open.len();
        self.emit.ir.alloca(size, align)
    }

    /// Ends the scopes of the guards that were entered since `outer` was the innermost.
    #[inline]
    pub(super) fn close_guards(&mut self, outer: Option<LocalId>) {
        while self.frame.guard != outer {
            self.close_guard();
        }
    }

    fn close_guard(&mut self) {
        let depth = self.frame.guards.open.len() - 1;
        self.leave_guards_from(depth);
        if let Some((link, outermost)) = self.frame.guards.open[depth].link {
            let after = self.emit.ir.new_label();
            self.emit.ir.jump(after);
            self.emit.ir.join(link);
            self.leave_guards_from(depth);
            self.dispatch(depth, outermost);
            self.emit.ir.join(after);
        }
        let Guards { open, pinned, .. } = &mut self.frame.guards;
        open.pop();
        *pinned = depth.min(*pinned);
        self.frame.guard = open.last().map(|guard| guard.local);
    }

    /// Ends the link of the guard at `depth`.
    fn dispatch(&mut self, depth: usize, outermost: usize) {
        let mut exits = std::mem::take(&mut self.frame.guards.open[depth].exits);
        exits.sort_unstable();
        exits.dedup();
        let onward = (outermost < depth).then(|| self.link(depth - 1, outermost));
        let default = onward.or_else(|| exits.pop()).expect("a link serves some jump");
        let [target, result] = self.chain_memory();
        if exits.is_empty() {
            self.emit.ir.jump(default);
        } else {
            let case = |target: ir::Label| ir::Case {
                low: target.0.into(),
                high: target.0.into(),
                target,
            };
            let number = self.emit.ir.load(ir::Type::I32, Access::Plain, target);
            let cases = exits.into_iter().map(case).collect();
            self.emit.ir.switch(ir::Type::I32, number, cases, default);
        }
        if let Some((label, ty)) = self.frame.guards.returning.take_if(|_| depth == 0) {
            self.emit.ir.join(label);
            let value = self.emit.load_at(result, ty);
            self.emit.return_value(value.typed(ty));
        }
    }

    /// The link of the guard at `depth`, for a jump that leaves all from there to `outermost`.
    fn link(&mut self, depth: usize, outermost: usize) -> ir::Label {
        let link = &mut self.frame.guards.open[depth].link;
        let (label, reach) = link.get_or_insert_with(|| (self.emit.ir.new_label(), outermost));
        *reach = outermost.min(*reach);
        *label
    }

    /// Jumps to `target`, where `guard` is the innermost one.
    #[inline]
    pub(super) fn jump_past_guards(&mut self, target: ir::Label, guard: Option<LocalId>) {
        if self.frame.guard.is_some() && self.emit.ir.is_reachable() {
            let (kept, count) = (self.guards_in_common(guard), self.frame.guards.open.len());
            if count - kept > MOST_COPIED {
                let ([slot, _], link) = (self.chain_memory(), self.link(count - 1, kept));
                let number = self.emit.ir.constant(ir::Type::I32, target.0.into());
                self.emit.ir.store(ir::Type::I32, Access::Plain, slot, number);
                self.frame.guards.open[kept].exits.push(target);
                return self.emit.ir.jump(link);
            }
            self.leave_guards_from(kept);
        }
        self.emit.ir.jump(target);
    }

    /// Returns from the function itself, with [`Value::Void`] for no result or one that is in place.
    #[inline]
    pub(super) fn return_past_guards(&mut self, result: Typed) {
        if self.frame.guards.open.len() > MOST_COPIED {
            return self.share_return(result);
        }
        self.leave_guards_from(0);
        self.emit.return_value(result);
    }

    #[cold]
    fn share_return(&mut self, result: Typed) {
        let in_place = self.emit.result_address();
        let address = in_place.unwrap_or(self.chain_memory()[1]);
        self.emit.store_at(address, result);
        let returning = &mut self.frame.guards.returning;
        let (label, ty) = returning.get_or_insert_with(|| (self.emit.ir.new_label(), Type::VOID));
        if in_place.is_none() && result.value != Value::Void {
            *ty = result.ty;
        }
        let label = *label;
        self.jump_past_guards(label, None);
    }

    /// How many of the guards in scope are also in scope where `guard` is the innermost one.
    fn guards_in_common(&mut self, guard: Option<LocalId>) -> usize {
        let common = self.tree.guards(guard).find_map(|local| {
            let depth = self.variable(local).depth as usize;
            (self.frame.guards.open.get(depth)?.local == local).then_some(depth + 1)
        });
        common.unwrap_or(0)
    }

    /// Runs the code of the guards from the innermost to the one at `depth`, which all stay in scope.
    #[inline]
    fn leave_guards_from(&mut self, depth: usize) {
        for depth in (depth..self.frame.guards.open.len()).rev() {
            self.leave_guard(depth);
        }
    }

    fn leave_guard(&mut self, depth: usize) {
        let local = self.frame.guards.open[depth].local;
        if let Some(cleanup) = self.tree[local].cleanup {
            // If the cleanup itself throws, it must not run again.
            let innermost = std::mem::replace(&mut self.frame.guard, self.tree[local].outer_guard);
            self.effects(cleanup);
            self.frame.guard = innermost;
        }
        let is_freed = depth >= self.frame.guards.pinned;
        if let Some(saved) = self.variable(local).saved_stack.filter(|_| is_freed) {
            let src = self.emit.load_word(saved);
            self.emit.ir.push(Inst::SetStack { src });
        }
    }
}
