//! Writes a function that calls the typed encoder by the number of a form, for the cross-check.

use proc_macro2::TokenStream;
use quote::quote;

use super::emit_encoder::ident;
use super::operand::Kind;
use super::{Method, Table};

/// Defines `drive(asm, form, values)`, which gives `None` for a form that has no method.
pub fn emit_driver(table: &Table) -> Vec<TokenStream> {
    let arch = ident(&table.arch);
    let arms = table.methods.iter().map(|method| arm(table, method));
    vec![quote! {
        #[allow(clippy::manual_range_patterns)]
        pub fn drive(asm: &mut rcc_isa::#arch::Assembler, form: usize, values: &[i64]) -> Option<()> {
            use rcc_isa::#arch::*;
            let among = |forms: &[usize]| forms.iter().position(|&it| it == form);
            match form {
                #(#arms)*
                _ => return None,
            }
            Some(())
        }
    }]
}

fn arm(table: &Table, method: &Method) -> TokenStream {
    let (name, forms) = (ident(&method.name), &method.forms);
    let mut stride = forms.len();
    let folds = method.folds.iter().map(|&fold| {
        let count = table.folds[fold].members.len();
        stride /= count;
        let members = members(table, fold);
        quote!(#members[among(&[#(#forms),*])?.div_euclid(#stride) % #count])
    });
    let operands = table.forms[forms[0]].operands.iter().enumerate().map(|(index, operand)| {
        match &operand.kind {
            Kind::Register { ty: Some(ty), .. } => {
                let ty = ident(ty);
                quote!(#ty::new(values[#index] as u8 % 32)?)
            }
            Kind::Choice { fold, names } => {
                let (members, codes) = (members(table, *fold), names.iter().map(|name| name.1));
                quote!(#members[[#(#codes),*].iter().position(|&it| i64::from(it) == values[#index])?])
            }
            Kind::Float => quote!(f64::from_bits(values[#index] as u64)),
            _ => quote!(values[#index]),
        }
    });
    quote!(#(#forms)|* => asm.#name(#(#folds,)* #(#operands),*),)
}

fn members(table: &Table, fold: usize) -> TokenStream {
    let fold = &table.folds[fold];
    let (ty, members) = (ident(&fold.name), fold.members.iter().map(|it| ident(&it.name)));
    quote!([#(#ty::#members),*])
}
