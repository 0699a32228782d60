//! Takes one source file through the stages, as far as the command's goal.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::build::refuse_to_overwrite;
use super::command::{Command, Goal, Source};
use super::language::Language;
use super::parallel::Turn;
use super::timing::Stopwatch;
use super::{Failure, assemble, dependencies, go, stack};
use crate::asm::go::Expanded;
use crate::diagnostics::Diagnostics;
use crate::disassemble::Notation;
use crate::disassemble::listing::{Listing, Origin};
use crate::ir::Syntax;
use crate::object::Object;
use crate::output::{self, OutputFile};
use crate::preprocess::{self, Preprocessor};
use crate::source::{Loc, Standard, TokenKind};
use crate::{codegen, debuginfo, front};

/// A build that precompiles a header expects a file, and then includes the header by its own name.
const PRECOMPILED_HEADER: &[u8] =
    b"rcc has checked this header, and reads it anew where it is included.\n";

/// Compiles `source` and writes what the goal asks for. Returns the object if it is to be linked.
pub(super) fn source(
    command: &Command,
    source: &Source,
    turn: Turn,
) -> Result<Option<Object>, Failure> {
    run(command, source, turn, &|preprocessor| preprocessor.open(&source.path))
}

/// Like [`source`], for C that is part of rcc.
pub(super) fn text(command: &Command, name: &str, text: &str) -> Result<Option<Object>, Failure> {
    let source = Source { path: name.into(), language: Language::PreprocessedC };
    with_contents(command, &source, text.as_bytes())
}

/// Like [`source`], for a file that is not read but taken to hold `text`.
pub(crate) fn with_contents(
    command: &Command,
    source: &Source,
    text: &[u8],
) -> Result<Option<Object>, Failure> {
    let name = source.path.to_string_lossy();
    run(command, source, Turn::default(), &|preprocessor| preprocessor.open_text(&name, text))
}

/// Gives a preprocessor its main file.
type Open<'a> = &'a dyn Fn(&mut Preprocessor) -> io::Result<()>;

fn run(
    command: &Command,
    source: &Source,
    turn: Turn,
    open: Open,
) -> Result<Option<Object>, Failure> {
    stack::on_deep_stack(|| Job::new(command, source, turn, open)?.run()).map_err(|error| {
        format!("cannot reserve the compiler's stack: {}", output::cause(&error))
    })?
}

/// Frees what a job has made, unless the process is about to end, which frees memory faster.
fn discard<T>(command: &Command, remains: T) {
    if command.ends_process && command.sources().nth(1).is_none() {
        std::mem::forget(remains);
    }
}

fn preprocessor_for(command: &Command, source: &Source) -> Preprocessor {
    let language = match source.language {
        Language::C | Language::Header => preprocess::Language::C,
        // Go assembly has a preprocessor of its own.
        Language::PreprocessedC | Language::GoAssembly => preprocess::Language::Preprocessed,
        // The preprocessor only reads such a file, and needs no macros for that.
        Language::Assembly if command.goal > Goal::Preprocess => preprocess::Language::Preprocessed,
        Language::Assembly | Language::AssemblyWithDirectives => preprocess::Language::Assembly,
    };
    let options = preprocess::Options { language, ..command.preprocess.clone() };
    let mut messages = command.diagnostics.clone();
    messages.is_c89 = !options.dialect.at_least(Standard::C99);
    Preprocessor::new(options, command.target, Diagnostics::new(messages))
}

/// The code generator knows no places, so its refusals get those of the declarations.
fn report_misplaced(program: &front::Program, map: &codegen::Map, diagnostics: &mut Diagnostics) {
    if map.misplaced.is_empty() {
        return;
    }
    let symbols = &program.symbols;
    let places = symbols.ids().filter(|&id| symbols.has_object_symbol(id));
    let places: FxHashMap<_, _> =
        places.filter_map(|id| Some((symbols.details(id).object?, symbols[id].loc))).collect();
    for (symbol, message) in &map.misplaced {
        diagnostics.error(places.get(symbol).copied().unwrap_or(Loc::NONE), message);
    }
}

/// The work on one translation unit.
struct Job<'a> {
    command: &'a Command,
    source: &'a Source,
    turn: Turn<'a>,
    output: PathBuf,
    preprocessor: Preprocessor,
    /// The rule for Make, which is put in place after the output.
    rule: Option<(OutputFile, PathBuf)>,
    stopwatch: Stopwatch,
}

impl<'a> Job<'a> {
    fn new(
        command: &'a Command,
        source: &'a Source,
        turn: Turn<'a>,
        open: Open,
    ) -> Result<Self, Failure> {
        let mut stopwatch = Stopwatch::start(command);
        let mut preprocessor = preprocessor_for(command, source);
        open(&mut preprocessor).map_err(Failure::reading(&source.path))?;
        stopwatch.lap("read");
        let output = command.output_for(source);
        Ok(Self { command, source, turn, output, preprocessor, rule: None, stopwatch })
    }

