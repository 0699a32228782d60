//! Writes the typed encoder that [`Api`] plans, as Rust.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::Table;
use super::api::{Api, Base, Body, Method, Receiver, Shape, Signature, intern};
use super::emit_body::{Call, branches, encoding};
use super::emit_features::emit_features;
use super::form::Tier;
use crate::fold::Fold;

/// The crate that the generated code will be part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// `rcc-isa`, where the methods go on `Assembler` itself.
    Isa,
    /// Any other, where they go on a wrapper, `Encoder`.
    Outside,
}

/// The encoder's items, for the forms up to `tier`.
pub fn emit_encoder(table: &Table, tier: Tier, home: Home) -> Vec<TokenStream> {
    let api = Api::new(table, tier);
    let mut items = vec![preamble(home), emit_features(table, &api, home)];
    let is_used = |fold: &usize| api.methods.iter().any(|method| method.folds.contains(fold));
    items
        .extend((0..table.folds.len()).filter(is_used).map(|fold| enumeration(&table.folds[fold])));
    items.extend(api.methods.iter().map(|it| method(table, it, &api.shapes[it.shape], home)));
    let traits = api.shapes.iter().map(|(name, shape)| shape_trait(name, shape));
    let integers = ["8", "16", "32", "64", "128", "size"].into_iter();
    let integers = integers.flat_map(|bits| [format_ident!("i{bits}"), format_ident!("u{bits}")]);
    items.push(quote! {
        /// One trait for each set of operand lists, named for the first method that takes it.
        #[doc(hidden)]
        pub mod shapes {
            use super::{Forms, isa};

            /// Unlike a trait of another crate's, this is known to exclude the other operands.
            pub trait Number {}
            #(impl Number for #integers {})*

            #(#traits)*
        }
    });
    for (name, shape) in &api.shapes {
        items.extend(shape.signatures.iter().flat_map(|it| implementations(name, shape, it)));
    }
    items
}

fn preamble(home: Home) -> TokenStream {
    let imports = quote! {
        #[allow(unused_imports, reason = "which of them are used depends on the tables")]
        use isa::raw::{self, Either as _, Encoding, Field as _, Fields, Forms};
    };
    match home {
        Home::Isa => quote! { use crate::x86_64 as isa; #imports },
        Home::Outside => quote! {
            use rcc_isa::x86_64 as isa;
            #imports

            /// An assembler with a method for each mnemonic of this crate's tables.
            pub struct Encoder<'a>(pub &'a mut isa::Assembler);

            /// An [`Encoder`] about to emit an instruction whose size is known only at run time.
            pub struct SizedEncoder<'a>(pub &'a mut isa::Assembler, pub isa::Size);

            impl Encoder<'_> {
                /// Gives the next instruction's operand size at run time.
                #[inline]
                pub fn sized(&mut self, size: isa::Size) -> SizedEncoder<'_> {
                    SizedEncoder(self.0, size)
                }
            }
        },
    }
}

fn enumeration(fold: &Fold) -> TokenStream {
    let (name, doc) = (format_ident!("{}", fold.name), format!(" {}", fold.doc));
    let members: Vec<_> = fold.members.iter().map(|it| format_ident!("{}", it.name)).collect();
    let docs = fold.members.iter().map(|member| format!(" `{}`", member.values.join("`, `")));
    let docs = docs.map(|doc| doc.split(',').next().unwrap_or_default().to_owned());
    let count = Literal::usize_unsuffixed(members.len());
    quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum #name { #(#[doc = #docs] #members),* }

        impl #name {
            /// Every member, in the order of the tables.
            pub const ALL: [Self; #count] = [#(Self::#members),*];
        }
    }
}

/// The names of an instruction's operands, and of their type parameters.
pub(super) fn parameters(arity: usize) -> (Vec<Ident>, Vec<Ident>) {
    let letters = ["a", "b", "c", "d", "e"].into_iter().take(arity);
    letters.map(|it| (format_ident!("{it}"), format_ident!("{}", it.to_uppercase()))).unzip()
}

pub(super) fn method_name(method: &Method) -> Ident {
    // A raw identifier serves for `in` and `loop`, and means the same as a plain one elsewhere.
    syn::parse_str(&method.name).unwrap_or_else(|_| format_ident!("r#{}", method.name))
}

