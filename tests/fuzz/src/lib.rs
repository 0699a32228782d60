//! The commands that the fuzz targets give to rcc. The length of a text chooses the options.
//!
//! Any text may be refused, but none may cause a panic, a stack overflow or a hang.

use rcc::Session;

const TRIPLES: [&str; 4] =
    ["x86_64-linux-gnu", "x86_64-linux-gnu", "aarch64-linux-gnu", "powerpc-linux-gnu"];

/// Runs `text` through `-E`.
pub fn preprocess(text: &[u8]) {
    let language = ["c", "c", "c", "assembler-with-cpp", "cpp-output"][text.len() % 5];
    let definitions = ["-E", "-dD"][text.len() % 2];
    let comments = if text.len().is_multiple_of(7) { "-C" } else { "-E" };
    run(text, &["-E", definitions, comments, "--target", triple(text), "-x", language]);
}

/// Compiles `text` as C.
pub fn parse(text: &[u8]) {
    let level = ["-O2", "-O0"][text.len() % 2];
    let protector = ["-fno-stack-protector", "-fstack-protector-strong"][text.len() / 2 % 2];
    run(text, &["-c", level, protector, "--target", triple(text), "-x", "c"]);
}

/// Assembles `text` in the GNU syntax.
pub fn assemble(text: &[u8]) {
    run(text, &["-c", "--target", triple(text), "-x", "assembler"]);
}

/// Assembles `text` in Go's.
pub fn go(text: &[u8]) {
    run(text, &["-c", "--target", TRIPLES[0], "-x", "go-asm"]);
}

fn triple(text: &[u8]) -> &'static str {
    TRIPLES[text.len() / 6 % TRIPLES.len()]
}

fn run(text: &[u8], options: &[&str]) {
    // Reading a device may block for ever, which is no fault of the compiler.
    if memchr::memmem::find(text, b"/dev").is_some() {
        return;
    }
    let standard = ["-std=gnu17", "-std=gnu23", "-std=c89"][text.len() % 3];
    let messages = ["-Wall", "-Wextra", "-fmax-errors=8"];
    // The C library's headers would take most of the time, so only rcc's own are found.
    let here = env!("CARGO_MANIFEST_DIR");
    let headers = ["--sysroot", here, "-I", concat!(env!("CARGO_MANIFEST_DIR"), "/../c")];
    let words = [&[standard], &messages[..], &headers, options, &["input", "-o", "/dev/null"]];
    _ = Session::new(words.concat()).expect("the options are valid").translate(text);
}
