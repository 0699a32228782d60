//! Makes the embedded linker lay sections out in the order of the inputs.
//!
//! It sorts the parts of an output section by falling alignment, and pads each to a multiple of
//! its own. Parts that all have one alignment therefore keep their order. That is how `.data` and
//! its kin are mended. In a section that the program has named, the padding may matter too.

use std::cmp::Reverse;

use ::object::read::elf::SectionHeader;
use rustc_hash::FxHashMap;

use super::object_file::{Origin, Part};
use super::sections::ACCESS;
use super::{Context, Survey};
use crate::link::elf_file::LE;
use crate::link::fault::{Fault, Outcome};
use crate::link::shown;
use crate::object::{SectionKind, elf};

/// The padding that keeping the order may add to a family: this much, and an eighth of its size.
const FREE_PADDING: u64 = 64 << 10;

/// The output sections that take all parts whose names start with theirs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Family {
    Text,
    ReadOnly,
    Exceptions,
    Relocated,
    Data,
    Zeros,
    ThreadData,
    ThreadZeros,
}

/// In the order of [`Family`], which is also that in which names are tried.
const FAMILIES: [(Family, &[u8], SectionKind); 8] = [
    (Family::Text, b".text", SectionKind::TEXT),
    (Family::ReadOnly, b".rodata", SectionKind::READ_ONLY),
    (Family::Exceptions, b".gcc_except_table", SectionKind::READ_ONLY),
    (Family::Relocated, b".data.rel.ro", SectionKind::DATA),
    (Family::Data, b".data", SectionKind::DATA),
    (Family::Zeros, b".bss", SectionKind::BSS),
    (Family::ThreadData, b".tdata", SectionKind::THREAD_DATA),
    (Family::ThreadZeros, b".tbss", SectionKind::THREAD_BSS),
];

/// A part, and the number of its object.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) object: usize,
    pub(super) part: Part,
}

/// The parts of each output section that is of no family.
pub(super) type Named = FxHashMap<&'static [u8], Vec<Piece>>;

impl Family {
    /// Where the embedded linker puts a part of this name.
    pub(super) fn by_prefix(name: &[u8]) -> Option<Self> {
        FAMILIES.iter().find(|(_, prefix, _)| name.starts_with(prefix)).map(|&(family, ..)| family)
    }

    /// Whether the part gets all the access that it asks for, and keeps its contents.
    pub(super) fn can_hold(self, part: &Part) -> bool {
        let (_, name, kind) = FAMILIES[self as usize];
        let is_kept_writable =
            self != Self::Relocated || matches!(part.name[name.len()..], [] | [b'.', ..]);
        let has_contents = part.data.iter().any(|&byte| byte != 0) || !part.relocations.is_empty();
        kind.flags.contains(part.header.sh_flags(LE) & ACCESS)
            && kind.has(elf::SHF_TLS) == part.has(elf::SHF_TLS)
            && !(kind.is_zero_filled() && has_contents)
            && is_kept_writable
    }

    /// Whether GNU ld puts the part here too, and it is like the others.
    pub(super) fn is_home_of(self, part: &Part) -> bool {
        let (_, name, kind) = FAMILIES[self as usize];
        matches!(part.name[name.len()..], [] | [b'.', ..])
            && (kind.flags, kind.sh_type)
                == (part.header.sh_flags(LE) & ACCESS, part.header.sh_type(LE))
    }
}

pub(super) fn arrange(
    context: Context,
    survey: &mut Survey,
    families: &FxHashMap<Family, Vec<Piece>>,
    named: &Named,
) -> Outcome {
    let of = |family| families.get(&family).map_or(&[][..], |pieces| pieces);
    for family in [Family::Text, Family::ReadOnly, Family::Relocated, Family::Data, Family::Zeros] {
        keep_order(context, survey, of(family), family)?;
    }
    survey.notes.data_align = greatest_align(of(Family::Data));
    named.iter().try_for_each(|(name, pieces)| check_named(context, survey, name, pieces))
}

fn greatest_align(pieces: &[Piece]) -> u64 {
    pieces.iter().map(|piece| piece.part.align()).max().unwrap_or(1)
}

/// Nothing depends on the order of the C library's members, or of constants that may be merged.
fn keep_order(context: Context, survey: &mut Survey, pieces: &[Piece], family: Family) -> Outcome {
    let align = greatest_align(pieces);
    let origin = |piece: &Piece| survey.objects[piece.object].origin;
    let mut ordered = Vec::from_iter(
        pieces
            .iter()
            .filter(|it| origin(it) != Origin::SystemArchive && !it.part.has(elf::SHF_MERGE)),
    );
    let size = ordered.iter().fold(0, |sum: u64, it| sum.saturating_add(it.part.size()));
    let padding: u64 = ordered.iter().map(|it| it.part.size().wrapping_neg() % align).sum();
    if padding > FREE_PADDING + size / 8 {
        let name = shown(FAMILIES[family as usize].1);
        context.caution.doubt(|| format!("the parts of '{name}' differ much in alignment"))?;
        // `__data_start` lies in one of these.
        ordered.retain(|piece| origin(piece) == Origin::StartFile);
    }
    ordered.iter().for_each(|piece| survey.objects[piece.object].set_align(&piece.part, align));
    Ok(())
}

/// Programs walk such a section as a table, so each part must lie where GNU ld puts it.
fn check_named(context: Context, survey: &mut Survey, name: &[u8], pieces: &[Piece]) -> Outcome {
    if pieces.iter().all(|piece| survey.objects[piece.object].is_from_toolchain()) {
        return Ok(());
    }
    let beyond = |what: &str| {
        Err(Fault::Beyond(format!("the parts of the section '{}' {what}", shown(name))))
    };
    let kind =
        |piece: &Piece| (piece.part.header.sh_flags(LE) & ACCESS, piece.part.header.sh_type(LE));
    if pieces.iter().any(|piece| kind(piece) != kind(&pieces[0])) {
        return beyond("differ in their flags");
    }
    let has_end = survey.symbols.find(&[b"__stop_", name].concat()).is_some();
    let mut sorted = Vec::from_iter(0..pieces.len());
    sorted.sort_by_key(|&index| Reverse(pieces[index].part.align()));
    let (mut offsets, mut padded_end) = (vec![0; pieces.len()], 0u64);
    for index in sorted {
        let part = &pieces[index].part;
        offsets[index] = padded_end;
        padded_end = padded_end.wrapping_add(padded(part.size(), part.align()));
    }
    let mut end = 0;
    for (Piece { part, .. }, offset) in pieces.iter().zip(offsets) {
        if padded(end, part.align()) != offset {
            if has_end || survey.symbols.find(&[b"__start_", name].concat()).is_some() {
                return beyond("differ in their alignments");
            }
            // Nothing marks it as a table, so the order is enough.
            context
                .caution
                .doubt(|| format!("the parts of '{}' differ in alignment", shown(name)))?;
            let align = greatest_align(pieces);
            pieces.iter().for_each(|it| survey.objects[it.object].set_align(&it.part, align));
            return Ok(());
        }
        end = offset.wrapping_add(part.size());
    }
    if has_end && end != padded_end { beyond("end short of their alignment") } else { Ok(()) }
}

fn padded(size: u64, align: u64) -> u64 {
    size.wrapping_add(size.wrapping_neg() % align)
}
