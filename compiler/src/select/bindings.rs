//! Carries a body's bindings over to its instructions and registers, and out of the blocks that go away.

use rustc_hash::FxHashMap;

use super::layout::Order;
use super::{Code, Draft, Step};
use crate::analysis::{Flow, Loops};
use crate::ir::{Holder, Part, Reg, Term};
use crate::ssa::{Binding, Block, Body, Exit, Op, Value};

/// Gives each block's code its bindings, whose positions then count steps.
pub(super) fn translate(
    draft: &mut Draft,
    body: &Body,
    flow: &Flow,
    reg_of: impl Fn(Value) -> Option<Reg>,
) {
    let Draft { function, code, steps, .. } = draft;
    // For each register, how many steps of its block have run when it is complete.
    let (mut ready, mut is_written_twice) =
        (vec![0; function.regs.len()], vec![false; function.regs.len()]);
    for code in flow.order.iter().map(|block| &code[block.index()]) {
        for (count, step) in (1..).zip(&steps[code.steps.clone()]) {
            function.for_each_def(&step.inst, |reg| {
                is_written_twice[reg.index()] =
                    std::mem::replace(&mut ready[reg.index()], count) != 0;
            });
        }
    }
    let reg_of = |value: Value| match body[value].op {
        Op::Parameter(index) => function.transfers(function.parameters)[index as usize].value.reg(),
        _ => reg_of(value),
    };
    for &block in &flow.order {
        let (code, data) = (&mut code[block.index()], &body[block]);
        let translator = Translator {
            body,
            flow,
            block,
            ready: &ready,
            is_written_twice: &is_written_twice,
            reg_of: &reg_of,
        };
        code.bindings = translator.in_block(&steps[code.steps.clone()]);
        let end = code.steps.len() as u32;
        let on_edge = |it: &Binding| Binding {
            position: it.position,
            part: it.part,
            term: translator.term(it, end),
        };
        code.edge_bindings = data.edge_bindings.iter().map(on_edge).collect();
    }
}

struct Translator<'a> {
    body: &'a Body,
    flow: &'a Flow,
    block: Block,
    ready: &'a [u32],
    is_written_twice: &'a [bool],
    reg_of: &'a dyn Fn(Value) -> Option<Reg>,
}

impl Translator<'_> {
    /// A value that is computed later than its binding is bound again then, unless another has come between.
    fn in_block(&self, steps: &[Step]) -> Vec<Binding<Holder>> {
        let (mut bindings, mut next) = (Vec::new(), FxHashMap::<Part, u32>::default());
        for binding in self.body[self.block].bindings.iter().rev() {
            let part = binding.part;
            let position = steps.partition_point(|step| step.position < binding.position) as u32;
            let limit = next.insert(part, position).unwrap_or(u32::MAX);
            if let Some(term) = self.computed(binding)
                && let Some(value) = term.value().filter(|&it| self.body.home(it) == self.block)
                && let Some(reg) = (self.reg_of)(value)
                && (position + 1..limit).contains(&self.ready[reg.index()])
            {
                let term = term.and_then(|_| Some(Holder::Current(reg)));
                bindings.push(Binding { position: self.ready[reg.index()], part, term });
            }
            bindings.push(Binding { position, part, term: self.term(binding, position) });
        }
        bindings.reverse();
        bindings.sort_by_key(|it| it.position);
        bindings
    }

    /// The term by way of a value that some instruction computes. An address in the frame needs none.
    fn computed(&self, binding: &Binding) -> Option<Term<Value>> {
        let express =
            |exists: &dyn Fn(Value) -> bool| self.body.express(binding.part, binding.term?, exists);
        express(&|_| false).or_else(|| express(&|it| (self.reg_of)(it).is_some()))
    }

    /// What a debugger is told once `position` steps have run.
    fn term(&self, binding: &Binding, position: u32) -> Option<Term<Holder>> {
        let is_ready = |value: Value| {
            let home = self.body.home(value);
            (self.reg_of)(value).is_some_and(|reg| match home == self.block {
                true => self.ready[reg.index()] <= position,
                false => self.flow.dominates(home, self.block),
            })
        };
        let computed = self.computed(binding)?;
        match self.body.express(binding.part, computed, is_ready) {
            Some(term) => term.and_then(|it| (self.reg_of)(it).map(Holder::Current)),
            None => computed.and_then(|it| {
                (self.reg_of)(it)
                    .filter(|reg| !self.is_written_twice[reg.index()])
                    .map(Holder::Awaited)
            }),
        }
    }
}

/// Gives the bindings the new `names` of their registers. One that several values share holds the
/// right one only where that `is_alive`, which is asked of a register, a block and a position.
pub(super) fn rename(code: &mut [Code], names: &[Reg], is_alive: impl Fn(Reg, Block, u32) -> bool) {
    let mut is_shared = vec![false; names.len()];
    for (reg, name) in (0..).map(Reg).zip(names).filter(|it| it.0 != *it.1) {
        (is_shared[reg.index()], is_shared[name.index()]) = (true, true);
    }
    for (block, code) in (0..).map(Block).zip(code) {
        let end = code.steps.len() as u32;
        let within = code.bindings.iter_mut().map(|it| (it.position, it));
        for (position, binding) in within.chain(code.edge_bindings.iter_mut().map(|it| (end, it))) {
            let renamed = |holder| match holder {
                Holder::Current(reg) | Holder::Awaited(reg) if !is_shared[reg.index()] => {
                    Some(holder)
                }
                Holder::Current(reg) if is_alive(reg, block, position) => {
                    Some(Holder::Current(names[reg.index()]))
                }
                _ => None,
            };
            binding.term = binding.term.and_then(|term| term.and_then(renamed));
        }
    }
}

/// Leaves bindings only in the blocks that are placed, and on the edges of their jumps and branches.
pub(super) fn settle(code: &mut [Code], body: &Body, order: &Order, loops: &Loops) {
    let mut leading = vec![Vec::new(); code.len()];
    for &block in loops.sequence.iter().rev() {
        let (to, preds) = (order.skips_to[block.index()], &body[block].preds);
        if to == block {
            continue;
        }
        let own = &mut code[block.index()];
        let bindings = [&mut own.bindings, &mut own.edge_bindings].map(std::mem::take).concat();
        if bindings.len() * preds.len() > Binding::<Holder>::MAX_PASSED {
            leading[to.index()].extend(bindings.iter().map(|it| Binding::unknown(0, it.part)));
            continue;
        }
        for pred in preds {
            let passed = bindings.iter().map(|&it| Binding { position: pred.index, ..it });
            code[pred.block.index()].edge_bindings.extend(passed);
        }
    }
    for &block in
        order.blocks.iter().filter(|&&it| !matches!(body[it].exit, Exit::Jump | Exit::Branch))
    {
        for binding in std::mem::take(&mut code[block.index()].edge_bindings) {
            let next = body[block].succs[binding.position as usize].block;
            let to = order.skips_to[next.index()];
            let term = binding.term.filter(|_| to == next && body[to].preds.len() == 1);
            leading[to.index()].push(Binding { position: 0, term, ..binding });
        }
    }
    code.iter_mut().zip(leading).for_each(|(code, leading)| _ = code.bindings.splice(..0, leading));
}
