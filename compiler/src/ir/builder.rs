//! Appends instructions to a function, and does the clean-ups that need no analysis.
//!
//! Operations on integer constants are folded, and code that follows a jump is dropped up to the
//! next label. One builder serves a whole unit, so its buffers are allocated once.

use super::fold::Reduced;
use super::{
    Access, Address, Area, Asm, AsmId, AtomicOp, BinaryOp, Call, CallId, CallShape, Case, Cond,
    Conversion, Exposure, Extent, Function, Index, Inst, Label, MachineOp, Operand, Reach, Reg,
    RegSet, Slot, SlotId, Span, Special, Stored, Switch, SwitchId, SymbolId, Traits, Transfer,
    Type, UnaryOp, fold,
};
use crate::source::Loc;
use crate::target::{Features, Settings};

pub(crate) struct Builder {
    function: Function,
    /// The type of an address.
    word: Type,
    is_reachable: bool,
    /// For each label, whether anything jumps to it yet.
    is_targeted: Vec<bool>,
    /// The youngest slot that is still alive.
    top_slot: Option<SlotId>,
    /// The position at which the latest statement starts.
    statement: usize,
}

/// The slots that were alive at some point; see [`Builder::release_slots`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlotMark(Option<SlotId>);

impl Builder {
    pub(crate) fn new(word: Type) -> Self {
        Self {
            function: Function::default(),
            word,
            is_reachable: true,
            is_targeted: Vec::new(),
            top_slot: None,
            statement: usize::MAX,
        }
    }

    /// Takes the function built so far, and leaves the builder ready for the next.
    pub(crate) fn finish(&mut self, traits: Traits, features: Features, loc: Loc) -> Function {
        fn drain<T: Clone>(buffer: &mut Vec<T>) -> Vec<T> {
            let exact = buffer.clone();
            buffer.clear();
            exact
        }
        self.push(Inst::Unreachable);
        self.is_reachable = true;
        self.is_targeted.clear();
        (self.top_slot, self.statement) = (None, usize::MAX);
        let built = &mut self.function;
        Function {
            insts: drain(&mut built.insts),
            regs: drain(&mut built.regs),
            pairs: std::mem::take(&mut built.pairs),
            slots: drain(&mut built.slots),
            label_count: std::mem::take(&mut built.label_count),
            constants: drain(&mut built.constants),
            calls: drain(&mut built.calls),
            asms: std::mem::take(&mut built.asms),
            transfers: drain(&mut built.transfers),
            switches: std::mem::take(&mut built.switches),
            parameters: std::mem::take(&mut built.parameters),
            addressed_labels: std::mem::take(&mut built.addressed_labels),
            traits: std::mem::take(&mut built.traits) | traits,
            reserved: RegSet::EMPTY,
            result_bits: std::mem::take(&mut built.result_bits),
            features,
            settings: built.settings,
            canary: None,
            loc,
            outline: None,
            notes: drain(&mut built.notes),
            restricted: std::mem::take(&mut built.restricted),
        }
    }

    pub(crate) fn add_traits(&mut self, traits: Traits) {
        self.function.traits |= traits;
    }

    /// Gives the next function its settings.
    pub(crate) fn begin(&mut self, settings: Settings) {
        self.function.settings = settings;
    }

    pub(crate) fn set_result_bits(&mut self, bits: u8) {
        self.function.result_bits = bits;
    }

    pub(crate) fn word(&self) -> Type {
        self.word
    }

    /// Whether control can reach the next instruction.
    pub(crate) fn is_reachable(&self) -> bool {
        self.is_reachable
    }

    /// Appends an instruction that names no label.
    #[inline]
    pub(crate) fn push(&mut self, inst: Inst) {
        if self.is_reachable {
            self.is_reachable = inst.falls_through();
            self.function.insts.push(inst);
        }
    }

    /// Starts a statement. With debugging information, it has a `site`.
    #[inline]
    pub(crate) fn begin_statement(&mut self, site: Option<super::Site>) {
        if self.is_reachable {
            self.statement = self.function.insts.len();
            site.inspect(|&site| self.function.note(super::Note::Line(site)));
        }
    }

    #[inline]
    fn define(&mut self, ty: Type, inst: impl FnOnce(Reg) -> Inst) -> Operand {
        let dst = self.new_reg(ty);
        self.push(inst(dst));
        dst.into()
    }

