//! What identifiers and tags mean at the parser's position (C11 6.2.1).
//!
//! All visible declarations lie on one stack. A name's record points at its innermost one, which
//! remembers what it shadows, so a look-up is one load and leaving a scope undoes what it bound.

use super::ast::LocalId;
use super::symbols::SymbolId;
use super::types::Type;
use crate::source::{Loc, Name, Names};

/// What a declaration binds a name to.
#[derive(Clone, Copy, Debug)]
pub(super) enum Entity {
    Typedef(Type),
    Symbol(SymbolId),
    Local(LocalId),
    /// The value is extended by its type's sign.
    Enumerator {
        value: u64,
        ty: Type,
    },
    Tag(Type),
    /// A name that was reported as undeclared.
    Undeclared,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Binding {
    pub(super) name: Name,
    pub(super) loc: Loc,
    pub(super) entity: Entity,
    shadowed: u32,
}

impl Binding {
    fn slot<'a>(&self, names: &'a mut Names) -> &'a mut u32 {
        let slots = &mut names[self.name];
        if matches!(self.entity, Entity::Tag(_)) { &mut slots.tag } else { &mut slots.ordinary }
    }
}

/// The open scopes. A name's slot holds one more than the index of its binding.
pub(super) struct Scopes {
    bindings: Vec<Binding>,
    /// For each scope inside the file's, the number of bindings before it.
    starts: Vec<u32>,
}

impl Scopes {
    pub(super) fn new() -> Self {
        Self { bindings: Vec::with_capacity(4096), starts: Vec::with_capacity(32) }
    }

    /// The number of open scopes inside the file's.
    pub(super) fn depth(&self) -> usize {
        self.starts.len()
    }

    pub(super) fn at_file_scope(&self) -> bool {
        self.starts.is_empty()
    }

    pub(super) fn enter(&mut self) {
        self.starts.push(self.bindings.len() as u32);
    }

    /// Closes scopes until `depth` are left.
    #[inline]
    pub(super) fn leave_to(&mut self, depth: usize, names: &mut Names) {
        let Some(&start) = self.starts.get(depth) else { return };
        self.starts.truncate(depth);
        for binding in self.bindings[start as usize..].iter().rev() {
            *binding.slot(names) = binding.shadowed;
        }
        self.bindings.truncate(start as usize);
    }

    /// What the innermost scope has bound.
    pub(super) fn innermost(&self) -> &[Binding] {
        &self.bindings[self.start() as usize..]
    }

    #[inline]
    pub(super) fn bind(&mut self, name: Name, loc: Loc, entity: Entity, names: &mut Names) {
        let mut binding = Binding { name, loc, entity, shadowed: 0 };
        binding.shadowed = std::mem::replace(binding.slot(names), self.bindings.len() as u32 + 1);
        self.bindings.push(binding);
    }

    /// Changes what the visible ordinary identifier `name` means.
    pub(super) fn rebind(&mut self, name: Name, entity: Entity, names: &Names) {
        if let Some(binding) =
            self.bindings.get_mut((names[name].ordinary as usize).wrapping_sub(1))
        {
            binding.entity = entity;
        }
    }

    #[inline]
    pub(super) fn ordinary(&self, name: Name, names: &Names) -> Option<&Binding> {
        self.at(names[name].ordinary)
    }

    pub(super) fn tag(&self, name: Name, names: &Names) -> Option<&Binding> {
        self.at(names[name].tag)
    }

    #[inline]
    pub(super) fn ordinary_in_innermost(&self, name: Name, names: &Names) -> Option<&Binding> {
        if names[name].ordinary > self.start() { self.ordinary(name, names) } else { None }
    }

    pub(super) fn tag_in_innermost(&self, name: Name, names: &Names) -> Option<&Binding> {
        if names[name].tag > self.start() { self.tag(name, names) } else { None }
    }

    /// Every binding of the ordinary identifier `name`, from the visible one outwards.
    pub(super) fn shadow_chain(&self, name: Name, names: &Names) -> impl Iterator<Item = &Binding> {
        std::iter::successors(self.ordinary(name, names), |binding| self.at(binding.shadowed))
    }

    /// Every binding of every open scope, the innermost first.
    pub(super) fn all(&self) -> impl Iterator<Item = &Binding> {
        self.bindings.iter().rev()
    }

    #[inline]
    fn at(&self, slot: u32) -> Option<&Binding> {
        self.bindings.get((slot as usize).wrapping_sub(1))
    }

    fn start(&self) -> u32 {
        self.starts.last().copied().unwrap_or(0)
    }
}
