//! The stack frame: its shape, and the code that sets it up and takes it down.
//!
//! From the top: the saved registers, the frame record (`x29` and `x30`, where `x29` points), and
//! the shared [`Layout`]. A function that needs none of them has no frame at all.

use rcc_isa::aarch64::{GprOrSp, Hint, Logic, PairSize, Size, Whole, Writeback};

use super::Emitter;
use super::hardening::MAX_UNPROBED;
use super::machine::{FP, LR, PRESERVED, SLOT_BASE, SP, SPARE, dwarf, gpr};
use crate::codegen::frame::{Growth, Layout, alignment};
use crate::codegen::load_store::{Direction, Frame, Memory, Select};
use crate::ir::{Function, PhysReg, RegSet, Traits, Type};
use crate::object::CfaOp;
use crate::regalloc::Allocation;

const WORD: u32 = 8;
const STACK_ALIGN: u32 = 16;
const RECORD_SIZE: u32 = 2 * WORD;

pub(super) const RETURN_ADDRESS: Memory = Memory { base: FP, index: None, offset: WORD as i64 };

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    /// The general and the float registers that lie above the frame record.
    saved: [RegSet; 2],
    /// The bytes from the frame record to the top.
    upper_size: u32,
    lower_size: u32,
    align: u32,
}

/// The register that the slots are addressed from. Offsets reach much further up than down.
pub(super) fn slot_base(function: &Function) -> PhysReg {
    // `alloca` puts an unknown gap above `sp`, and realigning puts one below `x29`.
    if !function.traits.contains(Traits::DYNAMIC_STACK) {
        SP
    } else if alignment(function) > STACK_ALIGN {
        SLOT_BASE
    } else {
        FP
    }
}

pub(super) fn plan(
    function: &Function,
    allocation: &Allocation,
    layout: &mut Layout,
) -> Result<Frame<Shape>, String> {
    let (base, align) = (slot_base(function), alignment(function));
    let is_guarded = function.traits.contains(Traits::GUARDS_STACK);
    let growth = if base == FP || is_guarded { Growth::Downwards } else { Growth::Upwards };
    layout.compute(function, allocation.spill_size, growth)?;

    let saved = PRESERVED.map(|bank| allocation.written.with(base).intersection(bank));
    let saved_size = WORD * (saved[0].len() + saved[1].len());
    let lower_size = layout.size.next_multiple_of(STACK_ALIGN);
    let needs_frame = saved_size + lower_size > 0
        || function.settings.keep_frame_pointer
        || function.traits.intersects(Traits::DYNAMIC_STACK | Traits::INSPECTS_FRAME)
        || allocation.written.contains(LR)
        || function.makes_calls();
    if !needs_frame {
        return Ok(Frame { bottom: Memory::at(SP, 0), top: Memory::at(SP, 0), shape: None });
    }
    let upper_size = RECORD_SIZE + saved_size.next_multiple_of(STACK_ALIGN);
    Ok(Frame {
        bottom: Memory::at(base, if base == FP { -i64::from(lower_size) } else { 0 }),
        top: Memory::at(FP, upper_size.into()),
        shape: Some(Shape { saved, upper_size, lower_size, align }),
    })
}

impl Shape {
    /// Each saved register, with its offset from the frame record.
    fn places(self) -> impl Iterator<Item = (PhysReg, u32)> {
        self.saved[0].union(self.saved[1]).iter().zip((RECORD_SIZE..).step_by(WORD as usize))
    }

    /// Each register that the frame holds, the record's included.
    fn all_places(self) -> impl Iterator<Item = (PhysReg, u32)> {
        [(FP, 0), (LR, WORD)].into_iter().chain(self.places())
    }
}

