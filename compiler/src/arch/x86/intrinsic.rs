//! Emits an `Inst::Machine`, going by the operands of its form in the tables.
//!
//! Masks live in general registers, and visit a mask register only for one instruction.

use rcc_isa::x86_64::dynamic::intrinsic::{CType, Intrinsic, Kin, Unselected};
use rcc_isa::x86_64::dynamic::{self, Access, Embedded, Form, Instruction, Modifiers};
use rcc_isa::x86_64::dynamic::{OperandKind, OperandSpec, RegClass, Space};
use rcc_isa::x86_64::regs::{K1, K2, K3, XMM0};
use rcc_isa::x86_64::{Cond, Gpr, Kreg, Mem, Rounding, Size, Xmm};
use smallvec::SmallVec;

use super::Emitter;
use super::condition::Outcome;
use super::machine::{ADDRESS, FLOAT_VALUE, SECOND_FLOAT, UPPER_FLOAT, VALUE, gpr, phys, xmm};
use super::machine::{FLOAT_SCRATCH, SCRATCH};
use super::operation::{Operation, type_of};
use super::vector::{is_upper, register};
use crate::ir::{Function, MachineOp, Operand, PhysReg, Reg, RegSet, Type};
use crate::regalloc::{Constraints, Home, Needs};
use crate::target::Features;

pub(super) const WRITE_MASK: Kreg = K1;
const FIRST_FLOAT: PhysReg = PhysReg::float(0);

/// A value that the instruction reads.
#[derive(Clone, Copy)]
pub(super) struct Input {
    pub(super) value: Operand,
    pub(super) ty: Type,
    is_pointer: bool,
}

/// An intrinsic with its form and its inputs.
pub(super) struct Selection {
    pub(super) intrinsic: Intrinsic,
    pub(super) form: Form,
    pub(super) inputs: [Input; 3],
    is_embedded: bool,
}

impl Selection {
    /// `None` for [`Operation::SetMask`].
    pub(super) fn new(function: &Function, op: MachineOp, operands: [Operand; 3]) -> Option<Self> {
        let (intrinsic, is_embedded) = match Operation::numbered(op.number()) {
            Operation::Plain(intrinsic) => (intrinsic, false),
            Operation::Embedded(intrinsic) => (intrinsic, true),
            Operation::SetMask => return None,
        };
        let inputs = std::array::from_fn(|index| {
            let value = operands[index];
            let declared = intrinsic.inputs()[index].map(|it| intrinsic.parameters()[it as usize]);
            let ty = match value.reg() {
                Some(reg) => function.regs[reg.index()],
                None => declared.map_or(Type::V128, type_of),
            };
            Input { value, ty, is_pointer: declared == Some(CType::Pointer) }
        });
        // Code with AVX avoids the legacy forms, since mixing the two is slow.
        let has_avx = function.features.contains(Features::AVX);
        let form = if has_avx { intrinsic.avx_form() } else { intrinsic.form() };
        Some(Self { intrinsic, form, inputs, is_embedded })
    }

    fn kinds(&self) -> impl Iterator<Item = OperandKind> + use<> {
        self.form.operands().iter().map(|spec| spec.kind)
    }

    fn has_vector_index(&self) -> bool {
        self.kinds().any(|kind| matches!(kind, OperandKind::Vsib(..)))
    }

    /// Whether the first operand receives the result.
    fn has_destination(&self) -> bool {
        let is_written =
            |spec: &OperandSpec| matches!(spec.access, Access::Write | Access::ReadWrite);
        self.intrinsic.result() != CType::Void
            && self.form.operands().first().is_some_and(is_written)
    }

    fn is_merging(&self) -> bool {
        matches!(self.intrinsic.mask(), Some((_, Unselected::FirstInput)))
    }

    fn is(&self, kin: Kin) -> bool {
        self.intrinsic.kin() == Some(kin)
    }

    /// Whether it needs `xmm0`, as an operand or as a third scratch register.
    fn takes_first_float(&self) -> bool {
        let is_vector = |input: &Input| !input.ty.is_integer();
        let has_three_vectors =
            self.intrinsic.inputs()[2].is_some() && self.inputs.iter().all(is_vector);
        let can_read_memory = !self.is_embedded
            && self.inputs.iter().all(|input| input.value.reg().is_some())
            && self.kinds().skip(1).any(|kind| matches!(kind, OperandKind::RegMem(..)));
        self.kinds().any(|kind| matches!(kind, OperandKind::Fixed(..)))
            || self.has_vector_index() && self.form.space() == Space::Vex
            || has_three_vectors && !can_read_memory
            || matches!(self.intrinsic.result(), CType::Vector(..)) && !self.has_destination()
    }

