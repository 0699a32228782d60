//! Keeps line markers out of the other passes' way, so that `-g` hardly changes optimised code.
//!
//! The patterns that those passes look for are made of labels, jumps and copies. A marker moves past
//! such instructions, to the next one that does real work.

use crate::ir::{Function, Inst};

pub(super) fn run(function: &mut Function) {
    if function.outline.is_none() {
        return;
    }
    let (mut waiting, mut kept) = (None, 0);
    for position in 0..function.insts.len() {
        let inst = function.insts[position];
        let marker = match inst {
            Inst::Line(_) => {
                waiting = Some(inst);
                continue;
            }
            Inst::Label(_) | Inst::Jump(_) | Inst::Copy { .. } => None,
            _ => waiting.take(),
        };
        for inst in marker.into_iter().chain([inst]) {
            function.insts[kept] = inst;
            kept += 1;
        }
    }
    function.insts.truncate(kept);
}
