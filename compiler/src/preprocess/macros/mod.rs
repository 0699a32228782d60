//! Macros: their definitions and their expansion (C23 6.10.5).
//!
//! A definition is at first only a place in the text. Most macros of system headers are never used,
//! so their bodies are cut into tokens when they are first expanded.

mod builtin;
mod define;
mod expand;
mod substitute;

use std::ops::{Index, IndexMut, Range};

pub(super) use builtin::{Builtin, BuiltinState, quote};
pub(super) use expand::Expander;

use crate::source::{Loc, Name, Token};

/// What a macro's name stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// The text after the name has not been read yet.
    Unread,
    Object,
    Function,
    /// A function whose last parameter takes all remaining arguments.
    Variadic,
    Builtin(Builtin),
    /// Not a macro: a name that `#pragma GCC poison` forbids.
    Poisoned,
}

#[derive(Clone, Copy)]
pub(super) struct Macro {
    name: Name,
    pub(super) form: Form,
    /// Whether the macro is being expanded, so that its name stands for itself.
    is_active: bool,
    /// Whether the body has `#`, `##` or `__VA_OPT__`.
    has_operators: bool,
    parameters: u16,
    /// The name in the `#define`.
    loc: Loc,
    /// The offset of the text after the name.
    text: u32,
    /// The body's first index in [`Macros::tokens`]. The names of the parameters precede it.
    body: u32,
    length: u32,
    /// The key under which the source map knows the body.
    trace: u32,
}

impl Macro {
    pub(super) const fn new(name: Name, form: Form, loc: Loc) -> Self {
        Self {
            name,
            form,
            is_active: false,
            has_operators: false,
            parameters: 0,
            loc,
            text: 0,
            body: 0,
            length: 0,
            trace: 0,
        }
    }

    fn body(&self) -> Range<usize> {
        self.body as usize..(self.body + self.length) as usize
    }

    fn parameter_names(&self) -> Range<usize> {
        self.body as usize - usize::from(self.parameters)..self.body as usize
    }
}

/// Every definition that was ever made. A name's `macro_id` selects the current one.
pub(super) struct Macros {
    definitions: Vec<Macro>,
    tokens: Vec<Token>,
    /// While a definition is read: the index of each parameter.
    parameter_numbers: rustc_hash::FxHashMap<Name, u32>,
    has_poison: bool,
}

impl Macros {
    pub(super) fn new() -> Self {
        let mut definitions = Vec::with_capacity(4096);
        definitions.push(Macro::new(Name::EMPTY, Form::Poisoned, Loc::NONE));
        Self {
            definitions,
            tokens: Vec::with_capacity(4096),
            parameter_numbers: Default::default(),
            has_poison: false,
        }
    }

    pub(super) fn add(&mut self, definition: Macro) -> u32 {
        self.definitions.push(definition);
        self.definitions.len() as u32 - 1
    }
}

impl Index<u32> for Macros {
    type Output = Macro;

    #[inline]
    fn index(&self, id: u32) -> &Macro {
        &self.definitions[id as usize]
    }
}

impl IndexMut<u32> for Macros {
    #[inline]
    fn index_mut(&mut self, id: u32) -> &mut Macro {
        &mut self.definitions[id as usize]
    }
}
