//! What a command line asks for, once its options are read.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::language::Language;
use super::queries::Query;
use super::{Failure, dependencies, go, options};
use crate::ir::Syntax;
use crate::output::STANDARD_STREAM;
use crate::preprocess::MacroOption;
use crate::target::{
    Arch, Hardening, RelocationModel, Settings, Signedness, StackProtector, Target,
};
use crate::{asm, codegen, debuginfo, diagnostics, front, link, preprocess};

/// The stage after which a command stops. Of several, the earliest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Goal {
    Dependencies,
    Preprocess,
    Check,
    GoHeader,
    Ir,
    Assembly,
    Object,
    Link,
}

/// A file to be compiled.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(super) path: PathBuf,
    pub(super) language: Language,
}

/// A word of the command line whose position matters to the linker.
#[derive(Clone, Debug)]
pub(crate) enum Operand {
    Source(Source),
    /// An object, an archive, a shared library or a linker script.
    LinkerFile(PathBuf),
    LinkerOption(OsString),
}

/// A whole command line. The options of a stage go straight into that stage's own settings.
#[derive(Clone)]
pub(crate) struct Command {
    /// Nothing runs after it, so it need not free its memory.
    pub(crate) ends_process: bool,
    pub(super) goal: Goal,
    pub(crate) query: Option<Query>,
    pub(super) target: Target,
    pub(crate) operands: Vec<Operand>,
    /// What the latest `-x` says of the files that follow it.
    pub(super) language: Option<Language>,
    pub(super) output: Option<PathBuf>,
    pub(super) time_report: bool,
    /// The package of the `·names` in Go assembly.
    pub(super) go_package: String,
    /// With `-run`, the program's name and its arguments.
    pub(super) script_arguments: Option<Vec<OsString>>,
    /// The words of `-Wp,`, which are read after all other options.
    pub(super) preprocessor_words: Vec<OsString>,
    /// The options that are only for C++, each of which gets a warning.
    pub(super) foreign_options: Vec<String>,
    /// The warnings that `-Werror=` names and rcc lacks, as in `-Wshadow`.
    pub(super) unchecked_errors: Vec<String>,
    /// Overrides the target's.
    pub(super) char_sign: Option<Signedness>,
    /// Overrides the dialect's.
    pub(super) gnu_keywords: Option<bool>,
    /// `-fworking-directory`, if it or its opposite is given.
    pub(super) names_directory: Option<bool>,
    /// `-flto`, with which the whole program is what is linked, not what is compiled.
    pub(super) is_for_lto: bool,
    pub(super) settings: Settings,
    /// What follows each `-m`.
    pub(super) machine_options: Vec<String>,
    /// The last option that chose a protection of branches, and the processor that it is for.
    pub(super) protection_option: Option<(&'static str, Arch)>,
    /// The directories of `-Wa,-I`.
    pub(super) assembler_dirs: Vec<PathBuf>,
    /// What `-Wa,` says about compressing debugging information, which outranks `-gz`.
    pub(super) compresses_objects: Option<bool>,
    pub(super) assembler: asm::Options,
    pub(super) dependencies: dependencies::Options,
    pub(super) diagnostics: diagnostics::Options,
    pub(super) preprocess: preprocess::Options,
    pub(super) print: preprocess::PrintOptions,
    pub(super) front: front::Options,
    pub(super) codegen: codegen::Options,
    pub(super) debuginfo: debuginfo::Options,
    pub(crate) link: link::Options,
}

impl Command {
    pub(super) fn new(target: Target) -> Self {
        Self {
            ends_process: false,
            goal: Goal::Link,
            query: None,
            target,
            operands: Vec::new(),
            language: None,
            output: None,
            time_report: false,
            go_package: "main".into(),
            script_arguments: None,
            preprocessor_words: Vec::new(),
            foreign_options: Vec::new(),
            unchecked_errors: Vec::new(),
            char_sign: None,
            gnu_keywords: None,
            names_directory: None,
            is_for_lto: false,
            settings: Settings::default(),
            machine_options: Vec::new(),
            protection_option: None,
            assembler_dirs: Vec::new(),
            compresses_objects: None,
            assembler: asm::Options::default(),
            dependencies: dependencies::Options::default(),
            diagnostics: diagnostics::Options::default(),
            preprocess: preprocess::Options::default(),
            print: preprocess::PrintOptions::default(),
            front: front::Options::default(),
            codegen: codegen::Options::new(target),
            debuginfo: debuginfo::Options::default(),
            link: link::Options::default(),
        }
    }

