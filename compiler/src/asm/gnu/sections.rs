//! The directives that choose a section and align within it.

use super::Parser;
use crate::asm::fault::{Fault, Parsed, quoted};
use crate::asm::program::{Padding, Program, StreamId};
use crate::object::{SectionId, SectionKind, elf};

const MAX_ALIGN_POWER: u32 = 30;

#[derive(Default)]
pub(in crate::asm) struct Sections {
    /// What `.previous` returns to.
    previous: Option<StreamId>,
    /// The current and previous streams at each `.pushsection`.
    stack: Vec<(StreamId, Option<StreamId>)>,
    pub(in crate::asm) embedding: Option<Embedding>,
}

/// The code of an `asm` statement within its function.
///
/// The function's code generator places it, so each alignment ends one piece and starts another.
pub(in crate::asm) struct Embedding {
    pub(in crate::asm) section: SectionId,
    /// The offsets of the pieces that are yet to start, the last one first. Zero once there are none.
    pub(in crate::asm) offsets: Vec<u64>,
    /// Each piece, with the boundary at which it starts.
    pub(in crate::asm) pieces: Vec<(u64, StreamId)>,
}

impl Embedding {
    pub(in crate::asm) fn start_piece(&mut self, boundary: u64, program: &mut Program) {
        let piece = program.overlay(self.section, self.offsets.pop().unwrap_or(0));
        self.pieces.push((boundary, piece));
        program.select(piece);
    }

    pub(in crate::asm) fn piece(&self) -> Option<StreamId> {
        self.pieces.last().map(|&(_, piece)| piece)
    }
}

impl Parser<'_, '_> {
    pub(super) fn section_directive(&mut self, name: &[u8]) -> Option<Parsed<()>> {
        let aligns_by_power = self.program.machine.aligns_by_power;
        Some(match name {
            b"p2align" => self.align(Self::power_of_two),
            b"align" if aligns_by_power => self.align(Self::power_of_two),
            b"align" | b"balign" => self.align(Self::boundary),
            b"text" => self.standard_section(b".text", SectionKind::TEXT),
            b"data" => self.standard_section(b".data", SectionKind::DATA),
            b"bss" => self.standard_section(b".bss", SectionKind::BSS),
            b"section" => self.section(),
            b"subsection" => {
                let section = self.program.section_of(self.program.current());
                self.constant().map(|number| self.enter(section, number))
            }
            b"pushsection" => {
                let sections = &mut self.state.sections;
                sections.stack.push((self.program.current(), sections.previous));
                self.section()
            }
            b"popsection" => self.pop_section(),
            b"previous" => {
                let previous = self.state.sections.previous;
                previous.map(|it| self.switch_to(it)).ok_or_else(|| "no section precedes".into())
            }
            _ => return None,
        })
    }

    fn switch_to(&mut self, stream: StreamId) {
        self.state.sections.previous = Some(self.program.current());
        self.program.select(stream);
    }

    /// Within an `asm` statement, the function's own section means the function.
    fn enter(&mut self, section: SectionId, subsection: u32) {
        let embedding = self.state.sections.embedding.as_ref();
        let piece = embedding.filter(|it| it.section == section && subsection == 0);
        let stream = piece.and_then(Embedding::piece);
        let stream = stream.unwrap_or_else(|| self.program.subsection(section, subsection));
        self.switch_to(stream);
    }

    fn pop_section(&mut self) -> Parsed<()> {
        let (current, previous) =
            self.state.sections.stack.pop().ok_or("no .pushsection precedes")?;
        self.state.sections.previous = previous;
        self.program.select(current);
        Ok(())
    }

    /// Lets `add` append to another section.
    pub(super) fn within_section(
        &mut self,
        name: &[u8],
        kind: SectionKind,
        add: impl FnOnce(&mut Program) -> Parsed<()>,
    ) -> Parsed<()> {
        let (outer, section) = (self.program.current(), self.program.object.section(name, kind));
        let stream = self.program.subsection(section, 0);
        self.program.select(stream);
        let outcome = add(self.program);
        self.program.select(outer);
        outcome
    }

    fn standard_section(&mut self, name: &[u8], kind: SectionKind) -> Parsed<()> {
        let subsection = if self.text.at_end() { 0 } else { self.constant()? };
        let section = self.program.object.section(name, kind);
        self.enter(section, subsection);
        Ok(())
    }

