//! Writes the tables behind `rcc_isa::x86_64::dynamic::intrinsic`, sorted by name.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::c_type::CType;
use super::{Intrinsic, Kin, Signature};
use crate::x86_64::emit_data::{Pool, numbers};
use crate::x86_64::{Space, Table};

/// Stands where an intrinsic has no form of one kind.
const NO_FORM: usize = 0xFFFF;

/// An intrinsic, with its legacy form and its other one.
type Entry<'a> = (&'a Intrinsic, [usize; 2]);

/// The items of the intrinsics' module `data`, or why the tables are too large for its indices.
pub fn emit_intrinsics(table: &Table) -> Result<Vec<TokenStream>, String> {
    // The forms come in order of preference, so the first legacy one and the first other one win.
    let mut by_name = BTreeMap::new();
    for (index, form) in table.forms.iter().enumerate() {
        for intrinsic in &form.intrinsics {
            let (first, forms) =
                by_name.entry(&intrinsic.name).or_insert((intrinsic, [NO_FORM; 2]));
            let slot = &mut forms[usize::from(form.encoding.space != Space::Legacy)];
            if first.signature == intrinsic.signature {
                *slot = index.min(*slot);
            }
        }
    }
    let all: Vec<Entry<'_>> = by_name.into_values().collect();
    let (mut names, mut records) = (String::new(), Vec::new());
    let [mut signatures, mut parameters] = [(); 2].map(|()| Pool::default());
    for &entry @ (Intrinsic { name, signature, kin }, [legacy, vex]) in &all {
        let twin =
            twin(table, &all, entry).ok_or(format!("the `kin` of `{name}` finds no twin"))?;
        let signature = signatures.index(vec![expression(signature, &mut parameters)]);
        records.extend([names.len() >> 16, names.len() & 0xFFFF, name.len()]);
        records.extend([legacy, vex, signature, kin.number(), twin]);
        names.push_str(name);
    }
    Ok(vec![
        numbers("INTRINSICS", &records)?,
        signatures.emit("SIGNATURES", "Signature")?,
        parameters.emit("PARAMETERS", "CType")?,
        quote!(pub(super) const NAMES: &str = #names;),
    ])
}

/// The number of the intrinsic or the form that the `kin` refers to; 0 where it refers to none.
fn twin(table: &Table, all: &[Entry<'_>], (intrinsic, forms): Entry<'_>) -> Option<usize> {
    let plainest =
        |[legacy, vex]: [usize; 2]| &table.forms[if legacy == NO_FORM { vex } else { legacy }];
    let (own, form) = (&intrinsic.signature, plainest(forms));
    match &intrinsic.kin {
        Kin::Counts => all.iter().position(|&(Intrinsic { signature, .. }, forms)| {
            let Some((CType::Vector(..), others)) = signature.parameters.split_last() else {
                return false;
            };
            plainest(forms).name == form.name
                && (signature.result, signature.mask) == (own.result, own.mask)
                && own.parameters.split_last() == Some((&CType::Immediate, others))
        }),
        Kin::Accumulates(name) => table.forms.iter().position(|it| {
            it.name == *name
                && it.encoding.space == form.encoding.space
                && it.operands.iter().map(|it| it.kind).eq(form.operands.iter().map(|it| it.kind))
        }),
        _ => Some(0),
    }
}

fn expression(signature: &Signature, pool: &mut Pool) -> String {
    let Signature { result, parameters, inputs, mask, immediate } = signature;
    let first = pool.index(parameters.iter().map(|it| format!("{it:?}")).collect());
    let padded: [_; super::MAX_INPUTS] = std::array::from_fn(|at| *inputs.get(at)?);
    format!(
        "Signature {{ result: {result:?}, first_parameter: {first}, parameter_count: {}, \
         inputs: {padded:?}, mask: {mask:?}, immediate: {immediate:?} }}",
        parameters.len()
    )
}
