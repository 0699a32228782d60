//! For `-Os`: where several ways to one place end with the same instructions, all but one jump to that one's.
//!
//! It runs last, so two instructions are the same if their operands have the same homes. At this
//! level the frame is built at the start, so all code has one.

use std::mem::replace;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Allocation;
use crate::ir::{
    Call, Function, Index, Inst, Label, Note, Operand, Part, Reg, Span, Transfer, Value,
};

/// How many of the earlier ways each is compared with, and over how many instructions.
const MAX_RIVALS: usize = 16;
const MAX_LENGTH: usize = 64;

/// Where a way leads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Goal {
    Label(u32),
    Caller,
    Nowhere,
}

/// What becomes of an instruction.
#[derive(Clone, Default)]
struct Fate {
    /// The labels that go before it, and the variables that a debugger loses there.
    labels: Vec<Label>,
    lost: Vec<Part>,
    /// What takes its place, if anything else does.
    becomes: Option<Inst>,
}

pub(super) fn merge(function: &mut Function, allocation: &Allocation) {
    // The end of each way, by where it leads. One that runs into its target comes first.
    let mut ends = Vec::new();
    for (position, inst) in function.insts.iter().enumerate().skip(1) {
        match *inst {
            Inst::Label(label) if function.insts[position - 1].falls_through() => {
                ends.push((Goal::Label(label.0), false, position))
            }
            Inst::Jump(label) => ends.push((Goal::Label(label.0), true, position)),
            Inst::Return(_) if function.returns_at(position) => {
                ends.push((Goal::Caller, true, position))
            }
            Inst::Unreachable => ends.push((Goal::Nowhere, true, position)),
            _ => {}
        }
    }
    ends.sort_unstable();
    let mut fates = FxHashMap::<usize, Fate>::default();
    for ways in ends.chunk_by(|a, b| a.0 == b.0) {
        let mut kept = vec![ways[0].2];
        for &(_, _, end) in &ways[1..] {
            let it = Comparer { function, allocation };
            let rivals = kept.iter().take(1).chain(kept.iter().rev().take(MAX_RIVALS));
            let best = rivals.filter_map(|&rival| it.common_tail(rival, end));
            match best.max_by_key(|tail| tail.length) {
                Some(tail) => redirect(function, &mut fates, &tail),
                None => kept.push(end),
            }
        }
    }
    if fates.is_empty() {
        return;
    }
    function.expand(|function, position, inst| {
        let fate = fates.remove(&position).unwrap_or_default();
        function.insts.extend(fate.labels.into_iter().map(Inst::Label));
        fate.lost.into_iter().for_each(|part| function.note(Note::Bind(part, None)));
        function.insts.extend(Some(fate.becomes.unwrap_or(inst)).filter(|it| *it != Inst::Nop));
    });
}

/// The positions of the first instruction and of the end, in the way that stays and in the other.
struct Tail {
    kept: [usize; 2],
    dropped: [usize; 2],
    length: usize,
}

fn redirect(function: &mut Function, fates: &mut FxHashMap<usize, Fate>, tail: &Tail) {
    let ([start, end], mut label) = (tail.dropped, function.new_label());
    let mut before =
        (0..start).rev().filter(|&it| !matches!(function.insts[it], Inst::Frequency(_)));
    let is_untouched = |position: &usize| !fates.contains_key(position);
    let last = before.next().filter(is_untouched).map(|it| (it, function.insts[it]));
    let (position, first) = match last {
        // Nothing is left of the block, so its label moves.
        Some((position, Inst::Label(own)))
            if before
                .next()
                .filter(is_untouched)
                .is_some_and(|it| !function.insts[it].falls_through()) =>
        {
            label = own;
            (position, Inst::Nop)
        }
        Some((position, Inst::Branch { cond, ty, lhs, rhs, target }))
            if function.insts.get(end + 1) == Some(&Inst::Label(target))
                && is_untouched(&(end + 1))
                && ty.is_integer() =>
        {
            (position, Inst::Branch { cond: cond.negated(ty), ty, lhs, rhs, target: label })
        }
        _ => (start, Inst::Jump(label)),
    };
    for position in (start..=end).filter(|&it| !matches!(function.insts[it], Inst::Frequency(_))) {
        fates.entry(position).or_default().becomes = Some(Inst::Nop);
    }
    fates.entry(position).or_default().becomes = Some(first);
    let fate = fates.entry(tail.kept[0]).or_default();
    fate.labels.push(label);
    for [first, last] in [[tail.kept[0] + 1, tail.kept[1]], [position, end]] {
        let from = function.notes.partition_point(|it| (it.0 as usize) < first);
        for (_, note) in function.notes[from..].iter_mut().take_while(|it| it.0 as usize <= last) {
            if let Note::Bind(part, _) | Note::BindIfTaken(part, _) = *note {
                *note = Note::Bind(part, None);
                fate.lost.push(part);
            }
        }
    }
}

