//! The stack frame: its shape, and the code that sets it up and takes it down.
//!
//! From the top: the saved registers, the shared [`Layout`], and the linkage area, whose two words
//! are the back chain and the place for a callee's return address. Nothing below the stack pointer
//! is safe from signals, so one instruction both moves that pointer and stores the back chain.

use rcc_isa::powerpc::Cond;

use super::Emitter;
use super::machine::{CR0, DWARF_LINK, FRAME_POINTER, FRAME_TOP, PRESERVED, R0, SP, TEMPORARIES};
use super::machine::{base, dwarf, gpr, is_short};
use super::symbol::Bases;
use crate::codegen::Options;
use crate::codegen::frame::{Growth, Layout, alignment};
use crate::codegen::load_store::{Direction, Frame, Memory, Select};
use crate::ir::{Conversion, Function, Inst, PhysReg, RegSet, Stored, Traits, Type};
use crate::object::CfaOp;
use crate::regalloc::Allocation;
use crate::target::Hardening;

const STACK_ALIGN: u32 = 16;
const WORD: Stored = Stored::Whole(Type::I32);
const BACK_CHAIN: Memory = Memory { base: SP, index: None, offset: 0 };
/// Where a function keeps its return address, in its caller's frame.
pub(super) const SAVED_LINK: i32 = 4;
/// Eight bytes through which values move between the two banks of registers. Every frame has them,
/// and only while a call is being made do they hold an argument.
pub(super) const BRIDGE: Memory = Memory { base: SP, index: None, offset: 8 };

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    saved: RegSet,
    saves_link: bool,
    /// Where below the top the condition register is kept, if it is.
    conditions: Option<i32>,
    /// Without what realigning adds.
    size: u32,
    align: u32,
    pub(super) bases: Bases,
    /// The offset in the function's code that the anchor points to, once the prologue is emitted.
    pub(super) anchor: u32,
}

/// The registers that the function needs to find the parts of its frame.
pub(super) fn own_registers(function: &Function) -> RegSet {
    let grows = function.traits.contains(Traits::DYNAMIC_STACK);
    let own = if grows { RegSet::EMPTY.with(FRAME_POINTER) } else { RegSet::EMPTY };
    if alignment(function) > STACK_ALIGN { own.with(FRAME_TOP) } else { own }
}

pub(super) fn plan(
    function: &Function,
    options: &Options,
    allocation: &Allocation,
    layout: &mut Layout,
) -> Result<Frame<Shape>, String> {
    let is_guarded = function.traits.contains(Traits::GUARDS_STACK);
    let growth = if is_guarded { Growth::Downwards } else { Growth::Upwards };
    layout.compute(function, allocation.spill_size, growth)?;

    let (own, bases) = (own_registers(function), Bases::needed_by(function, options));
    let saved = allocation.written.intersection(PRESERVED).union(own).union(bases.registers());
    let saves_link = bases.has_anchor()
        || function.traits.contains(Traits::INSPECTS_FRAME)
        || function.makes_calls();
    if !saves_link && saved.is_empty() && layout.size == 0 && !function.insts.iter().any(is_bridged)
    {
        return Ok(Frame { bottom: BACK_CHAIN, top: BACK_CHAIN, shape: None });
    }
    // The offsets of outgoing arguments already allow for the linkage area.
    let align = alignment(function);
    let linkage = if layout.outgoing_size == 0 { align } else { 0 };
    let mut saved_size: u32 = saved.iter().map(|reg| saved_type(reg).size()).sum();
    let conditions = function.traits.contains(Traits::SAVES_ALL).then(|| {
        saved_size += WORD.size();
        -(saved_size as i32)
    });
    let size = (linkage + layout.size + saved_size).next_multiple_of(align);
    let bottom = if own.contains(FRAME_POINTER) { FRAME_POINTER } else { SP };
    let top = if own.contains(FRAME_TOP) { (FRAME_TOP, 0) } else { (bottom, size) };
    Ok(Frame {
        bottom: Memory::at(bottom, linkage.into()),
        top: Memory::at(top.0, top.1.into()),
        shape: Some(Shape { saved, saves_link, conditions, size, align, bases, anchor: 0 }),
    })
}

fn is_bridged(inst: &Inst) -> bool {
    matches!(inst, Inst::Convert { op, .. } if op.extended_bits().is_none() && *op != Conversion::FloatToFloat)
}

fn saved_type(reg: PhysReg) -> Type {
    if reg.is_general() { Type::I32 } else { Type::F64 }
}

impl Shape {
    /// Each saved register, with its offset from the top. The float registers lie highest.
    fn places(self) -> impl Iterator<Item = (PhysReg, i32)> {
        self.saved.iter().rev().scan(0, |offset, reg| {
            *offset -= saved_type(reg).size() as i32;
            Some((reg, *offset))
        })
    }

    /// Whether the top is within an instruction's reach of the stack pointer after the prologue.
    fn is_small(self) -> bool {
        self.align == STACK_ALIGN && is_short(i64::from(self.size) + i64::from(SAVED_LINK))
    }
}