impl Emitter<'_> {
    pub(super) fn set_frame_up(&mut self) {
        let Some(shape @ Shape { upper_size, .. }) = self.frame.shape else {
            return;
        };
        let (fp, lr, sp) = (gpr(FP), gpr(LR), GprOrSp::SP);
        let saved_at =
            |(reg, at): (_, u32)| CfaOp::Offset(dwarf(reg), at as i32 - upper_size as i32);
        self.toggle_signature(Hint::Paciasp);
        self.asm.stp_moving(PairSize::X, Writeback::Before, fp, lr, sp, -i64::from(upper_size));
        let record = shape.all_places().take(2).map(saved_at);
        self.describe([CfaOp::DefCfaOffset(upper_size)].into_iter().chain(record));
        self.asm.add_imm(Size::X, fp, sp, 0);
        self.move_saved(Direction::Store, shape);
        let others = shape.places().map(saved_at);
        self.describe([CfaOp::DefCfaRegister(dwarf(FP))].into_iter().chain(others));
        self.reserve_layout(shape);
        if self.frame.bottom.base == SLOT_BASE {
            self.asm.add_imm(Size::X, gpr(SLOT_BASE), sp, 0);
        }
    }

    fn reserve_layout(&mut self, Shape { lower_size, align, .. }: Shape) {
        let (bottom, spare) = (Memory::at(SP, -i64::from(lower_size)), gpr(SPARE));
        let needs_probes =
            self.function.settings.hardening.stack_probes && lower_size + align > MAX_UNPROBED;
        if align == STACK_ALIGN && !needs_probes {
            return self.compute_address(SP, bottom);
        }
        self.compute_address(SPARE, bottom);
        self.asm.logic_imm(Size::X, Logic::And, spare, spare, -i64::from(align));
        self.asm.sub_whole(Size::X, spare, GprOrSp::SP, spare, Whole::Uxtx, 0);
        self.lower_stack();
    }

    /// Finds the slots of a realigned frame again, from `x29`.
    pub(super) fn recover_slot_base(&mut self) {
        if let Some(shape) = self.frame.shape.filter(|_| self.frame.bottom.base == SLOT_BASE) {
            let base = gpr(SLOT_BASE);
            self.compute_address(SLOT_BASE, Memory::at(FP, -i64::from(shape.lower_size)));
            self.asm.logic_imm(Size::X, Logic::And, base, base, -i64::from(shape.align));
        }
    }

    pub(super) fn take_frame_down(&mut self) {
        let Some(shape) = self.frame.shape else { return };
        let (fp, lr, sp) = (gpr(FP), gpr(LR), GprOrSp::SP);
        if shape.lower_size > 0 || shape.align > STACK_ALIGN || self.frame.bottom.base != SP {
            self.asm.add_imm(Size::X, sp, fp, 0);
        }
        self.move_saved(Direction::Load, shape);
        self.asm.ldp_moving(PairSize::X, Writeback::After, fp, lr, sp, shape.upper_size.into());
        let restored = shape.all_places().map(|(reg, _)| CfaOp::Restore(dwarf(reg)));
        self.describe(restored.chain([CfaOp::DefCfa(dwarf(SP), 0)]));
        self.toggle_signature(Hint::Autiasp);
    }

    /// Saves or restores the registers, two at a time, while `sp` points to the frame record.
    fn move_saved(&mut self, direction: Direction, shape: Shape) {
        let mut places = shape.places().peekable();
        while let Some((first, offset)) = places.next() {
            let (at, is_general) = (Memory::at(SP, offset.into()), first.is_general());
            let ty = if is_general { Type::I64 } else { Type::F64 };
            match places.next_if(|next| next.0.is_general() == is_general) {
                Some((second, _)) => self.move_pair(direction, ty, [first, second], at),
                None => self.access(direction, ty.into(), first, at),
            }
        }
    }

    /// The outgoing arguments stay at the bottom, so the new memory lies above them.
    pub(super) fn grow_stack(&mut self, dst: PhysReg, size: PhysReg, align: u32) {
        let align = i64::from(align.max(STACK_ALIGN));
        let slack = align - i64::from(STACK_ALIGN);
        self.compute_address(SPARE, Memory::at(size, align - 1));
        self.asm.logic_imm(Size::X, Logic::And, gpr(SPARE), gpr(SPARE), -i64::from(STACK_ALIGN));
        self.lower_stack();
        self.compute_address(dst, Memory::at(SP, slack).plus(self.layout.outgoing_size));
        if slack > 0 {
            self.asm.logic_imm(Size::X, Logic::And, gpr(dst), gpr(dst), -align);
        }
    }
}
