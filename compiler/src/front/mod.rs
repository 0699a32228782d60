//! The C front end: from tokens to IR.

pub(crate) mod ast;
pub(crate) mod builtins;
mod lower;
pub(crate) mod symbols;
pub(crate) mod types;

use crate::ir;
use crate::source::Dialect;
use crate::target::RelocationModel;

/// What the command line tells the front end.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub(crate) dialect: Dialect,
    /// `-fgnu89-inline`, which C89 implies.
    pub(crate) gnu89_inline: bool,
    /// `-fcommon`.
    pub(crate) common: bool,
    /// `-fvisibility=`.
    pub(crate) visibility: ir::Visibility,
    /// `-fshort-enums`.
    pub(crate) short_enums: bool,
    /// `-fpack-struct=`.
    pub(crate) pack_struct: Option<u32>,
    /// `-fms-extensions`: a member declared by a tag or typedef alone is anonymous.
    pub(crate) ms_extensions: bool,
    /// `-fno-builtin` or `-ffreestanding`.
    pub(crate) no_builtin: bool,
    /// `-fsyntax-only`.
    pub(crate) syntax_only: bool,
    pub(crate) optimize: bool,
    pub(crate) relocation_model: RelocationModel,
}
