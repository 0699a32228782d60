//! Finds and opens the inputs of a link, by GNU ld's rules.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ::object::read::elf::FileHeader;
use rustc_hash::FxHashMap;

use super::Context;
use super::archive::Archive;
use super::object_file::{ObjectFile, Origin};
use super::script::{self, Item};
use crate::link::elf_file::{self, LE};
use crate::link::fault::{Fault, Outcome};
use crate::link::request::{Modes, Step};
use crate::link::shared_library::SharedLibrary;
use crate::link::{files, path_from, shown};
use crate::object::elf;
use crate::output;

/// How deep scripts may name one another.
const MAX_DEPTH: u32 = 16;

/// A shared library among the inputs, or one that they need.
#[derive(Clone)]
pub(in crate::link) struct Library {
    pub(super) path: PathBuf,
    /// What the output calls it: its soname, or else the name by which it was asked for.
    pub(in crate::link) name: Vec<u8>,
    pub(in crate::link) file: Rc<SharedLibrary>,
}

pub(super) enum Input {
    Object(Box<ObjectFile>),
    Archive(Rc<Archive>, Modes),
    Library(Library, Modes),
    /// Inputs that are searched again for as long as that brings something new.
    Group(Vec<Input>),
}

/// A file's contents, as far as they are the same wherever it is named.
#[derive(Clone)]
enum File {
    Object(&'static [u8]),
    Archive(Rc<Archive>),
    Library(Rc<SharedLibrary>),
    Script(Rc<[Item]>),
    /// Any of these, for another processor.
    Foreign,
}

pub(super) struct Search<'a> {
    context: Context<'a>,
    files: FxHashMap<PathBuf, File>,
    pub(super) files_read: Vec<PathBuf>,
    depth: u32,
}

pub(super) fn contents(path: &Path) -> Outcome<&'static [u8]> {
    elf_file::contents(path).map_err(|error| {
        Fault::Suspect(format!("cannot read '{}': {}", path.display(), output::cause(&error)))
    })
}

pub(super) fn is_elf(data: &[u8]) -> bool {
    data.starts_with(&elf::ELFMAG)
}

impl Library {
    pub(super) fn new(path: &Path, asked_as: &Path, file: Rc<SharedLibrary>) -> Self {
        let name = file.names(elf::DT_SONAME).pop().unwrap_or(asked_as.as_os_str().as_bytes());
        Self { path: path.to_owned(), name: name.to_vec(), file }
    }
}

impl<'a> Search<'a> {
    pub(super) fn new(context: Context<'a>) -> Self {
        Self { context, files: FxHashMap::default(), files_read: Vec::new(), depth: 0 }
    }

    pub(super) fn inputs(&mut self, steps: &[Step]) -> Outcome<Vec<Input>> {
        let mut inputs = Vec::new();
        for step in steps {
            match step {
                Step::Group(steps) => inputs.push(Input::Group(self.inputs(steps)?)),
                Step::Library(name, modes) => inputs.extend(self.library(name, *modes)?),
                Step::File(word, modes) => {
                    let path = Path::new(&word.text);
                    let file =
                        word.compiled.map_or_else(|| self.open(path), |it| Ok(File::Object(it)))?;
                    inputs.extend(self.take(path, path, file, *modes)?);
                }
            }
        }
        Ok(inputs)
    }

    /// `-lNAME`.
    fn library(&mut self, name: &[u8], modes: Modes) -> Outcome<Vec<Input>> {
        let directories = Vec::from_iter(self.library_dirs());
        let is_exact = name.starts_with(b":");
        let is_allowed = |path: &PathBuf| {
            is_exact || !modes.only_static || path.extension() != Some("so".as_ref())
        };
        let candidates = files::libraries(name, &directories).into_iter().filter(is_allowed);
        let Some((path, file)) = self.first_of(candidates)? else {
            let name = shown(name);
            return Err(Fault::Failed(format!(
                "cannot find -l{name}; install the development package that has lib{name}.so or \
                 lib{name}.a, or name its directory with -L"
            )));
        };
        let asked_as = if is_exact {
            path_from(&name[1..])
        } else {
            path.file_name().unwrap_or_default().as_ref()
        };
        self.take(&path, asked_as, file, modes)
    }

    fn library_dirs(&self) -> impl Iterator<Item = PathBuf> {
        self.context.request.library_dirs.iter().map(|dir| {
            let text = dir.as_os_str().as_bytes();
            let in_root = text.strip_prefix(b"=").or(text.strip_prefix(b"$SYSROOT"));
            in_root.map_or_else(|| dir.clone(), |rest| self.in_sysroot(path_from(rest)))
        })
    }

    fn in_sysroot(&self, path: &Path) -> PathBuf {
        let root = self.context.request.sysroot.as_deref().unwrap_or("/".as_ref());
        root.join(path.strip_prefix("/").unwrap_or(path))
    }

    fn first_of(
        &mut self,
        paths: impl Iterator<Item = PathBuf>,
    ) -> Outcome<Option<(PathBuf, File)>> {
        for path in paths.filter(|path| path.is_file()) {
            match self.open(&path)? {
                File::Foreign => {
                    self.context
                        .caution
                        .doubt(|| format!("'{}' is for another target", path.display()))?;
                }
                file => return Ok(Some((path, file))),
            }
        }
        Ok(None)
    }

