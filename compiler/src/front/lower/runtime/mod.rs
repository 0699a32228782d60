//! Routines that lowered code calls, such as 128-bit division, written in C.
//!
//! Those that a unit needs are compiled into its own object, weak and hidden, so that it links
//! without any library of rcc's and the linker keeps one copy of each.

use super::{Compile, Context};
use crate::diagnostics::{self, Diagnostics};
use crate::front::types::FloatFormat;
use crate::preprocess::{self, Preprocessor};
use crate::source::Loc;
use crate::target::{Settings, StackProtector};
use crate::{front, ir};

/// What the name of every routine starts with.
const PREFIX: &str = "__rcc_";

/// A group of routines that is compiled as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Library {
    /// For integers of two words.
    Wide,
    /// Identifies an x86 processor.
    Cpu,
    /// Reads and writes system registers.
    System,
    /// For binary128.
    Quad,
    /// Complex products and integer powers in one format.
    Numeric(FloatFormat),
}

impl Library {
    /// What stands for `format` in the name of a routine.
    pub(super) fn name_of(format: FloatFormat) -> &'static str {
        match format {
            FloatFormat::Single => "float",
            FloatFormat::Double => "double",
            FloatFormat::X87 | FloatFormat::DoubleDouble => "long_double",
            FloatFormat::Quad => "quad",
        }
    }

    fn source(self) -> String {
        let prelude = include_str!("prelude.h");
        match self {
            Self::Wide => [prelude, include_str!("wide.c")].concat(),
            Self::Cpu => [prelude, include_str!("cpu.c")].concat(),
            Self::System => [prelude, include_str!("system.c")].concat(),
            Self::Quad => [prelude, include_str!("quad.c")].concat(),
            Self::Numeric(format) => {
                let name = Self::name_of(format);
                format!(
                    "{prelude}#define FORMAT_{name}\n#define NAME(x) {PREFIX}{name}_##x\n{}",
                    include_str!("numeric.c")
                )
            }
        }
    }
}

/// The libraries that a unit needs.
#[derive(Default)]
pub(super) struct Runtime {
    needed: Vec<Library>,
}

impl Runtime {
    /// The symbol of the routine `name`, which `library` will define.
    pub(super) fn request(&mut self, library: Library, name: &str) -> String {
        if !self.needed.contains(&library) {
            self.needed.push(library);
        }
        [PREFIX, name].concat()
    }

    pub(super) fn define(&mut self, cx: Context<'_, '_>, compile: Compile) {
        if self.needed.is_empty() {
            return;
        }
        let settings = Settings {
            rounding_math: false,
            signaling_nans: false,
            stack_protector: StackProtector::Off,
            reorders: None,
            ..cx.options.settings
        };
        let options = front::Options {
            settings,
            relocation_model: cx.options.relocation_model,
            ..Default::default()
        };
        for library in self.needed.drain(..) {
            let settings = preprocess::Options { no_standard_dirs: true, ..Default::default() };
            let mut source = Preprocessor::new(
                settings,
                cx.types.target,
                Diagnostics::new(diagnostics::Options::default()),
            );
            let opened = source.open_text("<run-time routines>", library.source().as_bytes());
            compile(&mut source, cx.types.target, &options, cx.unit);
            if opened.is_err() || source.diagnostics.has_errors() {
                source.emit_diagnostics();
                cx.diagnostics
                    .error(Loc::NONE, "internal error: rcc's own run-time routines do not compile");
            }
        }
        for symbol in cx.unit.symbol_ids() {
            if cx.unit.name(symbol).starts_with(PREFIX.as_bytes()) {
                cx.unit.symbol_mut(symbol).retention = ir::Retention::IfReferenced;
            }
        }
    }
}
