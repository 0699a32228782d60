//! Guesses how often each basic block runs.

use crate::ir::{Function, Graph, Inst, ONCE};

/// Even code that never runs takes room, so no block is quite free.
const RAREST: f32 = 1.0 / 32.0;
const LOOP_TURNS: u32 = 8;
const MAX_DEPTH: u32 = 6;

#[derive(Clone, Default)]
struct Block {
    frequency: u32,
    /// Marked as rare, or never left.
    is_cold: bool,
    /// The last block that jumps back to this one.
    last_latch: Option<u32>,
    depth: u32,
    /// The chance of getting here within one turn of the enclosing loops.
    chance: f32,
}

/// Gives an optimised function its [`Inst::Frequency`] markers, unless it has them.
pub(super) fn annotate(function: &mut Function) {
    let is_marked = function.insts.iter().any(|inst| matches!(inst, Inst::Frequency(_)));
    if is_marked || !function.settings.optimizes() || !function.notes.is_empty() {
        return;
    }
    let (mut graph, mut frequencies) = (Graph::default(), Frequencies::default());
    graph.build(function);
    frequencies.estimate(function, &graph);
    let old = std::mem::take(&mut function.insts);
    let mut current = ONCE;
    for block in 0..graph.blocks.len() {
        let (insts, frequency) = (&old[graph.indices(block)], frequencies.of(block as u32));
        let label = usize::from(matches!(insts.first(), Some(Inst::Label(_))));
        function.insts.extend(&insts[..label]);
        if !insts.is_empty() && std::mem::replace(&mut current, frequency) != frequency {
            function.insts.push(Inst::Frequency(frequency));
        }
        function.insts.extend(&insts[label..]);
    }
}

#[derive(Default)]
struct Frequencies {
    blocks: Vec<Block>,
}

impl Frequencies {
    pub(super) fn estimate(&mut self, function: &Function, graph: &Graph) {
        let is_cold = |inst: &Inst| matches!(inst, Inst::Cold | Inst::Trap | Inst::Unreachable);
        self.blocks.clear();
        self.blocks.extend((0..graph.blocks.len()).map(|block| Block {
            is_cold: function.insts[graph.indices(block)].iter().any(is_cold),
            ..Block::default()
        }));
        self.find_loops(graph);
        self.spread_chances(graph);
    }

    #[inline]
    pub(super) fn of(&self, block: u32) -> u32 {
        self.blocks[block as usize].frequency
    }

    /// A loop is the stretch from a block to the last one that jumps back to it.
    fn find_loops(&mut self, graph: &Graph) {
        // Cold code lies at the end, and its jumps back close no loop.
        let is_away = |index: usize| {
            self.blocks[index].is_cold
                && !graph.predecessors(index as u32).contains(&(index as u32 - 1))
        };
        let first_away =
            (1..self.blocks.len()).find(|&index| is_away(index)).unwrap_or(self.blocks.len());
        for &(from, to) in &graph.edges {
            if to <= from && ((from as usize) < first_away || to as usize >= first_away) {
                self.blocks[to as usize].last_latch = Some(from);
            }
        }
        let mut open: Vec<u32> = Vec::new();
        for (index, block) in (0..).zip(&mut self.blocks) {
            while open.pop_if(|end| *end < index).is_some() {}
            match (block.last_latch, open.last_mut()) {
                // Stretches that overlap without nesting, such as an interpreter's, are one loop.
                (Some(latch), Some(end)) if latch >= *end => *end = latch,
                (Some(latch), _) => open.push(latch),
                (None, _) => {}
            }
            block.depth = open.len() as u32;
        }
    }

    /// Passes each block's chance on to the later blocks that it leads to.
    fn spread_chances(&mut self, graph: &Graph) {
        self.blocks[0].chance = 1.0;
        let mut edges = &graph.edges[..];
        let mut previous_chance = 1.0;
        for from in 0..self.blocks.len() {
            let own;
            (own, edges) =
                edges.split_at(edges.iter().take_while(|it| it.0 as usize == from).count());
            let block = &mut self.blocks[from];
            // The body of a loop that is entered at its test has no earlier predecessor.
            let chance = if block.chance == 0.0 { previous_chance } else { block.chance.min(1.0) };
            previous_chance = chance;
            let depth = block.depth;
            block.frequency = ((chance * (ONCE * LOOP_TURNS.pow(depth.min(MAX_DEPTH))) as f32)
                as u32)
                .max((RAREST * ONCE as f32) as u32);

            let likelihood = |to: &Block| match to {
                Block { is_cold: true, .. } => RAREST,
                _ if to.depth < depth => 1.0 / LOOP_TURNS as f32,
                _ => 1.0,
            };
            let forward = own.iter().map(|&(_, to)| to as usize).filter(|&to| to > from);
            let total: f32 = forward.clone().map(|to| likelihood(&self.blocks[to])).sum();
            for to in forward {
                let to = &mut self.blocks[to];
                let share =
                    if to.is_cold && own.len() > 1 { RAREST } else { likelihood(to) / total };
                // What is rare within one turn is sure to happen in the end.
                let turns = if to.depth < depth { LOOP_TURNS as f32 / 2.0 } else { 1.0 };
                to.chance += chance * (share * turns).min(1.0);
            }
        }
    }
}
