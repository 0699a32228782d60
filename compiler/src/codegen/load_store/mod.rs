//! The part of an instruction selector that all load/store machines with 32-bit instructions share.
//!
//! It walks a function's instructions, brings their operands into registers, and takes results to
//! their homes. Calls, switches and branches that are out of reach are built here too. A target
//! adds the two traits of [`target`], whose operations see machine registers alone.

mod asm;
mod branch;
mod call;
mod operand;
mod target;
mod walk;

use rcc_isa::ErrorKind;
use rcc_isa::fixed::Assembler;
use rustc_hash::FxHashSet;

pub(crate) use self::branch::Sense;
pub(crate) use self::operand::{Direction, Memory, Scratch, Source};
pub(crate) use self::target::{Arrival, Callee, Frame, Isa, Select};
use super::asm::Embedder;
use super::code::{Annex, Fixup, Referent, Store};
use super::frame::Layout;
use super::switch::DeadEnds;
use super::{Options, backend};
use crate::ir::{Function, Label};
use crate::object::{CfaOp, DwarfRegister, elf};
use crate::regalloc::{Allocation, Allocator, Machine};

/// The selector of the target `A`.
pub(crate) struct Selector<A> {
    options: Options,
    asm: Assembler<A>,
    layout: Layout,
    notes: Notes,
}

/// What is gathered beside a function's instructions. The buffers serve one function after another.
#[derive(Default)]
struct Notes {
    annex: Annex,
    /// The encoder's label for each of the function's, and for those made here.
    labels: Vec<rcc_isa::Label>,
    /// Each with the label whose offset is still to be added to its addend.
    fixups: Vec<(Fixup, Option<Label>)>,
    /// Where an indirect jump may go, if the processor is to check that.
    marked_labels: FxHashSet<Label>,
    dead_ends: DeadEnds,
    draft: Option<branch::Draft>,
    /// A prologue has run before the code at hand.
    has_frame: bool,
}

/// Emits one function.
pub(crate) struct Emitter<'a, A: Isa> {
    pub(crate) asm: &'a mut Assembler<A>,
    pub(crate) options: &'a Options,
    pub(crate) function: &'a Function,
    pub(crate) allocation: &'a Allocation,
    pub(crate) layout: &'a Layout,
    pub(crate) frame: Frame<A::Shape>,
    notes: &'a mut Notes,
    embedder: &'a mut Embedder,
}

impl<A: Isa> Selector<A> {
    pub(crate) fn new(options: &Options) -> Self {
        let (layout, notes) = Default::default();
        Self { options: *options, asm: Assembler::new(), layout, notes }
    }
}

impl<A: Isa> backend::Selector for Selector<A>
where
    for<'a> Emitter<'a, A>: Select,
{
    fn machine(&self) -> &'static Machine {
        A::MACHINE
    }

    fn emit(
        &mut self,
        function: &mut Function,
        allocator: &mut Allocator,
        store: &mut Store,
    ) -> Result<(), String> {
        let Self { options, asm, layout, notes } = self;
        let reserved = A::reserved(function, options);
        let (allocation, function) = (allocator.allocate(function, reserved), &*function);
        let frame = A::frame(function, options, allocation, layout)?;
        notes.draft = None;
        let start = loop {
            notes.begin(asm, function);
            let embedder = &mut store.embedder;
            embedder.waiting.clear();
            Emitter { asm, options, function, allocation, layout, frame, notes, embedder }.walk();
            let (text, start) = store.begin_text();
            match asm.finish(text) {
                Ok(()) => break start,
                Err(error) if error.kind() != ErrorKind::JumpOutOfRange => {
                    return Err(format!("cannot encode: {error}"));
                }
                Err(_) if notes.draft.is_some() => {
                    return Err("the function is too large for a jump to cross it".into());
                }
                Err(_) => notes.draft = Some(branch::Draft::of(asm, &notes.labels)),
            }
        };
        let offset_of = |label: Label| asm.offset(notes.labels[label.index()]).unwrap_or(0);
        let fixups = notes.fixups.iter().map(|&(fixup, label)| Fixup {
            addend: fixup.addend + label.map_or(0, offset_of) as i32,
            ..fixup
        });
        store.commit(start, function, &notes.annex, fixups, offset_of);
        // Both targets number their general registers as DWARF does.
        let base = DwarfRegister(frame.bottom.base.number().into());
        store.describe_frame(function, allocator, layout, (base, frame.bottom.offset));
        Ok(())
    }
}

impl Notes {
    fn begin<A: Isa>(&mut self, asm: &mut Assembler<A>, function: &Function) {
        asm.clear();
        self.annex.clear();
        self.fixups.clear();
        self.dead_ends = DeadEnds::default();
        self.labels.clear();
        self.labels.extend((0..function.label_count).map(|_| asm.label()));
    }
}

/// A place in the module, for the linker to fill in.
#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub(crate) referent: Referent,
    pub(crate) addend: i32,
    /// Its offset within the function counts as part of the addend.
    label: Option<Label>,
}

impl From<Referent> for Reference {
    fn from(referent: Referent) -> Self {
        Self { referent, addend: 0, label: None }
    }
}

impl Reference {
    pub(crate) fn to_label(label: Label) -> Self {
        Self { label: Some(label), ..Referent::Text.into() }
    }

    /// The function's constants, from this offset on.
    pub(crate) fn to_constant(offset: u32) -> Self {
        Self { addend: offset as i32, ..Referent::Constants.into() }
    }
}

impl<A: Isa> Emitter<'_, A> {
    /// Has the linker complete the next instruction.
    pub(crate) fn relocate(&mut self, kind: elf::RelocationType, to: impl Into<Reference>) {
        let Reference { referent, addend, label } = to.into();
        let offset = self.asm.position() + A::field_offset(kind);
        let fixup = Fixup { offset, referent: referent.pack(), kind: kind.0, addend };
        self.notes.fixups.push((fixup, label));
    }

    /// Tells the unwinder what the instructions so far have done to the frame.
    pub(crate) fn describe(&mut self, operations: impl IntoIterator<Item = CfaOp>) {
        let here = self.mark();
        self.notes.annex.unwind.extend(operations.into_iter().map(|operation| (here, operation)));
    }

    pub(crate) fn annex(&mut self) -> &mut Annex {
        &mut self.notes.annex
    }

    pub(crate) fn label(&self, label: Label) -> rcc_isa::Label {
        self.notes.labels[label.index()]
    }

    fn new_label(&mut self) -> Label {
        self.notes.labels.push(self.asm.label());
        Label(self.notes.labels.len() as u32 - 1)
    }

    fn place(&mut self, label: Label) {
        self.asm.bind(self.label(label));
    }

    /// A label for the next instruction.
    pub(crate) fn mark(&mut self) -> Label {
        let label = self.new_label();
        self.place(label);
        label
    }
}
