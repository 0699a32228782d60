//! The functions and data of the object: their names in Go, and which of them are needed.

use rustc_hash::FxHashMap;

use super::Unit;
use super::identifiers::Scope;
use crate::codegen::PlacedFunction;
use crate::diagnostics::Diagnostics;
use crate::object::{Definition, SectionId, SymbolId, SymbolKind, elf};
use crate::source::Loc;

/// What compiled C may call although its source does not. They stand in for the C library's.
const ROUTINES: [(&str, &str); 3] = [
    ("memcpy", include_str!("routines/memcpy.s")),
    ("memmove", include_str!("routines/memmove.s")),
    ("memset", include_str!("routines/memset.s")),
];

pub(super) struct Function<'a> {
    pub(super) c_name: String,
    /// With the mark of a symbol that is local to its file.
    pub(super) name: String,
    pub(super) section: SectionId,
    pub(super) start: u64,
    pub(super) size: u64,
    /// Absent for one that is not in the source.
    pub(super) placed: Option<&'a PlacedFunction>,
    is_wanted: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Function(usize),
    /// One of [`ROUTINES`].
    Routine(usize),
}

pub(super) struct Parts<'a> {
    pub(super) unit: Unit<'a>,
    pub(super) functions: Vec<Function<'a>>,
    function_at: FxHashMap<(SectionId, u64), usize>,
    /// The variable at the start of each section that has one.
    first_variable: FxHashMap<SectionId, SymbolId>,
    /// Each section of data becomes one symbol.
    section_names: FxHashMap<SectionId, String>,
    is_routine_wanted: [bool; ROUTINES.len()],
    waiting_functions: Vec<usize>,
    waiting_sections: Vec<(SectionId, Loc)>,
    scope: Scope,
}

impl<'a> Parts<'a> {
    pub(super) fn new(unit: Unit<'a>) -> Self {
        let mut parts = Self {
            unit,
            functions: Vec::new(),
            function_at: FxHashMap::default(),
            first_variable: FxHashMap::default(),
            section_names: FxHashMap::default(),
            is_routine_wanted: Default::default(),
            waiting_functions: Vec::new(),
            waiting_sections: Vec::new(),
            scope: Scope::default(),
        };
        let placed: FxHashMap<_, _> =
            unit.map.functions.iter().map(|it| ((it.section, it.start), it)).collect();
        for id in unit.object.symbol_ids().filter(|&id| !unit.object.is_temporary(id)) {
            let symbol = &unit.object[id];
            let Definition::InSection { section, offset: start } = symbol.definition else {
                continue;
            };
            if symbol.kind == SymbolKind::Data && start == 0 {
                parts.first_variable.entry(section).or_insert(id);
            } else if symbol.kind == SymbolKind::Function
                && !parts.function_at.contains_key(&(section, start))
            {
                parts.function_at.insert((section, start), parts.functions.len());
                let (c_name, placed) = (parts.c_name(id), placed.get(&(section, start)).copied());
                let (name, size) = (parts.local_name(&format!("c_{c_name}")), symbol.size);
                parts.functions.push(Function {
                    c_name,
                    name,
                    section,
                    start,
                    size,
                    placed,
                    is_wanted: false,
                });
            }
        }
        parts
    }

    pub(super) fn c_name(&self, symbol: SymbolId) -> String {
        String::from_utf8_lossy(self.unit.object.symbol_name(symbol)).into()
    }

    fn local_name(&mut self, name: &str) -> String {
        self.scope.claim(name) + "<>"
    }

    pub(super) fn function_at(&self, section: SectionId, offset: u64) -> Option<usize> {
        self.function_at.get(&(section, offset)).copied()
    }

    pub(super) fn function_of(&self, symbol: SymbolId) -> Option<usize> {
        let (section, offset) = self.place_of(symbol, 0)?;
        self.function_at(section, offset.cast_unsigned())
            .filter(|_| self.unit.object[symbol].kind != SymbolKind::IndirectFunction)
    }

    fn place_of(&self, symbol: SymbolId, addend: i64) -> Option<(SectionId, i64)> {
        let Definition::InSection { section, offset } = self.unit.object[symbol].definition else {
            return None;
        };
        Some((section, addend.wrapping_add_unsigned(offset)))
    }

    pub(super) fn variable_in(&self, section: SectionId) -> Option<SymbolId> {
        self.first_variable.get(&section).copied()
    }

