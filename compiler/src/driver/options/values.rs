//! Reads the values of the options that need more than a line of the table.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::unlisted;
use crate::diagnostics::Color;
use crate::driver::command::Goal;
use crate::driver::dependencies::{self, Headers};
use crate::driver::{Command, Failure};
use crate::ir::{Syntax, Visibility};
use crate::link::{Linker, Product};
use crate::source::Dialect;
use crate::target::{Arch, Optimize, RelocationModel, Request, Target};

type Outcome = Result<(), Failure>;

pub(super) fn set<T>(setting: &mut Option<T>, value: impl Into<T>) -> Outcome {
    *setting = Some(value.into());
    Ok(())
}

pub(super) fn push<T>(list: &mut Vec<T>, value: impl Into<T>) -> Outcome {
    list.push(value.into());
    Ok(())
}

pub(super) fn split_at_commas(list: &OsStr) -> impl Iterator<Item = &OsStr> {
    list.as_bytes()
        .split(|&byte| byte == b',')
        .filter(|word| !word.is_empty())
        .map(OsStr::from_bytes)
}

pub(super) fn standard(command: &mut Command, name: &OsStr) -> Outcome {
    command.preprocess.dialect = name.to_str().and_then(Dialect::from_name).ok_or_else(|| {
        format!(
            "unrecognized command-line option '-std={}'; the editions are c89, c99, c11, c17 and \
             c23, and gnu89 to gnu23",
            name.display()
        )
    })?;
    Ok(())
}

pub(super) fn optimization(command: &mut Command, level: &OsStr) -> Outcome {
    command.settings.optimize = Optimize::from_level(level.as_bytes())
        .ok_or_else(|| expected("-O", "a number, g, s, z or fast", level))?;
    Ok(())
}

pub(super) fn linker_option(command: &mut Command, option: &str, value: &OsStr) -> Outcome {
    command.pass_to_linker(OsString::from_iter([option.as_ref(), value]));
    Ok(())
}

pub(super) fn linker_list(command: &mut Command, list: &OsStr) -> Outcome {
    split_at_commas(list).for_each(|word| command.pass_to_linker(word));
    // An empty variable in `-Wl,-rpath,$(DIR)` must not make the next word the directory.
    if ["-rpath,", "-rpath-link,", "-R,"]
        .iter()
        .any(|end| list.as_bytes().ends_with(end.as_bytes()))
    {
        command.pass_to_linker("");
    }
    Ok(())
}

pub(super) fn linker_pair(command: &mut Command, option: &str, value: &OsStr) -> Outcome {
    command.pass_to_linker(option);
    linker_option(command, "", value)
}

pub(super) fn linker_name(command: &mut Command, name: &OsStr) -> Outcome {
    command.link.linker = match name.to_str() {
        Some("wild") => Linker::Embedded,
        Some(name @ ("bfd" | "gold" | "lld" | "mold")) => {
            Linker::External(format!("ld.{name}").into())
        }
        _ if name.as_bytes().contains(&b'/') => Linker::External(name.into()),
        _ => return Err(expected("-fuse-ld", "wild, bfd, gold, lld, mold or a path", name)),
    };
    Ok(())
}

pub(super) fn preprocessor_list(command: &mut Command, list: &OsStr) -> Outcome {
    command.preprocessor_words.extend(split_at_commas(list).map(OsStr::to_owned));
    Ok(())
}

/// Respells options for gcc's preprocessor as its driver's. There, `-MD` takes the file's name.
pub(super) fn preprocessor_options(
    words: Vec<OsString>,
) -> impl DoubleEndedIterator<Item = OsString> {
    words.into_iter().flat_map(|word| {
        let file_option = (word == "-MD" || word == "-MMD").then(|| "-MF".into());
        [word].into_iter().chain(file_option)
    })
}

pub(super) fn target(command: &mut Command, triple: &OsStr) -> Outcome {
    command.target = Target::from_triple(&triple.to_string_lossy())?;
    Ok(())
}

/// Keeps what follows `-m` until the target is known.
pub(super) fn machine(command: &mut Command, name: &str) -> Outcome {
    command.machine_options.push(name.into());
    Ok(())
}

