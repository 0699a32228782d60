//! Translates a function's list of instructions into values.
//!
//! Each register is a variable, and so is each slot that is only loaded and stored as a whole, which
//! most of C's variables are. Nothing is folded yet.

mod blocks;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Binding, Block, Body, Node, Op, Value, Variable, Variables};
use crate::ir::{self, Access, Address, Area, BinaryOp, Conversion, Function, Inst, Operand, Part};
use crate::ir::{Note, Reg, SlotId, Span, Stored, Term, Traits, Type};
use crate::source::Loc;
use blocks::Blocks;

/// How a slot is accessed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    None,
    Stored(Stored),
    /// Each load is of this kind, and each store of its size.
    Loaded(Stored),
    Other,
}

impl Use {
    fn stored(self) -> Option<Stored> {
        match self {
            Self::Stored(stored) | Self::Loaded(stored) => Some(stored),
            Self::None | Self::Other => None,
        }
    }
}

pub(crate) fn build(mut function: Function, word: Type) -> Body {
    let uses = classify_slots(&function);
    let (insts, notes) = (std::mem::take(&mut function.insts), std::mem::take(&mut function.notes));
    let moves = |slot: SlotId| uses[slot.index()].stored().is_some();
    let described = function.outline.as_mut().map(|it| it.vacate(moves)).unwrap_or_default();
    let mut body = Body::new(function, word, insts.len());
    let blocks = Blocks::cut(&mut body, &insts);
    let flow = body.flow();
    let mut variables = Variables::new(flow.clone());
    body.shell.regs.iter().for_each(|&ty| _ = variables.declare(ty));
    let slots =
        uses.iter().map(|it| it.stored().map(|stored| (variables.declare(stored.ty()), stored)));
    let (slots, destination) = (slots.collect(), variables.declare(word));
    let mut it = Translator {
        body,
        variables,
        slots,
        described,
        arrivals: Vec::new(),
        destination,
        block: Block::ENTRY,
    };
    for &block in &flow.order {
        it.note(block, &blocks, &insts[blocks.stretches[block.index()].clone()]);
    }
    it.variables.place_merges(&it.body);
    for &block in &flow.order {
        it.translate(block, &blocks, &insts, &notes);
    }
    it.finish(&uses)
}

/// For each slot that is only loaded and stored as a whole, how it is.
pub(crate) fn whole_slots(function: &Function) -> Vec<Option<Stored>> {
    classify_slots(function).into_iter().map(Use::stored).collect()
}

fn classify_slots(function: &Function) -> Vec<Use> {
    let stays = function.traits.contains(Traits::CALLS_RETURNS_TWICE);
    let is_local = |slot: &ir::Slot| matches!(slot.area, Area::Local { .. }) && !stays;
    let mut uses = Vec::from_iter(
        function.slots.iter().map(|slot| if is_local(slot) { Use::None } else { Use::Other }),
    );
    let same = |a: Stored, b: Stored| (a.ty(), a.size()) == (b.ty(), b.size());
    for inst in &function.insts {
        match *inst {
            Inst::Load { stored, access: Access::Plain, address, .. }
                if let Some(slot) = whole_slot(address) =>
            {
                uses[slot.index()] = match uses[slot.index()] {
                    Use::None => Use::Loaded(stored),
                    Use::Stored(known) if same(known, stored) => Use::Loaded(stored),
                    Use::Loaded(known) if known == stored => Use::Loaded(stored),
                    _ => Use::Other,
                };
            }
            Inst::Store { stored, access: Access::Plain, address, src }
                if let Some(slot) = whole_slot(address) =>
            {
                uses[slot.index()] = match uses[slot.index()] {
                    Use::None => Use::Stored(stored),
                    it @ (Use::Stored(known) | Use::Loaded(known)) if same(known, stored) => it,
                    _ => Use::Other,
                };
                src.slot().inspect(|slot| uses[slot.index()] = Use::Other);
            }
            _ => function.for_each_input(inst, |operand| {
                operand.slot().inspect(|slot| uses[slot.index()] = Use::Other);
            }),
        }
    }
    uses
}

#[inline]
fn whole_slot(address: Address) -> Option<SlotId> {
    address.base.slot().filter(|_| address.offset == 0 && address.index.is_none())
}

fn variable(reg: Reg) -> Variable {
    Variable(reg.0)
}

struct Translator {
    body: Body,
    variables: Variables,
    /// The variable of each slot that has one, and how it is extended.
    slots: Vec<Option<(Variable, Stored)>>,
    /// For a debugger, which variable of the outline each of those is.
    described: FxHashMap<SlotId, u32>,
    /// The parameters as they are before the prologue.
    arrivals: Vec<Binding>,
    /// Where a computed jump goes.
    destination: Variable,
    block: Block,
}

