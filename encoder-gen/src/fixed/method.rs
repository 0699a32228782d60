//! Groups forms into the methods of the typed encoder, and names those.

use std::collections::HashMap;
use std::fmt::Write;

use super::operand::Kind;
use super::row::{File, Naming, Role, Row};
use super::syntax::Token;
use super::{Form, Table};
use crate::fold::{Bindings, Fold, check_identifier};
use crate::source::{Blame, Fault};

/// A method of the typed encoder.
#[derive(Clone, Debug)]
pub struct Method {
    pub name: String,
    /// The folds whose enums it takes as its first arguments.
    pub folds: Vec<usize>,
    /// The form, if there is one, for each choice of members. The last fold counts fastest.
    pub forms: Vec<Option<usize>>,
    pub parameters: Vec<Parameter>,
    /// The Cargo feature that it is behind.
    pub cargo: Option<String>,
}

/// What a method takes for an operand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// Anything that converts to this type.
    Register(String),
    /// A member of the fold with this index.
    Choice(usize),
    Target,
    Float,
    /// An integer of any type.
    Integer,
    /// Unlike `Integer`, this lets a caller write `number.into()`.
    I64,
}

impl Method {
    /// Each form that it has, with the members that choose it.
    pub fn choices<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = (usize, Vec<usize>)> {
        self.forms.iter().enumerate().filter_map(|(mut slot, &form)| {
            let mut members = vec![0; self.folds.len()];
            for (member, &fold) in members.iter_mut().zip(&self.folds).rev() {
                let count = table.folds[fold].members.len();
                (*member, slot) = (slot % count, slot / count);
            }
            Some((form?, members))
        })
    }

    /// The number of its first form.
    pub(super) fn first(&self) -> usize {
        self.forms.iter().flatten().next().copied().unwrap_or_default()
    }
}

/// A form of a row, and the members that it was made from.
pub(super) struct Candidate {
    pub form: usize,
    pub bindings: Bindings,
}

pub(super) struct Methods {
    all: Vec<Method>,
    by_name: HashMap<String, usize>,
    /// For each fold, the one whose enum the methods take.
    enums: Vec<usize>,
}

impl Methods {
    pub(super) fn new<'a>(
        folds: &[Fold],
        files: &[&File<'a>],
        report: &mut impl FnMut(Fault<'a>),
    ) -> Self {
        let find = |name: &'a str| {
            let index = folds.iter().position(|fold| fold.name == name);
            index.ok_or_else(|| format!("there is no fold `{name}`")).blame(name)
        };
        let mut enums: Vec<_> = (0..folds.len()).collect();
        for &(fold, shared) in files.iter().flat_map(|file| &file.enums.0) {
            match (find(fold), find(shared)) {
                (Ok(fold), Ok(shared)) => enums[fold] = shared,
                (Err(fault), _) | (_, Err(fault)) => report(fault),
            }
        }
        Self { all: Vec::new(), by_name: HashMap::new(), enums }
    }

    pub(super) fn finish(self) -> Vec<Method> {
        self.all
    }

    /// Gives methods to a row's variants, which come from the shortest to the longest.
    pub(super) fn add<'r>(
        &mut self,
        table: &Table,
        file: &File,
        row: &Row<'r>,
        variants: &[Vec<Candidate>],
    ) -> Result<(), Fault<'r>> {
        let mnemonic = row.name.split_whitespace().next().unwrap_or_default();
        let written: Vec<_> = match (row.method, row.role, file.naming) {
            (Some(names), ..) => names.split_whitespace().collect(),
            (None, Role::Instruction, Naming::Mnemonic) => vec![mnemonic],
            (None, Role::Instruction, Naming::Shaped) => vec!["+"],
            (None, ..) => return Ok(()),
        };
        let for_all = written.first().filter(|name| written.len() == 1 && name.starts_with('+'));
        let mut of_longer = Vec::new();
        for (index, candidates) in variants.iter().rev().enumerate() {
            let pattern = written.iter().rev().nth(index).or(for_all);
            let Some(&pattern) = pattern.filter(|&&name| name != "-") else { continue };
            let at = row.method.unwrap_or(row.name);
            let groups = group(table, pattern, candidates).blame(at)?;
            let in_name = &Bindings::default().unfold(&table.folds, &[pattern])[0].members;
            let in_mnemonic = &Bindings::default().unfold(&table.folds, &[mnemonic])[0].members;
            let is_named = |fold: usize| {
                let spelled = in_mnemonic.iter().filter(|_| pattern.starts_with('+'));
                in_name.iter().chain(spelled).any(|it| it.0 == fold)
            };
            // Of variants that come to one name, the longest has it.
            for (name, group) in groups.iter().filter(|it| !of_longer.contains(&it.0)) {
                let arguments = arguments(table, group, candidates, is_named);
                self.join(table, file, name, group, &arguments).blame(at)?;
            }
            of_longer.extend(groups.into_iter().map(|(name, _)| name));
        }
        Ok(())
    }

    /// Makes forms those of a method, which an earlier row may have begun. `arguments` are the
    /// places, among a candidate's members, of those that the caller chooses.
    fn join(
        &mut self,
        table: &Table,
        file: &File,
        name: &str,
        group: &[&Candidate],
        arguments: &[usize],
    ) -> Result<(), String> {
        let enum_at = |at: usize| self.enums[group[0].bindings.members[at].0];
        let mut arguments = arguments.to_vec();
        arguments.sort_by_key(|&at| enum_at(at));
        let folds: Vec<_> = arguments.iter().map(|&at| enum_at(at)).collect();
        let parameters_of = |it: &Candidate| parameters(table, file, &table.forms[it.form]);
        let parameters = parameters_of(group[0]);
        if group.iter().any(|it| parameters_of(it) != parameters) {
            return Err(format!("the forms of the method `{name}` differ in shape"));
        }
        let cargo = file.cargo.map(String::from);
        let index = *self.by_name.entry(name.into()).or_insert_with(|| {
            let forms = vec![None; folds.iter().map(|&it| table.folds[it].members.len()).product()];
            let (folds, parameters, cargo) = (folds.clone(), parameters.clone(), cargo.clone());
            self.all.push(Method { name: name.into(), folds, forms, parameters, cargo });
            self.all.len() - 1
        });
        let method = &mut self.all[index];
        let earlier = method.forms.iter().flatten().next().map(|&form| &table.forms[form].at);
        let is_taken = || {
            let place = earlier.map(|at| format!(", at {at}")).unwrap_or_default();
            format!("an earlier row has a method `{name}`{place}: name another, or add a `+word`")
        };
        if (&method.folds, &method.parameters, &method.cargo) != (&folds, &parameters, &cargo) {
            return Err(is_taken());
        }
        for candidate in group {
            let members = arguments.iter().map(|&at| candidate.bindings.members[at]);
            if method.forms[slot(&table.folds, &folds, members)?].replace(candidate.form).is_some()
            {
                return Err(is_taken());
            }
        }
        Ok(())
    }
}