    /// The width of the one scalar input, if the result is a vector that starts with it.
    pub(super) fn scalar_bits(&self) -> Option<u32> {
        let [CType::Signed(bits) | CType::Float(bits)] = *self.intrinsic.parameters() else {
            return None;
        };
        (self.is(Kin::Copies) || self.is(Kin::Low)).then_some(bits.into())
    }

    /// Whether the instruction reads at most `bits` of `vector`, its last input, and can take them from memory.
    pub(super) fn reads_only(&self, vector: Operand, bits: u32) -> bool {
        let inputs = &self.inputs[..self.intrinsic.inputs().iter().flatten().count()];
        let is_narrow = |kind| match kind {
            OperandKind::RegMem(RegClass::Xmm, read) => u32::from(read) <= bits,
            _ => false,
        };
        // An immediate would come last, and might choose among the lanes of a register.
        self.kinds().last().is_some_and(is_narrow)
            && inputs.last().is_some_and(|last| last.value == vector)
            && inputs.iter().all(|input| !input.ty.is_integer())
            && !self.is_embedded
    }

    /// Whether the instruction can read `loaded` from memory whose address is a multiple of `align`.
    pub(super) fn folds(&self, loaded: Operand, align: u32) -> bool {
        let read = self.form.operands().iter().filter(|spec| {
            spec.access != Access::Write && !matches!(spec.kind, OperandKind::Imm(..))
        });
        let mut inputs = self.inputs.iter().skip(self.is_merging().into()).zip(read);
        let is_its_place = |(input, spec): (&Input, &OperandSpec)| {
            input.value == loaded
                && matches!(spec.kind, OperandKind::RegMem(_, bits) if u32::from(bits) == input.ty.bits())
        };
        // A legacy form faults unless a whole vector is aligned. Another integer could take the
        // scratch register that the address is in.
        let suits = |input: &Input| match input.value == loaded {
            true => self.form.space() != Space::Legacy || !input.ty.is_vector() || align >= 16,
            false => !input.ty.is_integer(),
        };
        !self.is_embedded
            && self.inputs.iter().all(suits)
            && (inputs.any(is_its_place) || self.is(Kin::Commutes))
    }
}

pub(super) fn constraints(
    function: &Function,
    op: MachineOp,
    operands: [Operand; 3],
) -> Constraints {
    let Some(selection) = Selection::new(function, op, operands) else {
        return Constraints::default();
    };
    let effects = selection.form.effects();
    let implicit = effects.registers_read | effects.registers_written;
    let implicit = (0..16).filter(|number| implicit >> number & 1 != 0).map(PhysReg::general);
    let mut clobbers = implicit.fold(RegSet::EMPTY, RegSet::with);
    if selection.form.operands().is_empty() && selection.form.space() == Space::Vex {
        // Only the instructions that clear every vector register look like this.
        clobbers = RegSet::range(FIRST_FLOAT, PhysReg::float(15));
    } else if selection.takes_first_float() {
        clobbers = clobbers.with(FIRST_FLOAT);
    }
    Constraints { clobbers, ..Constraints::default() }
}

