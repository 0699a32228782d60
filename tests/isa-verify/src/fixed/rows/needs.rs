//! An assembler must take an instruction with the features that the tables name, and no fewer.

use std::collections::BTreeSet;

use rcc_encoder_gen::fixed::Role;

use super::{Case, name_sets};
use crate::oracle::{Tool, Verdict};

/// The features that llvm-mc has unless it is told otherwise.
const USUAL: [&str; 2] = ["fp-armv8", "neon"];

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
        let has_extension = !needs.iter().all(|it| is_usual(&it));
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

    /// The first form that needs just one feature answers for what that implies: with it, the first
    /// form of each other feature must assemble if, and only if, that is implied.
    async fn check_implied(self) -> Verdict {
        let table = self.rows.table;
        let first_of = |feature: usize| {
            let mut forms = table.forms.iter();
            forms.position(|form| form.needs == [feature] && form.role == Role::Instruction)
        };
        let [own] = self.form.needs[..] else { return Ok(()) };
        if first_of(own) != Some(self.index) {
            return Ok(());
        }
        let witnesses = (0..table.features.len()).filter_map(|feature| {
            let index = first_of(feature)?;
            let (text, needs) =
                Case { index, form: &table.forms[index], ..self }.text_and_needs().ok()?;
            (needs == [feature]).then_some((feature, text))
        });
        let (features, texts): (Vec<_>, Vec<_>) = witnesses.unzip();
        let answers = self.assemble(&self.assembler_with(&[own]), &texts).await;
        let implied = table.implied_by(&[own]);
        for (feature, answer) in features.into_iter().zip(answers) {
            if answer.is_ok() != implied.contains(&feature) {
                let [own, other] = [own, feature].map(|it| &table.features[it].name);
                let verb = if answer.is_ok() { "implies" } else { "does not imply" };
                self.rows
                    .facts
                    .gaps
                    .object("implied", format!("to llvm-mc {own} {verb} {other}"))?;
            }
        }
        Ok(())
    }

    fn assembler_with(self, needs: &[usize]) -> Tool {
        let features = &self.rows.table.features;
        let names = BTreeSet::from_iter(needs.iter().map(|&it| features[it].name.as_str()));
        let usual =
            USUAL.iter().chain(&["ete"]).filter(|name| features.iter().any(|it| it.name == **name));
        let changes =
            usual.map(|it| format!("-{it}")).chain(names.iter().map(|it| format!("+{it}")));
        let attributes = format!("-mattr={}", Vec::from_iter(changes).join(","));
        Tool::LlvmAssembler(vec![self.rows.subject.llvm_arguments[0].into(), attributes])
    }
}
