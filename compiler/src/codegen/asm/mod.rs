//! Emits `asm` statements, for every target.
//!
//! A selector moves the operands and leaves room for the text, which is only measured at this
//! point. It is assembled into that room when the function has found its place in the object.

mod moves;
mod text;

use super::transfer::{self, Mover, Side};
use crate::asm::{Assembler, Measured, Piece, PlacedChange, Share};
use crate::inline_asm::Dialect;
use crate::ir::{Asm, Function, Label, PhysReg, RegSet, SlotId, SymbolId};
use crate::object::Object;
use crate::regalloc::Allocation;
use crate::source::Loc;
use crate::target::Target;

/// What a selector does for an `asm` statement, beside moving values.
pub(crate) trait Host: Mover {
    fn target(&self) -> Target;
    fn new_label(&mut self) -> Label;
    fn place(&mut self, label: Label);
    fn jump(&mut self, target: Label);
    /// Leaves room for a piece of the text, and returns a label for it.
    fn reserve(&mut self, piece: Piece) -> Label;
    /// The register and the offset that a slot is at.
    fn slot_address(&self, slot: SlotId) -> (PhysReg, i64);
    /// The registers that the frame needs for itself.
    fn frame_registers(&self) -> RegSet;
    fn embedder(&mut self) -> &mut Embedder;
}

/// A statement's final text. Its places in the function are labels at first, and then offsets.
pub(crate) struct Statement<At> {
    pub(crate) text: Result<Vec<u8>, String>,
    pub(crate) loc: Loc,
    pub(crate) rooms: Vec<(At, Piece)>,
    pub(crate) frame_changes: Vec<PlacedChange>,
    /// What the text means by [`symbol_name`] and [`label_name`] of each index.
    pub(crate) symbols: Vec<SymbolId>,
    pub(crate) labels: Vec<At>,
}

pub(crate) fn symbol_name(index: usize) -> String {
    format!(".Loperand.{index}")
}

pub(crate) fn label_name(index: usize) -> String {
    format!(".Lgoto.{index}")
}

/// What lasts from one statement of a unit to the next.
#[derive(Default)]
pub(crate) struct Embedder {
    /// Knows the macros so far. It is made for the first statement.
    measurer: Option<Box<Assembler>>,
    count: u32,
    /// The statements of the function at hand.
    pub(crate) waiting: Vec<Statement<Label>>,
}

impl Embedder {
    fn measurer(&mut self, target: Target) -> &mut Assembler {
        self.measurer.get_or_insert_with(|| Box::new(Assembler::new(Object::new(target), &[])))
    }

    /// Takes note of an `asm` at file scope, whose macros later statements may use.
    /// Returns the room that it needs, if it has a `position` among the definitions.
    pub(crate) fn declaration(
        &mut self,
        text: &[u8],
        position: Option<u32>,
        target: Target,
    ) -> Vec<Share> {
        if position.is_some() {
            return self.measurer(target).measure_declaration(text);
        }
        self.measurer(target).declaration(text, Loc::NONE);
        Vec::new()
    }

    /// The alignment that the statements of the function at hand count on.
    pub(crate) fn alignment(&self) -> u32 {
        alignment(&self.waiting)
    }

    /// Hands over the statements of a function that is laid out.
    pub(crate) fn drain(
        &mut self,
        offset_of: impl Fn(Label) -> u32,
    ) -> impl Iterator<Item = Statement<u32>> {
        self.waiting.drain(..).map(
            move |Statement { text, loc, rooms, frame_changes, symbols, labels }| Statement {
                text,
                loc,
                rooms: rooms.into_iter().map(|(label, piece)| (offset_of(label), piece)).collect(),
                frame_changes,
                symbols,
                labels: labels.into_iter().map(&offset_of).collect(),
            },
        )
    }
}

pub(crate) fn alignment<At>(statements: &[Statement<At>]) -> u32 {
    statements.iter().flat_map(|it| &it.rooms).map(|(_, piece)| piece.boundary).fold(1, u32::max)
}

pub(crate) fn statement(
    host: &mut impl Host,
    function: &Function,
    allocation: &Allocation,
    asm: &Asm,
) {
    let registers = moves::Registers::choose(function, allocation, asm);
    let outputs = registers.outputs();
    // On the way to a label, the outputs have to be taken to their homes too.
    let stubs: Vec<_> =
        asm.labels.iter().filter(|_| !outputs.is_empty()).map(|_| host.new_label()).collect();
    let labels = if stubs.is_empty() { asm.labels.clone() } else { stubs.clone() };

    let target = host.target();
    let dialect = Dialect::of(target.arch);
    host.embedder().count += 1;
    let unique = host.embedder().count;
    let mut writer =
        text::Writer { host, function, asm, registers: &registers, dialect, symbols: Vec::new() };
    let (text, symbols) = (writer.text(unique), writer.symbols);

    moves::send(host, function, allocation, &registers.inputs());
    let Measured { pieces, frame_changes } = match &text {
        Ok(text) if !text.trim_ascii().is_empty() => host.embedder().measurer(target).measure(text),
        _ => Measured::default(),
    };
    let rooms: Vec<_> = pieces.into_iter().map(|piece| (host.reserve(piece), piece)).collect();
    if text.is_err() || !rooms.is_empty() {
        let statement = Statement { text, loc: asm.loc, rooms, frame_changes, symbols, labels };
        host.embedder().waiting.push(statement);
    }
    transfer::receive(host, allocation, &outputs, Side::Caller);

    if !stubs.is_empty() {
        let end = host.new_label();
        host.jump(end);
        for (stub, &label) in stubs.into_iter().zip(&asm.labels) {
            host.place(stub);
            transfer::receive(host, allocation, &outputs, Side::Caller);
            host.jump(label);
        }
        host.place(end);
    }
}
