//! Runs the embedded linker on what the survey has chosen, and mends its output.
//!
//! What is loaded cannot grow afterwards. So an object of empty sections goes first into the link, and
//! keeps room for what the repairs will add.

mod erratum;
mod headers;
mod image;
mod lazy;
mod marks;
mod tables;

use std::path::Path;

use ::object::I64;
use image::Image;

use super::elf_file::LE;
use super::fault::{Fault, Outcome};
use super::request::Request;
use super::survey::Survey;
use super::{Product, wild};
use crate::object::{Object, Relocation, SectionKind, elf};
use crate::target::{Arch, Hardening};

/// Returns the output, unless the options only ask for the linker's version.
pub(super) fn link(
    request: &Request,
    survey: &mut Survey,
    destination: &Path,
) -> Outcome<Option<Vec<u8>>> {
    let mut options = vec!["-o".to_owned(), destination.to_string_lossy().into()];
    options.extend(request.passed.iter().chain(&survey.notes.options).cloned());
    options.extend(request.hash_size.map(|size| format!("--build-id=0x{}", "00".repeat(size))));
    if request.product == Product::Relocatable {
        return run(request, &options, survey, None);
    }
    let lazy_functions = lazy::count(request, survey)?;
    let mut room = keep_room(request, survey, lazy_functions, None);
    let Some(bytes) = run(request, &options, survey, room)? else { return Ok(None) };
    let mut image = Image::new(bytes)?;
    if let Some(align) = missed_thread_align(&image) {
        room = keep_room(request, survey, lazy_functions, Some(align));
        image = Image::new(run(request, &options, survey, room)?.unwrap_or_default())?;
    }
    if missed_thread_align(&image).is_some() {
        return Err(Fault::Beyond("the thread-locals do not start at their alignment".into()));
    }
    if correct_debug_offsets(survey, &image) {
        image = Image::new(run(request, &options, survey, room)?.unwrap_or_default())?;
    }
    tables::correct(&mut image, request, survey);
    marks::correct(&mut image, request, survey);
    headers::correct(&mut image);
    if lazy_functions > 0 {
        lazy::bind_lazily(&mut image, survey, lazy_functions).ok_or_else(|| {
            Fault::Beyond("the calls of other modules' functions cannot be made lazy".into())
        })?;
    }
    if request.fixes_erratum {
        erratum::avoid(&mut image, survey)?;
    }
    if let Some(size) = request.hash_size {
        image.set_build_id(size);
    }
    Ok(Some(image.into_bytes()))
}

fn run(
    request: &Request,
    options: &[String],
    survey: &Survey,
    room: Option<&'static [u8]>,
) -> Outcome<Option<Vec<u8>>> {
    let unchanged = |name, data| wild::Input { name, data, patches: Vec::new() };
    let mut objects = Vec::from_iter(room.map(|data| unchanged("rcc's stubs".into(), data)));
    objects.extend(survey.objects.iter().map(|it| wild::Input {
        name: it.name.clone(),
        data: it.data,
        patches: it.patches.clone(),
    }));
    let mut libraries = Vec::new();
    for library in &survey.libraries {
        let name =
            String::from_utf8(library.name.clone()).ok().filter(|it| !it.starts_with(['-', '@']));
        let unusable =
            || Fault::Beyond(format!("a library is called '{}'", super::shown(&library.name)));
        libraries.push(unchanged(name.ok_or_else(unusable)?, library.file.data));
    }
    wild::run(options, objects, libraries).map_err(|fault| match fault {
        // Only a linker knows which uses remain.
        Fault::Failed(message) if request.drops_sections => Fault::Suspect(message),
        Fault::Failed(message) => Fault::Failed(all_undefined(&message, survey)),
        fault => fault,
    })
}

/// The embedded linker's `message` names only one undefined symbol, but with its line.
fn all_undefined(message: &str, survey: &Survey) -> String {
    let mut lines = Vec::from_iter(survey.notes.missing.iter().map(|&(name, object)| {
        let start = format!("undefined reference to '{}' in ", super::shown(name));
        if message.starts_with(&start) {
            message.to_owned()
        } else {
            start + &survey.objects[object].name
        }
    }));
    if !lines.iter().any(|line| line == message) {
        lines.push(message.to_owned());
    }
    lines.extend(survey.notes.misplaced.clone());
    lines.join("\n")
}

/// The object that keeps room, if any is needed.
fn keep_room(
    request: &Request,
    survey: &Survey,
    lazy_functions: usize,
    thread_align: Option<u64>,
) -> Option<&'static [u8]> {
    let mut object = Object::new(survey.target);
    if lazy_functions > 0 {
        lazy::reserve(&mut object, survey, lazy_functions);
    } else if request.drops_sections && request.layout_scripts.is_empty() {
        // All of `.data` may be dropped, and tools misjudge a segment that has only zeros.
        reserve(&mut object, b".data", SectionKind::DATA, 1, survey.notes.data_align);
    }
    if request.fixes_erratum && request.layout_scripts.is_empty() {
        erratum::reserve(&mut object, survey);
    }
    if let Some(align) = thread_align {
        reserve(&mut object, b".tdata", SectionKind::THREAD_DATA, 1, align);
    }
    if !request.drops_sections {
        mention_commons(&mut object, survey);
    }
    marks::reserve(&mut object, request, survey);
    object.section_ids().next()?;
    // The output has only the protections that all its objects claim.
    Hardening { branch_targets: true, returns: true, ..Hardening::default() }.add_note(&mut object);
    let mut bytes = Vec::new();
    object.write(&mut bytes).expect("memory takes any write");
    Some(bytes.leak())
}

/// The embedded linker drops a common symbol unless some section, loaded or not, refers to it.
fn mention_commons(object: &mut Object, survey: &Survey) {
    let kind =
        if survey.target.arch == Arch::X86_64 { elf::R_X86_64_64 } else { elf::R_AARCH64_ABS64 };
    for name in survey.symbols.iter().filter_map(|symbol| symbol.idle_common()) {
        let (section, symbol) =
            (object.section(b".commons", SectionKind::UNLOADED), object.symbol(name));
        let offset = object[section].size();
        object[section].append(&[0; size_of::<u64>()], 1);
        object[section].relocations.push(Relocation { offset, symbol, kind, addend: 0 });
    }
}

fn reserve(object: &mut Object, name: &[u8], kind: SectionKind, size: usize, align: u64) {
    let section = object.section(name, kind.with_flags(elf::SHF_GNU_RETAIN));
    object[section].append(&vec![0; size], align);
}

/// The C library takes the block of thread-locals to start at a multiple of its alignment, while
/// the embedded linker aligns only the section that comes first. A byte before all mends that.
fn missed_thread_align(image: &Image) -> Option<u64> {
    let block = image.segment(elf::PT_TLS)?;
    Some(block.p_align.get(LE).max(1)).filter(|align| block.p_vaddr.get(LE) % align != 0)
}

/// In debugging information, the embedded linker counts a thread-local's offset from the end of the
/// block. The size of that is known only now, so this says whether the link must be done again.
fn correct_debug_offsets(survey: &mut Survey, image: &Image) -> bool {
    let Some(block) = image.segment(elf::PT_TLS) else { return false };
    let size = block.p_memsz.get(LE).next_multiple_of(block.p_align.get(LE).max(1));
    for &(object, relocation) in &survey.notes.debug_offsets {
        let addend = relocation.r_addend.get(LE).wrapping_add_unsigned(size);
        survey.objects[object].patch(&relocation.r_addend, I64::new(LE, addend));
    }
    !survey.notes.debug_offsets.is_empty()
}
