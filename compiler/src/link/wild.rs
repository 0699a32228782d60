//! Runs the linker that is built into rcc, Wild, on files in memory.
//!
//! It searches for nothing: it gets the objects and libraries that the survey has chosen.

use std::fs::File;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use libwild::error::{Error, Result};
use libwild::{FileSystem, FileType, InputFileData, OutputFileData, OutputOptions};
use rayon_core::ThreadPoolBuilder;
use rustc_hash::FxHashMap;

use super::elf_file;
use super::fault::{Fault, Outcome};
use super::survey::Patch;
use crate::output::tell;

const VERSION: &str = "0.10";

/// Where its defaults are not GNU ld's. What shared libraries need is the survey's to check.
const SETTINGS: [&str; 3] = ["wild", "--no-gc-sections", "--allow-shlib-undefined"];

/// The bytes of objects for which one more thread pays.
const BYTES_PER_THREAD: usize = 4 << 20;

/// An input, and the changes with which the linker is to see it.
pub(super) struct Input {
    pub(super) name: String,
    pub(super) data: &'static [u8],
    pub(super) patches: Vec<Patch>,
}

/// Returns the output, unless the options only ask for the version.
pub(super) fn run(
    options: &[String],
    objects: Vec<Input>,
    libraries: Vec<Input>,
) -> Outcome<Option<Vec<u8>>> {
    let size: usize = objects.iter().map(|object| object.data.len()).sum();
    let mut files = Memory::default();
    // A library without a soname is recorded by its name, so that is claimed first.
    let libraries = Vec::from_iter(libraries.into_iter().map(|input| files.add(input)));
    let objects = Vec::from_iter(objects.into_iter().map(|input| files.add(input)));
    let settings = parse(&[options, &objects, &libraries].concat()).map_err(Fault::Beyond)?;
    let output = files.output.clone();
    let link = || libwild::Linker::with_file_system(files).run(&settings).map(drop);
    on_threads(size / BYTES_PER_THREAD, link)?.map_err(|error| explained(&error.to_string()))?;
    Ok(output.lock().unwrap_or_else(PoisonError::into_inner).take())
}

/// The linker only warns of some options that it does not carry out, which counts as refusing them.
fn parse(words: &[String]) -> std::result::Result<libwild::Args, String> {
    let words = || SETTINGS.into_iter().chain(words.iter().map(String::as_str));
    let (sender, warnings) = mpsc::channel();
    let mut settings = libwild::Args::new(words).map_err(|error| error.to_string())?;
    settings.set_version(VERSION);
    settings.on_warning(Box::new(move |warning| drop(sender.send(warning.warning().to_owned()))));
    settings.parse(words).map_err(|error| error.to_string())?;
    settings.on_warning(Box::new(|warning| tell!("rcc: warning: {}", warning.warning())));
    warnings.try_recv().map_or(Ok(settings), Err)
}

/// The calling thread does a small link, and any link for which no thread can be started.
fn on_threads<T: Send>(wanted: usize, work: impl FnOnce() -> T + Send) -> Outcome<T> {
    let pool = (wanted > 1).then(|| {
        let available = std::thread::available_parallelism().map_or(1, NonZero::get);
        ThreadPoolBuilder::new().num_threads(wanted.min(available)).build().ok()
    });
    if let Some(pool) = pool.flatten() {
        return Ok(pool.install(work));
    }
    // A thread cannot leave a pool again, so a second link finds it in this one.
    if rayon_core::current_thread_index().is_none() {
        let alone = ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
        std::mem::forget(alone.map_err(|error| Fault::Beyond(error.to_string()))?);
    }
    Ok(work())
}

/// Puts the common messages into the words of GNU ld, which people and configure scripts search for.
fn explained(message: &str) -> Fault {
    let message = message.trim_end();
    if !message.starts_with("Undefined symbol") {
        let message = message.replace("Duplicate symbols detected:", "multiple definition of");
        return Fault::Suspect(message);
    }
    let pattern = r"Undefined symbol (\S+), referenced by\s+([^\n]*)(?:\n +[^\n]*)?";
    let undefined = regex_lite::Regex::new(pattern).expect("the pattern is valid");
    Fault::Failed(undefined.replace_all(message, "undefined reference to '$1' in $2").into())
}

/// The files as the linker sees them. Those that options name are read from the disk.
#[derive(Default)]
struct Memory {
    inputs: FxHashMap<PathBuf, Input>,
    output: Arc<Mutex<Option<Vec<u8>>>>,
}

impl Memory {
    /// Returns a word for the command line. An archive may hold several members of one name.
    fn add(&mut self, input: Input) -> String {
        let mut name = input.name.clone();
        if name.starts_with(['-', '@']) {
            name.insert_str(0, "./");
        }
        if self.inputs.contains_key(Path::new(&name)) {
            name += &format!(" (input {})", self.inputs.len());
        }
        self.inputs.insert(name.clone().into(), input);
        name
    }
}

#[derive(Debug)]
struct Contents(std::borrow::Cow<'static, [u8]>);

impl InputFileData for Contents {
    fn bytes(&self) -> &[u8] {
        &self.0
    }
}

struct Output {
    bytes: Vec<u8>,
    destination: Arc<Mutex<Option<Vec<u8>>>>,
}

impl OutputFileData for Output {
    fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    fn finish(self) -> Result {
        *self.destination.lock().unwrap_or_else(PoisonError::into_inner) = Some(self.bytes);
        Ok(())
    }
}

impl FileSystem for Memory {
    type Input = Contents;
    type Output = Output;

    fn open_input(&self, path: &Path, _: bool) -> Result<(Contents, Option<Arc<File>>)> {
        let Some(input) = self.inputs.get(path) else {
            let unreadable = |error| format!("cannot read '{}': {error}", path.display());
            let data = elf_file::contents(path).map_err(unreadable)?;
            return Ok((Contents(data.into()), None));
        };
        let mut contents = Contents(input.data.into());
        input.patches.iter().for_each(|patch| patch.apply(contents.0.to_mut()));
        Ok((contents, None))
    }

    fn file_type(&self, path: &Path) -> Result<FileType> {
        let is_file = self.inputs.contains_key(path) || path.metadata()?.is_file();
        Ok(if is_file { FileType::File } else { FileType::Other })
    }

    fn canonicalize(&self, path: &Path) -> Result<PathBuf> {
        Ok(path.to_owned())
    }

    fn remove_file(&self, _: &Path) -> Result {
        Ok(())
    }

    fn rename_file(&self, _: &Path, _: &Path) -> Result {
        Ok(())
    }

    fn create_output(&self, _: Arc<Path>, options: OutputOptions) -> Result<Output> {
        let (mut bytes, size) = (Vec::new(), options.size as usize);
        bytes
            .try_reserve_exact(size)
            .map_err(|_| format!("no memory for {size} bytes of output"))?;
        bytes.resize(size, 0);
        Ok(Output { bytes, destination: self.output.clone() })
    }

    fn write_auxiliary(&self, path: &Path, _: &[u8]) -> Result {
        Err(Error::with_message(format!("the embedded linker may not write '{}'", path.display())))
    }
}