    pub(super) fn want(&mut self, function: usize) {
        if !std::mem::replace(&mut self.functions[function].is_wanted, true) {
            self.waiting_functions.push(function);
        }
    }

    pub(super) fn next_function(&mut self) -> Option<usize> {
        self.waiting_functions.pop()
    }

    /// With the place that first refers to it.
    pub(super) fn next_section(&mut self) -> Option<(SectionId, Loc)> {
        self.waiting_sections.pop()
    }

    pub(super) fn routines(&self) -> impl Iterator<Item = &'static str> {
        ROUTINES
            .iter()
            .zip(self.is_routine_wanted)
            .filter_map(|(routine, is_wanted)| is_wanted.then_some(routine.1))
    }

    pub(super) fn callee(&mut self, symbol: SymbolId) -> Result<Callee, String> {
        let name = self.c_name(symbol);
        let routine = || ROUTINES.iter().position(|routine| routine.0 == name).map(Callee::Routine);
        let callee = self.function_of(symbol).map(Callee::Function).or_else(routine);
        callee.ok_or_else(|| {
            format!("Go assembly cannot call '{name}', which this file does not define")
        })
    }

    /// The operand for a function, which is then needed.
    pub(super) fn operand(&mut self, callee: Callee) -> String {
        match callee {
            Callee::Function(function) => {
                self.want(function);
                format!("{}(SB)", self.functions[function].name)
            }
            Callee::Routine(routine) => {
                self.is_routine_wanted[routine] = true;
                format!("{}<>(SB)", ROUTINES[routine].0)
            }
        }
    }

    /// The operand for the memory at `symbol + addend`, which is then needed.
    pub(super) fn memory(
        &mut self,
        symbol: SymbolId,
        addend: i64,
        loc: Loc,
    ) -> Result<String, String> {
        let (object, name) = (self.unit.object, self.c_name(symbol));
        if object[symbol].kind == SymbolKind::ThreadLocal {
            return Err(format!("Go assembly cannot have the thread-local variable '{name}'"));
        }
        let undefined =
            || format!("Go assembly cannot use '{name}', which this file does not define");
        let (section, offset) = self.place_of(symbol, addend).ok_or_else(undefined)?;
        if object[section].kind.has(elf::SHF_EXECINSTR) {
            let function =
                self.function_at(section, offset.cast_unsigned()).ok_or(LABEL_ADDRESS)?;
            return Ok(self.operand(Callee::Function(function)));
        }
        let name = self.section_name(section, loc);
        Ok(if offset == 0 { format!("{name}(SB)") } else { format!("{name}{offset:+}(SB)") })
    }

    pub(super) fn section_name(&mut self, section: SectionId, loc: Loc) -> String {
        if let Some(name) = self.section_names.get(&section) {
            return name.clone();
        }
        let name = match self.variable_in(section) {
            Some(variable) => format!("c_{}", self.c_name(variable)),
            None => {
                format!("data{}", String::from_utf8_lossy(self.unit.object.section_name(section)))
            }
        };
        let name = self.local_name(&name);
        self.waiting_sections.push((section, loc));
        self.section_names.insert(section, name.clone());
        name
    }

    /// Where a function's code at `offset` comes from.
    pub(super) fn loc(&self, function: usize, offset: u64) -> Loc {
        let lines = self.functions[function].placed.map_or(&[][..], |placed| &placed.lines);
        let reached = lines.partition_point(|line| u64::from(line.0) <= offset);
        lines.get(reached.saturating_sub(1)).map_or(Loc::NONE, |line| line.1.loc)
    }

    pub(super) fn refuse_constructors(&self, diagnostics: &mut Diagnostics) {
        let object = self.unit.object;
        let arrays = object.section_ids().filter(|&id| {
            matches!(object[id].kind.sh_type, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY)
        });
        for relocation in arrays.flat_map(|id| &object[id].relocations) {
            let loc = self
                .function_of(relocation.symbol)
                .map_or(Loc::NONE, |function| self.loc(function, 0));
            let name = self.c_name(relocation.symbol);
            diagnostics.error(
                loc,
                format_args!("Go would not run the constructor or destructor '{name}'"),
            );
        }
    }
}

pub(super) const LABEL_ADDRESS: &str = "Go assembly cannot take the address of a label";