    /// `name[, "flags"[, @type[, entry size][, group[, comdat]][, unique, number]]]`
    fn section(&mut self) -> Parsed<()> {
        let name = self.text.loose_name()?;
        let implied = SectionKind::implied_by(&name, self.program.object.target().arch)
            .filter(|_| *name != *b".note.GNU-stack");
        let mut kind = implied.unwrap_or(SectionKind::UNLOADED);
        let letters = self.optional(|p| p.text.string())?.unwrap_or_default();
        for &letter in &letters {
            kind = kind.with_flags(section_flag(letter)?);
        }
        if let Some(type_name) = self.optional(Self::type_name)? {
            kind = kind.with_type(section_type(&type_name, kind)?);
        }
        if kind.is_zero_filled() && matches!(&*name, b".eh_frame" | b".debug_line") {
            return Err(format!("{} cannot be @nobits", quoted(&name)).into());
        }
        if kind.has(elf::SHF_MERGE) {
            self.text.expect(b',')?;
            kind.entry_size = self.constant()?;
        }
        let group = letters.contains(&b'G').then(|| self.group()).transpose()?;
        let outer = self.program.object[self.program.section_of(self.program.current())].group();
        let group = group.or(outer.filter(|_| letters.contains(&b'?')));
        let section = self.program.object.section_in_group(&name, kind, group);
        // Sections that differ only in this number can be one, as they will be in the program.
        if self.text.eat(b',') && self.text.eat_word("unique") {
            self.text.expect(b',')?;
            self.constant::<u32>()?;
        }
        self.enter(section, 0);
        let known = self.program.object[section].kind;
        if !letters.is_empty() && known.with_flags(kind.flags) != known {
            return Err(format!("{} already has other flags", quoted(&name)).into());
        }
        Ok(())
    }

    fn group(&mut self) -> Parsed<crate::object::SymbolId> {
        self.text.expect(b',')?;
        let signature = self.named_symbol()?;
        if !(self.text.eat(b',') && self.text.eat_word("comdat")) {
            return Err(self.text.expected("'comdat', the only kind of group that is supported,"));
        }
        Ok(self.program.listed(signature))
    }

    fn power_of_two(&mut self) -> Parsed<u64> {
        let power: u32 = self.constant()?;
        (power <= MAX_ALIGN_POWER).then(|| 1 << power).ok_or_else(bad_alignment)
    }

    pub(super) fn boundary(&mut self) -> Parsed<u64> {
        let boundary = self.constant::<u64>()?.max(1);
        let is_valid = boundary.is_power_of_two() && boundary.ilog2() <= MAX_ALIGN_POWER;
        is_valid.then_some(boundary).ok_or_else(bad_alignment)
    }

    /// `boundary[, filling[, limit]]`
    fn align(&mut self, boundary: fn(&mut Self) -> Parsed<u64>) -> Parsed<()> {
        let boundary = boundary(self)?;
        let mut byte = self.optional(Self::byte)?;
        let limit = self.optional(Self::constant)?.filter(|&it| it != 0).unwrap_or(u64::MAX);
        let current = self.program.current();
        if let Some(embedding) = &mut self.state.sections.embedding
            && embedding.piece() == Some(current)
        {
            embedding.start_piece(boundary, self.program);
            return Ok(());
        }
        // Code that is filled with one-byte `nop`s may as well get long ones.
        if let Some(filling) = byte
            && self.program.object[self.program.section_of(current)].kind.has(elf::SHF_EXECINSTR)
        {
            let mut nop = Vec::new();
            (self.program.machine.pad)(&mut nop, 1);
            byte = byte.filter(|_| filling == 0 || nop != [filling]);
        }
        self.program.align(Padding { boundary, limit, byte })
    }
}

fn bad_alignment() -> Fault {
    format!("an alignment must be a power of two up to 2^{MAX_ALIGN_POWER}").into()
}

fn section_flag(letter: u8) -> Parsed<elf::SectionFlags> {
    Ok(match letter {
        b'a' => elf::SHF_ALLOC,
        b'w' => elf::SHF_WRITE,
        b'x' => elf::SHF_EXECINSTR,
        b'M' => elf::SHF_MERGE,
        b'S' => elf::SHF_STRINGS,
        b'T' => elf::SHF_TLS,
        b'R' => elf::SHF_GNU_RETAIN,
        b'e' => elf::SHF_EXCLUDE,
        b'l' => SectionKind::LARGE,
        b'G' | b'?' => elf::SectionFlags(0),
        _ => return Err(format!("the section flag {} is not supported", quoted(&[letter])).into()),
    })
}

/// The arrays of constructors keep the type that their names imply.
fn section_type(name: &[u8], implied: SectionKind) -> Parsed<elf::SectionType> {
    const ARRAYS: [elf::SectionType; 3] =
        [elf::SHT_INIT_ARRAY, elf::SHT_FINI_ARRAY, elf::SHT_PREINIT_ARRAY];
    Ok(match name {
        b"progbits" if ARRAYS.contains(&implied.sh_type) => implied.sh_type,
        b"progbits" | b"unwind" => elf::SHT_PROGBITS,
        b"nobits" => elf::SHT_NOBITS,
        b"note" => elf::SHT_NOTE,
        b"init_array" => elf::SHT_INIT_ARRAY,
        b"fini_array" => elf::SHT_FINI_ARRAY,
        b"preinit_array" => elf::SHT_PREINIT_ARRAY,
        _ => return Err(format!("the section type {} is not supported", quoted(name)).into()),
    })
}