    pub(super) fn stop_after(&mut self, goal: Goal) {
        self.goal = self.goal.min(goal);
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

    /// Refuses options that contradict each other.
    pub(super) fn check_consistency(&self) -> Result<(), Failure> {
        if let Some((option, arch)) = self.protection_option
            && arch != self.target.arch
            && self.settings.hardening.features() != 0
        {
            return Err(format!("'{option}' is not supported for {}", self.target.triple).into());
        }
        let rule = &self.dependencies;
        let shapes_rule = rule.file.is_some() || rule.phony_headers || !rule.targets.is_empty();
        let is_other_syntax = self.front.asm_syntax != Syntax::Gnu || self.codegen.is_for_go;
        let is_script = self.script_arguments.is_some();
        Err(Failure::from(if shapes_rule && rule.headers.is_none() {
            "-MF, -MT, -MQ and -MP need one of -M, -MM, -MD and -MMD"
        } else if self.preprocess.generated_headers && self.goal != Goal::Dependencies {
            "-MG needs -M or -MM"
        } else if self.script_arguments.as_ref().is_some_and(Vec::is_empty) {
            "missing FILE after '-run'"
        } else if is_script && (self.goal != Goal::Link || self.output.is_some()) {
            "-run writes no file, so it excludes -o, -c and the like"
        } else if is_script && self.target.arch != Target::HOST.arch {
            "-run cannot start a program for another processor"
        } else if is_other_syntax && self.target.arch != Arch::X86_64 {
            "only x86-64 has a choice of syntax for -masm="
        } else if self.codegen.is_for_go && self.goal > Goal::Assembly {
            "-masm=go needs -S"
        } else if self.codegen.is_for_go && self.sources().any(|it| it.language.is_assembly()) {
            "-masm=go takes only C"
        } else {
            return Ok(());
        }))
    }

    /// Gives each stage the settings that it shares with another. The options table sets them in
    /// the earliest stage only.
    pub(super) fn share_settings(&mut self) {
        self.target.char_sign = self.char_sign.unwrap_or(self.target.char_sign);
        if self.codegen.is_for_go {
            self.prepare_for_go();
        }
        let shared = &mut self.preprocess;
        shared.logs_macros = self.debuginfo.detail == debuginfo::Detail::Macros;
        shared.answer = Some(front::answer);
        shared.optimize = self.settings.optimize;
        shared.dialect.gnu_keywords = self.gnu_keywords.unwrap_or(shared.dialect.gnu);
        self.front.dialect = shared.dialect;
        self.front.gnu89_inline = shared.gnu89_inline;
        self.front.settings = self.settings;
        self.front.adjust = Some(options::adjust);
        self.front.whole_program &= !self.is_for_lto;
        self.front.relocation_model = shared.relocation_model;
        self.front.no_builtin |= shared.freestanding;
        self.front.no_copy_relocations = self.script_arguments.is_some();
        self.front.go_header = self.goal == Goal::GoHeader;
        self.front.syntax_only = self.goal == Goal::Check || self.front.go_header;
        self.front.debug =
            self.debuginfo.detail != debuginfo::Detail::None || self.codegen.is_for_go;
        self.print.names_directory = self.names_directory.unwrap_or(self.front.debug);
        self.codegen.target = self.target;
        self.codegen.optimizes = self.settings.optimizes();
        self.codegen.hardening = self.settings.hardening;
        self.codegen.relocation_model = shared.relocation_model;
        self.codegen.print_ssa &= self.goal == Goal::Ir;
        self.codegen.print_ir = self.goal == Goal::Ir && !self.codegen.print_ssa;
        self.link.sysroot = shared.sysroot.clone();
        self.share_with_assembler();
        self.predefine_for_settings();
    }

    fn predefine_for_settings(&mut self) {
        let (settings, arch) = (self.settings, self.target.arch);
        let Settings { hardening, stack_protector, .. } = settings;
        let protections = format!("__CET__={}", hardening.features());
        let macros = [
            (settings.optimizes() && !settings.inlines, "__NO_INLINE__"),
            (settings.exceptions, "__EXCEPTIONS"),
            (settings.rounding_math, "__ROUNDING_MATH__"),
            (settings.signaling_nans, "__SUPPORT_SNAN__"),
            (!settings.sets_errno(), "__NO_MATH_ERRNO__"),
            (self.link.threads, "_REENTRANT"),
            (arch == Arch::X86_64 && hardening.features() != 0, &protections),
            (arch == Arch::Aarch64 && hardening.branch_targets, "__ARM_FEATURE_BTI_DEFAULT"),
            (arch == Arch::Aarch64 && hardening.returns, "__ARM_FEATURE_PAC_DEFAULT"),
            (arch == Arch::Aarch64 && self.front.short_enums, "__ARM_SIZEOF_MINIMAL_ENUM=1"),
            (arch == Arch::Aarch64 && !self.front.short_enums, "__ARM_SIZEOF_MINIMAL_ENUM=4"),
            (stack_protector == StackProtector::Buffers, "__SSP__=1"),
            (stack_protector == StackProtector::All, "__SSP_ALL__=2"),
            (stack_protector == StackProtector::Strong, "__SSP_STRONG__=3"),
            (stack_protector == StackProtector::Explicit, "__SSP_EXPLICIT__=4"),
        ];
        macros.iter().filter(|(applies, _)| *applies).for_each(|(_, text)| self.predefine(text));
    }

    /// What gcc passes on to GNU as and to the linker, ahead of the user's own words.
    fn share_with_assembler(&mut self) {
        let (options, debuginfo) = (&mut self.assembler, &self.debuginfo);
        if self.diagnostics.silent {
            options.warnings.get_or_insert(diagnostics::Level::Ignored);
        }
        if debuginfo.detail != debuginfo::Detail::None {
            options.dwarf_version.get_or_insert(debuginfo.version);
        }
        options.prefix_map = debuginfo.prefix_map.clone();
        if debuginfo.is_compressed && self.links() && self.script_arguments.is_none() {
            let option = Operand::LinkerOption("--compress-debug-sections=zlib".into());
            self.operands.insert(0, option);
        }
    }

    /// Go has its own linker and stacks, which know of none of these choices.
    fn prepare_for_go(&mut self) {
        self.preprocess.relocation_model = RelocationModel::Pie;
        self.settings = Settings {
            math_errno: Some(false),
            jump_tables: false,
            uses_plt: true,
            stack_protector: StackProtector::Off,
            hardening: Hardening::default(),
            ..self.settings
        };
        (self.front.common, self.codegen.red_zone) = (false, false);
        (self.codegen.function_sections, self.codegen.data_sections) = (true, true);
    }

    /// Whether the linker runs, which it does not for headers alone.
    pub(super) fn links(&self) -> bool {
        let is_header = |operand: &Operand| {
            matches!(operand, Operand::Source(Source { language: Language::Header, .. }))
        };
        let is_option = |operand: &Operand| matches!(operand, Operand::LinkerOption(_));
        let has_only_headers = self.operands.iter().any(is_header)
            && self.operands.iter().all(|operand| is_header(operand) || is_option(operand));
        self.goal == Goal::Link && !self.operands.is_empty() && !has_only_headers
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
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

    /// The words that go to the linker as they are.
    pub(super) fn linker_options(&self) -> impl Iterator<Item = &OsString> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::LinkerOption(word) => Some(word),
            _ => None,
        })
    }

