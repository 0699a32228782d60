//! Checks the sections of the objects, and sorts those that are loaded by where they will go.

use ::object::U32;
use ::object::read::elf::SectionHeader;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{self, Family, Named, Piece};
use super::object_file::Part;
use super::symbols::Demand;
use super::{Context, ObjectFile, Survey};
use crate::link::elf_file::LE;
use crate::link::fault::{Fault, Outcome};
use crate::link::{Product, shown};
use crate::object::elf;
use crate::target::Arch;

/// The flags that decide where a section is loaded.
pub(super) const ACCESS: elf::SectionFlags =
    elf::SHF_ALLOC.with(elf::SHF_WRITE).with(elf::SHF_EXECINSTR).with(elf::SHF_TLS);

/// The other flags with which the embedded linker does the right thing.
const HARMLESS: elf::SectionFlags = elf::SHF_MERGE
    .with(elf::SHF_STRINGS)
    .with(elf::SHF_GROUP)
    .with(elf::SHF_INFO_LINK)
    .with(elf::SHF_GNU_RETAIN);

/// The lists of functions that run at the start and at the end, and the size of their elements.
const ARRAYS: [&[u8]; 5] =
    [b".init_array", b".fini_array", b".preinit_array", b".ctors", b".dtors"];
const POINTER_SIZE: u64 = 8;

/// The largest alignment that the embedded linker takes.
const MAX_ALIGN: u64 = 64 << 10;

/// Beyond this much, distances may not fit the instructions into which the linker rewrites others.
const MAX_SIZE: u64 = 1 << 30;

const STACK_NOTE: &[u8] = b".note.GNU-stack";
const WARNING: &[u8] = b".gnu.warning";

struct Check<'a> {
    context: Context<'a>,
    families: FxHashMap<Family, Vec<Piece>>,
    named: Named,
    /// The signatures of the groups, and the names of the `linkonce` sections, so far.
    once: FxHashSet<&'static [u8]>,
    size: u64,
}

/// Returns the output sections that the program has named.
pub(super) fn check(context: Context, survey: &mut Survey) -> Outcome<Named> {
    let mut check = Check {
        context,
        families: FxHashMap::default(),
        named: Named::default(),
        once: FxHashSet::default(),
        size: 0,
    };
    for (number, object) in survey.objects.iter_mut().enumerate() {
        for index in 0..object.parts.len() {
            let part = object.parts[index];
            check.part(object, Piece { object: number, part })?;
            survey.notes.code_size +=
                if part.has(elf::SHF_EXECINSTR) { part.size().min(MAX_SIZE) } else { 0 };
        }
    }
    if check.size >= 2 * MAX_SIZE
        && matches!(context.request.product, Product::Fixed | Product::Static)
    {
        return Err(Fault::Beyond("the program's addresses need more than 31 bits".into()));
    } else if check.size > MAX_SIZE {
        context.caution.doubt(|| "the output takes more than 1 GiB of memory".into())?;
    }
    check_stack(context, survey)?;
    check_warnings(context, survey)?;
    if context.request.layout_scripts.is_empty() {
        layout::arrange(context, survey, &check.families, &check.named)?;
    }
    Ok(check.named)
}

fn beyond(object: &ObjectFile, part: &Part, trait_: &str) -> Fault {
    Fault::Beyond(format!("the section '{}' of '{}' {trait_}", shown(part.name), object.name))
}

