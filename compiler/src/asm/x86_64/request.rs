//! Matches operands, which may hold unknown values, with a form from the tables, and emits it.

use rcc_isa::ErrorKind;
use rcc_isa::x86_64::dynamic::{
    Address, Encoded, Form, Instruction, MAX_OPERANDS, Mnemonic, Modifiers, Operand, OperandKind,
    Reg, RegClass,
};
use rcc_isa::x86_64::regs::{DS, DX, RBP, RSP, SS};
use rcc_isa::x86_64::{Mem, Mode, Size};

use super::{code, open, prefix, relocation};
use crate::asm::fault::{Fault, Parsed};
use crate::asm::program::{Expr, Program};

/// A mnemonic that can take a distance has that among so many of its first forms.
const BRANCH_FORMS: usize = 3;
/// A distance that needs the long form of a branch.
const FAR: i64 = 1 << 10;

/// The size that is asked for a displacement or a branch's distance.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Width {
    #[default]
    Shortest,
    Narrow,
    Wide,
}

/// What is wanted in the place of the form that would be chosen.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Wish {
    #[default]
    None,
    /// One with the operand size that is not the mode's own, if there is one.
    OtherSize,
    /// The one that has its two registers in each other's fields.
    Reversed,
}

/// The operands of one instruction, destination first.
pub(in crate::asm) struct Request {
    operands: [Operand; MAX_OPERANDS],
    count: usize,
    pub(in crate::asm) modifiers: Modifiers,
    pub(super) prefixes: prefix::Written,
    pub(super) width: Width,
    pub(super) wish: Wish,
    pub(super) has_segment_register: bool,
    /// Whether the displacement was above 2^31, and has been made negative.
    is_wrapped: bool,
    /// The values that are not known yet.
    displacement: Option<Expr>,
    immediate: Option<Expr>,
    /// The first immediate, if the second is not known either.
    selector: Option<Box<Expr>>,
    target: Option<Expr>,
}

impl Default for Request {
    #[inline]
    fn default() -> Self {
        Self {
            operands: [Operand::UnknownImm; MAX_OPERANDS],
            count: 0,
            modifiers: Modifiers::default(),
            prefixes: prefix::Written::default(),
            width: Width::Shortest,
            wish: Wish::None,
            has_segment_register: false,
            is_wrapped: false,
            displacement: None,
            immediate: None,
            selector: None,
            target: None,
        }
    }
}

/// Whether the address is `(%dx)`, the old way to name the port of `in` and `out`.
#[inline]
pub(super) fn is_port(address: &Address, mnemonic: Mnemonic) -> bool {
    let is_port = |kind| kind == OperandKind::Fixed(RegClass::Gpr16, Reg::from(DX).number());
    *address == Address { base: Some(DX.into()), ..Address::default() }
        && mnemonic.forms().any(|form| form.operands().iter().any(|it| is_port(it.kind)))
}

impl Request {
    /// Whether a bare expression is a place to go to, rather than an address or a number.
    pub(super) fn is_branch(&self, mnemonic: Mnemonic) -> bool {
        let is_distance = |kind| matches!(kind, OperandKind::Rel(_));
        let has_distance = |form: Form| form.operands().iter().any(|it| is_distance(it.kind));
        mnemonic.forms_in(self.modifiers.mode).take(BRANCH_FORMS).any(has_distance)
    }

    /// Whether it is a near branch through a register or memory, such as `jmpl`.
    pub(super) fn is_indirect_branch(&self, mnemonic: Mnemonic) -> bool {
        let first =
            mnemonic.forms_in(self.modifiers.mode).next().and_then(|it| it.operands().first());
        first.is_some_and(|it| it.is_indirect && matches!(it.kind, OperandKind::RegMem(..)))
    }

    #[inline]
    pub(super) fn operands(&self) -> &[Operand] {
        &self.operands[..self.count]
    }

    pub(super) fn truncate(&mut self, count: usize) {
        self.count = self.count.min(count);
    }

    #[inline]
    fn push(&mut self, operand: Operand) -> Parsed<()> {
        *self.operands.get_mut(self.count).ok_or("there are too many operands")? = operand;
        self.count += 1;
        Ok(())
    }

    #[inline]
    pub(in crate::asm) fn register(&mut self, register: Reg) -> Parsed<()> {
        self.has_segment_register |= register.class() == RegClass::Segment;
        self.push(register.into())
    }

    #[inline]
    pub(in crate::asm) fn immediate(&mut self, value: Expr) -> Parsed<()> {
        match value.constant() {
            Some(constant) => self.push(constant.into()),
            None => {
                self.selector = self.immediate.replace(value).map(Box::new);
                self.push(Operand::UnknownImm)
            }
        }
    }

