//! The amd64 files of Go's `crypto`, `hash` and `math`, read from the installed toolchain.

use std::path::{Path, PathBuf};
use std::{fs, io};

use libtest_mimic::Failed;

use crate::function;
use crate::toolchain::{Go, Input};

/// Each file with the path of its package.
pub fn files(go: &Go) -> io::Result<Vec<(String, PathBuf)>> {
    let mut packages = Vec::from(["crypto", "hash", "math"].map(String::from));
    let mut files = Vec::new();
    while let Some(package) = packages.pop() {
        for entry in fs::read_dir(go.root.join("src").join(&package))? {
            let path = entry?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if path.is_dir() {
                packages.push(format!("{package}/{name}"));
            } else if name.ends_with("_amd64.s") {
                files.push((package.clone(), path));
            }
        }
    }
    files.sort();
    Ok(files)
}

/// Every function must have the same instructions, and every variable the same bytes.
pub fn compare(go: &Go, package: &str, path: &Path) -> Result<(), Failed> {
    let scratch = tempfile::tempdir()?;
    // Any value serves, since both assemblers get the same.
    fs::write(scratch.path().join("go_asm.h"), "#define const_offsetX86HasAVX512VPCLMULQDQL 8\n")?;
    let input = Input { path, package, scratch: scratch.path() };
    // Later versions of Go save `BP` in such a function if it makes calls; rcc follows Go 1.19.
    let frameless = scratch.path().join("frameless.s");
    fs::write(
        &frameless,
        fs::read_to_string(path)?.replace("NOSPLIT, $0-", "NOSPLIT|NOFRAME, $0-"),
    )?;
    let mut theirs = go.assemble(&Input { path: &frameless, ..input })?;
    let mut ours = go.assemble_with_rcc(&input)?;
    theirs.retain(|name, symbol| {
        symbol.is_function || !symbol.bytes.is_empty() && !name.starts_with(['$', '.'])
    });
    ours.retain(|name, _| !name.starts_with('$'));
    if theirs.is_empty() || !theirs.keys().eq(ours.keys()) {
        return Err(format!("Go has the symbols {:?}, rcc {:?}", theirs.keys(), ours.keys()).into());
    }
    let mut count = 0;
    for ((name, theirs), ours) in theirs.iter().zip(ours.values()) {
        if !theirs.is_function {
            if (&theirs.bytes, &theirs.references) != (&ours.bytes, &ours.references) {
                return Err(format!("{name} is {theirs:x?} with Go, and {ours:x?} with rcc").into());
            }
            continue;
        }
        let [theirs, ours] = [theirs, ours].map(function::disassemble);
        if let Some(line) =
            (0..theirs.len().max(ours.len())).find(|&it| theirs.get(it) != ours.get(it))
        {
            return Err(format!(
                "line {line} of {name} is {:?} with Go, and {:?} with rcc",
                theirs.get(line),
                ours.get(line)
            )
            .into());
        }
        count += ours.len();
    }
    println!("{count} instructions in {}", path.display());
    Ok(())
}
