//! Checks what no single row can show.

use std::collections::{HashMap, HashSet};

use super::emit_encoder::{Coverage, argument_names};
use super::image::{LONGEST_RUN, MAX_FORMS, MAX_NEEDS, encode_syntax};
use super::method::Parameter;
use super::row::Role;
use super::{Form, Table};
use crate::source::Errors;

pub(super) fn check(table: &Table, errors: &mut Errors) {
    let mut complain = |form: &Form, message: String| errors.add(form.at.clone(), message);
    check_twins(table, &mut complain);
    check_methods(table, &mut complain);
    check_limits(table, &mut complain);
}

fn check_twins(table: &Table, complain: &mut impl FnMut(&Form, String)) {
    let mut seen = HashMap::new();
    for form in table.forms.iter().filter(|form| form.role == Role::Instruction) {
        if let Some(twin) = seen.insert((form.bits, form.mask, &form.operands), form) {
            let message = format!(
                "`{}` has the bits of `{}` at {}; give one the role `Alias` or `Input`",
                form.mnemonic, twin.mnemonic, twin.at
            );
            complain(form, message);
        }
    }
}

fn check_methods(table: &Table, complain: &mut impl FnMut(&Form, String)) {
    let coverage = Coverage::of_all(table);
    for method in &table.methods {
        let (first, name) = (&table.forms[method.first()], &method.name);
        let has_label = method.parameters.contains(&Parameter::Target);
        if has_label && !Coverage::can_write_out(&coverage, table, method) {
            complain(first, format!("the forms of the method `{name}` differ in shape"));
        }
        let arguments = argument_names(table, method);
        if HashSet::<&String>::from_iter(&arguments).len() < arguments.len() {
            complain(first, format!("two arguments of the method `{name}` have one name"));
        }
    }
}

/// What the data have no room for.
fn check_limits(table: &Table, complain: &mut impl FnMut(&Form, String)) {
    if let Some(form) = table.forms.get(MAX_FORMS) {
        complain(form, format!("there are more than {MAX_FORMS} forms"));
    }
    let names = table.name_sets.iter().flat_map(|set| &set.names);
    let mut needs: HashSet<_> = names.clone().map(|name| &name.needs).collect();
    let longest_name = names.map(|name| name.spelling.len()).max().unwrap_or(0);
    for form in &table.forms {
        let lengths = [form.mnemonic.len(), encode_syntax(form).len(), form.rules.len()];
        if lengths.into_iter().chain([longest_name]).any(|length| length > LONGEST_RUN) {
            return complain(form, format!("a name or a text is longer than {LONGEST_RUN} bytes"));
        }
        if needs.insert(&form.needs) && needs.len() > MAX_NEEDS {
            return complain(form, format!("there are more than {MAX_NEEDS} different `needs`"));
        }
    }
}
