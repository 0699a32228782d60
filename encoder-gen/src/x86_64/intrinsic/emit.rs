//! Writes the tables behind `rcc_isa::x86_64::dynamic::intrinsic`, sorted by name.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;

use super::Signature;
use crate::x86_64::emit_data::{Pool, numbers};
use crate::x86_64::{Space, Table};

/// Stands where an intrinsic has no form of one kind.
const NO_FORM: usize = 0xFFFF;

/// The items of the intrinsics' module `data`, or why the tables are too large for its indices.
pub fn emit_intrinsics(table: &Table) -> Result<Vec<TokenStream>, String> {
    // The forms come in order of preference, so the first legacy one and the first other one win.
    let mut by_name = BTreeMap::new();
    for (index, form) in table.forms.iter().enumerate() {
        for intrinsic in &form.intrinsics {
            let entry = by_name.entry(&intrinsic.name);
            let (signature, forms) = entry.or_insert((&intrinsic.signature, [NO_FORM; 2]));
            let slot = &mut forms[usize::from(form.encoding.space != Space::Legacy)];
            if **signature == intrinsic.signature {
                *slot = index.min(*slot);
            }
        }
    }
    let (mut names, mut records) = (String::new(), Vec::new());
    let [mut signatures, mut parameters] = [(); 2].map(|()| Pool::default());
    for (name, (signature, [legacy, vex])) in by_name {
        let signature = signatures.index(vec![expression(signature, &mut parameters)]);
        records.extend([names.len() >> 16, names.len() & 0xFFFF, name.len()]);
        records.extend([legacy, vex, signature]);
        names.push_str(name);
    }
    Ok(vec![
        numbers("INTRINSICS", &records)?,
        signatures.emit("SIGNATURES", "Signature")?,
        parameters.emit("PARAMETERS", "CType")?,
        quote!(pub(super) const NAMES: &str = #names;),
    ])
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
