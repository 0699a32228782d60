//! What a command line asks for, once its options are read.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::language::Language;
use super::queries::Query;
use crate::codegen::Level;
use crate::output::STANDARD_STREAM;
use crate::preprocess::{MacroOption, Optimize};
use crate::target::Target;
use crate::{codegen, diagnostics, front, link, preprocess};

/// The stage after which a command stops. Of several, the earliest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Goal {
    Preprocess,
    Check,
    Ir,
    Object,
    Link,
}

/// A file to be compiled.
#[derive(Clone, Debug)]
pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) language: Language,
}

/// A word of the command line whose position matters to the linker.
#[derive(Clone, Debug)]
pub(super) enum Operand {
    Source(Source),
    /// An object, an archive, a shared library or a linker script.
    LinkerFile(PathBuf),
    LinkerOption(OsString),
}

/// A whole command line. The options of a stage go straight into that stage's own settings.
#[derive(Clone)]
pub(super) struct Command {
    pub(super) goal: Goal,
    pub(super) query: Option<Query>,
    pub(super) target: Target,
    pub(super) operands: Vec<Operand>,
    /// What the latest `-x` says of the files that follow it.
    pub(super) language: Option<Language>,
    pub(super) output: Option<PathBuf>,
    pub(super) time_report: bool,
    pub(super) diagnostics: diagnostics::Options,
    pub(super) preprocess: preprocess::Options,
    pub(super) print: preprocess::PrintOptions,
    pub(super) front: front::Options,
    pub(super) codegen: codegen::Options,
    pub(super) link: link::Options,
}

impl Command {
    pub(super) fn new(target: Target) -> Self {
        Self {
            goal: Goal::Link,
            query: None,
            target,
            operands: Vec::new(),
            language: None,
            output: None,
            time_report: false,
            diagnostics: diagnostics::Options::default(),
            preprocess: preprocess::Options::default(),
            print: preprocess::PrintOptions::default(),
            front: front::Options::default(),
            codegen: codegen::Options::new(target),
            link: link::Options::default(),
        }
    }

    pub(super) fn stop_after(&mut self, goal: Goal) {
        self.goal = self.goal.min(goal);
    }

    pub(super) fn define(&mut self, definition: impl Into<OsString>) {
        self.preprocess.macros.push(MacroOption::Define(definition.into()));
    }

    /// Defines a macro ahead of the user's `-D` and `-U`, which may override it.
    pub(super) fn predefine(&mut self, definition: &str) {
        self.preprocess.macros.insert(0, MacroOption::Define(definition.into()));
    }

    pub(super) fn pass_to_linker(&mut self, word: impl Into<OsString>) {
        self.operands.push(Operand::LinkerOption(word.into()));
    }

    /// Applies `-shared`, `-static` or the like. Whatever their order, making an object or a library
    /// outranks making a static program, which outranks the choice of `-pie` and `-no-pie`.
    pub(super) fn choose_product(&mut self, product: link::Product) {
        use link::Product::{Fixed, Pie, Relocatable, Shared, Static, StaticPie};
        let rank = |product| match product {
            Pie | Fixed => 0,
            Static | StaticPie => 1,
            Shared | Relocatable => 2,
        };
        if rank(product) >= rank(self.link.product) {
            self.link.product = product;
        }
    }

    /// Gives each stage the settings that it shares with another. The options table sets them in
    /// the earliest stage only.
    pub(super) fn share_settings(&mut self) {
        let shared = &mut self.preprocess;
        shared.answer = Some(front::answer);
        self.front.dialect = shared.dialect;
        self.front.gnu89_inline = shared.gnu89_inline;
        self.front.optimize = shared.optimize != Optimize::Nothing;
        self.front.relocation_model = shared.relocation_model;
        self.front.no_builtin |= shared.freestanding;
        self.front.syntax_only = self.goal == Goal::Check;
        self.codegen.target = self.target;
        self.codegen.level =
            if self.front.optimize { Level::Optimise } else { Level::SpillEverything };
        self.codegen.relocation_model = shared.relocation_model;
        self.codegen.print_ir = self.goal == Goal::Ir;
        self.link.sysroot = shared.sysroot.clone();
        if self.link.threads {
            self.predefine("_REENTRANT");
        }
    }

    pub(super) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::Source(source) => Some(source),
            _ => None,
        })
    }

    /// The files that the command line names as inputs.
    pub(super) fn input_files(&self) -> impl Iterator<Item = &Path> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::Source(Source { path, .. }) | Operand::LinkerFile(path) => Some(&**path),
            Operand::LinkerOption(_) => None,
        })
    }

    /// The program or library that a link makes.
    pub(super) fn linked_output(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("a.out"))
    }

    /// The file that receives the result for `source`.
    pub(super) fn output_for(&self, source: &Source) -> PathBuf {
        match (&self.output, self.goal) {
            (Some(path), _) => path.clone(),
            (None, Goal::Preprocess | Goal::Check | Goal::Ir) => STANDARD_STREAM.into(),
            (None, Goal::Object) => source.in_working_directory("o"),
            (None, Goal::Link) => self.linked_output().to_owned(),
        }
    }
}

impl Source {
    /// The source's name without its directory, and with another suffix.
    pub(super) fn in_working_directory(&self, suffix: &str) -> PathBuf {
        Path::new(self.path.file_name().unwrap_or_default()).with_extension(suffix)
    }
}
