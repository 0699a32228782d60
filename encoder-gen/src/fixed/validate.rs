//! Checks what no single row can show.

use super::operand::Kind;
use super::row::Role;
use super::{Form, Table};
use crate::source::Errors;

pub(super) fn check(table: &Table, errors: &mut Errors) {
    let instructions = table.forms.iter().filter(|form| form.role == Role::Instruction);
    let instructions: Vec<_> = instructions.collect();
    for (index, form) in instructions.iter().enumerate() {
        let is_twin = |other: &&&Form| {
            (other.bits, other.mask) == (form.bits, form.mask) && other.operands == form.operands
        };
        if let Some(twin) = instructions[..index].iter().find(is_twin) {
            let message = format!(
                "`{}` has the bits of `{}` at {}; give one the role `Alias` or `Input`",
                form.mnemonic, twin.mnemonic, twin.at
            );
            errors.add(form.at.clone(), message);
        }
    }
    for method in &table.methods {
        let first = &table.forms[method.forms[0]];
        let choices: usize = method.folds.iter().map(|&it| table.folds[it].members.len()).product();
        let is_alike = |&form: &usize| shape(&table.forms[form]) == shape(first);
        if choices != method.forms.len() || !method.forms.iter().all(is_alike) {
            let message = format!("the forms of the method `{}` differ in shape", method.name);
            errors.add(first.at.clone(), message);
        }
    }
}

/// What the forms of one method must have in common.
fn shape(form: &Form) -> impl PartialEq {
    let types = form.operands.iter().map(|operand| match &operand.kind {
        Kind::Register { ty, .. } => (std::mem::discriminant(&operand.kind), ty.as_deref()),
        other => (std::mem::discriminant(other), None),
    });
    (types.collect::<Vec<_>>(), form.fields.len(), form.rules.len())
}
