//! Reads the linker's command line against the list of options that the embedded linker may get.
//!
//! An option is proven if the differential test uses it, and unproven if it is only known to be
//! carried out. Any other option is beyond the embedded linker, which ignores several silently.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::fault::{Caution, Fault, Outcome};
use super::{Job, Product, Word, path_from, shown};
use crate::target::Arch;

/// The options of one letter whose value may follow without a space.
const JOINED: &[u8] = b"lLmOTz";

/// How the inputs from some place on the command line are taken.
#[derive(Clone, Copy, Default)]
pub(super) struct Modes {
    pub(super) as_needed: bool,
    pub(super) only_static: bool,
    pub(super) whole_archive: bool,
}

/// A part of the command line whose place matters.
pub(super) enum Step {
    File(Word, Modes),
    /// What follows `-l`.
    Library(Vec<u8>, Modes),
    Group(Vec<Step>),
}

/// Which of a shared library's own definitions its references are bound to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Symbolic {
    #[default]
    None,
    Functions,
    All,
}

#[derive(Default)]
pub(super) struct Request {
    pub(super) product: Product,
    pub(super) steps: Vec<Step>,
    /// The options that the embedded linker carries out itself.
    pub(super) passed: Vec<String>,
    pub(super) sysroot: Option<PathBuf>,
    pub(super) library_dirs: Vec<PathBuf>,
    /// `-rpath` and `-rpath-link`: lists of directories with colons between them.
    pub(super) run_paths: Vec<Vec<u8>>,
    pub(super) link_paths: Vec<Vec<u8>>,
    pub(super) entry: Option<Vec<u8>>,
    /// The symbols that are wanted though no input may refer to them.
    pub(super) roots: Vec<Vec<u8>>,
    pub(super) wrapped: Vec<Vec<u8>>,
    /// The archives of `--exclude-libs`.
    pub(super) excluded: Vec<Vec<u8>>,
    pub(super) layout_scripts: Vec<PathBuf>,
    pub(super) version_scripts: Vec<PathBuf>,
    /// The other files that options name.
    pub(super) lists: Vec<PathBuf>,
    pub(super) dependency_file: Option<PathBuf>,
    /// The size of a build ID that is a hash of the output.
    pub(super) hash_size: Option<usize>,
    pub(super) symbolic: Symbolic,
    pub(super) executable_stack: Option<bool>,
    /// Whether a shared library among the inputs may need symbols that nothing defines.
    pub(super) allows_open_libraries: bool,
    pub(super) binds_now: bool,
    pub(super) drops_sections: bool,
    pub(super) exports_all: bool,
    pub(super) fatal_warnings: bool,
    pub(super) fixes_erratum: bool,
    pub(super) refuses_undefined_versions: bool,
    pub(super) sorts_sections: bool,
}

/// Who carries an option out, and how far that is trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Handling {
    Own,
    OwnUnproven,
    Passed,
    PassedUnproven,
    Unknown,
}

use Handling::{Own, OwnUnproven, Passed, PassedUnproven, Unknown};

struct Parser {
    request: Request,
    arch: Arch,
    /// The words that are still to be read, last first.
    pending: Vec<Word>,
    /// The value of the current option, if that is joined to it or has been read.
    value: Option<Vec<u8>>,
    has_taken_value: bool,
    modes: Modes,
    saved_modes: Vec<Modes>,
    /// The steps before each open group.
    outer_steps: Vec<Vec<Step>>,
}

impl Request {
    pub(super) fn parse(job: &Job, caution: &Caution) -> Outcome<Self> {
        let product = job.options.product;
        let allows_open_libraries = product == Product::Shared;
        let mut parser = Parser {
            request: Self { product, allows_open_libraries, ..Self::default() },
            arch: job.system.target.arch,
            pending: job.arguments.iter().rev().cloned().collect(),
            value: None,
            has_taken_value: false,
            modes: Modes::default(),
            saved_modes: Vec::new(),
            outer_steps: Vec::new(),
        };
        while let Some(word) = parser.pending.pop() {
            parser.read(word, caution)?;
        }
        if !parser.outer_steps.is_empty() {
            return Err(Fault::Beyond("--start-group has no --end-group".into()));
        }
        parser.request.read_environment(caution)?;
        Ok(parser.request)
    }

    fn read_environment(&mut self, caution: &Caution) -> Outcome {
        if std::env::var_os("GNUTARGET").is_some() {
            caution.doubt(|| "GNUTARGET is set".into())?;
        }
        let run_path = std::env::var_os("LD_RUN_PATH").filter(|path| !path.is_empty());
        if let Some(path) = run_path.filter(|_| self.run_paths.is_empty()) {
            self.passed.push(format!("-rpath={}", text_of(path.as_bytes())?));
            self.run_paths.push(path.as_bytes().to_vec());
        }
        Ok(())
    }
}

