//! Runs the assembler for the GNU syntax on any text.

use crate::asm::Assembler;
use crate::diagnostics::{self, Diagnostics};
use crate::object::Object;
use crate::source::{Dialect, FileKind, Loc, Names, Sources};
use crate::target::Target;

const TRIPLES: [&str; 4] =
    ["x86_64-linux-gnu", "x86_64-linux-gnu", "aarch64-linux-gnu", "powerpc-linux-gnu"];

/// Assembles `text`, and writes the object or the messages. Its length chooses the target.
pub fn assemble(text: &[u8]) {
    let target = Target::from_triple(TRIPLES[text.len() % TRIPLES.len()]).unwrap();
    let mut sources = Sources::new();
    let start = sources.append(text);
    sources.add_file(start, std::path::Path::new("input.s").into(), FileKind::User, Loc::NONE);
    let mut assembler = Assembler::new(Object::new(target), &[]);
    assembler.file(text, Loc::from_raw(start));
    let mut assembled = assembler.finish();
    if !assembled.has_errors() {
        // A 32-bit object may be too large, which is a refusal like any other.
        _ = assembled.object.write(std::io::sink());
    }
    let mut options = diagnostics::Options::default();
    options.max_errors = 2;
    let mut diagnostics = Diagnostics::new(options);
    assembled.report(&mut sources, &mut diagnostics);
    diagnostics.emit(&sources, &Names::new(Dialect::default()));
}
