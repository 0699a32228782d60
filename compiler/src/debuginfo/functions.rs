//! Functions, with their blocks and the functions that were inlined into them.

use std::ops::Range;

use gimli::Register;
use gimli::constants as dw;
use gimli::write::{AttributeValue as Value, Expression, UnitEntryId};
use smallvec::SmallVec;

use super::entries::Entries;
use super::{Detail, types, variables};
use crate::codegen::PlacedFunction;
use crate::front::program::Subject;
use crate::front::symbols::{Linkage, SymbolFlags, SymbolId};
use crate::front::types::Arity;
use crate::ir::{Scope, Site};

/// The offsets in a function that a scope covers, ascending.
pub(super) type Extent = SmallVec<[Range<u32>; 1]>;

/// The runs of a function's code after its prologue, each with its site.
pub(super) fn runs(function: &PlacedFunction) -> impl Iterator<Item = (Range<u32>, Site)> {
    let ends = function.lines.iter().skip(1).map(|&(offset, _)| offset).chain([function.size]);
    function
        .lines
        .iter()
        .zip(ends)
        .map(|(&(start, site), end)| (start..end, site))
        .filter(|(range, _)| !range.is_empty())
}

pub(super) fn describe(entries: &mut Entries, function: &PlacedFunction) {
    let scopes = &function.frame.outline.scopes;
    let Some(symbol) = symbol_of(entries, &scopes[0]) else { return };
    let root = declaration(entries, symbol);
    let (register, offset) = function.frame.bottom;
    let mut bottom = Expression::new();
    bottom.op_breg(Register(register.0), offset);
    entries.set(root, dw::DW_AT_frame_base, Value::Exprloc(bottom));
    entries.set_range(root, function.section, in_section(function, &(0..function.size)));

    // A scope without code has no entry, and neither have its variables.
    let (mut described, (extents, starts)) = (vec![Some(root)], extents(function));
    for ((scope, extent), start) in scopes.iter().zip(&extents).zip(starts).skip(1) {
        let parent = described[scope.from.scope as usize].filter(|_| !extent.is_empty());
        described.push(
            parent.map(|parent| inner_scope(entries, parent, scope, function, extent, start)),
        );
    }
    if entries.unit.options.detail >= Detail::Full {
        variables::describe_locals(entries, function, &described, &extents);
        let (types, symbols) = (&entries.unit.program.types, &entries.unit.program.symbols);
        if types
            .signature(symbols[symbol].ty)
            .is_some_and(|signature| signature.arity == Arity::Variadic)
        {
            entries.add(root, dw::DW_TAG_unspecified_parameters);
        }
    }
}

fn symbol_of(entries: &Entries, scope: &Scope) -> Option<SymbolId> {
    match entries.unit.program.subjects[scope.function?] {
        Subject::Symbol(symbol) => Some(symbol),
        _ => None,
    }
}

/// An entry with what a function's declaration says.
fn declaration(entries: &mut Entries, id: SymbolId) -> UnitEntryId {
    let program = entries.unit.program;
    let (symbol, entry) = (&program.symbols[id], entries.add_to_unit(dw::DW_TAG_subprogram));
    entries.set_name(entry, Some(symbol.name));
    entries.set_place(entry, symbol.loc);
    if symbol.linkage == Linkage::External {
        entries.set_flag(entry, dw::DW_AT_external);
    }
    if symbol.is(SymbolFlags::NORETURN) && entries.unit.options.allows(5) {
        entries.set_flag(entry, dw::DW_AT_noreturn);
    }
    if let Some(signature) =
        program.types.signature(symbol.ty).filter(|_| entries.unit.options.detail >= Detail::Full)
    {
        types::set_signature(entries, entry, signature);
    }
    entry
}

/// What each scope covers: the runs of its own sites, and of those of the scopes within it. And where
/// its first statement starts, which code that was moved out of it may come before.
fn extents(function: &PlacedFunction) -> (Vec<Extent>, Vec<Option<u32>>) {
    let scopes = &function.frame.outline.scopes;
    let mut extents = vec![Extent::new(); scopes.len()];
    let mut starts = vec![None; scopes.len()];
    extents[0].push(0..function.size);
    for (range, Site { mut scope, is_displaced, .. }) in runs(function) {
        while scope != 0 {
            let start = &mut starts[scope as usize];
            *start = start.or((!is_displaced).then_some(range.start));
            let extent = &mut extents[scope as usize];
            match extent.last_mut() {
                Some(last) if last.end == range.start => last.end = range.end,
                _ => extent.push(range.clone()),
            }
            scope = scopes[scope as usize].from.scope;
        }
    }
    (extents, starts)
}

fn inner_scope(
    entries: &mut Entries,
    parent: UnitEntryId,
    scope: &Scope,
    function: &PlacedFunction,
    extent: &Extent,
    start: Option<u32>,
) -> UnitEntryId {
    let entry = match symbol_of(entries, scope) {
        None => entries.add(parent, dw::DW_TAG_lexical_block),
        Some(symbol) => {
            let (origin, entry) = (
                abstract_instance(entries, symbol),
                entries.add(parent, dw::DW_TAG_inlined_subroutine),
            );
            entries.set(entry, dw::DW_AT_abstract_origin, Value::UnitRef(origin));
            if entries.unit.options.allows(3) {
                let attributes = [dw::DW_AT_call_file, dw::DW_AT_call_line];
                entries.set_file_and_line(entry, attributes, scope.from.loc);
            }
            entry
        }
    };
    // gdb takes the first range for where an inlined function is entered.
    let start = start.filter(|_| scope.function.is_some()).unwrap_or(extent[0].start);
    if (extent.len() > 1 || start != extent[0].start) && entries.unit.options.allows(3) {
        let later = extent.iter().map(|range| range.start.max(start)..range.end);
        let earlier = extent.iter().map(|range| range.start..range.end.min(start));
        let ranges = later.chain(earlier).filter(|range| !range.is_empty());
        let code = ranges.map(|range| (function.section, in_section(function, &range)));
        entries.set_ranges(entry, code.collect());
    } else {
        let hull = extent[0].start..extent[extent.len() - 1].end;
        entries.set_range(entry, function.section, in_section(function, &hull));
    }
    entry
}

/// The entry that the inlined copies of a function share.
fn abstract_instance(entries: &mut Entries, symbol: SymbolId) -> UnitEntryId {
    if let Some(&entry) = entries.inlined.get(&symbol) {
        return entry;
    }
    let entry = declaration(entries, symbol);
    entries.set(entry, dw::DW_AT_inline, Value::Inline(dw::DW_INL_inlined));
    entries.inlined.insert(symbol, entry);
    entry
}

fn in_section(function: &PlacedFunction, range: &Range<u32>) -> Range<u64> {
    function.start + u64::from(range.start)..function.start + u64::from(range.end)
}
