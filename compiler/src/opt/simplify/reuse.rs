//! Finds an earlier instruction that already has the value that a new one would compute or load.
//!
//! Nothing is reused across a call: keeping a value through one costs more than recomputing it.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::history::History;
use crate::ir::{Access, Address, Function, Inst, Operand, Reg, Stored, Type, Value};

const TABLE_SIZE: usize = 512;
/// A load is not reused past more stores than this.
const MAX_STORES: usize = 12;

pub(super) struct Available {
    /// The index of the last instruction with each hash. A stale entry just fails to match.
    table: Box<[u32; TABLE_SIZE]>,
    /// The index after the last instruction that may have changed any memory.
    barrier: usize,
    /// The indices of the stores since then.
    stores: Vec<usize>,
}

impl Default for Available {
    fn default() -> Self {
        Self { table: Box::new([0; TABLE_SIZE]), barrier: 0, stores: Vec::new() }
    }
}

impl Available {
    pub(super) fn begin(&mut self) {
        self.table.fill(u32::MAX);
        self.barrier = 0;
        self.stores.clear();
    }

    /// Notes that `inst` is about to get this index.
    #[inline]
    pub(super) fn record(&mut self, index: usize, inst: &Inst) {
        if let Some(bucket) = bucket(inst) {
            self.table[bucket] = index as u32;
        }
        match inst {
            Inst::Store { access: Access::Plain, .. } => self.stores.push(index),
            Inst::Copy { .. } | Inst::Branch { .. } | Inst::Jump(_) | Inst::Return(_) => {}
            Inst::Switch { .. } | Inst::Line(_) | Inst::Cold | Inst::Prefetch { .. } => {}
            _ if inst.is_pure() => {}
            _ => {
                self.barrier = index + 1;
                self.stores.clear();
            }
        }
    }

    /// An instruction that takes the result of `inst` from where it already is.
    pub(super) fn find(&self, function: &Function, history: &History, inst: &Inst) -> Option<Inst> {
        let dst = inst.dst()?;
        let index = self.table[bucket(inst)?] as usize;
        let earlier = function
            .insts
            .get(index)
            .filter(|_| index >= self.barrier && history.has_run(index))?;
        let replacement = match (*earlier, *inst) {
            (
                Inst::Store { stored: was, src, address: at, .. },
                Inst::Load { stored, address, .. },
            ) => {
                let is_same =
                    at == address && was.size() == stored.size() && was.ty() == stored.ty();
                (is_same && history.is_unchanged(src, index)).then(|| reloaded(stored, dst, src))?
            }
            _ => {
                let holder =
                    earlier.dst().filter(|&holder| history.definition(holder) == Some(index))?;
                let ty = function.regs[dst.index()];
                let is_same = without_dst(*earlier) == without_dst(*inst)
                    && function.regs[holder.index()] == ty;
                is_same.then_some(Inst::Copy { ty, dst, src: holder.into() })?
            }
        };
        let mut is_current = true;
        function.for_each_input(inst, |operand| is_current &= history.is_unchanged(operand, index));
        if let Inst::Load { stored, address, .. } = *inst {
            let since = &self.stores[self.stores.partition_point(|&store| store <= index)..];
            is_current &= since.len() <= MAX_STORES
                && since.iter().all(|&store| !may_overlap(&function.insts[store], stored, address));
        }
        is_current.then_some(replacement)
    }
}

#[inline]
fn bucket(inst: &Inst) -> Option<usize> {
    let hash = match *inst {
        Inst::Load { access: Access::Plain, address, .. }
        | Inst::Store { access: Access::Plain, address, .. } => FxBuildHasher.hash_one(address),
        Inst::Binary { op, lhs, rhs, .. } => FxBuildHasher.hash_one((op as u8, lhs, rhs)),
        Inst::Unary { op, src, .. } => FxBuildHasher.hash_one((op as u8, src)),
        Inst::Convert { op, src, .. } => FxBuildHasher.hash_one((src, op as u8)),
        Inst::Machine { op, immediate, operands, .. } if op.is_pure() => {
            FxBuildHasher.hash_one((op, immediate, operands))
        }
        Inst::AddressOf { address, .. } => FxBuildHasher.hash_one((1_u8, address)),
        Inst::SymbolAddress { symbol, .. } => FxBuildHasher.hash_one(symbol),
        _ => return None,
    };
    Some(hash as usize % TABLE_SIZE)
}

fn without_dst(mut inst: Inst) -> Inst {
    if let Some(dst) = inst.dst_mut() {
        *dst = Reg(0);
    }
    inst
}

/// What a load gives from memory in which `src` was stored.
fn reloaded(stored: Stored, dst: Reg, src: Operand) -> Inst {
    match stored.extension() {
        Some(op) => Inst::Convert { op, from: Type::I32, to: Type::I32, dst, src },
        None => Inst::Copy { ty: stored.ty(), dst, src },
    }
}

/// The registers of `address` must have had their present values when `store` ran.
fn may_overlap(store: &Inst, stored: Stored, address: Address) -> bool {
    let Inst::Store { stored: written, address: target, .. } = *store else { return true };
    if (target.base, target.index) == (address.base, address.index) {
        let distance = i64::from(target.offset) - i64::from(address.offset);
        return -i64::from(written.size()) < distance && distance < stored.size().into();
    }
    // Two symbols may be aliases of one object, but a slot has no other name.
    match (target.base.value(), address.base.value()) {
        (Value::Slot(a), Value::Slot(b)) => a == b,
        (Value::Slot(_), Value::Symbol(_)) | (Value::Symbol(_), Value::Slot(_)) => false,
        _ => true,
    }
}
