//! The bytes that a row gives must be those that llvm-mc gives its text.

use rcc_encoder_gen::x86_64::Mode;
use rcc_encoder_gen::x86_64::check::{Case, Depth, Mismatch, Standing, Value, cases, text};

use super::plain::{bytes_of, line};
use super::{Subject, assembler, disassembler};
use crate::oracle::{Verdict, hex};
use crate::x86_64::encodings::llvm_can_judge;

impl Subject<'_> {
    pub(super) async fn check_bytes(self) -> Verdict {
        let mut is_ever_chosen = false;
        for mode in self.form.modes.iter() {
            let cases = cases(self.rows.table, self.index, mode, Depth::Quick).into_iter();
            let (mut shadowed, mut chosen): (Vec<_>, Vec<_>) =
                cases.partition(|case| case.standing == Standing::Shadowed);
            is_ever_chosen |= !chosen.is_empty();
            chosen.retain(|case| llvm_can_judge(self.form, case));
            // llvm-mc misreads too much in the older modes.
            shadowed.truncate(if self.form.is_alias || mode != self.mode() { 0 } else { 4 });
            self.compare_bytes(&chosen, mode).await?;
            self.compare_shadowed(&shadowed, mode).await?;
        }
        if self.form.is_alias && !is_ever_chosen {
            self.object("unused", "earlier forms take all its operands")?;
        }
        Ok(())
    }

    async fn compare_bytes(self, cases: &[Case], mode: Mode) -> Verdict {
        let lines = Vec::from_iter(cases.iter().map(|case| line(self.form, case)));
        let answers = self.oracles.ask(&assembler(mode, false), &lines).await;
        for ((case, line), theirs) in cases.iter().zip(&lines).zip(answers) {
            let (bytes, gap) = (bytes_of(self.form, case)?, |gap: u16| vec![0; gap.into()]);
            let ours = Ok(match case.values[0] {
                Value::Behind(before) => [gap(before), bytes].concat(),
                Value::Ahead(after) => [bytes, gap(after)].concat(),
                _ => bytes,
            });
            if ours != theirs {
                let detail = Mismatch::new(self.form, line, &ours, &theirs).detail;
                self.object(
                    "bytes",
                    format_args!("{line}\n    {}", detail.replace('\n', "\n    ")),
                )?;
            }
        }
        Ok(())
    }

    /// No text makes llvm-mc choose a shadowed form. So it reads the bytes, and what it reads must
    /// assemble to the same as the case's text.
    async fn compare_shadowed(self, cases: &[Case], mode: Mode) -> Verdict {
        let is_branch = |case: &&Case| {
            matches!(case.values[0], Value::Ahead(_) | Value::Behind(_) | Value::Symbol)
        };
        let cases = Vec::from_iter(cases.iter().filter(|case| !is_branch(case)));
        let bytes = cases.iter().map(|case| Ok(hex(&bytes_of(self.form, case)?)));
        let bytes = bytes.collect::<Result<Vec<_>, String>>()?;
        let readings = self.oracles.read(&disassembler(mode, false), &bytes).await;
        let pairs = cases.iter().zip(readings).flat_map(|(case, reading)| {
            [
                line(self.form, case),
                format!(
                    "{}{}",
                    text::directive(case),
                    reading.replace(';', "").replace("{evex}", "")
                ),
            ]
        });
        let lines = Vec::from_iter(pairs);
        let answers = self.oracles.ask(&assembler(mode, false), &lines).await;
        for (lines, answers) in lines.chunks(2).zip(answers.chunks(2)) {
            if answers[0].is_err() || answers[0] != answers[1] {
                self.object("bytes", format_args!("`{}` is read as `{}`", lines[0], lines[1]))?;
            }
        }
        Ok(())
    }
}
