//! Gives a phi and its arguments one register where their lives do not overlap, and copies elsewhere.
//!
//! The moves that would run most often are tried first. A life is a set of ranges of points: an
//! instruction reads at one point, and writes at the next.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Draft;
use crate::analysis::{Frequencies, Loops};
use crate::ir::{Function, Inst, Operand, Reg};
use crate::ssa::{Block, Body};

/// The blocks that may be visited for each instruction. Past that, copies stay, so time stays linear.
const EFFORT: usize = 48;

/// The end of each range, by its start.
type Life = BTreeMap<u32, u32>;

pub(super) fn eliminate(draft: &mut Draft, body: &Body, loops: &Loops, frequencies: &Frequencies) {
    let mut moves = Vec::new();
    for &block in &loops.sequence {
        let code = &draft.code[block.index()];
        for &(dst, first) in &code.phis {
            let incoming = draft.arguments[first..].iter().zip(&body[block].preds);
            moves.extend(incoming.filter_map(|(arg, pred)| {
                Some((frequencies.of_block(pred.block), dst, arg.reg()?))
            }));
        }
        for step in &draft.steps[code.steps.clone()] {
            if let Inst::Copy { dst, src, .. } = step.inst {
                moves.extend(src.reg().map(|src| (frequencies.of_block(block), dst, src)));
            }
        }
    }
    moves.retain(|it| draft.function.regs[it.1.index()] == draft.function.regs[it.2.index()]);
    if !moves.is_empty() {
        moves.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (lives, starts) = lives(draft, body, loops, &moves);
        let described = body.is_described().then(|| lives.clone());
        let names = coalesce(&moves, lives);
        if let Some(lives) = described {
            super::bindings::rename(&mut draft.code, &names, |reg, block, position| {
                let point = starts[block.index()] + 2 * position + 1;
                let latest =
                    lives[reg.index()].as_ref().and_then(|it| it.range(..=point).next_back());
                latest.is_some_and(|(_, &end)| point < end)
            });
        }
        rename(draft, &names);
    }
    for &block in &loops.sequence {
        let phis = std::mem::take(&mut draft.code[block.index()].phis);
        for (index, pred) in body[block].preds.iter().enumerate().filter(|_| !phis.is_empty()) {
            let copies = phis.iter().map(|&(dst, first)| (dst, draft.arguments[first + index]));
            draft.code[pred.block.index()].copies =
                in_sequence(&mut draft.function, copies.collect());
        }
    }
}

/// By register. One that no move mentions, or that the effort did not reach, has none.
/// With them comes the first point of each block.
fn lives(
    draft: &Draft,
    body: &Body,
    loops: &Loops,
    moves: &[(f32, Reg, Reg)],
) -> (Vec<Option<Life>>, Vec<u32>) {
    let count = draft.function.regs.len();
    let mut is_wanted = vec![false; count];
    moves.iter().for_each(|it| (is_wanted[it.1.index()], is_wanted[it.2.index()]) = (true, true));
    let (mut definitions, mut reads) = (vec![(Block::ENTRY, 0); count], Vec::new());
    let (mut spans, mut point) = (vec![0..0; body.block_count()], 0);
    for &block in &loops.sequence {
        let (code, start) = (&draft.code[block.index()], point);
        code.phis.iter().for_each(|phi| definitions[phi.0.index()] = (block, start));
        for step in &draft.steps[code.steps.clone()] {
            point += 2;
            draft.function.for_each_use(&step.inst, |reg| {
                reads.extend(is_wanted[reg.index()].then_some((reg, block, point)))
            });
            if !matches!(step.inst, Inst::CopyIf { .. }) {
                draft
                    .function
                    .for_each_def(&step.inst, |reg| definitions[reg.index()] = (block, point + 1));
            }
        }
        point += 4;
        for succ in &body[block].succs {
            let passed = draft.code[succ.block.index()]
                .phis
                .iter()
                .map(|phi| draft.arguments[phi.1 + succ.index as usize]);
            reads.extend(
                passed
                    .filter_map(Operand::reg)
                    .filter(|it| is_wanted[it.index()])
                    .map(|it| (it, block, point - 2)),
            );
        }
        spans[block.index()] = start..point;
    }
    reads.sort_unstable_by_key(|read| read.0);
    let (mut lives, mut effort) = (vec![None; count], EFFORT * draft.steps.len() + 10_000);
    let (mut entered, mut work, mut ranges) =
        (vec![None; body.block_count()], Vec::new(), Vec::new());
    for reads in reads.chunk_by(|a, b| a.0 == b.0) {
        let (reg, (home, defined)) = (reads[0].0, definitions[reads[0].0.index()]);
        work.extend(reads.iter().map(|read| (read.1, read.2 + 1)));
        ranges.clear();
        while let Some((block, end)) = work.pop() {
            ranges.push((if block == home { defined } else { spans[block.index()].start }, end));
            if block != home && entered[block.index()].replace(reg) != Some(reg) {
                work.extend(
                    body[block]
                        .preds
                        .iter()
                        .map(|pred| (pred.block, spans[pred.block.index()].end)),
                );
            }
        }
        let Some(left) = effort.checked_sub(ranges.len()) else { break };
        effort = left;
        ranges.sort_unstable();
        ranges.dedup_by(|later, kept| {
            (later.0 <= kept.1).then(|| kept.1 = kept.1.max(later.1)).is_some()
        });
        lives[reg.index()] = Some(Life::from_iter(ranges.iter().copied()));
    }
    (lives, spans.iter().map(|span| span.start).collect())
}

