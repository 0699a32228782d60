//! Absorbs the arithmetic that computes an address into the access.

use super::Simplifier;
use crate::ir::{Address, BinaryOp, Index, Inst, Operand};

impl Simplifier<'_> {
    pub(super) fn address(&self, mut address: Address) -> Address {
        const MAX_STEPS: usize = 4;
        for _ in 0..MAX_STEPS {
            address.base = self.resolve(address.base);
            match self.absorb_index(address).or_else(|| self.absorb_base(address)) {
                Some(simpler) => address = simpler,
                None => break,
            }
        }
        address
    }

    fn absorb_index(&self, address: Address) -> Option<Address> {
        let index = address.index?;
        let (value, shift) = (self.resolve(index.reg().into()), index.shift());
        let with_index = |reg, shift| Address { index: Some(Index::new(reg, shift)), ..address };
        if let Some(constant) = self.constant(self.word, value) {
            return displaced(
                Address { index: None, ..address },
                constant.checked_mul(1 << shift)?,
            );
        }
        if value != index.reg().into() {
            return Some(with_index(value.reg()?, shift));
        }
        let Inst::Binary { op, ty, lhs, rhs, .. } = self.sole_producer(value)? else { return None };
        let (lhs, constant) = (lhs.reg().filter(|_| ty == self.word)?, self.constant(ty, rhs)?);
        match op {
            BinaryOp::Add => displaced(with_index(lhs, shift), constant.checked_mul(1 << shift)?),
            BinaryOp::Shl if (0..=i64::from(Index::MAX_SHIFT - shift)).contains(&constant) => {
                Some(with_index(lhs, shift + constant as u32))
            }
            _ => None,
        }
    }

    fn absorb_base(&self, address: Address) -> Option<Address> {
        let base = address.base.reg()?;
        let inner = match self.producer(address.base) {
            Some(Inst::AddressOf { address, .. }) => address,
            Some(Inst::Binary { op: BinaryOp::Add, ty, lhs, rhs, .. }) if ty == self.word => {
                match (self.constant(ty, rhs), lhs.reg(), rhs.reg()) {
                    (Some(constant), ..) => displaced(lhs.into(), constant)?,
                    (_, _, Some(index)) => {
                        Address { index: Some(Index::new(index, 0)), ..lhs.into() }
                    }
                    (_, Some(index), _) => {
                        Address { index: Some(Index::new(index, 0)), ..rhs.into() }
                    }
                    _ => return None,
                }
            }
            // `*p++` can go through the new `p`, so that the old one needs no register.
            _ => match self.history.update_since_copy(self.function, base)? {
                Inst::Binary { op: BinaryOp::Add, ty, dst, lhs, rhs } if lhs == dst.into() => {
                    displaced(lhs.into(), self.constant(ty, rhs)?.checked_neg()?)?
                }
                _ => return None,
            },
        };
        // Two registers in the place of one are worth it only if that one is then not computed.
        let count = self.counts.of(base);
        if inner.index.is_some() && (address.index.is_some() || count.uses > 1 || count.defs > 1) {
            return None;
        }
        displaced(Address { index: inner.index.or(address.index), ..inner }, address.offset.into())
    }

    /// Skips an extension of which the store would keep nothing.
    pub(super) fn store(&self, mut inst: Inst) -> Inst {
        if let Inst::Store { stored, src, .. } = &mut inst
            && stored.size() < 4
            && let Some(narrow) = self.low_bits(*src, 8 * stored.size())
        {
            *src = narrow;
        }
        inst
    }

    /// An earlier value with the same lowest `bits` as `operand`.
    pub(super) fn low_bits(&self, operand: Operand, bits: u32) -> Option<Operand> {
        let mask = (1 << bits) - 1;
        match self.sole_producer(operand)? {
            Inst::Convert { op, src, .. } => {
                op.extended_bits().filter(|&kept| kept >= bits).map(|_| src)
            }
            Inst::Binary { op: BinaryOp::And, ty, lhs, rhs, .. } => {
                (self.constant(ty, rhs)? & mask == mask).then_some(lhs)
            }
            _ => None,
        }
    }
}

fn displaced(address: Address, bytes: i64) -> Option<Address> {
    let offset = bytes.checked_add(address.offset.into())?;
    (offset.unsigned_abs() < Address::MAX_OFFSET)
        .then_some(Address { offset: offset as i32, ..address })
}
