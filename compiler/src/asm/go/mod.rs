//! Assembly in Go's dialect, for x86-64.
//!
//! [`expand`] turns the whole file into tokens, since a function's prologue depends on whether a
//! `CALL` follows. The statements then go into the same [`Program`] as the GNU syntax does. The
//! spellings of instructions are those of `isa/x86_64-go.ron`.

mod cursor;
mod expand;
mod frame;
mod function;
mod globals;
mod instruction;
mod labels;
mod lex;
mod operand;

use std::fmt::Display;
use std::io::{self, Write};

use super::fault::{Error, Fault, Parsed};
use super::machine::Machine;
use super::program::Program;
use crate::diagnostics::Diagnostics;
use crate::object::{Object, SectionKind};
use crate::preprocess::{MacroOption, Preprocessor};
use crate::source::Loc;
use crate::target::Target;
use cursor::Cursor;
use frame::Calls;
use function::Function;
use globals::Globals;
use lex::{Kind, Token};

/// A file of Go assembly, with its directives carried out and its macros expanded.
pub(crate) struct Expanded<'p> {
    files: &'p mut Preprocessor,
    tokens: Vec<Token>,
}

impl<'p> Expanded<'p> {
    /// Reads the main file that `files` has open. Mistakes go to its diagnostics, here and later.
    pub(crate) fn read(files: &'p mut Preprocessor, macros: &[MacroOption]) -> Self {
        let tokens = expand::main_file(files, macros).unwrap_or_else(|fault| {
            let loc = place_of(&fault).unwrap_or_default();
            report(fault.located(loc), &mut files.diagnostics);
            Vec::new()
        });
        Self { files, tokens }
    }

    /// Writes the text, for `-E`.
    pub(crate) fn print(&self, out: &mut impl Write) -> io::Result<()> {
        let text = self.files.sources.text();
        for line in
            self.tokens.split(|token| token.kind == Kind::Newline).filter(|line| !line.is_empty())
        {
            for (index, token) in line.iter().enumerate() {
                let is_apart = index > 0 && line[index - 1].end != token.start;
                out.write_all(
                    &[if is_apart { b" " } else { &b""[..] }, token.spelling(text)].concat(),
                )?;
            }
            out.write_all(b"\n")?;
        }
        Ok(())
    }

    /// The object, in which `·name` is `package.name`. It is incomplete if there are errors.
    pub(crate) fn assemble(self, target: Target, package: &str) -> Object {
        let Preprocessor { sources, diagnostics, .. } = self.files;
        let mut program = Program::new(Machine::of(target.arch), Object::new(target));
        select_section(b".text", SectionKind::TEXT, &mut program);
        let mut reader = Reader { program, globals: Globals::new(package), function: None };
        let statements = self.tokens.split(|token| token.ends_statement());
        reader.statements(statements.map(|statement| Cursor::new(sources.text(), statement)));
        let (object, errors) = reader.finish();
        errors.into_iter().for_each(|error| report(error, diagnostics));
        object
    }
}

struct Reader<'t> {
    program: Program,
    globals: Globals<'t>,
    function: Option<Function<'t>>,
}

impl<'t> Reader<'t> {
    fn statements(&mut self, mut statements: impl Iterator<Item = Cursor<'t>> + Clone) {
        while let Some(mut cursor) = statements.next().filter(|_| !self.program.has_given_up()) {
            let outcome = self.statement(&mut cursor, || calls(statements.clone()));
            check(outcome, &mut self.program);
        }
    }

    fn statement(&mut self, cursor: &mut Cursor<'t>, calls: impl FnOnce() -> Calls) -> Parsed<()> {
        const OUTSIDE: &str = "this needs a TEXT before it";
        while !cursor.at_end() {
            self.program.loc = cursor.loc();
            let Self { program, globals, function } = self;
            if let Some(label) = cursor.label() {
                function.as_mut().ok_or(OUTSIDE)?.labels.define(label, program)?;
                continue;
            }
            return match cursor.name("an instruction")? {
                b"DATA" => globals.data(cursor, program),
                b"GLOBL" => globals.declare(cursor, program),
                b"TEXT" => {
                    function.take().map_or(Ok(()), |previous| previous.finish(program))?;
                    function.insert(Function::default()).start(cursor, calls(), globals, program)
                }
                name => function.as_mut().ok_or(OUTSIDE)?.statement(name, cursor, globals, program),
            };
        }
        Ok(())
    }

    fn finish(mut self) -> (Object, Vec<Error>) {
        let outcome = self.function.map_or(Ok(()), |last| last.finish(&mut self.program));
        check(outcome, &mut self.program);
        self.globals.finish(&mut self.program);
        let (object, errors, _) = self.program.finish();
        (object, errors)
    }
}

/// Looks through `statements` as far as the next `TEXT`.
fn calls<'t>(statements: impl Iterator<Item = Cursor<'t>>) -> Calls {
    let names = statements.filter_map(|mut cursor| {
        while cursor.label().is_some() {}
        cursor.take(Kind::Name)
    });
    if names.take_while(|name| name != b"TEXT").any(|name| name == b"CALL") {
        Calls::Some
    } else {
        Calls::None
    }
}

fn select_section(name: &[u8], kind: SectionKind, program: &mut Program) {
    let section = program.object.section(name, kind);
    let stream = program.subsection(section, 0);
    program.select(stream);
}

/// A mistake at another place than the start of its statement.
fn mistake_at(loc: Loc, message: impl Display) -> Fault {
    Fault::from(message.to_string()).at(loc.raw() as usize)
}

fn place_of(fault: &Fault) -> Option<Loc> {
    fault.position().map(|raw| Loc::from_raw(raw as u32))
}

fn check(outcome: Parsed<()>, program: &mut Program) {
    if let Err(fault) = outcome {
        program.report(place_of(&fault).unwrap_or(program.loc), fault);
    }
}

fn report(Error { loc, message, notes }: Error, diagnostics: &mut Diagnostics) {
    let error = diagnostics.error(loc, message);
    notes.iter().for_each(|note| _ = error.note(Loc::NONE, note));
}
