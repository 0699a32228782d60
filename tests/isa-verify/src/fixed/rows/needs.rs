//! An assembler must take an instruction with the features that the tables name, and no fewer.

use std::collections::BTreeSet;

use super::{Case, name_sets};
use crate::oracle::{Tool, Verdict};

/// The features that llvm-mc has unless it is told otherwise.
const USUAL: [&str; 2] = ["fp-armv8", "neon"];

/// A text that needs one feature and no other.
pub(super) struct Witness {
    feature: usize,
    form: usize,
    text: String,
}

impl Case<'_> {
    pub(super) async fn check_features(self) -> Verdict {
        let table = self.rows.table;
        if table.features.is_empty() {
            return Ok(());
        }
        let (text, needs) = self.text_and_needs()?;
        self.compare_needs(&[text], &needs).await?;
        for (operand, set) in name_sets(self.form) {
            if self.rows.first_users[set] == Some(self.index) {
                let names = &table.name_sets[set].names;
                for own in BTreeSet::from_iter(names.iter().map(|name| &name.needs)) {
                    let alike = names.iter().filter(|name| name.needs == *own);
                    let texts = alike.map(|name| self.spelled(operand, name.code, &name.spelling));
                    let texts = Vec::from_iter(texts.filter_map(|text| text.ok()?));
                    self.compare_needs(&texts, &[&self.form.needs[..], own].concat()).await?;
                }
            }
        }
        self.check_implied().await
    }

    /// An instruction of the form, and what it and its operands need.
    fn text_and_needs(self) -> Result<(String, Vec<usize>), String> {
        let (sample, mut needs) = (self.sample()?, self.form.needs.clone());
        for (operand, set) in name_sets(self.form) {
            let mut names = self.rows.table.name_sets[set].names.iter();
            let name = names.find(|name| i64::from(name.code) == sample.values[operand]);
            needs.extend(name.iter().flat_map(|name| &name.needs));
        }
        Ok((sample.text(), needs))
    }

    async fn compare_needs(self, texts: &[String], needs: &[usize]) -> Verdict {
        let (table, gaps) = (self.rows.table, &self.rows.facts.gaps);
        let name = |feature: usize| &table.features[feature].name;
        let mut complaints = Vec::new();
        let answers = self.assemble(&self.assembler_with(needs), texts).await;
        let refused = texts.iter().zip(answers).filter_map(|it| Some((it.0.clone(), it.1.err()?)));
        let (refused, causes): (Vec<_>, Vec<_>) = refused.unzip();
        // What it refuses with all features is a matter for the other checks.
        let with_all = self.assemble(&self.rows.tools.assembler, &refused).await;
        for ((text, cause), _) in refused.iter().zip(causes).zip(with_all).filter(|it| it.1.is_ok())
        {
            let needs = Vec::from_iter(needs.iter().map(|&it| name(it)));
            complaints.extend(
                gaps.object("too few features", format!("`{text}` with {needs:?}: {cause}")).err(),
            );
        }
        // To llvm-mc, not every extension implies the unit that it extends.
        let is_usual = |feature: &&usize| USUAL.contains(&name(**feature).as_str());
        let has_unit = |(_, set): (usize, usize)| table.name_sets[set].ty.as_deref() == Some("Fpr");
        let has_extension =
            !needs.iter().all(|it| is_usual(&it)) && name_sets(self.form).any(has_unit);
        for &feature in needs.iter().filter(|it| !(has_extension && is_usual(it))) {
            let mut fewer = table.implied_by(needs);
            fewer.retain(|&other| !table.implied_by(&[other]).contains(&feature));
            let answers = self.assemble(&self.assembler_with(&fewer), texts).await;
            for (text, _) in texts.iter().zip(answers).filter(|it| it.1.is_ok()) {
                let complaint = format!("`{text}` does without {}", name(feature));
                complaints.extend(gaps.object("too many features", complaint).err());
            }
        }
        if complaints.is_empty() { Ok(()) } else { Err(complaints.join("; ")) }
    }

    /// The form that witnesses a feature answers for what that implies: with it, the witness of each
    /// other feature must assemble if, and only if, that is implied.
    async fn check_implied(self) -> Verdict {
        let table = self.rows.table;
        let witnesses = self.rows.witnesses.get_or_init(|| self.witnesses());
        let texts = Vec::from_iter(witnesses.iter().map(|it| it.text.clone()));
        for own in witnesses.iter().filter(|it| it.form == self.index).map(|it| it.feature) {
            let answers = self.assemble(&self.assembler_with(&[own]), &texts).await;
            let implied = table.implied_by(&[own]);
            for (Witness { feature, .. }, answer) in witnesses.iter().zip(answers) {
                if answer.is_ok() != implied.contains(feature) {
                    let [own, other] = [own, *feature].map(|it| &table.features[it].name);
                    let verb = if answer.is_ok() { "implies" } else { "does not imply" };
                    self.rows
                        .facts
                        .gaps
                        .object("implied", format!("to llvm-mc {own} {verb} {other}"))?;
                }
            }
        }
        Ok(())
    }

    /// For each feature, the first form or else the first name that needs it alone.
    fn witnesses(self) -> Vec<Witness> {
        let table = self.rows.table;
        let case = |index| Case { index, form: &table.forms[index], ..self };
        let of_form = |feature: usize| {
            let form =
                *self.rows.instructions.iter().find(|&&it| table.forms[it].needs == [feature])?;
            let (text, needs) = case(form).text_and_needs().ok()?;
            (needs == [feature]).then_some(Witness { feature, form, text })
        };
        let of_name = |feature: usize| {
            table.name_sets.iter().enumerate().find_map(|(index, set)| {
                let name = set.names.iter().find(|name| name.needs == [feature])?;
                let form =
                    self.rows.first_users[index].filter(|&it| table.forms[it].needs.is_empty())?;
                let (operand, _) = name_sets(&table.forms[form]).find(|it| it.1 == index)?;
                let text = case(form).spelled(operand, name.code, &name.spelling).ok()??;
                Some(Witness { feature, form, text })
            })
        };
        (0..table.features.len()).filter_map(|it| of_form(it).or_else(|| of_name(it))).collect()
    }

    fn assembler_with(self, needs: &[usize]) -> Tool {
        let features = &self.rows.table.features;
        let names = BTreeSet::from_iter(needs.iter().map(|&it| features[it].name.as_str()));
        let usual = USUAL
            .iter()
            .chain(&["ete", "trbe"])
            .filter(|name| features.iter().any(|it| it.name == **name));
        let changes =
            usual.map(|it| format!("-{it}")).chain(names.iter().map(|it| format!("+{it}")));
        let attributes = format!("-mattr={}", Vec::from_iter(changes).join(","));
        Tool::LlvmAssembler(vec![self.rows.subject.llvm_arguments[0].into(), attributes])
    }
}
