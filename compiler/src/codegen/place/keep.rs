//! Finds the definitions that go into the object: those that must, and all that they refer to.

use super::{Definition, Unit};
use crate::codegen::code::Referent;
use crate::ir::{Item, Retention, SymbolId};

/// The kept definitions, in the unit's order.
pub(super) fn kept_definitions<'a>(unit: &Unit<'a>) -> Vec<&'a Definition> {
    let mut definition_of = vec![None; unit.symbols.len()];
    let mut is_kept = vec![false; unit.definitions.len()];
    let mut wanted = Vec::new();
    for (index, definition) in unit.definitions.iter().enumerate() {
        let Some(symbol) = defined_symbol(definition) else {
            is_kept[index] = true;
            add_referents(unit, definition, &mut wanted);
            continue;
        };
        match unit.symbols[symbol.index()].retention {
            Retention::Never => continue,
            Retention::Always => wanted.push(symbol),
            Retention::IfReferenced => {}
        }
        definition_of[symbol.index()] = Some(index as u32);
        if let Definition::Code { code, .. } = definition {
            for (_, label) in unit.store.get(*code).labels {
                definition_of[label.index()] = Some(index as u32);
            }
        }
    }
    while let Some(symbol) = wanted.pop() {
        if let Some(index) = definition_of[symbol.index()].map(|index| index as usize)
            && !std::mem::replace(&mut is_kept[index], true)
        {
            add_referents(unit, &unit.definitions[index], &mut wanted);
        }
    }
    unit.definitions.iter().zip(is_kept).filter_map(|(it, is_kept)| is_kept.then_some(it)).collect()
}

fn defined_symbol(definition: &Definition) -> Option<SymbolId> {
    match *definition {
        Definition::Code { symbol, .. }
        | Definition::Other(
            Item::Data { symbol, .. }
            | Item::Common { symbol, .. }
            | Item::Alias { symbol, .. }
            | Item::Indirect { symbol, .. },
        ) => Some(symbol),
        Definition::Other(_) | Definition::Assembly { .. } => None,
    }
}

fn add_referents(unit: &Unit, definition: &Definition, wanted: &mut Vec<SymbolId>) {
    match definition {
        Definition::Code { code, .. } => {
            wanted.extend(unit.store.get(*code).statements.iter().flat_map(|it| &it.symbols));
            for fixup in unit.store.get(*code).fixups {
                if let Referent::Symbol(symbol) = Referent::unpack(fixup.referent) {
                    wanted.push(symbol);
                }
            }
        }
        Definition::Other(Item::Data { data, .. }) => {
            wanted.extend(data.references.iter().map(|reference| reference.symbol));
        }
        Definition::Other(
            Item::Alias { target: symbol, .. }
            | Item::Indirect { resolver: symbol, .. }
            | Item::Constructor { function: symbol, .. }
            | Item::Destructor { function: symbol, .. },
        ) => wanted.push(*symbol),
        Definition::Other(_) | Definition::Assembly { .. } => {}
    }
}
