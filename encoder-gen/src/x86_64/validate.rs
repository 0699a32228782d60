//! Finds what is wrong only in view of other rows: duplicates, ambiguous encodings, and methods
//! whose forms do not go together.

use std::collections::BTreeMap;

use super::encoding::{ModRm, Space};
use super::form::Form;
use super::mode::Mode;
use super::operand::{Class, Field, Kind};
use super::{Table, api};
use crate::source::Errors;

pub(super) fn check(table: &Table, errors: &mut Errors) {
    let mut by_opcode: BTreeMap<_, Vec<&Form>> = BTreeMap::new();
    for form in &table.forms {
        let encoding = &form.encoding;
        let prefixes = form.prefix_bytes(None);
        let extras = (encoding.lead, encoding.suffix, encoding.apx_bits, encoding.has_rex2);
        let key = (encoding.space, encoding.map, encoding.opcode, extras, prefixes);
        let rivals = by_opcode.entry(key).or_default();
        if let Some(message) = rivals.iter().find_map(|rival| conflict(form, rival)) {
            errors.add(form.at.clone(), message);
        }
        rivals.push(form);
        if let Err(message) = check_prefixes(form) {
            errors.add(form.at.clone(), message);
        }
    }
    api::check(table, errors);
}

fn check_prefixes(form: &Form) -> Result<(), String> {
    let is_legacy = form.encoding.space == Space::Legacy;
    if !is_legacy && (form.encoding.operand_size == Some(16) || !form.prefixes.is_empty()) {
        return Err(format!(
            "`{form}` has VEX or EVEX, so it takes no 16-bit size and no `prefix`"
        ));
    }
    let gains_66 = usize::from(form.has_size_prefix(Mode::Bits16));
    if form.prefix_bytes(form.prefixes.first().copied()).len() + gains_66 > 2 {
        return Err(format!("`{form}` has more than two prefixes"));
    }
    Ok(())
}

/// The mistake, if any, in two forms that have the same prefixes and opcode.
fn conflict(form: &Form, earlier: &Form) -> Option<String> {
    if !share_bytes(form, earlier) {
        None
    } else if form.name == earlier.name && form.kinds() == earlier.kinds() {
        Some(format!("`{form}` is a duplicate of the form at {}", earlier.at))
    } else if form.is_alias || earlier.is_alias {
        None
    } else {
        Some(format!(
            "`{form}` is ambiguous: `{}` also decodes to `{earlier}` at {}; \
             if that is meant, mark one row `alias: true`",
            form.encoding, earlier.at
        ))
    }
}

/// Whether some bytes match both forms, with neither the more specific.
fn share_bytes(a: &Form, b: &Form) -> bool {
    let (x, y) = (&a.encoding, &b.encoding);
    let rm = |form: &Form| {
        let nothing = form.encoding.has_no_rm.then_some(Kind::Reg(Class::Gpr32));
        form.operand_in(Field::Rm).map(|operand| operand.kind).or(nothing)
    };
    let rm_overlaps = match (rm(a), rm(b)) {
        (Some(p), Some(q)) => {
            p.class().and(q.class()).is_some() || p.memory().and(q.memory()).is_some()
        }
        _ => true,
    };
    let modrm_overlaps = match (x.modrm, y.modrm) {
        (ModRm::Register, ModRm::Digit(_)) | (ModRm::Digit(_), ModRm::Register) => true,
        (ModRm::Absent, other) | (other, ModRm::Absent) => other != ModRm::InOpcode,
        (p, q) => p == q,
    };
    let w_overlaps = x.w.zip(y.w).is_none_or(|(p, q)| p == q);
    let length_overlaps = x.ignores_length || y.ignores_length || x.length == y.length;
    let address_overlaps = x.address_size.zip(y.address_size).is_none_or(|(p, q)| p == q);
    let rest_overlaps = w_overlaps && length_overlaps && address_overlaps && a.modes.meets(b.modes);
    rm_overlaps && modrm_overlaps && rest_overlaps
}
