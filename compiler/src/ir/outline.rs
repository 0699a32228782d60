//! What a debugger is told about a function: its scopes, and the variables in them.
//!
//! Each [`super::Inst::Line`] names the scope of the code that follows it, so the passes may move and
//! copy code freely: a scope's extent is whatever its markers cover in the end.

use super::SlotId;
use crate::source::Loc;

/// A function or variable of the source, as the front end numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SubjectId(pub(crate) u32);

/// The place that some code comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub(crate) loc: Loc,
    /// An index into [`Outline::scopes`].
    pub(crate) scope: u32,
}

/// Something that holds for optimised code from some instruction on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Note {
    Line(Site),
    /// A part of a variable has this value, or none that still exists.
    Bind(Part, Option<super::Operand>),
}

/// Some bytes of a slot whose contents have moved into registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Part {
    pub(crate) slot: SlotId,
    pub(crate) offset: u16,
    pub(crate) size: u16,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    /// The function's own comes first, and each comes after the one that encloses it.
    pub(crate) scopes: Vec<Scope>,
    pub(crate) variables: Vec<Variable>,
    /// In unoptimised code, the closing brace, where a debugger stops on every way out.
    pub(crate) exit: Option<Site>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scope {
    /// Where it is entered from: for an inlined function, the call.
    pub(crate) from: Site,
    /// The function whose outermost scope this is.
    pub(crate) function: Option<SubjectId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub(crate) subject: SubjectId,
    pub(crate) scope: u32,
    pub(crate) storage: VariableStorage,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum VariableStorage {
    /// It is not in the frame.
    Elsewhere,
    Slot(SlotId),
    /// The slot holds its address.
    BehindSlot(SlotId),
}

impl Outline {
    /// Takes in the outline of a function that is inlined at `call`, given the `copy` of each of its
    /// slots. Returns what must be added to the scopes of its sites.
    pub(crate) fn inline(
        &mut self,
        callee: &Self,
        call: Site,
        copy: impl Fn(SlotId) -> Option<SlotId>,
    ) -> u32 {
        let first = self.scopes.len() as u32;
        self.scopes.extend(callee.scopes.iter().enumerate().map(|(index, scope)| {
            let from = if index == 0 {
                call
            } else {
                Site { scope: first + scope.from.scope, ..scope.from }
            };
            Scope { from, ..*scope }
        }));
        self.variables.extend(callee.variables.iter().map(|variable| {
            Variable {
                scope: first + variable.scope,
                storage: match variable.storage {
                    VariableStorage::Slot(slot) => copy(slot).map(VariableStorage::Slot),
                    VariableStorage::BehindSlot(slot) => {
                        copy(slot).map(VariableStorage::BehindSlot)
                    }
                    VariableStorage::Elsewhere => None,
                }
                .unwrap_or(VariableStorage::Elsewhere),
                ..*variable
            }
        }));
        first
    }
}
