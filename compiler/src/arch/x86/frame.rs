//! The stack frame: its shape, and the code that sets it up and takes it down.
//!
//! From the top: the return address, `rbp` if there is a frame pointer, the other saved registers,
//! and the shared [`Layout`].

use rcc_isa::x86_64::regs::{RBP, RSP};
use rcc_isa::x86_64::{Gpr, Mem, Size, Symbol};

use super::Emitter;
use super::machine::{ADDRESS, PRESERVED, VALUE, dwarf, gpr, phys};
use super::memory::thread_pointer;
use crate::codegen::Options;
use crate::codegen::frame::{Growth, Layout, SlotPlace};
use crate::ir::{
    Framing, Function, Inst, Operand, Reach, Reg, RegSet, SlotId, Special, Stored, Traits, Type,
};
use crate::object::{CfaOp, DwarfRegister};
use crate::regalloc::Allocation;
use crate::target::Hardening;

const WORD: u32 = 8;
const STACK_ALIGN: u32 = 16;
/// The bytes below `rsp` that signal handlers leave alone (psABI 3.2.2).
const RED_ZONE: u32 = 128;

/// What is decided before registers are allocated.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// The register that the slots are addressed from.
    base: Gpr,
    has_frame_pointer: bool,
    align: u32,
    may_use_red_zone: bool,
}

impl Style {
    pub(super) fn choose(function: &Function, options: &Options, align: u32) -> Self {
        let is_dynamic = function.traits.contains(Traits::DYNAMIC_STACK);
        let has_frame_pointer = !function.settings.optimizes()
            || function.settings.keep_frame_pointer
            || function.traits.intersects(Traits::DYNAMIC_STACK | Traits::INSPECTS_FRAME)
            || align > STACK_ALIGN;
        // Realigning puts an unknown gap below `rbp`, and `alloca` puts one above `rsp`.
        let base = match (align > STACK_ALIGN, is_dynamic) {
            (true, true) => spare_base(function),
            (false, _) if has_frame_pointer => Gpr::RBP,
            _ => Gpr::RSP,
        };
        Self { base, has_frame_pointer, align, may_use_red_zone: options.red_zone && !is_dynamic }
    }

    /// The registers that the frame needs for itself.
    pub(super) fn reserved(self) -> RegSet {
        let base = RegSet::EMPTY.with(phys(self.base));
        if self.has_frame_pointer { base.with(phys(Gpr::RBP)) } else { base }
    }
}

/// A preserved register that every `asm` leaves alone, as `cpuid` does not `rbx`. If there is none,
/// the statement that takes `rbx` is an error.
fn spare_base(function: &Function) -> Gpr {
    let is_spare = |&reg: &Gpr| function.asms.iter().all(|it| !it.clobbers.contains(phys(reg)));
    [Gpr::RBX, Gpr::R15, Gpr::R13, Gpr::R12].into_iter().find(is_spare).unwrap_or(Gpr::RBX)
}

pub(super) struct Frame<'a> {
    style: Style,
    layout: &'a Layout,
    /// The registers pushed after the frame pointer.
    saved: RegSet,
    /// How far `rsp` moves after the pushes.
    reserved: u32,
    /// The layout's lowest address, from the base register.
    bottom: i64,
    /// The offset of [`Self::x87_bridge`] in the spill area.
    bridge: u32,
}

impl<'a> Frame<'a> {
    pub(super) fn new(
        style: Style,
        function: &Function,
        allocation: &Allocation,
        layout: &'a mut Layout,
    ) -> Result<Self, String> {
        let bridge = allocation.spill_size;
        let spill_size = bridge + if function.regs.contains(&Type::F80) { 16 } else { 0 };
        let is_guarded = function.traits.contains(Traits::GUARDS_STACK);
        let growth =
            if style.base == Gpr::RBP || is_guarded { Growth::Downwards } else { Growth::Upwards };
        layout.compute(function, spill_size, growth)?;

        let mut saved = allocation.written.union(style.reserved()).intersection(PRESERVED);
        if style.has_frame_pointer {
            saved = saved.without(phys(Gpr::RBP));
        }
        let pushed = WORD * (1 + u32::from(style.has_frame_pointer) + saved.len());
        let is_leaf = is_leaf(function);
        let needed = match style.align {
            STACK_ALIGN if is_leaf && layout.size == 0 && style.may_use_red_zone => 0,
            STACK_ALIGN => (pushed + layout.size).next_multiple_of(STACK_ALIGN) - pushed,
            align => layout.size.next_multiple_of(align),
        };
        // The text of an `asm` may push or call.
        let in_red_zone =
            is_leaf && function.asms.is_empty() && style.may_use_red_zone && needed <= RED_ZONE;
        let reserved = if in_red_zone { 0 } else { needed };
        let depth =
            if style.base == Gpr::RBP { WORD * saved.len() + needed } else { needed - reserved };
        Ok(Self { style, layout, saved, reserved, bottom: -i64::from(depth), bridge })
    }