/// An instruction whose operands are all in registers that it can name needs no others.
pub(super) fn needs(function: &Function, op: MachineOp, dst: Reg, operands: [Operand; 3]) -> Needs {
    let mut needs = Needs { scratch: SCRATCH, ..Needs::default() };
    let Some(selection) = Selection::new(function, op, operands) else {
        return if operands[0].reg().is_some() { Needs::default() } else { needs };
    };
    let (form, intrinsic) = (selection.form, selection.intrinsic);
    if selection.is(Kin::Copies) {
        let is_narrow = function.regs[dst.index()] != Type::V512;
        needs.overwrites[0] = operands[0].reg();
        return Needs { scratch: if is_narrow { RegSet::EMPTY } else { FLOAT_SCRATCH }, ..needs };
    }
    if selection.has_vector_index() {
        return needs;
    }
    let mut inputs = &selection.inputs[..intrinsic.inputs().iter().flatten().count()];
    if form.effects().registers_read == 0 && !selection.takes_first_float() {
        let scratch_for = |it: &Input| match it.value.reg() {
            Some(_) if it.ty != Type::V512 || form.space() == Space::Evex => RegSet::EMPTY,
            _ if it.ty.is_integer() => SCRATCH,
            _ => FLOAT_SCRATCH,
        };
        needs.scratch = inputs.iter().map(scratch_for).fold(RegSet::EMPTY, RegSet::union);
    }
    let mut specs = form.operands();
    if selection.has_destination() {
        if specs[0].access == Access::ReadWrite || selection.is_merging() {
            let can_exchange = form.space() == Space::Legacy && selection.is(Kin::Commutes)
                || matches!(intrinsic.kin(), Some(Kin::Accumulates(_)));
            let other =
                |index: usize| operands[index].reg().filter(|_| operands[index] != operands[0]);
            needs.overwrites = [operands[0].reg(), other(1).filter(|_| can_exchange)];
            needs.apart = [other(1).filter(|_| !can_exchange), other(2)];
            inputs = &inputs[1..];
        }
        specs = &specs[1..];
    }
    let specs = specs.iter().filter(|spec| !matches!(spec.kind, OperandKind::Imm(..)));
    let can_be_memory = |(input, spec): &(&Input, &OperandSpec)| {
        matches!(spec.kind, OperandKind::RegMem(_, bits) if u32::from(bits) == input.ty.bits())
            && !(input.is_pointer || selection.is_embedded)
    };
    if let Some(reg) = inputs.iter().zip(specs).find(can_be_memory).and_then(|it| it.0.value.reg())
    {
        let commutes = selection.is(Kin::Commutes) && operands[1] == reg.into();
        needs.reads_memory = [Some(reg), operands[0].reg().filter(|_| commutes)];
    }
    needs
}

/// The scratch registers that one instruction has not used yet, last first.
struct Scratch {
    general: SmallVec<[Gpr; 2]>,
    float: SmallVec<[Xmm; 3]>,
    masks: SmallVec<[Kreg; 2]>,
    /// The registers that the form cannot name, or that are overwritten before it runs.
    unsafe_homes: RegSet,
}

impl Scratch {
    fn new(selection: &Selection) -> Self {
        let mut scratch = Self {
            general: [ADDRESS, VALUE].into(),
            float: [XMM0, SECOND_FLOAT, FLOAT_VALUE].into(),
            masks: [K3, K2].into(),
            unsafe_homes: RegSet::EMPTY,
        };
        if selection.form.space() != Space::Evex {
            scratch.unsafe_homes = UPPER_FLOAT;
        }
        if selection.takes_first_float() {
            scratch.unsafe_homes = scratch.unsafe_homes.with(FIRST_FLOAT);
        } else {
            scratch.float.remove(0);
        }
        scratch
    }

    fn take(&mut self, class: RegClass) -> u8 {
        let number = match class {
            RegClass::Kreg => self.masks.pop().map(Kreg::number),
            _ if is_vector(class) => self.float.pop().map(Xmm::number),
            _ => self.general.pop().map(Gpr::number),
        };
        number.expect("no form has more operands than there are scratch registers")
    }
}

fn is_vector(class: RegClass) -> bool {
    matches!(class, RegClass::Xmm | RegClass::Ymm | RegClass::Zmm)
}

fn class_of(kind: OperandKind) -> RegClass {
    match kind {
        OperandKind::Reg(class) | OperandKind::RegMem(class, _) | OperandKind::Fixed(class, _) => {
            class
        }
        _ => unreachable!("the generator puts only pointers in {kind:?}"),
    }
}