    fn open(&mut self, path: &Path) -> Outcome<File> {
        if let Some(file) = self.files.get(path) {
            return Ok(file.clone());
        }
        let is_in_system =
            self.context.system.library_dirs.iter().any(|dir| path.parent() == Some(dir));
        if Origin::of(path) != Origin::User && !is_in_system {
            self.context.caution.doubt(|| format!("'{}' is not the system's", path.display()))?;
        }
        let file = self.identify(path, contents(path)?)?;
        self.files.insert(path.to_owned(), file.clone());
        self.files_read.push(path.to_owned());
        Ok(file)
    }

    fn identify(&self, path: &Path, data: &'static [u8]) -> Outcome<File> {
        let arch = self.context.system.target.arch;
        let unfit = |what: &str| Fault::Beyond(format!("'{}' is {what}", path.display()));
        if data.starts_with(&::object::archive::MAGIC)
            || data.starts_with(&::object::archive::THIN_MAGIC)
        {
            let archive = Archive::parse(path, data)?;
            return Ok(if archive.is_for(arch) {
                File::Archive(archive.into())
            } else {
                File::Foreign
            });
        }
        if !is_elf(data) {
            let items =
                script::library(data).ok_or_else(|| unfit("no object, library or list of them"))?;
            let is_foreign =
                |item: &Item| matches!(item, Item::Format(it) if *it != script::format_of(arch));
            return Ok(if items.iter().any(is_foreign) {
                File::Foreign
            } else {
                File::Script(items.into())
            });
        }
        match elf_file::header(data, arch) {
            None => Ok(File::Foreign),
            Some(header) if header.e_type(LE) == elf::ET_DYN => {
                let library = SharedLibrary::parse(data).filter(|library| !library.is_program());
                Ok(File::Library(library.ok_or_else(|| unfit("no usable shared library"))?.into()))
            }
            Some(_) => Ok(File::Object(data)),
        }
    }

    fn take(
        &mut self,
        path: &Path,
        asked_as: &Path,
        file: File,
        modes: Modes,
    ) -> Outcome<Vec<Input>> {
        let name = path.display();
        let input = match file {
            File::Foreign => return Err(Fault::Suspect(format!("'{name}' is for another target"))),
            File::Library(_) if modes.only_static || self.context.request.product.is_static() => {
                return Err(Fault::Suspect(format!(
                    "a static link cannot use the shared library '{name}'"
                )));
            }
            File::Library(file) => Input::Library(Library::new(path, asked_as, file), modes),
            File::Archive(archive) => Input::Archive(archive, modes),
            File::Object(data) => {
                let origin = Origin::of(path);
                let arch = self.context.system.target.arch;
                Input::Object(ObjectFile::parse(name.to_string(), data, origin, arch)?.into())
            }
            File::Script(_) if self.depth == MAX_DEPTH => {
                return Err(Fault::Failed(format!(
                    "the linker script '{name}' leads back to itself"
                )));
            }
            File::Script(items) => {
                self.depth += 1;
                let inputs = self.follow(path, &items, modes);
                self.depth -= 1;
                return inputs;
            }
        };
        Ok(vec![input])
    }

    fn follow(&mut self, script: &Path, items: &[Item], modes: Modes) -> Outcome<Vec<Input>> {
        let mut inputs = Vec::new();
        for item in items {
            match item {
                Item::Format(_) => {}
                Item::Group(items) => inputs.push(Input::Group(self.follow(script, items, modes)?)),
                Item::AsNeeded(items) => {
                    inputs.extend(self.follow(
                        script,
                        items,
                        Modes { as_needed: true, ..modes },
                    )?);
                }
                Item::Input([b'-', b'l', name @ ..]) => inputs.extend(self.library(name, modes)?),
                Item::Input(name) => {
                    inputs.extend(self.named_by(script, path_from(name), modes)?)
                }
            }
        }
        Ok(inputs)
    }

    /// A path in a script within the sysroot is taken from there; a relative one is searched for.
    fn named_by(&mut self, script: &Path, name: &Path, modes: Modes) -> Outcome<Vec<Input>> {
        let is_in_root = |root: &PathBuf| matches!((script.canonicalize(), root.canonicalize()), (Ok(it), Ok(root)) if it.starts_with(&root));
        let candidates = match &self.context.request.sysroot {
            Some(root) if name.is_absolute() && is_in_root(root) => vec![self.in_sysroot(name)],
            _ if name.is_absolute() => vec![name.to_owned()],
            _ => {
                let first = [script.with_file_name(name), name.to_owned()];
                first.into_iter().chain(self.library_dirs().map(|dir| dir.join(name))).collect()
            }
        };
        let Some((path, file)) = self.first_of(candidates.into_iter())? else {
            let (name, script) = (name.display(), script.display());
            return Err(Fault::Suspect(format!("cannot find '{name}', which '{script}' names")));
        };
        if matches!(&file, File::Library(it) if it.names(elf::DT_SONAME).is_empty()) {
            self.context
                .caution
                .doubt(|| format!("a script names '{}', which has no soname", name.display()))?;
        }
        self.take(&path, name, file, modes)
    }
}
