//! Turns each block's values into instructions.
//!
//! The walk goes backwards, so it meets a value after all its readers. One that they have all taken
//! into their own instructions is not needed, and gets none. A reader may also pull a value down to
//! just before itself, where the target can fuse the two.

use rustc_hash::FxHashMap;

use super::pairs::Pairs;
use super::{Code, Draft, Step};
use crate::analysis::{Flow, LoopId, Loops};
use crate::ir::{
    self, Access, BinaryOp, Cond, Conversion, Function, Inst, Label, Operand, Reg, Span, Transfer,
    Type,
};
use crate::ssa::{Block, Body, Exit, Node, Op, Test, Value};
use crate::target::{Optimize, Target, Trait};

#[derive(Clone, Copy, Default)]
struct State {
    reg: Option<Reg>,
    is_done: bool,
    /// How many effects come before it in its block, and its position there.
    effects: u32,
    position: u32,
}

pub(super) struct Selector<'a> {
    pub(super) body: &'a Body,
    pub(super) target: &'a Target,
    pub(super) loops: &'a Loops,
    pub(super) function: Function,
    pub(super) uses: Vec<u32>,
    pub(super) block: Block,
    flow: &'a Flow,
    states: Vec<State>,
    /// Where the walk is.
    here: State,
    site: ir::Site,
    /// Those of the block at hand are last, and reversed.
    steps: Vec<Step>,
    /// The constants that are kept in registers throughout a loop, and by block, the copies that set them.
    held: FxHashMap<(LoopId, Value), Reg>,
    holds: FxHashMap<Block, Vec<Inst>>,
    /// Those that are kept within the block at hand, each with its first reader.
    shared: Vec<(Value, Value, Option<Reg>)>,
    /// The registers of the results of the call that comes next, each with its index.
    received: Vec<(u32, Reg)>,
    parameters: Vec<(u32, Reg)>,
}

pub(super) fn select(body: &Body, target: &Target, flow: &Flow, loops: &Loops) -> Draft {
    let shell = &body.shell;
    let mut it = Selector {
        body,
        target,
        loops,
        function: shell.without_code(),
        uses: body.count_uses(&flow.order),
        block: Block::ENTRY,
        flow,
        states: vec![State::default(); body.value_count()],
        here: State::default(),
        site: ir::Site::default(),
        steps: Vec::with_capacity(body.value_count() / 2),
        held: FxHashMap::default(),
        holds: FxHashMap::default(),
        shared: Vec::new(),
        received: Vec::new(),
        parameters: Vec::new(),
    };
    let (mut code, mut arguments) = (vec![Code::default(); body.block_count()], Vec::new());
    for &block in &flow.order {
        for &phi in &body[block].phis {
            code[block.index()].phis.push((it.reg(phi), arguments.len()));
            arguments.extend(body.args(phi).iter().map(|&arg| it.plain(arg)));
        }
    }
    for &block in flow.order.iter().rev() {
        let start = it.steps.len();
        it.select_block(block);
        it.steps[start..].reverse();
        code[block.index()].steps = start..it.steps.len();
    }
    it.received = std::mem::take(&mut it.parameters);
    it.function.parameters = it.receive(shell.transfers(shell.parameters));
    let (function, steps) = (std::mem::take(&mut it.function), std::mem::take(&mut it.steps));
    let mut draft = Draft { function, code, steps, arguments };
    if body.is_described() {
        super::bindings::translate(&mut draft, body, flow, |value| it.states[value.index()].reg);
    }
    draft
}

