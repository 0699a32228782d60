//! The compiler's first stages, built from their own sources, for the fuzz targets to call.
//!
//! Any text may be refused, but none may cause a panic, a stack overflow or a hang.
#![allow(dead_code, unused_imports, unused_macros, reason = "the stages that use the rest are left out")]

#[path = "../../../compiler/src/abi/mod.rs"]
mod abi;
#[path = "../../../compiler/src/asm/mod.rs"]
mod asm;
#[path = "../../../compiler/src/diagnostics/mod.rs"]
mod diagnostics;
#[path = "../../../compiler/src/front/mod.rs"]
mod front;
#[path = "../../../compiler/src/driver/heap.rs"]
mod heap;
#[path = "../../../compiler/src/inline_asm/mod.rs"]
mod inline_asm;
#[path = "../../../compiler/src/ir/mod.rs"]
mod ir;
#[path = "../../../compiler/src/object/mod.rs"]
mod object;
#[path = "../../../compiler/src/output/mod.rs"]
mod output;
#[path = "../../../compiler/src/preprocess/mod.rs"]
mod preprocess;
#[path = "../../../compiler/src/source/mod.rs"]
mod source;
#[path = "../../../compiler/src/driver/stack.rs"]
mod stack;
#[path = "../../../compiler/src/target/mod.rs"]
mod target;

mod assemble;

pub use assemble::assemble;
use diagnostics::Diagnostics;
use preprocess::{Definitions, Language, Preprocessor, PrintOptions};
use source::Dialect;
use target::{Optimize, Settings, StackProtector, Target};

/// Runs `text` through `-E`. Its length chooses the options.
pub fn preprocess(text: &[u8]) {
    let language =
        [Language::C, Language::C, Language::C, Language::Assembly, Language::Preprocessed]
            [text.len() % 5];
    let definitions = [Definitions::Hidden, Definitions::InPlace][text.len() % 2];
    let options =
        PrintOptions { definitions, keep_comments: text.len() % 7 == 0, ..PrintOptions::default() };
    run(text, language, |preprocessor| preprocessor.print(options, &mut std::io::sink()).unwrap());
}

/// Parses `text` and lowers it to IR. Its length chooses the options.
pub fn parse(text: &[u8]) {
    let optimize = [Optimize::Speed, Optimize::Nothing][text.len() % 2];
    let stack_protector = [StackProtector::Off, StackProtector::Strong][text.len() / 2 % 2];
    let options = front::Options {
        dialect: dialect(text),
        settings: Settings { optimize, stack_protector, ..Settings::default() },
        ..front::Options::default()
    };
    run(text, Language::C, |preprocessor| {
        front::compile(preprocessor, target(text), &options, &mut ir::Unit::new(&mut drop));
    });
}

/// Reads `text` as Go assembly, and writes the object if there is no error.
pub fn go(text: &[u8]) {
    run(text, Language::Preprocessed, |files| {
        let mut object = asm::go::Expanded::read(files, &[]).assemble(Target::X86_64, "main");
        if !files.diagnostics.has_errors() {
            object.write(&mut std::io::sink()).unwrap();
        }
    });
}

fn dialect(text: &[u8]) -> Dialect {
    Dialect::from_name(["gnu17", "gnu23", "c89"][text.len() % 3]).unwrap()
}

fn target(text: &[u8]) -> Target {
    [Target::X86_64, Target::X86_64, Target::AARCH64, Target::POWERPC][text.len() / 6 % 4]
}

fn run(text: &[u8], language: Language, stage: impl FnOnce(&mut Preprocessor)) {
    // Reading a device may block for ever, which is no fault of the compiler.
    if memchr::memmem::find(text, b"/dev").is_some() {
        return;
    }
    let mut warnings = diagnostics::Options::default();
    warnings.apply("all");
    warnings.apply("extra");
    warnings.max_errors = 8;
    let options = preprocess::Options {
        dialect: dialect(text),
        language,
        answer: Some(front::answer),
        include_dirs: vec![concat!(env!("CARGO_MANIFEST_DIR"), "/../c").into()],
        // The C library's headers would take most of the time, so only rcc's own are found.
        sysroot: Some(env!("CARGO_MANIFEST_DIR").into()),
        generated_headers: true,
        ..preprocess::Options::default()
    };
    let mut preprocessor = Preprocessor::new(options, target(text), Diagnostics::new(warnings));
    if preprocessor.open_text("input.c", text).is_ok() {
        stack::on_deep_stack(|| stage(&mut preprocessor)).unwrap();
        preprocessor.emit_diagnostics();
    }
}
