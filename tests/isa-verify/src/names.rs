//! Checks that the names of methods and of enum members say what their instructions are.
//!
//! The instruction's text is what an oracle reads in its bytes, or assembles to them. A name either
//! spells a part of that text, or has its meaning in the glossary of the architecture's facts.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::facts::{Pattern, Words};
use crate::oracle::Verdict;
use crate::proof::require;

/// What the names mean that do not spell their instruction.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Glossary {
    /// For a word of a method's name, what the text must match. A pattern that starts with `^` makes
    /// the word stand for the mnemonic.
    words: BTreeMap<String, Pattern>,
    /// For a member, or for `Enum::Member`, its spellings. One of the form `a+b` has several parts.
    members: BTreeMap<String, Words>,
    /// What a spelling may start with that a member's name leaves out.
    leads: Words,
    /// The methods that must exist though no rule asks for them: families, and those of aliases.
    promised: Words,
}

/// A member of an enum, with the cells of its fold.
pub struct Member<'a> {
    pub fold: &'a str,
    pub name: &'a str,
    pub cells: &'a [String],
}

impl Glossary {
    /// Checks a method, given the words of its name, that with `members` leads to `text`. That is a
    /// mnemonic in lower case, a space and operands.
    pub fn check_method(&self, words: &[&str], members: &[Member<'_>], text: &str) -> Verdict {
        let (method, mnemonic) = (words.join("_"), text.split(' ').next().unwrap_or(""));
        let cells = members.iter().flat_map(|member| member.cells).map(|it| it.to_lowercase());
        let cells: Vec<_> = cells.filter(|cell| !cell.is_empty()).collect();
        let ends_in_dot = words.contains(&"dot") || cells.iter().any(|cell| cell.ends_with('.'));
        require!(ends_in_dot == mnemonic.ends_with('.'), "the method `{method}` gives `{text}`");
        let words = Vec::from_iter(words.iter().copied().filter(|word| *word != "dot"));
        let runs =
            (0..words.len()).flat_map(|at| (at..words.len()).rev().map(move |end| at..end + 1));
        let run = runs
            .into_iter()
            .find(|run| is_composed(mnemonic, &words[run.clone()].join("_"), &cells));
        let mut has_stem = run.is_some();
        for (index, word) in words.iter().enumerate() {
            let is_operand = text.split([' ', ',']).skip(1).any(|it| is_composed(it, word, &cells));
            if is_operand || run.as_ref().is_some_and(|run| run.contains(&index)) {
                continue;
            }
            let Some(meaning) = self.words.get(*word) else {
                return Err(format!(
                    "the method `{method}` gives `{text}`: `{word}` is not in that, \
                     nor among the glossary's `words`"
                ));
            };
            require!(meaning.is_match(text), "`{word}` in `{method}` does not describe `{text}`");
            has_stem |= meaning.as_str().starts_with('^');
        }
        require!(has_stem, "the method `{method}` does not name `{text}`");
        members.iter().try_for_each(|member| self.check_member(member, text))
    }

    /// Checks that a member is named for some of its cells, in their order, and that `text` has those.
    pub fn check_member(&self, member: &Member<'_>, text: &str) -> Verdict {
        let Member { fold, name, cells } = member;
        let is_there = |spelling: &String| {
            let mut cells = cells.iter().map(|cell| cell.trim_matches(['.', ',']).to_lowercase());
            spelling.split('+').all(|part| {
                let part = if part == "-" { "" } else { part };
                let is_it = |cell: String| {
                    cell.strip_suffix(part).is_some_and(|lead| {
                        lead.is_empty() || !part.is_empty() && self.leads.has(lead)
                    })
                };
                cells.any(is_it) && text.contains(part)
            })
        };
        let listed = self.members.get(&format!("{fold}::{name}")).or(self.members.get(*name));
        require!(
            listed.map_or_else(|| self.spellings(name), |it| it.to_vec()).iter().any(is_there),
            "`{fold}::{name}` gives `{text}`, which neither it nor the glossary's `members` spells"
        );
        Ok(())
    }

    /// What a name spells: `EqOq` is `eqoq` or `eq_oq`, `B16` may be `16b`, and each word of
    /// `SingleToHalf` may be a part.
    fn spellings(&self, name: &str) -> Vec<String> {
        let starts = Vec::from_iter(
            name.match_indices(char::is_uppercase).map(|it| it.0).chain([name.len()]),
        );
        let words = Vec::from_iter(starts.windows(2).map(|it| &name[it[0]..it[1]]));
        let mut by_parts = vec![String::new()];
        for word in words.iter().filter(|word| !matches!(**word, "To" | "And")) {
            let own = self.members.get(*word).map_or(vec![word.to_lowercase()], |it| it.to_vec());
            by_parts = by_parts
                .iter()
                .flat_map(|start| own.iter().map(move |it| format!("{start}+{it}")))
                .collect();
        }
        let lower = name.to_lowercase();
        let (letters, digits) = lower.split_at(lower.find(char::is_numeric).unwrap_or(0));
        let by_parts = by_parts.iter().filter_map(|it| Some(it.strip_prefix('+')?.to_owned()));
        by_parts
            .chain([format!("{digits}{letters}"), words.join("_").to_lowercase(), lower.clone()])
            .collect()
    }

    pub fn check_promised<'a>(&self, methods: impl Iterator<Item = &'a str>) -> Verdict {
        let methods: std::collections::HashSet<_> = methods.collect();
        let missing =
            Vec::from_iter(self.promised.iter().filter(|it| !methods.contains(it.as_str())));
        require!(missing.is_empty(), "the promised methods {missing:?} are missing");
        Ok(())
    }
}

/// Whether `text` consists of `stem`, once, and of any of `cells`, with dots anywhere between.
fn is_composed(text: &str, stem: &str, cells: &[String]) -> bool {
    if text.is_empty() {
        return stem.is_empty();
    }
    let after_stem = text.strip_prefix(stem).filter(|_| !stem.is_empty());
    let pieces = cells.iter().map(String::as_str).chain(["."]);
    after_stem.is_some_and(|rest| is_composed(rest, "", cells))
        || pieces.filter_map(|it| text.strip_prefix(it)).any(|rest| is_composed(rest, stem, cells))
}