/// Applies the `-m` options that have no row of their own.
pub(super) fn choose_features(command: &mut Command) -> Outcome {
    let mut request = Request::default();
    for name in &std::mem::take(&mut command.machine_options) {
        let applied = (command.target.arch == Arch::X86_64).then(|| request.apply(name));
        match applied {
            Some(Ok(())) => {}
            Some(Err(message)) if name.starts_with("arch=") || name.starts_with("no-sse") => {
                return Err(message.into());
            }
            _ => unlisted::accept(command, &format!("-m{name}"))?,
        }
    }
    command.target.features = request.features();
    Ok(())
}

/// The script `musl-gcc` turns gcc into a compiler for musl with a file of specs, and Debian's build
/// flags change gcc's default for PIE with others.
pub(super) fn go_package(command: &mut Command, name: &OsStr) -> Outcome {
    let is_path = |name: &&str| {
        name.starts_with(|it: char| it.is_alphanumeric() || it == '_')
            && name.chars().all(|it| it.is_alphanumeric() || "_-.~/".contains(it))
    };
    let package = name.to_str().filter(is_path);
    command.go_package = package
        .ok_or_else(|| expected("-fgo-package=", "a Go package's name or path", name))?
        .into();
    Ok(())
}

pub(super) fn specs(command: &mut Command, path: &OsStr) -> Outcome {
    let model = &mut command.preprocess.relocation_model;
    match Path::new(path).file_name().and_then(OsStr::to_str) {
        Some("musl-gcc.specs") => command.target = command.target.with_musl()?,
        Some("no-pie-compile.specs") if *model == RelocationModel::Pie => {
            *model = RelocationModel::Static
        }
        Some("no-pie-link.specs") => command.choose_product(Product::Fixed),
        Some("no-pie-compile.specs" | "pie-compile.specs" | "pie-link.specs") => {}
        _ => return Err(format!("rcc reads no spec files, such as '{}'", path.display()).into()),
    }
    Ok(())
}

pub(super) fn control_flow_protection(command: &mut Command, kind: &OsStr) -> Outcome {
    let hardening = &mut command.settings.hardening;
    (hardening.branch_targets, hardening.returns) = match kind.as_bytes() {
        b"" | b"=full" => (true, true),
        b"=branch" => (true, false),
        b"=return" => (false, true),
        b"=none" => (false, false),
        _ => return Err(expected("-fcf-protection", "=full, =branch, =return or =none", kind)),
    };
    command.protection_option = Some(("-fcf-protection", Arch::X86_64));
    Ok(())
}

pub(super) fn branch_protection(command: &mut Command, kind: &OsStr) -> Outcome {
    let hardening = &mut command.settings.hardening;
    (hardening.branch_targets, hardening.returns) = match kind.as_bytes() {
        b"standard" | b"pac-ret+bti" | b"bti+pac-ret" => (true, true),
        b"bti" => (true, false),
        b"pac-ret" => (false, true),
        b"none" => (false, false),
        _ => return Err(expected("-mbranch-protection=", "standard, bti, pac-ret or none", kind)),
    };
    command.protection_option = Some(("-mbranch-protection", Arch::Aarch64));
    Ok(())
}

/// The `level` is the value of `__PIC__`.
pub(super) fn model(command: &mut Command, model: Option<RelocationModel>, level: u8) {
    command.preprocess.relocation_model = model.unwrap_or(RelocationModel::Static);
    command.preprocess.is_small_pic = level == 1;
}

/// Temporaries and named locals take their slots alike, so neither kind is reused alone.
pub(super) fn stack_reuse(command: &mut Command, which: &OsStr) -> Outcome {
    command.settings.reuses_stack = match which.as_bytes() {
        b"all" => true,
        b"named_vars" | b"none" => false,
        _ => return Err(expected("-fstack-reuse", "all, named_vars or none", which)),
    };
    Ok(())
}

/// `N`, or `N:M` and more, where `M` limits the padding. Aligning in any case meets that wish too.
pub(super) fn function_alignment(command: &mut Command, text: &OsStr) -> Outcome {
    const MAX: u32 = 1 << 16;
    let first = text.to_str().and_then(|text| text.split(':').next()?.parse().ok());
    command.settings.function_align = match first {
        Some(0) => None,
        Some(align @ 1..=MAX) => Some(align.next_power_of_two()),
        _ => return Err(expected("-falign-functions", "a number up to 65536", text)),
    };
    Ok(())
}

/// The parameters of stack clash protection may be left out too: rcc allows for the smallest guard.
pub(super) fn parameter(command: &mut Command, text: &OsStr) -> Outcome {
    let Some(size) = text.as_bytes().strip_prefix(b"ssp-buffer-size=") else { return Ok(()) };
    let size = OsStr::from_bytes(size);
    let least = number::<u64>(size).ok_or_else(|| expected("ssp-buffer-size", "a number", size))?;
    set(&mut command.front.least_buffer, least)
}