impl Check<'_> {
    fn doubt(&self, object: &ObjectFile, part: &Part) -> Outcome {
        self.context.doubt_in(object, || format!("an unusual section, '{}'", shown(part.name)))
    }

    fn part(&mut self, object: &mut ObjectFile, piece: Piece) -> Outcome {
        let part = &piece.part;
        match part.header.sh_type(LE) {
            elf::SHT_NULL | elf::SHT_SYMTAB | elf::SHT_STRTAB | elf::SHT_RELA => return Ok(()),
            elf::SHT_GROUP => return self.group(object, part),
            elf::SHT_REL => return Err(beyond(object, part, "has relocations without addends")),
            _ if part.name.starts_with(b".gnu.lto_") => {
                return Err(beyond(object, part, "is for LTO"));
            }
            _ if part.name.starts_with(b".gnu.linkonce") && !self.once.insert(part.name) => {
                return Err(beyond(object, part, "must be merged with an earlier one"));
            }
            _ if !ACCESS.with(HARMLESS).contains(part.header.sh_flags(LE)) => {
                self.doubt(object, part)?
            }
            _ => {}
        }
        if part.has(elf::SHF_ALLOC) {
            return self.loaded(object, piece);
        }
        let is_known = matches!(part.name, b".comment" | STACK_NOTE)
            || part.name.starts_with(b".debug_")
            || part.name.starts_with(WARNING);
        if Family::by_prefix(part.name).is_some() && part.size() > 0 {
            return Err(beyond(object, part, "has the name of a section that is loaded"));
        }
        if is_known { Ok(()) } else { self.doubt(object, part) }
    }

    fn loaded(&mut self, object: &mut ObjectFile, piece: Piece) -> Outcome {
        let part = &piece.part;
        self.size = self.size.saturating_add(part.size());
        if part.align() > MAX_ALIGN {
            return Err(beyond(object, part, "is aligned to more than 64 KiB"));
        }
        if let Some(suffix) = ARRAYS.iter().find_map(|array| part.name.strip_prefix(*array)) {
            return self.array(object, part, suffix);
        }
        let is_plain = matches!(part.header.sh_type(LE), elf::SHT_PROGBITS | elf::SHT_NOBITS);
        match (Family::by_prefix(part.name), part.name) {
            (Some(family), _) if !family.can_hold(part) => {
                return Err(beyond(object, part, "has flags that do not go with its name"));
            }
            (Some(family), _) => {
                if !is_plain || !family.is_home_of(part) {
                    self.doubt(object, part)?;
                }
                self.families.entry(family).or_default().push(piece);
            }
            (None, b".eh_frame" | b".note.gnu.property") => {}
            (None, b".init" | b".fini") => self.doubt(object, part)?,
            (None, name) if name.starts_with(b".rel") => {
                return Err(beyond(object, part, "has the name of a table of relocations"));
            }
            (None, name) => {
                // GNU ld's script has rules for many other names, and marks only these.
                let is_identifier =
                    name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
                if !is_plain
                    || !is_identifier
                    || part.has(elf::SHF_TLS)
                    || part.has(elf::SHF_MERGE)
                    || part.has(elf::SHF_WRITE.with(elf::SHF_EXECINSTR))
                {
                    self.doubt(object, part)?;
                }
                self.named.entry(name).or_default().push(piece);
            }
        }
        Ok(())
    }

    /// `suffix` may be a priority.
    fn array(&mut self, object: &mut ObjectFile, part: &Part, suffix: &[u8]) -> Outcome {
        if part.name.starts_with(b".preinit") && self.context.request.product == Product::Shared {
            return Err(Fault::Suspect(format!(
                "a shared library cannot have the .preinit_array of '{}'",
                object.name
            )));
        }
        let priority =
            suffix.strip_prefix(b".").and_then(|it| str::from_utf8(it).ok()?.parse().ok());
        if !suffix.is_empty() && priority.is_none() {
            return Err(beyond(object, part, "has no usable priority"));
        }
        let is_usual = matches!(part.header.sh_type(LE), elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY);
        // GNU ld breaks ties by the spelling, and puts the last priority before none.
        let is_ordered_alike =
            priority.is_none_or(|it: u16| it != u16::MAX && suffix.len() == ".00000".len());
        if !is_usual || !is_ordered_alike || part.align() != POINTER_SIZE {
            self.doubt(object, part)?;
        }
        // The embedded linker orders the parts by their alignments.
        object.set_align(part, POINTER_SIZE);
        Ok(())
    }

    /// The embedded linker keeps every copy of a group, and binds symbols to the first.
    fn group(&mut self, object: &ObjectFile, part: &Part) -> Outcome {
        let signature = object.symbols.symbols().get(part.header.sh_info(LE) as usize);
        let words = ::object::slice_from_all_bytes::<U32<::object::LittleEndian>>(part.data)
            .unwrap_or_default();
        let mut members =
            words.iter().skip(1).filter_map(|word| object.parts.get(word.get(LE) as usize));
        let name = match signature.map(|symbol| object.name_of(symbol)) {
            Some([]) | None => members.clone().next().map_or(&[][..], |first| first.name),
            Some(name) => name,
        };
        if self.once.insert(name) || object.is_from_toolchain() {
            return Ok(());
        }
        let is_listed = |it: &&Part| {
            let is_array = ARRAYS.iter().any(|array| it.name.starts_with(array));
            it.has(elf::SHF_ALLOC) && (is_array || !it.name.starts_with(b"."))
        };
        if let Some(member) = members.find(is_listed) {
            return Err(beyond(object, member, "must be merged with an earlier one"));
        }
        self.context.doubt_in(object, || format!("another copy of the group '{}'", shown(name)))
    }
}

/// On x86-64, an object needs an executable stack unless it has a note to the contrary.
fn check_stack(context: Context, survey: &mut Survey) -> Outcome {
    let mut is_executable = context.request.executable_stack;
    for object in &mut survey.objects {
        let note = object.parts.iter().copied().find(|part| part.name == STACK_NOTE);
        let is_silent = note.is_none()
            && survey.target.arch == Arch::X86_64
            && object.parts.iter().any(|part| part.has(elf::SHF_ALLOC));
        let asking = note.filter(|note| note.has(elf::SHF_EXECINSTR));
        if (is_silent || asking.is_some()) && is_executable.is_none() {
            context.warn(format!("'{}' needs an executable stack", object.name))?;
            is_executable = Some(true);
        }
        // The embedded linker refuses such a note under `-z noexecstack`.
        if let Some(note) = asking {
            object.patch(&note.header.sh_flags, ::object::U64::new(LE, elf::SectionFlags(0)));
        }
    }
    if is_executable == Some(true) {
        survey.notes.options.extend(["-z".into(), "execstack".into()]);
    }
    Ok(())
}

/// A section `.gnu.warning.NAME` has a message for whoever refers to that symbol.
fn check_warnings(context: Context, survey: &Survey) -> Outcome {
    let used = |name: &[u8]| survey.symbols.find(name).filter(|it| it.from_objects != Demand::None);
    let in_objects = survey.objects.iter().flat_map(|it| &it.parts).filter(|part| {
        match part.name.strip_prefix(WARNING) {
            Some([b'.', name @ ..]) => used(name).is_some(),
            rest => rest == Some(&[]),
        }
    });
    let in_libraries = survey.libraries.iter().flat_map(|library| library.file.warnings());
    let in_libraries =
        in_libraries.filter(|(name, _)| used(name).is_some_and(|it| it.definition.is_none()));
    for text in in_objects.map(|part| part.data).chain(in_libraries.map(|(_, text)| text)) {
        context.warn(shown(text.split(|&byte| byte == 0).next().unwrap_or(text)).to_string())?;
    }
    Ok(())
}
