//! Selects x86-64 instructions.
//!
//! Each IR instruction becomes a few machine instructions that work on its operands' homes
//! directly where they can, and through the scratch registers where they cannot.

mod asm;
mod audit;
mod call;
mod condition;
pub(super) mod constraints;
pub(super) mod convention;
mod flags;
mod float;
mod frame;
mod fuse;
mod gather;
pub(super) mod go_convention;
mod hardening;
mod idiom;
mod integer;
mod intrinsic;
mod long_jump;
mod machine;
mod memory;
mod needs;
mod operand;
mod operation;
pub(crate) mod packed;
mod scalar;
mod switch;
mod vector;
mod wide;
mod x87;

use rcc_isa::x86_64::{self as isa, Assembler};
use rustc_hash::FxHashSet;

use crate::codegen::asm::Embedder;
use crate::codegen::code::{Annex, Fixup, Store};
use crate::codegen::frame::{Layout, alignment, alignment_without_spills};
use crate::codegen::switch::DeadEnds;
use crate::codegen::{Options, backend, transfer};
use crate::ir::{Conversion, Function, Inst, Label, RegSet, Traits, Type};
use crate::regalloc::{Allocation, Allocator, Machine};
use crate::target::{Features, Hardening};
use condition::Test;
use frame::Frame;
pub(crate) use operation::needed_by;

/// A loop that starts at a multiple of this takes the fewest blocks to fetch.
const LOOP_ALIGN: u32 = 16;
/// Where that would take more bytes than this, half the alignment must do.
const MAX_LOOP_PADDING: u32 = 10;

/// The buffers that serve one function after another.
pub(crate) struct Selector {
    options: Options,
    asm: Assembler,
    labels: Vec<isa::Label>,
    layout: Layout,
    annex: Annex,
}

impl Selector {
    pub(crate) fn new(options: &Options) -> Self {
        Self {
            options: *options,
            asm: Assembler::new(),
            labels: Vec::new(),
            layout: Layout::default(),
            annex: Annex::default(),
        }
    }
}

impl backend::Selector for Selector {
    fn machine(&self) -> &'static Machine {
        &machine::MACHINE
    }

    fn emit(
        &mut self,
        function: &mut Function,
        allocator: &mut Allocator,
        store: &mut Store,
    ) -> Result<(), String> {
        let has_wide_vectors = function.has_wide_vectors();
        let is_for_go = self.options.is_for_go;
        let for_go = RegSet::of(
            is_for_go.then_some(machine::phys(crate::codegen::GO_STACK_POINTER)).as_slice(),
        );
        let mut style = frame::Style::choose(function, &self.options, alignment(function));
        let allocation = allocator.allocate(function, style.reserved().union(for_go));
        let function = &*function;
        if has_wide_vectors && allocation.spill_size == 0 {
            style =
                frame::Style::choose(function, &self.options, alignment_without_spills(function));
        }
        let frame = Frame::new(style, function, allocation, &mut self.layout)?;
        let bottom = frame.bottom();
        self.annex.clear();
        self.labels.clear();
        self.labels.extend((0..function.label_count).map(|_| self.asm.label()));
        let mut emitter = Emitter {
            epilogue: self.asm.label(),
            asm: &mut self.asm,
            labels: &mut self.labels,
            annex: &mut self.annex,
            embedder: &mut store.embedder,
            function,
            allocation,
            frame,
            folded: None,
            runs: Vec::new(),
            flags: None,
            has_carry: false,
            has_frame: !function.starts_without_frame(),
            frequency: 0,
            dead_ends: DeadEnds::default(),
            optimizes: function.settings.optimizes(),
            aligns_loops: !is_for_go,
            has_avx: function.features.contains(Features::AVX),
            clears_upper_halves: has_wide_vectors && self.options.clears_upper_halves,
            hardening: function.settings.hardening,
            branch_targets: function.settings.hardening.marked_labels(function),
        };
        emitter.function();
        let runs = emitter.runs;

        let (text, start) = store.begin_text();
        let code = self.asm.finish(text).map_err(|error| format!("cannot encode: {error}"))?;
        let fixups = code.relocations().iter().map(|relocation| Fixup {
            offset: relocation.offset - start,
            referent: relocation.symbol.id,
            kind: relocation.symbol.kind.into(),
            addend: relocation.addend as i32,
        });
        let offset_of =
            |label: Label| code.offset(self.labels[label.index()]).map_or(0, |at| at - start);
        store.commit(start, function, &self.annex, fixups, offset_of);
        if !runs.is_empty() {
            let run =
                |&(label, position)| (code.offset(label).map_or(0, |at| at - start), position);
            let runs: Vec<_> = runs.iter().map(run).collect();
            audit::check(function, allocation, store.get(store.len() - 1).text, &runs);
        }
        store.describe_frame(function, allocator, &self.layout, bottom);
        Ok(())
    }
}