    /// A register for [`Self::copy`] to assign, or to receive a parameter or a result.
    pub(crate) fn new_reg(&mut self, ty: Type) -> Reg {
        self.function.new_reg(ty)
    }

    /// Notes that two operands are the halves of one value, which belong in consecutive registers.
    pub(crate) fn pair_up(&mut self, high: Operand, low: Operand) {
        if let (Type::I32, Some(high), Some(low)) = (self.word, high.reg(), low.reg()) {
            self.function.pairs.push([high, low]);
        }
    }

    /// The integer `value`, cut to `ty`, or the float with these bits.
    #[inline]
    pub(crate) fn constant(&mut self, ty: Type, value: i64) -> Operand {
        self.function.constant(ty, value)
    }

    /// The operand's bits if it is a constant, sign-extended from the width of `ty`.
    #[inline]
    pub(crate) fn constant_value(&self, ty: Type, operand: Operand) -> Option<i64> {
        self.function.constant_value(ty, operand)
    }
}

/// Slots.
impl Builder {
    /// A slot that lives until an earlier mark is released.
    pub(crate) fn new_slot(&mut self, size: u64, align: u32) -> SlotId {
        let slot = self.add_slot(size, align, Area::Local { below: self.top_slot });
        self.top_slot = Some(slot);
        slot
    }

    /// The memory that the caller filled at a [`Place::Stack`] offset.
    pub(crate) fn incoming_slot(&mut self, offset: u32, size: u64) -> SlotId {
        self.add_slot(size, 1, Area::Incoming(offset))
    }

    fn add_slot(&mut self, size: u64, align: u32, area: Area) -> SlotId {
        self.function.slots.push(Slot {
            size,
            align,
            area,
            is_register: false,
            exposure: Exposure::None,
        });
        SlotId(self.function.slots.len() as u32 - 1)
    }

    /// Records that the slot's variable was declared `register`.
    pub(crate) fn prefer_register(&mut self, slot: SlotId) {
        self.function.slots[slot.index()].is_register = true;
        self.function.traits |= Traits::REGISTER_VARIABLES;
    }

    /// Every slot that is made from now on has at least this number.
    pub(crate) fn next_slot(&self) -> SlotId {
        SlotId(self.function.slots.len() as u32)
    }

    pub(crate) fn expose_slot(&mut self, slot: SlotId, exposure: Exposure) {
        let known = &mut self.function.slots[slot.index()].exposure;
        *known = exposure.max(*known);
    }

    pub(crate) fn mark_slots(&self) -> SlotMark {
        SlotMark(self.top_slot)
    }

    /// Lets later slots reuse the memory of those made since `mark`.
    pub(crate) fn release_slots(&mut self, mark: SlotMark) {
        if self.function.settings.reuses_stack {
            self.top_slot = mark.0;
        }
    }

    pub(crate) fn alloca(&mut self, size: Operand, align: u32) -> Operand {
        self.function.traits |= Traits::DYNAMIC_STACK;
        self.define(self.word, |dst| Inst::Alloca { dst, size, align })
    }

    pub(crate) fn special(&mut self, which: Special) -> Operand {
        self.function.traits |= match which {
            Special::StackPointer => Traits::DYNAMIC_STACK,
            Special::FrameAddress | Special::ReturnAddress => Traits::INSPECTS_FRAME,
            Special::ThreadPointer => Traits::empty(),
            Special::Exception => Traits::CALLS_RETURNS_TWICE,
        };
        self.define(self.word, |dst| Inst::Special { which, dst })
    }
}

/// Arithmetic.
impl Builder {
    pub(crate) fn copy(&mut self, dst: Reg, src: Operand) {
        let ty = self.function.regs[dst.index()];
        self.push(Inst::Copy { ty, dst, src });
    }

