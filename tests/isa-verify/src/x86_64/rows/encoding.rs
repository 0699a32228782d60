//! Compares with iced-x86 what a form allows, which no single instruction's bytes show: features,
//! prefixes, masks, broadcasts, the bits that are ignored, and the kinds of its operands.

use std::collections::BTreeSet;

use iced_x86::{CpuidFeature, Instruction, OpCodeInfo, OpKind};
use rcc_encoder_gen::x86_64::check::Case;
use rcc_encoder_gen::x86_64::{Embedded, Kind, Masking, Mode, Prefix, Space};

use super::{Facts, Subject};
use crate::oracle::Verdict;

impl Subject<'_> {
    pub(super) fn check_encoding(self) -> Verdict {
        for (case, theirs) in self.readings()? {
            let Some(theirs) = theirs else { continue };
            self.compare_features(theirs.cpuid_features())?;
            self.compare_prefixes(&case, theirs.op_code())?;
            self.compare_decorations(&case, theirs.op_code())?;
            self.compare_kinds(&case, &theirs)?;
            if case.mode == Mode::Bits64 && self.form.encoding.space != Space::Legacy {
                self.compare_ignored_bits(theirs.op_code())?;
            }
        }
        Ok(())
    }

    pub(super) fn compare_features(self, theirs: &[CpuidFeature]) -> Verdict {
        let facts = self.rows.facts;
        let further =
            facts.further_features.iter().filter(|it| it.0.is_match(&self.form.to_string()));
        let theirs = theirs.iter().filter_map(|&it| facts.feature_name(it));
        let theirs = theirs.chain(further.map(|it| it.1.clone()));
        let theirs = theirs.chain(self.form.encoding.is_apx.then(|| "apxf".into()));
        let ours = self.rows.features(self.form).into_iter().map(String::from);
        self.compare("features", facts.closure(ours), facts.closure(theirs))
    }

    fn compare_prefixes(self, case: &Case, code: &OpCodeInfo) -> Verdict {
        let has_memory = case.address().is_some();
        let compares = code.can_use_repne_prefix();
        let allowed = [
            (Prefix::Lock, code.can_use_lock_prefix()),
            (Prefix::Rep, code.can_use_rep_prefix() && !compares),
            (Prefix::Repe, code.can_use_rep_prefix() && compares),
            (Prefix::Repne, compares),
            (Prefix::Notrack, code.can_use_notrack_prefix()),
        ];
        let mut judged = allowed.into_iter().filter(|it| has_memory || it.0 != Prefix::Lock);
        judged.try_for_each(|(prefix, theirs)| {
            self.compare(prefix.name(), self.form.prefixes.contains(&prefix), theirs)
        })
    }

    fn compare_decorations(self, case: &Case, code: &OpCodeInfo) -> Verdict {
        let ours = &self.form.encoding;
        self.compare("masking", ours.masking != Masking::None, code.can_use_op_mask_register())?;
        self.compare(
            "mask required",
            ours.masking == Masking::Required,
            code.require_op_mask_register(),
        )?;
        let is_distinct = code.requires_unique_dest_reg_num() || code.requires_unique_reg_nums();
        self.compare("distinct", ours.is_distinct || self.form.is_gather(), is_distinct)?;
        if case.address().is_some() {
            return self.compare("broadcast", ours.broadcasts, code.can_broadcast());
        }
        let rounds = code.can_use_rounding_control() && !code.ignores_rounding_control();
        self.compare(
            "zeroing",
            ours.masking == Masking::MergeOrZero,
            code.can_use_zeroing_masking(),
        )?;
        self.compare("rounding", ours.embedded == Embedded::Rounding, rounds)?;
        self.compare("sae", ours.embedded == Embedded::Sae, code.can_suppress_all_exceptions())
    }

    fn compare_ignored_bits(self, code: &OpCodeInfo) -> Verdict {
        self.compare("LIG", self.form.encoding.ignores_length, code.is_lig())?;
        self.compare("WIG", self.form.encoding.w.is_none(), code.is_wig())
    }

    fn compare_kinds(self, case: &Case, theirs: &Instruction) -> Verdict {
        let form = self.form;
        if let Some(bits) = form.memory().filter(|_| case.address().is_some()) {
            self.compare("memory bits", usize::from(bits), 8 * theirs.memory_size().size())?;
        }
        let immediates = form.operands.iter().filter_map(|operand| match operand.kind {
            Kind::Imm(bits @ 8.., width) => Some((bits, width)),
            _ => None,
        });
        let kinds = theirs.op_code().op_kinds().iter().map(|kind| format!("{kind:?}"));
        let kinds = Vec::from_iter(kinds);
        let is_encoded =
            |(_, kind): &(OpKind, &String)| !matches!(kind.as_str(), "imm8_const_1" | "imm4_m2z");
        let expected =
            theirs.op_kinds().zip(&kinds).filter(is_encoded).filter_map(|(kind, _)| match kind {
                OpKind::Immediate8 | OpKind::Immediate8_2nd => Some(vec![(8, 8)]),
                OpKind::Immediate16 => Some(vec![(16, 16)]),
                OpKind::Immediate32 => Some(vec![(32, 32)]),
                OpKind::Immediate64 => Some(vec![(64, 64)]),
                OpKind::Immediate8to16 => Some(vec![(8, 16)]),
                OpKind::Immediate8to32 => Some(vec![(8, 32)]),
                OpKind::Immediate8to64 => Some(vec![(8, 64)]),
                OpKind::Immediate32to64 => Some(vec![(32, 64)]),
                OpKind::FarBranch16 => Some(vec![(16, 16), (16, 16)]),
                OpKind::FarBranch32 => Some(vec![(16, 16), (32, 32)]),
                _ => None,
            });
        self.compare("immediates", Vec::from_iter(immediates), expected.flatten().collect())?;
        let group =
            |kind: &String| 1 + u8::from(kind.contains("p1_")) + 3 * u8::from(kind.contains("p3_"));
        let largest = form.operands.iter().map(|it| it.group).max();
        self.compare("group", largest.unwrap_or(1), kinds.iter().map(group).max().unwrap_or(1))?;
        self.compare("SIB", form.encoding.needs_sib, kinds.iter().any(|kind| kind == "sibmem"))
    }
}

impl Facts {
    /// The tables' name for a feature, or `None` for one that every processor has.
    fn feature_name(&self, feature: CpuidFeature) -> Option<String> {
        let name = format!("{feature:?}");
        let usual = || name.to_lowercase().replace('_', "");
        (!self.baseline.has(&name)).then(|| self.renamed.get(&name).cloned().unwrap_or_else(usual))
    }

    fn closure(&self, names: impl Iterator<Item = String>) -> BTreeSet<String> {
        let with_implied =
            |name: String| self.implied.get(&name).cloned().into_iter().chain([name]);
        names.flat_map(with_implied).collect()
    }
}
