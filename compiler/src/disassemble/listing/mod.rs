//! Writes an object as assembly, from which rcc, the GNU assembler and llvm-mc all make an
//! equivalent one.
//!
//! The instructions and relocated words of all sections are made first, since they say which
//! places need labels. Each section is then written as those [`Item`]s, the [`Mark`]s between them,
//! and plain data for whatever is left.

mod data;
mod frames;
mod items;
mod names;
mod symbols;

use std::io::{self, Write};

use super::{Fidelity, Notation};
use crate::object::{FLAG_LETTERS, Object, SectionId, SectionKind, TYPE_NAMES, elf};
use names::Namer;

const INTEL: &str = ".intel_syntax noprefix";

/// Where an object's code comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Compiler,
    /// Some of it was written by hand, and may count on the lengths of its instructions.
    Programmer,
}

/// An instruction or a relocated word.
struct Item {
    offset: u64,
    length: u64,
    text: String,
}

/// A label, or a directive that takes no room.
struct Mark {
    offset: u64,
    rank: Rank,
    text: String,
}

/// The order of the marks at one offset.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    FrameEnd,
    SymbolEnd,
    Alignment,
    Symbol,
    Frame,
    Label,
}

#[derive(Default)]
struct Contents {
    items: Vec<Item>,
    marks: Vec<Mark>,
}

pub(crate) struct Listing<'a> {
    object: &'a Object,
    /// What concerns no section.
    preamble: Vec<String>,
    sections: Vec<(SectionId, String, Contents)>,
}

impl<'a> Listing<'a> {
    /// An error names what assembly cannot express.
    pub(crate) fn new(
        object: &'a Object,
        notation: Notation,
        origin: Origin,
    ) -> Result<Self, String> {
        let mut namer = Namer::new(object, notation);
        let mut contents: Vec<_> = object.section_ids().map(|_| Contents::default()).collect();
        let described = frames::describe(object, &mut contents);
        let fidelity = fidelity(object, origin, described);
        let mut preamble = symbols::describe(object, &mut namer, &mut contents);
        preamble.extend((notation == Notation::Intel).then(|| INTEL.into()));
        let shown: Vec<_> = object.section_ids().filter(|&id| Some(id) != described).collect();
        let (code, others): (Vec<SectionId>, Vec<_>) =
            shown.iter().partition(|&&id| is_code(object, id));
        for id in code.into_iter().chain(others) {
            let contents = &mut contents[id.index()];
            contents.marks.sort_by_key(|mark| (mark.offset, mark.rank));
            let Contents { items, marks } =
                items::of_section(object, id, &contents.marks, fidelity, &mut namer)?;
            contents.items = items;
            contents.marks.extend(marks);
        }
        let mut sections = Vec::new();
        for id in shown {
            let mut contents = std::mem::take(&mut contents[id.index()]);
            let labels = namer.labels(id).map(|(offset, name)| Mark {
                offset,
                rank: Rank::Label,
                text: name,
            });
            contents.marks.extend(labels);
            contents.marks.sort_by_key(|mark| (mark.offset, mark.rank));
            sections.push((id, heading(object, id, &mut namer)?, contents));
        }
        Ok(Self { object, preamble, sections })
    }

    pub(crate) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        const STACK_NOTE: &str = ".note.GNU-stack";
        self.preamble.iter().try_for_each(|line| writeln!(out, "\t{line}"))?;
        for (id, heading, contents) in &self.sections {
            writeln!(out, "\n\t{heading}")?;
            self.write_section(*id, contents, out)?;
        }
        if self.object.section_ids().all(|id| self.object.section_name(id) != STACK_NOTE.as_bytes())
        {
            writeln!(out, "\n\t.section\t{STACK_NOTE},\"\",@progbits")?;
        }
        Ok(())
    }

    fn write_section(
        &self,
        id: SectionId,
        contents: &Contents,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let section = &self.object[id];
        if section.align > 1 {
            writeln!(out, "\t.p2align\t{}", section.align.ilog2())?;
        }
        let (mut items, mut marks) =
            (contents.items.iter().peekable(), contents.marks.iter().peekable());
        let mut offset = 0;
        loop {
            while let Some(mark) = marks.next_if(|mark| mark.offset <= offset) {
                match (mark.rank, offset - mark.offset) {
                    (Rank::Label, 0) => writeln!(out, "{}:", mark.text)?,
                    (Rank::Label, behind) => writeln!(out, "\t.set\t{}, .-{behind}", mark.text)?,
                    _ => writeln!(out, "{}", mark.text)?,
                }
            }
            if let Some(item) = items.next_if(|item| item.offset == offset) {
                if !item.text.is_empty() {
                    writeln!(out, "\t{}", item.text)?;
                }
                offset += item.length;
            } else if offset < section.size() {
                let next = [items.peek().map(|it| it.offset), marks.peek().map(|it| it.offset)];
                let end = next.into_iter().flatten().fold(section.size(), u64::min);
                data::write(self.object, id, offset..end, out)?;
                offset = end;
            } else {
                return Ok(());
            }
        }
    }
}

fn is_code(object: &Object, id: SectionId) -> bool {
    object[id].kind.has(elf::SHF_EXECINSTR)
}

/// Tables for debuggers and unwinders hold distances within the code, and so may a program that
/// takes the addresses of labels.
fn fidelity(object: &Object, origin: Origin, described: Option<SectionId>) -> Fidelity {
    let is_table = |id| {
        let name = object.section_name(id);
        Some(id) != described && (name.starts_with(b".debug_") || name == b".eh_frame")
    };
    if origin == Origin::Programmer
        || object.section_ids().any(is_table)
        || symbols::has_code_labels(object)
    {
        Fidelity::Layout
    } else {
        Fidelity::Meaning
    }
}

/// The directive that enters a section.
fn heading(object: &Object, id: SectionId, namer: &mut Namer) -> Result<String, String> {
    let (name, kind, group) = (object.section_name(id), object[id].kind, object[id].group());
    if matches!(name, b".text" | b".data" | b".bss")
        && SectionKind::implied_by(name, object.target().arch) == Some(kind)
        && group.is_none()
        && object[id].unique_number().is_none()
    {
        return Ok(name.escape_ascii().to_string());
    }
    let Some((type_name, _)) = TYPE_NAMES.iter().find(|it| it.1 == kind.sh_type) else {
        return Err(format!("the type of the section '{}'", name.escape_ascii()));
    };
    let letters =
        FLAG_LETTERS.iter().filter(|flag| kind.has(flag.1)).map(|flag| char::from(flag.0));
    let letters: String = letters.chain(group.map(|_| 'G')).collect();
    let mut text = format!(".section\t{},\"{letters}\",@{type_name}", names::spelled(name));
    if kind.has(elf::SHF_MERGE) {
        text += &format!(",{}", kind.entry_size);
    }
    if let Some(signature) = group {
        text += &format!(",{},comdat", namer.name(signature));
    }
    if let Some(number) = object[id].unique_number() {
        text += &format!(",unique,{number}");
    }
    Ok(text)
}
