//! Writes the rule for Make that `--dependency-file` asks for.

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::path_from;
use crate::output;

/// Each input also gets an empty rule, so that Make goes on when one has been removed.
pub(super) fn write(path: &Path, product: &Path, inputs: &[PathBuf]) -> io::Result<()> {
    let mut seen = FxHashSet::default();
    let inputs = Vec::from_iter(inputs.iter().filter(|&it| seen.insert(it)).map(|it| quoted(it)));
    output::write_file(path, |file| {
        file.write_all(&[&quoted(product)[..], b":"].concat())?;
        inputs.iter().try_for_each(|input| file.write_all(&[b" ", &input[..]].concat()))?;
        file.write_all(b"\n")?;
        inputs.iter().try_for_each(|input| file.write_all(&[b"\n", &input[..], b":\n"].concat()))
    })
}

/// Replaces the rule of an installed linker, which names scratch files, with one for `product`.
pub(super) fn correct(path: &Path, product: &Path, scratch: &Path) -> io::Result<()> {
    let rule = std::fs::read(path)?;
    let empty_rules = rule.split(|&byte| byte == b'\n').filter_map(|line| line.strip_suffix(b":"));
    let inputs = empty_rules.map(path_from).filter(|input| !input.starts_with(scratch));
    write(path, product, &Vec::from_iter(inputs.map(Path::to_owned)))
}

fn quoted(path: &Path) -> Vec<u8> {
    let mut text = Vec::new();
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b'$' => text.push(b'$'),
            b' ' | b'\t' | b'#' | b':' => text.push(b'\\'),
            _ => {}
        }
        text.push(byte);
    }
    text
}
