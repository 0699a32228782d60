//! Writes an architecture's `InstructionSet`: the tables that decoder, printer and matcher read.

use std::collections::HashMap;

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::bits::{Field, Rule, Sum};
use super::operand::{Kind, Names};
use super::row::Role;
use super::{Form, Table};

pub(super) fn emit(table: &Table) -> TokenStream {
    let mut data = Data::default();
    let forms: Vec<_> = table.forms.iter().map(|form| data.form(form)).collect();
    let mut by_mnemonic: Vec<_> = (0..table.forms.len()).collect();
    by_mnemonic.sort_by_key(|&index| &table.forms[index].mnemonic);
    let by_mnemonic = by_mnemonic.into_iter().map(Literal::usize_unsuffixed);
    let order = format_ident!("{}", format!("{:?}", table.order));
    let [kinds, fields, rules, names] =
        [data.kinds, data.fields, data.rules, data.names].map(|pool| pool.items);
    let text = data.text;
    quote! {
        /// The instructions as data, to decode, print and parse them.
        pub static INSTRUCTIONS: fixed::InstructionSet = {
            use fixed::{Form, Name, Run};
            fixed::InstructionSet {
                order: fixed::ByteOrder::#order,
                forms: &[#(#forms),*],
                by_mnemonic: &[#(#by_mnemonic),*],
                kinds: &[#(#kinds),*],
                fields: &[#(#fields),*],
                rules: &[#(#rules),*],
                names: &[#(#names),*],
                text: #text,
            }
        };
    }
}

/// A table in which equal runs are stored once.
#[derive(Default)]
struct Pool {
    items: Vec<TokenStream>,
    starts: HashMap<String, usize>,
}

impl Pool {
    fn add(&mut self, items: Vec<TokenStream>) -> TokenStream {
        let length = items.len();
        let start = self.starts.entry(quote!(#(#items),*).to_string()).or_insert_with(|| {
            self.items.extend(items);
            self.items.len() - length
        });
        run(*start, length)
    }
}

fn run(start: usize, length: usize) -> TokenStream {
    let [start, length] = [start, length].map(Literal::usize_unsuffixed);
    quote!(Run(#start, #length))
}

#[derive(Default)]
struct Data {
    kinds: Pool,
    fields: Pool,
    rules: Pool,
    names: Pool,
    runs_of_names: HashMap<Names, TokenStream>,
    text: String,
}

impl Data {
    fn form(&mut self, form: &Form) -> TokenStream {
        let Form { bits, mask, .. } = form;
        let (mnemonic, syntax) = (self.text(&form.mnemonic), self.text(&form.syntax));
        let kinds = form.operands.iter().map(|operand| self.kind(&operand.kind)).collect();
        let operands = self.kinds.add(kinds);
        let fields = self.fields.add(form.fields.iter().map(Field::to_token_stream).collect());
        let rules = self.rules.add(form.rules.iter().map(Rule::to_token_stream).collect());
        let open = form.operands.iter().position(|operand| operand.is_open);
        let open = open.map(Literal::usize_unsuffixed).map_or(quote!(None), |it| quote!(Some(#it)));
        let is_printed = form.role != Role::Input;
        quote!(Form {
            bits: #bits, mask: #mask, mnemonic: #mnemonic, syntax: #syntax, operands: #operands,
            fields: #fields, rules: #rules, open: #open, is_printed: #is_printed
        })
    }

    fn text(&mut self, text: &str) -> TokenStream {
        let start = self.text.find(text).unwrap_or_else(|| {
            self.text += text;
            self.text.len() - text.len()
        });
        run(start, text.len())
    }

    fn kind(&mut self, kind: &Kind) -> TokenStream {
        let (names, accepts_number) = match kind {
            Kind::Register { names, accepts_number, .. } => (names, *accepts_number),
            Kind::Choice { names, .. } => (names, false),
            _ => return numeric_kind(kind),
        };
        if !self.runs_of_names.contains_key(names) {
            let entries = names.iter().map(|(name, code)| {
                let name = self.text(name);
                quote!(Name(#name, #code))
            });
            let entries = entries.collect();
            self.runs_of_names.insert(names.clone(), self.names.add(entries));
        }
        let names = &self.runs_of_names[names];
        quote!(fixed::Kind::Name { names: #names, accepts_number: #accepts_number })
    }
}

/// The run-time kind that checks a number. For a name without a type, that is its range of codes.
pub(super) fn numeric_kind(kind: &Kind) -> TokenStream {
    let variant = match kind {
        Kind::Register { names, .. } | Kind::Choice { names, .. } => {
            let max = names.iter().map(|name| i32::from(name.1)).max();
            quote!(Number { min: 0, max: #max, shift: 0 })
        }
        Kind::Number { min, max, shift } => quote!(Number { min: #min, max: #max, shift: #shift }),
        Kind::Relative { bits, shift } => quote!(Relative { bits: #bits, shift: #shift }),
        Kind::Bitmask { bits, is_inverted } => {
            quote!(Bitmask { bits: #bits, is_inverted: #is_inverted })
        }
        Kind::Halfword { bits, shift, is_inverted } => {
            quote!(Halfword { bits: #bits, shift: #shift, is_inverted: #is_inverted })
        }
        Kind::RunOfOnes => quote!(RunOfOnes),
        Kind::Float => quote!(Float),
        Kind::ByteMask => quote!(ByteMask),
    };
    quote!(fixed::Kind::#variant)
}

impl ToTokens for Sum {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let constant = self.constant as i8;
        let unused = std::iter::repeat_n(&(0, 0), 2 - self.terms.len());
        let terms = unused.chain(&self.terms).map(|(sign, operand)| quote!((#sign, #operand)));
        tokens.extend(quote!(fixed::Sum(#constant, [#(#terms),*])));
    }
}

impl ToTokens for Field {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { sum, low, width, position } = self;
        tokens.extend(
            quote!(fixed::Field { sum: #sum, low: #low, width: #width, position: #position }),
        );
    }
}

impl ToTokens for Rule {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::NotZero(sum) => quote!(fixed::Rule::NotZero(#sum)),
            Self::NotNegative(sum) => quote!(fixed::Rule::NotNegative(#sum)),
        });
    }
}
