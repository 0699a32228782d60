//! Writes a function that calls the typed encoder by the number of a form, for the cross-check.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::Table;
use super::emit_encoder::ident;
use super::method::{Method, Parameter};
use super::operand::Kind;

/// Defines `drive(asm, form, values)`, which gives `None` for a form that has no method.
///
/// Each method is called from a small function of its own, which is quick to compile.
pub fn emit_driver(table: &Table) -> Vec<TokenStream> {
    let arch = ident(&table.arch);
    let mut places = vec![u32::MAX; table.forms.len()];
    for (method, number) in table.methods.iter().zip(0..) {
        for (form, slot) in method.forms.iter().zip(0..) {
            form.iter().for_each(|&form| places[form] = number << 16 | slot);
        }
    }
    let places =
        Literal::byte_string(&Vec::from_iter(places.into_iter().flat_map(u32::to_le_bytes)));
    let names: Vec<_> =
        table.methods.iter().map(|it| ident(&format!("call_{}", it.name))).collect();
    let calls = table.methods.iter().zip(&names).map(|(method, name)| {
        let call = call(table, method);
        quote! {
            #[allow(clippy::modulo_one)]
            fn #name(asm: &mut Assembler, _slot: usize, _values: &[i64]) -> Option<()> { #call; Some(()) }
        }
    });
    let drive = quote! {
        use rcc_isa::#arch::*;

        pub fn drive(asm: &mut Assembler, form: usize, values: &[i64]) -> Option<()> {
            type Call = fn(&mut Assembler, usize, &[i64]) -> Option<()>;
            static CALLS: &[Call] = &[#(#names),*];
            let place = u32::from_le_bytes(#places.as_chunks().0[form]) as usize;
            CALLS.get(place >> 16)?(asm, place & 0xffff, values)
        }
    };
    calls.chain([drive]).collect()
}

fn call(table: &Table, method: &Method) -> TokenStream {
    let mut stride = method.forms.len();
    let folds = method.folds.iter().map(|&fold| {
        let count = table.folds[fold].members.len();
        stride /= count;
        let members = members(table, fold);
        quote!(#members[_slot.div_euclid(#stride) % #count])
    });
    let operands = method.parameters.iter().zip(&table.forms[method.first()].operands);
    let operands = operands.enumerate().map(|(index, (parameter, operand))| {
        let value = quote!(_values[#index]);
        match (parameter, &operand.kind) {
            (Parameter::Register(ty), _) => {
                let mut kin = table.name_sets.iter().filter(|set| set.ty.as_ref() == Some(ty));
                // The stack pointer's code is more than its number.
                let reduced = kin.all(|set| set.doc.is_none()).then(|| quote!(% 32));
                let ty = ident(ty);
                quote!(#ty::new((#value #reduced).try_into().ok()?)?)
            }
            (&Parameter::Choice(fold), &Kind::Names(set)) => {
                let codes = table.name_sets[set].names.iter().map(|name| i64::from(name.code));
                let members = members(table, fold);
                quote!(#members[[#(#codes),*].iter().position(|&it| it == #value)?])
            }
            (Parameter::Float, _) => quote!(f64::from_bits(#value as u64)),
            _ => value,
        }
    });
    let name = ident(&method.name);
    quote!(asm.#name(#(#folds,)* #(#operands),*))
}

fn members(table: &Table, fold: usize) -> TokenStream {
    let fold = &table.folds[fold];
    let (ty, members) = (ident(&fold.name), fold.members.iter().map(|it| ident(&it.name)));
    quote!([#(#ty::#members),*])
}
