//! The x86-64 tables: rows are unfolded into [`Form`]s, from which all else is generated.

pub mod api;
mod apx;
#[cfg(feature = "cross-check")]
pub mod check;
mod effects;
mod emit_body;
mod emit_data;
mod emit_driver;
mod emit_encoder;
mod emit_features;
mod encoding;
mod form;
mod go;
mod intrinsic;
mod mode;
mod operand;
mod overload;
mod row;
mod unfold;
mod validate;
mod word;

pub use effects::{Flags, Implicit};
pub use emit_data::{Spellings, emit_data, spellings};
pub use emit_driver::emit_driver;
pub use emit_encoder::{Home, emit_encoder};
pub use encoding::{Embedded, Encoding, Masking, ModRm, Space};
pub use form::{Form, Prefix, Tier};
pub use go::{Slot, usual_slots};
pub use intrinsic::{CType, Intrinsic, Kin, Lanes, Signature, Unselected, emit_intrinsics};
pub use mode::{Mode, Modes};
pub use operand::{Access, Class, Field, Kind, MAX_OPERANDS, Operand};
pub(crate) use row::File;

use crate::Description;
use crate::fold::Fold;
use crate::source::{Errors, Sources};

/// Everything that the x86-64 tables say.
pub struct Table {
    /// The name and description of each CPU feature.
    pub features: Vec<(String, String)>,
    pub folds: Vec<Fold>,
    /// Where several forms take the same operands, the earlier one is preferred.
    pub forms: Vec<Form>,
    /// How Go writes each form.
    pub go: Vec<go::Spelling>,
}

impl Table {
    pub(crate) fn describe(&self) -> impl Iterator<Item = Description> {
        self.forms.iter().map(|form| {
            let shorthands = form.shorthands.iter().map(|(name, _)| name);
            let names = [&form.name, &form.att].into_iter().chain(&form.also).chain(shorthands);
            let features: Vec<_> =
                form.needs.iter().map(|&it| self.features[it].0.as_str()).collect();
            Description {
                names: names.cloned().collect(),
                columns: [
                    form.to_string(),
                    form.encoding.to_string(),
                    features.join(" ") + &form.modes_remark(),
                    form.at.to_string(),
                ],
            }
        })
    }

    pub(crate) fn build(sources: &Sources, files: &[File<'_>]) -> Result<Self, Errors> {
        let mut errors = Errors::default();
        let mut table =
            Self { features: Vec::new(), folds: Vec::new(), forms: Vec::new(), go: Vec::new() };
        for file in files {
            let features = file.features.0.iter();
            table.features.extend(features.map(|&(name, doc)| (name.into(), doc.into())));
            for (name, row) in &file.folds.0 {
                match Fold::new(name, row, &table.folds) {
                    Ok(fold) => table.folds.push(fold),
                    Err(fault) => sources.report(&mut errors, fault),
                }
            }
        }
        let rows = files.iter().flat_map(|file| file.rows.iter().map(move |row| (file, row)));
        for (index, (file, row)) in rows.enumerate() {
            match unfold::unfold(&table, sources, file, row, index) {
                Ok(forms) => table.forms.extend(forms),
                Err(fault) => sources.report(&mut errors, fault),
            }
        }
        table.forms.sort_by_key(Form::rank);
        form::mark_reversible(&mut table.forms);
        form::mark_twins_in_32(&mut table.forms);
        validate::check(&table, &mut errors);
        if errors.is_empty() {
            table.go = go::spell(&table, sources, files, &mut errors);
        }
        errors.or(table)
    }
}