fn text_of(word: &[u8]) -> Outcome<&str> {
    str::from_utf8(word).map_err(|_| Fault::Beyond(format!("'{}' is not UTF-8", shown(word))))
}

impl Parser {
    fn read(&mut self, word: Word, caution: &Caution) -> Outcome {
        let text = word.text.as_bytes();
        let option = match text {
            [b'-', b'-', option @ ..] | [b'-', option @ ..] if word.compiled.is_none() => option,
            [b'@', path @ ..] if word.compiled.is_none() => return self.expand(path, caution),
            _ => {
                self.request.steps.push(Step::File(word, self.modes));
                return Ok(());
            }
        };
        let (name, value) = match (text, memchr::memchr(b'=', option)) {
            ([b'-', letter, _, ..], _) if JOINED.contains(letter) => {
                (&option[..1], Some(&option[1..]))
            }
            (_, Some(split)) => (&option[..split], Some(&option[split + 1..])),
            _ => (option, None),
        };
        (self.value, self.has_taken_value) = (value.map(<[u8]>::to_vec), false);
        let mut handling = self.option(name);
        if self.value.is_some() != self.has_taken_value {
            handling = Unknown;
        }
        // These may also start a long option that only GNU ld has.
        if let (Unknown, [b'-', b'h' | b'u' | b'R', joined @ ..]) = (handling, text)
            && !joined.is_empty()
        {
            caution.doubt(|| format!("the linker's option '{}'", shown(text)))?;
            self.pending.extend([joined, &text[..2]].map(|word| Word::from(path_from(word))));
            return Ok(());
        }
        let mut words = vec![text];
        words.extend(self.value.as_deref().filter(|_| value.is_none()));
        let reason = || format!("the linker's option '{}'", shown(&words.join(&b' ')));
        match handling {
            Unknown => return Err(Fault::Beyond(reason() + " is not supported")),
            OwnUnproven | PassedUnproven => caution.doubt(reason)?,
            Own | Passed => {}
        }
        if matches!(handling, Passed | PassedUnproven) {
            for word in words {
                self.request.passed.push(text_of(word)?.to_owned());
            }
        }
        Ok(())
    }

    /// Reads a response file that is just a list of words.
    fn expand(&mut self, path: &[u8], caution: &Caution) -> Outcome {
        let reason = || format!("the linker's response file '{}'", shown(path));
        caution.doubt(reason)?;
        let is_plain = |text: &Vec<u8>| !text.iter().any(|byte| b"\"'\\@".contains(byte));
        let text = std::fs::read(path_from(path)).ok().filter(is_plain);
        let text = text.ok_or_else(|| Fault::Beyond(reason() + " is no plain list of words"))?;
        let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        self.pending.extend(words.rev().map(|word| Word::from(OsString::from(path_from(word)))));
        Ok(())
    }

    fn take_value(&mut self) -> Vec<u8> {
        self.has_taken_value = true;
        if self.value.is_none() {
            self.value = self.pending.pop().map(|word| word.text.into_encoded_bytes());
        }
        self.value.clone().unwrap_or_default()
    }

    fn set(&mut self, change: impl FnOnce(&mut Request), handling: Handling) -> Handling {
        change(&mut self.request);
        handling
    }

    fn set_from(&mut self, change: fn(&mut Request, Vec<u8>), handling: Handling) -> Handling {
        let value = self.take_value();
        self.set(|request| change(request, value), handling)
    }

    /// For an option that says what rcc's own options have to say too.
    fn passed_for(&self, products: &[Product], handling: Handling) -> Handling {
        if products.contains(&self.request.product) { handling } else { Unknown }
    }