impl Translator {
    #[inline]
    fn promoted(&self, address: Address) -> Option<(Variable, Stored)> {
        self.slots[address.base.slot()?.index()]
    }

    fn note(&mut self, block: Block, blocks: &Blocks, insts: &[Inst]) {
        if block == blocks.start {
            for reg in self.body.shell.received(self.body.shell.parameters) {
                self.variables.note_write(variable(reg), block);
            }
        } else if Some(block) == blocks.dispatch {
            self.variables.note_read(self.destination, block);
        }
        for inst in insts {
            let function = &self.body.shell;
            function.for_each_use(inst, |reg| self.variables.note_read(variable(reg), block));
            function.for_each_def(inst, |reg| self.variables.note_write(variable(reg), block));
            match *inst {
                Inst::Load { address, .. } if let Some((slot, _)) = self.promoted(address) => {
                    self.variables.note_read(slot, block);
                }
                Inst::Store { address, .. } if let Some((slot, _)) = self.promoted(address) => {
                    self.variables.note_write(slot, block);
                }
                Inst::IndirectJump { .. } => self.variables.note_write(self.destination, block),
                _ => {}
            }
        }
    }

    fn translate(&mut self, block: Block, blocks: &Blocks, insts: &[Inst], notes: &[(u32, Note)]) {
        let stretch = blocks.stretches[block.index()].clone();
        let earlier = notes.partition_point(|note| (note.0 as usize) < stretch.start);
        let mut notes = notes[earlier.saturating_sub(1)..].iter().peekable();
        (self.block, self.body.site) = (block, ir::Site::default());
        self.variables.enter(block);
        if block == blocks.start {
            self.receive(self.body.shell.parameters, Op::Parameter, &[]);
        } else if Some(block) == blocks.dispatch {
            self.body[block].control = self.variables.read(&mut self.body, self.destination);
        }
        for position in stretch {
            while let Some(&(_, Note::Line(site))) = notes.next_if(|it| it.0 as usize <= position) {
                self.body.site = site;
            }
            self.inst(&insts[position]);
        }
        self.body[block].exit_site = self.body.site;
    }

    fn finish(self, uses: &[Use]) -> Body {
        let Self { mut body, mut variables, slots, described, arrivals, .. } = self;
        body.bind_all(Block::ENTRY, arrivals);
        let first = body.shell.regs.len() as u32;
        let promoted = (0..).map(SlotId).zip(slots).filter_map(|(id, slot)| Some((id, slot?.1)));
        let promoted: Vec<_> = promoted.collect();
        variables.finish(&mut body, |it| {
            let &(slot, stored) = promoted.get(it.0.checked_sub(first)? as usize)?;
            Some(part(*described.get(&slot)?, stored))
        });
        for (slot, _) in body.shell.slots.iter_mut().zip(uses).filter(|it| *it.1 != Use::Other) {
            (slot.size, slot.align) = (0, 1);
        }
        let shell = &mut body.shell;
        let parameters = (0..).zip(shell.transfers(shell.parameters));
        let is_restricted =
            |it: &ir::Transfer| it.value.reg().is_some_and(|it| shell.restricted.contains(&it));
        body.restricted = parameters.filter(|it| is_restricted(it.1)).map(|it| it.0).collect();
        (shell.regs, shell.constants, shell.pairs) = Default::default();
        body
    }

    #[inline]
    fn push(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.body.append(self.block, Node::new(op, ty, args))
    }

    #[inline]
    fn define(&mut self, dst: Reg, op: Op, args: &[Value]) {
        let value = self.push(op, self.body.shell.regs[dst.index()], args);
        self.variables.write(variable(dst), value);
    }

    /// The operand with the type that it has, or `ty` for a constant.
    #[inline]
    fn operand(&mut self, ty: Type, operand: Operand) -> Value {
        match operand.value() {
            ir::Value::Reg(reg) => self.variables.read(&mut self.body, variable(reg)),
            ir::Value::Small(bits) => self.body.constant(ty, bits.into()),
            ir::Value::Large(id) => self.body.constant(ty, self.body.shell.constants[id.index()]),
            ir::Value::Slot(slot) => self.body.address(Op::Slot(slot)),
            ir::Value::Symbol(symbol) => self.body.address(Op::Symbol(symbol)),
        }
    }

    #[inline]
    fn read(&mut self, ty: Type, operand: Operand) -> Value {
        let value = self.operand(ty, operand);
        if self.body[value].ty == ty { value } else { self.push(Op::Truncate, ty, &[value]) }
    }

    fn word(&mut self, operand: Operand) -> Value {
        self.read(self.body.word, operand)
    }

