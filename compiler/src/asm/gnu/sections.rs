//! The directives that choose a section and align within it.

use super::Parser;
use crate::asm::fault::{Fault, Parsed, quoted};
use crate::asm::program::{Padding, Program, StreamId};
use crate::object::{
    FLAG_LETTERS, Identity, STANDING_SECTIONS, SectionId, SectionKind, TYPE_NAMES, elf,
};

const MAX_ALIGN_POWER: u32 = 30;

#[derive(Default)]
pub(in crate::asm) struct Sections {
    /// What `.previous` returns to.
    previous: Option<StreamId>,
    /// The current and previous streams at each `.pushsection`.
    stack: Vec<(StreamId, Option<StreamId>)>,
    pub(in crate::asm) embedding: Option<Embedding>,
}

impl Sections {
    /// The streams that `.previous` and `.popsection` may return to.
    pub(in crate::asm) fn remembered_mut(&mut self) -> impl Iterator<Item = &mut StreamId> {
        let pushed = self.stack.iter_mut();
        pushed
            .flat_map(|(current, previous)| previous.iter_mut().chain([current]))
            .chain(&mut self.previous)
    }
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

    /// Lets `add` append to a subsection of another section.
    pub(super) fn within_section(
        &mut self,
        (name, kind): (&[u8], SectionKind),
        subsection: u32,
        add: impl FnOnce(&mut Program) -> Parsed<()>,
    ) -> Parsed<()> {
        let (outer, section) = (self.program.current(), self.program.object.section(name, kind));
        let stream = self.program.subsection(section, subsection);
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
        let letters = self.optional(|p| p.text.string())?.unwrap_or_default();
        let mut asked = SectionKind::UNLOADED;
        for &letter in &letters {
            asked = asked.with_flags(section_flag(letter)?);
        }
        let sh_type = self.optional(|p| section_type(&p.type_name()?))?;
        if sh_type == Some(elf::SHT_NOBITS)
            && (*name == *b".eh_frame" || name.starts_with(b".debug_"))
        {
            return Err(format!("{} cannot be @nobits", quoted(&name)).into());
        }
        if asked.has(elf::SHF_MERGE) {
            self.text.expect(b',')?;
            asked.entry_size = self.constant()?;
        }
        let group = letters.contains(&b'G').then(|| self.group()).transpose()?;
        let outer = self.program.object[self.program.section_of(self.program.current())].group();
        let group = group.or(outer.filter(|_| letters.contains(&b'?')));
        let is_unique = self.text.eat(b',') && self.text.eat_word("unique");
        let number =
            is_unique.then(|| self.text.expect(b',').and_then(|()| self.constant())).transpose()?;
        let identity = Identity { group, number, is_retained: asked.has(elf::SHF_GNU_RETAIN) };
        if let Some((name, kind)) =
            STANDING_SECTIONS.iter().find(|it| *it.0 == *name && identity == Identity::default())
        {
            self.program.object.section(name, *kind);
        }
        let Some(section) = self.program.object.find_section(&name, identity) else {
            let section = self.new_section(&name, identity, asked, sh_type);
            self.enter(section, 0);
            return Ok(());
        };
        self.enter(section, 0);
        self.check_unchanged(section, asked, sh_type)
    }

    fn new_section(
        &mut self,
        name: &[u8],
        identity: Identity,
        asked: SectionKind,
        sh_type: Option<elf::SectionType>,
    ) -> SectionId {
        let declared =
            SectionKind::declared(name, self.program.object.target().arch, asked.flags, sh_type);
        if declared.has_odd_type {
            self.program.warn(format!("{} should have another type", quoted(name)));
        }
        if declared.has_odd_flags && identity.group.is_none() {
            self.program.warn(format!("{} should have other flags", quoted(name)));
        }
        let kind = SectionKind { entry_size: asked.entry_size, ..declared.kind };
        self.program.object.distinct_section(name, kind, identity)
    }

