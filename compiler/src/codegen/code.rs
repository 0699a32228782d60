//! Holds finished machine code until it is known where it goes.
//!
//! The code of all functions lies in a few shared vectors, of which each [`Code`] names its runs.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::asm::{Embedder, Statement};
use super::frame::Layout;
use super::map::DescribedFrame;
use crate::ir::{Function, Label, Note, Site, SymbolId};
use crate::object::{CfaOp, DwarfRegister};
use crate::regalloc::{Allocator, Offsets};
use crate::target::Settings;

/// What a relocation refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Referent {
    Symbol(SymbolId),
    /// The start of the function's own constants.
    Constants,
    /// The start of the function's own code.
    Text,
    /// `__tls_get_addr`.
    TlsResolver,
    /// The start of the global offset table.
    OffsetTable,
}

impl Referent {
    const OTHERS: [Self; 4] = [Self::Constants, Self::Text, Self::TlsResolver, Self::OffsetTable];

    /// The referent as the 32-bit id that an encoder carries.
    pub(crate) fn pack(self) -> u32 {
        match self {
            Self::Symbol(symbol) => symbol.0,
            Self::Constants => !0,
            Self::Text => !1,
            Self::TlsResolver => !2,
            Self::OffsetTable => !3,
        }
    }

    pub(crate) fn unpack(id: u32) -> Self {
        Self::OTHERS.get(!id as usize).copied().unwrap_or(Self::Symbol(SymbolId(id)))
    }
}

/// A relocation within a function's code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fixup {
    pub(crate) offset: u32,
    /// A packed [`Referent`].
    pub(crate) referent: u32,
    /// The ELF relocation type.
    pub(crate) kind: u32,
    pub(crate) addend: i32,
}

/// A jump table's entry: four bytes of the constants, which get `target - table`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TableEntry<Target> {
    pub(crate) offset: u32,
    pub(crate) table: u32,
    pub(crate) target: Target,
}

/// What a selector gathers beside a function's instructions, while places are still labels.
#[derive(Default)]
pub(crate) struct Annex {
    constants: Vec<u8>,
    constant_offsets: FxHashMap<(u128, u8), u32>,
    table_entries: Vec<TableEntry<Label>>,
    pub(crate) unwind: Vec<(Label, CfaOp)>,
    /// The run of `unwind` that describes a prologue, if that is not at the function's start.
    pub(crate) prologue: Range<usize>,
    /// Each place where code with a frame follows code without one, with its index in `unwind`.
    framed_places: Vec<(usize, Label)>,
    lines: Vec<(Label, Site)>,
    /// In described, optimised code: where each run of instructions starts, in the code and in the function.
    runs: Vec<(Label, u32)>,
    epilogue: Option<Label>,
    /// Other returns jump there.
    pub(crate) shares_epilogue: bool,
    /// The number of the function's notes that have been looked at.
    notes_passed: usize,
    /// The return address of each call that has a landing pad, and that pad.
    pub(crate) landings: Vec<(Label, Label)>,
}

impl Annex {
    /// The alignment of every function's constants.
    pub(crate) const CONSTANTS_ALIGN: u64 = 16;

    /// The offset of a constant with these bytes, at most 16, aligned to their number.
    pub(crate) fn constant(&mut self, bytes: &[u8]) -> u32 {
        let mut key = [0; 16];
        key[..bytes.len()].copy_from_slice(bytes);
        let key = (u128::from_le_bytes(key), bytes.len() as u8);
        *self.constant_offsets.entry(key).or_insert_with(|| {
            let offset = self.constants.len().next_multiple_of(bytes.len());
            self.constants.resize(offset, 0);
            self.constants.extend_from_slice(bytes);
            offset as u32
        })
    }

    /// The offset of a new table that holds each target's distance from the table.
    pub(crate) fn jump_table(&mut self, targets: &[Label]) -> u32 {
        const ENTRY_SIZE: usize = size_of::<i32>();
        let table = self.constants.len().next_multiple_of(ENTRY_SIZE);
        self.constants.resize(table + targets.len() * ENTRY_SIZE, 0);
        let offsets = (table as u32..).step_by(ENTRY_SIZE);
        let entry = |(offset, &target)| TableEntry { offset, table: table as u32, target };
        self.table_entries.extend(offsets.zip(targets).map(entry));
        table as u32
    }

