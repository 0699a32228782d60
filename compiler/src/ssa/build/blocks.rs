//! Cuts a list of instructions into blocks, and links them.

use std::ops::Range;

use crate::ir::{Inst, Label, Traits, Type};
use crate::ssa::{Block, Body, Exit, Node, Op};

pub(super) struct Blocks {
    /// The instructions of each block. Those that only link others have none.
    pub(super) stretches: Vec<Range<usize>>,
    /// Where the parameters arrive.
    pub(super) start: Block,
    /// The block that makes the computed jumps.
    pub(super) dispatch: Option<Block>,
    of_label: Vec<Block>,
}

impl Blocks {
    pub(super) fn cut(body: &mut Body, insts: &[Inst]) -> Self {
        let start = if body.is_reentered() { body.new_block() } else { Block::ENTRY };
        let mut blocks = Self {
            stretches: vec![0..0; start.index() + 1],
            start,
            dispatch: None,
            of_label: vec![Block::NONE; body.shell.label_count as usize],
        };
        let mut block = start;
        let (mut is_ended, mut has_code) = (false, true);
        for (position, inst) in insts.iter().enumerate() {
            if is_ended || has_code && matches!(inst, Inst::Label(_)) {
                block = body.new_block();
                blocks.stretches.push(position..position);
                (is_ended, has_code) = (false, false);
            }
            blocks.stretches[block.index()].end = position + 1;
            match *inst {
                Inst::Label(label) => blocks.of_label[label.index()] = block,
                Inst::Branch { .. } => is_ended = true,
                Inst::Asm(id) if !body.shell.asm(id).labels.is_empty() => is_ended = true,
                _ => (is_ended, has_code) = (!inst.falls_through(), true),
            }
        }
        blocks.link(body, insts);
        blocks.link_addressed_labels(body);
        blocks.stretches.resize(body.block_count(), 0..0);
        blocks
    }

    fn link(&mut self, body: &mut Body, insts: &[Inst]) {
        let mut successor_of = vec![(Block::NONE, 0); body.block_count()];
        for index in self.start.index()..self.stretches.len() {
            let (block, next) = (Block(index as u32), Block(index as u32 + 1));
            let of = |label: Label| self.of_label[label.index()];
            body[block].exit = match insts[self.stretches[index].clone()].last() {
                Some(&Inst::Jump(target)) => link(body, block, [of(target)], Exit::Jump),
                Some(&Inst::Branch { target, .. }) => {
                    link(body, block, [of(target), next], Exit::Branch)
                }
                Some(&Inst::Asm(id)) if !body.shell.asm(id).labels.is_empty() => {
                    let labels = Vec::from_iter(body.shell.asm(id).labels.iter().map(|&it| of(it)));
                    link(body, block, [next].into_iter().chain(labels), Exit::Asm)
                }
                Some(&Inst::Switch { switch, .. }) => {
                    let mut targets = Vec::new();
                    for label in body.shell.switches[switch.index()].targets_mut() {
                        let known = &mut successor_of[of(*label).index()];
                        if known.0 != block {
                            *known = (block, targets.len() as u32);
                            targets.push(of(*label));
                        }
                        *label = Label(known.1);
                    }
                    link(body, block, targets, Exit::Switch(switch))
                }
                Some(Inst::IndirectJump { .. }) => {
                    let dispatch = *self.dispatch.get_or_insert_with(|| body.new_block());
                    link(body, block, [dispatch], Exit::Jump)
                }
                Some(last) if !last.falls_through() => Exit::Stop,
                _ => link(body, block, [next], Exit::Jump),
            };
        }
    }

    /// Each gets a block of its own if anything jumps to its address, so that such an edge needs no moves.
    fn link_addressed_labels(&self, body: &mut Body) {
        let mut sources = Vec::from_iter(self.dispatch);
        self.dispatch.inspect(|&dispatch| body[dispatch].exit = Exit::Indirect);
        body.shell.traits.set(Traits::COMPUTES_JUMPS, self.dispatch.is_some());
        if body.is_reentered() {
            body[Block::ENTRY].exit = link(body, Block::ENTRY, [self.start], Exit::Enter);
            sources.push(Block::ENTRY);
        }
        let mut is_linked = vec![false; self.of_label.len()];
        for index in 0..body.shell.addressed_labels.len() {
            let label = body.shell.addressed_labels[index].0;
            let mut block = self.of_label[label.index()];
            if block == Block::NONE || std::mem::replace(&mut is_linked[label.index()], true) {
                continue;
            }
            if !sources.is_empty() {
                let landing = body.new_block();
                body.jump(landing, block, &[]);
                sources.iter().for_each(|&source| body.add_edge(source, landing, &[]));
                block = landing;
            }
            body.append(block, Node::new(Op::Label(label.0), Type::I32, &[]));
        }
    }
}

fn link(body: &mut Body, from: Block, to: impl IntoIterator<Item = Block>, exit: Exit) -> Exit {
    to.into_iter().for_each(|to| body.add_edge(from, to, &[]));
    exit
}
