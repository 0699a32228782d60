//! Writes an architecture's `InstructionSet`, and the types that read from it: its features, and
//! the registers that a table defines.

use std::collections::HashSet;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::Table;
use super::emit_encoder::ident;
use super::image::{Image, Writer};
use super::names::NameSet;
use crate::fold::check_identifier;

pub(super) fn emit(table: &Table) -> Vec<TokenStream> {
    let (writer, types) = with_types(table);
    let types = types.iter().map(|(set, start)| register_type(set, *start));
    let Image { words, text } = writer.finish();
    let words = Literal::byte_string(&words);
    let set = quote! {
        /// The instructions as data, to decode, print and parse them.
        pub static INSTRUCTIONS: fixed::InstructionSet =
            fixed::InstructionSet::from_image(#words, #text);
    };
    types.chain([feature_enum(table), set]).collect()
}

/// A writer that has the names of each type to be defined, and those names with their start.
pub(super) fn with_types(table: &Table) -> (Writer<'_>, Vec<(NameSet, u32)>) {
    let (mut writer, mut types) = (Writer::new(table), Vec::<(NameSet, u32)>::new());
    for set in table.name_sets.iter().filter(|set| set.doc.is_some()) {
        if types.iter().all(|(earlier, _)| earlier.ty != set.ty) {
            let kin = table.name_sets.iter().filter(|other| other.ty == set.ty);
            let mut seen = HashSet::new();
            let names = [set].into_iter().chain(kin).flat_map(|set| &set.names);
            let names: Vec<_> = names.filter(|it| seen.insert(&it.spelling)).cloned().collect();
            let start = writer.names(&names);
            types.push((NameSet { names, ..set.clone() }, start));
        }
    }
    (writer, types)
}

fn register_type(set: &NameSet, start: u32) -> TokenStream {
    let (ty, doc, codes) = (set.ty.as_deref().map(ident), &set.doc, set.codes());
    let number = if codes.iter().all(|&code| code < 256) { quote!(u8) } else { quote!(u16) };
    let ranges = codes.chunk_by(|&code, &next| code + 1 == next).map(|run| {
        let [first, last] = [run[0], run[run.len() - 1]].map(Literal::u16_unsuffixed);
        quote!(#first..=#last)
    });
    let constants = set.names.iter().filter(|name| check_identifier(&name.spelling).is_ok());
    let constants = constants.map(|name| {
        let (constant, code) =
            (ident(&name.spelling.to_uppercase()), Literal::u16_unsuffixed(name.code));
        quote!(pub const #constant: Self = Self(#code);)
    });
    quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct #ty(#number);

        #[allow(missing_docs)]
        impl #ty { #(#constants)* }

        impl #ty {
            /// The one that an instruction encodes as `number`.
            #[inline]
            pub const fn new(number: #number) -> Option<Self> {
                if matches!(number, #(#ranges)|*) { Some(Self(number)) } else { None }
            }

            /// The number that an instruction encodes it as.
            #[inline]
            pub const fn number(self) -> #number { self.0 }
        }

        impl core::fmt::Display for #ty {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                INSTRUCTIONS.write_name(f, #start, self.0.into())
            }
        }
    }
}

fn feature_enum(table: &Table) -> TokenStream {
    let variants: Vec<_> = table.features.iter().map(|it| ident(&it.variant())).collect();
    let docs = table.features.iter().map(|it| format!("`{}`: {}", it.name, it.doc));
    let names = table.features.iter().map(|it| &*it.name).collect::<Vec<_>>().join(" ");
    quote! {
        /// Something that only some processors have.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(non_camel_case_types)]
        #[non_exhaustive]
        pub enum Feature { #(#[doc = #docs] #variants),* }

        impl Feature {
            /// Every feature.
            pub const ALL: &[Self] = &[#(Self::#variants),*];
            const NAMES: &str = #names;

            /// Its name, as LLVM has it.
            pub fn name(self) -> &'static str {
                Self::NAMES.split(' ').nth(self as usize).unwrap_or_default()
            }

            /// The feature with this [name](Self::name).
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.get(Self::NAMES.split(' ').position(|it| it == name)?).copied()
            }
        }

        /// The feature, and all that it implies.
        impl From<Feature> for fixed::Features {
            fn from(feature: Feature) -> Self {
                INSTRUCTIONS.features(feature as u16 + 1)
            }
        }
    }
}
