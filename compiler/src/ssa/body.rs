//! A function's values and blocks.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Binding, Node, Op, Test, Value};
use crate::analysis::Flow;
use crate::ir::{self, BinaryOp, Cond, Conversion, Site, SwitchId, Traits, Type, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Block(pub(crate) u32);

impl Block {
    /// Has no predecessor.
    pub(crate) const ENTRY: Self = Self(0);
    pub(crate) const NONE: Self = Self(u32::MAX);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The far end of an edge: a block, and the index that the edge has there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Edge {
    pub(crate) block: Block,
    pub(crate) index: u32,
}

/// How a block chooses its successor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Exit {
    /// It has none. Unless its last value leaves the function, its end is never reached.
    #[default]
    Stop,
    Jump,
    /// The first unless the control is zero, else the second.
    Branch,
    /// The labels of the table are indices of successors.
    Switch(SwitchId),
    /// The one whose address the control is. A function has one such block, which all computed jumps share.
    Indirect,
    /// The block ends with an `asm goto`. The first successor follows it, and the others are its labels.
    Asm,
    /// The first. The others are where an exception or `__builtin_longjmp` comes in.
    Enter,
}

#[derive(Clone, Debug)]
pub(crate) struct BlockData {
    pub(crate) phis: SmallVec<[Value; 4]>,
    /// Changed through [`Body::replace_values`], which keeps the bindings in their places.
    pub(crate) values: Vec<Value>,
    pub(crate) preds: SmallVec<[Edge; 2]>,
    pub(crate) succs: SmallVec<[Edge; 2]>,
    pub(crate) exit: Exit,
    pub(crate) control: Value,
    /// The source expects it to run rarely.
    pub(crate) is_cold: bool,
    pub(crate) exit_site: Site,
    /// In the order of their positions.
    pub(crate) bindings: Vec<Binding>,
    /// Those on the way to one successor. A block that jumps has none.
    pub(crate) edge_bindings: Vec<Binding>,
}

#[derive(Clone)]
pub(crate) struct Body {
    /// The slots, the settings and the descriptions of calls; it has no instructions.
    pub(crate) shell: ir::Function,
    /// The type of an address.
    pub(crate) word: Type,
    /// The indices of the `restrict` parameters.
    pub(crate) restricted: Vec<u32>,
    /// The place that new values come from.
    pub(crate) site: Site,
    pub(super) blocks: Vec<BlockData>,
    pub(super) nodes: Vec<Node>,
    pub(super) flow: Option<Arc<Flow>>,
    /// Some value is forwarded or removed, and may still be mentioned.
    pub(super) has_remains: bool,
    homes: Vec<Block>,
    /// Empty without debug information.
    pub(super) sites: Vec<Site>,
    pool: Vec<Value>,
    leaves: FxHashMap<Node, Value>,
}

impl Body {
    pub(crate) fn new(shell: ir::Function, word: Type, expected_values: usize) -> Self {
        let mut body = Self {
            shell,
            word,
            restricted: Vec::new(),
            site: Site::default(),
            blocks: Vec::new(),
            nodes: Vec::with_capacity(expected_values),
            flow: None,
            has_remains: false,
            homes: Vec::with_capacity(expected_values),
            sites: Vec::new(),
            pool: Vec::new(),
            leaves: FxHashMap::default(),
        };
        body.new_block();
        body.constant(Type::I32, 0);
        body
    }

    /// A bound on the indices of values.
    #[inline]
    pub(crate) fn value_count(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub(crate) fn is_described(&self) -> bool {
        self.shell.outline.is_some()
    }

    /// Control may come back to just after a call, as with `setjmp`, or into a landing pad. So the
    /// variables stay in memory, and no pass makes a value live longer across a call or a block's end.
    #[inline]
    pub(crate) fn is_reentered(&self) -> bool {
        self.shell.traits.contains(Traits::CALLS_RETURNS_TWICE)
    }

    /// Whether a pointer that did not come from a slot's address may lead into the frame.
    #[inline]
    pub(crate) fn exposes_frame(&self) -> bool {
        let ways = Traits::CALLS_RETURNS_TWICE | Traits::VARIADIC | Traits::INSPECTS_FRAME;
        self.shell.traits.intersects(ways)
    }

    pub(crate) fn new_block(&mut self) -> Block {
        self.flow = None;
        self.blocks.push(BlockData {
            phis: SmallVec::new(),
            values: Vec::new(),
            preds: SmallVec::new(),
            succs: SmallVec::new(),
            exit: Exit::Stop,
            control: Value::NONE,
            is_cold: false,
            exit_site: Site::default(),
            bindings: Vec::new(),
            edge_bindings: Vec::new(),
        });
        Block(self.blocks.len() as u32 - 1)
    }

    /// A value of `block`, which does not list it yet.
    #[inline]
    pub(crate) fn add(&mut self, block: Block, node: Node) -> Value {
        self.nodes.push(node);
        self.homes.push(block);
        if self.shell.outline.is_some() {
            self.sites.push(self.site);
        }
        Value(self.nodes.len() as u32 - 1)
    }

    /// A value at the end of `block`, as it is given.
    #[inline]
    pub(crate) fn append(&mut self, block: Block, node: Node) -> Value {
        let value = self.add(block, node);
        self[block].values.push(value);
        value
    }

    /// The node for any number of arguments.
    pub(crate) fn node(&mut self, op: Op, ty: Type, args: &[Value]) -> Node {
        if !matches!(op, Op::Phi | Op::Call(_) | Op::Asm(_) | Op::Return(_)) {
            return Node::new(op, ty, args);
        }
        let list = [self.pool.len(), args.len(), args.len()].map(|it| Value(it as u32));
        self.pool.extend_from_slice(args);
        Node { op, ty, count: Node::LISTED, args: list }
    }

    pub(crate) fn new_phi(&mut self, block: Block, ty: Type, args: &[Value]) -> Value {
        let node = self.node(Op::Phi, ty, args);
        let phi = self.add(block, node);
        self[block].phis.push(phi);
        phi
    }

    pub(crate) fn push_phi_arg(&mut self, phi: Value, arg: Value) {
        let [Value(start), Value(length), Value(room)] = &mut self.nodes[phi.index()].args;
        if length == room {
            let old = *start as usize..(*start + *length) as usize;
            (*start, *room) = (self.pool.len() as u32, (2 * *room).max(2));
            self.pool.extend_from_within(old);
            self.pool.resize((*start + *room) as usize, Value::NONE);
        }
        self.pool[(*start + *length) as usize] = arg;
        *length += 1;
    }

    pub(super) fn swap_remove_phi_arg(&mut self, phi: Value, index: usize) {
        if matches!(self[phi].op, Op::Phi) {
            let args = self.args_mut(phi);
            args[index] = args[args.len() - 1];
            self.nodes[phi.index()].args[1].0 -= 1;
        }
    }

    #[inline]
    pub(crate) fn args(&self, value: Value) -> &[Value] {
        match &self.nodes[value.index()] {
            Node { count: Node::LISTED, args: [start, length, _], .. } => {
                &self.pool[start.index()..][..length.index()]
            }
            node => node.operands(),
        }
    }

    #[inline]
    pub(crate) fn args_mut(&mut self, value: Value) -> &mut [Value] {
        match &mut self.nodes[value.index()] {
            Node { count: Node::LISTED, args: [start, length, _], .. } => {
                &mut self.pool[start.index()..][..length.index()]
            }
            node => &mut node.args[..usize::from(node.count)],
        }
    }

    /// The block that `value` lies in; the entry for a leaf.
    #[inline]
    pub(crate) fn home(&self, value: Value) -> Block {
        self.homes[value.index()]
    }

    pub(crate) fn set_home(&mut self, value: Value, block: Block) {
        self.homes[value.index()] = block;
    }

    /// Like [`Self::set_home`], for a value that then runs at another time than its statement.
    pub(crate) fn displace(&mut self, value: Value, block: Block) {
        self.set_home(value, block);
        if let Some(site) = self.sites.get_mut(value.index()) {
            site.is_displaced = true;
        }
    }

    #[inline]
    pub(crate) fn site_of(&self, value: Value) -> Site {
        self.sites.get(value.index()).copied().unwrap_or_default()
    }

    #[cfg_attr(test, track_caller)]
    pub(crate) fn leaf(&mut self, node: Node) -> Value {
        #[cfg(test)]
        super::tests::sites::note();
        let next = Value(self.nodes.len() as u32);
        let value = *self.leaves.entry(node).or_insert(next);
        if value == next {
            self.add(Block::ENTRY, node);
        }
        value
    }

    /// The integer `bits`, cut to `ty`, or the float with these bits.
    #[cfg_attr(test, track_caller)]
    pub(crate) fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.leaf(Node::constant(ty, ir::fold::wrap(ty, bits)))
    }

    #[cfg_attr(test, track_caller)]
    pub(crate) fn undefined(&mut self, ty: Type) -> Value {
        self.leaf(Node::new(Op::Undefined, ty, &[]))
    }

    /// The leaf for a slot or a symbol.
    #[cfg_attr(test, track_caller)]
    pub(crate) fn address(&mut self, op: Op) -> Value {
        self.leaf(Node::new(op, self.word, &[]))
    }

    #[inline]
    pub(crate) fn bits(&self, value: Value) -> Option<i64> {
        self[value].bits()
    }

    /// The operands of `value`, if it is that operation.
    #[inline]
    pub(crate) fn as_binary(&self, op: BinaryOp, value: Value) -> Option<(Value, Value)> {
        let node = &self[value];
        matches!(node.op, Op::Binary(it) if it == op).then_some((node.args[0], node.args[1]))
    }

    /// The same, for integers and a constant on the right.
    #[inline]
    pub(crate) fn with_constant(&self, op: BinaryOp, value: Value) -> Option<(Value, i64)> {
        let (lhs, rhs) = self.as_binary(op, value).filter(|_| self[value].ty.is_integer())?;
        Some((lhs, self.bits(rhs)?))
    }

    #[inline]
    pub(crate) fn operand_of(&self, op: Op, value: Value) -> Option<Value> {
        (self[value].op == op).then(|| self[value].args[0])
    }

    /// An integer as another plus a constant.
    #[inline]
    pub(crate) fn base_and_offset(&self, value: Value) -> (Value, i64) {
        self.with_constant(BinaryOp::Add, value).unwrap_or((value, 0))
    }

    /// The comparison that holds when the `I32` `value` is not zero.
    #[inline]
    pub(crate) fn test(&self, value: Value) -> Test {
        match self[value] {
            Node { op: Op::Compare(cond), args: [lhs, rhs, _], .. } => {
                Test { cond, ty: self[lhs].ty, lhs, rhs }
            }
            _ => Test { cond: Cond::Ne, ty: Type::I32, lhs: value, rhs: Value::ZERO },
        }
    }

    /// What holds on the way along an edge that comes from `from`, if that is a branch.
    #[inline]
    pub(crate) fn test_on(&self, from: Edge) -> Option<Test> {
        let block = &self[from.block];
        let test = (block.exit == Exit::Branch).then(|| self.test(block.control))?;
        Some(if from.index == 0 { test } else { test.negated() })
    }

    /// Whether `node` computes with floats, and so may raise an exception or obey the rounding mode.
    #[inline]
    pub(crate) fn computes_floats(&self, node: &Node) -> bool {
        use Conversion::{Bitcast, HighSingle, LowSingle};
        match node.op {
            Op::Binary(BinaryOp::PairSingles) | Op::Convert(Bitcast | LowSingle | HighSingle) => {
                false
            }
            Op::Binary(_) | Op::Convert(_) | Op::Compare(_) => {
                !node.ty.is_integer() || !self[node.args[0]].ty.is_integer()
            }
            Op::Unary(op) => op == UnaryOp::Sqrt,
            Op::Machine(..) => true,
            _ => false,
        }
    }

    /// Whether `node` gives the same wherever it runs.
    #[inline]
    pub(crate) fn is_movable(&self, node: &Node) -> bool {
        node.op.is_pure() && !(self.shell.settings.rounding_math && self.computes_floats(node))
    }

    /// Whether `node` may also run where it would not have.
    pub(crate) fn is_harmless(&self, node: &Node) -> bool {
        match node.op {
            Op::Binary(op) if op.is_division() && node.ty.is_integer() => {
                self.bits(node.args[1]).is_some_and(|divisor| divisor > 0)
            }
            Op::SymbolAddress(reach, _) => reach != ir::Reach::TlsGeneralDynamic,
            op => op.is_pure() && !self.computes_floats(node),
        }
    }

    /// The places and types of what a call or an `asm` takes, and of what it gives.
    pub(crate) fn transfers_of(&self, op: Op) -> (&[ir::Transfer], &[ir::Transfer]) {
        let shell = &self.shell;
        let (inputs, outputs) = match op {
            Op::Call(id) => (shell.call(id).arguments, shell.call(id).results),
            Op::Asm(id) => (shell.asm(id).inputs, shell.asm(id).outputs),
            _ => Default::default(),
        };
        (shell.transfers(inputs), shell.transfers(outputs))
    }

    /// The return that ends `block`, with the places of its results.
    pub(crate) fn return_of(&self, block: Block) -> Option<(Value, &[ir::Transfer])> {
        let last = *self[block].values.last()?;
        let Op::Return(start) = self[last].op else { return None };
        Some((last, &self.shell.transfers[start as usize..][..self.args(last).len()]))
    }

    /// Whether control never gets to `block`, by the source's own word.
    pub(crate) fn is_never_reached(&self, block: Block) -> bool {
        self[block].exit == Exit::Stop && self[block].values.is_empty()
    }

    /// Visits each use of a value, with the block in which or at whose end it is read.
    #[inline]
    pub(crate) fn for_each_use(&self, block: Block, mut visit: impl FnMut(Value, Block)) {
        let data = &self[block];
        for &phi in &data.phis {
            self.args(phi).iter().zip(&data.preds).for_each(|(&arg, pred)| visit(arg, pred.block));
        }
        for &value in &data.values {
            self.args(value).iter().for_each(|&arg| visit(arg, block));
        }
        if data.control != Value::NONE {
            visit(data.control, block);
        }
    }

    /// How many times each value is read in `blocks`.
    pub(crate) fn count_uses(&self, blocks: &[Block]) -> Vec<u32> {
        let mut counts = vec![0; self.value_count()];
        for &block in blocks {
            self.for_each_use(block, |value, _| counts[value.index()] += 1);
        }
        counts
    }

    /// Roughly the number of machine instructions that `value` takes.
    pub(crate) fn cost(&self, value: Value) -> usize {
        match self[value].op {
            Op::Parameter(_) | Op::Result(_) | Op::Truncate | Op::Label(_) | Op::Extent(_) => 0,
            Op::IsConstant | Op::ObjectSize { .. } | Op::Return(_) | Op::Forward | Op::Removed => 0,
            Op::Convert(Conversion::ZeroExtend32) => 0,
            op @ Op::Call(_) => {
                let words = |it: &ir::Transfer| match it.place {
                    ir::Place::StackBytes { size, .. } => 2 * size.div_ceil(16).min(8) as usize,
                    _ => 1,
                };
                2 + self.transfers_of(op).0.iter().map(words).sum::<usize>()
            }
            Op::Copy(size) => 2 * size.div_ceil(16) as usize,
            Op::Fill(size) => 1 + size.div_ceil(16) as usize,
            Op::Asm(id) => 1 + self.shell.asm(id).text().filter(|it| b";\n".contains(it)).count(),
            _ => 1,
        }
    }

    pub(crate) fn block_cost(&self, block: Block) -> usize {
        let exit = match self[block].exit {
            Exit::Switch(id) => 4 + self.shell.switch(id).cases.len(),
            Exit::Branch | Exit::Indirect => 1,
            _ => 0,
        };
        exit + self[block].values.iter().map(|&value| self.cost(value)).sum::<usize>()
    }
}

impl Index<Value> for Body {
    type Output = Node;

    #[inline]
    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl IndexMut<Value> for Body {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.index()]
    }
}

impl Index<Block> for Body {
    type Output = BlockData;

    #[inline]
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block.index()]
    }
}

impl IndexMut<Block> for Body {
    #[inline]
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block.index()]
    }
}
