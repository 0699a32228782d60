//! Turns rows into forms, and groups those into the encoder's methods.

use super::bits::Operands;
use super::operand::{Scope, registers};
use super::row::{File, Role, Row};
use super::{Form, Method, Table};
use crate::fold::{Bindings, Fold, check_identifier};
use crate::source::{Blame, Errors, Fault, Sources};

/// The most operands that `rcc-isa` has room for.
const MAX_OPERANDS: usize = 6;

pub(super) fn table(sources: &Sources, files: &[&File], errors: &mut Errors) -> Table {
    let mut report = |fault| sources.report(errors, fault);
    let mut folds = Vec::new();
    for (name, row) in files.iter().flat_map(|file| &file.folds.0) {
        Fold::new(name, row, &folds).map_or_else(&mut report, |fold| folds.push(fold));
    }
    let mut scope = Scope { registers: Vec::new(), folds: &folds };
    for (name, row) in files.iter().flat_map(|file| &file.registers.0) {
        let kind = registers(row).blame(row.names);
        kind.map_or_else(&mut report, |kind| scope.registers.push((name, kind)));
    }
    let mut unfolder = Unfolder { sources, scope, forms: Vec::new(), methods: Vec::new() };
    for row in files.iter().flat_map(|file| &file.rows) {
        unfolder.row(row).unwrap_or_else(&mut report);
    }
    let Unfolder { forms, methods, .. } = unfolder;
    let order = files.iter().find_map(|file| file.order).unwrap_or_default();
    Table { arch: files[0].arch.into(), order, folds, forms, methods }
}

struct Unfolder<'a> {
    sources: &'a Sources,
    scope: Scope<'a>,
    forms: Vec<Form>,
    methods: Vec<Method>,
}

impl Unfolder<'_> {
    fn row<'r>(&mut self, row: &Row<'r>) -> Result<(), Fault<'r>> {
        let first_method = self.methods.len();
        let variants = variants(row.args);
        let main_name =
            row.name.split_whitespace().next().filter(|_| row.role == Role::Instruction);
        let method_names: Vec<_> = row.method.or(main_name).unwrap_or("").split(' ').collect();
        let texts = [row.name, row.args, row.bits, row.rules];
        for (index, args) in variants.iter().enumerate() {
            // The last name belongs to the longest variant.
            let method = method_names.iter().rev().nth(variants.len() - 1 - index);
            for bindings in Bindings::default().unfold(self.scope.folds, &texts) {
                let mut form = self.form(row, args, &bindings)?;
                if index + 1 < variants.len() && form.role == Role::Instruction {
                    form.role = Role::Alias;
                }
                if let Some(method) = method.filter(|name| !matches!(**name, "" | "-")) {
                    self.join_method(method, &bindings, first_method).blame(method)?;
                }
                self.add_spellings(form, &bindings.fill(row.name).blame(row.name)?);
            }
        }
        Ok(())
    }

    fn form<'r>(&self, row: &Row<'r>, args: &str, bindings: &Bindings) -> Result<Form, Fault<'r>> {
        let read = |args: &str| self.scope.operands(&bindings.fill(args)?);
        let (syntax, operands) = read(args).blame(row.args)?;
        let (_, of_row) = read(row.args).blame(row.args)?;
        if operands.len() > MAX_OPERANDS {
            return Err(format!("there are more than {MAX_OPERANDS} operands")).blame(row.args);
        }
        let names = Operands { present: &operands, of_row: &of_row };
        let pattern =
            bindings.fill(row.bits).and_then(|it| names.pattern(&it, row.role)).blame(row.bits)?;
        let rules = bindings.fill(row.rules).and_then(|it| names.rules(&it)).blame(row.rules)?;
        Ok(Form {
            at: self.sources.locate(row.name),
            mnemonic: String::new(),
            syntax: syntax.replace(", ", ",").replace(',', ", "),
            args: args.into(),
            operands,
            bits: pattern.bits,
            mask: pattern.mask,
            fields: pattern.fields,
            rules,
            role: row.role,
        })
    }

    /// Adds the form under each of its mnemonics, of which only the first is printed.
    fn add_spellings(&mut self, mut form: Form, mnemonics: &str) {
        let mnemonics: Vec<_> = mnemonics.split_whitespace().collect();
        for (index, &mnemonic) in mnemonics.iter().enumerate() {
            if !mnemonics[..index].contains(&mnemonic) {
                self.forms.push(Form { mnemonic: mnemonic.into(), ..form.clone() });
                form.role = Role::Input;
            }
        }
    }

    /// Makes the next form one of a method's. The folds that its name leaves open are arguments.
    fn join_method(&mut self, name: &str, bindings: &Bindings, first: usize) -> Result<(), String> {
        let in_name = &Bindings::default().unfold(self.scope.folds, &[name])[0].members;
        let name = bindings.fill(name)?.replace('.', "_dot");
        check_identifier(&name)?;
        let form = self.forms.len();
        match self.methods.iter().position(|method| method.name == name) {
            Some(index) if index >= first => self.methods[index].forms.push(form),
            Some(_) => return Err(format!("an earlier row has a method `{name}`: name another")),
            None => {
                let folds = bindings.members.iter().map(|&(fold, _)| fold);
                let folds = folds.filter(|&fold| in_name.iter().all(|it| it.0 != fold)).collect();
                self.methods.push(Method { name, folds, forms: vec![form] });
            }
        }
        Ok(())
    }
}

/// `a?b?c?d` stands for `ad`, `abd` and `abcd`.
fn variants(args: &str) -> Vec<String> {
    let parts: Vec<_> = args.split('?').collect();
    match parts.split_last() {
        Some((last, rest @ [_, ..])) => {
            (1..=rest.len()).map(|n| rest[..n].concat() + last).collect()
        }
        _ => vec![args.into()],
    }
}