impl Emitter<'_> {
    pub(super) fn machine(
        &mut self,
        op: MachineOp,
        immediate: u8,
        dst: Reg,
        operands: [Operand; 3],
    ) {
        match Selection::new(self.function, op, operands) {
            None => self.load_mask(WRITE_MASK, Type::I64, operands[0]),
            Some(selection) if selection.is(Kin::Copies) => self.resize(dst, selection.inputs[0]),
            Some(selection) if selection.has_vector_index() => {
                self.indexed(&selection, immediate, dst)
            }
            Some(mut selection) => {
                if self.is_better_exchanged(&selection, dst) && selection.is(Kin::Commutes) {
                    selection.inputs.swap(0, 1);
                } else if self.is_in_place(selection.inputs[1], dst)
                    && let Some(Kin::Accumulates(form)) = selection.intrinsic.kin()
                {
                    selection.form = form;
                    selection.inputs.swap(0, 1);
                }
                self.operate(&selection, immediate, dst)
            }
        }
    }

    fn is_in_place(&self, input: Input, dst: Reg) -> bool {
        input.value.reg().is_some_and(|reg| self.allocation.home(reg) == self.allocation.home(dst))
    }

    /// Only the second input can be memory, and a legacy form overwrites the first.
    fn is_better_exchanged(&self, selection: &Selection, dst: Reg) -> bool {
        let [first, second] =
            [0, 1].map(|index| selection.inputs[index].value.reg().map(|it| self.memory_of(it)));
        let is_legacy = selection.form.space() == Space::Legacy;
        match (first, second) {
            (_, Some(Err(home))) if is_legacy => home == self.allocation.home(dst),
            (Some(Ok(_)), Some(Err(_))) => true,
            _ => false,
        }
    }

    /// Copies as much as both types have.
    fn resize(&mut self, dst: Reg, input: Input) {
        let ty = std::cmp::min_by_key(input.ty, self.function.regs[dst.index()], |ty| ty.size());
        let target =
            Some(self.float_target(dst)).filter(|&it| !is_upper(it)).unwrap_or(FLOAT_VALUE);
        self.load_float(ty, target, input.value);
        self.commit_float(dst, target);
    }

    /// Emits an intrinsic whose result is a condition of the flags, and leaves it there.
    pub(super) fn test_by_machine(
        &mut self,
        selection: Selection,
        immediate: u8,
        dst: Reg,
    ) -> Option<Cond> {
        let CType::Flag(flag) = selection.intrinsic.result() else { return None };
        self.emit_selection(&selection, immediate, dst);
        Some(flag)
    }

    fn operate(&mut self, selection: &Selection, immediate: u8, dst: Reg) {
        match self.emit_selection(selection, immediate, dst) {
            Some((class, number)) => self.commit_from(dst, class, number),
            None => self.implicit_result(selection, dst),
        }
    }

    /// Returns the register that has the result, if that is an operand.
    fn emit_selection(
        &mut self,
        selection: &Selection,
        immediate: u8,
        dst: Reg,
    ) -> Option<(RegClass, u8)> {
        let (mut scratch, mut inputs) = (Scratch::new(selection), selection.inputs.into_iter());
        let mut next = || inputs.next().expect("the generator allows three inputs");
        let mut operands = SmallVec::<[dynamic::Operand; 4]>::new();
        let mut specs = selection.form.operands();
        let mut result = None;
        if selection.has_destination() {
            let class = class_of(specs[0].kind);
            let is_tied = specs[0].access == Access::ReadWrite || selection.is_merging();
            let tied = is_tied.then(&mut next);
            let number = self.destination(selection, class, dst, tied, &mut scratch);
            operands.push(register(class, number));
            (result, specs) = (Some((class, number)), &specs[1..]);
        }
        for spec in specs {
            operands.push(match spec.kind {
                OperandKind::Imm(..) => i64::from(immediate).into(),
                kind => self.input(selection, kind, next(), &mut scratch),
            });
        }
        if selection.form.effects().registers_read != 0 {
            self.implicit_input(selection.form, next());
        }
        self.emit_form(selection.form, &operands, modifiers(selection, immediate));
        result
    }

    pub(super) fn emit_form(
        &mut self,
        form: Form,
        operands: &[dynamic::Operand],
        modifiers: Modifiers,
    ) {
        match Instruction::new(form, operands, modifiers) {
            Ok(instruction) => self.asm.instruction(&instruction),
            Err(cause) => unreachable!("{operands:?} do not fit {form}: {cause}"),
        }
    }

    /// The register for the result, which then holds the `tied` input.
    fn destination(
        &mut self,
        selection: &Selection,
        class: RegClass,
        dst: Reg,
        tied: Option<Input>,
        scratch: &mut Scratch,
    ) -> u8 {
        let Some(tied) = tied else {
            return match class {
                RegClass::Kreg => K2.number(),
                _ if is_vector(class) => self.float_target(dst).number(),
                _ => self.target(dst).number(),
            };
        };
        let is_free = |home: &PhysReg| {
            let is_there = |it: &Input| {
                let place = it.value.reg().map(|reg| self.memory_of(reg));
                it.value != tied.value && place == Some(Err(Home::Reg(*home)))
            };
            !scratch.unsafe_homes.contains(*home) && !selection.inputs.iter().any(is_there)
        };
        let home = self.allocation.register_of(dst.into()).filter(is_free);
        let number = home.map_or_else(|| scratch.take(class), PhysReg::number);
        self.load_input(class, number, tied);
        number
    }

    fn input(
        &mut self,
        selection: &Selection,
        kind: OperandKind,
        input: Input,
        scratch: &mut Scratch,
    ) -> dynamic::Operand {
        if input.is_pointer {
            if selection.form.effects().registers_read == 0 {
                return self.address(input.value.into()).into();
            }
            self.load(Type::I64, ADDRESS, input.value);
            return Mem::at(ADDRESS, 0).into();
        }
        let class = class_of(kind);
        let is_partial =
            self.folded.is_some_and(|it| it.is_partial && input.value == it.reg.into());
        let number = match (kind, input.value.reg().map(|reg| self.memory_of(reg))) {
            (OperandKind::Fixed(_, number), _) => number,
            _ if class == RegClass::Kreg => scratch.take(class),
            (_, Some(Err(Home::Reg(home)))) if !scratch.unsafe_homes.contains(home) => {
                return register(class, home.number());
            }
            // A form that reads less of memory than of a register may read it differently.
            (OperandKind::RegMem(_, bits), Some(Ok(memory)))
                if !selection.is_embedded
                    && (u32::from(bits) == input.ty.bits()
                        || scratch.float.is_empty()
                        || is_partial) =>
            {
                return memory.into();
            }
            _ => scratch.take(class),
        };
        self.load_input(class, number, input);
        register(class, number)
    }

    fn load_input(&mut self, class: RegClass, number: u8, Input { value, ty, .. }: Input) {
        match class {
            RegClass::Kreg => self.load_mask(Kreg::ALL[usize::from(number)], ty, value),
            _ if is_vector(class) => self.load_float(ty, xmm(PhysReg::float(number)), value),
            _ => self.load(ty, gpr(PhysReg::general(number)), value),
        }
    }

    fn commit_from(&mut self, dst: Reg, class: RegClass, number: u8) {
        match class {
            RegClass::Kreg => {
                let ((name, general), target) = (self.mask_move(), self.target(dst));
                self.emit_named(
                    name,
                    &[register(general, target.number()), register(class, number)],
                );
                self.commit(dst, target);
            }
            _ if is_vector(class) => self.commit_float(dst, xmm(PhysReg::float(number))),
            _ => self.commit(dst, gpr(PhysReg::general(number))),
        }
    }

    /// The widest move between a mask register and a general one.
    fn mask_move(&self) -> (&'static str, RegClass) {
        if self.function.features.contains(Features::AVX512BW) {
            ("kmovq", RegClass::Gpr64)
        } else {
            ("kmovw", RegClass::Gpr32)
        }
    }

    fn load_mask(&mut self, mask: Kreg, ty: Type, value: Operand) {
        let ((name, general), source) = (self.mask_move(), self.in_register(ty, value, VALUE));
        self.emit_named(name, &[mask.into(), register(general, source.number())]);
    }

    /// Loads `rcx` or `rdi`, or spreads the value over `edx:eax`.
    fn implicit_input(&mut self, form: Form, input: Input) {
        let first = gpr(PhysReg::general(form.effects().registers_read.trailing_zeros() as u8));
        self.load(input.ty, first, input.value);
        if first == Gpr::RAX {
            self.asm.sized(Size::Qword).mov(Gpr::RDX, Gpr::RAX);
            self.asm.sized(Size::Qword).shr(Gpr::RDX, 32);
        }
    }

    fn implicit_result(&mut self, selection: &Selection, dst: Reg) {
        let writes_pair = selection.form.effects().registers_written >> phys(Gpr::RDX).number() & 1;
        match selection.intrinsic.result() {
            CType::Void => {}
            CType::Flag(flag) => self.set_from(Outcome::Single(flag), dst),
            CType::Vector(..) => self.commit_float(dst, XMM0),
            _ if writes_pair == 0 => self.commit(dst, Gpr::RCX),
            _ => {
                self.asm.sized(Size::Qword).shl(Gpr::RDX, 32);
                self.asm.sized(Size::Qword).or(Gpr::RAX, Gpr::RDX);
                self.commit(dst, Gpr::RAX);
            }
        }
    }
}

fn modifiers(selection: &Selection, immediate: u8) -> Modifiers {
    const MODES: [Rounding; 4] = [Rounding::Nearest, Rounding::Down, Rounding::Up, Rounding::Zero];
    let embedded = if selection.is_embedded { selection.form.embedded() } else { Embedded::None };
    let mask = selection.intrinsic.mask();
    let mut modifiers = Modifiers::default();
    modifiers.mask = mask.map(|_| WRITE_MASK);
    modifiers.zeroing = matches!(mask, Some((_, Unselected::Zero)));
    modifiers.rounding = (embedded == Embedded::Rounding).then(|| MODES[usize::from(immediate)]);
    modifiers.sae = embedded == Embedded::Sae;
    modifiers
}
