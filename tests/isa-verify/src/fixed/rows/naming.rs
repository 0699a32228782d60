//! The names of a form's methods, of the members that lead to it, and of its registers' types.
//!
//! They are compared with the form's text, which the other checks have the oracles vouch for.

use rcc_encoder_gen::fixed::{Method, NameSet, Parameter};

use super::{Case, name_sets};
use crate::names::Member;
use crate::oracle::Verdict;
use crate::proof::require;

impl Case<'_> {
    pub(super) fn check_names(self) -> Verdict {
        let (table, facts, calls) =
            (self.rows.table, self.rows.facts, &self.rows.calls[self.index]);
        let text = self.sample()?.text();
        // The variants of a row without their optional operands need no method.
        let is_variant = || {
            let mut later = (self.index..table.forms.len())
                .take_while(|&it| table.forms[it].at == self.form.at);
            later.any(|it| {
                table.forms[it].operands.len() > self.form.operands.len()
                    && !self.rows.calls[it].is_empty()
            })
        };
        if calls.is_empty() && !self.form.is_input_only() && !is_variant() {
            facts.gaps.object("no method", format!("`{text}`"))?;
        }
        for (method, members) in calls {
            let method = &table.methods[*method];
            let folds = method.folds.iter().map(|&fold| &table.folds[fold]);
            let members = folds.zip(members).map(|(fold, &member)| {
                let member = &fold.members[member];
                Member { fold: &fold.name, name: &member.name, cells: &member.values }
            });
            let mut words = Vec::from_iter(method.name.split('_').filter(|word| !word.is_empty()));
            let is_shaped = facts.shaped.iter().any(|it| method.cargo.as_ref() == Some(it));
            match words.iter().skip(1).position(|word| self.is_shape(word)) {
                Some(at) => _ = words.remove(at + 1),
                None if is_shaped && self.form.operand_count() > 0 => {
                    facts.gaps.object("no shape", format!("`{}` gives `{text}`", method.name))?;
                }
                None => {}
            }
            facts.glossary.check_method(&words, &Vec::from_iter(members), &text)?;
            self.check_choices(method)?;
            for name in method.folds.iter().map(|&fold| &table.folds[fold].name) {
                require!(
                    facts.enums.has(name),
                    "`{}` takes `{name}`, which is not among the facts' `enums`",
                    method.name
                );
            }
            let table_name = self.form.at.path.file_name().unwrap_or_default().to_string_lossy();
            let expected = facts.cargo.iter().find(|it| it.1.is_match(&table_name)).map(|it| it.0);
            require!(
                method.cargo.as_ref() == expected,
                "`{}` is behind {:?}, not {expected:?}",
                method.name,
                method.cargo
            );
            name_sets(self.form).try_for_each(|(_, set)| self.check_type(&table.name_sets[set]))?;
        }
        Ok(())
    }

    /// Whether `word` has, for each operand, a letter that the facts give it.
    fn is_shape(self, word: &str) -> bool {
        let (table, facts) = (self.rows.table, self.rows.facts);
        let mut rest = word;
        for operand in 0..self.form.operand_count() {
            let set =
                name_sets(self.form).find(|it| it.0 == operand).map(|it| &table.name_sets[it.1]);
            let fits = |letter: &&String| match set {
                Some(set) => facts.letters[*letter].is_match(&spellings(set)),
                None => matches!(letter.as_str(), "i" | "l"),
            };
            let after =
                facts.letters.keys().filter(fits).filter_map(|it| rest.strip_prefix(it.as_str()));
            match after.min_by_key(|after| after.len()) {
                Some(after) => rest = after.trim_start_matches(char::is_numeric),
                // An enum has no letter.
                None if set.is_some_and(|set| set.fold.is_some()) => {}
                None => return false,
            }
        }
        rest.is_empty()
    }

    /// The members of the enums that stand for operands.
    fn check_choices(self, method: &Method) -> Verdict {
        for parameter in &method.parameters {
            let Parameter::Choice(fold) = *parameter else { continue };
            let fold = &self.rows.table.folds[fold];
            for member in &fold.members {
                let text = member.values[0].to_lowercase();
                let member =
                    Member { fold: &fold.name, name: &member.name, cells: &member.values[..1] };
                self.rows.facts.glossary.check_member(&member, &text)?;
            }
        }
        Ok(())
    }

    fn check_type(self, set: &NameSet) -> Verdict {
        let names = spellings(set);
        let mut types = self.rows.facts.types.iter();
        let expected = types.find(|(_, pattern)| pattern.is_match(&names)).map(|(ty, _)| ty);
        require!(
            expected == set.ty.as_ref() || set.fold.is_some(),
            "`{}` has the type {:?}, but by its names the facts' `types` give it {expected:?}",
            set.kind,
            set.ty
        );
        Ok(())
    }
}

/// The printed spellings of a set, or of the start of a long one, by code and each before a space.
fn spellings(set: &NameSet) -> String {
    let mut names = Vec::from_iter(set.names.iter().take(80));
    names.sort_by_key(|name| name.code);
    names.dedup_by_key(|name| name.code);
    names.iter().flat_map(|name| [name.spelling.as_str(), " "]).collect()
}
