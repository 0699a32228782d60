//! A function: its instructions and the tables that they refer to.

use std::ops::Range;

use super::{
    Asm, AsmId, CallId, ConstantId, Inst, Label, Operand, PhysReg, Reg, RegSet, SlotId, SwitchId,
};
use super::{Framing, SymbolId, Type, Value};
use crate::source::Loc;
use crate::target::{Features, Settings, Target, Trait};

#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    pub(crate) insts: Vec<Inst>,
    /// The type of each register.
    pub(crate) regs: Vec<Type>,
    /// The high and the low half of each 64-bit value, on a target that has no `I64`.
    pub(crate) pairs: Vec<[Reg; 2]>,
    pub(crate) slots: Vec<Slot>,
    pub(crate) label_count: u32,
    pub(crate) constants: Vec<i64>,
    pub(crate) calls: Vec<Call>,
    pub(crate) asms: Vec<Asm>,
    pub(crate) transfers: Vec<Transfer>,
    pub(crate) switches: Vec<Switch>,
    /// The transfers whose registers are set on entry.
    pub(crate) parameters: Span,
    /// The labels whose address is taken, each with the symbol by which static data names it.
    pub(crate) addressed_labels: Vec<(Label, Option<SymbolId>)>,
    pub(crate) traits: Traits,
    /// The registers of global variables, which are neither allocated nor saved.
    pub(crate) reserved: RegSet,
    /// The width of a result that is an integer of less than 32 bits, else 0.
    pub(crate) result_bits: u8,
    /// The processor features that its code may use.
    pub(crate) features: Features,
    pub(crate) settings: Settings,
    /// Present if the settings may ask for a canary.
    pub(crate) canary: Option<Canary>,
    /// Where the function is defined.
    pub(crate) loc: Loc,
    /// Present only with debug information.
    pub(crate) outline: Option<Box<super::Outline>>,
    /// What a debugger is told, by the position of the instruction that it comes before. It holds on
    /// the way from the instruction before that, so a jump to a label passes those before the label.
    pub(crate) notes: Vec<(u32, super::Note)>,
    /// The registers that receive `restrict` parameters.
    pub(crate) restricted: Vec<Reg>,
}

bitflags::bitflags! {
    /// What the passes must know about a function as a whole.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Traits: u16 {
        /// Calls may be replaced by this body: no other module can interpose it, and nothing forbids it.
        const INLINABLE = 1;
        /// Declared `inline`.
        const INLINE_HINT = 1 << 1;
        /// Reads its own incoming arguments by address.
        const VARIADIC = 1 << 2;
        /// Calls `setjmp` or the like, or has landing pads: control comes in where the passes do not see it.
        const CALLS_RETURNS_TWICE = 1 << 3;
        /// Moves the stack pointer while it runs.
        const DYNAMIC_STACK = 1 << 4;
        /// Looks at its own frame.
        const INSPECTS_FRAME = 1 << 5;
        /// Has a canary, so its slots lie in the order of their [`Exposure`].
        const GUARDS_STACK = 1 << 6;
        /// Is not optimised, but has a slot that [is a register](Slot::is_register).
        const REGISTER_VARIABLES = 1 << 7;
        /// Its frame holds every register that a call preserves, whether it changes that or not.
        const SAVES_ALL = 1 << 8;
        /// Is reached only by calls that the processor does not track, so its start needs no mark.
        const UNTRACKED = 1 << 9;
        const ALWAYS_INLINE = 1 << 10;
        /// Has the attribute `cold`.
        const COLD = 1 << 11;
        /// Has the attribute `flatten`.
        const FLATTENS = 1 << 12;
        /// The linker and the loader have no other definition to choose, and the source does not
        /// forbid drawing conclusions from this one.
        const FINAL = 1 << 13;
        /// Has a computed `goto`. Only optimised functions are told so.
        const COMPUTES_JUMPS = 1 << 14;
    }
}

/// The parts of the C library that a stack protector works with.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Canary {
    pub(crate) secret: Secret,
    /// The function that ends the program.
    pub(crate) failure: SymbolId,
}

