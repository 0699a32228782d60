//! Tidies control flow: threads jumps, drops what cannot be reached, and moves rare code away.

use super::counts::Counts;
use crate::ir::{Function, Inst, Label, Operand, fold, refill};

#[derive(Default)]
pub(super) struct Buffers {
    /// Where each label is placed.
    positions: Vec<u32>,
    is_targeted: Vec<bool>,
    is_reached: Vec<bool>,
    spare: Vec<Inst>,
}

pub(super) fn run(function: &mut Function, counts: &Counts, buffers: &mut Buffers) {
    buffers.locate_labels(function);
    if buffers.skip_decided_branches(function, counts) {
        buffers.locate_labels(function);
    }
    buffers.thread_jumps(function);
    buffers.mark_reached(function);
    buffers.compact(function);
}

impl Buffers {
    fn locate_labels(&mut self, function: &Function) {
        refill(&mut self.positions, function.label_count as usize, 0);
        for (position, inst) in (0..).zip(&function.insts) {
            if let Inst::Label(label) = inst {
                self.positions[label.index()] = position;
            }
        }
    }

    /// The position of the first instruction that does something, from `position` on.
    fn next_action(&self, function: &Function, position: usize) -> usize {
        /// Keeps a long run of labels from costing its square.
        const SEARCHED: usize = 8;
        let is_idle = |inst: &&Inst| matches!(inst, Inst::Label(_) | Inst::Line(_));
        position + function.insts[position..].iter().take(SEARCHED).take_while(is_idle).count()
    }

    /// Where a jump to `label` ends up.
    fn destination(&self, function: &Function, mut label: Label) -> Label {
        const MAX_HOPS: usize = 6;
        for _ in 0..MAX_HOPS {
            match function.insts[self.next_action(function, self.positions[label.index()] as usize)]
            {
                Inst::Jump(next) => label = next,
                _ => break,
            }
        }
        label
    }

    /// Where a constant is assigned only to be branched on, as an inlined predicate's result is,
    /// jumps straight to the outcome. Returns whether it added labels.
    fn skip_decided_branches(&mut self, function: &mut Function, counts: &Counts) -> bool {
        let mut new_labels: Vec<(usize, Label)> = Vec::new();
        for position in 0..function.insts.len() {
            let Inst::Copy { dst, src, .. } = function.insts[position] else { continue };
            if !src.is_constant() || counts.of(dst).uses != 1 {
                continue;
            }
            let mut next = self.next_action(function, position + 1);
            if let Inst::Jump(label) = function.insts[next]
                && let Some(&placed) = self.positions.get(label.index())
            {
                next = self.next_action(function, placed as usize);
            }
            let Inst::Branch { cond, ty, lhs, rhs, target } = function.insts[next] else {
                continue;
            };
            let values = function.constant_value(ty, src).zip(function.constant_value(ty, rhs));
            let Some((left, right)) =
                values.filter(|_| lhs == Operand::from(dst) && ty.is_integer())
            else {
                continue;
            };
            let outcome = if fold::compare(cond, left, right) {
                target
            } else {
                let after = function.new_label();
                new_labels.push((next, after));
                after
            };
            function.insts[position] = Inst::Jump(outcome);
        }
        if new_labels.is_empty() {
            return false;
        }
        new_labels.sort_unstable();
        let mut waiting = new_labels.into_iter().peekable();
        std::mem::swap(&mut function.insts, &mut self.spare);
        for (position, inst) in self.spare.drain(..).enumerate() {
            function.insts.push(inst);
            while let Some((_, label)) = waiting.next_if(|&(after, _)| after == position) {
                function.insts.push(Inst::Label(label));
            }
        }
        true
    }

    fn thread_jumps(&self, function: &mut Function) {
        for position in 0..function.insts.len() {
            let mut inst = function.insts[position];
            match &mut inst {
                Inst::Jump(target) | Inst::Branch { target, .. } => {
                    *target = self.destination(function, *target);
                    function.insts[position] = inst;
                }
                Inst::Switch { switch: id, .. } => {
                    let mut switch = function.switch(*id).clone();
                    switch.targets_mut().for_each(|it| *it = self.destination(function, *it));
                    function.switches[id.index()] = switch;
                }
                _ => {}
            }
        }
    }

