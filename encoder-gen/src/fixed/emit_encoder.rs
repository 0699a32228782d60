//! Writes an architecture's typed encoder: its methods, and an enum for each fold that one takes.
//!
//! A method is *written out* where it can be: it checks and places its operands itself, and what
//! differs between its forms is a small array. The others hand their operands to the data.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::bits::{Field, Rule, Sum};
use super::image::MAX_FORMS;
use super::method::{Method, Parameter, unreserved};
use super::names::NameSet;
use super::operand::Kind;
use super::{Form, Table};
use crate::fold::Fold;

pub(super) fn emit(table: &Table, is_on: &dyn Fn(&str) -> bool) -> Vec<TokenStream> {
    let mut folds = BTreeSet::<usize>::new();
    for method in &table.methods {
        folds.extend(&method.folds);
        folds.extend(method.parameters.iter().filter_map(|parameter| match parameter {
            Parameter::Choice(fold) => Some(fold),
            _ => None,
        }));
    }
    let coverage = &Coverage::of_all(table);
    let enums = folds.into_iter().map(|fold| fold_enum(&table.folds[fold]));
    let methods = table.methods.iter().filter(|method| method.cargo.as_deref().is_none_or(is_on));
    let methods = methods.map(|method| Writer { table, coverage, method }.method());
    enums.chain(methods).collect()
}

pub(super) fn ident(name: &str) -> Ident {
    format_ident!("{name}")
}

/// What a method calls its arguments: first the enums, then the operands.
pub(super) fn argument_names(table: &Table, method: &Method) -> Vec<String> {
    let folds = method.folds.iter().map(|&fold| table.folds[fold].name.to_lowercase());
    let operands = table.forms[method.first()].operands.iter().map(|it| it.name.clone());
    folds.chain(operands).map(|name| unreserved(&name)).collect()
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

/// Which of the values of its parameter's type a set of names has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coverage {
    Whole,
    Range(u16, u16),
    /// Only the data can tell, as they can which names need a feature.
    Scattered,
}

impl Coverage {
    /// A type that `rcc-isa` defines itself is known here only by the kinds that have it. With fewer
    /// codes than this between them, it may have more.
    const REGISTER_FILE: usize = 31;

    pub(super) fn of_all(table: &Table) -> Vec<Self> {
        table.name_sets.iter().map(|set| Self::of(set, &table.name_sets)).collect()
    }

    fn of(set: &NameSet, all: &[NameSet]) -> Self {
        if set.names.iter().any(|name| !name.needs.is_empty()) {
            return Self::Scattered;
        }
        let codes = set.codes();
        let kin = || all.iter().filter(|other| set.ty.is_some() && other.ty == set.ty);
        let has_all =
            kin().flat_map(|it| &it.names).all(|it| codes.binary_search(&it.code).is_ok());
        let is_known = kin().any(|it| it.doc.is_some() || codes.len() >= Self::REGISTER_FILE);
        let (least, most) = (codes[0], codes[codes.len() - 1]);
        if set.fold.is_some() || has_all && is_known {
            Self::Whole
        } else if usize::from(most - least) + 1 == codes.len() {
            Self::Range(least, most)
        } else {
            Self::Scattered
        }
    }

    pub(super) fn can_write_out(coverage: &[Self], table: &Table, method: &Method) -> bool {
        let first = &table.forms[method.first()];
        method.forms.iter().flatten().map(|&form| &table.forms[form]).all(|form| {
            let is_plain =
                form.operands.iter().zip(&first.operands).all(|(operand, other)| {
                    match (&operand.kind, &other.kind) {
                        (&Kind::Names(set), &Kind::Names(other)) => {
                            coverage[set] != Self::Scattered && coverage[set] == coverage[other]
                        }
                        (Kind::Names(_) | Kind::Among { .. }, _) | (_, Kind::Names(_)) => false,
                        _ => true,
                    }
                });
            is_plain
                && (form.fields.len(), form.rules.len()) == (first.fields.len(), first.rules.len())
        })
    }
}

struct Writer<'a> {
    table: &'a Table,
    coverage: &'a [Coverage],
    method: &'a Method,
}

