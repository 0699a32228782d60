//! Finds common symbols among the inputs of `-r`, since the embedded linker would lose them.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use ::object::read::archive::ArchiveFile;
use ::object::read::elf::ElfFile64;
use ::object::{Endianness, Object, ObjectSymbol};

/// Fails if one of the linker's `arguments` is an object or an archive with a common symbol.
pub(super) fn refuse(arguments: &[OsString]) -> Result<(), String> {
    let directories: Vec<PathBuf> = arguments
        .iter()
        .filter_map(|word| Some(word.to_str()?.strip_prefix("-L")?.into()))
        .collect();
    let named = super::named_files(&Vec::from_iter(arguments), &directories);
    // An object may have any name.
    let files: BTreeSet<PathBuf> = arguments.iter().map(PathBuf::from).chain(named).collect();
    for path in files {
        if let Some(symbol) = fs::read(&path).ok().and_then(|bytes| first_in_file(&bytes)) {
            return Err(format!(
                "-r must keep the common symbol '{symbol}' of '{}'",
                path.display()
            ));
        }
    }
    Ok(())
}

fn first_in_file(bytes: &[u8]) -> Option<String> {
    let Ok(archive) = ArchiveFile::parse(bytes) else { return first_in_object(bytes) };
    archive.members().flatten().find_map(|member| first_in_object(member.data(bytes).ok()?))
}

fn first_in_object(bytes: &[u8]) -> Option<String> {
    let object = ElfFile64::<Endianness>::parse(bytes).ok()?;
    let symbol = object.symbols().find(ObjectSymbol::is_common)?;
    Some(String::from_utf8_lossy(symbol.name_bytes().ok()?).into_owned())
}