    pub(crate) fn unary(&mut self, op: UnaryOp, ty: Type, src: Operand) -> Operand {
        match self.constant_value(ty, src).and_then(|value| fold::unary(op, ty, value)) {
            Some(folded) => self.constant(ty, folded),
            None => self.define(ty, |dst| Inst::Unary { op, ty, dst, src }),
        }
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, ty: Type, lhs: Operand, rhs: Operand) -> Operand {
        if ty.is_integer() {
            match (self.constant_value(ty, lhs), op, self.constant_value(ty, rhs)) {
                (Some(left), _, Some(right)) => {
                    if let Some(folded) = fold::binary(op, ty, left, right) {
                        return self.constant(ty, folded);
                    }
                }
                (Some(_), _, None) if op.commutes() => return self.binary(op, ty, rhs, lhs),
                (None, _, Some(right)) => match fold::reduce(op, right) {
                    Some(Reduced::Lhs) => return lhs,
                    Some(Reduced::Zero) => return Operand::ZERO,
                    Some(Reduced::Cheaper(op, rhs)) => {
                        return self.binary_constant(op, ty, lhs, rhs);
                    }
                    None => {}
                },
                _ => {}
            }
        }
        self.define(ty, |dst| Inst::Binary { op, ty, dst, lhs, rhs })
    }

    pub(crate) fn binary_constant(
        &mut self,
        op: BinaryOp,
        ty: Type,
        lhs: Operand,
        rhs: i64,
    ) -> Operand {
        let rhs = self.constant(ty, rhs);
        self.binary(op, ty, lhs, rhs)
    }

    pub(crate) fn convert(
        &mut self,
        op: Conversion,
        from: Type,
        to: Type,
        src: Operand,
    ) -> Operand {
        match self.constant_value(from, src).and_then(|value| fold::convert(op, to, value)) {
            Some(folded) => self.constant(to, folded),
            None => self.define(to, |dst| Inst::Convert { op, from, to, dst, src }),
        }
    }

    pub(crate) fn compare(&mut self, cond: Cond, ty: Type, lhs: Operand, rhs: Operand) -> Operand {
        match self.decide(cond, ty, lhs, rhs) {
            Some(holds) => self.constant(Type::I32, holds.into()),
            None => self.define(Type::I32, |dst| Inst::Compare { cond, ty, dst, lhs, rhs }),
        }
    }

    pub(crate) fn machine(
        &mut self,
        ty: Type,
        op: MachineOp,
        immediate: u8,
        operands: [Operand; 3],
    ) -> Operand {
        self.define(ty, |dst| Inst::Machine { op, immediate, dst, operands })
    }

    fn decide(&self, cond: Cond, ty: Type, lhs: Operand, rhs: Operand) -> Option<bool> {
        let (left, right) = (self.constant_value(ty, lhs)?, self.constant_value(ty, rhs)?);
        ty.is_integer().then(|| fold::compare(cond, left, right))
    }
}

/// Memory.
impl Builder {
    pub(crate) fn load(
        &mut self,
        stored: impl Into<Stored>,
        access: Access,
        address: Address,
    ) -> Operand {
        let stored = stored.into();
        self.define(stored.ty(), |dst| Inst::Load { stored, access, dst, address })
    }

    pub(crate) fn store(
        &mut self,
        stored: impl Into<Stored>,
        access: Access,
        address: Address,
        src: Operand,
    ) {
        self.push(Inst::Store { stored: stored.into(), access, src, address });
    }

    /// `expected` matters to [`AtomicOp::CompareExchange`] alone.
    pub(crate) fn atomic(
        &mut self,
        op: AtomicOp,
        stored: Stored,
        pointer: Operand,
        value: Operand,
        expected: Operand,
    ) -> Operand {
        self.define(stored.ty(), |dst| Inst::Atomic { op, stored, dst, pointer, value, expected })
    }

    /// The address as a value.
    pub(crate) fn address_of(&mut self, address: Address) -> Operand {
        match address {
            Address { base, index: None, offset } if offset == 0 || base.is_constant() => {
                self.binary_constant(BinaryOp::Add, self.word, base, offset.into())
            }
            _ => {
                let ty = self.word;
                self.define(ty, |dst| Inst::AddressOf { ty, dst, address })
            }
        }
    }

    /// `address + bytes`.
    pub(crate) fn offset_address(&mut self, address: Address, bytes: i64) -> Address {
        let offset = bytes.wrapping_add(address.offset.into());
        if offset.unsigned_abs() < Address::MAX_OFFSET {
            return Address { offset: offset as i32, ..address };
        }
        let base = self.address_of(address);
        self.binary_constant(BinaryOp::Add, self.word, base, bytes).into()
    }

