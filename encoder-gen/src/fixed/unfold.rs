//! Turns rows into forms.

use super::bits::{Operands, words};
use super::method::{Candidate, Methods};
use super::names::NameSet;
use super::row::{File, Role, Row};
use super::syntax::{Args, hide_braces, variants};
use super::{Form, Table, features};
use crate::fold::{Bindings, Fold};
use crate::source::{Blame, Errors, Fault, Sources};

pub(super) fn table(sources: &Sources, files: &[&File], errors: &mut Errors) -> Table {
    let mut report = |fault| sources.report(errors, fault);
    let features = features::read(files, &mut report);
    let mut folds = Vec::new();
    for (name, row) in files.iter().flat_map(|file| &file.folds.0) {
        Fold::new(name, row, &folds).map_or_else(&mut report, |fold| folds.push(fold));
    }
    let mut name_sets = Vec::new();
    for (kind, row) in files.iter().flat_map(|file| &file.registers.0) {
        let at = if row.names.is_empty() { kind } else { row.names };
        let set = NameSet::of_registers(kind, row, &name_sets, &features).blame(at);
        set.map_or_else(&mut report, |set| name_sets.push(set));
    }
    name_sets.extend(folds.iter().enumerate().filter_map(|(at, fold)| NameSet::of_fold(at, fold)));
    let mut methods = Methods::new(&folds, files, &mut report);
    let mut table = Table {
        arch: files[0].arch.into(),
        order: files.iter().find_map(|file| file.order).unwrap_or_default(),
        features,
        folds,
        name_sets,
        forms: Vec::new(),
        methods: Vec::new(),
    };
    for file in files {
        let needs = features::needs(&table.features, file.needs).blame(file.needs);
        let needs = needs.map_err(&mut report).unwrap_or_default();
        for row in &file.rows {
            let unfolder = Unfolder { sources, table: &mut table, row, needs: &needs };
            let candidates = unfolder.unfold();
            candidates
                .and_then(|it| methods.add(&table, file, row, &it))
                .unwrap_or_else(&mut report);
        }
    }
    table.methods = methods.finish();
    table
}

/// Adds one row's forms to a table.
struct Unfolder<'a, 'r> {
    sources: &'a Sources,
    table: &'a mut Table,
    row: &'a Row<'r>,
    /// What every row of the file needs.
    needs: &'a [usize],
}

impl<'r> Unfolder<'_, 'r> {
    /// Gives the forms that may get a method, for each variant from the shortest to the longest.
    fn unfold(mut self) -> Result<Vec<Vec<Candidate>>, Fault<'r>> {
        let (row, args) = (self.row, hide_braces(self.row.args));
        let choices = self.choices(&args)?;
        let variants = variants(&args);
        let mut candidates = Vec::new();
        for (index, variant) in variants.iter().enumerate() {
            let longest = variants.last().filter(|_| index + 1 < variants.len());
            let mut of_variant = Vec::new();
            for bindings in &choices {
                let Some(form) = self.form(variant, longest.map(String::as_str), bindings)? else {
                    continue;
                };
                of_variant
                    .push(Candidate { form: self.table.forms.len(), bindings: bindings.clone() });
                self.add_spellings(form, &bindings.fill(row.name).blame(row.name)?)?;
            }
            candidates.push(of_variant);
        }
        Ok(candidates)
    }

    /// The ways to choose a member of each fold that the row mentions, less those it leaves out.
    fn choices(&self, args: &str) -> Result<Vec<Bindings>, Fault<'r>> {
        let Row { name, bits, rules, needs, only, except, .. } = *self.row;
        let mut all =
            Bindings::default().unfold(&self.table.folds, &[name, args, bits, rules, needs]);
        let (kept, dropped) = (self.members(only, &all[0])?, self.members(except, &all[0])?);
        all.retain(|bindings| {
            bindings.members.iter().all(|member| {
                let is_kept = kept.contains(member) || kept.iter().all(|it| it.0 != member.0);
                is_kept && !dropped.contains(member)
            })
        });
        if all.is_empty() {
            return Err("the row is left with no members".into()).blame(name);
        }
        Ok(all)
    }

    /// The members that `text` names, as `Member` or `Fold.Member`, among the folds of `bindings`.
    fn members(
        &self,
        text: &'r str,
        bindings: &Bindings,
    ) -> Result<Vec<(usize, usize)>, Fault<'r>> {
        let mut members = Vec::new();
        for word in text.split_whitespace() {
            let (owner, name) = word.split_once('.').map_or((None, word), |it| (Some(it.0), it.1));
            let before = members.len();
            members.extend(bindings.members.iter().filter_map(|&(index, _)| {
                let fold = &self.table.folds[index];
                let member = fold.members.iter().position(|member| member.name == name)?;
                owner.is_none_or(|owner| owner == fold.name).then_some((index, member))
            }));
            if members.len() == before {
                return Err(format!("no fold of this row has a member `{word}`")).blame(word);
            }
        }
        Ok(members)
    }

    /// `longest` is the variant with all operands, unless `args` is that one. There is no form if
    /// the members alone break a rule.
    fn form(
        &self,
        args: &str,
        longest: Option<&str>,
        bindings: &Bindings,
    ) -> Result<Option<Form>, Fault<'r>> {
        let (row, table) = (self.row, &*self.table);
        let read = |args: &str| Args::read(&bindings.fill(args)?, &table.name_sets);
        let Args { syntax, operands } = read(args).blame(row.args)?;
        let all = longest.map(read).transpose().blame(row.args)?.unwrap_or_default();
        let names = Operands { present: &operands, of_row: &all.operands };
        let mut rules =
            bindings.fill(row.rules).and_then(|it| names.rules(&it)).blame(row.rules)?;
        if rules.iter().any(|rule| rule.verdict() == Some(false)) {
            return Ok(None);
        }
        rules.retain(|rule| rule.verdict().is_none());
        let pattern =
            bindings.fill(row.bits).and_then(|it| names.pattern(&it, row.role)).blame(row.bits)?;
        let needs = bindings.fill(row.needs).and_then(|it| features::needs(&table.features, &it));
        let is_short = longest.is_some() && row.role == Role::Instruction;
        Ok(Some(Form {
            at: self.sources.locate(row.name),
            mnemonic: String::new(),
            syntax,
            args: if longest.is_some() { args } else { row.args }.replace('?', ""),
            operands,
            bits: pattern.bits,
            mask: pattern.mask,
            fields: pattern.fields,
            rules,
            needs: features::sorted([self.needs, &needs.blame(row.needs)?].concat()),
            role: if is_short { Role::Alias } else { row.role },
        }))
    }

    /// Adds the form under each of its mnemonics, of which only the first is printed.
    fn add_spellings(&mut self, mut form: Form, mnemonics: &str) -> Result<(), Fault<'r>> {
        let mnemonics: Vec<_> = words(mnemonics).collect();
        let Some((first, others)) = mnemonics.split_first() else {
            return Err("the row has no mnemonic".into()).blame(self.row.name);
        };
        let others = others.iter().enumerate().filter(|&(at, it)| !mnemonics[..=at].contains(it));
        let spell =
            |name: &str| Form { mnemonic: name.to_lowercase(), role: Role::Input, ..form.clone() };
        let others: Vec<_> = others.map(|(_, name)| spell(name)).collect();
        form.mnemonic = first.to_lowercase();
        self.table.forms.push(form);
        self.table.forms.extend(others);
        Ok(())
    }
}