    /// The flags that `ccmp` and `ctest` set if their condition fails.
    pub(super) fn default_flags(&mut self, flags: u8) -> Parsed<()> {
        self.register(Reg::new(RegClass::Dfv, flags).ok_or(ErrorKind::NoSuchForm)?)
    }

    /// An immediate that says how many `bits` a memory operand before it has.
    pub(super) fn sized_immediate(&mut self, value: Expr, bits: u16) -> Parsed<()> {
        match &mut self.operands[..self.count] {
            [Operand::Mem(_, width @ 0)] => *width = bits,
            [] if bits == 16 => return Err("write 'pushw' for an immediate of 16 bits".into()),
            _ => {}
        }
        self.immediate(value)
    }

    /// Memory of so many `bits`, or of the width that the other operands imply if that is zero.
    #[inline]
    pub(in crate::asm) fn memory(
        &mut self,
        mut address: Address,
        displacement: Expr,
        bits: u16,
    ) -> Parsed<()> {
        if address.segment.is_some() {
            drop_default_segment(&mut address);
        }
        let constant = displacement.constant();
        address.displacement = constant.unwrap_or(0);
        let memory = if self.modifiers.mode != Mode::Bits64 || self.prefixes.sizes_address {
            self.narrow_memory(address)?
        } else if i32::try_from(address.displacement).is_ok() {
            Mem::try_from(address)?
        } else if address.segment.or(address.base).or(address.index).is_none() {
            return self.push(Operand::Absolute(address.displacement.cast_unsigned()));
        } else {
            if address.base.or(address.index).is_some_and(|it| it.class() == RegClass::Gpr64)
                && let Ok(unsigned) = u32::try_from(address.displacement)
            {
                (address.displacement, self.is_wrapped) = (unsigned.cast_signed().into(), true);
            }
            Mem::try_from(address)?
        };
        if constant.is_none() {
            self.displacement = Some(displacement);
        }
        let is_open = constant.is_none() && !relocation::is_marker(displacement.modifier);
        let memory = match self.width {
            _ if is_open => memory.disp32(),
            Width::Wide => memory.disp32(),
            Width::Narrow => memory.disp8(),
            Width::Shortest => memory,
        };
        self.push(Operand::Mem(memory, bits))
    }

    /// An address of less than 64 bits, by the mode or by a prefix.
    #[cold]
    fn narrow_memory(&self, address: Address) -> Parsed<Mem> {
        let (mode, has_prefix) = (self.modifiers.mode, self.prefixes.sizes_address);
        let size = if has_prefix { code::other_address_size(mode) } else { mode.address_size() };
        let register = address.base.or(address.index);
        match register.map(|it| code::address_size(it.class())) {
            // In 64-bit mode the prefix leaves the bytes of the address as they are.
            Some(Some(own)) if has_prefix && own != size && mode != Mode::Bits64 => {
                Err("the prefix gives the address another size than its registers have".into())
            }
            Some(own) if own.is_some() || address.base.is_some() => Ok(Mem::try_from(address)?),
            _ => Ok(code::narrow_address(address, size)?),
        }
    }

    /// Whether a general register or the width of memory tells the instruction's size.
    pub(super) fn has_sized_operand(&self) -> bool {
        self.operands().iter().any(|operand| match *operand {
            Operand::Reg(register) => register.class() != RegClass::Segment,
            Operand::Mem(_, bits) => bits != 0,
            _ => false,
        })
    }

    /// Whether memory is the only operand that could tell the instruction's size.
    pub(super) fn has_no_register(&self) -> bool {
        !self.operands[..self.count].iter().any(|it| matches!(it, Operand::Reg(_)))
    }

    /// Puts the low half in the place of a 64-bit register, and says whether there was one. An
    /// instruction that moves a selector does the same with either, and needs no prefix for the half.
    pub(super) fn narrow_registers(&mut self) -> bool {
        let half = |operand: &Operand| match operand {
            Operand::Reg(whole) if whole.class() == RegClass::Gpr64 => {
                Reg::new(RegClass::Gpr32, whole.number())
            }
            _ => None,
        };
        let found = self.operands[..self.count].iter_mut().find_map(|it| Some((half(it)?, it)));
        found.map(|(half, operand)| *operand = half.into()).is_some()
    }

    /// The place that a branch goes to.
    pub(in crate::asm) fn target(&mut self, target: Expr) -> Parsed<()> {
        self.target = Some(target);
        self.push(Operand::Rel(0))
    }

    /// Turns AT&T's order into Intel's. Two immediates have the same order in both.
    #[inline]
    pub(in crate::asm) fn reverse(&mut self) {
        let operands = &mut self.operands[..self.count];
        if !matches!(
            operands,
            [Operand::Imm(_) | Operand::UnknownImm, Operand::Imm(_) | Operand::UnknownImm]
        ) {
            operands.reverse();
        }
    }

