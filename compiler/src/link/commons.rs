//! Finds common symbols among the inputs of `-r`, since the embedded linker would lose them.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use ::object::read::archive::ArchiveFile;
use ::object::read::elf::ElfFile64;
use ::object::{Endianness, Object, ObjectSymbol};

/// Fails if one of the linker's `arguments` is an object or an archive with a common symbol.
pub(super) fn refuse(arguments: &[OsString]) -> Result<(), String> {
    let directories: Vec<&str> =
        arguments.iter().filter_map(|word| word.to_str()?.strip_prefix("-L")).collect();
    for word in arguments {
        let library = word.to_str().and_then(|word| word.strip_prefix("-l")).and_then(|name| {
            let mut paths =
                directories.iter().map(|dir| Path::new(dir).join(format!("lib{name}.a")));
            paths.find(|path| path.exists())
        });
        let path = library.unwrap_or(word.into());
        if let Some(symbol) = fs::read(&path).ok().and_then(|bytes| first_in_file(&bytes)) {
            return Err(format!(
                "'{}' has the common symbol '{symbol}', which the embedded linker cannot keep with \
                 -r; compile with -fno-common, or link with -fuse-ld=bfd",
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