    /// `address + index * scale`, for a word-sized `index`.
    pub(crate) fn index_address(
        &mut self,
        address: Address,
        index: Operand,
        scale: i64,
    ) -> Address {
        if let Some(index) = self.constant_value(self.word, index) {
            return self.offset_address(address, index.wrapping_mul(scale));
        }
        let shift = if matches!(scale, 2 | 4 | 8) { scale.ilog2() } else { 0 };
        let index = self.binary_constant(BinaryOp::Mul, self.word, index, scale >> shift);
        let index = index.reg().unwrap_or_else(|| {
            let reg = self.new_reg(self.word);
            self.copy(reg, index);
            reg
        });
        let address = match address.index {
            None => address,
            Some(_) => {
                Address::at(self.address_of(Address { offset: 0, ..address }), address.offset)
            }
        };
        Address { index: Some(Index::new(index, shift)), ..address }
    }

    pub(crate) fn symbol_address(&mut self, symbol: SymbolId, reach: Reach) -> Operand {
        self.define(self.word, |dst| Inst::SymbolAddress { reach, dst, symbol })
    }
}

/// What only the optimiser can answer.
impl Builder {
    pub(crate) fn is_constant(&mut self, ty: Type, src: Operand) -> Operand {
        self.define(Type::I32, |dst| Inst::IsConstant { ty, dst, src })
    }

    pub(crate) fn object_size(&mut self, mode: u8, is_dynamic: bool, pointer: Operand) -> Operand {
        self.define(self.word, |dst| Inst::ObjectSize { mode, is_dynamic, dst, pointer })
    }

    pub(crate) fn extent(&mut self, of: Extent, pointer: Operand, size: Operand) -> Operand {
        self.define(self.word, |dst| Inst::Extent { of, dst, pointer, size })
    }
}

/// Control flow.
impl Builder {
    pub(crate) fn new_label(&mut self) -> Label {
        self.is_targeted.push(false);
        self.function.new_label()
    }

    /// Whether anything jumps to `label` yet.
    pub(crate) fn is_targeted(&self, label: Label) -> bool {
        self.is_targeted[label.index()]
    }

    /// Places a label that later instructions may jump to.
    pub(crate) fn place(&mut self, label: Label) {
        // An unoptimised jump that is a statement of its own stays, so that a debugger can stop at it.
        if self.function.insts.last() == Some(&Inst::Jump(label))
            && (self.function.settings.optimizes() || self.statement != self.len() - 1)
        {
            self.function.insts.pop();
        }
        self.is_reachable = true;
        self.push(Inst::Label(label));
    }

    /// Places a label that only earlier instructions jump to. If none does, it revives no dead code.
    pub(crate) fn join(&mut self, label: Label) {
        if self.is_targeted[label.index()] {
            self.place(label);
        }
    }

    fn push_jump(&mut self, inst: Inst) {
        if self.is_reachable {
            self.function.for_each_target(&inst, |label| self.is_targeted[label.index()] = true);
            self.push(inst);
        }
    }

    pub(crate) fn jump(&mut self, target: Label) {
        self.push_jump(Inst::Jump(target));
    }

    /// Jumps to `target` if the test holds, else goes on.
    pub(crate) fn branch(
        &mut self,
        cond: Cond,
        ty: Type,
        lhs: Operand,
        rhs: Operand,
        target: Label,
    ) {
        match self.decide(cond, ty, lhs, rhs) {
            Some(true) => self.jump(target),
            Some(false) => {}
            None => self.push_jump(Inst::Branch { cond, ty, lhs, rhs, target }),
        }
    }

    /// Jumps by `value`. The cases are disjoint and come in any order; the bounds are the bits of
    /// numbers of type `ty`, signed or unsigned.
    pub(crate) fn switch(
        &mut self,
        ty: Type,
        value: Operand,
        mut cases: Vec<Case>,
        default: Label,
    ) {
        let (min, max) = (-1 << (ty.bits() - 1), !(-1 << (ty.bits() - 1)));
        for index in 0..cases.len() {
            let case = &mut cases[index];
            (case.low, case.high) = (fold::wrap(ty, case.low), fold::wrap(ty, case.high));
            // An unsigned range that spans the sign bit is two signed ones.
            if case.low > case.high {
                let negative = Case { low: min, ..*case };
                case.high = max;
                cases.push(negative);
            }
        }
        cases.sort_unstable_by_key(|case| case.low);
        let switch = Switch { cases, default };
        if let Some(value) = self.constant_value(ty, value) {
            return self.jump(switch.target_for(value));
        }
        self.function.switches.push(switch);
        let switch = SwitchId(self.function.switches.len() as u32 - 1);
        self.push_jump(Inst::Switch { ty, value, switch });
    }

