//! The descriptions of frames that `.cfi` directives build up.

use std::ops::Range;

use super::expression::Value;
use super::{Expr, Mark, Program, StreamId};
use crate::asm::fault::Parsed;
use crate::asm::{FrameChange, PlacedChange};
use crate::object::{CfaOp, EncodedPointer, FrameStyle, FrameTable};
use crate::source::Loc;

pub(in crate::asm) struct Frame {
    start: Mark,
    loc: Loc,
    first_operation: usize,
    pub(in crate::asm) style: FrameStyle,
    /// The routine that handles exceptions, and its data, each with its `DW_EH_PE` encoding.
    pub(in crate::asm) personality: Option<(u8, Expr)>,
    pub(in crate::asm) handler_data: Option<(u8, Expr)>,
    /// The CFA's distance from its register, after those that are remembered.
    pub(in crate::asm) cfa_offset: i64,
    pub(in crate::asm) remembered: Vec<i64>,
}

#[derive(Default)]
pub(in crate::asm) struct Frames {
    open: Option<Frame>,
    /// Each with its end and its run of `operations`.
    closed: Vec<(Frame, Mark, Range<usize>)>,
    operations: Vec<(Mark, CfaOp)>,
    /// While an `asm` statement is read: what it has said of its function's frame.
    changes: Option<Vec<(Mark, FrameChange)>>,
    /// What `.cfi_sections` has chosen in place of `.eh_frame` alone.
    pub(in crate::asm) tables: Option<Vec<FrameTable>>,
}

impl Frames {
    /// The tables that the frames so far go into.
    pub(in crate::asm) fn tables_in_use(&self) -> Vec<FrameTable> {
        if self.open.is_none() && self.closed.is_empty() {
            return Vec::new();
        }
        self.tables.clone().unwrap_or_else(|| vec![FrameTable::Unwinder])
    }
}

impl Program {
    pub(in crate::asm) fn open_frame(&mut self, style: FrameStyle) -> Parsed<()> {
        if self.stream().is_zero_filled {
            return Err("this section cannot hold code".into());
        }
        let frame = Frame {
            start: self.here(),
            loc: self.loc,
            first_operation: self.frames.operations.len(),
            style,
            personality: None,
            handler_data: None,
            cfa_offset: if style.is_bare { 0 } else { self.object.cfa_offset_on_entry().into() },
            remembered: Vec::new(),
        };
        match self.frames.open.replace(frame) {
            Some(_) => Err("the previous .cfi_startproc has no .cfi_endproc".into()),
            None => Ok(()),
        }
    }

    /// The frame that is being described.
    pub(in crate::asm) fn frame(&mut self) -> Parsed<&mut Frame> {
        match &mut self.frames.open {
            Some(frame) if frame.start.stream == self.current => Ok(frame),
            Some(_) => Err("this lies in another section than its .cfi_startproc".into()),
            None => Err("this needs a .cfi_startproc before it".into()),
        }
    }

    pub(in crate::asm) fn describe_frame(&mut self, operation: CfaOp) -> Parsed<()> {
        if self.is_in_compiled_frame() {
            self.change_compiled_frame(FrameChange::Plain(operation));
            return Ok(());
        }
        self.frame()?;
        self.frames.operations.push((self.here(), operation));
        Ok(())
    }

    /// Whether `.cfi` directives are about the function around an `asm` statement.
    pub(in crate::asm) fn is_in_compiled_frame(&self) -> bool {
        self.frames.changes.is_some() && self.frames.open.is_none()
    }

    pub(in crate::asm) fn change_compiled_frame(&mut self, change: FrameChange) {
        let here = self.here();
        self.frames.changes.get_or_insert_default().push((here, change));
    }

    pub(in crate::asm) fn enter_function(&mut self) {
        self.frames.changes = Some(Vec::new());
    }

    /// Ends the statement at `loc`, whose `pieces` are sealed, and gives what it has said of the frame.
    pub(in crate::asm) fn leave_function(
        &mut self,
        pieces: &[StreamId],
        loc: Loc,
    ) -> Vec<PlacedChange> {
        let changes = self.frames.changes.take().unwrap_or_default();
        let place = |(mark, change): (Mark, _)| {
            let piece = pieces.binary_search_by_key(&mark.stream.index(), |it| it.index()).ok()?;
            let start = self.offset(Mark { stretches: 0, position: 0, ..mark });
            Some((piece, (self.offset(mark) - start) as u32, change))
        };
        changes.into_iter().map(place).collect::<Option<_>>().unwrap_or_else(|| {
            self.report(loc, "a .cfi directive lies in another section than its function".into());
            Vec::new()
        })
    }

    pub(in crate::asm) fn close_frame(&mut self) -> Parsed<()> {
        let operations = self.frame()?.first_operation..self.frames.operations.len();
        let end = self.here();
        self.frames.closed.extend(self.frames.open.take().map(|frame| (frame, end, operations)));
        Ok(())
    }

    pub(super) fn require_closed_frame(&mut self) {
        if let Some(frame) = self.frames.open.take() {
            self.report(frame.loc, "this .cfi_startproc has no .cfi_endproc".into());
        }
    }

    pub(super) fn write_frames(&mut self) {
        let tables = self.frames.tables_in_use();
        let Frames { closed, operations, .. } = std::mem::take(&mut self.frames);
        let mut placed = Vec::new();
        for (frame, end, run) in closed {
            let code = self.offset(frame.start)..self.offset(end);
            let place = |&(mark, operation)| ((self.offset(mark) - code.start) as u32, operation);
            placed.clear();
            placed.extend(operations[run].iter().map(place));
            let [personality, handler_data] =
                [frame.personality, frame.handler_data].map(|pointer| {
                    let outcome = self.encoded_pointer(pointer?);
                    self.check(frame.loc, outcome)
                });
            let style = FrameStyle { personality, ..frame.style };
            let section = self.section_of(frame.start.stream);
            for &table in &tables {
                let style = FrameStyle { table, ..style };
                self.object.add_styled_unwind_info(
                    section,
                    code.clone(),
                    &placed,
                    style,
                    handler_data,
                );
            }
        }
    }

    fn encoded_pointer(&mut self, (encoding, expr): (u8, Expr)) -> Parsed<EncodedPointer> {
        use gimli::constants as dw;
        let Value { plus: symbol @ Some(_), minus: None, addend: 0, .. } = self.evaluate(expr)?
        else {
            return Err("a personality routine and its data must be symbols".into());
        };
        let form = dw::DwEhPe(encoding);
        let size = match form.format() {
            dw::DW_EH_PE_absptr => Some(self.object.target().pointer_size),
            dw::DW_EH_PE_udata4 | dw::DW_EH_PE_sdata4 => Some(4),
            dw::DW_EH_PE_udata8 | dw::DW_EH_PE_sdata8 => Some(8),
            _ => None,
        };
        let is_relative = form.application() == dw::DW_EH_PE_pcrel;
        let size = size.filter(|_| is_relative || form.application() == dw::DW_EH_PE_absptr);
        let field = size.map(|size| super::Field { is_relative, ..super::Field::data(size) });
        let kind = field.and_then(|field| (self.machine.relocation)(field, expr.modifier));
        let (size, kind) = size.zip(kind).ok_or("this pointer encoding is not supported")?;
        Ok(EncodedPointer { encoding, size, kind, symbol: self.relocation_symbol(symbol)? })
    }
}
