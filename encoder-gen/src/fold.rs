//! Folds: small tables, such as the sixteen conditions, over which a row is repeated.
//!
//! A row that mentions `{column}` stands for one row for each member of the fold that has that
//! column. This is plain substitution of text, and knows no architecture.

use serde_derive::Deserialize;

use crate::schema::Pairs;
use crate::source::{Blame, Fault};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct FoldRow<'a> {
    doc: &'a str,
    columns: &'a str,
    #[serde(borrow)]
    members: Pairs<'a, &'a str>,
}

pub struct Fold {
    pub name: String,
    pub doc: String,
    columns: Vec<String>,
    pub members: Vec<Member>,
}

pub struct Member {
    pub name: String,
    /// One for each column; a `-` in the table is empty here.
    pub values: Vec<String>,
}

impl Fold {
    pub(crate) fn new<'a>(
        name: &'a str,
        row: &FoldRow<'a>,
        earlier: &[Fold],
    ) -> Result<Self, Fault<'a>> {
        check_identifier(name).blame(name)?;
        if earlier.iter().any(|fold| fold.name == name) {
            return Err(format!("the fold `{name}` is defined twice")).blame(name);
        }
        if row.members.0.is_empty() {
            return Err(format!("the fold `{name}` has no members")).blame(name);
        }
        for column in row.columns.split_whitespace() {
            if let Some(owner) = earlier.iter().find(|fold| fold.has_column(column)) {
                return Err(format!("`{}` has a column `{column}` too", owner.name)).blame(column);
            }
        }
        let columns: Vec<_> = row.columns.split_whitespace().map(String::from).collect();
        let mut members: Vec<Member> = Vec::new();
        for &(name, text) in &row.members.0 {
            check_identifier(name).blame(name)?;
            if members.iter().any(|member| member.name == name) {
                return Err(format!("the member `{name}` is defined twice")).blame(name);
            }
            let cells = text.split_whitespace().map(|cell| if cell == "-" { "" } else { cell });
            let values: Vec<_> = cells.map(String::from).collect();
            if values.len() != columns.len() {
                return Err(format!("expected a value for each of `{}`", row.columns)).blame(text);
            }
            members.push(Member { name: name.into(), values });
        }
        Ok(Self { name: name.into(), doc: row.doc.into(), columns, members })
    }

    fn has_column(&self, name: &str) -> bool {
        self.columns.iter().any(|column| column == name)
    }
}

/// Checks a name that generated code will use as a Rust identifier.
pub(crate) fn check_identifier(name: &str) -> Result<(), String> {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_reserved = matches!(name, "self" | "Self" | "super" | "crate");
    if is_word && !is_reserved && name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return Ok(());
    }
    Err(format!("`{name}` is not a name: use letters, digits and `_`, starting with a letter"))
}

/// One member of each fold that a row mentions, and so a value for each of its variables.
#[derive(Clone, Default)]
pub(crate) struct Bindings {
    /// Indices of a fold and of its member.
    pub members: Vec<(usize, usize)>,
    values: Vec<(String, String)>,
}

impl Bindings {
    /// Every way to choose a member from each fold that `texts` mention and that is still open.
    pub(crate) fn unfold(&self, folds: &[Fold], texts: &[&str]) -> Vec<Self> {
        let mentioned: Vec<_> = texts.iter().flat_map(|text| variables(text)).collect();
        let mut all = vec![self.clone()];
        for (index, fold) in folds.iter().enumerate() {
            let is_open = self.members.iter().all(|&(chosen, _)| chosen != index);
            if is_open && mentioned.iter().any(|name| fold.has_column(name)) {
                let choices = |bindings: Self| {
                    (0..fold.members.len()).map(move |member| bindings.choose(fold, index, member))
                };
                all = all.into_iter().flat_map(choices).collect();
            }
        }
        all
    }

    fn choose(&self, fold: &Fold, index: usize, member: usize) -> Self {
        let mut chosen = self.clone();
        chosen.members.push((index, member));
        let values = fold.members[member].values.iter().cloned();
        chosen.values.extend(fold.columns.iter().cloned().zip(values));
        chosen
    }

    pub(crate) fn set(&mut self, variable: &str, value: &str) {
        self.values.push((variable.into(), value.into()));
    }

    /// Replaces each `{variable}` in `text`.
    pub(crate) fn fill(&self, text: &str) -> Result<String, String> {
        let mut filled = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('{') {
            let (name, after) = after.split_once('}').ok_or("a `{` is not closed")?;
            let binding = self.values.iter().rfind(|(variable, _)| variable == name);
            let (_, value) = binding.ok_or_else(|| format!("`{{{name}}}` has no value here"))?;
            filled.extend([before, value]);
            rest = after;
        }
        Ok(filled + rest)
    }
}

fn variables(text: &str) -> impl Iterator<Item = &str> {
    text.split('{').skip(1).filter_map(|piece| Some(piece.split_once('}')?.0))
}
