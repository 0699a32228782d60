//! Tidies control flow: threads jumps, drops what cannot be reached, and moves rare code away.

use super::counts::Counts;
use crate::ir::{Function, Inst, Label, Operand, Reg, fold, refill};

#[derive(Default)]
pub(super) struct Buffers {
    /// Where each label is placed.
    positions: Vec<u32>,
    is_targeted: Vec<bool>,
    is_reached: Vec<bool>,
    arrivals: Vec<Arrivals>,
    spare: Vec<Inst>,
}

/// What the jumps to a label have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrivals {
    None,
    /// Each comes right after an assignment to this register.
    Assigning(Reg),
    Various,
}

/// Keeps a long run of labels from costing its square.
const MAX_IDLE: usize = 8;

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
        let is_idle = |inst: &&Inst| matches!(inst, Inst::Label(_) | Inst::Line(_));
        position + function.insts[position..].iter().take(MAX_IDLE).take_while(is_idle).count()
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

    fn survey_arrivals(&mut self, function: &Function) {
        refill(&mut self.arrivals, function.label_count as usize, Arrivals::None);
        let mut previous = &Inst::Nop;
        for inst in &function.insts {
            match *inst {
                Inst::Jump(label) if let Some(reg) = last_assigned(function, previous) => {
                    let (known, own) =
                        (&mut self.arrivals[label.index()], Arrivals::Assigning(reg));
                    let agrees = [Arrivals::None, own].contains(known);
                    *known = if agrees { own } else { Arrivals::Various };
                }
                Inst::IndirectJump { .. } => {}
                _ => function
                    .for_each_target(inst, |it| self.arrivals[it.index()] = Arrivals::Various),
            }
            previous = inst;
        }
        for (label, _) in &function.addressed_labels {
            self.arrivals[label.index()] = Arrivals::Various;
        }
    }

    /// Whether every way to `position` has just assigned `reg`, so that no older value gets there.
    fn is_fresh_at(&self, function: &Function, position: usize, reg: Reg) -> bool {
        for inst in function.insts[..position].iter().rev().take(MAX_IDLE) {
            match inst {
                Inst::Line(_) => {}
                Inst::Label(label) => match self.arrivals[label.index()] {
                    Arrivals::None => {}
                    arrivals if arrivals == Arrivals::Assigning(reg) => {}
                    _ => return false,
                },
                _ => return !inst.falls_through() || last_assigned(function, inst) == Some(reg),
            }
        }
        false
    }

    /// The position of the branch that comes next, and whether it is taken, if the instruction at
    /// `position` assigns a constant that decides it.
    fn decided_branch(&self, function: &Function, position: usize) -> Option<(usize, bool)> {
        let Inst::Copy { dst, src, .. } = function.insts[position] else { return None };
        let src = src.is_constant().then_some(src)?;
        let mut next = self.next_action(function, position + 1);
        if let Inst::Jump(label) = function.insts[next] {
            next = self.next_action(function, self.positions[label.index()] as usize);
        }
        let Inst::Branch { cond, ty, lhs, rhs, .. } = function.insts[next] else { return None };
        let (left, right) = (function.constant_value(ty, src)?, function.constant_value(ty, rhs)?);
        (lhs == Operand::from(dst) && ty.is_integer())
            .then(|| (next, fold::compare(cond, left, right)))
    }

    /// Where a constant is assigned only to be branched on, as an inlined predicate's result is,
    /// jumps straight to the outcome. Returns whether it did.
    fn skip_decided_branches(&mut self, function: &mut Function, counts: &Counts) -> bool {
        let decided: Vec<_> = (0..function.insts.len())
            .filter_map(|position| Some((position, self.decided_branch(function, position)?)))
            .collect();
        if decided.is_empty() {
            return false;
        }
        self.survey_arrivals(function);
        // What comes after the instruction at each position, and the assignments that go.
        let (mut additions, mut needless) = (Vec::new(), Vec::new());
        for (position, (branch, is_taken)) in decided {
            let (Some(dst), Inst::Branch { mut target, .. }) =
                (function.insts[position].dst(), function.insts[branch])
            else {
                continue;
            };
            if counts.of(dst).uses != 1 {
                continue;
            }
            if !is_taken {
                target = function.new_label();
                additions.push((branch, Inst::Label(target)));
            }
            additions.push((position, Inst::Jump(target)));
            // A loop's flag keeps its value for the tests to come.
            needless.extend(self.is_fresh_at(function, branch, dst).then_some(position));
        }
        needless.into_iter().for_each(|position| function.insts[position] = Inst::Nop);
        additions.sort_by_key(|&(after, _)| after);
        let mut waiting = additions.into_iter().peekable();
        std::mem::swap(&mut function.insts, &mut self.spare);
        for (position, inst) in self.spare.drain(..).enumerate() {
            function.insts.extend((inst != Inst::Nop).then_some(inst));
            while let Some((_, added)) = waiting.next_if(|&(after, _)| after == position) {
                function.insts.push(added);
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
                // Its targets are among the starts already.
                if matches!(inst, Inst::IndirectJump { .. }) {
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

fn last_assigned(function: &Function, inst: &Inst) -> Option<Reg> {
    let mut assigned = None;
    function.for_each_def(inst, |reg| assigned = Some(reg));
    assigned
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
