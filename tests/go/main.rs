//! Go assembly gives the same instructions with rcc as with `go tool asm`.
//!
//! The variable `GO` names the `go` command, to try another toolchain than the one on the path.

mod forms;
mod function;
mod library;
mod toolchain;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use toolchain::Go;

fn main() -> ExitCode {
    let go = Go::find().expect("the tests need the Go toolchain");
    let mut trials = vec![Trial::test("go/every-form", {
        let go = go.clone();
        move || forms::compare(&go)
    })];
    for (package, path) in library::files(&go).expect("the toolchain has its sources") {
        let (go, name) = (go.clone(), path.file_name().unwrap_or_default().display().to_string());
        trials.push(Trial::test(format!("go/{package}/{name}"), move || {
            library::compare(&go, &package, &path)
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