    /// Makes `label` a target of indirect jumps, and `symbol`, if given, a name for its address.
    pub(crate) fn expose_label(&mut self, label: Label, symbol: Option<SymbolId>) {
        self.is_targeted[label.index()] = true;
        self.function.addressed_labels.push((label, symbol));
    }

    /// Places a landing pad, and gives the exception that it is entered with.
    pub(crate) fn land(&mut self, pad: Label) -> Operand {
        self.expose_label(pad, None);
        self.place(pad);
        self.special(Special::Exception)
    }

    pub(crate) fn label_address(&mut self, label: Label) -> Operand {
        self.expose_label(label, None);
        self.define(self.word, |dst| Inst::LabelAddress { dst, label })
    }

    /// Says which registers receive the parameters.
    pub(crate) fn set_parameters(&mut self, parameters: &[Transfer]) {
        self.function.parameters = self.function.add_transfers(parameters);
    }

    /// Says that a parameter is a `restrict` pointer.
    pub(crate) fn restrict(&mut self, parameter: Operand) {
        self.function.restricted.extend(parameter.reg());
    }

    /// Each result's value is a register from [`Self::new_reg`].
    pub(crate) fn call(
        &mut self,
        callee: Operand,
        arguments: &[Transfer],
        results: &[Transfer],
        shape: CallShape,
    ) {
        if !self.is_reachable {
            return;
        }
        if shape.returns_twice {
            self.function.traits |= Traits::CALLS_RETURNS_TWICE;
        }
        let shape = CallShape { top_slot: self.top_slot, ..shape };
        let arguments = self.function.add_transfers(arguments);
        let results = self.function.add_transfers(results);
        self.function.calls.push(Call { callee, arguments, results, shape });
        self.push(Inst::Call(CallId(self.function.calls.len() as u32 - 1)));
    }

    /// The span of transfers for an [`Asm`].
    pub(crate) fn add_transfers(&mut self, transfers: &[Transfer]) -> Span {
        self.function.add_transfers(transfers)
    }

    pub(crate) fn asm(&mut self, asm: Asm) {
        self.function.asms.push(asm);
        self.push_jump(Inst::Asm(AsmId(self.function.asms.len() as u32 - 1)));
    }

    pub(crate) fn ret(&mut self, results: &[Transfer]) {
        let results = self.function.add_transfers(results);
        self.push(Inst::Return(results));
    }
}

/// The state of a reachable builder, to return to.
pub(crate) struct Checkpoint {
    insts: usize,
    notes: usize,
    calls: usize,
    switches: usize,
    addressed_labels: usize,
    traits: Traits,
}

/// Trial runs.
impl Builder {
    /// The number of instructions so far.
    pub(crate) fn len(&self) -> usize {
        self.function.insts.len()
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        let Function { insts, calls, switches, addressed_labels, traits, .. } = &self.function;
        Checkpoint {
            insts: insts.len(),
            notes: self.function.notes.len(),
            calls: calls.len(),
            switches: switches.len(),
            addressed_labels: addressed_labels.len(),
            traits: *traits,
        }
    }

    pub(crate) fn since(&self, checkpoint: &Checkpoint) -> &[Inst] {
        &self.function.insts[checkpoint.insts..]
    }

    /// Whether a conditional jump has been added since `checkpoint`.
    pub(crate) fn has_branched_since(&self, checkpoint: &Checkpoint) -> bool {
        let added = self.function.insts.get(checkpoint.insts..).unwrap_or_default();
        added.iter().rev().any(|inst| matches!(inst, Inst::Branch { .. }))
    }

    /// Forgets the code that was added since `checkpoint`.
    pub(crate) fn roll_back(&mut self, checkpoint: Checkpoint) {
        self.function.insts.truncate(checkpoint.insts);
        self.function.notes.truncate(checkpoint.notes);
        self.function.calls.truncate(checkpoint.calls);
        self.function.switches.truncate(checkpoint.switches);
        self.function.addressed_labels.truncate(checkpoint.addressed_labels);
        self.function.traits = checkpoint.traits;
        self.is_reachable = true;
    }
}
