//! How code reaches a function or a static object, given the relocation model.

use super::Context;
use crate::front::symbols::{Linkage, Marks, Symbol, SymbolFlags, SymbolId};
use crate::ir::{self, Reach, Visibility};
use crate::target::{Arch, RelocationModel, Trait};

impl Context<'_, '_> {
    pub(super) fn object_symbol(&mut self, id: SymbolId) -> ir::SymbolId {
        self.symbols.object_symbol(id, self.names, self.unit)
    }

    /// `None` for a symbol at a fixed distance from the code.
    pub(super) fn reach(&self, id: SymbolId) -> Option<Reach> {
        self.direct_reach(id).or_else(|| self.indirect_reach(id))
    }

    /// Whether a jump to the function needs no position-independent stub.
    pub(crate) fn is_near(&self, id: SymbolId) -> bool {
        self.options.relocation_model == RelocationModel::Static
            || self.binds_locally(&self.symbols[id]) && self.indirect_reach(id).is_none()
    }

    /// PowerPC's linkers make no stub for a relative reference to an `ifunc`, which would then give
    /// the resolver. AArch64's stub has no landing pad for a call through a pointer. A function that
    /// is not defined yet may turn out to be an `ifunc`.
    #[inline]
    fn indirect_reach(&self, id: SymbolId) -> Option<Reach> {
        let symbol = &self.symbols[id];
        (self.types.target.arch != Arch::X86_64
            && self.types.is_function(symbol.ty)
            && (!symbol.is(SymbolFlags::DEFINED) || self.symbols.details(id).is_indirect))
            .then_some(Reach::Got)
    }

    fn direct_reach(&self, id: SymbolId) -> Option<Reach> {
        let (symbol, model) = (&self.symbols[id], self.options.relocation_model);
        if symbol.is(SymbolFlags::THREAD_LOCAL) {
            let is_static = self.options.static_tls || symbol.is(SymbolFlags::STATIC_TLS);
            return Some(match model {
                RelocationModel::Pic if is_static => Reach::TlsInitialExec,
                RelocationModel::Pic => Reach::TlsGeneralDynamic,
                _ if self.binds_locally(symbol) => Reach::TlsLocalExec,
                _ => Reach::TlsInitialExec,
            });
        }
        // For an executable, the linker can bring another module's object within reach by copying
        // it, unless it may stay undefined. The stub that the embedded linker makes for a function
        // will not do, since other modules would know the function by another address.
        let is_brought_near = match model {
            _ if symbol.is(SymbolFlags::WEAK | SymbolFlags::WEAK_REFERENCE) => false,
            _ if self.options.no_copy_relocations => false,
            RelocationModel::Static if self.types.target.has(Trait::CANONICAL_STUBS) => true,
            _ if self.types.is_function(symbol.ty) => false,
            RelocationModel::Static => true,
            RelocationModel::Pie => self.types.target.has(Trait::COPIES_INTO_PIE),
            RelocationModel::Pic => false,
        };
        let is_declined = || self.symbols.details(id).marks.contains(Marks::NO_DIRECT_ACCESS);
        (!self.binds_locally(symbol) && (!is_brought_near || is_declined())).then_some(Reach::Got)
    }

    /// Whether the symbol's definition is sure to lie in the module that this unit becomes part of.
    pub(super) fn binds_locally(&self, symbol: &Symbol) -> bool {
        let is_hidden =
            |visibility| matches!(visibility, Visibility::Hidden | Visibility::Internal);
        if symbol.linkage != Linkage::External {
            return !symbol.is(SymbolFlags::WEAK_REFERENCE);
        }
        if symbol.is(SymbolFlags::DEFINED | SymbolFlags::TENTATIVE)
            && !symbol.is(SymbolFlags::INLINE_ONLY)
        {
            let options = self.options;
            return options.relocation_model != RelocationModel::Pic
                || is_hidden(symbol.visibility.unwrap_or(options.visibility));
        }
        symbol.visibility.is_some_and(is_hidden) && !symbol.is(SymbolFlags::WEAK)
    }
}