    fn with_constant(&mut self, op: BinaryOp, lhs: Value, rhs: i64) -> Value {
        let ty = self.body[lhs].ty;
        let rhs = self.body.constant(if op.is_shift() { Type::I32 } else { ty }, rhs);
        self.push(Op::Binary(op), ty, &[lhs, rhs])
    }

    /// The address less its offset.
    fn base(&mut self, Address { base, index, .. }: Address) -> Value {
        let base = self.word(base);
        let Some(index) = index else { return base };
        let mut scaled = self.word(index.reg().into());
        if index.shift() > 0 {
            scaled = self.with_constant(BinaryOp::Shl, scaled, index.shift().into());
        }
        self.push(Op::Binary(BinaryOp::Add), self.body.word, &[base, scaled])
    }

    fn address(&mut self, address: Address) -> Value {
        match (self.base(address), address.offset) {
            (base, 0) => base,
            (base, offset) => self.with_constant(BinaryOp::Add, base, offset.into()),
        }
    }

    fn convert(&mut self, op: Conversion, to: Type, value: Value) -> Value {
        use Conversion::{SignExtend8, SignExtend16, SignExtend32, ZeroExtend8, ZeroExtend16};
        let (narrow, widening) = match op {
            ZeroExtend8 => {
                (self.with_constant(BinaryOp::And, value, 0xff), Conversion::ZeroExtend32)
            }
            ZeroExtend16 => {
                (self.with_constant(BinaryOp::And, value, 0xffff), Conversion::ZeroExtend32)
            }
            SignExtend8 | SignExtend16 => {
                (self.push(Op::Convert(op), Type::I32, &[value]), SignExtend32)
            }
            _ if self.body[value].ty == to => return value,
            _ => return self.push(Op::Convert(op), to, &[value]),
        };
        if to == Type::I32 { narrow } else { self.push(Op::Convert(widening), to, &[narrow]) }
    }

    fn compare(&mut self, cond: ir::Cond, ty: Type, lhs: Operand, rhs: Operand) -> Value {
        let args = [self.read(ty, lhs), self.read(ty, rhs)];
        self.push(Op::Compare(cond), Type::I32, &args)
    }

    fn with_transfers(&mut self, op: Op, first: Option<Value>, span: Span) -> Value {
        let mut args = SmallVec::<[Value; 8]>::from_iter(first);
        for index in span.range() {
            let ir::Transfer { ty, value, .. } = self.body.shell.transfers[index];
            args.push(self.read(ty, value));
        }
        let node = self.body.node(op, Type::I32, &args);
        self.body.append(self.block, node)
    }

    fn receive(&mut self, span: Span, op: fn(u32) -> Op, args: &[Value]) {
        for (index, transfer) in (0..).zip(span.range()) {
            if let Some(dst) = self.body.shell.transfers[transfer].value.reg() {
                self.define(dst, op(index), args);
            }
        }
    }

    fn assign_slot(&mut self, slot: SlotId, (variable, stored): (Variable, Stored), src: Operand) {
        let source = self.read(stored.ty(), src);
        let mut value = source;
        if let Some(extension) = stored.extension() {
            value = self.convert(extension, Type::I32, value);
        }
        self.variables.write(variable, value);
        if let Some(&described) = self.described.get(&slot) {
            let part = part(described, stored);
            self.body.bind(self.block, part, value);
            if self.body.site.loc == Loc::NONE && matches!(self.body[source].op, Op::Parameter(_)) {
                self.arrivals.push(Binding { position: 0, part, term: Some(Term::of(source)) });
            }
        }
    }

    fn inst(&mut self, inst: &Inst) {
        let value = match *inst {
            Inst::Load { address, .. } if let Some((slot, _)) = self.promoted(address) => {
                self.variables.read(&mut self.body, slot)
            }
            Inst::Load { stored, access, address, .. } => {
                let base = self.base(address);
                self.push(Op::Load(stored, access, address.offset), stored.ty(), &[base])
            }
            Inst::Copy { ty, src, .. } => self.read(ty, src),
            Inst::Unary { op, ty, src, .. } => {
                let src = self.read(ty, src);
                self.push(Op::Unary(op), ty, &[src])
            }
            Inst::Binary { op, ty, lhs, rhs, .. } => {
                let count = if op.is_shift() { Type::I32 } else { ty };
                let args = [self.read(ty, lhs), self.read(count, rhs)];
                self.push(Op::Binary(op), ty, &args)
            }
            Inst::Convert { op, from, to, src, .. } => {
                let src = self.read(from, src);
                self.convert(op, to, src)
            }
            Inst::Compare { cond, ty, lhs, rhs, .. } => self.compare(cond, ty, lhs, rhs),
            Inst::CopyIf { cond, ty, dst, lhs, rhs, src } => {
                let (test, ty) =
                    (self.compare(cond, ty, lhs, rhs), self.body.shell.regs[dst.index()]);
                let args = [test, self.read(ty, src), self.read(ty, dst.into())];
                self.push(Op::Select, ty, &args)
            }
            Inst::AddressOf { address, .. } => self.address(address),
            _ => return self.other(inst),
        };
        inst.dst().inspect(|&dst| self.variables.write(variable(dst), value));
    }