/// Where the value of a canary is kept.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Secret {
    /// This far from the thread pointer.
    OfThread(i32),
    Global(SymbolId),
}

/// A run of [`Function::transfers`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Memory in the frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub(crate) size: u64,
    pub(crate) align: u32,
    pub(crate) area: Area,
    /// The variable was declared `register`, so even unoptimised code may keep it in one.
    pub(crate) is_register: bool,
    /// Filled in only for a stack protector.
    pub(crate) exposure: Exposure,
}

/// How likely a slot is to be overrun. In a guarded frame the likelier ones lie higher, so that an
/// overrun meets the canary before it meets a variable that is less exposed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exposure {
    #[default]
    None,
    /// Its address is taken.
    Addressed,
    /// It is or holds an array.
    Array,
    /// It is or holds an array of characters that is shorter than `--param=ssp-buffer-size`.
    SmallBuffer,
    Buffer,
    Canary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Area {
    /// A local, which lies on top of the youngest slot that was alive when it was made. Slots with
    /// the same one below them are never alive together, and share memory.
    Local { below: Option<SlotId> },
    /// What the caller passed at this [`Place::Stack`] offset.
    Incoming(u32),
}

/// Where a calling convention puts a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Reg(PhysReg),
    /// `st0` or `st1`, for an `F80` result.
    X87(u8),
    /// This far above the stack pointer as it is just before the call.
    Stack(u32),
    /// An argument's value is the address of `size` bytes, which are copied to the stack.
    StackBytes {
        offset: u32,
        size: u32,
    },
    /// Wherever the code generator finds best for an operand of an `asm`.
    InText,
}

/// A value that crosses a call. On the receiving side, `value` is a register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub(crate) ty: Type,
    pub(crate) place: Place,
    pub(crate) value: Operand,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Call {
    /// Any symbol can be called by name, wherever it is defined.
    pub(crate) callee: Operand,
    pub(crate) arguments: Span,
    pub(crate) results: Span,
    pub(crate) shape: CallShape,
}

/// What a call needs besides its operands.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CallShape {
    /// The end of the last argument or result on the stack.
    pub(crate) stack_size: u32,
    /// The alignment that the stack arguments need, if that is more than usual.
    pub(crate) stack_align: u32,
    /// For a callee that preserves no register: the offset, within `stack_size`, at which the
    /// caller keeps those that the target's usual convention preserves.
    pub(crate) shelter: Option<u32>,
    pub(crate) is_variadic: bool,
    /// Where the unwinder enters the function if an exception leaves the callee.
    pub(crate) landing: Option<Label>,
    /// The callee is `setjmp`, `vfork` or the like.
    pub(crate) returns_twice: bool,
    /// The linker may choose another definition of the callee than this unit's.
    pub(crate) is_weak: bool,
    /// A callee that is called by name is found in the global offset table, not through a stub.
    pub(crate) avoids_plt: bool,
    /// The processor is not to check that the callee is marked as a branch target.
    pub(crate) is_untracked: bool,
    /// The front end's number for a call that it wants to hear of if it stays in the code.
    pub(crate) watch: Option<u32>,
    /// A callee that is called by name is in this module, or has a stub that needs no register set up.
    pub(crate) is_near: bool,
    /// The callee returns in this function's stead. Only the optimiser sets this, and only where
    /// [`Function::can_jump_to`] allows it, the function does nothing after the call but return the
    /// results in their places, and the callee can reach no slot. A slot's address may still be the
    /// value of a [`Place::StackBytes`].
    pub(crate) is_tail: bool,
    /// The source insists on a tail call. A return of its results, as they are, comes right after it.
    pub(crate) must_be_tail: bool,
    pub(crate) promises: Promises,
    /// The callee is the C library's, and the call has the arguments of its prototype. It may lack
    /// the result.
    pub(crate) library: Option<super::Library>,
    /// The youngest slot that is alive during the call.
    pub(crate) top_slot: Option<SlotId>,
}

