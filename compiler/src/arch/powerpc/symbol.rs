//! How code reaches symbols.
//!
//! No instruction addresses data from the program counter. So a position-independent function puts
//! an address of its own in [`ANCHOR`], and adds a distance to that for whatever lies in its module.
//! For other modules it goes through [`OFFSET_TABLE`], and only their symbols take entries there.

use rcc_isa::powerpc::GprOrZero;

use super::Emitter;
use super::frame::Shape;
use super::machine::{ANCHOR, FIRST_ARGUMENT, OFFSET_TABLE, R0, TEMPORARIES, THREAD_POINTER};
use super::machine::{base, gpr};
use super::memory::Mode;
use crate::codegen::Options;
use crate::codegen::code::Referent;
use crate::codegen::load_store::{Direction, Isa, Memory, Reference, Scratch, Select};
use crate::ir::{Call, Function, Inst, PhysReg, Reach, RegSet, SymbolId, Transfer, Type};
use crate::object::elf::{self, RelocationType};
use crate::target::RelocationModel;

/// The registers that a prologue sets up for reaching symbols.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bases {
    None,
    Anchor,
    /// For code at a fixed place, which needs absolute addresses: only those make the linker copy
    /// a library's variable into the program.
    Table,
    /// For position-independent code that reaches nothing but through the table.
    MovableTable,
    AnchorAndTable,
}

impl Bases {
    pub(super) fn needed_by(function: &Function, options: &Options) -> Self {
        let is_movable = options.relocation_model != RelocationModel::Static;
        let needs_table = |inst: &Inst| match *inst {
            Inst::SymbolAddress { reach: Reach::TlsLocalExec, .. } => false,
            Inst::SymbolAddress { reach, .. } => is_movable || reach != Reach::Got,
            Inst::Call(id) => {
                let call = function.call(id);
                is_movable && call.callee.symbol().is_some() && !is_direct(call)
            }
            // Its text may call through the PLT.
            Inst::Asm(_) => is_movable,
            _ => false,
        };
        let needs_anchor = is_movable && refers_to_its_module(function);
        match (needs_anchor, function.insts.iter().any(needs_table)) {
            (true, true) => Self::AnchorAndTable,
            (true, false) => Self::Anchor,
            (false, true) if is_movable => Self::MovableTable,
            (false, true) => Self::Table,
            (false, false) => Self::None,
        }
    }

    /// Whether the prologue finds its own address, which changes the link register.
    pub(super) fn has_anchor(self) -> bool {
        matches!(self, Self::Anchor | Self::MovableTable | Self::AnchorAndTable)
    }

    pub(super) fn registers(self) -> RegSet {
        RegSet::of(match self {
            Self::None => &[],
            Self::Anchor => &[ANCHOR],
            Self::Table | Self::MovableTable => &[OFFSET_TABLE],
            Self::AnchorAndTable => &[ANCHOR, OFFSET_TABLE],
        })
    }
}

/// Whether a call by name is sure to go to its callee without a stub.
pub(super) fn is_direct(Call { shape, .. }: &Call) -> bool {
    shape.is_near && !shape.is_weak && !shape.avoids_plt
}

/// Whether the function may need the address of a symbol, a label, a jump table or a float constant.
fn refers_to_its_module(function: &Function) -> bool {
    let is_pooled = |it: &Transfer| !it.ty.is_integer() && it.value.is_constant();
    let refers = |inst: &Inst| {
        let reads_floats = match *inst {
            Inst::LabelAddress { .. } | Inst::Switch { .. } => return true,
            Inst::Copy { ty, .. }
            | Inst::Unary { ty, .. }
            | Inst::Binary { ty, .. }
            | Inst::Convert { from: ty, .. }
            | Inst::Compare { ty, .. }
            | Inst::CopyIf { ty, .. }
            | Inst::Branch { ty, .. } => !ty.is_integer(),
            Inst::Store { stored, .. } => !stored.ty().is_integer(),
            _ => false,
        };
        let callee =
            if let Inst::Call(id) = *inst { function.call(id).callee.symbol() } else { None };
        let mut is_found = false;
        // A callee is among the inputs once, and needs no address.
        let mut symbols = -i32::from(callee.is_some());
        function.for_each_input(inst, |it| {
            symbols += i32::from(it.symbol().is_some());
            is_found |= reads_floats && it.is_constant();
        });
        is_found || symbols > 0
    };
    function.transfers.iter().any(is_pooled) || function.insts.iter().any(refers)
}