    fn option(&mut self, name: &[u8]) -> Handling {
        let path = |bytes: Vec<u8>| path_from(&bytes).to_owned();
        match name {
            b"L" | b"library-path" => {
                let dir = path(self.take_value());
                self.set(|it| it.library_dirs.push(dir), Own)
            }
            b"sysroot" => {
                let dir = path(self.take_value());
                self.set(|it| it.sysroot = Some(dir), Own)
            }
            b"dependency-file" => {
                let file = path(self.take_value());
                self.set(|it| it.dependency_file = Some(file), Own)
            }
            // `-Ttext=ADDRESS` and its kin.
            b"T" if self.value.as_ref().is_some_and(|value| value.contains(&b'=')) => {
                self.set_from(|_, _| (), PassedUnproven)
            }
            b"T" | b"script" => {
                let file = path(self.take_value());
                self.set(|it| it.layout_scripts.push(file), PassedUnproven)
            }
            b"version-script" => {
                let file = path(self.take_value());
                self.set(|it| it.version_scripts.push(file), PassedUnproven)
            }
            // In a shared library, GNU ld also binds all that the list leaves out.
            b"dynamic-list" if self.request.product == Product::Shared => Unknown,
            b"dynamic-list" | b"export-dynamic-symbol-list" | b"retain-symbols-file" => {
                let file = path(self.take_value());
                self.set(|it| it.lists.push(file), PassedUnproven)
            }
            b"m" => match (self.arch, &*self.take_value()) {
                (Arch::X86_64, b"elf_x86_64") | (Arch::Aarch64, b"aarch64linux") => Passed,
                _ => Unknown,
            },
            b"z" => self.keyword(),
            b"build-id" => self.build_id(),
            b"hash-style" => match &*self.take_value() {
                b"gnu" => Passed,
                _ => PassedUnproven,
            },
            b"shared" | b"Bshareable" if self.request.product == Product::Pie => self.set(
                |it| (it.product, it.allows_open_libraries) = (Product::Shared, true),
                PassedUnproven,
            ),
            b"no-pie" if self.request.product == Product::Pie => {
                self.set(|it| it.product = Product::Fixed, PassedUnproven)
            }
            b"shared" | b"Bshareable" => self.passed_for(&[Product::Shared], Passed),
            // With a file, this would take only its symbols.
            b"R" => match self.take_value() {
                file if path_from(&file).is_file() => Unknown,
                dirs => self.set(|it| it.run_paths.push(dirs), PassedUnproven),
            },
            // The slots for lazy binding would no longer come first in `.data`.
            b"sort-section" => self.set_from(|it, _| it.sorts_sections = true, PassedUnproven),
            b"sort-common" => {
                self.has_taken_value = self.value.is_some();
                OwnUnproven
            }
            b"pie" => self.passed_for(&[Product::Pie, Product::StaticPie], Passed),
            b"no-pie" => self.passed_for(&[Product::Fixed, Product::Static], Own),
            b"no-dynamic-linker" => self.passed_for(&[Product::StaticPie], Passed),
            b"r" | b"relocatable" => self.passed_for(&[Product::Relocatable], PassedUnproven),
            _ => self.input_option(name).unwrap_or_else(|| self.output_option(name)),
        }
    }

    /// The options that say how inputs are taken.
    fn input_option(&mut self, name: &[u8]) -> Option<Handling> {
        match name {
            b"l" | b"library" => {
                let library = Step::Library(self.take_value(), self.modes);
                self.request.steps.push(library);
            }
            b"as-needed" => self.modes.as_needed = true,
            b"no-as-needed" => self.modes.as_needed = false,
            b"static" | b"Bstatic" => self.modes.only_static = true,
            b"Bdynamic" => self.modes.only_static = false,
            b"whole-archive" => self.modes.whole_archive = true,
            b"no-whole-archive" => self.modes.whole_archive = false,
            b"push-state" => self.saved_modes.push(self.modes),
            b"pop-state" => self.modes = self.saved_modes.pop()?,
            b"(" | b"start-group" => self.outer_steps.push(std::mem::take(&mut self.request.steps)),
            b")" | b"end-group" => {
                let group = std::mem::replace(&mut self.request.steps, self.outer_steps.pop()?);
                self.request.steps.push(Step::Group(group));
            }
            _ => return None,
        }
        Some(Own)
    }

