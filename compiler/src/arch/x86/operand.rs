//! Turns IR operands into machine operands, and puts results in their homes.

use rcc_isa::x86_64::{Gpr, Mem, RegMem, Size, Xmm, XmmMem};

use super::Emitter;
use super::machine::{ADDRESS, FLOAT_VALUE, VALUE, gpr, phys, precision, relocated, size, xmm};
use super::vector::{access, holding, is_upper};
use crate::codegen::code::Referent;
use crate::ir::{Address, Operand, Reg, RegSet, SymbolId, Type, Value, fold};
use crate::object::elf;
use crate::regalloc::Home;

/// An integer operand as an instruction can take it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Reg(Gpr),
    Mem(Mem),
    /// At most 32 bits.
    Imm(i64),
}

/// A load that its only reader, the next instruction, performs itself.
#[derive(Clone, Copy)]
pub(super) struct FoldedLoad {
    pub(super) reg: Reg,
    pub(super) memory: Mem,
    /// The homes of the address's parts.
    pub(super) reads: RegSet,
    /// The memory holds only the start of the vector `reg`.
    pub(super) is_partial: bool,
}

impl Emitter<'_> {
    /// Where the integer `reg` can be read.
    #[inline]
    pub(super) fn locate(&self, reg: Reg) -> RegMem {
        match self.memory_of(reg) {
            Ok(memory) => RegMem::Mem(memory),
            Err(Home::Reg(reg)) => RegMem::Reg(gpr(reg)),
            Err(_) => RegMem::Reg(VALUE),
        }
    }

    /// The memory that holds `reg`, or else its home.
    #[inline]
    pub(super) fn memory_of(&self, reg: Reg) -> Result<Mem, Home> {
        match (&self.folded, self.allocation.home(reg)) {
            (Some(folded), _) if folded.reg == reg => Ok(folded.memory),
            (_, Home::Spill(offset)) => Ok(self.frame.spill(offset)),
            (_, Home::Slot(slot, offset)) => Ok(self.frame.slot(slot, offset.into())),
            (_, home) => Err(home),
        }
    }

    #[inline]
    pub(super) fn is_in(&self, operand: Operand, reg: Gpr) -> bool {
        operand.reg().is_some_and(|it| self.memory_of(it) == Err(Home::Reg(phys(reg))))
    }

    /// Whether reading `operand` needs the value in `reg`.
    #[inline]
    pub(super) fn reads(&self, operand: Operand, reg: Gpr) -> bool {
        match &self.folded {
            Some(folded) if operand.reg() == Some(folded.reg) => folded.reads.contains(phys(reg)),
            _ => self.allocation.register_of(operand) == Some(phys(reg)),
        }
    }

    /// The integer `operand`, through `scratch` if no instruction can take it as it is.
    #[inline]
    pub(super) fn source(&mut self, ty: Type, operand: Operand, scratch: Gpr) -> Source {
        match operand.value() {
            Value::Reg(reg) => match self.locate(reg) {
                RegMem::Reg(reg) => Source::Reg(reg),
                RegMem::Mem(memory) => Source::Mem(memory),
            },
            Value::Small(value) => Source::Imm(value.into()),
            _ => self.immediate(ty, operand).map(Source::Imm).unwrap_or_else(|| {
                self.load_keeping_flags(ty, scratch, operand);
                Source::Reg(scratch)
            }),
        }
    }

    /// Whether the scratch registers are free for any instruction, as in unoptimised code.
    #[inline]
    pub(super) fn has_scratch(&self) -> bool {
        !self.allocation.uses_scratch
    }

    /// Whether `operand` is in a register, or can be given a scratch register.
    #[inline]
    pub(super) fn is_at_hand(&self, operand: Operand) -> bool {
        self.has_scratch()
            || operand.reg().is_some_and(|reg| matches!(self.memory_of(reg), Err(Home::Reg(_))))
    }

    /// The same for an operand that may also be an immediate.
    #[inline]
    pub(super) fn is_direct(&self, ty: Type, operand: Operand) -> bool {
        self.is_at_hand(operand) || self.immediate(ty, operand).is_some()
    }

    /// The operand's value, if it is a constant that fits in an instruction.
    #[inline]
    pub(super) fn immediate(&self, ty: Type, operand: Operand) -> Option<i64> {
        self.function.constant_value(ty, operand).filter(|&value| i32::try_from(value).is_ok())
    }

    #[inline]
    pub(super) fn reg_mem(&mut self, ty: Type, operand: Operand, scratch: Gpr) -> RegMem {
        operand.reg().map(|reg| self.locate(reg)).unwrap_or_else(|| {
            self.load_keeping_flags(ty, scratch, operand);
            RegMem::Reg(scratch)
        })
    }

    /// A register that holds `operand`: its home, or else `scratch`.
    #[inline]
    pub(super) fn in_register(&mut self, ty: Type, operand: Operand, scratch: Gpr) -> Gpr {
        match self.reg_mem(ty, operand, scratch) {
            RegMem::Reg(reg) => reg,
            RegMem::Mem(memory) => {
                self.asm.sized(size(ty)).mov(scratch, memory);
                scratch
            }
        }
    }

    #[inline]
    pub(super) fn load(&mut self, ty: Type, dst: Gpr, operand: Operand) {
        if operand == Operand::ZERO && !self.has_carry {
            self.asm.sized(Size::Dword).xor(dst, dst);
        } else {
            self.load_keeping_flags(ty, dst, operand);
        }
    }

    pub(super) fn load_keeping_flags(&mut self, ty: Type, dst: Gpr, operand: Operand) {
        match operand.value() {
            Value::Reg(reg) => match self.locate(reg) {
                RegMem::Reg(src) if src == dst => {}
                RegMem::Reg(src) => self.asm.sized(size(ty)).mov(dst, src),
                RegMem::Mem(src) => self.asm.sized(size(ty)).mov(dst, src),
            },
            Value::Small(value) => self.load_constant(ty, dst, value.into()),
            Value::Large(id) => self.load_constant(ty, dst, self.function.constants[id.index()]),
            Value::Slot(slot) => self.asm.lea(dst.qword(), self.frame.slot(slot, 0)),
            Value::Symbol(symbol) => self.asm.lea(dst.qword(), near(symbol)),
        }
    }

    pub(super) fn load_constant(&mut self, ty: Type, dst: Gpr, value: i64) {
        // Writing the low half clears the upper one, and is shorter.
        match u32::try_from(fold::unsigned(ty, value)) {
            Ok(low) => self.asm.sized(Size::Dword).mov(dst, i64::from(low)),
            Err(_) => self.asm.sized(Size::Qword).mov(dst, value),
        }
    }

    /// The register to compute `dst` in.
    #[inline]
    pub(super) fn target(&self, dst: Reg) -> Gpr {
        self.allocation.register_of(dst.into()).map_or(VALUE, gpr)
    }

    /// Takes the value of `dst` from `src` to its home.
    #[inline]
    pub(super) fn commit(&mut self, dst: Reg, src: Gpr) {
        let size = size(self.function.regs[dst.index()]);
        match self.allocation.home(dst) {
            Home::Reg(home) if gpr(home) != src => self.asm.sized(size).mov(gpr(home), src),
            Home::Spill(offset) => self.asm.sized(size).mov(self.frame.spill(offset), src),
            _ => {}
        }
    }

    /// The memory at `address`. The result may involve [`ADDRESS`], but not [`VALUE`].
    #[inline]
    pub(super) fn address(&mut self, Address { base, index, offset }: Address) -> Mem {
        let offset = i64::from(offset);
        let (memory, holder) = match (base.value(), index) {
            (Value::Slot(slot), _) => (self.frame.slot(slot, offset), None),
            (Value::Symbol(symbol), None) => return near(symbol).offset(offset),
            (Value::Small(base), _) => (Mem::absolute(i64::from(base) + offset), None),
            _ => {
                let holder = self.address_part(base, ADDRESS);
                (Mem::at(holder, offset), Some(holder))
            }
        };
        let Some(index) = index else { return memory };
        let scratch = if holder == Some(ADDRESS) { VALUE } else { ADDRESS };
        let index_reg = self.address_part(index.reg().into(), scratch);
        let memory = memory.index(index_reg, 1 << index.shift());
        if index_reg != VALUE || self.allocation.register_of(index.reg().into()).is_some() {
            return memory;
        }
        self.asm.lea(ADDRESS.qword(), memory);
        Mem::at(ADDRESS, 0)
    }

    /// The parts of an address that is computed in 32 bits may have no more.
    #[inline]
    fn address_part(&mut self, part: Operand, scratch: Gpr) -> Gpr {
        let ty = part.reg().map_or(Type::I64, |reg| self.function.regs[reg.index()]);
        self.in_register(ty, part, scratch)
    }

    /// A constant with these bytes, in memory.
    pub(super) fn pooled(&mut self, bytes: &[u8]) -> Mem {
        let offset = self.annex.constant(bytes);
        in_constants(offset)
    }

    /// The `float` or `double` `operand`.
    pub(super) fn float_source(&mut self, ty: Type, operand: Operand) -> XmmMem {
        match operand.reg().map(|reg| self.memory_of(reg)) {
            Some(Ok(memory)) => XmmMem::Mem(memory),
            Some(Err(Home::Reg(reg))) => XmmMem::Reg(xmm(reg)),
            Some(Err(_)) => XmmMem::Reg(FLOAT_VALUE),
            None => {
                let bits = self.function.constant_value(ty, operand).unwrap_or(0);
                XmmMem::Mem(self.pooled(&bits.to_le_bytes()[..ty.size() as usize]))
            }
        }
    }

    pub(super) fn load_float(&mut self, ty: Type, dst: Xmm, operand: Operand) {
        if operand == Operand::ZERO {
            return self.clear_float(dst);
        }
        match self.float_source(ty, operand) {
            XmmMem::Reg(src) => self.move_float(ty, dst, src),
            XmmMem::Mem(src) => self.read_float(ty, dst, src),
        }
    }

    /// A register that holds `operand`: its home, or else `scratch`.
    pub(super) fn in_float_register(&mut self, ty: Type, operand: Operand, scratch: Xmm) -> Xmm {
        if let Some(reg) = operand.reg()
            && let Err(Home::Reg(home)) = self.memory_of(reg)
        {
            return xmm(home);
        }
        self.load_float(ty, scratch, operand);
        scratch
    }

    pub(super) fn float_target(&self, dst: Reg) -> Xmm {
        self.allocation.register_of(dst.into()).map_or(FLOAT_VALUE, xmm)
    }

    pub(super) fn commit_float(&mut self, dst: Reg, src: Xmm) {
        let ty = self.function.regs[dst.index()];
        match self.allocation.home(dst) {
            Home::Reg(home) => self.move_float(ty, xmm(home), src),
            Home::Spill(offset) => self.write_float(ty, self.frame.spill(offset), src),
            _ => {}
        }
    }

    pub(super) fn move_float(&mut self, ty: Type, dst: Xmm, src: Xmm) {
        if dst != src && self.has_avx {
            let ty = if is_upper(dst) || is_upper(src) { Type::V512 } else { ty };
            self.emit_named("vmovaps", &[holding(ty, dst), holding(ty, src)]);
        } else if dst != src {
            self.asm.movaps(dst, src);
        }
    }

    pub(super) fn read_float(&mut self, ty: Type, dst: Xmm, src: Mem) {
        if self.has_avx {
            self.emit_named(access(ty), &[holding(ty, dst), src.into()])
        } else if ty.is_vector() {
            self.asm.movups(dst, src)
        } else {
            self.asm.movs(precision(ty), dst, src)
        }
    }

    pub(super) fn write_float(&mut self, ty: Type, dst: Mem, src: Xmm) {
        if self.has_avx {
            self.emit_named(access(ty), &[dst.into(), holding(ty, src)])
        } else if ty.is_vector() {
            self.asm.movups(dst, src)
        } else {
            self.asm.movs(precision(ty), dst, src)
        }
    }
}

/// The memory at a symbol within 2 GiB of the code.
fn near(symbol: SymbolId) -> Mem {
    Mem::symbol(relocated(Referent::Symbol(symbol), elf::R_X86_64_PC32))
}

/// The memory at an offset in the function's constants.
pub(super) fn in_constants(offset: u32) -> Mem {
    Mem::symbol(relocated(Referent::Constants, elf::R_X86_64_PC32)).offset(offset.into())
}
