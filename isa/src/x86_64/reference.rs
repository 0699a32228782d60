//! Fills in the fields that stand for labels, symbols and addresses, once the layout is known.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::Layout;
use crate::{Address, ErrorKind, Label, Symbol};

/// `jmp [rip]`: with the eight bytes after it, a jump that reaches anywhere and changes nothing.
pub(crate) const VENEER: [u8; 6] = [0xFF, 0x25, 0, 0, 0, 0];
pub(super) const VENEER_LEN: usize = VENEER.len() + size_of::<u64>();

/// What a field stands for. It has 32 bits unless said otherwise, and addends count from its start.
#[derive(Clone, Copy)]
pub(super) enum Reference {
    Label {
        target: Label,
        addend: i64,
    },
    /// The 8 bits that end a branch.
    Short(Label),
    /// The 32 bits that end a branch.
    Address(Address),
    Difference {
        to: Label,
        from: Label,
    },
    /// The 64 bits of the label's address.
    Absolute(Label),
    /// It is left to a relocation.
    Symbol {
        symbol: Symbol,
        addend: i64,
    },
}

/// Finished code whose fields are still empty.
pub(super) struct Filler<'a> {
    pub output: &'a mut Vec<u8>,
    pub layout: Layout<'a>,
    pub base: Option<u64>,
    /// The offset of the veneer for each address that has one.
    pub veneers: BTreeMap<Address, u32>,
}

impl Filler<'_> {
    pub(super) fn fill(&mut self, field: u32, reference: Reference) -> Result<(), ErrorKind> {
        let start = i64::from(field);
        let value = match reference {
            Reference::Label { target, addend } => {
                (self.offset(target)? - start).saturating_add(addend)
            }
            Reference::Short(target) => {
                let distance = i8::try_from(self.offset(target)? - (start + 1));
                return self.put(field, distance.or(Err(ErrorKind::JumpOutOfRange))?.to_le_bytes());
            }
            Reference::Address(target) => self.distance_to(target, start + 4),
            Reference::Difference { to, from } => self.offset(to)? - self.offset(from)?,
            Reference::Absolute(target) => {
                let base = self.base.ok_or(ErrorKind::MissingBase)?;
                let address = base.checked_add_signed(self.offset(target)?);
                return self
                    .put(field, address.ok_or(ErrorKind::DisplacementOutOfRange)?.to_le_bytes());
            }
            Reference::Symbol { .. } => return Ok(()),
        };
        let value = i32::try_from(value).or(Err(ErrorKind::DisplacementOutOfRange))?;
        self.put(field, value.to_le_bytes())
    }

    fn offset(&self, label: Label) -> Result<i64, ErrorKind> {
        self.layout.offset(label).map(i64::from).ok_or_else(|| self.layout.owner.fault(label))
    }

    /// From the offset `end` to `target` if 32 bits are known to reach it, or else to a veneer.
    fn distance_to(&mut self, target: Address, end: i64) -> i64 {
        let from = self.base.map(|base| base.wrapping_add_signed(end));
        let direct = from.map(|from| target.0.wrapping_sub(from).cast_signed());
        direct.filter(|&distance| i32::try_from(distance).is_ok()).unwrap_or_else(|| {
            let veneer = self.veneers.entry(target).or_insert_with(|| {
                let offset = self.output.len() as u32;
                self.output.extend(VENEER.into_iter().chain(target.0.to_le_bytes()));
                offset
            });
            i64::from(*veneer) - end
        })
    }

    fn put<const N: usize>(&mut self, field: u32, bytes: [u8; N]) -> Result<(), ErrorKind> {
        let place = self.output.get_mut(field as usize..).and_then(|rest| rest.first_chunk_mut());
        *place.ok_or(ErrorKind::DisplacementOutOfRange)? = bytes;
        Ok(())
    }
}
