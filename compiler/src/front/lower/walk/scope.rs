//! Local variables: their storage, their initialization, and what happens when their scope ends.

use super::Walker;
use crate::front::ast::{
    self, Expr, ExprId, ExprKind, Id, Initializer, LocalId, ScopeId, StmtKind, StoreKind,
};
use crate::front::lower::emit::{Place, Storage};
use crate::ir::{self, Address, Exposure, Operand, SlotId, Special};
use crate::target::Endian;

/// What the walker knows about a local.
#[derive(Clone, Copy, Default)]
pub(super) struct Variable {
    pub(super) storage: Option<Storage>,
    /// For an array of variable size, holds the stack pointer from before its allocation.
    pub(super) saved_stack: Option<SlotId>,
    /// The value of an inlined function's parameter, if it is constant and never changes.
    pub(super) constant: Option<Operand>,
    pub(super) origin: Origin,
    /// For a guard, how many others were in scope when it was entered.
    pub(super) depth: u32,
    /// For an outermost guard, the memory of its chain and the offset of the result in that.
    pub(super) chain: Option<(SlotId, i32)>,
}

/// Where a local's value comes from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Origin {
    /// Nothing but the caller, for a parameter.
    #[default]
    Untouched,
    /// Its initializer alone.
    Initializer(ExprId),
    Various,
}

impl Walker<'_, '_> {
    #[inline]
    pub(super) fn variable(&mut self, local: LocalId) -> &mut Variable {
        &mut self.stacks.variables[self.frame.first_variable + local.index()]
    }

    pub(super) fn align_of(&self, local: LocalId) -> u32 {
        self.tree[local].align.max(self.emit.types.align_of(self.tree[local].ty))
    }

    pub(super) fn bind(&mut self, local: LocalId, storage: Storage) {
        if let (Storage::Direct(slot), true) = (storage, self.tree[local].declared_register) {
            // The optimiser needs no hint.
            if !self.emit.cx.settings.optimizes() {
                self.emit.ir.prefer_register(slot);
            }
            self.start_register_variable(local, slot);
        }
        if let Storage::Direct(slot) = storage {
            let ast::Local { ty, address_taken, .. } = self.tree[local];
            let least = if address_taken { Exposure::Addressed } else { Exposure::None };
            self.emit.expose(slot, ty, least);
        }
        self.variable(local).storage = Some(storage);
    }

    pub(super) fn enter_scope(&mut self, scope: ScopeId) {
        for &local in &self.tree[self.tree[scope].locals] {
            self.give_storage(local);
        }
        self.outline_block(scope);
    }

    pub(super) fn give_storage(&mut self, local: LocalId) {
        let (types, ty, word) = (self.emit.types, self.tree[local].ty, self.emit.word.size());
        let storage = if types.has_variable_size(ty) {
            self.variable(local).saved_stack = Some(self.emit.ir.new_slot(word.into(), word));
            Storage::Indirect(self.emit.ir.new_slot(word.into(), word))
        } else {
            let size = types.size_of(ty);
            // The x86-64 psABI promises this for arrays, and vector code relies on it.
            let least = if size >= 16 && types.is_array(ty) { 16 } else { 1 };
            Storage::Direct(self.emit.ir.new_slot(size, self.align_of(local).max(least)))
        };
        self.bind(local, storage);
        if self.tree[local].cleanup.is_some() || matches!(storage, Storage::Indirect(_)) {
            self.prepare_guard(local);
        }
    }

    #[inline]
    pub(super) fn local_address(&mut self, local: LocalId) -> Address {
        match self.variable(local).storage.expect("a local is used only within its scope") {
            Storage::Direct(slot) => slot.into(),
            Storage::Indirect(slot) => self.emit.load_word(slot).into(),
        }
    }

    /// Gives an array of variable size its memory.
    pub(super) fn allocate(&mut self, local: LocalId, size: ExprId) {
        let size = self.value(size).scalar();
        let Variable {
            storage: Some(Storage::Indirect(pointer)), saved_stack: Some(saved), ..
        } = *self.variable(local)
        else {
            unreachable!("only an array of variable size is allocated")
        };
        let stack = self.emit.ir.special(Special::StackPointer);
        self.emit.ir.store(self.emit.word, ir::Access::Plain, saved.into(), stack);
        let memory = self.emit.ir.alloca(size, self.align_of(local));
        self.emit.ir.store(self.emit.word, ir::Access::Plain, pointer.into(), memory);
    }

    /// Initializes a whole local with one value.
    pub(super) fn initialize_with(&mut self, local: LocalId, value: ExprId) {
        let (address, declared) = (self.local_address(local), self.tree[local]);
        let value = match self.tree[value].kind {
            ExprKind::Call { .. } if !declared.address_taken => self.call(value, Some(address)),
            _ => self.value_to_store(value),
        };
        self.emit.store(
            Place::new(address, declared.ty.without(crate::front::types::Qualifiers::ATOMIC)),
            value,
        );
    }

