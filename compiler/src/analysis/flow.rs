//! The order of the blocks, and which dominate which (Georgiadis's Semi-NCA).

use crate::ssa::{Block, Body};

const UNREACHED: u32 = u32::MAX;

#[derive(Debug)]
pub(crate) struct Flow {
    /// The blocks that can be reached. Each comes after its predecessors, apart from those that close
    /// a cycle, and is followed by all that it dominates.
    pub(crate) order: Vec<Block>,
    places: Vec<Place>,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    /// The block's index in the order, and the end of those that it dominates.
    rank: u32,
    end: u32,
    dominator: Block,
}

/// A block in the depth-first tree. The numbers are indices in preorder.
#[derive(Clone, Copy)]
struct Visit {
    block: Block,
    dominator: u32,
    semi: u32,
    /// A forest of the blocks that are done, and the least `semi` on the way up it.
    ancestor: u32,
    least: u32,
    /// How many blocks it dominates.
    size: u32,
}

impl Flow {
    pub(crate) fn of(body: &Body) -> Self {
        let (mut visits, numbers, postorder) = search(body);
        find_dominators(body, &mut visits, &numbers);
        for index in (1..visits.len()).rev() {
            let Visit { dominator, size, .. } = visits[index];
            visits[dominator as usize].size += size;
        }
        let unreached = Place { rank: UNREACHED, end: 0, dominator: Block::NONE };
        let mut places = vec![unreached; body.block_count()];
        let mut order = vec![Block::ENTRY; visits.len()];
        // Each block's `end` grows as the blocks that it dominates are placed.
        places[0] = Place { rank: 0, end: 1, dominator: Block::NONE };
        for &number in postorder.iter().rev().skip(1) {
            let Visit { block, dominator, size, .. } = visits[number as usize];
            let dominator = visits[dominator as usize].block;
            let rank = places[dominator.index()].end;
            places[dominator.index()].end += size;
            places[block.index()] = Place { rank, end: rank + 1, dominator };
            order[rank as usize] = block;
        }
        Self { order, places }
    }

    /// Whether `block` could be reached. One that is younger than this analysis could not.
    #[inline]
    pub(crate) fn reaches(&self, block: Block) -> bool {
        self.places.get(block.index()).is_some_and(|place| place.rank != UNREACHED)
    }

    /// The block's index in the order.
    #[inline]
    pub(crate) fn rank(&self, block: Block) -> u32 {
        self.places[block.index()].rank
    }

    /// A block dominates itself.
    #[inline]
    pub(crate) fn dominates(&self, above: Block, below: Block) -> bool {
        let Place { rank, end, .. } = self.places[above.index()];
        (rank..end).contains(&self.rank(below))
    }

    pub(crate) fn dominates_others(&self, block: Block) -> bool {
        let Place { rank, end, .. } = self.places[block.index()];
        end > rank + 1
    }

    /// [`Block::NONE`] for the entry.
    #[inline]
    pub(crate) fn dominator(&self, block: Block) -> Block {
        self.places[block.index()].dominator
    }
}

/// Returns the blocks in preorder, each block's index in that, and those indices in postorder.
fn search(body: &Body) -> (Vec<Visit>, Vec<u32>, Vec<u32>) {
    let visit = |block, parent, number| Visit {
        block,
        dominator: parent,
        semi: number,
        ancestor: parent,
        least: number,
        size: 1,
    };
    let count = body.block_count();
    let (mut visits, mut postorder) = (Vec::with_capacity(count), Vec::with_capacity(count));
    let (mut numbers, mut path) = (vec![UNREACHED; count], vec![(0, 0)]);
    visits.push(visit(Block::ENTRY, 0, 0));
    numbers[0] = 0;
    while let Some((number, next)) = path.last_mut() {
        let Some(succ) = body[visits[*number as usize].block].succs.get(*next) else {
            postorder.push(*number);
            path.pop();
            continue;
        };
        *next += 1;
        if numbers[succ.block.index()] == UNREACHED {
            let found = visits.len() as u32;
            numbers[succ.block.index()] = found;
            visits.push(visit(succ.block, *number, found));
            path.push((found, 0));
        }
    }
    (visits, numbers, postorder)
}

fn find_dominators(body: &Body, visits: &mut [Visit], numbers: &[u32]) {
    let mut path = Vec::new();
    for number in (1..visits.len()).rev() {
        let mut semi = visits[number].dominator;
        for pred in &body[visits[number].block].preds {
            let from = numbers[pred.block.index()];
            if from == UNREACHED || from as usize <= number {
                semi = semi.min(from);
                continue;
            }
            let mut top = from as usize;
            while visits[top].ancestor as usize > number {
                path.push(top);
                top = visits[top].ancestor as usize;
            }
            while let Some(below) = path.pop() {
                visits[below].least = visits[below].least.min(visits[top].least);
                visits[below].ancestor = visits[top].ancestor;
                top = below;
            }
            semi = semi.min(visits[from as usize].least);
        }
        (visits[number].semi, visits[number].least) = (semi, semi);
    }
    for number in 1..visits.len() {
        let Visit { mut dominator, semi, .. } = visits[number];
        while dominator > semi {
            dominator = visits[dominator as usize].dominator;
        }
        visits[number].dominator = dominator;
    }
}