    #[inline]
    pub(in crate::asm) fn emit(&self, mnemonic: Mnemonic, program: &mut Program) -> Parsed<()> {
        let mut selected = self.select(mnemonic, self.operands());
        if let Err(cause @ ErrorKind::ImmediateOutOfRange) = selected {
            selected = self.with_complement(mnemonic).ok_or(cause);
        }
        let instruction = selected.as_ref().map_err(|&cause| self.mismatch(mnemonic, cause))?;
        let encoded = instruction.encode()?;
        if self.is_wrapped && !wraps_around(instruction.form()) {
            return Err(ErrorKind::DisplacementOutOfRange.into());
        }
        self.prefixes.emit(&encoded, program)?;
        if self.target.is_none() && self.displacement.is_none() && self.immediate.is_none() {
            return program.emit(encoded.bytes());
        }
        self.emit_open(mnemonic, instruction, &encoded, program)
    }

    #[inline]
    fn select(&self, mnemonic: Mnemonic, operands: &[Operand]) -> Result<Instruction, ErrorKind> {
        match self.wish {
            Wish::None => mnemonic.select(operands, self.modifiers),
            _ => self.select_wished(mnemonic, operands),
        }
    }

    #[cold]
    fn select_wished(
        &self,
        mnemonic: Mnemonic,
        operands: &[Operand],
    ) -> Result<Instruction, ErrorKind> {
        let forms = mnemonic.forms_in(self.modifiers.mode);
        let mut fitting = forms.flat_map(|form| Instruction::new(form, operands, self.modifiers));
        if self.wish == Wish::OtherSize {
            let sized = fitting.find(|it| self.prefixes.is_size_of(it));
            return sized.map_or_else(|| mnemonic.select(operands, self.modifiers), Ok);
        }
        let space = fitting.next().map(|first| first.form().space());
        fitting.find(|it| Some(it.form().space()) == space).ok_or(ErrorKind::NoSuchForm)
    }

    #[cold]
    fn mismatch(&self, mnemonic: Mnemonic, cause: ErrorKind) -> Fault {
        let forms = mnemonic.forms_in(self.modifiers.mode);
        let forms = forms.filter(|form| form.keeps_flags() == self.modifiers.keep_flags);
        let mut seen = rustc_hash::FxHashSet::default();
        let forms = forms.map(|it| it.to_string()).filter(|it| seen.insert(it.clone())).collect();
        Fault::from(cause).with_forms("its forms, destination first, are:", forms)
    }

    /// The instruction if its immediate is the complement of one that fits, as in `andb $~0x80, %al`.
    /// Expressions have 64 bits, so that leaves ones above the operation's size.
    #[cold]
    fn with_complement(&self, mnemonic: Mnemonic) -> Option<Instruction> {
        let [destination, Operand::Imm(value)] = self.operands[..self.count] else { return None };
        [Size::Byte, Size::Word, Size::Dword].into_iter().find_map(|size| {
            let bits = 8 * size.bytes();
            let cut = (value >> bits == -1).then(|| Operand::Imm(value + (1 << bits)))?;
            let instruction = mnemonic.select(&[destination, cut], self.modifiers).ok()?;
            (instruction.form().size() == Some(size)).then_some(instruction)
        })
    }

    /// Emits an instruction that holds a value which is not known yet.
    fn emit_open(
        &self,
        mnemonic: Mnemonic,
        instruction: &Instruction,
        encoded: &Encoded,
        program: &mut Program,
    ) -> Parsed<()> {
        if let Some(target) = self.target {
            let far = self.select(mnemonic, &[Operand::Rel(FAR)]);
            let long = far.and_then(|it| it.encode()).unwrap_or(*encoded);
            let short = Some(encoded).filter(|_| self.width != Width::Wide);
            return open::branch(short, &long, target, self.modifiers.mode, program);
        }
        program.emit(encoded.bytes())?;
        if let Some(value) = self.displacement {
            open::displacement(instruction, encoded, value, program)?;
        }
        let mut values = self.selector.as_deref().into_iter().chain(&self.immediate).copied();
        open::immediates(instruction, encoded, &mut values, program)
    }
}

/// An override that names the segment which the address has anyway takes no prefix.
#[cold]
fn drop_default_segment(address: &mut Address) {
    let is_on_stack = |base: Reg| {
        base.class() != RegClass::Rip
            && [RSP, RBP].iter().any(|&it| Reg::from(it).number() == base.number())
    };
    // The two registers of a 16-bit address may stand in either order.
    let second_base = address.index.filter(|it| it.class() == RegClass::Gpr16);
    let default =
        if address.base.into_iter().chain(second_base).any(is_on_stack) { SS } else { DS };
    address.segment.take_if(|segment| *segment == default.into());
}

/// Only an address that is cut to 32 bits can take an unsigned displacement of that width.
pub(super) fn wraps_around(form: Form) -> bool {
    form.name() == "lea" && form.size() != Some(Size::Qword)
}
