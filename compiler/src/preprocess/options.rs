//! What the command line and the front end tell the preprocessor.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::source::Dialect;
use crate::target::{Optimize, RelocationModel};

/// What kind of text the main file is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Language {
    #[default]
    C,
    /// The output of `-E`: it has line markers and pragmas, and no macros are predefined.
    Preprocessed,
    /// Assembly, in which `#` may start a comment and a quote need not be closed.
    Assembly,
}

/// A `-D` or `-U` option.
#[derive(Clone, Debug)]
pub(crate) enum MacroOption {
    /// `NAME`, `NAME=BODY` or `NAME(PARAMETERS)=BODY`.
    Define(OsString),
    Undefine(OsString),
}

/// A question that only the front end can answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Query {
    /// `__has_builtin(name)`.
    Builtin,
    /// `__has_attribute(name)`, or `__has_c_attribute(gnu::name)`; without `__` around the name.
    GnuAttribute,
    /// `__has_c_attribute(name)`, whose answer is a date such as 202311; without `__` around the name.
    StandardAttribute,
}

/// The settings of one run of the preprocessor.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) dialect: Dialect,
    pub(crate) language: Language,
    /// In the order of the command line, after the predefined macros.
    pub(crate) macros: Vec<MacroOption>,
    /// `-iquote`.
    pub(crate) quote_dirs: Vec<PathBuf>,
    /// `-I`.
    pub(crate) include_dirs: Vec<PathBuf>,
    /// `-isystem`.
    pub(crate) system_dirs: Vec<PathBuf>,
    /// `-idirafter`.
    pub(crate) after_dirs: Vec<PathBuf>,
    /// `-nostdinc`: neither rcc's own headers nor those of the system are searched.
    pub(crate) no_standard_dirs: bool,
    /// `--sysroot`.
    pub(crate) sysroot: Option<PathBuf>,
    /// `-imacros`.
    pub(crate) macro_files: Vec<PathBuf>,
    /// `-include`.
    pub(crate) forced_includes: Vec<PathBuf>,
    /// `-MG`: a header that does not exist is a dependency, not an error.
    pub(crate) generated_headers: bool,
    /// `-fmacro-prefix-map=OLD=NEW`, for `__FILE__`; the last that matches wins.
    pub(crate) prefix_map: Vec<(PathBuf, PathBuf)>,
    /// `-g3`: whether to keep each change of a macro.
    pub(crate) logs_macros: bool,
    /// `SOURCE_DATE_EPOCH`, for `__DATE__` and `__TIME__`.
    pub(crate) source_date_epoch: Option<i64>,
    /// `-ffreestanding`.
    pub(crate) freestanding: bool,
    /// `-fgnu89-inline`, which C89 implies.
    pub(crate) gnu89_inline: bool,
    /// `-undef`: only the macros of the C standard are predefined.
    pub(crate) only_standard_macros: bool,
    /// `-trigraphs`, which the strict dialects before C23 imply.
    pub(crate) trigraphs: bool,
    pub(crate) optimize: Optimize,
    pub(crate) relocation_model: RelocationModel,
    /// It was `-fpic` or `-fpie` that chose the model.
    pub(crate) is_small_pic: bool,
    /// Gives 0 for whatever the front end lacks.
    pub(crate) answer: Option<fn(Query, &str, crate::target::Arch) -> u32>,
}

/// Which macro definitions `-E` prints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Definitions {
    #[default]
    Hidden,
    /// `-dD`: each where it stands.
    InPlace,
    /// `-dM`: those that are left at the end, and nothing else.
    Only,
}

/// The shape of the output of `-E`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PrintOptions {
    /// `-P`.
    pub(crate) no_line_markers: bool,
    /// `-C`.
    pub(crate) keep_comments: bool,
    pub(crate) definitions: Definitions,
    /// `-g`: the output names the working directory, for whoever compiles it elsewhere.
    pub(crate) names_directory: bool,
}

/// What the first line markers of preprocessed text say about where it was made.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub(crate) main_file: Option<PathBuf>,
    pub(crate) directory: Option<PathBuf>,
}