    fn output_option(&mut self, name: &[u8]) -> Handling {
        match name {
            b"rpath" => self.set_from(|it, dirs| it.run_paths.push(dirs), Passed),
            b"rpath-link" => self.set_from(|it, dirs| it.link_paths.push(dirs), Own),
            b"e" | b"entry" => self.set_from(|it, name| it.entry = Some(name), PassedUnproven),
            b"u" | b"undefined" => self.set_from(|it, name| it.roots.push(name), Passed),
            b"wrap" => self.set_from(|it, name| it.wrapped.push(name), PassedUnproven),
            b"defsym" => self.set_from(add_defined_from, PassedUnproven),
            b"exclude-libs" => self.set_from(add_excluded, OwnUnproven),
            b"unresolved-symbols" => self.set_from(
                |it, rule| it.allows_open_libraries |= rule != b"report-all",
                PassedUnproven,
            ),
            b"dynamic-linker" | b"soname" | b"h" => self.set_from(|_, _| (), Passed),
            // This only asks for a better hash table.
            b"O" => self.set_from(|_, _| (), Own),
            b"export-dynamic-symbol"
            | b"section-start"
            | b"compress-debug-sections"
            | b"f"
            | b"auxiliary" => self.set_from(|_, _| (), PassedUnproven),

            b"E" | b"export-dynamic" => self.set(|it| it.exports_all = true, Passed),
            b"no-export-dynamic" => self.set(|it| it.exports_all = false, PassedUnproven),
            b"Bsymbolic" => self.set(|it| it.symbolic = Symbolic::All, Passed),
            b"Bsymbolic-functions" => self.set(|it| it.symbolic = Symbolic::Functions, Passed),
            b"Bno-symbolic" => self.set(|it| it.symbolic = Symbolic::None, PassedUnproven),
            b"allow-shlib-undefined" => self.set(|it| it.allows_open_libraries = true, Own),
            b"no-allow-shlib-undefined" => {
                self.set(|it| it.allows_open_libraries = false, OwnUnproven)
            }
            b"warn-unresolved-symbols" => {
                self.set(|it| it.allows_open_libraries = true, PassedUnproven)
            }
            b"fatal-warnings" => self.set(|it| it.fatal_warnings = true, Own),
            b"no-fatal-warnings" => self.set(|it| it.fatal_warnings = false, OwnUnproven),
            b"no-undefined-version" => {
                self.set(|it| it.refuses_undefined_versions = true, OwnUnproven)
            }
            b"undefined-version" => {
                self.set(|it| it.refuses_undefined_versions = false, OwnUnproven)
            }
            b"fix-cortex-a53-843419" if self.arch == Arch::Aarch64 => {
                self.set(|it| it.fixes_erratum = true, Own)
            }

            b"gc-sections" => self.set(|it| it.drops_sections = true, Passed),
            b"eh-frame-hdr" | b"no-undefined" | b"s" | b"strip-all" | b"S" | b"strip-debug"
            | b"X" => Passed,
            b"no-gc-sections"
            | b"no-eh-frame-hdr"
            | b"enable-new-dtags"
            | b"disable-new-dtags"
            | b"allow-multiple-definition"
            | b"error-unresolved-symbols"
            | b"relax"
            | b"no-relax"
            | b"n"
            | b"nmagic"
            | b"EL"
            | b"demangle"
            | b"no-demangle"
            | b"help"
            | b"t"
            | b"trace"
            | b"version"
            | b"v"
            | b"V" => PassedUnproven,
            b"stats"
            | b"no-copy-dt-needed-entries"
            | b"no-add-needed"
            | b"nostdlib"
            | b"discard-locals" => OwnUnproven,
            _ => Unknown,
        }
    }

    /// The values of `-z`.
    fn keyword(&mut self) -> Handling {
        let value = self.take_value();
        match value.split_inclusive(|&byte| byte == b'=').next().unwrap_or_default() {
            b"now" => self.set(|it| it.binds_now = true, Own),
            b"lazy" => self.set(|it| it.binds_now = false, Own),
            b"execstack" => self.set(|it| it.executable_stack = Some(true), OwnUnproven),
            b"noexecstack" => self.set(|it| it.executable_stack = Some(false), Own),
            // The survey lets no relocation of a read-only section through.
            b"text" => Own,
            b"notext" | b"separate-code" | b"combreloc" => OwnUnproven,
            b"relro" | b"norelro" | b"defs" => Passed,
            b"nodelete"
            | b"origin"
            | b"muldefs"
            | b"undefs"
            | b"interpose"
            | b"nocopyreloc"
            | b"nostart-stop-gc"
            | b"pack-relative-relocs"
            | b"nopack-relative-relocs"
            | b"max-page-size="
            | b"stack-size="
            | b"x86-64-v2"
            | b"x86-64-v3"
            | b"x86-64-v4" => PassedUnproven,
            _ => Unknown,
        }
    }

    fn build_id(&mut self) -> Handling {
        self.has_taken_value = self.value.is_some();
        let (size, handling) = match self.value.as_deref() {
            None | Some(b"sha1") => (Some(20), Own),
            Some(b"md5") => (Some(16), Own),
            Some(b"none") => (None, Passed),
            Some(b"uuid") => (None, PassedUnproven),
            Some([b'0', b'x', digits @ ..]) if digits.len() % 8 == 0 => (None, PassedUnproven),
            Some(_) => (None, Unknown),
        };
        self.set(|it| it.hash_size = size, handling)
    }
}

/// The symbols in the expression of `--defsym NAME=EXPRESSION` are wanted.
fn add_defined_from(request: &mut Request, definition: Vec<u8>) {
    let words = definition.split(|&byte| !byte.is_ascii_alphanumeric() && !b"_.$".contains(&byte));
    let is_name = |word: &&[u8]| word.first().is_some_and(|first| !first.is_ascii_digit());
    request.roots.extend(words.skip(1).filter(is_name).map(<[u8]>::to_vec));
}

fn add_excluded(request: &mut Request, archives: Vec<u8>) {
    request.excluded.extend(archives.split(|byte| b",:".contains(byte)).map(<[u8]>::to_vec));
}