impl Writer<'_> {
    fn method(&self) -> TokenStream {
        let Self { table, method, .. } = *self;
        let (name, doc) = (ident(&method.name), table.manual_page(method));
        let names: Vec<_> = argument_names(table, method).iter().map(|it| ident(it)).collect();
        let (choices, operands) = names.split_at(method.folds.len());
        let enums =
            method.folds.iter().map(|&fold| ident(&table.folds[fold].name).into_token_stream());
        let types = enums.chain(method.parameters.iter().map(|it| self.parameter_type(it)));
        let values = method.parameters.iter().zip(operands).enumerate();
        let values = values.map(|(index, (parameter, name))| self.value(index, parameter, name));
        let body = if self.is_written_out() {
            self.written_out(values)
        } else {
            quote!(let _values = [#(#values),*]; self.interpret(_form, &_values);)
        };
        let form = self.form(choices);
        // Parameters beyond the limit of clippy are the instruction's own, and its fixed bits may be zero.
        quote! {
            impl Assembler {
                #[doc = #doc]
                #[inline]
                #[allow(clippy::too_many_arguments, clippy::identity_op)]
                pub fn #name(&mut self, #(#names: #types),*) { #form #body }
            }
        }
    }

    fn forms(&self) -> impl Iterator<Item = &Form> + Clone {
        self.method.forms.iter().flatten().map(|&form| &self.table.forms[form])
    }

    fn first(&self) -> &Form {
        &self.table.forms[self.method.first()]
    }

    /// In the large families, arrays of fields and kinds would cost rustc too much.
    fn is_written_out(&self) -> bool {
        let first = self.first();
        let differs_little = |form: &Form| {
            let mut kinds =
                form.operands.iter().zip(&first.operands).map(|it| (&it.0.kind, &it.1.kind));
            (&form.fields, &form.rules) == (&first.fields, &first.rules)
                && kinds.all(|(kind, other)| kind == other || matches!(kind, Kind::Names(_)))
        };
        let is_small =
            self.method.cargo.is_none() || self.method.parameters.contains(&Parameter::Target);
        (is_small || self.forms().all(differs_little))
            && Coverage::can_write_out(self.coverage, self.table, self.method)
    }

    /// Defines `_form`, the number of the form that is meant, and `_slot`, its place in the arrays.
    fn form(&self, choices: &[Ident]) -> TokenStream {
        let first = Literal::usize_unsuffixed(self.method.first());
        let slot = self.method.folds.iter().zip(choices).fold(None, |outer, (&fold, choice)| {
            let count = self.table.folds[fold].members.len();
            let outer = outer.map(|outer: TokenStream| quote!((#outer) * #count +));
            Some(quote!(#outer #choice as usize))
        });
        let Some(slot) = slot else { return quote!(let _form = #first;) };
        let numbers = self.method.forms.iter().map(|form| form.unwrap_or(MAX_FORMS));
        let numbers = numbers.map(Literal::usize_unsuffixed);
        let mut form = quote!((&[#(#numbers),*])[_slot]);
        if self.method.forms.contains(&None) {
            form = quote!(self.existing(#form, #first));
        }
        quote!(let _slot = #slot; let _form: u16 = #form;)
    }

    fn parameter_type(&self, parameter: &Parameter) -> TokenStream {
        match parameter {
            Parameter::Register(name) => {
                let mut sets = self.table.name_sets.iter();
                let is_defined = sets.any(|set| set.doc.is_some() && set.ty.as_ref() == Some(name));
                let ty = ident(name);
                if is_defined { quote!(#ty) } else { quote!(impl Into<#ty>) }
            }
            &Parameter::Choice(fold) => ident(&self.table.folds[fold].name).into_token_stream(),
            Parameter::Target => quote!(impl Into<fixed::Target>),
            Parameter::Float => quote!(f64),
            Parameter::Integer => quote!(impl crate::Integer),
            Parameter::I64 => quote!(i64),
        }
    }

    fn value(&self, index: usize, parameter: &Parameter, name: &Ident) -> TokenStream {
        match (parameter, &self.first().operands[index].kind) {
            (Parameter::Register(ty), _) => {
                let ty = ident(ty);
                quote!(Into::<#ty>::into(#name).0 as i64)
            }
            (&Parameter::Choice(fold), &Kind::Names(set)) => {
                let names =
                    &self.table.name_sets[set].names[..self.table.folds[fold].members.len()];
                let codes = names.iter().map(|name| name.code);
                quote!((&[#(#codes),*])[#name as usize] as i64)
            }
            (Parameter::Target, _) => quote!(#name.into()),
            (Parameter::Float, _) => quote!(#name.to_bits() as i64),
            (Parameter::Integer, _) => quote!(self.number(#name, #index, _form)),
            _ => quote!(#name),
        }
    }

    fn written_out(&self, values: impl Iterator<Item = TokenStream>) -> TokenStream {
        let first = self.first();
        let codes: Vec<_> =
            values.enumerate().map(|(index, value)| self.code(index, value)).collect();
        let codes = if codes.is_empty() { quote!(0) } else { quote!(#(#codes),*) };
        let admit = self.forms().any(|it| !it.needs.is_empty()).then(|| quote!(self.admit(_form);));
        let rules = (0..first.rules.len()).map(|index| self.pick(|form| &form.rules[index]));
        let fields = (0..first.fields.len()).map(|index| self.field(index));
        let bits = self.pick(|form| &form.bits);
        quote! {
            #admit
            let _codes = [#codes];
            #(self.obey(#rules, &_codes, _form);)*
            self.word(#bits #(| #fields)*);
        }
    }

    /// An expression that checks an operand's value, and gives its code.
    fn code(&self, index: usize, value: TokenStream) -> TokenStream {
        let kind = || self.pick(|form| &form.operands[index].kind);
        let is_typed = matches!(self.method.parameters[index], Parameter::Register(_));
        let kind = match self.first().operands[index].kind {
            Kind::Names(set) => match self.coverage[set] {
                Coverage::Range(least, most) if is_typed => {
                    let (least, most) = (i64::from(least), i64::from(most));
                    return quote!(self.within((#least, #most), #value, _form));
                }
                Coverage::Range(least, most) => {
                    Kind::Number { min: least.into(), max: most.into(), shift: 0 }
                        .into_token_stream()
                }
                _ => return value,
            },
            Kind::Relative { .. } => {
                let kind = kind();
                return quote!(self.code_of_target(#kind, #value, _form));
            }
            _ => kind(),
        };
        quote!({ let value = #value; self.checked(#kind, value, _form) })
    }

    /// A field that is one whole operand in all forms is written out, which is quicker to compile.
    fn field(&self, index: usize) -> TokenStream {
        let field @ Field { sum, low, width, position } = &self.first().fields[index];
        if let ([(1, operand)], 0, 0) = (&sum.terms[..], sum.constant, low)
            && self.forms().all(|form| form.fields[index] == *field)
        {
            let (operand, mask) = (Literal::u8_unsuffixed(*operand), u32::MAX >> (32 - width));
            let shift = (*position > 0).then(|| quote!(<< #position));
            return quote!((_codes[#operand] as u32 & #mask) #shift);
        }
        let field = self.pick(|form| &form.fields[index]);
        quote!(#field.place(&_codes))
    }

    /// An expression for what `get` gives of the form that the method's arguments select.
    fn pick<T: ToTokens + PartialEq>(&self, get: impl Fn(&Form) -> &T) -> TokenStream {
        let first = get(self.first());
        if self.forms().all(|form| get(form) == first) {
            return first.to_token_stream();
        }
        let values = self.method.forms.iter();
        let values = values.map(|form| form.map_or(first, |form| get(&self.table.forms[form])));
        quote!((&[#(#values),*])[_slot])
    }
}

impl ToTokens for Kind {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let variant = match self {
            Self::Number { min, max, shift } => {
                quote!(Number { min: #min, max: #max, shift: #shift })
            }
            Self::Multiple { min, max, factor } => {
                quote!(Multiple { min: #min, max: #max, factor: #factor })
            }
            Self::Relative { bits, shift } => quote!(Relative { bits: #bits, shift: #shift }),
            Self::Bitmask { bits, is_inverted } => {
                quote!(Bitmask { bits: #bits, is_inverted: #is_inverted })
            }
            Self::Halfword { bits, shift, is_inverted } => {
                quote!(Halfword { bits: #bits, shift: #shift, is_inverted: #is_inverted })
            }
            Self::BroadBitmask { bits } => quote!(BroadBitmask { bits: #bits }),
            Self::RunOfOnes => quote!(RunOfOnes),
            Self::Float => quote!(Float),
            Self::ByteMask => quote!(ByteMask),
            Self::Names(_) | Self::Among { .. } => unreachable!("only the data check these"),
        };
        tokens.extend(quote!(fixed::Kind::#variant));
    }
}

impl ToTokens for Sum {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let constant = self.constant as i32;
        let terms = self.both_terms().map(|(sign, operand)| quote!((#sign, #operand)));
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
            Self::Positive(sum) => quote!(fixed::Rule::Positive(#sum)),
            Self::MultipleOf(sum, factor) => quote!(fixed::Rule::MultipleOf(#sum, #factor)),
        });
    }
}
