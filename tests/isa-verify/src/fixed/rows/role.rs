//! A row's role must say what the row is: an alias is a special case of an instruction, and is printed
//! in its stead; an instruction is no such case.

use rcc_encoder_gen::fixed::{Form, Role};

use super::Case;
use crate::oracle::Verdict;

impl Case<'_> {
    pub(super) fn check_role(self) -> Verdict {
        let (form, samples) = (self.form, self.varied()?);
        if form.role == Role::Input {
            return Ok(());
        }
        let printed = |bytes| self.rows.set.decode(bytes).map(|it| it.to_string());
        let is_printed = samples
            .iter()
            .any(|it| printed(it.instruction.bytes()) == Some(it.instruction.to_string()));
        let forms = self.rows.instructions.iter().map(|&index| &self.rows.table.forms[index]);
        let mut wider = forms.filter(|it| {
            !std::ptr::eq(*it, form) && (it.bits ^ form.bits) & it.mask & form.mask == 0
        });
        let includes = |other: &Form| {
            let is_narrower = other.mask != form.mask || form.operands.len() < other.operands.len();
            other.mask & !form.mask == 0 && (is_narrower || !is_printed)
        };
        let complaint = match form.role {
            Role::Instruction if wider.any(includes) => "is a special case of another instruction",
            Role::Instruction => return Ok(()),
            _ if wider.next().is_none() => "is an alias of no instruction",
            Role::Alias if !is_printed => "is an alias that is never printed",
            Role::Fallback
                if samples
                    .iter()
                    .all(|it| self.matched(&it.text()) == Ok(it.instruction.bytes().to_vec())) =>
            {
                "is a fallback whose text no other row takes"
            }
            _ => return Ok(()),
        };
        self.rows.facts.gaps.object("role", format!("`{}` {complaint}", samples[0].text()))
    }
}
