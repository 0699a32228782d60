//! Turns the typed tree of a function into IR.
//!
//! [`walk`] follows the tree: it knows variables, labels and the order of evaluation. [`emit`] knows
//! no tree: it computes with values of C types, and expands whatever the IR lacks, such as wide
//! integers, complex numbers, bit-fields and calling conventions. What is too long to expand in place
//! is a call into [`runtime`].

mod describe;
mod emit;
mod protector;
mod reach;
mod runtime;
mod walk;

pub(crate) use describe::plain_layout;
use rustc_hash::FxHashMap;

use super::initializer::Image;
use super::program::Subjects;
use super::symbols::{SymbolId, Symbols};
use super::types::Types;
use super::{Options, ast};
use crate::diagnostics::Diagnostics;
use crate::ir;
use crate::preprocess::Preprocessor;
use crate::source::Names;
use crate::target::{Settings, Target};

/// The parts of the front end that lowering works with.
pub(crate) struct Context<'a, 'unit> {
    pub(crate) types: &'a Types,
    pub(crate) symbols: &'a mut Symbols,
    pub(crate) subjects: &'a mut Subjects,
    pub(crate) names: &'a Names,
    pub(crate) diagnostics: &'a mut Diagnostics,
    pub(crate) unit: &'a mut ir::Unit<'unit>,
    pub(crate) options: &'a Options,
    /// Those of the function that is lowered.
    pub(crate) settings: Settings,
    pub(crate) measuring: Measuring,
    /// The trees of the `always_inline` functions.
    pub(crate) inline_bodies: &'a FxHashMap<SymbolId, ast::Function>,
    /// The contents of small constant objects.
    pub(super) constant_objects: &'a FxHashMap<SymbolId, Image>,
}

/// How a unit asks for the sizes of objects, and so what its optimised code must keep track of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Measuring {
    Never,
    Statically,
    AtRunTime,
}

/// The whole front end, which adds a source to a unit.
pub(crate) type Compile = fn(&mut Preprocessor, Target, &Options, &mut ir::Unit) -> super::Program;

/// What lowering keeps from one function of a unit to the next.
pub(crate) struct Lowerer {
    builder: ir::Builder,
    shared: emit::Shared,
    stacks: walk::Stacks,
}

impl Lowerer {
    pub(crate) fn new(target: Target) -> Self {
        let word = if target.pointer_size == 8 { ir::Type::I64 } else { ir::Type::I32 };
        Self {
            builder: ir::Builder::new(word),
            shared: emit::Shared::default(),
            stacks: walk::Stacks::default(),
        }
    }

    /// The code of `tree`, which defines `symbol`.
    pub(crate) fn function<'a>(
        &'a mut self,
        symbol: SymbolId,
        tree: &'a ast::Function,
        cx: Context<'a, '_>,
    ) -> ir::Function {
        let emitter = emit::Emitter::new(&mut self.builder, &mut self.shared, cx);
        walk::function(emitter, &mut self.stacks, symbol, tree)
    }

    /// A function that does what the intrinsic `symbol` does.
    pub(crate) fn instruction(&mut self, symbol: SymbolId, cx: Context<'_, '_>) -> ir::Function {
        emit::Emitter::new(&mut self.builder, &mut self.shared, cx).intrinsic_function(symbol)
    }

    /// Adds the run-time routines that the unit's functions call, as `compile` translates them.
    pub(crate) fn finish(&mut self, cx: Context<'_, '_>, compile: Compile) {
        self.shared.runtime.define(cx, compile);
    }
}