    pub(super) fn initialize(&mut self, local: LocalId, initializer: Id<Initializer>) -> Address {
        let (start, ty) = (self.local_address(local), self.tree[local].ty);
        if let Some(vector) = self.vector_initializer(ty, initializer) {
            self.emit.store_at(start, vector.typed(ty));
            return start;
        }
        let stores = &self.tree[self.tree[initializer].stores];
        let table = self.constant_table(stores, self.emit.types.size_of(ty));
        table.iter().for_each(|bytes| self.emit.store_bytes(start, bytes));
        for store in stores {
            let (address, mark) =
                (self.emit.offset(start, store.offset), self.emit.ir.mark_slots());
            let addressed = self.addressed_temporaries;
            match store.kind {
                StoreKind::Zero { .. } if table.is_some() => {}
                StoreKind::Value(value)
                    if table.is_some()
                        && matches!(self.tree[value].kind, ExprKind::Constant(_)) => {}
                StoreKind::Value(value) => {
                    let place = Place::new(address, self.tree[value].ty);
                    let value = self.value_to_store(value);
                    self.emit.store(place, value);
                }
                StoreKind::Bits { value, bits } => {
                    let place =
                        Place { bits: Some(bits), ..Place::new(address, self.tree[value].ty) };
                    let value = self.value(value);
                    self.emit.store(place, value);
                }
                StoreKind::Bytes(bytes) => self.emit.store_bytes(address, &self.tree[bytes]),
                StoreKind::Zero { size } => self.emit.zero_bytes(address, size),
                StoreKind::Repeat { size, stride, copies } => {
                    self.emit.repeat(address, size, stride, copies);
                }
            }
            // A pointer into a temporary is good to the end of the full expression (C11 6.2.4p8).
            if self.addressed_temporaries == addressed {
                self.emit.ir.release_slots(mark);
            }
        }
        // The stores were plain ones, which the optimiser keeps only for an object that is read.
        if ty.is_volatile() && self.emit.cx.settings.optimizes() && self.emit.types.size_of(ty) > 0
        {
            self.emit.ir.load(ir::Stored::U8, ir::Access::Volatile, start);
        }
        start
    }

    /// The bytes that an initializer's constants give an object, if copying beats storing each.
    fn constant_table(&self, stores: &[ast::Store], size: u64) -> Option<Vec<u8>> {
        const MIN_CONSTANTS: usize = 8;
        const MIN_SIZE: u64 = 65;
        const MAX_BYTES_EACH: u64 = 12;
        let constant = |store: &ast::Store| match store.kind {
            StoreKind::Value(value) if let ExprKind::Constant(bits) = self.tree[value].kind => {
                Some(bits)
            }
            _ => None,
        };
        let count = stores.iter().filter(|it| constant(it).is_some_and(|bits| bits != 0)).count();
        if count < MIN_CONSTANTS || !(MIN_SIZE..=MAX_BYTES_EACH * count as u64).contains(&size) {
            return None;
        }
        let (mut bytes, mut end) = (vec![0; size as usize], 0);
        for store in stores {
            let length = match store.kind {
                StoreKind::Zero { .. } if end == 0 => continue,
                // Any other value might read what the object held before.
                StoreKind::Value(value) if store.offset >= end && self.is_fixed(value) => {
                    self.emit.types.size_of(self.tree[value].ty)
                }
                _ => return None,
            };
            end = store.offset + length;
            if let Some(bits) = constant(store) {
                let place = bytes.get_mut(store.offset as usize..end as usize)?;
                place.copy_from_slice(bits.to_le_bytes().get(..length as usize)?);
                if self.emit.types.target.endian == Endian::Big {
                    place.reverse();
                }
            }
        }
        Some(bytes)
    }

    fn is_fixed(&self, value: ExprId) -> bool {
        match self.tree[value].kind {
            ExprKind::Convert(inner) => self.is_fixed(inner),
            ExprKind::Address(place) => {
                matches!(self.tree[place].kind, ExprKind::String(_) | ExprKind::Global(_))
            }
            kind => matches!(kind, ExprKind::Constant(_)),
        }
    }

    /// Where the value of `local` comes from, anywhere in the tree.
    pub(super) fn origin(&mut self, local: LocalId) -> Origin {
        if !std::mem::replace(&mut self.frame.has_origins, true) {
            self.find_origins();
        }
        if self.tree[local].is_private() { self.variable(local).origin } else { Origin::Various }
    }

    fn find_origins(&mut self) {
        let tree = self.tree;
        for statement in tree.all::<ast::Stmt>() {
            match statement.kind {
                StmtKind::Assign { local, value } => {
                    self.variable(local).origin = Origin::Initializer(value)
                }
                StmtKind::Initialize { local, .. } => self.variable(local).origin = Origin::Various,
                _ => {}
            }
        }
        let assigned = tree.all::<Expr>().iter().filter_map(|expr| match expr.kind {
            ExprKind::Assign { place, .. } | ExprKind::Update { place, .. } => Some(place),
            _ => None,
        });
        let outputs = tree
            .all::<ast::Asm>()
            .iter()
            .flat_map(|asm| &tree[asm.outputs])
            .map(|output| output.expr);
        for place in assigned.chain(outputs) {
            if let ExprKind::Local(local) = tree[place].kind {
                self.variable(local).origin = Origin::Various;
            }
        }
    }
}