struct Comparer<'a> {
    function: &'a Function,
    allocation: &'a Allocation,
}

impl Comparer<'_> {
    /// What is worth sharing of the instructions up to two ends.
    fn common_tail(&self, kept: usize, dropped: usize) -> Option<Tail> {
        let insts = &self.function.insts;
        let has_code = |&position: &usize| match insts[position] {
            Inst::Frequency(_) | Inst::Nop => false,
            Inst::Copy { dst, src, .. } => !self.is_same(dst.into(), src),
            _ => true,
        };
        let returns = usize::from(matches!(insts[kept], Inst::Return(_)));
        let [ours, theirs] = [kept, dropped].map(|end| (0..end + returns).rev().filter(has_code));
        let pairs = ours.zip(theirs).take(MAX_LENGTH);
        let same = pairs.take_while(|&(a, b)| self.does_same(&insts[a], &insts[b]));
        let (last, (a, b)) = same.enumerate().last()?;
        // A jump takes no less than a bare return does.
        let has_frame = !self.function.calls.is_empty();
        (has_frame || last >= 2 * returns).then_some(Tail {
            kept: [a, kept],
            dropped: [b, dropped],
            length: last,
        })
    }

    fn transfers_same(&self, a: Span, b: Span) -> bool {
        let [a, b] = [a, b].map(|it| self.function.transfers(it));
        let is_same = |(a, b): (&Transfer, &Transfer)| {
            (a.ty, a.place) == (b.ty, b.place) && self.is_same(a.value, b.value)
        };
        a.len() == b.len() && a.iter().zip(b).all(is_same)
    }

    fn is_same(&self, a: Operand, b: Operand) -> bool {
        let place = |reg: Reg| (self.allocation.home(reg), self.function.regs[reg.index()]);
        match (a.value(), b.value()) {
            (Value::Reg(a), Value::Reg(b)) => place(a) == place(b),
            (Value::Large(a), Value::Large(b)) => {
                self.function.constants[a.index()] == self.function.constants[b.index()]
            }
            _ => a == b,
        }
    }

    fn does_same(&self, a: &Inst, b: &Inst) -> bool {
        match (*a, *b) {
            (Inst::Return(a), Inst::Return(b)) => self.transfers_same(a, b),
            (Inst::Call(a), Inst::Call(b)) => {
                self.calls_same(self.function.call(a), self.function.call(b))
            }
            (Inst::Copy { .. } | Inst::Unary { .. } | Inst::Binary { .. }, _)
            | (Inst::Convert { .. } | Inst::Compare { .. } | Inst::AddressOf { .. }, _)
            | (Inst::Load { .. } | Inst::Store { .. } | Inst::SymbolAddress { .. }, _) => {
                let [(a, ours), (b, theirs)] = [a, b].map(|it| without_operands(*it));
                a == b && ours.into_iter().zip(theirs).all(|(a, b)| self.is_same(a, b))
            }
            _ => false,
        }
    }

    fn calls_same(&self, a: &Call, b: &Call) -> bool {
        let is_plain = |Call { shape, .. }: &Call| {
            shape.landing.is_none()
                && shape.watch.is_none()
                && shape.shelter.is_none()
                && !(shape.returns_twice || shape.is_tail || shape.is_untracked)
        };
        is_plain(a)
            && is_plain(b)
            && (a.shape.is_variadic, a.shape.stack_size)
                == (b.shape.is_variadic, b.shape.stack_size)
            && self.is_same(a.callee, b.callee)
            && self.transfers_same(a.arguments, b.arguments)
            && self.transfers_same(a.results, b.results)
    }
}

/// The instruction with zeros for its result and its operands, and those.
fn without_operands(mut inst: Inst) -> (Inst, SmallVec<[Operand; 4]>) {
    let mut operands = SmallVec::new();
    operands.extend(inst.dst_mut().map(|dst| Operand::from(replace(dst, Reg(0)))));
    inst.for_each_operand_mut(|it| operands.push(replace(it, Operand::ZERO)));
    if let Some(address) = inst.address_mut() {
        operands.push(replace(&mut address.base, Operand::ZERO));
        if let Some(index) = &mut address.index {
            operands.push(replace(index, Index::new(Reg(0), index.shift())).reg().into());
        }
    }
    (inst, operands)
}
