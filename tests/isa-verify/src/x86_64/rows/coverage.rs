//! Every encoding that iced-x86 lists must have a form that is no alias, in each of its modes, with a
//! register and with memory.

use std::collections::HashSet;

use iced_x86::{Code, OpKind};
use rcc_encoder_gen::x86_64::Mode;

use super::Rows;
use super::plain::{bytes_of, plain_cases, read};
use crate::oracle::Verdict;

impl Rows<'_> {
    pub(super) fn check_coverage(&self) -> Verdict {
        let mut covered = HashSet::new();
        let forms = self.table.forms.iter().enumerate();
        for (index, form) in forms.filter(|(_, form)| !form.is_alias && !form.encoding.is_apx) {
            for case in form.modes.iter().flat_map(|mode| plain_cases(form, index, mode)) {
                let theirs = bytes_of(form, &case).ok().and_then(|it| read(form, &it, case.mode));
                covered.extend(theirs.map(|it| {
                    (it.code(), case.mode, it.op_kinds().any(|kind| kind == OpKind::Memory))
                }));
            }
        }
        let mut missing = Vec::new();
        for code in Code::values() {
            let info = code.op_code();
            // iced-x86 reads these only on request, or as two instructions.
            if !info.is_instruction() || info.decoder_option() != 0 || info.fwait() {
                continue;
            }
            let has_both =
                || info.op_kinds().iter().any(|kind| format!("{kind:?}").ends_with("_or_mem"));
            let is_lacking = |mode: &Mode| {
                let count = [false, true]
                    .iter()
                    .filter(|&&it| covered.contains(&(code, *mode, it)))
                    .count();
                info.is_available_in_mode(mode.bits().into())
                    && (count == 0 || count == 1 && has_both())
            };
            let modes = Vec::from_iter(Mode::ALL.into_iter().filter(is_lacking).map(Mode::bits));
            if !modes.is_empty() {
                missing.extend(
                    self.facts.gaps.object("no form", format!("{code:?} in {modes:?}")).err(),
                );
            }
        }
        if missing.is_empty() { Ok(()) } else { Err(missing.join("; ")) }
    }
}