bitflags::bitflags! {
    /// What is known of a callee, from its declaration, its name or its body.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Promises: u8 {
        /// It changes no memory that the caller can see.
        const NO_WRITES = 1;
        /// Nor does it read any that can change.
        const NO_READS = 1 << 1;
        /// It returns, and has no effect but on memory. With `NO_WRITES`, an unused call is dead code.
        const RETURNS = 1 << 2;
        /// Its result points to memory that nothing else points to.
        const ALLOCATES = 1 << 3;
        /// It is rarely called.
        const COLD = 1 << 4;
        const NEVER_RETURNS = 1 << 5;
        /// What the attributes of these names promise.
        const PURE = Self::NO_WRITES.bits() | Self::RETURNS.bits();
        const CONST = Self::PURE.bits() | Self::NO_READS.bits();
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Switch {
    /// Sorted by value, and disjoint.
    pub(crate) cases: Vec<Case>,
    pub(crate) default: Label,
}

impl Switch {
    pub(crate) fn targets_mut(&mut self) -> impl Iterator<Item = &mut Label> {
        self.cases.iter_mut().map(|case| &mut case.target).chain([&mut self.default])
    }

    pub(crate) fn target_for(&self, value: i64) -> Label {
        let first = self.cases.partition_point(|case| case.high < value);
        let case = self.cases.get(first).filter(|case| case.low <= value);
        case.map_or(self.default, |case| case.target)
    }
}

/// The values from `low` to `high`, which are compared as signed numbers of the switch's type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub(crate) low: i64,
    pub(crate) high: i64,
    pub(crate) target: Label,
}

impl Function {
    /// A function with the same frame and settings, and no instructions yet.
    pub(crate) fn without_code(&self) -> Self {
        let Self { traits, reserved, features, settings, canary, loc, .. } = *self;
        let (slots, addressed_labels) = (self.slots.clone(), self.addressed_labels.clone());
        let label_count = if addressed_labels.is_empty() { 0 } else { self.label_count };
        let outline = self.outline.clone();
        Self {
            slots,
            label_count,
            addressed_labels,
            traits,
            reserved,
            features,
            settings,
            canary,
            loc,
            outline,
            ..Self::default()
        }
    }

    /// Replaces each instruction by what `each` appends for it. Its notes come before all of that.
    pub(crate) fn expand(&mut self, mut each: impl FnMut(&mut Self, usize, Inst)) {
        let mut notes = std::mem::take(&mut self.notes).into_iter().peekable();
        for (position, inst) in std::mem::take(&mut self.insts).into_iter().enumerate() {
            while let Some((_, note)) = notes.next_if(|note| note.0 as usize <= position) {
                self.note(note);
            }
            each(self, position, inst);
        }
    }

    /// Adds a note after the last instruction.
    pub(crate) fn note(&mut self, note: super::Note) {
        self.notes.push((self.insts.len() as u32, note));
    }

    pub(crate) fn new_reg(&mut self, ty: Type) -> Reg {
        self.regs.push(ty);
        Reg(self.regs.len() as u32 - 1)
    }

    pub(crate) fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    /// The integer `value`, cut to `ty`, or the float with these bits.
    #[inline]
    pub(crate) fn constant(&mut self, ty: Type, value: i64) -> Operand {
        let value = super::fold::wrap(ty, value);
        Operand::small(value).unwrap_or_else(|| {
            self.constants.push(value);
            ConstantId(self.constants.len() as u32 - 1).into()
        })
    }

    /// The operand's bits if it is a constant, sign-extended from the width of `ty`.
    #[inline]
    pub(crate) fn constant_value(&self, ty: Type, operand: Operand) -> Option<i64> {
        match operand.value() {
            Value::Small(value) => Some(value.into()),
            Value::Large(id) => Some(super::fold::wrap(ty, self.constants[id.index()])),
            _ => None,
        }
    }

    /// Whether any value takes more than 16 bytes of a register.
    #[inline]
    pub(crate) fn has_wide_vectors(&self) -> bool {
        self.features.contains(Features::AVX) && self.regs.iter().any(|ty| ty.is_wide_vector())
    }

    /// The place that the epilogue counts as, if that is not the last statement.
    pub(crate) fn exit_site(&self) -> Option<super::Site> {
        self.outline.as_ref()?.exit
    }