fn method(table: &Table, method: &Method, shape: &(String, Shape), home: Home) -> TokenStream {
    let (name, like) = (method_name(method), format_ident!("{}", shape.0));
    let (operands, types) = parameters(shape.1.arity);
    let folds = method.folds.iter().map(|&fold| &table.folds[fold]);
    let enums = folds.clone().map(|fold| format_ident!("{}", fold.name));
    let members: Vec<_> =
        folds.clone().map(|it| format_ident!("{}", snake_case(&it.name))).collect();
    let mut indices: Vec<_> = members.iter().map(|member| quote!([#member as usize])).collect();
    let mut extents: Vec<_> = folds.map(|fold| fold.members.len()).collect();
    if method.receiver == Receiver::SizedAssembler {
        indices.push(quote!([size as usize]));
        extents.push(4);
    }
    let (owner, receiver, unwrap) = match (home, method.receiver) {
        (Home::Isa, Receiver::Assembler) => {
            (quote!(isa::Assembler), quote!(&mut self), quote!(let asm = self;))
        }
        (Home::Isa, _) => (
            quote!(isa::SizedAssembler<'_>),
            quote!(self),
            quote!(let (asm, size) = raw::unsize(self);),
        ),
        (_, Receiver::Assembler) => {
            (quote!(Encoder<'_>), quote!(&mut self), quote!(let asm = &mut *self.0;))
        }
        _ => (quote!(SizedEncoder<'_>), quote!(self), quote!(let Self(asm, size) = self;)),
    };
    let rows: Vec<_> = (0..method.table.len()).map(|it| row(table, method, &shape.1, it)).collect();
    let forms = nested_table(&rows, &extents);
    let (generics, first) = match &types[..] {
        [] => (quote!(), quote!((),)),
        [first, rest @ ..] => (quote!(<#first: shapes::#like<#(#rest),*> #(, #rest)*>), quote!()),
    };
    let borrow = (!indices.is_empty()).then(|| quote!(&));
    let docs = documentation(table, method);
    quote! {
        impl #owner {
            #(#[doc = #docs])*
            #[inline]
            pub fn #name #generics(#receiver #(, #members: #enums)* #(, #operands: #types)*) {
                #unwrap
                let forms = &#forms;
                shapes::#like::emit(#first #(#operands,)* asm, #borrow forms #(#indices)*);
            }
        }
    }
}

fn snake_case(name: &str) -> String {
    let words = name.chars().map(|c| match c {
        'A'..='Z' => format!("_{}", c.to_ascii_lowercase()),
        _ => c.into(),
    });
    words.collect::<String>().trim_start_matches('_').into()
}

/// The mnemonic of one variant of a method, with its encoding words and what they need.
fn row(table: &Table, method: &Method, shape: &Shape, variant: usize) -> TokenStream {
    // A size that an instruction lacks takes its name from one that it has.
    let sizes = if method.receiver == Receiver::SizedAssembler { 4 } else { 1 };
    let akin = method.entries.iter().filter(|entry| entry.variant / sizes == variant / sizes);
    let entry = akin.min_by_key(|entry| entry.variant != variant);
    let name = entry.map_or(&method.name, |entry| &table.forms[entry.form].name);
    let slots = &method.table[variant];
    let words = slots.iter().map(|slot| format!("{:#x}", slot.word).parse::<Literal>().ok());
    let needs = slots.iter().take(if shape.is_optional() { slots.len() } else { 0 });
    let needs = needs.map(|slot| Literal::usize_unsuffixed(slot.needs));
    quote!(Forms(#name, [#(#words),*], [#(#needs),*]))
}

/// The rows as an array with one dimension for each of `extents`.
fn nested_table(rows: &[TokenStream], extents: &[usize]) -> TokenStream {
    let Some((extent, inner)) = extents.split_first() else {
        return rows[0].clone();
    };
    let parts = rows.chunks(rows.len() / extent).map(|part| nested_table(part, inner));
    quote!([#(#parts),*])
}

fn documentation(table: &Table, method: &Method) -> Vec<String> {
    let forms = method.entries.iter().map(|entry| (entry.prefix, &table.forms[entry.form]));
    if method.receiver == Receiver::SizedAssembler || !method.folds.is_empty() {
        let mut names = Vec::new();
        forms.for_each(|(_, form)| _ = intern(&mut names, &form.name.as_str()));
        return vec![format!(" One of the forms of `{}`, chosen at run time.", names.join("`, `"))];
    }
    let lines = forms.map(|(prefix, form)| {
        let prefix = prefix.map_or(String::new(), |prefix| format!("{} ", prefix.name()));
        let needs = form.needs.iter().map(|&feature| format!(" {}", table.features[feature].0));
        format!(" - `{prefix}{form}`{}", needs.collect::<String>())
    });
    lines.collect()
}

fn shape_trait(name: &str, shape: &Shape) -> TokenStream {
    let name = format_ident!("{name}");
    let (operands, types) = parameters(shape.arity);
    let (operands, types) = (operands.iter().skip(1), types.get(1..).unwrap_or_default());
    let listed: String = types.iter().map(|name| format!(", {{{name}}}")).collect();
    let message = format!("the instruction has no form that takes `({{Self}}{listed})`");
    let forms = forms_type(shape);
    quote! {
        #[diagnostic::on_unimplemented(message = #message, label = "wrong class or width")]
        pub trait #name<#(#types),*> {
            fn emit(self, #(#operands: #types,)* asm: &mut isa::Assembler, forms: #forms);
        }
    }
}

/// The type of a row of the tables that the shape's methods pass to it.
pub(super) fn forms_type(shape: &Shape) -> TokenStream {
    let counts = [shape.slots, if shape.is_optional() { shape.slots } else { 0 }];
    let [words, needs] = counts.map(Literal::usize_unsuffixed);
    quote!(&'static Forms<#words, #needs>)
}

/// The Rust type of each operand.
pub(super) fn rust_types(signature: &Signature) -> Vec<TokenStream> {
    let class = |class| {
        let class = format_ident!("{}", format!("{class:?}"));
        quote!(isa::#class)
    };
    let generic = |name: &str, argument: TokenStream| {
        let name = format_ident!("{name}");
        quote!(isa::#name<#argument>)
    };
    let bits = |bits| Literal::u16_unsuffixed(bits).to_string().parse().unwrap_or_default();
    let rust_type = |&base: &Base| match base {
        Base::Reg(register) => class(register),
        Base::Ptr(width) => generic("Ptr", bits(width)),
        Base::Rm(width) => generic("Rm", bits(width)),
        Base::Broadcast(width) => generic("Broadcast", bits(width)),
        Base::Vsib(index) => generic("Vsib", class(index)),
        Base::Rounded(register) => generic("Rounded", class(register)),
        Base::Sae(register) => generic("Sae", class(register)),
        Base::Imm => quote!(i64),
        _ => {
            let name = format_ident!("{}", format!("{base:?}"));
            quote!(isa::#name)
        }
    };
    let mut types: Vec<_> = signature.types.iter().map(rust_type).collect();
    if signature.is_masked {
        types[0] = generic("Masked", types[0].clone());
    }
    types
}

fn implementations(
    name: &str,
    shape: &Shape,
    (signature, body): (&Signature, &Body),
) -> Vec<TokenStream> {
    let name = format_ident!("{name}");
    if let ([base @ (Base::Label | Base::Symbol)], Body::Candidates(candidates)) =
        (&signature.types[..], body)
    {
        let branches = branches(*base, candidates).into_iter();
        return branches
            .map(|(it, body)| implementation(&name, shape, &[], &[it], &body))
            .collect();
    }
    let (names, parameters) = parameters(shape.arity);
    let mut operands: Vec<_> = names.iter().map(|name| quote!(#name)).collect();
    if let Some(first) = operands.first_mut() {
        *first = quote!(self);
    }
    let mut types = rust_types(signature);
    let open: Vec<_> =
        (0..shape.arity).filter(|&it| shape.takes_any_integer(signature, it)).collect();
    let generics: Vec<_> = open.iter().map(|&position| &parameters[position]).collect();
    for (&position, parameter) in open.iter().zip(&generics) {
        types[position] = quote!(#parameter);
    }
    let body = match body {
        Body::Split(position) => {
            let either = std::mem::replace(&mut operands[*position], quote!(it));
            let call = quote!(shapes::#name::emit(#(#operands,)* asm, forms));
            quote!(match #either.split() { Ok(it) => #call, Err(it) => #call })
        }
        Body::Candidates(candidates) => {
            let all: Vec<_> = candidates.iter().map(encoding).collect();
            let narrow = |&position: &usize| {
                let name = &names[position];
                let given = std::mem::replace(&mut operands[position], quote!(#name));
                quote!(let Some(#name) = raw::narrow(asm, &forms.0, &[#(#all),*], #given) else { return };)
            };
            let narrowings: Vec<_> = open.iter().map(narrow).collect();
            let body = Call { signature, operands }.body(candidates);
            quote!(#(#narrowings)* #body)
        }
    };
    vec![implementation(&name, shape, &generics, &types, &body)]
}

fn implementation(
    name: &Ident,
    shape: &Shape,
    integers: &[&Ident],
    types: &[TokenStream],
    body: &TokenStream,
) -> TokenStream {
    let unit = quote!(());
    let (owner, types) = types.split_first().unwrap_or((&unit, &[]));
    let (names, forms) = (parameters(shape.arity).0.into_iter().skip(1), forms_type(shape));
    let header = match integers {
        [] => quote!(impl),
        // A wrong register is then not reported as a wrong integer.
        _ => {
            quote!(#[diagnostic::do_not_recommend] impl<#(#integers: shapes::Number + isa::Integer),*>)
        }
    };
    quote! {
        #header shapes::#name<#(#types),*> for #owner {
            #[inline]
            fn emit(self, #(#names: #types,)* asm: &mut isa::Assembler, forms: #forms) {
                #body
            }
        }
    }
}
