//! Copies a callee's body into the place of a call.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{
    Area, AsmId, Base, Call, CallId, Label, Part, Place, Site, Slot, SlotId, Span, SwitchId, Term,
    Traits, Type,
};
use crate::ssa::{Binding, Block, Body, Exit, Node, Op, Value};
use crate::target::Target;

pub(super) struct Expansion<'a> {
    caller: &'a mut Body,
    callee: &'a Body,
    call: Value,
    described: Call,
    /// The caller's value, block and slot for each of the callee's. For a slot that needs no copy,
    /// that below it.
    values: Vec<Value>,
    blocks: Vec<Block>,
    slots: Vec<Option<SlotId>>,
    /// The caller's label for each of the callee's whose address is taken.
    labels: FxHashMap<u32, u32>,
    first_scope: u32,
    first_variable: u32,
}

impl<'a> Expansion<'a> {
    /// Expands each call in `block` that has a `callee`.
    pub(super) fn in_block<'b>(
        body: &mut Body,
        block: Block,
        callee: impl Fn(Value) -> Option<&'b Body>,
    ) {
        let (values, bindings) =
            (std::mem::take(&mut body[block].values), std::mem::take(&mut body[block].bindings));
        let (end, mut current, mut bindings) =
            (body.new_block(), block, bindings.into_iter().peekable());
        body.move_exit(block, end);
        for (position, &value) in (0..).zip(values.iter().chain(&[Value::NONE])) {
            while let Some(binding) = bindings.next_if(|it| it.position <= position) {
                let position = body[current].values.len() as u32;
                body[current].bindings.push(Binding { position, ..binding });
            }
            if value == Value::NONE || body[value].op == Op::Forward {
                continue;
            }
            match callee(value) {
                Some(callee) => {
                    let later = values[position as usize + 1..].iter().copied();
                    let results: SmallVec<[_; 4]> =
                        later.take_while(|&it| matches!(body[it].op, Op::Result(_))).collect();
                    current = Expansion::new(body, callee, value).run(current, &results);
                }
                None => {
                    body.set_home(value, current);
                    body[current].values.push(value);
                }
            }
        }
        body.move_exit(end, current);
    }

    fn new(caller: &'a mut Body, callee: &'a Body, call: Value) -> Self {
        let Op::Call(id) = caller[call].op else { unreachable!("only a call has a callee") };
        let described = *caller.shell.call(id);
        let (values, blocks) =
            (vec![Value::NONE; callee.value_count()], vec![Block::NONE; callee.block_count()]);
        let mut it = Self {
            caller,
            callee,
            call,
            described,
            values,
            blocks,
            slots: Vec::new(),
            labels: FxHashMap::default(),
            first_scope: 0,
            first_variable: 0,
        };
        it.copy_slots();
        let site = it.caller.site_of(call);
        if let (Some(outer), Some(inner)) = (&mut it.caller.shell.outline, &callee.shell.outline) {
            (it.first_scope, it.first_variable) =
                (outer.scopes.len() as u32, outer.variables.len() as u32);
            outer.inline(inner, site, |slot| copy_of_slot(callee, &it.slots, slot));
        }
        it.caller.shell.traits |=
            callee.shell.traits & (Traits::DYNAMIC_STACK | Traits::INSPECTS_FRAME);
        it
    }

    fn copy_slots(&mut self) {
        let slots = &mut self.caller.shell.slots;
        let last = slots.len().checked_sub(1).map(|index| SlotId(index as u32));
        let mut floor = if self.caller.shell.settings.reuses_stack {
            self.described.shape.top_slot
        } else {
            last
        };
        // What was passed in memory lives throughout, so it lies below the rest.
        self.slots = vec![None; self.callee.shell.slots.len()];
        for incoming in [true, false] {
            for (index, slot) in self.callee.shell.slots.iter().enumerate() {
                let (below, align) = match slot.area {
                    Area::Incoming(_) if incoming => {
                        (floor, self.described.shape.stack_align.max(Target::MAX_ALIGN))
                    }
                    Area::Local { below } if !incoming => {
                        (below.map_or(floor, |it| self.slots[it.index()]), slot.align)
                    }
                    _ => continue,
                };
                self.slots[index] = if slot.size == 0 {
                    below
                } else {
                    slots.push(Slot { area: Area::Local { below }, align, ..*slot });
                    Some(SlotId(slots.len() as u32 - 1))
                };
                if incoming {
                    floor = self.slots[index];
                }
            }
        }
        self.slots.push(floor);
    }

    /// Appends the body to `start`, and returns the block that follows it.
    fn run(mut self, start: Block, results: &[Value]) -> Block {
        let (callee, flow) = (self.callee, self.callee.known_flow());
        self.caller.site = self.caller.site_of(self.call);
        self.copy_arguments(start);
        for &block in &flow.order {
            self.blocks[block.index()] =
                if block == Block::ENTRY { start } else { self.caller.new_block() };
        }
        flow.order.iter().for_each(|&block| self.copy_block(block));
        let after = self.caller.new_block();
        for &result in results {
            let phi = self.caller.new_phi(after, self.caller[result].ty, &[]);
            self.values.push(phi);
        }
        for &block in &flow.order {
            let from = self.blocks[block.index()];
            for &to in &callee[block].succs {
                let args: SmallVec<[_; 8]> =
                    callee.phi_args(to).into_iter().map(|it| self.value(it)).collect();
                self.caller.add_edge(from, self.blocks[to.block.index()], &args);
            }
            if callee.return_of(block).is_some() {
                let args: SmallVec<[_; 4]> =
                    results.iter().map(|&result| self.returned(block, result)).collect();
                self.caller.jump(from, after, &args);
            }
        }
        results
            .iter()
            .zip(&self.values[callee.value_count()..])
            .for_each(|(&old, &new)| self.caller.forward(old, new));
        after
    }

    fn argument(&self, place: Place) -> Value {
        self.passed_in(place).expect("the call agrees with its callee")
    }

    fn passed_in(&self, place: Place) -> Option<Value> {
        let index = self
            .caller
            .shell
            .transfers(self.described.arguments)
            .iter()
            .position(|it| it.place == place);
        Some(self.caller.args(self.call)[1 + index?])
    }

    fn copy_arguments(&mut self, block: Block) {
        for (index, slot) in (0..).zip(&self.callee.shell.slots) {
            if let (Area::Incoming(offset), size @ 1..) = (slot.area, slot.size as u32) {
                let args = [
                    self.slot_address(SlotId(index)),
                    self.argument(Place::StackBytes { offset, size }),
                ];
                self.caller.append(block, Node::new(Op::Copy(size), Type::I32, &args));
            }
        }
    }

    fn slot_address(&mut self, slot: SlotId) -> Value {
        match copy_of_slot(self.callee, &self.slots, slot) {
            Some(slot) => self.caller.address(Op::Slot(slot)),
            // Nothing can follow the address of a slot without bytes.
            None => self.caller.constant(self.caller.word, Target::MAX_ALIGN.into()),
        }
    }

    fn returned(&mut self, block: Block, result: Value) -> Value {
        let (Node { op, ty, .. }, callee) = (self.caller[result], self.callee);
        let (Op::Result(index), Some((ret, places))) = (op, callee.return_of(block)) else {
            unreachable!()
        };
        let place = self.caller.shell.transfers(self.described.results)[index as usize].place;
        match places.iter().position(|it| (it.place, it.ty) == (place, ty)) {
            Some(index) => self.value(callee.args(ret)[index]),
            None => self.caller.undefined(ty),
        }
    }

    #[inline]
    fn value(&mut self, value: Value) -> Value {
        if self.values[value.index()] == Value::NONE {
            self.values[value.index()] = match self.callee[value].op {
                Op::Slot(slot) => self.slot_address(slot),
                op if op.is_leaf() => self.caller.leaf(self.callee[value]),
                _ => Value::NONE,
            };
        }
        self.values[value.index()]
    }

    fn site(&self, site: Site) -> Site {
        match site.loc == crate::source::Loc::NONE {
            // What the callee's prologue does is part of the call.
            true => self.caller.site_of(self.call),
            false => Site { scope: site.scope + self.first_scope, ..site },
        }
    }

    fn copy_block(&mut self, old: Block) {
        let (callee, data, new) = (self.callee, &self.callee[old], self.blocks[old.index()]);
        for &phi in &data.phis {
            self.values[phi.index()] = self.caller.new_phi(new, callee[phi].ty, &[]);
        }
        let (mut args, mut positions) = (SmallVec::<[Value; 8]>::new(), Vec::new());
        for &value in &data.values {
            positions.extend(callee.is_described().then(|| self.caller[new].values.len() as u32));
            self.caller.site = self.site(callee.site_of(value));
            let op = match callee[value].op {
                Op::Parameter(index) => {
                    let place =
                        callee.shell.transfers(callee.shell.parameters)[index as usize].place;
                    self.values[value.index()] = self.argument(place);
                    continue;
                }
                Op::Return(_) => continue,
                Op::Call(id) => Op::Call(self.copy_call(id)),
                Op::Asm(id) => Op::Asm(self.copy_asm(id)),
                Op::Label(label) => Op::Label(self.copy_label(label)),
                Op::LabelAddress(label) => Op::LabelAddress(self.copy_label(label)),
                other => other,
            };
            args.clear();
            args.extend(callee.args(value).iter().map(|&arg| self.value(arg)));
            let node = self.caller.node(op, callee[value].ty, &args);
            self.values[value.index()] = self.caller.append(new, node);
        }
        positions.extend(callee.is_described().then(|| self.caller[new].values.len() as u32));
        for binding in &data.bindings {
            let copy = self.copy_binding(binding, positions[binding.position as usize]);
            self.caller[new].bindings.push(copy);
        }
        for binding in &data.edge_bindings {
            let copy = self.copy_binding(binding, binding.position);
            self.caller[new].edge_bindings.push(copy);
        }
        self.copy_exit(old, new);
    }

    fn copy_binding(&self, binding: &Binding, position: u32) -> Binding {
        let (callee, part) = (self.callee, binding.part);
        let copy = |value: Value| match callee[value].op {
            Op::Parameter(index) => {
                let place = callee.shell.transfers(callee.shell.parameters)[index as usize].place;
                self.passed_in(place).filter(|&it| self.caller[it].ty == callee[value].ty)
            }
            _ => Some(self.values[value.index()]).filter(|&it| it != Value::NONE),
        };
        let term =
            binding.term.and_then(|term| callee.express(part, term, |it| copy(it).is_some()));
        let term = term.and_then(|term| match term.base {
            Base::Slot(slot) => {
                Some(Term { base: Base::Slot(copy_of_slot(callee, &self.slots, slot)?), ..term })
            }
            _ => term.and_then(copy),
        });
        let variable = part.variable + self.first_variable;
        Binding { position, part: Part { variable, ..part }, term }
    }

    fn copy_exit(&mut self, old: Block, new: Block) {
        let data = &self.callee[old];
        let exit = match data.exit {
            Exit::Switch(id) => {
                self.caller.shell.switches.push(self.callee.shell.switch(id).clone());
                Exit::Switch(SwitchId(self.caller.shell.switches.len() as u32 - 1))
            }
            other => other,
        };
        let control =
            if data.control == Value::NONE { Value::NONE } else { self.value(data.control) };
        let exit_site = self.site(data.exit_site);
        let copy = &mut self.caller[new];
        (copy.exit, copy.control, copy.exit_site) = (exit, control, exit_site);
        copy.is_cold |= data.is_cold;
    }

    fn copy_transfers(&mut self, span: Span) -> Span {
        self.caller.shell.add_transfers(self.callee.shell.transfers(span))
    }

    fn copy_call(&mut self, id: CallId) -> CallId {
        let mut call = *self.callee.shell.call(id);
        (call.arguments, call.results) =
            (self.copy_transfers(call.arguments), self.copy_transfers(call.results));
        call.shape.top_slot =
            self.slots[call.shape.top_slot.map_or(self.slots.len() - 1, SlotId::index)];
        (call.shape.landing, call.shape.must_be_tail) = (self.described.shape.landing, false);
        self.caller.shell.calls.push(call);
        CallId(self.caller.shell.calls.len() as u32 - 1)
    }

    fn copy_label(&mut self, label: u32) -> u32 {
        *self.labels.entry(label).or_insert_with(|| {
            let shell = &mut self.caller.shell;
            shell.addressed_labels.push((Label(shell.label_count), None));
            shell.label_count += 1;
            shell.label_count - 1
        })
    }

    fn copy_asm(&mut self, id: AsmId) -> AsmId {
        let mut asm = self.callee.shell.asm(id).clone();
        (asm.inputs, asm.outputs) =
            (self.copy_transfers(asm.inputs), self.copy_transfers(asm.outputs));
        self.caller.shell.asms.push(asm);
        AsmId(self.caller.shell.asms.len() as u32 - 1)
    }
}

/// The caller's slot for one of the callee's, unless that has no bytes.
fn copy_of_slot(callee: &Body, copies: &[Option<SlotId>], slot: SlotId) -> Option<SlotId> {
    copies[slot.index()].filter(|_| callee.shell.slots[slot.index()].size > 0)
}