/// Emits one function.
struct Emitter<'a> {
    asm: &'a mut Assembler,
    /// The encoder's label for each of the function's, and for those made here.
    labels: &'a mut Vec<isa::Label>,
    annex: &'a mut Annex,
    embedder: &'a mut Embedder,
    function: &'a Function,
    allocation: &'a Allocation,
    frame: Frame<'a>,
    epilogue: isa::Label,
    folded: Option<operand::FoldedLoad>,
    /// For the [`audit`]: where each run of instructions starts, in the code and in the function.
    runs: Vec<(isa::Label, usize)>,
    flags: Option<flags::KnownFlags>,
    /// The lower half of a sum has left a carry for the upper one.
    has_carry: bool,
    /// The prologue has run before the code at hand.
    has_frame: bool,
    /// The last [`Inst::Frequency`].
    frequency: u32,
    dead_ends: DeadEnds,
    optimizes: bool,
    aligns_loops: bool,
    has_avx: bool,
    clears_upper_halves: bool,
    hardening: Hardening,
    branch_targets: FxHashSet<Label>,
}

impl Emitter<'_> {
    fn function(&mut self) {
        let function = self.function;
        if !function.traits.contains(Traits::UNTRACKED) {
            self.mark_branch_target();
        }
        if self.has_frame {
            self.prologue();
        }
        let parameters = function.transfers(function.parameters);
        transfer::receive(self, self.allocation, parameters, transfer::Side::Callee);
        let last_return = function.last_return();
        let mut position = 0;
        while let rest @ [inst, ..] = &function.insts[position..] {
            if self.annex.needs_mark(function, position) {
                let here = self.mark();
                self.annex.note_run(function, position, here);
            }
            if cfg!(debug_assertions) && !self.has_scratch() {
                self.runs.push((self.asm.here(), position));
            }
            let count = self.fuse(rest).unwrap_or_else(|| {
                match *inst {
                    Inst::Call(id) => self.call(function.call(id), position),
                    Inst::Switch { ty, value, switch } => {
                        self.switch(ty, value, function.switch(switch), position)
                    }
                    Inst::Return(results) if function.returns_at(position) => {
                        self.ret(results, position, last_return)
                    }
                    Inst::Convert { op: Conversion::ZeroExtend32, dst, src, .. }
                        if self.is_extended_in_place(dst, src, &function.insts[..position]) => {}
                    _ => self.inst(inst),
                }
                1
            });
            self.age_flags(&rest[..count]);
            position += count;
        }
    }

    fn inst(&mut self, inst: &Inst) {
        if self.allocation.is_needless(inst) {
            return;
        }
        match *inst {
            Inst::Frequency(frequency) => self.frequency = frequency,
            Inst::Frame(framing) => self.change_frame(framing),
            Inst::AlignLoop if self.aligns_loops => {
                self.asm.align_within(LOOP_ALIGN, MAX_LOOP_PADDING);
                self.asm.align(LOOP_ALIGN / 2);
            }
            Inst::AlignLoop
            | Inst::Nop
            | Inst::Cold
            | Inst::Unreachable
            | Inst::Switch { .. }
            | Inst::Call(_)
            | Inst::Return(_) => {}
            Inst::Asm(id) => crate::codegen::asm::statement(
                self,
                self.function,
                self.allocation,
                self.function.asm(id),
            ),
            Inst::Label(label) => {
                self.asm.bind(self.label(label));
                if self.branch_targets.contains(&label) {
                    self.mark_branch_target();
                }
            }
            Inst::Copy { ty, dst, src } => self.copy(ty, dst, src),
            Inst::Unary { op, ty: Type::F80, dst, src } => self.x87_unary(op, dst, src),
            Inst::Unary { op, ty, dst, src } if ty.is_integer() => self.unary(op, ty, dst, src),
            Inst::Unary { op, ty, dst, src } => self.float_unary(op, ty, dst, src),
            Inst::Binary { op, ty, dst, lhs, rhs } => match ty {
                Type::I32 | Type::I64 => self.binary(op, ty, dst, lhs, rhs),
                Type::F80 => self.x87_binary(op, dst, lhs, rhs),
                _ => self.float_binary(op, ty, dst, lhs, rhs),
            },
            Inst::Convert { op, from, to, dst, src } => match (from, to) {
                (Type::F80, _) => self.convert_from_x87(op, to, dst, src),
                (_, Type::F80) => self.convert_to_x87(op, from, dst, src),
                _ if from.is_integer() && to.is_integer() => self.extend(op, to, dst, src),
                _ => self.convert_float(op, (from, to), dst, src),
            },
            Inst::Compare { cond, ty, lhs, rhs, .. }
            | Inst::CopyIf { cond, ty, lhs, rhs, .. }
            | Inst::Branch { cond, ty, lhs, rhs, .. } => {
                self.decide(cond, Test::Compare(ty, [lhs, rhs]), std::slice::from_ref(inst));
            }
            Inst::MulWide { op, ty, low, high, lhs, rhs } => {
                self.multiply_wide(op, ty, [low, high], [lhs, rhs])
            }
            Inst::Funnel { ty, count, dst, high, low } => self.funnel(ty, count, dst, high, low),
            Inst::Carry { op, half, ty, dst, lhs, rhs } => {
                self.carry((op, half), ty, dst, [lhs, rhs])
            }
            Inst::Machine { op, immediate, dst, operands } => {
                self.machine(op, immediate, dst, operands)
            }
            Inst::AddressOf { ty, dst, address } => self.address_of(ty, dst, address),
            Inst::SymbolAddress { reach, dst, symbol } => self.symbol_address(reach, dst, symbol),
            Inst::LabelAddress { dst, label } => {
                self.lea(Type::I64, dst, isa::Mem::label(self.label(label)))
            }
            Inst::Load { stored, dst, address, .. } => self.load_memory(stored, dst, address),
            Inst::Store { stored, src, address, .. } => {
                let memory = self.address(address);
                self.store(stored, memory, src);
            }
            Inst::Atomic { op, stored, dst, pointer, value, expected } => {
                self.atomic(op, stored, dst, [pointer, value, expected]);
            }
            Inst::Fence(ordering) => self.fence(ordering),
            Inst::Prefetch { address } => {
                let memory = self.address(address);
                self.asm.prefetcht0(memory);
            }
            Inst::Alloca { dst, size, align } => self.alloca(dst, size, align),
            Inst::Special { which, dst } => self.special(which, dst),
            Inst::SetStack { src } => self.load(Type::I64, isa::Gpr::RSP, src),
            Inst::Jump(target) => self.asm.jmp(self.label(target)),
            Inst::IndirectJump { target } => {
                let target = self.reg_mem(Type::I64, target, machine::VALUE);
                self.asm.jmp(target.qword());
            }
            Inst::KeepFrame { buffer } => self.keep_frame(buffer),
            Inst::LongJump { buffer } => self.long_jump(buffer),
            Inst::RecoverFrame => self.recover_frame(),
            Inst::CopyBytes { .. }
            | Inst::FillBytes { .. }
            | Inst::IsConstant { .. }
            | Inst::ObjectSize { .. }
            | Inst::Extent { .. } => unreachable!("the optimiser leaves no {inst:?}"),
            Inst::Trap => self.asm.ud2(),
        }
    }

    #[inline]
    fn has(&self, features: Features) -> bool {
        self.function.features.contains(features)
    }

    fn label(&self, label: Label) -> isa::Label {
        self.labels[label.index()]
    }

    fn new_label(&mut self) -> Label {
        self.labels.push(self.asm.label());
        Label(self.labels.len() as u32 - 1)
    }

    /// A label for the next instruction.
    fn mark(&mut self) -> Label {
        let label = self.new_label();
        self.asm.bind(self.label(label));
        label
    }
}
