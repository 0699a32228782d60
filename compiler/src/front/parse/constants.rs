//! The values of a unit's named constants, found once its last declaration has been read.

use super::{Parser, definition, expression};
use crate::diagnostics::{self, Diagnostics};
use crate::front::constant::evaluate;
use crate::front::go_header;
use crate::source::{Loc, Name, TokenKind};

/// The text of `go_asm.h`.
pub(super) fn go_header(p: &mut Parser) -> String {
    let names = go_header::possible_constants(&p.cx).into_iter();
    let constants: Vec<_> =
        names.filter_map(|(name, loc)| Some((name, value_of(p, name, loc)?, loc))).collect();
    go_header::text(&mut p.cx, &constants)
}

/// The value that `name` has as an expression, if that is a constant integer. Whatever else a
/// macro may stand for is no mistake, so no message comes of it.
fn value_of(p: &mut Parser, name: Name, loc: Loc) -> Option<i128> {
    let unheard = Diagnostics::new(diagnostics::Options::default());
    let (heard, checkpoint) =
        (std::mem::replace(&mut p.cx.pp.diagnostics, unheard), p.checkpoint());
    p.cx.pp.insert_name(name, loc);
    p.advance();
    let expr = expression::constant(p).ok().filter(|_| p.at(TokenKind::Eof));
    let value = expr.and_then(|expr| evaluate::integer(&p.cx, expr));
    while !p.at(TokenKind::Eof) {
        p.advance();
    }
    p.ahead.clear();
    p.restore(checkpoint);
    definition::forget_tree(p);
    let unheard = std::mem::replace(&mut p.cx.pp.diagnostics, heard);
    value.filter(|_| !unheard.has_errors())
}
