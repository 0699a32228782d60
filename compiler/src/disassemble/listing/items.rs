//! Makes the text of a section's instructions and relocated words.

use super::names::{Namer, in_att};
use super::{Contents, Item, Mark, Rank, is_code};
use crate::asm::spelling;
use crate::disassemble::{Decoder, Fidelity, Link, Names, Notation, Site, decoder};
use crate::object::{Definition, Object, SectionId};

/// `marks` are in order, and no instruction runs across one.
pub(super) fn of_section(
    object: &Object,
    id: SectionId,
    marks: &[Mark],
    fidelity: Fidelity,
    namer: &mut Namer,
) -> Result<Contents, String> {
    let relocations = object[id].relocations.iter();
    let mut links: Vec<_> = relocations
        .map(|it| Link {
            address: it.offset,
            kind: it.kind,
            symbol: it.symbol.index(),
            addend: it.addend,
        })
        .collect();
    links.sort_by_key(|link| link.address);
    namer.section = Some(id);
    let mut reader = Reader {
        object,
        id,
        namer,
        fidelity,
        decoder: decoder(object.target().arch, Default::default()),
        items: Vec::new(),
        marks: Vec::new(),
    };
    if is_code(object, id) {
        reader.code(&links, marks)?;
    } else {
        links.iter().try_for_each(|link| reader.word(link))?;
    }
    Ok(Contents { items: reader.items, marks: reader.marks })
}

struct Reader<'a, 'o> {
    object: &'a Object,
    id: SectionId,
    namer: &'a mut Namer<'o>,
    fidelity: Fidelity,
    decoder: Box<dyn Decoder>,
    items: Vec<Item>,
    marks: Vec<Mark>,
}

impl Reader<'_, '_> {
    fn code(&mut self, mut links: &[Link], mut marks: &[Mark]) -> Result<(), String> {
        let (bytes, step) = (&self.object[self.id].bytes, self.decoder.alignment() as u64);
        let mut offset = 0;
        while offset < bytes.len() as u64 {
            let passed;
            (passed, marks) =
                marks.split_at(marks.iter().take_while(|it| it.offset <= offset).count());
            links = &links[links.iter().take_while(|it| it.address < offset).count()..];
            let end = marks.first().map_or(bytes.len(), |mark| mark.offset as usize);
            let (notation, fidelity) = (self.namer.notation, self.fidelity);
            let site = Site {
                bytes: &bytes[offset as usize..end],
                address: offset,
                links,
                notation,
                fidelity,
            };
            let is_between_functions = passed.last().is_some_and(|it| it.rank == Rank::SymbolEnd);
            if passed.iter().any(|it| it.rank == Rank::SymbolEnd)
                && passed.iter().any(|it| it.rank == Rank::Symbol)
            {
                let text = self.alignment(offset, 1).map(|text| format!("\t{text}"));
                self.marks.extend(text.map(|text| Mark { offset, rank: Rank::Alignment, text }));
            }
            let count = self.items.len();
            if !(is_between_functions && self.gap(site)
                || offset % step == 0 && self.instruction(site))
            {
                site.links(1).iter().try_for_each(|link| self.word(link))?;
            }
            offset += self.items.get(count).map_or(1, |item| item.length);
        }
        Ok(())
    }

    /// The directive that pads `length` bytes up to `end`, if one does.
    fn alignment(&self, end: u64, length: u64) -> Option<String> {
        let power = end.trailing_zeros().min(self.object[self.id].align.ilog2());
        (length < 1 << power).then(|| format!(".p2align\t{power}"))
    }

    /// Takes the site as the padding before a function, if it is.
    fn gap(&mut self, site: Site) -> bool {
        let length = site.bytes.len() as u64;
        let is_filler = site.bytes.iter().all(|&byte| byte == 0)
            || site.bytes.iter().all(|&byte| byte == rcc_isa::x86_64::FILLER);
        let text = self.alignment(site.address + length, length).filter(|_| {
            is_filler
                && site.links(site.bytes.len()).is_empty()
                && site.address + length < self.object[self.id].size()
        });
        text.map(|text| self.items.push(Item { offset: site.address, length, text })).is_some()
    }

    fn instruction(&mut self, site: Site) -> bool {
        let mut decoded = self.decoder.decode(site, self.namer);
        if self.namer.take_misread() {
            decoded = self.decoder.decode(Site { notation: Notation::Gnu, ..site }, self.namer);
            decoded.iter_mut().for_each(|it| it.text = in_att(&it.text).trim_start().into());
            self.namer.take_misread();
        }
        let Some(decoded) = decoded else { return false };
        let (offset, length) = (site.address, decoded.length as u64);
        let text = match self.fidelity {
            Fidelity::Meaning if decoded.is_padding => {
                self.alignment(offset + length, length).unwrap_or_default()
            }
            _ => decoded.text,
        };
        self.items.push(Item { offset, length, text });
        true
    }

    fn word(&mut self, link: &Link) -> Result<(), String> {
        let arch = self.object.target().arch;
        let is_free =
            self.items.last().is_none_or(|last| last.offset + last.length <= link.address);
        let found = spelling(arch, link.kind)
            .filter(|it| it.is_data && it.size > 0 && is_free)
            .ok_or_else(|| {
                let name = self.object.section_name(self.id).escape_ascii();
                format!(
                    "the relocation of type {} at offset {} of '{name}'",
                    link.kind.0, link.address
                )
            })?;
        let value = match (found.operator, found.is_relative) {
            ("", true) => self.distance(link),
            (operator, _) => {
                self.namer.symbol(link.symbol, link.addend).with_operator(arch, operator)
            }
        };
        let text =
            self.namer.guarded(format!("{}\t{value}", super::data::directive(found.size.into())));
        self.items.push(Item {
            offset: link.address,
            length: found.size.into(),
            text: text.trim_start().into(),
        });
        Ok(())
    }

    /// An entry of a jump table counts from the table, which is the last place that code refers to.
    fn distance(&mut self, link: &Link) -> String {
        let symbol = self.namer.id(link.symbol);
        let is_into_code = matches!(self.object[symbol].definition, Definition::InSection { section, .. }
            if is_code(self.object, section) && symbol == self.object[section].start());
        let (origin, addend) =
            match self.namer.label_before(self.id, link.address).filter(|_| is_into_code) {
                Some(table) => (
                    self.namer.label(self.id, table),
                    link.addend - (link.address - table).cast_signed(),
                ),
                None => (".".into(), link.addend),
            };
        format!("{}-{origin}", self.namer.symbol(link.symbol, addend).with_suffix(""))
    }
}
