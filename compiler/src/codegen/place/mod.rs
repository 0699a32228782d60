//! Puts the definitions that are kept into the sections of an object.

mod asm;
mod data;
mod frame_changes;
mod keep;
mod landings;
mod named;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::code::{Annex, Code, Referent, Store};
use super::{Error, Map, Options, PlacedFunction};
use crate::asm::{Embedded, Share};
use crate::ir::{self, Item, Placement, Symbol, SymbolId, SymbolNames};
use crate::object::{self, Object, Relocation, SectionId, SectionKind, SymbolKind, elf};
use crate::regalloc::Machine;
use crate::source::Loc;

pub(super) enum Definition {
    /// A function, with the index of its code in the store.
    Code {
        symbol: SymbolId,
        placement: Placement,
        code: usize,
    },
    /// A file-scope `asm`, with the room that it needs after the object at `position`.
    Assembly {
        text: Box<[u8]>,
        loc: Loc,
        position: u32,
        shares: Vec<Share>,
    },
    Other(Item),
}

/// What is placed after the code.
enum Datum<'a> {
    Item(&'a Item),
    /// The position of a file-scope `asm`, its index among the embedded texts, and its room.
    Gap(u32, usize, &'a Share),
}

/// A unit whose code is generated.
#[derive(Clone, Copy)]
pub(super) struct Unit<'a> {
    pub(super) options: &'a Options,
    pub(super) machine: &'a Machine,
    pub(super) names: &'a SymbolNames,
    pub(super) symbols: &'a [Symbol],
    pub(super) store: &'a Store,
    pub(super) definitions: &'a [Definition],
}

impl Unit<'_> {
    pub(super) fn into_object(self, errors: &mut Vec<Error>) -> (Object, Map, Vec<Embedded>) {
        let mut placer = Placer {
            unit: self,
            object: Object::new(self.options.target),
            symbols: vec![None; self.symbols.len()],
            described: Vec::new(),
            embedded: Vec::new(),
            tenants: FxHashMap::default(),
            misplaced: Vec::new(),
            watched_calls: BTreeSet::new(),
            errors,
        };
        let kept = keep::kept_definitions(&self);
        // Code comes first, since data may hold the distance between two of its labels.
        let mut data = Vec::new();
        for definition in &kept {
            match definition {
                Definition::Code { symbol, placement, code } => {
                    placer.function(*symbol, placement, &self.store.get(*code))
                }
                Definition::Assembly { text, loc, position, shares } => {
                    let index = placer.declaration(text, *loc);
                    let (code, rest): (Vec<_>, Vec<_>) =
                        shares.iter().partition(|share| share.kind.has(elf::SHF_EXECINSTR));
                    code.into_iter().for_each(|share| placer.leave_gap(index, share));
                    data.extend(rest.into_iter().map(|share| Datum::Gap(*position, index, share)));
                }
                Definition::Other(item) => data.push(Datum::Item(item)),
            }
        }
        data.sort_by_key(|datum| match datum {
            Datum::Item(Item::Data { placement, .. }) => (placement.position, false),
            Datum::Item(_) => (0, false),
            Datum::Gap(position, ..) => (*position, true),
        });
        for datum in &data {
            match *datum {
                Datum::Item(item) => placer.item(item),
                Datum::Gap(_, index, share) => placer.leave_gap(index, share),
            }
        }
        placer.aliases(kept.iter().filter_map(|definition| match definition {
            Definition::Other(item) => Some(item),
            _ => None,
        }));
        self.options.hardening.add_note(&mut placer.object);
        (
            placer.object,
            Map {
                functions: placer.described,
                misplaced: placer.misplaced,
                watched_calls: placer.watched_calls,
                symbols: placer.symbols,
            },
            placer.embedded,
        )
    }
}

