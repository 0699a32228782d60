//! The intrinsics that one stem gives: plain, masked and zeroing, with and without a rounding mode.

use super::c_type::CType;
use super::{Intrinsic, Signature, Unselected};
use crate::x86_64::{Access, Embedded, Form, Masking};

pub(super) fn of_stem(form: &Form, length: u16, stem: &str, plain: Signature) -> Vec<Intrinsic> {
    let is_masked_only = plain.mask.is_none() && stem.starts_with("mask_");
    let stem = if is_masked_only { &stem["mask_".len()..] } else { stem };
    let can_round = form.encoding.embedded != Embedded::None
        && plain.immediate.is_none()
        && form.operands[0].kind.memory().is_none();
    let prefix = if length == 128 { "_mm".into() } else { format!("_mm{length}") };
    let mut intrinsics = Vec::new();
    for (masking, signature) in maskings(form, plain) {
        let name = format!("{prefix}_{masking}{stem}");
        if can_round {
            let rounded = signature.with_parameter(signature.parameters.len(), CType::Rounding);
            intrinsics.push(Intrinsic::new(with_round(&name), rounded));
        }
        if !(is_masked_only && masking.is_empty()) {
            intrinsics.push(Intrinsic::new(name, signature));
        }
    }
    intrinsics
}

/// Each way to mask the form, with what it adds to the name.
fn maskings(form: &Form, plain: Signature) -> Vec<(&'static str, Signature)> {
    let masked = |signature: &Signature, at, unselected| Signature {
        mask: Some((at, unselected)),
        ..signature.with_parameter(at, CType::MASK)
    };
    let is_maskable = matches!(form.encoding.masking, Masking::Merge | Masking::MergeOrZero);
    let mut all = Vec::new();
    match plain.result {
        _ if !is_maskable || plain.mask.is_some() => {}
        CType::Void => all.push(("mask_", masked(&plain, 1, Unselected::AsTheFormSays))),
        CType::Vector(..) if form.operands[0].access == Access::ReadWrite => {
            all.push(("mask_", masked(&plain, 1, Unselected::AsTheFormSays)));
            all.push(("maskz_", masked(&plain, 0, Unselected::Zero)));
        }
        CType::Vector(..) => {
            let mut with_source = plain.with_parameter(0, plain.result);
            with_source.inputs.insert(0, Some(0));
            all.push(("mask_", masked(&with_source, 1, Unselected::FirstInput)));
            all.push(("maskz_", masked(&plain, 0, Unselected::Zero)));
        }
        _ => all.push(("mask_", masked(&plain, 0, Unselected::AsTheFormSays))),
    }
    all.push(("", plain));
    all
}

/// `_mm_add_ss` becomes `_mm_add_round_ss`, and `_mm_cvttss_i32` becomes `_mm_cvtt_roundss_i32`.
fn with_round(name: &str) -> String {
    let conversion = ["_cvtt", "_cvt"].iter().find_map(|it| Some(name.find(it)? + it.len()));
    let before_type = name.trim_end_matches("_mask").rfind('_');
    let (start, end) = name.split_at(conversion.or(before_type).unwrap_or(0));
    format!("{start}_round{end}")
}

impl Signature {
    fn with_parameter(&self, at: usize, parameter: CType) -> Self {
        let moved = |index: usize| index + usize::from(index >= at);
        let mut parameters = self.parameters.clone();
        parameters.insert(at, parameter);
        Self {
            parameters,
            inputs: self.inputs.iter().map(|input| input.map(moved)).collect(),
            mask: self.mask.map(|(index, unselected)| (moved(index), unselected)),
            ..*self
        }
    }
}
