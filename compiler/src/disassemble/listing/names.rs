//! Names symbols in a listing, and makes labels for the places that have no name.

use std::collections::BTreeMap;

use rcc_isa::x86_64::dynamic::Reg;

use super::INTEL;
use crate::asm::is_word_byte;
use crate::disassemble::{Named, Names, Notation};
use crate::object::{Binding, Definition, Object, SectionId, SymbolId};

/// The words that are no symbols in Intel's syntax, beside the names of registers.
const INTEL_WORDS: &str = "and byte dword eq far flat fword ge gt le length lengthof lt mmword mod ne near not offset \
    or oword ptr qword shl short shr size sizeof tbyte type word xmmword xor ymmword zmmword";

pub(super) struct Namer<'a> {
    object: &'a Object,
    ids: Vec<SymbolId>,
    pub(super) notation: Notation,
    /// The section at hand.
    pub(super) section: Option<SectionId>,
    /// For each section, the number of the label at each offset that has one.
    labels: Vec<BTreeMap<u64, u32>>,
    label_count: u32,
    /// A name was given out that Intel's syntax would misread.
    is_misread: bool,
}

impl<'a> Namer<'a> {
    pub(super) fn new(object: &'a Object, notation: Notation) -> Self {
        let (ids, labels) = (
            object.symbol_ids().collect(),
            object.section_ids().map(|_| BTreeMap::new()).collect(),
        );
        Self { object, ids, notation, section: None, labels, label_count: 0, is_misread: false }
    }

    pub(super) fn id(&self, symbol: usize) -> SymbolId {
        self.ids[symbol]
    }

    pub(super) fn name(&mut self, symbol: SymbolId) -> String {
        let name = self.object.symbol_name(symbol);
        if self.notation == Notation::Intel {
            let lower = name.to_ascii_lowercase();
            self.is_misread |= Reg::named(&lower).is_some()
                || INTEL_WORDS.split(' ').any(|it| it.as_bytes() == lower);
        }
        spelled(name)
    }

    /// Whether any name since the last call needs AT&T's syntax.
    pub(super) fn take_misread(&mut self) -> bool {
        std::mem::take(&mut self.is_misread)
    }

    /// Makes sure that the names since the last call, which `lines` hold, are read as names.
    pub(super) fn guarded(&mut self, lines: String) -> String {
        if self.take_misread() { in_att(&lines) } else { lines }
    }

    pub(super) fn label(&mut self, section: SectionId, offset: u64) -> String {
        label_name(*self.labels[section.index()].entry(offset).or_insert_with(|| {
            self.label_count += 1;
            self.label_count
        }))
    }

    /// The offset of the section's last label up to `offset`.
    pub(super) fn label_before(&self, section: SectionId, offset: u64) -> Option<u64> {
        self.labels[section.index()].range(..=offset).next_back().map(|(&offset, _)| offset)
    }

    pub(super) fn labels(&self, section: SectionId) -> impl Iterator<Item = (u64, String)> {
        self.labels[section.index()].iter().map(|(&offset, &number)| (offset, label_name(number)))
    }

    /// A label as near to `offset` as the section has room for, and what is left.
    fn nearest(&mut self, section: SectionId, offset: i64) -> (String, i64) {
        let within = offset.clamp(0, self.object[section].size().cast_signed());
        (self.label(section, within.cast_unsigned()), offset - within)
    }
}

impl Names for Namer<'_> {
    fn symbol(&mut self, symbol: usize, addend: i64) -> Named {
        let id = self.id(symbol);
        let is_local = self.object[id].binding == Binding::Local;
        let Definition::InSection { section, offset } = self.object[id].definition else {
            return Named { name: self.name(id), addend, is_local: false, is_near: false };
        };
        // In a section whose strings are merged, the symbol alone says which is meant.
        let (name, addend) = match self.object.is_temporary(id) {
            true if id == self.object[section].start() => self.nearest(section, addend),
            true => {
                let (name, rest) = self.nearest(section, offset.cast_signed());
                (name, rest + addend)
            }
            false => (self.name(id), addend),
        };
        Named { name, addend, is_local, is_near: Some(section) == self.section }
    }

    fn place(&mut self, address: u64) -> String {
        let section = self.section.expect("an instruction lies in a section");
        let (name, addend) = self.nearest(section, address.cast_signed());
        Named { name, addend, is_local: true, is_near: true }.with_suffix("")
    }
}

fn label_name(number: u32) -> String {
    format!(".L{number}")
}

pub(super) fn in_att(lines: &str) -> String {
    format!("\t.att_syntax\n\t{}\n\t{INTEL}", lines.trim_start_matches('\t'))
}

/// A symbol's or a section's name, in quotes if it needs them.
pub(super) fn spelled(name: &[u8]) -> String {
    let is_plain = name.iter().all(|&byte| byte.is_ascii() && is_word_byte(byte))
        && name.first().is_some_and(|first| !first.is_ascii_digit() && *first != b'$');
    let text = String::from_utf8_lossy(name);
    if is_plain {
        text.into()
    } else {
        format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
    }
}