impl Selector<'_> {
    fn select_block(&mut self, block: Block) {
        let (body, values) = (self.body, &self.body[block].values);
        self.here = State::default();
        for &value in values {
            let state = &mut self.states[value.index()];
            (state.effects, state.position) = (self.here.effects, self.here.position);
            self.here.effects += u32::from(body[value].op.has_effects());
            self.here.position += 1;
            self.share_constants(value);
        }
        (self.block, self.site) = (block, body[block].exit_site);
        let holds = self.holds.remove(&block).unwrap_or_default();
        let pairs = Pairs::of(self, values);
        pairs.values().for_each(|value| self.finish(value));
        self.exit();
        holds.into_iter().for_each(|inst| self.push(inst));
        for &value in values.iter().rev() {
            self.here = self.states[value.index()];
            self.site = body.site_of(value);
            let is_wanted = self.here.reg.is_some() || body[value].op.has_effects();
            if !pairs.select(self, value) && !self.here.is_done && is_wanted {
                self.select(value);
            }
            while let Some((constant, _, reg)) = self.shared.pop_if(|it| it.1 == value) {
                let (ty, src) = (body[constant].ty, self.plain(constant));
                reg.inspect(|&dst| self.push(Inst::Copy { ty, dst, src }));
            }
        }
    }

    pub(super) fn push(&mut self, inst: Inst) {
        self.steps.push(Step { inst, site: self.site, position: self.here.position });
    }

    pub(super) fn position(&self, value: Value) -> Option<u32> {
        (self.body.home(value) == self.block
            && !self.body[value].op.is_leaf()
            && self.body[value].op != Op::Phi)
            .then(|| self.states[value.index()].position)
    }

    /// The register of a value that is no leaf.
    #[inline]
    pub(super) fn reg(&mut self, value: Value) -> Reg {
        *self.states[value.index()]
            .reg
            .get_or_insert_with(|| self.function.new_reg(self.body[value].ty))
    }

    /// The value whose register holds `value` too.
    #[inline]
    fn carrier(&self, value: Value) -> Value {
        let [first, ..] = self.body[value].args;
        match self.body[value].op {
            Op::Truncate => self.carrier(first),
            Op::Convert(Conversion::ZeroExtend32) if self.is_clean(first) => first,
            _ => value,
        }
    }

    /// Whether the operation that gives this `I32` leaves zeros above it.
    fn is_clean(&self, value: Value) -> bool {
        matches!(self.body[value].op, Op::Load(..) | Op::Binary(_) | Op::Unary(_) | Op::Compare(_))
            && self.target.has(Trait::CLEARS_UPPER_HALF)
    }

    /// `value` as it is.
    #[inline]
    fn plain(&mut self, value: Value) -> Operand {
        let carrier = self.carrier(value);
        let node = &self.body[carrier];
        match node.op {
            // The x87's registers have no constants.
            Op::Undefined if node.ty == Type::F80 => self.function.new_reg(node.ty).into(),
            Op::Constant | Op::Undefined => {
                self.function.constant(node.ty, node.bits().unwrap_or(0))
            }
            Op::Slot(slot) => slot.into(),
            Op::Symbol(symbol) => symbol.into(),
            _ => {
                let reg = self.reg(carrier);
                if self.body[value].ty == Type::I64 {
                    self.function.regs[reg.index()] = Type::I64;
                }
                reg.into()
            }
        }
    }

    /// `value` for an instruction to read. A constant that takes instructions to make is made before
    /// the loop, or else once in the block.
    #[inline]
    pub(super) fn operand(&mut self, value: Value) -> Operand {
        if !self.is_costly(value) {
            return self.plain(value);
        }
        let held = self.loops.innermost(self.block).and_then(|id| self.hold(id, value));
        let shared = || {
            let shared = self.shared.iter_mut().find(|it| it.0 == value)?;
            Some(*shared.2.get_or_insert_with(|| self.function.new_reg(self.body[value].ty)))
        };
        held.or_else(shared).map_or_else(|| self.plain(value), Operand::from)
    }

    #[inline]
    fn is_costly(&self, value: Value) -> bool {
        let node = &self.body[value];
        let is_rich = self.target.has(Trait::RICH_ADDRESSES);
        match (node.op, node.bits()) {
            (Op::Symbol(_), _) => true,
            (_, Some(bits)) if node.ty.is_integer() => {
                i32::try_from(bits).is_err() || !is_rich && bits.unsigned_abs() > 0xffff
            }
            (_, Some(bits)) => node.ty.is_vector() || bits != 0 && !is_rich,
            _ => false,
        }
    }

    fn hold(&mut self, id: LoopId, value: Value) -> Option<Reg> {
        let (before, src) = (self.flow.dominator(self.loops.all[id].header), self.plain(value));
        let has_room = matches!(self.body[before].exit, Exit::Jump);
        if !has_room
            || self.body.is_reentered()
            || self.function.settings.optimize == Optimize::Size
        {
            return None;
        }
        let ty = self.body[value].ty;
        let reg = self.held.entry((id, value)).or_insert_with(|| {
            let dst = self.function.new_reg(ty);
            self.holds.entry(before).or_default().push(Inst::Copy { ty, dst, src });
            dst
        });
        Some(*reg)
    }

    /// Notes the costly constants that `value` is the first in its block to read.
    #[inline]
    fn share_constants(&mut self, value: Value) {
        const MAX_SHARED: usize = 8;
        if let Op::Binary(_) | Op::Store(..) = self.body[value].op {
            for &arg in self.body[value].operands() {
                if self.uses[arg.index()] > 1
                    && self.is_costly(arg)
                    && self.shared.len() < MAX_SHARED
                    && self.shared.iter().all(|it| it.0 != arg)
                {
                    self.shared.push((arg, value, None));
                }
            }
        }
    }

    /// Whether only the value at hand reads `value`, which lies in this block.
    #[inline]
    pub(super) fn is_private(&self, value: Value) -> bool {
        self.uses[value.index()] == 1
            && self.position(value).is_some()
            && !self.states[value.index()].is_done
    }

    fn can_pull_load(&self, value: Value) -> bool {
        matches!(self.body[value].op, Op::Load(_, Access::Plain, _))
            && self.is_private(value)
            && self.states[value.index()].effects == self.here.effects
    }

    /// Selects `value` now, so that it comes right before what was selected last.
    pub(super) fn pull(&mut self, value: Value) {
        self.states[value.index()].position = self.here.position;
        self.select(value);
    }

    /// Pulls down the last of `operands` that the instruction may be able to take in.
    fn pull_operand(&mut self, reader: Op, operands: &[Value]) {
        let is_rich = self.target.has(Trait::RICH_ADDRESSES);
        let suits = |&&value: &&Value| match self.body[value].op {
            Op::Load(..) => {
                self.can_pull_load(value) && (is_rich || matches!(reader, Op::Convert(_)))
            }
            Op::Binary(BinaryOp::And) if matches!(reader, Op::Compare(_)) => self.is_private(value),
            Op::Binary(BinaryOp::Shl | BinaryOp::Shr) if reader == Op::Binary(BinaryOp::And) => {
                self.is_private(value)
            }
            Op::Binary(op) if op.is_shift() || op == BinaryOp::Mul => {
                !is_rich
                    && matches!(reader, Op::Binary(_))
                    && self.body[value].ty.is_integer()
                    && self.is_private(value)
            }
            _ => false,
        };
        let is_wanted = |&&value: &&Value| self.states[value.index()].reg.is_some();
        operands.iter().rev().filter(suits).find(is_wanted).inspect(|&&value| self.pull(value));
    }

    /// Marks a value whose instruction comes with another's.
    pub(super) fn finish(&mut self, value: Value) {
        self.states[value.index()].is_done = true;
    }

    fn select(&mut self, value: Value) {
        self.finish(value);
        let Node { op, ty, args: [first, second, third], .. } = self.body[value];
        let inst = match op {
            Op::Parameter(index) | Op::Result(index) => {
                let reg = self.reg(value);
                let list =
                    if op == Op::Result(index) { &mut self.received } else { &mut self.parameters };
                return list.push((index, reg));
            }
            Op::Binary(op) => return self.binary(value, op),
            Op::Select => return self.choose(value, first, second, third),
            Op::Store(stored, access, offset) => {
                return self.store(stored, access, (first, offset), second);
            }
            Op::Unary(op) => Inst::Unary { op, ty, dst: self.reg(value), src: self.operand(first) },
            Op::Convert(op) => return self.convert(value, op),
            Op::Compare(_) => {
                let (test, dst) = (self.body.test(value), self.reg(value));
                self.tested(test, |cond, ty, lhs, rhs| Inst::Compare { cond, ty, dst, lhs, rhs });
                return self.pull_operand(op, &[first, second]);
            }
            Op::Load(stored, access, offset) => Inst::Load {
                stored,
                access,
                address: self.address(first, offset, stored),
                dst: self.reg(value),
            },
            Op::Machine(op, immediate) => {
                let operands = [first, second, third].map(|it| self.plain(it));
                Inst::Machine { op, immediate, dst: self.reg(value), operands }
            }
            _ => self.other(value),
        };
        self.push(inst);
        if matches!(op, Op::Unary(_) | Op::Machine(..)) {
            self.pull_operand(op, self.body.args(value));
        }
    }

    /// The operations that no other is fused with.
    fn other(&mut self, value: Value) -> Inst {
        let Node { op, args: [first, second, third], .. } = self.body[value];
        match op {
            Op::Call(id) => Inst::Call(self.call(value, id)),
            Op::Asm(id) => {
                let mut asm = self.body.shell.asm(id).clone();
                let (inputs, outputs) = self.body.transfers_of(op);
                (asm.inputs, asm.outputs) =
                    (self.send(inputs, self.body.args(value)), self.receive(outputs));
                self.function.asms.push(asm);
                Inst::Asm(ir::AsmId(self.function.asms.len() as u32 - 1))
            }
            Op::Return(start) => Inst::Return(
                self.send(&self.body.shell.transfers[start as usize..], self.body.args(value)),
            ),
            Op::SymbolAddress(reach, symbol) => {
                Inst::SymbolAddress { reach, dst: self.reg(value), symbol }
            }
            Op::LabelAddress(label) => {
                Inst::LabelAddress { dst: self.reg(value), label: Label(label) }
            }
            Op::Atomic(op, stored) => {
                let [pointer, new, expected] = [first, second, third].map(|it| self.operand(it));
                Inst::Atomic { op, stored, dst: self.reg(value), pointer, value: new, expected }
            }
            Op::Fence(ordering) => Inst::Fence(ordering),
            Op::Prefetch => {
                let (base, offset) = self.split_offset(first);
                Inst::Prefetch { address: self.address(base, offset, ir::Stored::U8) }
            }
            Op::Alloca(align) => {
                Inst::Alloca { dst: self.reg(value), size: self.plain(first), align }
            }
            Op::Special(which) => Inst::Special { which, dst: self.reg(value) },
            Op::SetStack => Inst::SetStack { src: self.plain(first) },
            Op::KeepFrame => Inst::KeepFrame { buffer: self.plain(first) },
            Op::LongJump => Inst::LongJump { buffer: self.plain(first) },
            Op::RecoverFrame => Inst::RecoverFrame,
            Op::Label(label) => Inst::Label(Label(label)),
            Op::Trap => Inst::Trap,
            _ => unreachable!("{op:?} is gone before selection"),
        }
    }

    fn call(&mut self, value: Value, id: ir::CallId) -> ir::CallId {
        let (args, (arguments, results)) =
            (self.body.args(value), self.body.transfers_of(Op::Call(id)));
        let shape = self.body.shell.call(id).shape;
        let (callee, arguments, results) =
            (self.plain(args[0]), self.send(arguments, &args[1..]), self.receive(results));
        self.function.calls.push(ir::Call { callee, arguments, results, shape });
        ir::CallId(self.function.calls.len() as u32 - 1)
    }

    fn send(&mut self, places: &[Transfer], values: &[Value]) -> Span {
        let start = self.function.transfers.len() as u32;
        for (place, &value) in places.iter().zip(values) {
            let value = self.plain(value);
            self.function.transfers.push(Transfer { value, ..*place });
        }
        Span { start, end: self.function.transfers.len() as u32 }
    }

    fn receive(&mut self, places: &[Transfer]) -> Span {
        let span = self.function.add_transfers(places);
        span.range().for_each(|index| self.function.transfers[index].value = Operand::ZERO);
        for (index, reg) in self.received.drain(..) {
            self.function.transfers[(span.start + index) as usize].value = reg.into();
        }
        for index in span.range() {
            if let Transfer { ty, value: Operand::ZERO, .. } = self.function.transfers[index] {
                self.function.transfers[index].value = self.function.new_reg(ty).into();
            }
        }
        span
    }

    fn binary(&mut self, value: Value, op: BinaryOp) {
        let (Node { ty, args: [lhs, mut rhs, _], .. }, dst) = (self.body[value], self.reg(value));
        if let Some(inst) = self.sum_as_address(value, dst).or_else(|| self.funnel(value, dst)) {
            return self.push(inst);
        }
        if op.is_shift() && self.target.has(Trait::MASKS_SHIFT_COUNTS) {
            let masked = self.body.with_constant(
                BinaryOp::And,
                self.body.operand_of(Op::Truncate, rhs).unwrap_or(rhs),
            );
            rhs = masked.filter(|it| it.1 == i64::from(ty.bits()) - 1).map_or(rhs, |it| it.0);
        }
        let inst = Inst::Binary { op, ty, dst, lhs: self.operand(lhs), rhs: self.operand(rhs) };
        self.push(inst);
        if rhs == self.body[value].args[1] {
            self.pull_operand(Op::Binary(op), &[lhs, rhs][..if op.is_shift() { 1 } else { 2 }]);
        }
    }

    fn funnel(&mut self, value: Value, dst: Reg) -> Option<Inst> {
        let ((a, b), ty) = (self.body.as_binary(BinaryOp::Or, value)?, self.body[value].ty);
        let shifts = |(a, b)| {
            self.body.with_constant(BinaryOp::Shl, a).zip(self.body.with_constant(BinaryOp::Shr, b))
        };
        let ((high, left), (low, count)) = [(a, b), (b, a)].into_iter().find_map(shifts)?;
        let fits = self.target.has(Trait::HAS_FUNNEL_SHIFT)
            && ty == self.body.word
            && left + count == ty.bits().into()
            && left.min(count) > 0
            && self.is_private(a)
            && self.is_private(b);
        fits.then(|| Inst::Funnel {
            ty,
            count: count as u8,
            dst,
            high: self.operand(high),
            low: self.operand(low),
        })
    }

    fn convert(&mut self, value: Value, mut op: Conversion) {
        let Node { ty: to, args: [mut source, ..], .. } = self.body[value];
        if let (
            Conversion::SignExtend32,
            Op::Convert(narrow @ (Conversion::SignExtend8 | Conversion::SignExtend16)),
        ) = (op, self.body[source].op)
            && self.is_private(source)
        {
            (op, source) = (narrow, self.body[source].args[0]);
        }
        let inst = Inst::Convert {
            op,
            from: self.body[source].ty,
            to,
            dst: self.reg(value),
            src: self.operand(source),
        };
        self.push(inst);
        self.pull_operand(Op::Convert(op), &[source]);
    }

    fn store(
        &mut self,
        stored: ir::Stored,
        access: Access,
        (pointer, offset): (Value, i32),
        value: Value,
    ) {
        let (address, src) = (self.address(pointer, offset, stored), self.operand(value));
        self.push(Inst::Store { stored, access, src, address });
        let reloads = |&it: &Value| {
            matches!(self.body[it], Node { op: Op::Load(_, _, at), args: [base, ..], .. } if (base, at) == (pointer, offset))
                && self.can_pull_load(it)
        };
        let is_update = matches!(self.body[value].op, Op::Binary(_) | Op::Unary(_))
            && self.body[value].ty.is_integer();
        if is_update
            && self.target.has(Trait::RICH_ADDRESSES)
            && self.is_private(value)
            && let Some(&load) = self.body.args(value).iter().find(|it| reloads(it))
        {
            let Node { op, ty, args: [first, second, _], .. } = self.body[value];
            let dst = self.reg(value);
            let inst = match op {
                Op::Binary(op) => {
                    let (lhs, rhs) = if op.commutes() && second == load {
                        (second, first)
                    } else {
                        (first, second)
                    };
                    Inst::Binary { op, ty, dst, lhs: self.operand(lhs), rhs: self.operand(rhs) }
                }
                _ => return self.pull(value),
            };
            self.finish(value);
            self.push(inst);
            self.pull(load);
        }
    }

    /// Selects the instruction that `make` gives for the operands of `test`.
    fn tested(&mut self, test: Test, make: impl FnOnce(Cond, Type, Operand, Operand) -> Inst) {
        let inst = make(test.cond, test.ty, self.operand(test.lhs), self.operand(test.rhs));
        self.push(inst);
    }

    /// Pulls an operand of the comparison of a branch or a selection, if nothing else makes that.
    fn pull_tested(&mut self, condition: Value) {
        let Test { cond, lhs, rhs, .. } = self.body.test(condition);
        if lhs != condition && self.is_private(condition) {
            self.pull_operand(Op::Compare(cond), &[lhs, rhs]);
        }
    }

    /// The test that a branch or a selection makes. A comparison of floats is not made a second time.
    fn test_for(&self, condition: Value, can_test_floats: bool) -> Test {
        let test = self.body.test(condition);
        let is_near =
            self.body.home(condition) == self.block && !self.function.settings.rounding_math;
        if test.ty.is_integer() || can_test_floats && (is_near || self.uses[condition.index()] == 1)
        {
            return test;
        }
        Test { cond: Cond::Ne, ty: Type::I32, lhs: condition, rhs: Value::ZERO }
    }

    fn choose(&mut self, value: Value, condition: Value, mut then: Value, mut otherwise: Value) {
        let (ty, dst) = (self.body[value].ty, self.reg(value));
        let mut test = self.test_for(
            condition,
            self.target.has(Trait::SELECTS_BY_FLOATS) && self.body.test(condition).ty != Type::F80,
        );
        // The result takes the place of the one that is a constant, a running value, or computed last.
        let rank = |it: Value| {
            (self.body[it].op.is_leaf(), self.body[it].op == Op::Phi, self.uses[it.index()] == 1)
        };
        if rank(then) > rank(otherwise) {
            (test, then, otherwise) = (test.negated(), otherwise, then);
        }
        let (src, old) = (self.operand(then), self.plain(otherwise));
        let is_copied = |it: Value| it == otherwise && old.reg().is_some();
        let [lhs, rhs] = [test.lhs, test.rhs]
            .map(|it| if is_copied(it) { dst.into() } else { self.operand(it) });
        self.push(Inst::CopyIf { cond: test.cond, ty: test.ty, dst, lhs, rhs, src });
        if test.lhs != condition && test.rhs != condition {
            self.pull_tested(condition);
        }
        self.push(Inst::Copy { ty, dst, src: old });
    }

    fn exit(&mut self) {
        let (data, target) = (&self.body[self.block], Label(0));
        match data.exit {
            Exit::Branch => {
                let test = self.test_for(data.control, true);
                self.tested(test, |cond, ty, lhs, rhs| Inst::Branch { cond, ty, lhs, rhs, target });
                if test.lhs != data.control {
                    self.pull_tested(data.control);
                }
            }
            Exit::Switch(id) => {
                self.function.switches.push(self.body.shell.switch(id).clone());
                let (switch, value) = (
                    ir::SwitchId(self.function.switches.len() as u32 - 1),
                    self.plain(data.control),
                );
                self.push(Inst::Switch { ty: self.body[data.control].ty, value, switch });
            }
            Exit::Indirect => {
                let target = self.plain(data.control);
                self.push(Inst::IndirectJump { target });
            }
            Exit::Stop | Exit::Jump | Exit::Asm | Exit::Enter => {}
        }
    }
}