    fn run(mut self) -> Result<Option<Object>, Failure> {
        let mut object = match self.command.goal {
            Goal::Dependencies => self.list_dependencies().map(|()| None)?,
            Goal::Preprocess => self.preprocess().map(|()| None)?,
            _ if self.source.language.is_assembly() => Some(self.assemble()?),
            _ => Some(self.translate()?),
        };
        if let Some((file, path)) = self.rule {
            file.commit().map_err(Failure::writing(&path))?;
        }
        let is_linked = self.command.goal == Goal::Link && self.source.language != Language::Header;
        let to_link = object.take_if(|_| is_linked);
        self.stopwatch.report(&self.source.path);
        discard(self.command, (self.preprocessor, object));
        Ok(to_link)
    }

    fn list_dependencies(&mut self) -> Result<(), Failure> {
        if self.source.language == Language::GoAssembly {
            Expanded::read(&mut self.preprocessor, &self.command.preprocess.macros);
        } else {
            while self.preprocessor.next().kind != TokenKind::Eof {}
        }
        self.conclude("preprocess")
    }

    fn preprocess(&mut self) -> Result<(), Failure> {
        let mut file = OutputFile::create(&self.output).map_err(Failure::writing(&self.output))?;
        let printed = if self.source.language == Language::GoAssembly {
            Expanded::read(&mut self.preprocessor, &self.command.preprocess.macros)
                .print(file.writer())
        } else {
            self.preprocessor.print(self.command.print, file.writer())
        };
        printed.map_err(Failure::writing(&self.output))?;
        self.conclude("preprocess")?;
        file.commit().map_err(Failure::writing(&self.output))
    }

    fn assemble(&mut self) -> Result<Object, Failure> {
        let (mut object, included) =
            assemble::run(self.command, self.source, &mut self.preprocessor)?;
        self.conclude("assemble")?;
        refuse_to_overwrite(&self.output, included.iter().map(PathBuf::as_path))?;
        self.deliver(&mut object, Origin::Programmer)?;
        Ok(object)
    }

    /// Compiles the unit, and once more if a declaration came too late for the code before it.
    fn compile(&mut self) -> (codegen::Output, Option<front::Program>) {
        let Command { target, front, codegen, .. } = self.command;
        let attempt = |preprocessor: &mut Preprocessor, known| {
            let mut program = None;
            let output = codegen::compile(codegen, |unit| {
                program = Some(front::compile_knowing(known, preprocessor, *target, front, unit));
            });
            (output, program)
        };
        let (output, mut program) = attempt(&mut self.preprocessor, front::Hindsight::default());
        let is_final = front.syntax_only || self.preprocessor.diagnostics.has_errors();
        let Some(flawed) = program.take_if(|it| !is_final && !it.hindsight.is_empty()) else {
            return (output, program);
        };
        drop(output);
        let mut again = preprocessor_for(self.command, self.source);
        again.open_again(&self.preprocessor);
        let known = flawed.hindsight.carried(&self.preprocessor.names, &mut again.names);
        self.preprocessor = again;
        attempt(&mut self.preprocessor, known)
    }

    fn translate(&mut self) -> Result<Object, Failure> {
        let Command { goal, front, codegen, .. } = self.command;
        let (mut result, mut program) = self.compile();
        for error in result.errors {
            self.preprocessor.diagnostics.error(error.loc, error.message);
        }
        if let Some(program) = &program {
            program.report_calls(result.map.watched_calls.iter().copied(), &mut self.preprocessor);
            report_misplaced(program, &result.map, &mut self.preprocessor.diagnostics);
        }
        let included;
        (result.object, included) =
            assemble::embed(self.command, result.object, &result.embedded, &mut self.preprocessor);
        let package = program.as_ref().filter(|_| codegen.is_for_go && *goal == Goal::Assembly);
        let package = package.and_then(|it| {
            go::translate(self.command, it, &result.object, &result.map, &mut self.preprocessor)
        });
        self.conclude("compile")?;
        refuse_to_overwrite(&self.output, included.iter().map(PathBuf::as_path))?;
        self.stopwatch.part("of which code generation", result.elapsed);
        if let Some(package) = package {
            self.protect_inputs(&go::declarations_beside(&self.output))?;
            return go::write(&package, &self.output).map(|()| result.object);
        }
        let go_header =
            program.as_mut().map(|it| std::mem::take(&mut it.go_header)).unwrap_or_default();
        let Preprocessor { sources, names, origin, macro_log, .. } = &self.preprocessor;
        let path = origin.main_file.as_ref().unwrap_or(&self.source.path);
        if let Some(program) = program.filter(|_| front.debug) {
            let split_path = self.split_path();
            let unit = debuginfo::Unit {
                options: &self.command.debuginfo,
                path,
                directory: origin.directory.as_deref(),
                split_path: split_path.as_deref(),
                macros: macro_log,
                sources,
                names,
                program: &program,
                map: &result.map,
            };
            let description = debuginfo::add(unit, &mut result.object)
                .map_err(|error| format!("cannot write debugging information: {error}"))?;
            discard(self.command, (description, program, result.map));
            self.stopwatch.lap("debugging information");
        }
        let file_name = path.file_name().unwrap_or_default();
        result.object.add_file_symbol(file_name.as_encoded_bytes());
        let output = &self.output;
        let written = match goal {
            Goal::GoHeader => {
                output::write_file(output, |file| file.write_all(go_header.as_bytes()))
            }
            Goal::Ir => output::write_file(output, |file| file.write_all(result.ir.as_bytes())),
            Goal::Object | Goal::Link if self.source.language == Language::Header => {
                output::write_file(output, |file| file.write_all(PRECOMPILED_HEADER))
            }
            _ => {
                let origin =
                    if result.embedded.is_empty() { Origin::Compiler } else { Origin::Programmer };
                return self.deliver(&mut result.object, origin).map(|()| result.object);
            }
        };
        written.map_err(Failure::writing(output))?;
        self.stopwatch.lap("write");
        Ok(result.object)
    }