    /// A section stays as it was first declared. For a well-known one, that is worth only a warning.
    fn check_unchanged(
        &mut self,
        section: SectionId,
        asked: SectionKind,
        sh_type: Option<elf::SectionType>,
    ) -> Parsed<()> {
        let object = &self.program.object;
        let (name, known) = (object.section_name(section), object[section].kind);
        let general = |kind: SectionKind| kind.flags.0 & !SectionKind::LARGE.0;
        let has_other_flags = asked.flags.0 != 0
            && (general(asked), asked.entry_size) != (general(known), known.entry_size);
        let what = match sh_type {
            Some(sh_type) if sh_type != known.sh_type => "another type",
            _ if has_other_flags => "other flags",
            _ => return Ok(()),
        };
        let message = format!("{} already has {what}", quoted(name));
        if SectionKind::implied_by(name, object.target().arch).is_none() {
            return Err(message.into());
        }
        self.program.warn(message);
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

    fn boundary(&mut self) -> Parsed<u64> {
        self.boundary_or_zero().map(|boundary| boundary.max(1))
    }

    pub(super) fn boundary_or_zero(&mut self) -> Parsed<u64> {
        let boundary = self.constant::<u64>()?;
        let is_valid = boundary.count_ones() <= 1 && boundary <= 1 << MAX_ALIGN_POWER;
        is_valid.then_some(boundary).ok_or_else(bad_alignment)
    }

    /// `boundary[, filling[, limit]]`
    fn align(&mut self, boundary: fn(&mut Self) -> Parsed<u64>) -> Parsed<()> {
        let boundary = boundary(self)?;
        let mut byte = self.optional(Self::byte)?;
        let limit = self.optional(Self::constant)?.filter(|&it| it != 0).unwrap_or(u64::MAX);
        let current = self.program.current();
        if self.program.object[self.program.section_of(current)].kind.has(elf::SHF_EXECINSTR) {
            let nop = || {
                let mut nop = Vec::new();
                (self.program.machine.pad)(&mut nop, 1);
                nop.pop()
            };
            byte = match byte {
                None if !self.state.code.has_long_nops() => nop(),
                // Code that is filled with one-byte `nop`s may as well get long ones.
                Some(1..) if self.state.code.has_long_nops() && byte == nop() => None,
                byte => byte,
            };
        }
        self.pad(Padding { boundary, limit, byte })
    }

    fn pad(&mut self, padding: Padding) -> Parsed<()> {
        match &mut self.state.sections.embedding {
            Some(embedding) if embedding.piece() == Some(self.program.current()) => {
                let pools = self.program.take_pools();
                embedding.start_piece(padding.boundary, self.program);
                self.program.adopt_pools(pools);
                Ok(())
            }
            _ => self.program.align(padding),
        }
    }

    /// `.ltorg`
    pub(in crate::asm) fn emit_pools(&mut self) -> Parsed<()> {
        for (size, pool) in self.program.take_pools() {
            self.pad(Padding::zeros_to(size.into()))?;
            self.program.emit_pool(size, pool);
        }
        Ok(())
    }
}

fn bad_alignment() -> Fault {
    format!("an alignment must be a power of two up to 2^{MAX_ALIGN_POWER}").into()
}

fn section_flag(letter: u8) -> Parsed<elf::SectionFlags> {
    match FLAG_LETTERS.iter().find(|it| it.0 == letter) {
        Some(&(_, flag)) => Ok(flag),
        None if matches!(letter, b'G' | b'?') => Ok(elf::SectionFlags(0)),
        None => Err(format!("the section flag {} is not supported", quoted(&[letter])).into()),
    }
}

/// Linkers take x86-64's type for unwind tables as plain data.
fn section_type(name: &[u8]) -> Parsed<elf::SectionType> {
    match TYPE_NAMES.iter().find(|it| it.0.as_bytes() == name) {
        Some(&(_, sh_type)) => Ok(sh_type),
        None if name == b"unwind" => Ok(elf::SHT_PROGBITS),
        None => Err(format!("the section type {} is not supported", quoted(name)).into()),
    }
}