    /// The instructions that are not plain computations.
    fn other(&mut self, inst: &Inst) {
        let (op, args): (Op, &[Value]) = match *inst {
            Inst::Nop | Inst::Label(_) | Inst::Jump(_) | Inst::Unreachable => return,
            Inst::Cold => return self.body[self.block].is_cold = true,
            Inst::Store { stored, access, src, address } => {
                if let (Some(slot), Some(promoted)) = (address.base.slot(), self.promoted(address))
                {
                    return self.assign_slot(slot, promoted, src);
                }
                let op = Op::Store(stored, access, address.offset);
                (op, &[self.base(address), self.read(stored.ty(), src)])
            }
            Inst::Branch { cond, ty, lhs, rhs, .. } => {
                return self.body[self.block].control = self.compare(cond, ty, lhs, rhs);
            }
            Inst::Switch { ty, value, .. } => {
                return self.body[self.block].control = self.read(ty, value);
            }
            Inst::IndirectJump { target } => {
                let target = self.word(target);
                return self.variables.write(self.destination, target);
            }
            Inst::Call(id) => {
                let ir::Call { callee, arguments, results, .. } = *self.body.shell.call(id);
                let callee = self.word(callee);
                let call = self.with_transfers(Op::Call(id), Some(callee), arguments);
                return self.receive(results, Op::Result, &[call]);
            }
            Inst::Asm(id) => {
                let (inputs, outputs) = self.body.shell.transfers_of(inst);
                let asm = self.with_transfers(Op::Asm(id), None, inputs);
                return self.receive(outputs, Op::Result, &[asm]);
            }
            Inst::Return(span) => {
                self.with_transfers(Op::Return(span.start), None, span);
                return;
            }
            // Only the target knows the types of the constants, so they keep all their bits.
            Inst::Machine { op, immediate, operands, .. } => {
                (Op::Machine(op, immediate), &operands.map(|it| self.operand(Type::I64, it)))
            }
            Inst::SymbolAddress { reach, symbol, .. } => (Op::SymbolAddress(reach, symbol), &[]),
            Inst::LabelAddress { label, .. } => (Op::LabelAddress(label.0), &[]),
            Inst::CopyBytes { size, to, from } => {
                (Op::Copy(size), &[self.word(to), self.word(from)])
            }
            Inst::FillBytes { size, to, byte } => {
                (Op::Fill(size), &[self.word(to), self.read(Type::I32, byte)])
            }
            Inst::IsConstant { ty, src, .. } => (Op::IsConstant, &[self.read(ty, src)]),
            Inst::ObjectSize { mode, is_dynamic, pointer, .. } => {
                (Op::ObjectSize { mode, is_dynamic }, &[self.word(pointer)])
            }
            Inst::Extent { of, pointer, size, .. } => {
                (Op::Extent(of), &[self.word(pointer), self.word(size)])
            }
            Inst::Atomic { op, stored, pointer, value, expected, .. } => {
                let [value, expected] = [value, expected].map(|it| self.read(stored.ty(), it));
                (Op::Atomic(op, stored), &[self.word(pointer), value, expected])
            }
            Inst::Fence(ordering) => (Op::Fence(ordering), &[]),
            Inst::Prefetch { address } => (Op::Prefetch, &[self.address(address)]),
            Inst::Alloca { size, align, .. } => (Op::Alloca(align), &[self.word(size)]),
            Inst::Special { which, .. } => (Op::Special(which), &[]),
            Inst::SetStack { src } => (Op::SetStack, &[self.word(src)]),
            Inst::KeepFrame { buffer } => (Op::KeepFrame, &[self.word(buffer)]),
            Inst::LongJump { buffer } => (Op::LongJump, &[self.word(buffer)]),
            Inst::RecoverFrame => (Op::RecoverFrame, &[]),
            Inst::Trap => (Op::Trap, &[]),
            _ => unreachable!("lowering makes no {inst:?}"),
        };
        match inst.dst() {
            Some(dst) => self.define(dst, op, args),
            None => _ = self.push(op, Type::I32, args),
        }
    }
}

fn part(variable: u32, stored: Stored) -> Part {
    Part { variable, offset: 0, size: stored.size() as u16 }
}