    pub(crate) fn call(&self, id: CallId) -> &Call {
        &self.calls[id.index()]
    }

    pub(crate) fn asm(&self, id: AsmId) -> &Asm {
        &self.asms[id.index()]
    }

    /// Whether the target can make `call` a [tail call](CallShape::is_tail) of this function.
    pub(crate) fn can_jump_to(&self, call: &Call, target: &Target) -> bool {
        let shape = &call.shape;
        // Without its stub, the callee must be bound when the module is loaded.
        let needs_stub = target.has(Trait::STUBS_NEED_REGISTER)
            && call.callee.symbol().is_some()
            && !(shape.is_near || shape.avoids_plt || shape.must_be_tail);
        let is_in_register = |it: &Transfer| matches!(it.place, Place::Reg(_) | Place::X87(_));
        let stack_end = self.stack_end(call.arguments);
        let word = u32::from(target.pointer_size);
        !(needs_stub || shape.is_untracked || shape.returns_twice)
            && shape.shelter.is_none()
            && shape.landing.is_none()
            && self.transfers(call.results).iter().all(is_in_register)
            && (stack_end == 0
                || shape.stack_align <= Target::MAX_ALIGN
                    && stack_end <= self.incoming_end().next_multiple_of(word))
    }

    /// How far the parameters are known to reach on the stack.
    fn incoming_end(&self) -> u32 {
        let ends = self.slots.iter().map(|slot| match slot.area {
            Area::Incoming(offset) if slot.size > 0 => offset + slot.size as u32,
            _ => 0,
        });
        ends.fold(self.stack_end(self.parameters), u32::max)
    }

    fn stack_end(&self, span: Span) -> u32 {
        let ends = self.transfers(span).iter().map(|it| match it.place {
            Place::Stack(offset) => offset + it.ty.size(),
            Place::StackBytes { offset, size } => offset + size,
            _ => 0,
        });
        ends.max().unwrap_or(0)
    }

    /// Whether a return is at `position`, which no tail call just before it has made needless.
    pub(crate) fn returns_at(&self, position: usize) -> bool {
        match self.insts[..=position] {
            [.., Inst::Call(id), Inst::Return(_)] => !self.call(id).shape.is_tail,
            [.., last] => matches!(last, Inst::Return(_)),
            [] => false,
        }
    }

    /// The position of the last instruction that [returns](Self::returns_at) through the epilogue.
    pub(crate) fn last_return(&self) -> Option<usize> {
        let (is_wrapped, mut last) = (self.starts_without_frame(), None);
        for (position, inst) in self.insts.iter().enumerate().rev() {
            match inst {
                Inst::Return(_) if last.is_none() && self.returns_at(position) => {
                    last = Some(position);
                    if !is_wrapped {
                        break;
                    }
                }
                Inst::Frame(Framing::Absent) => last = None,
                Inst::Frame(_) if last.is_some() => break,
                _ => {}
            }
        }
        last
    }

    pub(crate) fn starts_without_frame(&self) -> bool {
        self.insts.first() == Some(&Inst::Frame(Framing::Absent))
    }

    pub(crate) fn has_code_after(&self, position: usize) -> bool {
        !matches!(self.insts[position + 1..], [] | [Inst::Unreachable])
    }

    /// Whether something that the function runs may return into it, as an `asm` may.
    pub(crate) fn makes_calls(&self) -> bool {
        self.insts.iter().any(|inst| match *inst {
            Inst::Call(id) => !self.call(id).shape.is_tail,
            _ => matches!(inst, Inst::Asm(_)),
        })
    }

    /// The [`CallShape::watch`] of each call that has one and is still made.
    pub(crate) fn watched_calls(&self) -> Vec<u32> {
        if self.calls.iter().all(|call| call.shape.watch.is_none()) {
            return Vec::new();
        }
        let watch = |inst: &Inst| match *inst {
            Inst::Call(id) => self.call(id).shape.watch,
            _ => None,
        };
        self.insts.iter().filter_map(watch).collect()
    }

    pub(crate) fn switch(&self, id: SwitchId) -> &Switch {
        &self.switches[id.index()]
    }