    /// The program or library that a link makes.
    pub(super) fn linked_output(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("a.out"))
    }

    /// The file that receives the result for `source`.
    pub(super) fn output_for(&self, source: &Source) -> PathBuf {
        let is_beside_link = source.language == Language::Header && self.links();
        if self.script_arguments.is_some() || self.goal == Goal::Check {
            return STANDARD_STREAM.into();
        }
        match (self.output.as_ref().filter(|_| !is_beside_link), self.goal) {
            (Some(path), _) => path.clone(),
            (None, Goal::Object | Goal::Link) if source.language == Language::Header => {
                source.path.with_added_extension("gch")
            }
            (
                None,
                Goal::Dependencies | Goal::Preprocess | Goal::Check | Goal::GoHeader | Goal::Ir,
            ) => STANDARD_STREAM.into(),
            (None, Goal::Assembly) if self.codegen.is_for_go => go::default_output(&source.path),
            (None, Goal::Assembly) => source.in_working_directory("s"),
            (None, Goal::Object) => source.in_working_directory("o"),
            (None, Goal::Link) => self.linked_output().to_owned(),
        }
    }

    /// The `.dwo` file for `source`: beside its object, or named after the program and itself.
    pub(super) fn split_output_for(&self, source: &Source) -> PathBuf {
        let own = source.in_working_directory("dwo");
        match (self.goal, &self.output) {
            (Goal::Link, output) => {
                let program = output.as_deref().unwrap_or(Path::new("a"));
                let has_suffix = program.extension().is_some_and(|it| it == "exe")
                    || program.file_name().is_some_and(|it| it == "a.out");
                let stem = if has_suffix { program.with_extension("") } else { program.into() };
                if self.input_files().count() == 1 && stem.file_name() == own.file_stem() {
                    return stem.with_added_extension("dwo");
                }
                OsString::from_iter([stem.as_os_str(), "-".as_ref(), own.as_os_str()]).into()
            }
            (_, Some(output)) if output != STANDARD_STREAM && output != "/dev/null" => {
                output.with_extension("dwo")
            }
            _ => own,
        }
    }
}

impl Source {
    /// The source's name without its directory, and with another suffix.
    pub(super) fn in_working_directory(&self, suffix: &str) -> PathBuf {
        Path::new(self.path.file_name().unwrap_or_default()).with_extension(suffix)
    }
}
