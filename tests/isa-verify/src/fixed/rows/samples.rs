//! Chooses instructions of a form.

use rcc_isa::fixed::Instruction;

use super::{Case, name_sets};
use crate::proof::seeded_by;

/// How often to draw operands before concluding that none are valid.
const TRIES: usize = 2000;
/// How far from the end of its range an operand's last valid code is looked for.
const REACH: i64 = 72;

#[derive(Clone)]
pub(super) struct Sample {
    pub values: Vec<i64>,
    pub instruction: Instruction,
}

impl Sample {
    pub(super) fn text(&self) -> String {
        self.instruction.to_string().replace('\t', " ")
    }
}

impl Case<'_> {
    pub(super) fn sample_of(self, values: Vec<i64>) -> Option<Sample> {
        Some(Sample { instruction: self.rows.set.instruction(self.index, &values)?, values })
    }

    /// Some with random operands, which differ from each other and from zero if they can.
    pub(super) fn samples(self, count: usize) -> Result<Vec<Sample>, String> {
        let mut rng = seeded_by((&self.form.mnemonic, self.form.operand_count()));
        let mut draw = |turn: usize| {
            let operands = 0..self.form.operand_count();
            let values =
                operands.map(|it| self.rows.set.sample(self.index, it, |a, b| rng.i64(a..=b)));
            let values = Vec::from_iter(values);
            let is_special =
                |at: usize| matches!(values[at], 0 | 31 | 63) || values[..at].contains(&values[at]);
            let is_plain = turn > 16 || !(0..values.len()).any(is_special);
            self.sample_of(values).filter(|_| is_plain)
        };
        let count = if self.form.operands.is_empty() { 1 } else { count };
        let samples = (0..count).map(|_| (0..TRIES).find_map(&mut draw));
        samples.collect::<Option<_>>().ok_or("no valid operands were found".into())
    }

    pub(super) fn sample(self) -> Result<Sample, String> {
        Ok(self.samples(1)?.remove(0))
    }

    /// `start` with one operand at either end of what the row allows there.
    pub(super) fn edges(self, start: &Sample, operand: usize) -> impl Iterator<Item = Sample> {
        [false, true].into_iter().filter_map(move |is_upper| {
            (0..REACH).find_map(|step| {
                let code = |least: i64, most: i64| {
                    (if is_upper { most - step } else { least + step }).clamp(least, most)
                };
                let mut values = start.values.clone();
                values[operand] = self.rows.set.sample(self.index, operand, code);
                self.sample_of(values)
            })
        })
    }

    /// The varied ones, and one for each name that this form is the first to use.
    pub(super) fn with_every_name(self) -> Result<Vec<Sample>, String> {
        let mut samples = self.varied()?;
        let first = samples[0].clone();
        for (operand, set) in name_sets(self.form) {
            if self.rows.first_users[set] == Some(self.index) {
                samples.extend(self.rows.table.name_sets[set].names.iter().filter_map(|name| {
                    let mut values = first.values.clone();
                    values[operand] = name.code.into();
                    self.sample_of(values)
                }));
            }
        }
        Ok(samples)
    }

    /// Random ones, and the first of them with each operand at its ends.
    pub(super) fn varied(self) -> Result<Vec<Sample>, String> {
        let mut samples = self.samples(3)?;
        let first = samples[0].clone();
        samples.extend((0..first.values.len()).flat_map(|operand| self.edges(&first, operand)));
        Ok(samples)
    }
}
