//! What the front end knows about a unit that a debugger will want to know too.

use std::ops::Index;

use super::ast::{Local, LocalId};
use super::check::hindsight::Hindsight;
use super::symbols::{SymbolId, Symbols};
use super::types::{Type, Types};
use crate::diagnostics::Warning;
use crate::ir::SubjectId;
use crate::preprocess::Preprocessor;

/// A finished unit's declarations.
pub(crate) struct Program {
    pub(crate) types: Types,
    pub(crate) symbols: Symbols,
    pub(crate) subjects: Subjects,
    /// The types that casts name, which may be of interest although no variable has them.
    pub(crate) cast_types: Vec<Type>,
    /// The text of `go_asm.h`, if the options ask for it.
    pub(crate) go_header: String,
    /// Unless this is empty, the unit is wrong, and must be translated again with it.
    pub(crate) hindsight: Hindsight,
}

impl Program {
    /// Reports the calls of functions with an `error` or `warning` attribute that `remain` in the code.
    pub(crate) fn report_calls(&self, remain: impl Iterator<Item = u32>, pp: &mut Preprocessor) {
        for (id, loc) in remain.map(|watch| self.symbols.watched_calls[watch as usize]) {
            let (details, name) = (self.symbols.details(id), pp.names.text(self.symbols[id].name));
            let message = |kind, text| {
                format!("call to '{name}' declared with attribute {kind}: {}", pp.names.text(text))
            };
            if let Some(text) = details.call_error {
                pp.diagnostics.error(loc, message("error", text));
            } else if let Some(text) = details.call_warning {
                pp.diagnostics.warning(Warning::WarnedCall, loc, message("warning", text));
            }
        }
    }
}

/// Something that a function's [`crate::ir::Outline`] mentions.
#[derive(Clone, Copy)]
pub(crate) enum Subject {
    /// A function, or a block's static variable.
    Symbol(SymbolId),
    Parameter(Local),
    /// A variable or, without a name, the length of an array.
    Local(LocalId, Local),
}

#[derive(Default)]
pub(crate) struct Subjects(Vec<Subject>);

impl Subjects {
    pub(super) fn add(&mut self, subject: Subject) -> SubjectId {
        self.0.push(subject);
        SubjectId(self.0.len() as u32 - 1)
    }
}

impl Index<SubjectId> for Subjects {
    type Output = Subject;

    fn index(&self, id: SubjectId) -> &Subject {
        &self.0[id.0 as usize]
    }
}
