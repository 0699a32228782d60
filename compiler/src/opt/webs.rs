//! Gives each web of a variable a register of its own.
//!
//! A web is a set of assignments and reads that values flow between. A counter that serves three
//! loops has three, which can then have different homes; and an assignment that no read sees is a
//! web that is plainly dead.

use super::counts::Counts;
use crate::ir::{Function, Graph, Inst, Reg, refill};

/// The edges that may be followed for each instruction. Past that, as in generated code with
/// thousands of variables, the rest stay whole, so that time stays linear.
const EFFORT: usize = 100;

/// An assignment, or the value with which a variable enters a block.
type Node = u32;

#[derive(Default)]
pub(super) struct Splitter {
    graph: Graph,
    /// The nodes, as a forest whose trees are the webs.
    parents: Vec<Node>,
    /// The node at each mention of a variable, in the order of [`for_each_mention`].
    mentions: Vec<Node>,
    visits: Vec<Visit>,
    last_visit: Vec<Option<u32>>,
    /// For each block, the variable at hand and the node with which it leaves, once that is known.
    exits: Vec<Option<(Reg, Node)>>,
    waiting: Vec<(u32, Node)>,
    /// The register of each web, at its root.
    regs: Vec<Option<Reg>>,
    is_reg_taken: Vec<bool>,
}

/// What one block does with one variable.
#[derive(Clone, Copy)]
struct Visit {
    block: u32,
    /// Present if the block reads the variable before it assigns it.
    entry: Option<Node>,
    exit: Node,
    /// The index of the variable's visit before this one.
    previous: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Read,
    Assigned,
}

impl Splitter {
    pub(super) fn run(&mut self, function: &mut Function, counts: &mut Counts) {
        counts.count(function);
        self.graph.build(function);
        self.collect(function, counts);
        refill(&mut self.exits, self.graph.blocks.len(), None);
        let mut effort = EFFORT * function.insts.len();
        let mut regs = (0..function.regs.len() as u32).map(Reg);
        while effort > 0
            && let Some(reg) = regs.next()
        {
            effort = effort.saturating_sub(self.connect(reg));
        }
        self.rename(function, counts, regs.next().unwrap_or(Reg(u32::MAX)));
    }

    /// Makes the nodes of the registers that are assigned more than once.
    fn collect(&mut self, function: &mut Function, counts: &Counts) {
        self.parents.clear();
        self.mentions.clear();
        self.visits.clear();
        refill(&mut self.last_visit, function.regs.len(), None);
        let Self { graph, parents, mentions, visits, last_visit, .. } = self;
        for_each_mention(function, graph, |block, &mut reg, role| {
            if counts.of(reg).defs < 2 {
                return;
            }
            let previous = last_visit[reg.index()];
            let known = previous.map(|it| &mut visits[it as usize]).filter(|it| it.block == block);
            let new = parents.len() as Node;
            match known {
                Some(visit) if role == Role::Read => return mentions.push(visit.exit),
                Some(visit) => visit.exit = new,
                None => {
                    last_visit[reg.index()] = Some(visits.len() as u32);
                    let entry = (role == Role::Read).then_some(new);
                    visits.push(Visit { block, entry, exit: new, previous });
                }
            }
            parents.push(new);
            mentions.push(new);
        });
    }

    /// Joins each entry of `reg` into a block with all that can reach it. Returns the effort spent.
    fn connect(&mut self, reg: Reg) -> usize {
        let mut next = self.last_visit[reg.index()];
        while let Some(Visit { block, entry, exit, previous }) =
            next.map(|index| self.visits[index as usize])
        {
            self.exits[block as usize] = Some((reg, exit));
            self.waiting.extend(entry.map(|node| (block, node)));
            next = previous;
        }
        let mut effort = 0;
        while let Some((block, node)) = self.waiting.pop() {
            for &predecessor in self.graph.predecessors(block) {
                effort += 1;
                match &mut self.exits[predecessor as usize] {
                    Some((known, exit)) if *known == reg => join(&mut self.parents, node, *exit),
                    passed_through => {
                        *passed_through = Some((reg, node));
                        self.waiting.push((predecessor, node));
                    }
                }
            }
        }
        effort
    }

    /// Splits the registers below `first_whole`. The first web of each keeps it.
    fn rename(&mut self, function: &mut Function, counts: &Counts, first_whole: Reg) {
        refill(&mut self.regs, self.parents.len(), None);
        refill(&mut self.is_reg_taken, function.regs.len(), false);
        let mut types = std::mem::take(&mut function.regs);
        let mut nodes = self.mentions.iter();
        for_each_mention(function, &self.graph, |_, reg, _| {
            if counts.of(*reg).defs >= 2
                && let Some(&node) = nodes.next()
                && *reg < first_whole
            {
                *reg =
                    *self.regs[root(&mut self.parents, node) as usize].get_or_insert_with(|| {
                        if !std::mem::replace(&mut self.is_reg_taken[reg.index()], true) {
                            return *reg;
                        }
                        types.push(types[reg.index()]);
                        Reg(types.len() as u32 - 1)
                    });
            }
        });
        function.regs = types;
    }
}

fn root(parents: &mut [Node], mut node: Node) -> Node {
    while parents[node as usize] != node {
        parents[node as usize] = parents[parents[node as usize] as usize];
        node = parents[node as usize];
    }
    node
}

fn join(parents: &mut [Node], a: Node, b: Node) {
    let (a, b) = (root(parents, a), root(parents, b));
    parents[a.max(b) as usize] = a.min(b);
}

/// Visits each mention of a register in the order of execution, with the index of its block.
#[inline]
fn for_each_mention(
    function: &mut Function,
    graph: &Graph,
    mut visit: impl FnMut(u32, &mut Reg, Role),
) {
    for parameter in &mut function.transfers[function.parameters.range()] {
        parameter.value.update_reg(|reg| visit(0, reg, Role::Assigned));
    }
    for block in 0..graph.blocks.len() as u32 {
        for index in graph.indices(block as usize) {
            let mut inst = function.insts[index];
            function.for_each_use_mut(&mut inst, |reg| visit(block, reg, Role::Read));
            // It may keep the old value, which therefore is of the same web.
            let role =
                if matches!(inst, Inst::CopyIf { .. }) { Role::Read } else { Role::Assigned };
            if let Some(dst) = inst.dst_mut() {
                visit(block, dst, role);
            } else {
                let results = function.transfers_of(&inst).1.range();
                for result in &mut function.transfers[results] {
                    result.value.update_reg(|reg| visit(block, reg, role));
                }
            }
            function.insts[index] = inst;
        }
    }
}
