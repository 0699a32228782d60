//! The ways to reach a form through the typed encoder: a method and a list of operand types.

use super::case::{Case, HIGH_BYTE, Value};
use crate::x86_64::api::{self, Api, Base, Body, Signature};
use crate::x86_64::{Embedded, Prefix, Table, Tier};

/// What the generated driver is asked to do.
pub struct Call<'a> {
    pub case: &'a Case,
    pub method: usize,
    /// The row of the method's table, which gives its size and enum arguments.
    pub variant: usize,
    /// The index of the operand types among those of the method's shape.
    pub signature: usize,
}

pub(super) struct Route {
    pub name: String,
    method: usize,
    variant: usize,
    signature: usize,
    prefix: Option<Prefix>,
    /// The operand types, with an enum replaced by the one of its cases that is meant.
    types: Signature,
    /// Whether there is such an enum, which cannot hold `ah`.
    has_enum: bool,
}

/// The routes to each form.
pub(super) fn routes(table: &Table) -> Vec<Vec<Route>> {
    let api = Api::new(table, Tier::ALL);
    let mut routes: Vec<Vec<Route>> = table.forms.iter().map(|_| Vec::new()).collect();
    for (index, method) in api.methods.iter().enumerate() {
        let offered = &api.shapes[method.shape].1.signatures;
        for entry in &method.entries {
            for types in api::signatures(&table.forms[entry.form], method.receiver, entry.prefix) {
                let reaching = offered.iter().enumerate().filter(|(_, it)| reaches(*it, &types));
                routes[entry.form].extend(reaching.map(|(signature, (_, body))| Route {
                    has_enum: matches!(body, Body::Split(_)),
                    name: method.name.clone(),
                    method: index,
                    variant: entry.variant,
                    signature,
                    prefix: entry.prefix,
                    types: types.clone(),
                }));
            }
        }
    }
    routes
}

fn reaches((offered, body): (&Signature, &Body), types: &Signature) -> bool {
    let Body::Split(split) = *body else {
        return offered == types;
    };
    let mut pairs = offered.types.iter().zip(&types.types).enumerate();
    offered.is_masked == types.is_masked
        && pairs.all(|(position, (a, b))| if position == split { a.holds(*b) } else { a == b })
}

impl Route {
    pub(super) fn admits(&self, case: &Case) -> bool {
        let admits = |(base, value): (&Base, Value)| match (*base, value) {
            (_, Value::Reg(_, HIGH_BYTE..)) => matches!(base, Base::Reg(_)) && !self.has_enum,
            (Base::Gpr | Base::Reg(_) | Base::Rounded(_) | Base::Sae(_), Value::Reg(..)) => true,
            (Base::Broadcast(_), Value::Mem(_)) => case.broadcasts,
            (Base::Mem | Base::Ptr(_) | Base::Vsib(_), Value::Mem(_)) => !case.broadcasts,
            (Base::Imm, Value::Imm(_)) | (Base::Absolute, Value::Absolute(_)) => true,
            (Base::Label, Value::Ahead(_) | Value::Behind(_)) => true,
            (base, value) => (base, value) == (Base::Symbol, Value::Symbol),
        };
        let types = &self.types.types;
        let is_embedded = types.iter().any(|base| matches!(base, Base::Rounded(_) | Base::Sae(_)));
        self.prefix == case.prefix
            && self.types.is_masked == (case.mask != 0)
            && is_embedded == (case.embedded != Embedded::None)
            && types.iter().zip(case.values).all(admits)
    }

    pub(super) fn call<'a>(&self, case: &'a Case) -> Call<'a> {
        Call { case, method: self.method, variant: self.variant, signature: self.signature }
    }
}
