//! Writes an architecture's typed encoder: a method for each row, and an enum for each fold that a
//! method takes. What differs between the forms of a method becomes a small array.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::bits::Field;
use super::emit_data::numeric_kind;
use super::operand::Kind;
use super::{Form, Method, Table};
use crate::fold::Fold;

pub(super) fn emit(table: &Table) -> Vec<TokenStream> {
    let mut folds = BTreeSet::new();
    for method in &table.methods {
        folds.extend(&method.folds);
        folds.extend(table.forms[method.forms[0]].operands.iter().filter_map(|it| match it.kind {
            Kind::Choice { fold, .. } => Some(fold),
            _ => None,
        }));
    }
    let enums = folds.into_iter().map(|fold| fold_enum(&table.folds[fold]));
    enums.chain(table.methods.iter().map(|method| Writer { table, method }.method())).collect()
}

pub(super) fn ident(name: &str) -> Ident {
    format_ident!("{name}")
}

fn fold_enum(fold: &Fold) -> TokenStream {
    let (name, doc) = (ident(&fold.name), &fold.doc);
    let members = fold.members.iter().map(|member| {
        let (name, doc) = (ident(&member.name), format!("`{}`.", member.name.to_lowercase()));
        quote!(#[doc = #doc] #name)
    });
    quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum #name { #(#members),* }
    }
}

struct Writer<'a> {
    table: &'a Table,
    method: &'a Method,
}

impl Writer<'_> {
    fn method(&self) -> TokenStream {
        let first = &self.table.forms[self.method.forms[0]];
        let name = ident(&self.method.name);
        let doc = format!("`{} {}`", first.mnemonic, first.args);
        let folds = self.folds().map(|(argument, fold)| {
            let ty = ident(&fold.name);
            quote!(#argument: #ty)
        });
        let (parameters, codes): (Vec<_>, Vec<_>) =
            (0..first.operands.len()).map(|index| self.operand(first, index)).unzip();
        let codes = (!codes.is_empty()).then(|| quote!(let codes = [#(#codes),*];));
        let rules =
            (0..first.rules.len()).map(|index| self.pick(|_, form| form.rules[index].clone()));
        let fields = (0..first.fields.len()).map(|index| self.field(first, index));
        let bits = self.pick(|_, form| form.bits);
        // Parameters beyond the limit of clippy are the instruction's own, and its fixed bits may be zero.
        quote! {
            impl Assembler {
                #[doc = #doc]
                #[inline]
                #[allow(clippy::too_many_arguments, clippy::identity_op)]
                pub fn #name(&mut self, #(#folds,)* #(#parameters),*) {
                    #codes
                    #(self.require(#rules, &codes);)*
                    self.word(#bits #(| #fields)*);
                }
            }
        }
    }

    fn folds(&self) -> impl Iterator<Item = (Ident, &Fold)> {
        let folds = self.method.folds.iter().map(|&fold| &self.table.folds[fold]);
        folds.map(|fold| (ident(&fold.name.to_lowercase()), fold))
    }

    /// An operand's parameter, and the expression for its code.
    fn operand(&self, first: &Form, index: usize) -> (TokenStream, TokenStream) {
        let name = ident(&first.operands[index].name);
        let kind = || self.pick(|_, form| numeric_kind(&form.operands[index].kind));
        let (ty, code) = match &first.operands[index].kind {
            Kind::Register { ty: Some(ty), .. } => {
                let ty = ident(ty);
                (quote!(impl Into<#ty>), quote!(i64::from(#name.into().0)))
            }
            Kind::Choice { fold, names } => {
                let fold = &self.table.folds[*fold];
                let codes = names[..fold.members.len()].iter().map(|name| name.1);
                let code = quote!(i64::from(const { &[#(#codes),*] }[#name as usize]));
                (ident(&fold.name).to_token_stream(), code)
            }
            Kind::Relative { .. } => {
                let (kind, form) = (kind(), self.pick(|number, _| number as u16));
                let code = quote!(self.code_of_target(#kind, #name.into(), #form));
                (quote!(impl Into<fixed::Target>), code)
            }
            Kind::Float => {
                (quote!(f64), quote!(self.code_of(fixed::Kind::Float, #name.to_bits() as i64)))
            }
            _ => {
                let kind = kind();
                (quote!(i64), quote!(self.code_of(#kind, #name)))
            }
        };
        (quote!(#name: #ty), code)
    }

    /// A field that is one whole operand in all forms is written out, which is quicker to compile.
    fn field(&self, first: &Form, index: usize) -> TokenStream {
        let field @ Field { sum, low, width, position } = &first.fields[index];
        let is_shared = |&form: &usize| self.table.forms[form].fields[index] == *field;
        if let ([(1, operand)], 0, 0) = (&sum.terms[..], sum.constant, low)
            && self.method.forms.iter().all(is_shared)
        {
            let (operand, mask) = (Literal::u8_unsuffixed(*operand), (1_u32 << width) - 1);
            let shift = (*position > 0).then(|| quote!(<< #position));
            return quote!((codes[#operand] as u32 & #mask) #shift);
        }
        let field = self.pick(|_, form| form.fields[index].clone());
        quote!(#field.place(&codes))
    }

    /// An expression for what `get` gives of the form that the method's arguments select.
    fn pick<T: ToTokens>(&self, get: impl Fn(usize, &Form) -> T) -> TokenStream {
        let forms = self.method.forms.iter();
        let values = forms.map(|&form| get(form, &self.table.forms[form]).to_token_stream());
        let mut values: Vec<_> = values.collect();
        if values.iter().all(|value| value.to_string() == values[0].to_string()) {
            return values.swap_remove(0);
        }
        let index = self.folds().fold(None, |outer: Option<TokenStream>, (argument, fold)| {
            let count = fold.members.len();
            let outer = outer.map(|outer| quote!((#outer) * #count +));
            Some(quote!(#outer #argument as usize))
        });
        quote!((const { &[#(#values),*] })[#index])
    }
}
