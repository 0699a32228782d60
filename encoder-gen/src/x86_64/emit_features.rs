//! Writes what an encoder knows of CPU features: their names, and the test that its methods make.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::Table;
use super::api::Api;
use super::emit_encoder::Home;

/// `allows(asm, needs)`, where `needs` is the number of a set of features in a method's table.
pub(super) fn emit_features(table: &Table, api: &Api, home: Home) -> TokenStream {
    let names = |set: &Vec<usize>| {
        set.iter().map(|&it| table.features[it].0.as_str()).collect::<Vec<_>>().join(" ")
    };
    let (sets, count) = (api.needs.iter().map(names), Literal::usize_unsuffixed(api.needs.len()));
    match home {
        Home::Isa => {
            let (sets, enumeration) = (sets.collect::<Vec<_>>().join(","), enumeration(table));
            quote! {
                use isa::restriction::allows;
                pub(super) const NEEDS: &str = #sets;
                pub(super) const NEEDS_COUNT: usize = #count;
                #enumeration
            }
        }
        Home::Outside => quote! {
            #[allow(dead_code, reason = "the tables may need no features")]
            #[inline]
            fn allows(asm: &isa::Assembler, needs: u16) -> bool {
                static NEEDS: [&str; #count] = [#(#sets),*];
                raw::has_features(asm, NEEDS[usize::from(needs)])
            }
        },
    }
}

/// `sse4.1` becomes `Sse4_1`, and `cet-ibt` becomes `CetIbt`.
fn variant_name(feature: &str) -> String {
    let words = feature.split(['-', '_']).filter(|word| !word.is_empty());
    let name: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    let lead = if name.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" };
    format!("{lead}{}", name.replace('.', "_"))
}

fn enumeration(table: &Table) -> TokenStream {
    let mut features = table.features.clone();
    features.sort_unstable();
    features.dedup_by(|later, first| later.0 == first.0);
    let variants: Vec<_> =
        features.iter().map(|it| format_ident!("{}", variant_name(&it.0))).collect();
    let docs = features.iter().map(|(name, doc)| format!(" `{name}`: {doc}."));
    let names = features.iter().map(|it| it.0.as_str()).collect::<Vec<_>>().join(" ");
    quote! {
        /// A CPU feature, for [`Assembler::restrict`](isa::Assembler::restrict).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[allow(non_camel_case_types, reason = "a version's dot is an underscore")]
        pub enum Feature { #(#[doc = #docs] #variants),* }

        impl Feature {
            /// Every feature.
            pub const ALL: &[Self] = &[#(Self::#variants),*];
            pub(super) const NAMES: &str = #names;
        }
    }
}