    /// Tells the unwinder that the code from `here` on has no frame, unlike the code before.
    pub(crate) fn lose_frame(&mut self, here: Label) {
        if !self.unwind.is_empty() {
            self.unwind.push((here, CfaOp::RestoreState));
        }
        self.unwind.push((here, CfaOp::RememberState));
    }

    /// The opposite, where no prologue comes between.
    pub(crate) fn regain_frame(&mut self, here: Label) {
        self.framed_places.push((self.unwind.len(), here));
    }

    /// All that the unwinder is told, in order.
    fn all_unwind(&self) -> impl Iterator<Item = (Label, CfaOp)> {
        let mut done = 0;
        let runs = self.framed_places.iter().flat_map(move |&(index, here)| {
            let before = &self.unwind[std::mem::replace(&mut done, index)..index];
            let again = self.unwind[self.prologue.clone()].iter().map(move |it| (here, it.1));
            before.iter().copied().chain(again)
        });
        runs.chain(self.unwind[self.framed_places.last().map_or(0, |it| it.0)..].iter().copied())
    }

    /// Whether a debugger must know where the code for the instruction at `position` starts.
    #[inline]
    pub(crate) fn needs_mark(&self, function: &Function, position: usize) -> bool {
        let is_due = |note: &(u32, Note)| note.0 as usize <= position;
        !function.notes.is_empty()
            && (function.settings.optimizes()
                || function.notes.get(self.notes_passed).is_some_and(is_due))
    }

    pub(crate) fn note_run(&mut self, function: &Function, position: usize, here: Label) {
        let mut line = None;
        while let Some((_, note)) =
            function.notes.get(self.notes_passed).filter(|note| note.0 as usize <= position)
        {
            self.notes_passed += 1;
            if let Note::Line(site) = *note {
                line = Some((here, site));
            }
        }
        self.lines.extend(line);
        self.runs.extend(function.settings.optimizes().then_some((here, position as u32)));
    }

    pub(crate) fn note_epilogue(&mut self, function: &Function, here: Label) {
        self.epilogue = Some(here);
        self.lines.extend(function.exit_site().map(|site| (here, site)));
    }

    pub(crate) fn clear(&mut self) {
        (self.prologue, self.notes_passed) = (0..0, 0);
        (self.epilogue, self.shares_epilogue) = (None, false);
        self.runs.clear();
        self.framed_places.clear();
        self.constants.clear();
        self.constant_offsets.clear();
        self.table_entries.clear();
        self.unwind.clear();
        self.lines.clear();
        self.landings.clear();
    }
}

/// One function's code. All offsets count from the start of its text or of its constants.
pub(crate) struct Code<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) fixups: &'a [Fixup],
    pub(crate) constants: &'a [u8],
    pub(crate) table_entries: &'a [TableEntry<u32>],
    pub(crate) unwind: &'a [(u32, CfaOp)],
    pub(crate) lines: &'a [(u32, Site)],
    pub(crate) landings: &'a [(u32, u32)],
    /// The symbols that name places inside the function.
    pub(crate) labels: &'a [(u32, SymbolId)],
    pub(crate) statements: &'a [Statement<u32>],
    pub(crate) frame: Option<&'a Arc<DescribedFrame>>,
    pub(crate) settings: &'a Settings,
    pub(crate) watched_calls: &'a [u32],
}

#[derive(Default)]
pub(crate) struct Store {
    /// Each function starts at a multiple of [`Self::ALIGN`], so that alignment inside it holds.
    text: Vec<u8>,
    fixups: Vec<Fixup>,
    constants: Vec<u8>,
    table_entries: Vec<TableEntry<u32>>,
    unwind: Vec<(u32, CfaOp)>,
    lines: Vec<(u32, Site)>,
    landings: Vec<(u32, u32)>,
    labels: Vec<(u32, SymbolId)>,
    statements: Vec<Statement<u32>>,
    runs: Vec<Runs>,
    /// Those of the function that was committed last.
    offsets: Offsets,
    pub(crate) embedder: Embedder,
}