struct Placer<'a> {
    unit: Unit<'a>,
    object: Object,
    /// The object's symbol for each of the unit's that it has needed so far.
    symbols: Vec<Option<object::SymbolId>>,
    described: Vec<PlacedFunction>,
    embedded: Vec<Embedded>,
    /// The first definition in each section that the source names.
    tenants: FxHashMap<SectionId, (SymbolId, named::Need)>,
    misplaced: Vec<(SymbolId, String)>,
    watched_calls: BTreeSet<u32>,
    errors: &'a mut Vec<Error>,
}

impl Placer<'_> {
    fn symbol(&mut self, symbol: SymbolId) -> object::SymbolId {
        *self.symbols[symbol.index()].get_or_insert_with(|| {
            let id = match self.unit.names.get(symbol) {
                b"" => self.object.anonymous_symbol(),
                name => self.object.symbol(name),
            };
            describe(&mut self.object[id], &self.unit.symbols[symbol.index()]);
            id
        })
    }

    fn define(&mut self, symbol: SymbolId, kind: SymbolKind, at: (SectionId, u64), size: u64) {
        let id = self.symbol(symbol);
        let defined = &mut self.object[id];
        defined.definition = object::Definition::InSection { section: at.0, offset: at.1 };
        defined.kind = kind;
        defined.size = size;
    }

    /// The section `family`, or the one in that family that `owner` has to itself.
    fn section(&mut self, family: &str, kind: SectionKind, owner: Option<SymbolId>) -> SectionId {
        match owner.map(|symbol| self.unit.names.get(symbol)) {
            None | Some(b"") => self.object.section(family.as_bytes(), kind),
            Some(name) => self.object.section(&[family.as_bytes(), b".", name].concat(), kind),
        }
    }

    fn function(&mut self, symbol: SymbolId, placement: &Placement, code: &Code) {
        let Unit { options, machine, .. } = self.unit;
        let owner = options.function_sections.then_some(symbol);
        let text = match &placement.section {
            Some(name) => self.named_section(name, symbol, named::Need::Code),
            None => self.section(".text", SectionKind::TEXT, owner),
        };
        if self.object[text].kind.is_zero_filled() {
            self.refuse(symbol, "is code, but its section can hold only zeros");
            self.object[text].kind = SectionKind::TEXT;
        }
        let align = placement
            .align
            .max(machine.instruction_align)
            .max(super::asm::alignment(code.statements))
            .into();
        let section = &mut self.object[text];
        section.bytes.resize(section.size().next_multiple_of(align) as usize, machine.code_filler);
        let start = section.append(code.text, align);
        let size = code.text.len() as u64;
        self.define(symbol, SymbolKind::Function, (text, start), size);
        for &(offset, label) in code.labels {
            self.define(label, SymbolKind::Unknown, (text, start + u64::from(offset)), 0);
        }
        code.statements.iter().for_each(|statement| self.statement(statement, text, start));
        self.watched_calls.extend(code.watched_calls);
        self.add_unwind_info(text, start..start + size, code);
        self.described.extend(code.frame.map(|frame| PlacedFunction {
            section: text,
            start,
            size: size as u32,
            lines: code.lines.to_vec(),
            frame: frame.clone(),
        }));

        let own_text = (self.object[text].start(), start as i64);
        let constants = match code.constants {
            [] => own_text,
            _ => self.constants(code, owner, own_text),
        };
        for fixup in code.fixups {
            let (symbol, base) = match Referent::unpack(fixup.referent) {
                Referent::Symbol(symbol) => (self.symbol(symbol), 0),
                Referent::Constants => constants,
                Referent::Text => own_text,
                Referent::TlsResolver => (self.object.symbol(b"__tls_get_addr"), 0),
                Referent::OffsetTable => (self.object.symbol(b"_GLOBAL_OFFSET_TABLE_"), 0),
            };
            self.object[text].relocations.push(Relocation {
                offset: start + u64::from(fixup.offset),
                symbol,
                kind: elf::RelocationType(fixup.kind),
                addend: base + i64::from(fixup.addend),
            });
        }
    }

    /// Places a function's constants and jump tables, and returns where.
    fn constants(
        &mut self,
        code: &Code,
        owner: Option<SymbolId>,
        (text, text_offset): (object::SymbolId, i64),
    ) -> (object::SymbolId, i64) {
        let id = self.section(".rodata", SectionKind::READ_ONLY, owner);
        let section = &mut self.object[id];
        let start = section.append(code.constants, Annex::CONSTANTS_ALIGN);
        section.relocations.extend(code.table_entries.iter().map(|entry| Relocation {
            offset: start + u64::from(entry.offset),
            symbol: text,
            kind: self.unit.machine.relative_relocation,
            addend: text_offset + i64::from(entry.target + (entry.offset - entry.table)),
        }));
        (section.start(), start as i64)
    }

    fn item(&mut self, item: &Item) {
        match *item {
            Item::Data { symbol, ref placement, ref data } => self.data(symbol, placement, data),
            Item::Common { symbol, size, align } => {
                let id = self.symbol(symbol);
                let common = &mut self.object[id];
                common.definition = object::Definition::Common { align };
                (common.kind, common.size) = (SymbolKind::Data, size);
            }
            Item::Constructor { function, priority } => {
                self.register(function, (".init_array", elf::SHT_INIT_ARRAY), priority);
            }
            Item::Destructor { function, priority } => {
                self.register(function, (".fini_array", elf::SHT_FINI_ARRAY), priority);
            }
            Item::Function { .. }
            | Item::Assembly { .. }
            | Item::Alias { .. }
            | Item::Indirect { .. } => {}
        }
    }

    /// Adds `function` to an array that the C library runs through.
    fn register(
        &mut self,
        function: SymbolId,
        (family, sh_type): (&str, elf::SectionType),
        priority: Option<u16>,
    ) {
        // The last priority is the default one.
        let priority = priority.filter(|&priority| priority != u16::MAX);
        let name = priority.map_or(family.into(), |priority| format!("{family}.{priority:05}"));
        let id = self.object.section(name.as_bytes(), SectionKind::DATA.with_type(sh_type));
        let symbol = self.symbol(function);
        let word = self.unit.options.target.pointer_size.into();
        let section = &mut self.object[id];
        let offset = section.align_to(word);
        section.append_zeros(word);
        let kind = self.unit.machine.word_relocation;
        section.relocations.push(Relocation { offset, symbol, kind, addend: 0 });
    }

    /// Defines each alias as its target, which may be an alias in turn.
    fn aliases<'a>(&mut self, items: impl Iterator<Item = &'a Item>) {
        let links = items.filter_map(|item| match *item {
            Item::Alias { symbol, target } => Some((symbol, target, None)),
            Item::Indirect { symbol, resolver } => {
                Some((symbol, resolver, Some(SymbolKind::IndirectFunction)))
            }
            _ => None,
        });
        let mut waiting: Vec<_> = links.collect();
        let mut before = usize::MAX;
        while waiting.len() < std::mem::replace(&mut before, waiting.len()) {
            waiting.retain(|&(symbol, target, kind)| {
                let (symbol, target) = (self.symbol(symbol), self.symbol(target));
                let target = self.object[target];
                let alias = &mut self.object[symbol];
                alias.definition = target.definition;
                (alias.kind, alias.size) = (kind.unwrap_or(target.kind), target.size);
                target.definition == object::Definition::Undefined
            });
        }
    }
}

fn describe(symbol: &mut object::Symbol, source: &Symbol) {
    symbol.binding = match source.binding {
        ir::Binding::Local => object::Binding::Local,
        ir::Binding::Global => object::Binding::Global,
        ir::Binding::Weak => object::Binding::Weak,
    };
    symbol.visibility = match source.visibility {
        ir::Visibility::Default => object::Visibility::Default,
        ir::Visibility::Protected => object::Visibility::Protected,
        ir::Visibility::Hidden => object::Visibility::Hidden,
        ir::Visibility::Internal => object::Visibility::Internal,
    };
    if source.is_thread_local {
        symbol.kind = SymbolKind::ThreadLocal;
    }
}