    #[inline]
    pub(super) fn slot(&self, slot: SlotId, offset: i64) -> Mem {
        match self.layout.slot(slot) {
            SlotPlace::Local(place) => {
                Mem::at(self.style.base, self.bottom + i64::from(place) + offset)
            }
            SlotPlace::Incoming(place) => self.incoming(place).offset(offset),
        }
    }

    #[inline]
    pub(super) fn spill(&self, offset: u32) -> Mem {
        Mem::at(self.style.base, self.bottom + i64::from(self.layout.spill_start + offset))
    }

    pub(super) fn incoming(&self, offset: u32) -> Mem {
        if self.style.has_frame_pointer {
            Mem::at(Gpr::RBP, i64::from(2 * WORD) + i64::from(offset))
        } else {
            Mem::at(Gpr::RSP, i64::from(self.depth() + self.reserved) + i64::from(offset))
        }
    }

    /// Sixteen bytes through which values reach the x87, which reads only memory.
    pub(super) fn x87_bridge(&self) -> Mem {
        self.spill(self.bridge)
    }

    /// The register and offset that give the layout's lowest address.
    pub(super) fn bottom(&self) -> (DwarfRegister, i64) {
        (dwarf(self.style.base), self.bottom)
    }

    pub(super) fn registers(&self) -> RegSet {
        self.style.reserved()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.depth() + self.reserved == WORD
    }

    /// Whether it takes hardly more bytes than a jump to it would.
    pub(super) fn has_short_epilogue(&self) -> bool {
        self.saved.len() + u32::from(self.reserved > 0) <= 2
    }

    /// The bytes pushed since just before the call.
    fn depth(&self) -> u32 {
        WORD * (1 + u32::from(self.style.has_frame_pointer) + self.saved.len())
    }
}

fn is_leaf(function: &Function) -> bool {
    let calls = |inst: &Inst| match *inst {
        Inst::Call(id) => {
            // A tail call's arguments pass through the bottom of the frame.
            let shape = &function.call(id).shape;
            !shape.is_tail || shape.stack_size > 0
        }
        Inst::SymbolAddress { reach, .. } => reach == Reach::TlsGeneralDynamic,
        _ => false,
    };
    !function.insts.iter().any(calls)
}

/// How control leaves the function.
#[derive(Clone, Copy)]
pub(super) enum Exit {
    Return,
    Jump(Symbol),
    /// To the address that this memory holds.
    JumpThrough(Mem),
    JumpTo(Gpr),
}

