//! Takes one source file through the stages, as far as the command's goal.

use std::io::{self, Write};
use std::path::Path;

use super::build::refuse_to_overwrite;
use super::command::{Command, Goal, Source};
use super::language::Language;
use super::timing::Stopwatch;
use super::{Failure, stack};
use crate::diagnostics::Diagnostics;
use crate::object::Object;
use crate::output::{self, OutputFile};
use crate::preprocess::{self, Preprocessor};
use crate::{codegen, front};

/// Compiles `source` and writes what the goal asks for. Returns the object if it is to be linked.
pub(super) fn source(command: &Command, source: &Source) -> Result<Option<Object>, Failure> {
    run(command, source, &|preprocessor| preprocessor.open(&source.path))
}

/// Like [`source`], for C that is part of rcc.
pub(super) fn text(command: &Command, name: &str, text: &str) -> Result<Option<Object>, Failure> {
    let source = Source { path: name.into(), language: Language::PreprocessedC };
    run(command, &source, &|preprocessor| preprocessor.open_text(name, text.as_bytes()))
}

/// Gives a preprocessor its main file.
type Open<'a> = &'a dyn Fn(&mut Preprocessor) -> io::Result<()>;

fn run(command: &Command, source: &Source, open: Open) -> Result<Option<Object>, Failure> {
    stack::on_deep_stack(|| Job::new(command, source, open)?.run()).map_err(|error| {
        format!("cannot reserve the compiler's stack: {}", output::cause(&error))
    })?
}

/// The work on one translation unit.
struct Job<'a> {
    command: &'a Command,
    source: &'a Source,
    preprocessor: Preprocessor,
    stopwatch: Stopwatch,
}

impl<'a> Job<'a> {
    fn new(command: &'a Command, source: &'a Source, open: Open) -> Result<Self, Failure> {
        let mut stopwatch = Stopwatch::start(command);
        let language = match source.language {
            Language::C | Language::Header => preprocess::Language::C,
            Language::PreprocessedC => preprocess::Language::Preprocessed,
            Language::Assembly | Language::AssemblyWithDirectives => preprocess::Language::Assembly,
        };
        let options = preprocess::Options { language, ..command.preprocess.clone() };
        let diagnostics = Diagnostics::new(command.diagnostics.clone());
        let mut preprocessor = Preprocessor::new(options, command.target, diagnostics);
        open(&mut preprocessor).map_err(Failure::reading(&source.path))?;
        stopwatch.lap("read");
        Ok(Self { command, source, preprocessor, stopwatch })
    }

    fn run(mut self) -> Result<Option<Object>, Failure> {
        let output = self.command.output_for(self.source);
        let mut object = match self.command.goal {
            Goal::Preprocess => self.preprocess(&output).map(|()| None)?,
            _ => Some(self.translate(&output)?),
        };
        let to_link = object.take_if(|_| self.command.goal == Goal::Link);
        self.stopwatch.report(&self.source.path);
        if self.command.sources().nth(1).is_none() {
            // The process is about to end, which frees memory faster.
            std::mem::forget((self.preprocessor, object));
        }
        Ok(to_link)
    }

    fn preprocess(&mut self, output: &Path) -> Result<(), Failure> {
        let mut file = OutputFile::create(output).map_err(Failure::writing(output))?;
        self.preprocessor
            .print(self.command.print, file.writer())
            .map_err(Failure::writing(output))?;
        self.conclude("preprocess", output)?;
        file.commit().map_err(Failure::writing(output))
    }

    fn translate(&mut self, output: &Path) -> Result<Object, Failure> {
        let Command { goal, target, front, codegen, .. } = self.command;
        if self.source.language.is_assembly() {
            return Err(format!("'{}': rcc has no assembler", self.source.path.display()).into());
        }
        if self.source.language == Language::Header && *goal != Goal::Check {
            return Err(format!(
                "'{}': rcc makes no precompiled headers",
                self.source.path.display()
            )
            .into());
        }
        let mut result = codegen::compile(codegen, |unit| {
            front::compile(&mut self.preprocessor, *target, front, unit)
        });
        for error in result.errors {
            self.preprocessor.diagnostics.error(error.loc, error.message);
        }
        self.conclude("compile", output)?;
        self.stopwatch.part("of which code generation", result.elapsed);
        result
            .object
            .add_file_symbol(self.source.path.file_name().unwrap_or_default().as_encoded_bytes());
        let written = match goal {
            Goal::Ir => output::write_file(output, |file| file.write_all(result.ir.as_bytes())),
            Goal::Object => output::write_file(output, |file| result.object.write(file)),
            _ => return Ok(result.object),
        };
        written.map_err(Failure::writing(output))?;
        self.stopwatch.lap("write");
        Ok(result.object)
    }

    /// Ends the phase that read the source: prints its messages, and decides whether to go on.
    fn conclude(&mut self, phase: &str, output: &Path) -> Result<(), Failure> {
        self.stopwatch.lap(phase);
        if self.preprocessor.emit_diagnostics() > 0 {
            return Err(Failure::Reported);
        }
        let headers = self.preprocessor.dependencies().map(|(path, _)| path);
        refuse_to_overwrite(output, headers.chain(self.command.input_files()))
    }
}