struct Runs {
    text: Range<usize>,
    fixups: Range<usize>,
    constants: Range<usize>,
    table_entries: Range<usize>,
    unwind: Range<usize>,
    lines: Range<usize>,
    landings: Range<usize>,
    labels: Range<usize>,
    statements: Range<usize>,
    frame: Option<Arc<DescribedFrame>>,
    settings: Settings,
    watched_calls: Vec<u32>,
}

impl Store {
    const ALIGN: usize = 16;

    pub(crate) fn len(&self) -> usize {
        self.runs.len()
    }

    /// The vector that an encoder appends the next function's text to, and where that will start.
    pub(crate) fn begin_text(&mut self) -> (&mut Vec<u8>, u32) {
        let start =
            self.text.len().next_multiple_of(Self::ALIGN.max(self.embedder.alignment() as usize));
        self.text.resize(start, 0);
        (&mut self.text, start as u32)
    }

    /// Completes the function whose text was appended from `start` on.
    pub(crate) fn commit(
        &mut self,
        start: u32,
        function: &Function,
        annex: &Annex,
        fixups: impl Iterator<Item = Fixup>,
        offset_of: impl Fn(Label) -> u32,
    ) {
        fn append<T>(all: &mut Vec<T>, more: impl Iterator<Item = T>) -> Range<usize> {
            let start = all.len();
            all.extend(more);
            start..all.len()
        }
        let entries = annex.table_entries.iter().map(|&TableEntry { offset, table, target }| {
            TableEntry { offset, table, target: offset_of(target) }
        });
        let unwind = annex.all_unwind().map(|(label, op)| (offset_of(label), op));
        let lines = annex.lines.iter().map(|&(label, loc)| (offset_of(label), loc));
        let landings = annex.landings.iter().map(|&(call, pad)| (offset_of(call), offset_of(pad)));
        let labels = function.addressed_labels.iter();
        let labels = labels.filter_map(|&(label, symbol)| symbol.map(|it| (offset_of(label), it)));
        self.offsets.runs.clear();
        self.offsets
            .runs
            .extend(annex.runs.iter().map(|&(label, position)| (offset_of(label), position)));
        self.offsets.shared_epilogue =
            annex.epilogue.filter(|_| annex.shares_epilogue).map(&offset_of);
        self.runs.push(Runs {
            settings: function.settings,
            watched_calls: function.watched_calls(),
            text: start as usize..self.text.len(),
            fixups: append(&mut self.fixups, fixups),
            constants: append(&mut self.constants, annex.constants.iter().copied()),
            table_entries: append(&mut self.table_entries, entries),
            unwind: append(&mut self.unwind, unwind),
            lines: append(&mut self.lines, lines),
            landings: append(&mut self.landings, landings),
            labels: append(&mut self.labels, labels),
            statements: append(&mut self.statements, self.embedder.drain(&offset_of)),
            frame: None,
        });
    }

    /// Records, for a debugger, where the variables of the function just committed are. Its frame's lowest
    /// address is the register of `bottom` plus the offset.
    pub(crate) fn describe_frame(
        &mut self,
        function: &Function,
        allocator: &Allocator,
        layout: &Layout,
        bottom: (DwarfRegister, i64),
    ) {
        if let Some(runs) = self.runs.last_mut().filter(|_| function.outline.is_some()) {
            let stays =
                allocator.whereabouts(function, &self.text[runs.text.clone()], &self.offsets);
            runs.frame = DescribedFrame::new(function, layout, bottom, stays).map(Arc::new);
        }
    }

    pub(crate) fn get(&self, index: usize) -> Code<'_> {
        let runs = &self.runs[index];
        Code {
            text: &self.text[runs.text.clone()],
            fixups: &self.fixups[runs.fixups.clone()],
            constants: &self.constants[runs.constants.clone()],
            table_entries: &self.table_entries[runs.table_entries.clone()],
            unwind: &self.unwind[runs.unwind.clone()],
            lines: &self.lines[runs.lines.clone()],
            landings: &self.landings[runs.landings.clone()],
            labels: &self.labels[runs.labels.clone()],
            statements: &self.statements[runs.statements.clone()],
            frame: runs.frame.as_ref(),
            settings: &runs.settings,
            watched_calls: &runs.watched_calls,
        }
    }
}