/// Code for `initial-exec` is right wherever that for `local-exec` is.
pub(super) fn tls_model(command: &mut Command, name: &OsStr) -> Outcome {
    command.front.static_tls = match name.as_bytes() {
        b"global-dynamic" | b"local-dynamic" => false,
        b"initial-exec" | b"local-exec" => true,
        _ => {
            return Err(expected(
                "-ftls-model",
                "global-dynamic, local-dynamic, initial-exec or local-exec",
                name,
            ));
        }
    };
    Ok(())
}

pub(super) fn rule_only(command: &mut Command, headers: Headers) {
    command.dependencies.headers = Some(headers);
    command.diagnostics.silent = true;
    command.stop_after(Goal::Dependencies);
}

pub(super) fn quoted_rule_target(command: &mut Command, name: &OsStr) -> Outcome {
    push(&mut command.dependencies.targets, dependencies::quoted(name.as_ref())?)
}

pub(super) fn debug_prefix_map(command: &mut Command, map: &OsStr) -> Outcome {
    push(&mut command.debuginfo.prefix_map.0, old_and_new(map)?)
}

pub(super) fn prefix_map(command: &mut Command, map: &OsStr) -> Outcome {
    push(&mut command.preprocess.prefix_map, old_and_new(map)?)
}

/// Splits `OLD=NEW`. Only the old name, which the user may not have chosen, can hold another `=`.
fn old_and_new(map: &OsStr) -> Result<(PathBuf, PathBuf), Failure> {
    let bytes = map.as_bytes();
    let split =
        memchr::memrchr(b'=', bytes).ok_or_else(|| expected("a prefix map", "OLD=NEW", map))?;
    Ok((OsStr::from_bytes(&bytes[..split]).into(), OsStr::from_bytes(&bytes[split + 1..]).into()))
}

pub(super) fn visibility(command: &mut Command, name: &OsStr) -> Outcome {
    command.front.visibility = match name.as_bytes() {
        b"default" => Visibility::Default,
        b"protected" => Visibility::Protected,
        b"hidden" => Visibility::Hidden,
        b"internal" => Visibility::Internal,
        _ => return Err(expected("-fvisibility", "default, protected, hidden or internal", name)),
    };
    Ok(())
}

pub(super) fn packing(command: &mut Command, size: &OsStr) -> Outcome {
    let alignment =
        number(size).filter(|size: &u32| size.is_power_of_two() && *size <= Target::MAX_ALIGN);
    set(
        &mut command.front.pack_struct,
        alignment.ok_or_else(|| expected("-fpack-struct", "1, 2, 4, 8 or 16", size))?,
    )
}

pub(super) fn change_limit(command: &mut Command, count: &OsStr) -> Outcome {
    let limit = number(count).ok_or_else(|| expected("-fopt-bisect-limit", "a number", count))?;
    command.codegen.change_limit = Some(limit);
    Ok(())
}

pub(super) fn max_errors(command: &mut Command, count: &OsStr) -> Outcome {
    command.diagnostics.max_errors = match number(count) {
        Some(0) => usize::MAX,
        Some(count) => count,
        None => return Err(expected("-fmax-errors", "a number", count)),
    };
    Ok(())
}

pub(super) fn color(command: &mut Command, when: &OsStr) -> Outcome {
    command.diagnostics.color = match when.as_bytes() {
        b"auto" => Color::Auto,
        b"always" => Color::Always,
        b"never" => Color::Never,
        _ => return Err(expected("-fdiagnostics-color", "auto, always or never", when)),
    };
    Ok(())
}

fn number<T: FromStr>(text: &OsStr) -> Option<T> {
    text.to_str()?.parse().ok()
}

fn expected(option: &str, choices: &str, value: &OsStr) -> Failure {
    format!("{option} takes {choices}, not '{}'", value.display()).into()
}

pub(super) fn assembly_syntax(command: &mut Command, name: &OsStr) -> Outcome {
    command.front.asm_syntax = match name.to_str() {
        Some("att" | "go") => Syntax::Gnu,
        Some("intel") => Syntax::Intel,
        _ => return Err(expected("-masm=", "att, intel or go", name)),
    };
    command.codegen.is_for_go = name == "go";
    Ok(())
}