    /// The `.dwo` file, if one is asked for. A script leaves no file behind.
    fn split_path(&self) -> Option<PathBuf> {
        let Command { debuginfo, script_arguments, .. } = self.command;
        (debuginfo.is_split && script_arguments.is_none())
            .then(|| self.command.split_output_for(self.source))
    }

    /// Writes the object in the form that the goal asks for, or makes it ready for the linker.
    fn deliver(&mut self, object: &mut Object, origin: Origin) -> Result<(), Failure> {
        let (goal, path) = (self.command.goal, &self.output);
        self.command.assembler.apply_to(object);
        if goal == Goal::Assembly {
            let listing = self.listing(object, origin)?;
            output::write_file(path, |file| listing.write(file)).map_err(Failure::writing(path))?;
        } else if goal >= Goal::Object {
            let split = self.split_path().map(|path| self.write_split(object, path)).transpose()?;
            if goal == Goal::Object {
                output::write_file(path, |file| self.write_object(object, file))
                    .map_err(Failure::writing(path))?;
            }
            if let Some((file, path)) = split {
                file.commit().map_err(Failure::writing(&path))?;
            }
        }
        if goal != Goal::Link && goal != Goal::Check {
            self.stopwatch.lap("write");
        }
        Ok(())
    }

    fn write_split(
        &self,
        object: &mut Object,
        path: PathBuf,
    ) -> Result<(OutputFile, PathBuf), Failure> {
        self.protect_inputs(&path)?;
        let mut file = OutputFile::create(&path).map_err(Failure::writing(&path))?;
        self.write_object(&mut object.split_off(), file.writer())
            .map_err(Failure::writing(&path))?;
        Ok((file, path))
    }

    fn write_object(&self, object: &mut Object, file: impl Write) -> io::Result<()> {
        if self.command.compresses_objects.unwrap_or(self.command.debuginfo.is_compressed) {
            object.compress_debugging()?;
        }
        object.write(file)
    }

    fn listing<'o>(&self, object: &'o Object, origin: Origin) -> Result<Listing<'o>, Failure> {
        let notation = match self.command.front.asm_syntax {
            Syntax::Gnu => Notation::Gnu,
            Syntax::Intel => Notation::Intel,
        };
        Listing::new(object, notation, origin).map_err(|what| {
            format!("'{}': -S cannot write {what}; use -c", self.source.path.display()).into()
        })
    }

    /// Ends the phase that read the source: prints its messages, and decides whether to go on.
    fn conclude(&mut self, phase: &str) -> Result<(), Failure> {
        self.stopwatch.lap(phase);
        if self.preprocessor.diagnostics.has_messages() {
            self.turn.wait();
        }
        if self.preprocessor.emit_diagnostics() > 0 {
            return Err(Failure::Reported);
        }
        self.protect_inputs(&self.output)?;
        if let Some(path) = dependencies::destination(self.command, self.source) {
            self.protect_inputs(&path)?;
            let file = dependencies::write(self.command, self.source, &self.preprocessor, &path)?;
            self.rule = Some((file, path));
        }
        Ok(())
    }

    fn protect_inputs(&self, output: &Path) -> Result<(), Failure> {
        let headers = self.preprocessor.dependencies().map(|(path, _)| path);
        refuse_to_overwrite(output, headers.chain(self.command.input_files()))
    }
}
