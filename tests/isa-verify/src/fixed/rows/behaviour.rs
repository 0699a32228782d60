//! Writes down all that the tables say of a form, so that `--mutate` can tell whether it has changed.
//!
//! Left out is what only the documentation shows: the names of operands and of kinds, and the order
//! of rules and of spellings that are not printed.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rcc_encoder_gen::fixed::{Form, Kind, Method, NameSet, Parameter, Role, Rule};

use super::Rows;

impl Rows<'_> {
    pub(super) fn describe(&self, index: usize) -> String {
        let form @ Form { mnemonic, syntax, bits, fields, role, .. } = &self.table.forms[index];
        let role = if *role == Role::Alias { &Role::Instruction } else { role };
        let rules = BTreeSet::from_iter(form.rules.iter().map(describe_rule));
        let hashes = self
            .set_hashes
            .get_or_init(|| self.table.name_sets.iter().map(|set| self.hash(set)).collect());
        let operands = form.operands.iter().map(|operand| match operand.kind {
            Kind::Names(set) => hashes[set].to_string(),
            _ => format!("{:?} {}", operand.kind, operand.is_open),
        });
        let calls = self.calls[index].iter();
        let calls = calls.map(|(method, members)| self.call(&self.table.methods[*method], members));
        let (operands, calls) = (Vec::from_iter(operands), Vec::from_iter(calls));
        let (needs, order) = (self.feature_names(&form.needs), self.table.order);
        format!(
            "{:?}",
            (mnemonic, syntax, bits, fields, role, rules, operands, calls, needs, order)
        )
    }

    fn feature_names(&self, needs: &[usize]) -> BTreeSet<&str> {
        let all = self.table.implied_by(needs).into_iter();
        all.map(|feature| self.table.features[feature].name.as_str()).collect()
    }

    fn hash(&self, set: &NameSet) -> u64 {
        let mut printed = BTreeMap::new();
        let names = set.names.iter().map(|name| {
            let first = *printed.entry(name.code).or_insert(&name.spelling);
            (name.code, first, &name.spelling, self.feature_names(&name.needs))
        });
        let names = BTreeSet::from_iter(names);
        BuildHasherDefault::<DefaultHasher>::new().hash_one((names, set.accepts_number))
    }

    fn call(&self, method: &Method, members: &[usize]) -> String {
        let folds = method.folds.iter().map(|&fold| &self.table.folds[fold]);
        let members = folds.zip(members).map(|(fold, &it)| (&fold.name, &fold.members[it].name));
        let parameters = method.parameters.iter().map(|parameter| match *parameter {
            Parameter::Choice(fold) => {
                let fold = &self.table.folds[fold];
                let members = fold.members.iter().map(|it| (&it.name, &it.values[0]));
                format!("{} {:?}", fold.name, BTreeSet::from_iter(members))
            }
            _ => format!("{parameter:?}"),
        });
        let (members, parameters) = (Vec::from_iter(members), Vec::from_iter(parameters));
        format!("{:?}", (&method.name, members, parameters, &method.cargo))
    }
}

/// `a!=b` and `b!=a` are one rule.
fn describe_rule(rule: &Rule) -> String {
    let Rule::NotZero(sum) = rule else { return format!("{rule:?}") };
    let signed = |sign: i64| {
        let terms = BTreeSet::from_iter(
            sum.terms.iter().map(|&(factor, operand)| (operand, sign * i64::from(factor))),
        );
        format!("{:?}", (terms, sign * sum.constant))
    };
    signed(1).min(signed(-1))
}
