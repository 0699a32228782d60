//! Finds when each variable has left its scope for good, so that it need not be followed any further.

use crate::ir::{Function, Note, Outline};
use crate::regalloc::flow::Flow;

/// The rank of a block and a position in it.
pub(super) type Time = (u32, u32);

/// For each variable of the outline, the last time at which it can be seen before its scope is entered anew.
pub(super) fn expiries(function: &Function, outline: &Outline, flow: &Flow) -> Vec<Time> {
    const MAX_LOOPS: usize = 32;
    let mut spans: Vec<(Time, Time)> = vec![((u32::MAX, 0), (0, 0)); outline.scopes.len()];
    let (mut notes, mut scope) = (function.notes.iter().peekable(), 0);
    for block in &flow.blocks {
        for position in block.start..block.end {
            while let Some(note) = notes.next_if(|note| note.0 <= position) {
                if let Note::Line(site) = note.1 {
                    scope = site.scope as usize;
                }
            }
            if position >= block.body {
                let (span, time) = (&mut spans[scope], (block.rank, position));
                *span = (span.0.min(time), span.1.max(time));
            }
        }
    }
    for (index, scope) in outline.scopes.iter().enumerate().skip(1).rev() {
        let (first, last) = spans[index];
        let outer = &mut spans[scope.from.scope as usize];
        *outer = (outer.0.min(first), outer.1.max(last));
    }
    // A loop that starts within a scope may come back to it from blocks that have none of its code.
    for (first, last) in &mut spans {
        let innermost = flow.loops.get(flow.block(flow.order[last.0 as usize]).inner as usize);
        let around = std::iter::successors(innermost, |it| flow.loops.get(it.parent as usize));
        if let Some(it) = around.take(MAX_LOOPS).take_while(|it| it.ranks.start >= first.0).last() {
            *last = (it.ranks.end, 0);
        }
    }
    spans[0].1 = (u32::MAX, 0);
    outline.variables.iter().map(|variable| spans[variable.scope as usize].1).collect()
}