/// The relocations for the two halves of an address, of which the high one allows for the low one's sign.
const ABSOLUTE: [RelocationType; 2] = [elf::R_PPC_ADDR16_HA, elf::R_PPC_ADDR16_LO];
const RELATIVE: [RelocationType; 2] = [elf::R_PPC_REL16_HA, elf::R_PPC_REL16_LO];

#[derive(Clone, Copy)]
enum Half {
    High,
    Low,
}

impl Emitter<'_> {
    pub(super) fn set_bases_up(&mut self, bases: Bases) {
        if bases.registers().contains(ANCHOR) {
            let here = self.point_here(ANCHOR);
            self.frame.shape.iter_mut().for_each(|shape| shape.anchor = here);
        }
        self.set_table_up(bases);
    }

    /// Gives the registers again what the prologue gave them.
    pub(super) fn recover_bases(&mut self) {
        let Some(shape) = self.frame.shape else { return };
        if shape.bases.registers().contains(ANCHOR) {
            let here = self.point_here(ANCHOR);
            self.address_of(ANCHOR, Memory::at(ANCHOR, i64::from(shape.anchor) - i64::from(here)));
        }
        self.set_table_up(shape.bases);
    }

    /// Points `reg` to the code at hand, and gives that place's offset in the function.
    fn point_here(&mut self, reg: PhysReg) -> u32 {
        // Processors know this form of a call to the next instruction, and predict no return from it.
        const ALWAYS: (i64, i64) = (20, 31);
        self.asm.bcl(ALWAYS.0, ALWAYS.1, rcc_isa::fixed::WIDTH as i64);
        let here = self.asm.position();
        self.asm.mflr(gpr(reg));
        here
    }

    fn set_table_up(&mut self, bases: Bases) {
        let table = Reference::from(Referent::OffsetTable);
        if bases == Bases::MovableTable {
            let here = self.point_here(OFFSET_TABLE);
            self.relocate_from(here, Half::High, table);
            self.asm.addis(gpr(OFFSET_TABLE), base(OFFSET_TABLE), 0);
            self.relocate_from(here, Half::Low, table);
            self.asm.addi(gpr(OFFSET_TABLE), base(OFFSET_TABLE), 0);
        } else if bases.registers().contains(OFFSET_TABLE) {
            self.near_address(OFFSET_TABLE, table);
        }
    }

    /// Where in the function the anchor points, if it has one.
    fn anchor(&self) -> Option<u32> {
        let anchor =
            self.frame.shape.filter(|it| it.bases.registers().contains(ANCHOR)).map(|it| it.anchor);
        debug_assert!(anchor.is_some() || self.options.relocation_model == RelocationModel::Static);
        anchor
    }

    /// What the halves of an address are added to.
    fn origin(&self) -> GprOrZero {
        self.anchor().map_or(GprOrZero::ZERO, |_| base(ANCHOR).into())
    }

    /// Has the linker put a half of the way from the [origin](Self::origin) in the next instruction.
    fn relocate_half(&mut self, half: Half, to: Reference) {
        match self.anchor() {
            Some(anchor) => self.relocate_from(anchor, half, to),
            None => self.relocate(ABSOLUTE[half as usize], to),
        }
    }

    /// The same, for the way from the offset `anchor` in the function.
    fn relocate_from(&mut self, anchor: u32, half: Half, mut to: Reference) {
        let kind = RELATIVE[half as usize];
        let field = self.asm.position() + rcc_isa::powerpc::PowerPc::field_offset(kind);
        to.addend += (field - anchor) as i32;
        self.relocate(kind, to);
    }

    /// Brings `dst` near `to`, and has the linker put the rest of the way in the next instruction.
    pub(super) fn approach(&mut self, dst: PhysReg, to: Reference) {
        self.relocate_half(Half::High, to);
        self.asm.addis(gpr(dst), self.origin(), 0);
        self.relocate_half(Half::Low, to);
    }

    /// Reaches `to` with no other register than `r0`, which can only be an index.
    pub(super) fn index_to(&mut self, to: Reference) -> (GprOrZero, Mode) {
        self.relocate_half(Half::High, to);
        self.asm.lis(gpr(R0), 0);
        self.relocate_half(Half::Low, to);
        self.asm.addic(gpr(R0), gpr(R0), 0);
        (self.origin(), Mode::Index(R0))
    }

    /// Emits a load or a store at `symbol` with the low half of the address as its offset.
    pub(super) fn access_symbol(&mut self, symbol: SymbolId, inst: &Inst) -> Option<usize> {
        let access = |it: &mut Self, direction, stored, reg, offset| {
            let (holder, mut to) = (TEMPORARIES[1], Reference::from(Referent::Symbol(symbol)));
            to.addend = offset;
            it.approach(holder, to);
            it.access_by(direction, stored, reg, (base(holder).into(), Mode::Offset(0)));
        };
        match *inst {
            Inst::Load { stored, dst, address, .. } if address.index.is_none() => {
                self.define(dst, |it, dst| {
                    access(it, Direction::Load, stored, dst, address.offset)
                });
            }
            Inst::Store { stored, src, address, .. } if address.index.is_none() => {
                let src = self.input(stored.ty(), src, Scratch::First);
                access(self, Direction::Store, stored, src, address.offset);
            }
            _ => return None,
        }
        Some(1)
    }

    pub(super) fn call_by_name(&mut self, callee: Referent) {
        // A function that calls through no stub has not set up what a stub needs.
        let has_stubs = |it: Shape| matches!(it.bases, Bases::MovableTable | Bases::AnchorAndTable);
        let is_fixed = !self.frame.shape.is_some_and(has_stubs);
        self.relocate(if is_fixed { elf::R_PPC_REL24 } else { elf::R_PPC_PLTREL24 }, callee);
        self.asm.bl(0);
    }

    /// The sequences for thread-locals are the ABI's, which linkers know how to shorten.
    pub(super) fn find_symbol(&mut self, reach: Reach, dst: PhysReg, symbol: Referent) {
        match reach {
            Reach::Got if self.options.relocation_model == RelocationModel::Static => {
                self.near_address(dst, symbol.into());
            }
            Reach::Got => self.load_entry(elf::R_PPC_GOT16, dst, symbol),
            Reach::TlsLocalExec => {
                self.relocate(elf::R_PPC_TPREL16_HA, symbol);
                self.asm.addis(gpr(dst), base(THREAD_POINTER), 0);
                self.relocate(elf::R_PPC_TPREL16_LO, symbol);
                self.asm.addi(gpr(dst), base(dst), 0);
            }
            Reach::TlsInitialExec => {
                self.load_entry(elf::R_PPC_GOT_TPREL16, dst, symbol);
                self.relocate(elf::R_PPC_TLS, symbol);
                self.asm.add(gpr(dst), gpr(dst), gpr(THREAD_POINTER));
            }
            Reach::TlsGeneralDynamic => {
                self.relocate(elf::R_PPC_GOT_TLSGD16, symbol);
                self.asm.addi(gpr(FIRST_ARGUMENT), base(OFFSET_TABLE), 0);
                self.relocate(elf::R_PPC_TLSGD, symbol);
                self.call_by_name(Referent::TlsResolver);
                self.copy(Type::I32, dst, FIRST_ARGUMENT);
            }
        }
    }

    fn load_entry(&mut self, kind: RelocationType, dst: PhysReg, symbol: Referent) {
        self.relocate(kind, symbol);
        let entry = (base(OFFSET_TABLE).into(), Mode::Offset(0));
        self.access_by(Direction::Load, Type::I32.into(), dst, entry);
    }
}
