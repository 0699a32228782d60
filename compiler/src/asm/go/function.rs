//! One `TEXT`: how it starts and ends, and the statements in it that are no machine instruction.

use super::cursor::Cursor;
use super::frame::{self, Calls, Frame};
use super::globals::Globals;
use super::instruction::Statement;
use super::labels::Labels;
use super::mistake_at;
use super::operand::{self, Base, Operand, Place};
use crate::asm::fault::Parsed;
use crate::asm::program::{Expr, Operator, Padding, Program, Symbol};
use crate::object::{FrameStyle, SectionKind};

/// As with Go's linker.
const ALIGNMENT: u64 = 32;

/// A function whose `TEXT` has a mistake is the default one, so that its body is still checked.
#[derive(Default)]
pub(super) struct Function<'t> {
    symbol: Option<Symbol>,
    frame: Frame,
    pub(super) labels: Labels<'t>,
}

impl<'t> Function<'t> {
    /// `TEXT name(SB), [flags,] $frame[-arguments]`
    pub(super) fn start(
        &mut self,
        cursor: &mut Cursor,
        calls: Calls,
        globals: &mut Globals,
        program: &mut Program,
    ) -> Parsed<()> {
        super::select_section(b".text", SectionKind::TEXT, program);
        program.align(Padding { boundary: ALIGNMENT, limit: u64::MAX, byte: None })?;
        program.open_frame(FrameStyle::default())?;
        let (global, flags) = Globals::head(cursor)?;
        self.symbol = Some(globals.function(global, flags, program)?);
        let loc = cursor.loc();
        self.frame =
            Frame::new(cursor.term()?, flags, calls).map_err(|cause| mistake_at(loc, cause))?;
        if cursor.eat(b'-') {
            cursor.term()?;
        }
        cursor.expect_end()?;
        self.frame.enter(program)
    }

    /// Ends with a trap, so that control cannot fall into the next function.
    pub(super) fn finish(self, program: &mut Program) -> Parsed<()> {
        self.labels.finish(program);
        if let Some(symbol) = self.symbol {
            let end = program.label_at(program.here());
            let size = program.combine(end, Operator::Subtract, symbol.into())?;
            program.set_size(symbol, size);
        }
        frame::emit(program, |asm| asm.int3())?;
        program.close_frame()
    }

    /// The statement whose first word is `name`.
    pub(super) fn statement(
        &mut self,
        name: &'t [u8],
        cursor: &mut Cursor<'t>,
        globals: &mut Globals,
        program: &mut Program,
    ) -> Parsed<()> {
        self.labels.start_instruction(program)?;
        match name {
            b"NOP" | b"END" | b"FUNCDATA" | b"PCDATA" => operand::list(cursor).map(drop),
            b"BYTE" => program.integer(1, only_integer(cursor)?.into()),
            b"WORD" => program.integer(2, only_integer(cursor)?.into()),
            b"LONG" => program.integer(4, only_integer(cursor)?.into()),
            b"QUAD" => program.integer(8, only_integer(cursor)?.into()),
            b"ADJSP" => self.frame.adjust(only_integer(cursor)?, program),
            b"PCALIGN" => match only_integer(cursor)?.cast_unsigned() {
                boundary @ 8..=2048 if boundary.is_power_of_two() => {
                    program.align(Padding { boundary, limit: u64::MAX, byte: None })
                }
                _ => Err("PCALIGN takes a power of two from 8 to 2048".into()),
            },
            b"RET" => match tail_call(cursor, globals, program)? {
                Some(target) => self
                    .frame
                    .leave(program, |program| super::instruction::branch("jmp", target, program)),
                None => self.frame.leave(program, |program| frame::emit(program, |asm| asm.ret())),
            },
            _ => Statement { frame: &mut self.frame, labels: &mut self.labels, globals, program }
                .instruction(name, cursor),
        }
    }
}

fn only_integer(cursor: &mut Cursor) -> Parsed<i64> {
    cursor.expect(b'$')?;
    let value = cursor.integer()?;
    cursor.expect_end().map(|()| value)
}

/// The function that `RET name(SB)` goes on to.
fn tail_call(
    cursor: &mut Cursor,
    globals: &mut Globals,
    program: &mut Program,
) -> Parsed<Option<Expr>> {
    match operand::list(cursor)?[..] {
        [] => Ok(None),
        [(_, Operand::Memory(Place { offset, base: Base::Static(global), index: None }))] => {
            Ok(Some(globals.address(global, offset, program)))
        }
        [(loc, _), ..] => Err(mistake_at(loc, "RET takes nothing, or a function as in name(SB)")),
    }
}
