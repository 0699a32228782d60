//! How code reaches a function or a static object, given the relocation model.

use super::*;
use crate::front::symbols::{Linkage, Marks, Symbol, SymbolFlags, SymbolId};
use crate::ir::{Reach, Visibility};
use crate::target::{Arch, RelocationModel, Trait};

impl Emitter<'_, '_> {
    pub(crate) fn object_symbol(&mut self, id: SymbolId) -> ir::SymbolId {
        self.cx.symbols.object_symbol(id, self.cx.names, self.cx.unit)
    }

    pub(crate) fn symbol_address(&mut self, id: SymbolId) -> Address {
        let symbol = self.object_symbol(id);
        match self.reach(id).or_else(|| self.indirect_reach(id)) {
            None => symbol.into(),
            Some(reach) => self.ir.symbol_address(symbol, reach).into(),
        }
    }

    /// PowerPC's linkers make no stub for a relative reference to an `ifunc`, which would then give
    /// the resolver. AArch64's stub has no landing pad for a call through a pointer. A function that
    /// is not defined yet may turn out to be an `ifunc`.
    #[inline]
    fn indirect_reach(&self, id: SymbolId) -> Option<Reach> {
        let symbol = &self.cx.symbols[id];
        (self.types.target.arch != Arch::X86_64
            && self.types.is_function(symbol.ty)
            && (!symbol.is(SymbolFlags::DEFINED) || self.cx.symbols.details(id).is_indirect))
            .then_some(Reach::Got)
    }

    /// `None` for a symbol at a fixed distance from the code.
    fn reach(&self, id: SymbolId) -> Option<Reach> {
        let (symbol, model) = (&self.cx.symbols[id], self.cx.options.relocation_model);
        if symbol.is(SymbolFlags::THREAD_LOCAL) {
            let is_static = self.cx.options.static_tls || symbol.is(SymbolFlags::STATIC_TLS);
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
            _ if self.cx.options.no_copy_relocations => false,
            RelocationModel::Static if self.types.target.has(Trait::CANONICAL_STUBS) => true,
            _ if self.types.is_function(symbol.ty) => false,
            RelocationModel::Static => true,
            RelocationModel::Pie => self.types.target.has(Trait::COPIES_INTO_PIE),
            RelocationModel::Pic => false,
        };
        let is_declined = || self.cx.symbols.details(id).marks.contains(Marks::NO_DIRECT_ACCESS);
        (!self.binds_locally(symbol) && (!is_brought_near || is_declined())).then_some(Reach::Got)
    }

    /// Whether the symbol's definition is sure to lie in the module that this unit becomes part of.
    pub(crate) fn binds_locally(&self, symbol: &Symbol) -> bool {
        let is_hidden =
            |visibility| matches!(visibility, Visibility::Hidden | Visibility::Internal);
        if symbol.linkage != Linkage::External {
            return !symbol.is(SymbolFlags::WEAK_REFERENCE);
        }
        if symbol.is(SymbolFlags::DEFINED | SymbolFlags::TENTATIVE)
            && !symbol.is(SymbolFlags::INLINE_ONLY)
        {
            let options = self.cx.options;
            return options.relocation_model != RelocationModel::Pic
                || is_hidden(symbol.visibility.unwrap_or(options.visibility));
        }
        symbol.visibility.is_some_and(is_hidden) && !symbol.is(SymbolFlags::WEAK)
    }
}
