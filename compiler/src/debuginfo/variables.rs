//! Parameters and variables, and where to find them.

use gimli::constants as dw;
use gimli::write::{AttributeValue as Value, Expression, UnitEntryId};

use super::entries::Entries;
use super::functions::Extent;
use super::locations::{Locator, Shape};
use super::types::Bound;
use super::{sections, types};
use crate::codegen::{DescribedFrame, PlacedFunction, SlotPlace};
use crate::front::ast::Local;
use crate::front::program::Subject;
use crate::front::symbols::{Linkage, SymbolFlags, SymbolId};
use crate::front::types::Type;
use crate::ir::VariableStorage;
use crate::object::Definition;
use crate::source::Name;
use crate::target::Arch;

/// Describes the variables of a function, each within the entry of its scope. They are most of the
/// entries, and no debugger needs the lines that declare them, so those are left out.
pub(super) fn describe_locals(
    entries: &mut Entries,
    function: &PlacedFunction,
    scopes: &[Option<UnitEntryId>],
    extents: &[Extent],
) {
    let frame = &*function.frame;
    let (subjects, variables) = (&entries.unit.program.subjects, &frame.outline.variables);
    entries.types.lengths.clear();
    let mut rest = &variables[..];
    while let [first, ..] = rest {
        // A scope lists the lengths of its arrays after the parameters whose types need them.
        let (in_scope, later) =
            rest.split_at(rest.iter().take_while(|variable| variable.scope == first.scope).count());
        let numbered = ((variables.len() - rest.len()) as u32..).zip(in_scope);
        for (index, variable) in numbered.clone() {
            let Subject::Local(id, Local { name: None, ty, .. }) = subjects[variable.subject]
            else {
                continue;
            };
            let bound = location(frame, variable.storage).map(Bound::Address).or_else(|| {
                let scope = scopes[variable.scope as usize]?;
                let location = locate(entries, function, index, ty, extents)?;
                let entry = entries.add(scope, dw::DW_TAG_variable);
                types::set_type(entries, entry, ty);
                entries.set_flag(entry, dw::DW_AT_artificial);
                entries.set(entry, dw::DW_AT_location, location);
                Some(Bound::Variable(entry))
            });
            entries.types.lengths.insert(id.index(), bound);
        }
        for (index, variable) in numbered {
            let Some(scope) = scopes[variable.scope as usize] else { continue };
            let (tag, local) = match subjects[variable.subject] {
                Subject::Symbol(symbol) => {
                    describe_static(entries, scope, symbol);
                    continue;
                }
                Subject::Local(_, Local { name: None, .. }) => continue,
                Subject::Local(_, local) => (dw::DW_TAG_variable, local),
                Subject::Parameter(local) => (dw::DW_TAG_formal_parameter, local),
            };
            let entry = entries.add(scope, tag);
            entries.set_name(entry, local.name);
            types::set_type(entries, entry, local.ty);
            if let Some(location) = locate(entries, function, index, local.ty, extents) {
                entries.set(entry, dw::DW_AT_location, location);
            }
        }
        rest = later;
    }
    entries.types.lengths.clear();
}

/// The location of the variable with this `index` in the outline.
fn locate(
    entries: &mut Entries,
    function: &PlacedFunction,
    index: u32,
    ty: Type,
    extents: &[Extent],
) -> Option<Value> {
    let (frame, types) = (&*function.frame, &entries.unit.program.types);
    let (variable, stays) = (frame.outline.variables[index as usize], frame.stays_of(index));
    let (mut locator, extent) = (Locator { entries, function }, &extents[variable.scope as usize]);
    let shape = || match types.is_real(ty) && !types.is_integer(ty) {
        true => Shape::Float(types.size_of(ty)),
        false => Shape::Bytes(types.size_of(ty)),
    };
    match variable.storage {
        VariableStorage::Constant(bits) => locator.of_constant(bits, types.size_of(ty)),
        VariableStorage::BehindPart => locator.of_stays(stays, (Shape::Address, None), extent),
        VariableStorage::Parts => locator.of_stays(stays, (shape(), None), extent),
        VariableStorage::Slot(slot) if !stays.is_empty() => {
            locator.of_stays(stays, (shape(), frame.slot(slot)), extent)
        }
        storage => location(frame, storage).map(Value::Exprloc),
    }
}

/// The address of a variable in the frame.
fn location(frame: &DescribedFrame, storage: VariableStorage) -> Option<Expression> {
    let (VariableStorage::Slot(slot) | VariableStorage::BehindSlot(slot)) = storage else {
        return None;
    };
    let mut address = Expression::new();
    match frame.slot(slot)? {
        SlotPlace::Local(offset) => address.op_fbreg(offset.into()),
        SlotPlace::Incoming(offset) => {
            address.op(dw::DW_OP_call_frame_cfa);
            address.op_plus_uconst(offset.into());
        }
    }
    if matches!(storage, VariableStorage::BehindSlot(_)) {
        address.op_deref();
    }
    Some(address)
}

/// Describes the variables at file scope that the unit defines or refers to.
pub(super) fn describe_globals(entries: &mut Entries) {
    let program = entries.unit.program;
    for id in program.symbols.ids().filter(|&id| program.symbols.has_object_symbol(id)) {
        let symbol = &program.symbols[id];
        if symbol.linkage != Linkage::None && !program.types.is_function(symbol.ty) {
            describe_static(entries, entries.dwarf.unit.root(), id);
        }
    }
}

fn describe_static(entries: &mut Entries, scope: UnitEntryId, id: SymbolId) {
    let symbol = entries.unit.program.symbols[id];
    let entry = entries.add(scope, dw::DW_TAG_variable);
    entries.set_name(entry, Some(symbol.name).filter(|&name| name != Name::EMPTY));
    entries.set_place(entry, symbol.loc);
    types::set_type(entries, entry, symbol.ty);
    // AArch64's linkers have no relocation for a thread-local's offset in DWARF. There it is declared
    // as external, which makes a debugger look it up in the symbol table.
    let is_thread_local = symbol.is(SymbolFlags::THREAD_LOCAL);
    let lacks_offset = is_thread_local && entries.object.target().arch == Arch::Aarch64;
    let is_looked_up =
        symbol.linkage != Linkage::None && (lacks_offset || !symbol.is(SymbolFlags::DEFINED));
    if symbol.linkage == Linkage::External || is_looked_up {
        entries.set_flag(entry, dw::DW_AT_external);
    }
    if is_looked_up {
        entries.set_flag(entry, dw::DW_AT_declaration);
    } else if let Some(location) =
        (!lacks_offset).then(|| static_location(entries, id, is_thread_local)).flatten()
    {
        entries.set(entry, dw::DW_AT_location, Value::Exprloc(location));
    }
}

/// The address of a static variable, if it was kept.
fn static_location(
    entries: &mut Entries,
    id: SymbolId,
    is_thread_local: bool,
) -> Option<Expression> {
    let symbol = entries.unit.map.symbol(entries.unit.program.symbols.details(id).object?)?;
    if entries.object[symbol].definition == Definition::Undefined {
        return None;
    }
    let mut address = Expression::new();
    match &mut entries.pools {
        Some(pools) => address = Expression::raw(pools.location(symbol, is_thread_local)),
        None => address.op_addr(sections::address(symbol, 0)),
    }
    if is_thread_local {
        let options = entries.unit.options;
        let is_standard = options.version >= 5 || options.is_strict && options.version >= 3;
        address.op(if is_standard {
            dw::DW_OP_form_tls_address
        } else {
            dw::DW_OP_GNU_push_tls_address
        });
    }
    Some(address)
}
