//! Writes the code that picks among a signature's forms and calls the writer.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::api::{Base, Candidate, Recipe, Role, Signature};
use super::encoding::Space;
use super::operand::Field;

/// The types of target that go with a label or with a symbol, each with the call that takes it.
pub(super) fn branches(base: Base, candidates: &[Candidate]) -> Vec<(TokenStream, TokenStream)> {
    let is_short = |candidate: &&Candidate| candidate.recipe.roles == [Role::ShortJump];
    let (short, near) =
        (candidates.iter().find(is_short), candidates.iter().find(|it| !is_short(it)));
    let mut targets = Vec::new();
    let mut add = |target, function, used: &[&Candidate], operand| {
        let (demand, words) = (demand(used[0], []), used.iter().map(|it| encoding(it)));
        let call = quote!(#demand raw::#function(asm, &forms.0, #(#words,)* #operand););
        targets.push((target, call));
    };
    match (base, short, near) {
        (Base::Symbol, _, Some(near)) => {
            add(quote!(isa::Symbol), quote!(branch_to_symbol), &[near], quote!(self));
            add(quote!(raw::Address), quote!(branch_to_address), &[near], quote!(self));
        }
        (_, Some(short), Some(near)) => {
            add(quote!(isa::Label), quote!(jump), &[short, near], quote!(self));
            add(quote!(isa::Short), quote!(short_jump), &[short], quote!(self.0));
            add(quote!(isa::Near), quote!(branch_to_label), &[near], quote!(self.0));
        }
        (_, Some(short), None) => {
            add(quote!(isa::Label), quote!(short_jump), &[short], quote!(self))
        }
        (_, None, Some(near)) => {
            add(quote!(isa::Label), quote!(branch_to_label), &[near], quote!(self))
        }
        (_, None, None) => {}
    }
    targets
}

/// Gives up if the CPU features lack what `candidate` needs, unless one of the `better` fits.
fn demand<'a>(candidate: &Candidate, better: impl IntoIterator<Item = &'a Ident>) -> TokenStream {
    let Some(permission) = permission(candidate) else {
        return quote!();
    };
    let better = better.into_iter();
    quote!(if !(#permission #(| #better)*) { return raw::lack_feature(asm, &forms.0); };)
}

/// The operands of the function whose body is being written.
pub(super) struct Call<'a> {
    pub signature: &'a Signature,
    pub operands: Vec<TokenStream>,
}

pub(super) fn encoding(candidate: &Candidate) -> TokenStream {
    let slot = Literal::usize_unsuffixed(candidate.slot);
    quote!(Encoding(forms.1[#slot]))
}

/// Whether the assembler has the CPU features for a candidate that needs any.
fn permission(candidate: &Candidate) -> Option<TokenStream> {
    let slot = Literal::usize_unsuffixed(candidate.slot);
    candidate.is_optional.then(|| quote!(allows(asm, forms.2[#slot])))
}

impl Call<'_> {
    /// Candidates that are written like the last share one call, with the word picked without a
    /// branch. The others return early.
    pub(super) fn body(&self, candidates: &[Candidate]) -> TokenStream {
        let Some((last, earlier)) = candidates.split_last() else {
            return quote!();
        };
        let mut statements = Vec::new();
        let mut picks = Vec::new();
        for (index, candidate) in earlier.iter().enumerate() {
            let conditions = [self.requirements(candidate), self.preferences(candidate, last)];
            let conditions = conditions.concat().into_iter().chain(permission(candidate));
            let (fits, form) = (format_ident!("fits{index}"), encoding(candidate));
            statements.push(quote!(let #fits = #(#conditions)&*;));
            if candidate.recipe == last.recipe {
                picks.push((fits, form));
            } else {
                let (better, write) =
                    (picks.iter().map(|it| &it.0), self.write(candidate, &form, &quote!(true)));
                statements.push(quote!(if #fits #(& !#better)* { #write return; };));
            }
        }
        let requirements = self.requirements(last);
        if !requirements.is_empty() {
            let (better, all) = (picks.iter().map(|it| &it.0), candidates.iter().map(encoding));
            let kind = match last.recipe.roles.iter().any(|role| matches!(role, Role::Equals(_))) {
                true => quote!(WrongFixedOperand),
                false => quote!(ImmediateOutOfRange),
            };
            statements.push(quote! {
                if !(#(#requirements)&* #(| #better)*) {
                    return raw::refuse(asm, &forms.0, &[#(#all),*], isa::ErrorKind::#kind);
                };
            });
        }
        statements.push(demand(last, picks.iter().map(|it| &it.0)));
        let pick =
            |other, (fits, form): &(Ident, TokenStream)| quote!(raw::pick(#fits, #form, #other));
        let (form, better) = (encoding(last), picks.iter().map(|it| &it.0));
        let fits = match self.field(&last.recipe, &[Field::Immediate]) {
            Some(value) => quote!(#form.accepts(#value) #(| #better)*),
            None => quote!(true),
        };
        let write = self.write(last, &picks.iter().rev().fold(form, pick), &fits);
        quote!(#(#statements)* #write)
    }

    /// What the writer does not check by itself.
    fn requirements(&self, candidate: &Candidate) -> Vec<TokenStream> {
        let form = encoding(candidate);
        let mut conditions = Vec::from_iter(candidate.has_holes.then(|| quote!(#form.exists())));
        for (role, operand) in candidate.recipe.roles.iter().zip(&self.operands) {
            if let Role::Equals(value) = *role {
                let value = Literal::u8_unsuffixed(value);
                conditions.push(quote!(raw::equals(#operand.bits(), #value)));
            }
        }
        conditions
    }

    /// What the writer would refuse or make too long, though a later candidate may do.
    fn preferences(&self, candidate: &Candidate, last: &Candidate) -> Vec<TokenStream> {
        let (recipe, form) = (&candidate.recipe, encoding(candidate));
        let immediate = self.field(recipe, &[Field::Immediate]);
        let mut conditions = Vec::from_iter(immediate.map(|value| quote!(#form.accepts(#value))));
        if recipe.space != Space::Evex && last.recipe.space == Space::Evex {
            let registers = self.signature.types.iter().zip(&self.operands);
            let registers = registers.filter_map(|(base, operand)| match base {
                Base::Reg(class) if !class.is_vector() && !class.is_general() => None,
                Base::Imm => None,
                _ => Some(quote!(raw::banks(#operand.bits()))),
            });
            let registers: Vec<_> = registers.collect();
            conditions
                .extend((!registers.is_empty()).then(|| quote!(raw::are_low(#(#registers)|*))));
        }
        if recipe.is_reversible {
            let (reg, rm) = (self.field(recipe, &[Field::Reg]), self.field(recipe, &[Field::Rm]));
            conditions.push(quote!(!raw::is_shorter_reversed(#reg, #rm)));
        }
        if conditions.is_empty() && self.requirements(candidate).is_empty() {
            conditions.push(quote!(true));
        }
        conditions
    }

    /// The bits of the operand that goes to any of `fields`.
    fn field(&self, recipe: &Recipe, fields: &[Field]) -> Option<TokenStream> {
        let goes_there = |role: &Role| matches!(role, Role::Goes(field) if fields.contains(field));
        let operand = &self.operands[recipe.roles.iter().position(goes_there)?];
        Some(quote!(#operand.bits()))
    }

    /// `fits` says whether the form can hold the immediate.
    fn write(&self, candidate: &Candidate, form: &TokenStream, fits: &TokenStream) -> TokenStream {
        let recipe = &candidate.recipe;
        let is4 = self.field(recipe, &[Field::Is4]);
        let immediate = self.field(recipe, &[Field::Immediate]);
        let nibble = self.field(recipe, &[Field::Nibble]).unwrap_or(quote!(0));
        let immediate = immediate.or(is4.as_ref().map(|it| quote!(raw::is4(#it, #nibble))));
        let immediate = immediate.or(recipe.has_suffix.then(|| quote!(form.suffix())));
        let immediate = immediate.map_or(quote!(None), |value| quote!(Some(#value)));
        let call = if recipe.has_modrm {
            let reg = self.field(recipe, &[Field::Reg, Field::RegAndRm]);
            let reg = reg.unwrap_or(quote!(form.digit()));
            let rm = self.field(recipe, &[Field::Rm, Field::RegAndRm]).unwrap_or(quote!(0u8));
            let vvvv = self.field(recipe, &[Field::Vvvv]).unwrap_or(quote!(0));
            let vvvv = is4.map_or(vvvv.clone(), |is4| quote!(raw::with_bank_of(#vvvv, #is4)));
            let (writer, decoration) = match recipe.space {
                Space::Legacy => (quote!(legacy), quote!(0)),
                Space::Vex => (quote!(vex), quote!(0)),
                Space::Evex => (quote!(evex), self.decoration()),
            };
            let fields = quote!(Fields::new(#reg, #vvvv, #rm, #immediate, #decoration));
            let fits = (recipe.space == Space::Legacy).then_some(fits);
            quote!(raw::#writer(asm, &forms.0, form, #fields, #fits);)
        } else if recipe.space == Space::Vex {
            quote!(raw::plain_vex(asm, &forms.0, form);)
        } else {
            let register = self.field(recipe, &[Field::Opcode]).unwrap_or(quote!(0));
            quote!(raw::plain(asm, &forms.0, form, #register, #immediate, #fits);)
        };
        let call = match (recipe.lead, self.field(recipe, &[Field::SecondImmediate])) {
            (Some(byte), _) => quote!(raw::with_lead(asm, #byte, |asm| { #call });),
            (_, Some(value)) => {
                quote!(raw::with_second_immediate(asm, &forms.0, #value, |asm| { #call });)
            }
            _ => call,
        };
        quote!(let form = #form; #call)
    }

    fn decoration(&self) -> TokenStream {
        let operands = self.signature.types.iter().zip(&self.operands).enumerate();
        let decorated = operands.filter(|&(index, (base, _))| {
            let is_embedded = matches!(base, Base::Broadcast(_) | Base::Rounded(_) | Base::Sae(_));
            is_embedded || index == 0 && self.signature.is_masked
        });
        let parts: Vec<_> =
            decorated.map(|(_, (_, operand))| quote!(#operand.decoration())).collect();
        if parts.is_empty() { quote!(0) } else { quote!(#(#parts)|*) }
    }
}