impl Emitter<'_> {
    fn describe(&mut self, operations: &[CfaOp]) {
        let here = self.mark();
        self.annex.unwind.extend(operations.iter().map(|&operation| (here, operation)));
    }

    pub(super) fn change_frame(&mut self, framing: Framing) {
        let (here, start) = (self.mark(), self.annex.unwind.len());
        self.has_frame = framing != Framing::Absent;
        match framing {
            Framing::Absent => self.annex.lose_frame(here),
            Framing::Present => self.annex.regain_frame(here),
            Framing::Build => {
                self.prologue();
                self.annex.prologue = start..self.annex.unwind.len();
            }
        }
    }

    pub(super) fn prologue(&mut self) {
        let Frame { style, saved, reserved, .. } = self.frame;
        let mut depth = WORD;
        if style.has_frame_pointer {
            depth += WORD;
            self.asm.push(RBP);
            self.describe(&[
                CfaOp::DefCfaOffset(depth),
                CfaOp::Offset(dwarf(Gpr::RBP), -(depth as i32)),
            ]);
            self.asm.mov(RBP, RSP);
            self.describe(&[CfaOp::DefCfaRegister(dwarf(Gpr::RBP))]);
        }
        for reg in saved.iter().map(gpr) {
            depth += WORD;
            self.asm.push(reg.qword());
            let operations =
                [CfaOp::DefCfaOffset(depth), CfaOp::Offset(dwarf(reg), -(depth as i32))];
            self.describe(&operations[style.has_frame_pointer.into()..]);
        }
        if self.hardening.stack_probes && reserved + style.align > Hardening::PROBE_INTERVAL {
            self.reserve_with_probes();
        } else {
            self.reserve();
        }
        if ![Gpr::RBP, Gpr::RSP].contains(&style.base) {
            self.asm.mov(style.base.qword(), RSP);
        }
    }

    fn reserve(&mut self) {
        let Frame { style, reserved, .. } = self.frame;
        if style.align > STACK_ALIGN {
            self.asm.and(RSP, -i64::from(style.align));
        }
        if reserved > 0 {
            self.asm.sub(RSP, i64::from(reserved));
            if !style.has_frame_pointer {
                self.describe(&[CfaOp::DefCfaOffset(self.frame.depth() + reserved)]);
            }
        }
    }

    fn reserve_with_probes(&mut self) {
        let Frame { style, reserved, .. } = self.frame;
        self.load_constant(Type::I64, VALUE, reserved.into());
        self.asm.mov(ADDRESS.qword(), RSP);
        if style.align > STACK_ALIGN {
            self.asm.and(ADDRESS.qword(), i64::from(style.align - 1));
            self.asm.add(VALUE.qword(), ADDRESS.qword());
        }
        if style.has_frame_pointer {
            return self.grow_stack();
        }
        self.describe(&[CfaOp::DefCfaRegister(dwarf(ADDRESS))]);
        self.grow_stack();
        self.describe(&[CfaOp::DefCfa(dwarf(Gpr::RSP), self.frame.depth() + reserved)]);
    }

    /// Finds the slots of a realigned frame again, from `rbp`.
    pub(super) fn recover_frame(&mut self) {
        let Frame { style, saved, reserved, .. } = self.frame;
        if style.base != Gpr::RBP {
            let below = WORD * saved.len() + reserved;
            self.asm.lea(style.base.qword(), Mem::at(Gpr::RBP, -i64::from(below)));
            self.asm.and(style.base.qword(), -i64::from(style.align));
        }
    }

    pub(super) fn has_epilogue(&self) -> bool {
        self.has_frame && !self.frame.is_empty()
    }

    /// Leaves the function from the instruction at `position`.
    pub(super) fn epilogue(&mut self, exit: Exit, position: usize) {
        let has_code_after = self.has_epilogue() && self.function.has_code_after(position);
        if has_code_after {
            self.describe(&[CfaOp::RememberState]);
        }
        if self.has_frame {
            self.take_frame_down();
        }
        match exit {
            Exit::Return => self.asm.ret(),
            Exit::Jump(symbol) => self.asm.jmp(symbol),
            Exit::JumpThrough(entry) => self.asm.jmp(entry.qword()),
            Exit::JumpTo(holder) => self.asm.jmp(holder.qword()),
        }
        if has_code_after {
            self.describe(&[CfaOp::RestoreState]);
        }
    }

    fn take_frame_down(&mut self) {
        let Frame { style, saved, reserved, .. } = self.frame;
        let mut depth = self.frame.depth();
        if style.has_frame_pointer {
            if !saved.is_empty() {
                self.asm.lea(RSP, Mem::at(Gpr::RBP, -i64::from(WORD * saved.len())));
            }
            saved.iter().rev().for_each(|reg| self.asm.pop(gpr(reg).qword()));
            self.asm.leave();
            return self.describe(&[CfaOp::DefCfa(dwarf(Gpr::RSP), WORD)]);
        }
        if reserved > 0 {
            self.asm.add(RSP, i64::from(reserved));
            self.describe(&[CfaOp::DefCfaOffset(depth)]);
        }
        for reg in saved.iter().rev() {
            depth -= WORD;
            self.asm.pop(gpr(reg).qword());
            self.describe(&[CfaOp::DefCfaOffset(depth)]);
        }
    }

    /// The outgoing arguments stay at the bottom, so the new memory lies above them.
    pub(super) fn alloca(&mut self, dst: Reg, size: Operand, align: u32) {
        let stack_align = i64::from(self.frame.style.align);
        let slack = (i64::from(align) - stack_align).max(0);
        self.load(Type::I64, VALUE, size);
        self.asm.add(VALUE.qword(), slack + stack_align - 1);
        self.asm.and(VALUE.qword(), -stack_align);
        self.grow_stack();
        let target = self.target(dst);
        self.asm.lea(
            target.qword(),
            Mem::at(Gpr::RSP, i64::from(self.frame.layout.outgoing_size) + slack),
        );
        if slack > 0 {
            self.asm.sized(Size::Qword).and(target, -i64::from(align));
        }
        self.commit(dst, target);
    }

    pub(super) fn special(&mut self, which: Special, dst: Reg) {
        let word = Stored::Whole(Type::I64);
        match which {
            Special::StackPointer => self.commit(dst, Gpr::RSP),
            Special::FrameAddress => self.commit(dst, Gpr::RBP),
            Special::ReturnAddress => self.read(word, dst, Mem::at(Gpr::RBP, WORD.into())),
            Special::Exception => self.commit(dst, Gpr::RAX),
            Special::ThreadPointer => self.read(word, dst, thread_pointer()),
        }
    }
}