/// The candidates under each name that `pattern` comes to.
fn group<'c>(
    table: &Table,
    pattern: &str,
    candidates: &'c [Candidate],
) -> Result<Vec<(String, Vec<&'c Candidate>)>, String> {
    let mut groups = Vec::<(String, Vec<_>)>::new();
    for candidate in candidates {
        let filled = candidate.bindings.fill(pattern)?;
        let name = match filled.strip_prefix('+') {
            Some(word) => shaped_name(table, &table.forms[candidate.form], word),
            None => filled,
        };
        let name = name.replace('.', "_dot");
        match groups.iter_mut().rfind(|group| group.0 == name) {
            Some(group) => group.1.push(candidate),
            None => groups.push((name, vec![candidate])),
        }
    }
    for (name, _) in &mut groups {
        check_identifier(name)?;
        *name = unreserved(name);
    }
    Ok(groups)
}

/// `name`, with a `_` after it if it is one of Rust's keywords.
pub(super) fn unreserved(name: &str) -> String {
    let is_keyword =
        !name.contains('_') && name.len() > 1 && syn::parse_str::<syn::Ident>(name).is_err();
    format!("{name}{}", if is_keyword { "_" } else { "" })
}

/// The mnemonic, a letter for each operand, and `word`: `ld1_v2r_post`.
fn shaped_name(table: &Table, form: &Form, word: &str) -> String {
    let mut letters = String::new();
    for token in &form.syntax {
        let (Token::Operand(operand) | Token::Digits(operand) | Token::List { operand, .. }) =
            token
        else {
            continue;
        };
        letters += match form.operands[*operand].kind {
            Kind::Names(set) => &table.name_sets[set].letter,
            Kind::Relative { .. } => "l",
            _ => "i",
        };
        if let Token::List { count: count @ 2.., .. } = token {
            _ = write!(letters, "{count}");
        }
    }
    let parts = [&*form.mnemonic, &letters, word].into_iter().filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("_")
}

/// The places of the members that the name of `group` leaves open. A fold of which the row keeps
/// one member is still an argument, so that another row can add the others.
fn arguments(
    table: &Table,
    group: &[&Candidate],
    of_row: &[Candidate],
    is_named: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let members = group[0].bindings.members.iter().enumerate();
    let open = members.filter(|&(at, member @ &(fold, _))| {
        let is_same = |other: &Candidate| other.bindings.members[at] == *member;
        let is_narrowed = table.folds[fold].members.len() > 1 && of_row.iter().all(is_same);
        !group.iter().all(|&other| is_same(other)) || is_narrowed && !is_named(fold)
    });
    open.map(|(at, _)| at).collect()
}

/// The place among a method's forms for these members, given the enum that stands for each.
fn slot(
    folds: &[Fold],
    enums: &[usize],
    members: impl Iterator<Item = (usize, usize)>,
) -> Result<usize, String> {
    enums.iter().zip(members).try_fold(0, |slot, (&shared, (fold, member))| {
        let (shared, name) = (&folds[shared], &folds[fold].members[member].name);
        let index = shared.members.iter().position(|member| member.name == *name);
        let index = index.ok_or_else(|| format!("`{}` has no member `{name}`", shared.name))?;
        Ok(slot * shared.members.len() + index)
    })
}

fn parameters(table: &Table, file: &File, form: &Form) -> Vec<Parameter> {
    let is_generic = file.naming == Naming::Shaped || file.cargo.is_some();
    let integer = if is_generic { Parameter::Integer } else { Parameter::I64 };
    let parameters = form.operands.iter().map(|operand| match &operand.kind {
        &Kind::Names(set) => {
            let set = &table.name_sets[set];
            let typed = set.ty.clone().map(Parameter::Register).or(set.fold.map(Parameter::Choice));
            typed.unwrap_or(integer.clone())
        }
        Kind::Relative { .. } => Parameter::Target,
        kind if kind.is_float() => Parameter::Float,
        _ => integer.clone(),
    });
    parameters.collect()
}