impl Emitter<'_> {
    pub(super) fn set_frame_up(&mut self) {
        let Some(shape) = self.frame.shape else { return };
        let top = self.push_frame(shape);
        if shape.saves_link {
            self.asm.mflr(gpr(R0));
            self.write(WORD, R0, top.plus(SAVED_LINK));
        }
        self.move_saved(Direction::Store, shape, top);
        let saves = shape.places().map(|(reg, offset)| CfaOp::Offset(dwarf(reg), offset));
        self.describe(
            saves.chain(shape.saves_link.then_some(CfaOp::Offset(DWARF_LINK, SAVED_LINK))),
        );

        let Frame { bottom, top: lasting_top, .. } = self.frame;
        self.copy(Type::I32, bottom.base, SP);
        if lasting_top.base == FRAME_TOP {
            self.copy(Type::I32, FRAME_TOP, top.base);
        }
        if lasting_top.base != top.base {
            self.describe([CfaOp::DefCfa(dwarf(lasting_top.base), lasting_top.offset as u32)]);
        }
        self.set_bases_up(shape.bases);
    }

    /// Moves the stack pointer, and returns a short way to where it was.
    fn push_frame(&mut self, shape: Shape) -> Memory {
        let (size, [step, top]) = (i64::from(shape.size), TEMPORARIES);
        let needs_probes =
            self.function.settings.hardening.stack_probes && shape.size > Hardening::PROBE_INTERVAL;
        if shape.is_small() && !needs_probes {
            self.asm.stwu(gpr(SP), -size, base(SP));
            self.describe([CfaOp::DefCfaOffset(shape.size)]);
            return Memory::at(SP, size);
        }
        self.copy(Type::I32, top, SP);
        self.describe([CfaOp::DefCfaRegister(dwarf(top))]);
        self.integer_constant(step, size);
        if shape.align > STACK_ALIGN {
            self.asm.clrlwi(gpr(R0), gpr(SP), (u32::BITS - shape.align.ilog2()).into());
            self.asm.add(gpr(step), gpr(step), gpr(R0));
        }
        self.lower_stack(step, top);
        Memory::at(top, 0)
    }

    /// Moves the stack pointer down by `bytes`, which it destroys. Storing `chain` touches the stack.
    fn lower_stack(&mut self, bytes: PhysReg, chain: PhysReg) {
        let (asm, page) = (&mut *self.asm, i64::from(Hardening::PROBE_INTERVAL));
        if self.function.settings.hardening.stack_probes {
            let (again, test) = (asm.label(), asm.label());
            asm.b(test);
            asm.bind(again);
            asm.stwu(gpr(chain), -page, base(SP));
            asm.addi(gpr(bytes), base(bytes), -page);
            asm.bind(test);
            asm.cmplwi(CR0, gpr(bytes), page);
            asm.b_if(Cond::Gt, CR0, again);
        }
        asm.neg(gpr(bytes), gpr(bytes));
        asm.stwux(gpr(chain), base(SP), gpr(bytes));
    }

    pub(super) fn take_frame_down(&mut self) {
        let Some(shape) = self.frame.shape else { return };
        let mut top = self.frame.top;
        if !shape.is_small() || top.base != SP {
            top = Memory::at(TEMPORARIES[0], 0);
            self.read(WORD, top.base, BACK_CHAIN);
            self.describe([CfaOp::DefCfa(dwarf(top.base), 0)]);
        }
        if shape.saves_link {
            self.read(WORD, R0, top.plus(SAVED_LINK));
            self.asm.mtlr(gpr(R0));
        }
        self.move_saved(Direction::Load, shape, top);
        self.compute_address(SP, top);
        let restored = shape.saved.iter().map(dwarf).chain(shape.saves_link.then_some(DWARF_LINK));
        self.describe(restored.map(CfaOp::Restore).chain([CfaOp::DefCfa(dwarf(SP), 0)]));
    }

    fn move_saved(&mut self, direction: Direction, shape: Shape, top: Memory) {
        for (reg, offset) in shape.places() {
            self.access(direction, saved_type(reg).into(), reg, top.plus(offset));
        }
        /// `cr2` to `cr4`, which calls preserve.
        const PRESERVED_FIELDS: i64 = 0b0011_1000;
        match (shape.conditions, direction) {
            (None, _) => {}
            (Some(offset), Direction::Store) => {
                self.asm.mfcr(gpr(R0));
                self.write(WORD, R0, top.plus(offset));
            }
            (Some(offset), Direction::Load) => {
                self.read(WORD, R0, top.plus(offset));
                self.asm.mtcrf(PRESERVED_FIELDS, gpr(R0));
            }
        }
    }

    /// The linkage area and the outgoing arguments stay at the bottom, below the new memory.
    pub(super) fn grow_stack(&mut self, dst: PhysReg, size: PhysReg, align: u32) {
        let (align, step) = (align.max(STACK_ALIGN), TEMPORARIES[1]);
        self.compute_address(step, Memory::at(size, (align - 1).into()));
        self.asm.clrrwi(gpr(step), gpr(step), STACK_ALIGN.ilog2().into());
        self.read(WORD, R0, BACK_CHAIN);
        self.lower_stack(step, R0);
        let kept = Memory::at(SP, self.frame.bottom.offset).plus(self.layout.outgoing_size);
        self.compute_address(dst, kept.plus(align - STACK_ALIGN));
        if align > STACK_ALIGN {
            self.asm.clrrwi(gpr(dst), gpr(dst), align.ilog2().into());
        }
    }

    pub(super) fn shrink_stack(&mut self, to: PhysReg) {
        self.read(WORD, R0, BACK_CHAIN);
        self.write(WORD, R0, Memory { base: to, ..BACK_CHAIN });
        self.copy(Type::I32, SP, to);
    }
}
