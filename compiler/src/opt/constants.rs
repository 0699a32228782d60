//! The contents of small read-only objects, from which a load at a known offset is a constant.

use rustc_hash::FxHashMap;

use crate::ir::{Address, Data, Stored, SymbolId};
use crate::target::Endian;

#[derive(Default)]
pub(super) struct Constants {
    objects: FxHashMap<SymbolId, Box<[u8]>>,
}

impl Constants {
    pub(super) fn offer(&mut self, symbol: SymbolId, data: &Data) {
        if !data.is_settled || !data.references.is_empty() {
            return;
        }
        let mut bytes = vec![0; data.size as usize];
        for (offset, chunk) in &data.chunks {
            bytes[*offset as usize..][..chunk.len()].copy_from_slice(chunk);
        }
        self.objects.insert(symbol, bytes.into());
    }

    /// The bits that a load gives, if they are known and fit in an operand.
    #[inline]
    pub(super) fn read(&self, stored: Stored, address: Address, endian: Endian) -> Option<i64> {
        let object =
            self.objects.get(&address.base.symbol().filter(|_| address.index.is_none())?)?;
        let size = Some(stored.size() as usize).filter(|&size| size <= 8)?;
        let bytes = object.get(usize::try_from(address.offset).ok()?..)?.get(..size)?.iter();
        let append = |bits: i64, &byte: &u8| bits << 8 | i64::from(byte);
        let bits =
            if endian == Endian::Little { bytes.rfold(0, append) } else { bytes.fold(0, append) };
        Some(match stored {
            Stored::S8 => (bits as i8).into(),
            Stored::S16 => (bits as i16).into(),
            _ => bits,
        })
    }
}
