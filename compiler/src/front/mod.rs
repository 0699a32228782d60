//! The C front end: from tokens to IR.
//!
//! [`parse`] follows the grammar and calls [`check`] for the meaning of each construct, which builds
//! the typed tree of one function ([`ast`]). [`emit`] hands that tree to [`lower`], and its vectors are
//! reused for the next function. Static data goes from [`initializer`] straight to the unit.

pub(crate) mod ast;
pub(crate) mod builtins;
mod check;
mod constant;
mod context;
mod emit;
mod go_header;
mod initializer;
mod literal;
mod lower;
mod parse;
pub(crate) mod program;
mod reserved;
mod scopes;
pub(crate) mod symbols;
pub(crate) mod types;

use self::check::attribute_names::Attribute;
pub(crate) use self::check::hindsight::Hindsight;
use self::context::Context;
pub(crate) use self::lower::plain_layout;
pub(crate) use self::program::Program;
use crate::ir;
use crate::preprocess::{Preprocessor, Query};
use crate::source::Dialect;
use crate::target::{RelocationModel, Settings, Target};

/// What the command line tells the front end.
#[derive(Clone, Debug, Default)]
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
    /// `-fpack-struct`: every record is as if declared `packed`.
    pub(crate) pack_all: bool,
    /// `-fpack-struct=`.
    pub(crate) pack_struct: Option<u32>,
    /// `-fms-extensions`: a member declared by a tag or typedef alone is anonymous.
    pub(crate) ms_extensions: bool,
    /// `-fno-builtin` or `-ffreestanding`.
    pub(crate) no_builtin: bool,
    /// The names of `-fno-builtin-NAME`.
    pub(crate) not_builtin: Vec<String>,
    /// `-fsyntax-only`.
    pub(crate) syntax_only: bool,
    /// `-masm=`.
    pub(crate) asm_syntax: ir::Syntax,
    /// `--emit=go-asm-h`: the program gets its `go_header`.
    pub(crate) go_header: bool,
    /// Those of a function that has no attribute or pragma to change them.
    pub(crate) settings: Settings,
    pub(crate) adjust: Option<Adjust>,
    /// `--param=ssp-buffer-size=`: the size from which an array of characters counts as a buffer.
    pub(crate) least_buffer: Option<u64>,
    /// `-fwhole-program`: no other unit uses this one's symbols.
    pub(crate) whole_program: bool,
    /// `-fno-semantic-interposition`: whatever replaces a definition does the same as that.
    pub(crate) no_interposition: bool,
    /// `-flax-vector-conversions`.
    pub(crate) lax_vectors: bool,
    /// `-g`: functions get their outlines.
    pub(crate) debug: bool,
    pub(crate) relocation_model: RelocationModel,
    /// Even in a program, the address of another module's object is loaded, so that it needs no copy.
    pub(crate) no_copy_relocations: bool,
    /// Even in a shared library, thread-local data lies at a fixed distance from the thread pointer.
    pub(crate) static_tls: bool,
}

impl Options {
    /// Whether a function called `name` is the C library's, if the library has one of that name.
    pub(crate) fn is_builtin(&self, name: &str) -> bool {
        !self.no_builtin
            && !self.not_builtin.iter().any(|declined| declined == name)
            && (self.dialect.gnu
                || reserved::since(name).is_some_and(|standard| self.dialect.at_least(standard)))
    }
}

/// Applies an option, as the command line spells it, to the settings of one function.
pub(crate) type Adjust = fn(&mut Settings, Target, &str) -> Result<(), Refusal>;

/// Why an option cannot be applied to a function.
pub(crate) enum Refusal {
    /// gcc does not take it there either.
    Misplaced,
    Unsupported,
}

/// Compiles the file that `pp` has open into `unit`. Mistakes go to the preprocessor's diagnostics.
pub(crate) fn compile(
    pp: &mut Preprocessor,
    target: Target,
    options: &Options,
    unit: &mut ir::Unit,
) -> Program {
    compile_knowing(Hindsight::default(), pp, target, options, unit)
}

/// Like [`compile`], with the [`Program::hindsight`] of an earlier attempt.
pub(crate) fn compile_knowing(
    hindsight: Hindsight,
    pp: &mut Preprocessor,
    target: Target,
    options: &Options,
    unit: &mut ir::Unit,
) -> Program {
    let mut cx = Context::new(pp, target, options, unit);
    cx.linker.hindsight = hindsight;
    parse::translation_unit(cx)
}

/// Answers the preprocessor's `__has_builtin` and its relatives.
pub(crate) fn answer(query: Query, name: &str, arch: crate::target::Arch) -> u32 {
    match query {
        Query::Builtin => builtins::exists(name.as_bytes(), arch).into(),
        Query::GnuAttribute => (!matches!(
            Attribute::gnu(name),
            Attribute::OnlyInLibraries | Attribute::Refused | Attribute::Unknown
        ))
        .into(),
        Query::StandardAttribute => Attribute::standard(name).1,
    }
}
