//! Sweeps each form's operands through the typed encoder, the printer, the matcher and the decoder.

use std::io;

use fastrand::Rng;
use rcc_isa::fixed::Instruction;

use super::Check;
use crate::report::in_parallel;

const FORMS_PER_BATCH: usize = 256;

struct Case {
    form: usize,
    instruction: Instruction,
}

impl Check<'_> {
    pub(super) fn forms(&self, forms: &[usize]) -> io::Result<()> {
        in_parallel(self.subject.name, &Vec::from_iter(forms.chunks(FORMS_PER_BATCH)), |forms| {
            let cases: Vec<_> = forms.iter().flat_map(|&form| self.cases(form)).collect();
            self.report.count("encodings", cases.len());
            self.compare(&cases)
        })
    }

    fn fail(&self, form: usize, complaint: String) {
        let at = &self.table.forms[form].at;
        self.report.fail(at, format!("{at}: {complaint}"));
    }

    /// Valid instructions of one form. On the way, the typed encoder must agree with the data on
    /// which operands are valid, and on their bits.
    fn cases(&self, form: usize) -> Vec<Case> {
        let set = self.subject.set;
        let operands = self.table.forms[form].operand_count();
        let tries = if self.options.is_full { 64 } else { 8 } * operands + 1;
        let mut rng = Rng::with_seed(form as u64);
        let mut cases = Vec::new();
        for _ in 0..tries {
            let values = (0..operands).map(|operand| {
                let value = set.sample(form, operand, |least, most| pick(&mut rng, least, most));
                let stray = rng.choice([-1, 1]).filter(|_| rng.u8(..16) == 0);
                let is_number = !self.table.forms[form].is_name(operand);
                value.wrapping_add(stray.filter(|_| is_number).unwrap_or(0))
            });
            let values: Vec<_> = values.collect();
            let instruction = set.instruction(form, &values);
            if let Some(typed) = (self.subject.typed)(form, &values)
                && typed.as_deref().ok()
                    != instruction.map(|it| it.bytes()).as_ref().map(|it| &it[..])
            {
                let complaint =
                    format!("for {values:?} the method gives {typed:02x?}, not {instruction:?}");
                self.fail(form, complaint);
            }
            cases.extend(instruction.map(|instruction| Case { form, instruction }));
        }
        if cases.is_empty() {
            self.fail(form, "no valid operands were found".into());
        }
        cases
    }

    fn compare(&self, cases: &[Case]) -> io::Result<()> {
        let texts = cases.iter().flat_map(|case| {
            let decoded = self.subject.set.decode(case.instruction.bytes());
            [case.instruction.to_string(), decoded.map_or(String::new(), |it| it.to_string())]
        });
        let texts: Vec<_> = texts.collect();
        let lines: Vec<_> = texts.iter().map(String::as_str).collect();
        let theirs = self.assemble(&lines)?;
        for ((case, texts), theirs) in cases.iter().zip(texts.chunks(2)).zip(theirs.chunks(2)) {
            let bytes = Ok(case.instruction.bytes().to_vec());
            let parsed = self.subject.parse(&texts[0]);
            let parsed = parsed.map(|it| it.bytes().to_vec()).map_err(|error| error.to_string());
            // An earlier form may take the text of one that is only read.
            let is_own_text = !self.table.forms[case.form].is_input_only();
            let (what, text, ours, theirs) = if is_own_text && theirs[0] != bytes {
                ("encoder", &texts[0], &bytes, &theirs[0])
            } else if parsed.is_err() || theirs[0] != parsed {
                ("matcher", &texts[0], &parsed, &theirs[0])
            } else if theirs[1] != bytes {
                ("decoder", &texts[1], &bytes, &theirs[1])
            } else {
                continue;
            };
            self.fail(
                case.form,
                format!("`{text}`: the {what} has {ours:02x?}, llvm-mc {theirs:02x?}"),
            );
        }
        Ok(())
    }
}

/// A code between two bounds, which is often at or near one of them.
fn pick(rng: &mut Rng, least: i64, most: i64) -> i64 {
    match rng.u8(..8) {
        0 => least,
        1 => most,
        2 => rng.i64(least..=most.min(least + 32)),
        _ => rng.i64(least..=most),
    }
}
