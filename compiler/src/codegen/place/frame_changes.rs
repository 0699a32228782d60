//! Weaves the `.cfi` directives of a function's `asm` statements into the description of its frame.

use std::borrow::Cow;

use crate::asm::FrameChange;
use crate::codegen::Error;
use crate::codegen::code::Code;
use crate::object::CfaOp;

/// The operations that describe the frame of `code`, whose CFA starts `cfa_offset` above its register.
pub(super) fn operations<'a>(
    code: &Code<'a>,
    mut cfa_offset: u32,
) -> Result<Cow<'a, [(u32, CfaOp)]>, Error> {
    let Some(first) = code.statements.iter().find(|it| !it.frame_changes.is_empty()) else {
        return Ok(code.unwind.into());
    };
    // At one address, the end of a prologue comes before a statement, and the start of an epilogue after.
    let mut epilogue = None;
    let own = code.unwind.iter().map(|&(at, operation)| {
        epilogue = if operation == CfaOp::RememberState { Some(at) } else { epilogue };
        let rank = if epilogue == Some(at) { 2 } else { 0 };
        (at, rank, FrameChange::Plain(operation), first.loc)
    });
    let written = code.statements.iter().flat_map(|statement| {
        statement.frame_changes.iter().map(|&(piece, offset, change)| {
            (statement.rooms[piece].0 + offset, 1, change, statement.loc)
        })
    });
    let mut changes: Vec<_> = own.chain(written).collect();
    changes.sort_by_key(|&(at, rank, ..)| (at, rank));

    let mut remembered = Vec::new();
    let settle = |(at, _, change, loc)| {
        let fault = |message: &str| Error { loc, message: message.into() };
        let out_of_range = || fault("an offset in this '.cfi' directive is out of range");
        let operation = match change {
            FrameChange::Plain(operation) => operation,
            FrameChange::MovesCfa(by) => {
                CfaOp::DefCfaOffset(cfa_offset.checked_add_signed(by).ok_or_else(out_of_range)?)
            }
            FrameChange::SavesAtCfaRegister(register, offset) => {
                let offset = offset.checked_sub_unsigned(cfa_offset).filter(|&it| it != i32::MIN);
                CfaOp::Offset(register, offset.ok_or_else(out_of_range)?)
            }
        };
        match operation {
            CfaOp::DefCfa(_, offset) | CfaOp::DefCfaOffset(offset) => cfa_offset = offset,
            CfaOp::RememberState => remembered.push(cfa_offset),
            CfaOp::RestoreState => {
                cfa_offset = remembered.pop().ok_or_else(|| fault("no state is remembered"))?;
            }
            _ => {}
        }
        Ok((at, operation))
    };
    changes.into_iter().map(settle).collect()
}