/// Returns the register that each one is replaced by.
fn coalesce(moves: &[(f32, Reg, Reg)], mut lives: Vec<Option<Life>>) -> Vec<Reg> {
    let mut names: Vec<_> = (0..lives.len() as u32).map(Reg).collect();
    let find = |names: &[Reg], mut reg: Reg| {
        while names[reg.index()] != reg {
            reg = names[reg.index()];
        }
        reg
    };
    for &(_, dst, src) in moves {
        let mut pair = [dst, src].map(|reg| find(&names, reg));
        pair.sort_by_key(|reg| lives[reg.index()].as_ref().map(Life::len));
        let Ok([small @ Some(_), Some(large)]) = lives.get_disjoint_mut(pair.map(Reg::index))
        else {
            continue;
        };
        let overlaps = |(&start, &end): (&u32, &u32)| {
            large.range(..end).next_back().is_some_and(|it| *it.1 > start)
        };
        if let Some(small) = small.take_if(|small| !small.iter().any(overlaps)) {
            large.extend(small);
            names[pair[0].index()] = pair[1];
        }
    }
    (0..names.len() as u32).map(|reg| find(&names, Reg(reg))).collect()
}

fn rename(draft: &mut Draft, names: &[Reg]) {
    let rename = |reg: &mut Reg| *reg = names[reg.index()];
    let function = &mut draft.function;
    for step in &mut draft.steps {
        function.for_each_use_mut(&mut step.inst, rename);
        match &mut step.inst {
            Inst::MulWide { low, high, .. } => [low, high].into_iter().for_each(rename),
            other => other.dst_mut().map_or((), rename),
        }
        if matches!(step.inst, Inst::Copy { dst, src, .. } if src == dst.into()) {
            step.inst = Inst::Nop;
        }
    }
    function.transfers.iter_mut().for_each(|transfer| transfer.value.update_reg(rename));
    draft.arguments.iter_mut().for_each(|argument| argument.update_reg(rename));
    for code in &mut draft.code {
        code.phis.iter_mut().for_each(|phi| rename(&mut phi.0));
    }
}

/// Instructions that make all `copies` as if at once.
fn in_sequence(function: &mut Function, mut copies: Vec<(Reg, Operand)>) -> Vec<Inst> {
    copies.retain(|&(dst, src)| src != dst.into());
    let copy = |function: &Function, dst: Reg, src| Inst::Copy {
        ty: function.regs[dst.index()],
        dst,
        src,
    };
    if copies.len() < 2 {
        return copies.into_iter().map(|(dst, src)| copy(function, dst, src)).collect();
    }
    let (mut readers, mut sources) = (FxHashMap::<Reg, u32>::default(), FxHashMap::default());
    for &(dst, src) in &copies {
        sources.insert(dst, src);
        src.reg().inspect(|&src| *readers.entry(src).or_default() += 1);
    }
    let mut insts = Vec::new();
    for &(first, _) in &copies {
        let mut next = Some(first);
        while let Some(dst) = next.filter(|dst| readers.get(dst).is_none_or(|&count| count == 0))
            && let Some(src) = sources.remove(&dst)
        {
            insts.push(copy(function, dst, src));
            next = src.reg().inspect(|src| *readers.entry(*src).or_default() -= 1);
        }
    }
    // Only cycles are left.
    for &(first, _) in &copies {
        let Some(saved) =
            sources.contains_key(&first).then(|| function.new_reg(function.regs[first.index()]))
        else {
            continue;
        };
        insts.push(copy(function, saved, first.into()));
        let mut next = Some(first);
        while let Some((dst, src)) = next.and_then(|dst| sources.remove_entry(&dst)) {
            insts.push(copy(function, dst, if src == first.into() { saved.into() } else { src }));
            next = src.reg();
        }
    }
    insts
}