    pub(crate) fn transfers(&self, span: Span) -> &[Transfer] {
        &self.transfers[span.range()]
    }

    pub(crate) fn add_transfers(&mut self, transfers: &[Transfer]) -> Span {
        let start = self.transfers.len() as u32;
        self.transfers.extend_from_slice(transfers);
        Span { start, end: self.transfers.len() as u32 }
    }

    /// The transfers that `inst` reads and those that it writes.
    #[inline]
    pub(crate) fn transfers_of(&self, inst: &Inst) -> (Span, Span) {
        match *inst {
            Inst::Call(id) => (self.call(id).arguments, self.call(id).results),
            Inst::Asm(id) => (self.asm(id).inputs, self.asm(id).outputs),
            Inst::Return(results) => (results, Span::default()),
            _ => Default::default(),
        }
    }

    /// Visits everything that `inst` reads, the parts of an address included.
    #[inline]
    pub(crate) fn for_each_input(&self, inst: &Inst, mut visit: impl FnMut(Operand)) {
        let mut copy = *inst;
        copy.for_each_operand_mut(|operand| visit(*operand));
        if let Some(address) = copy.address_mut() {
            visit(address.base);
            address.index.inspect(|index| visit(index.reg().into()));
            return;
        }
        match *inst {
            Inst::CopyIf { dst, .. } => visit(dst.into()),
            Inst::Call(id) => visit(self.call(id).callee),
            _ => {}
        }
        for input in self.transfers(self.transfers_of(inst).0) {
            visit(input.value);
        }
    }

    /// Visits the registers that `inst` reads.
    #[inline]
    pub(crate) fn for_each_use(&self, inst: &Inst, mut visit: impl FnMut(Reg)) {
        self.for_each_input(inst, |operand| operand.reg().map_or((), &mut visit));
    }

    /// Lets `update` change the registers that `inst` reads, apart from one that it also writes.
    #[inline]
    pub(crate) fn for_each_use_mut(&mut self, inst: &mut Inst, mut update: impl FnMut(&mut Reg)) {
        inst.for_each_operand_mut(|operand| operand.update_reg(&mut update));
        if let Some(address) = inst.address_mut() {
            address.base.update_reg(&mut update);
            address.index = address.index.map(|index| {
                let mut reg = index.reg();
                update(&mut reg);
                super::Index::new(reg, index.shift())
            });
            return;
        }
        if let Inst::Call(id) = *inst {
            self.calls[id.index()].callee.update_reg(&mut update);
        }
        let inputs = self.transfers_of(inst).0.range();
        self.transfers[inputs].iter_mut().for_each(|input| input.value.update_reg(&mut update));
    }

    /// Visits the registers that `inst` writes.
    #[inline]
    pub(crate) fn for_each_def(&self, inst: &Inst, mut visit: impl FnMut(Reg)) {
        match inst.dst() {
            Some(dst) => visit(dst),
            None if let Inst::MulWide { low, high, .. } = *inst => {
                [low, high].into_iter().for_each(visit)
            }
            None => self.received(self.transfers_of(inst).1).for_each(visit),
        }
    }

    /// The registers that receive parameters or results.
    #[inline]
    pub(crate) fn received(&self, span: Span) -> impl Iterator<Item = Reg> {
        self.transfers(span).iter().filter_map(|transfer| transfer.value.reg())
    }

    /// Visits the labels that `inst` may jump to.
    #[inline]
    pub(crate) fn for_each_target(&self, inst: &Inst, mut visit: impl FnMut(Label)) {
        match *inst {
            Inst::Jump(target) | Inst::Branch { target, .. } => visit(target),
            Inst::Switch { switch, .. } => {
                let switch = self.switch(switch);
                switch.cases.iter().for_each(|case| visit(case.target));
                visit(switch.default);
            }
            Inst::Asm(id) => self.asm(id).labels.iter().copied().for_each(visit),
            Inst::IndirectJump { .. } => {
                self.addressed_labels.iter().for_each(|&(label, _)| visit(label));
            }
            _ => {}
        }
    }
}