    fn mark_reached(&mut self, function: &Function) {
        refill(&mut self.is_targeted, function.label_count as usize, false);
        refill(&mut self.is_reached, function.insts.len(), false);
        let mut starts = vec![0];
        for (label, _) in &function.addressed_labels {
            self.is_targeted[label.index()] = true;
            starts.push(self.positions[label.index()]);
        }
        while let Some(start) = starts.pop() {
            for (position, inst) in function.insts.iter().enumerate().skip(start as usize) {
                if std::mem::replace(&mut self.is_reached[position], true) {
                    break;
                }
                function.for_each_target(inst, |label| {
                    if !std::mem::replace(&mut self.is_targeted[label.index()], true) {
                        starts.push(self.positions[label.index()]);
                    }
                });
                if !inst.falls_through() {
                    break;
                }
            }
        }
    }

    fn compact(&mut self, function: &mut Function) {
        std::mem::swap(&mut function.insts, &mut self.spare);
        for (inst, _) in self.spare.drain(..).zip(&self.is_reached).filter(|(_, reached)| **reached)
        {
            match inst {
                Inst::Label(label) if self.is_targeted[label.index()] => {
                    place(&mut function.insts, label)
                }
                Inst::Label(_) => {}
                _ => function.insts.push(inst),
            }
        }
    }
}

/// Appends `label`, and drops the jumps just before it that lead to it.
fn place(insts: &mut Vec<Inst>, label: Label) {
    const SEARCHED: usize = 4;
    let labels = insts.iter().rev().take(SEARCHED).take_while(|it| matches!(it, Inst::Label(_)));
    let end = insts.len() - labels.count();
    match insts[..end] {
        [.., Inst::Jump(target) | Inst::Branch { target, .. }] if target == label => {
            insts.remove(end - 1);
            return place(insts, label);
        }
        [.., Inst::Branch { cond, ty, lhs, rhs, target }, Inst::Jump(other)] if target == label => {
            insts[end - 2] = Inst::Branch { cond: cond.negated(ty), ty, lhs, rhs, target: other };
            insts.remove(end - 1);
        }
        _ => {}
    }
    insts.push(Inst::Label(label));
}

/// Moves to the function's end what a branch skips, if that is marked as rare or never returns.
pub(super) fn move_cold_code(function: &mut Function, buffers: &mut Buffers) {
    if !function
        .insts
        .iter()
        .any(|inst| matches!(inst, Inst::Cold | Inst::Unreachable | Inst::Trap))
    {
        return;
    }
    buffers.locate_labels(function);
    let input = std::mem::replace(&mut function.insts, std::mem::take(&mut buffers.spare));
    let (mut cold, mut position) = (Vec::new(), 0);
    while let Some(&inst) = input.get(position) {
        position += 1;
        if let Inst::Branch { cond, ty, lhs, rhs, target } = inst
            && let Some(skipped) = input.get(position..buffers.positions[target.index()] as usize)
            && is_cold(skipped)
        {
            let away = function.new_label();
            function.insts.push(Inst::Branch {
                cond: cond.negated(ty),
                ty,
                lhs,
                rhs,
                target: away,
            });
            cold.extend([Inst::Label(away), Inst::Cold]);
            cold.extend(
                input[..position].iter().rev().take(64).find(|it| matches!(it, Inst::Line(_))),
            );
            cold.extend_from_slice(skipped);
            cold.extend(cold.last().is_some_and(Inst::falls_through).then_some(Inst::Jump(target)));
            position += skipped.len();
        } else {
            function.insts.push(inst);
        }
    }
    function.insts.append(&mut cold);
    buffers.spare = input;
    buffers.spare.clear();
}

fn is_cold(insts: &[Inst]) -> bool {
    let is_straight =
        |inst: &&Inst| !matches!(inst, Inst::Branch { .. } | Inst::Jump(_) | Inst::Return(_));
    let mut leading = insts.iter().take_while(is_straight);
    leading.any(|inst| matches!(inst, Inst::Cold | Inst::Unreachable | Inst::Trap))
}
