//! The functions of strings, where a string is constant.

use super::Site;
use crate::analysis::{read_contents, symbol_of};
use crate::ir::{Data, Library, SymbolId, Type, max_block};
use crate::ssa::{Op, Value};

/// The most bytes of a constant that are read for one call.
const MAX_READ: u64 = 4096;

impl Site<'_, '_> {
    /// The constant object that `pointer` points into, and the offset there.
    pub(super) fn constant(&self, pointer: Value) -> Option<(SymbolId, &Data, u64)> {
        let (mut base, mut offset) = self.b.base_and_offset(pointer);
        while let Op::Extent(_) = self.b[base].op {
            let (inner, more) = self.b.base_and_offset(self.b[base].args[0]);
            (base, offset) = (inner, offset.checked_add(more)?);
        }
        let symbol = symbol_of(self.b, base)?;
        Some((symbol, self.b.cx.of(symbol)?.contents.as_deref()?, offset.try_into().ok()?))
    }

    pub(super) fn bytes(&self, pointer: Value, size: u64) -> Option<Vec<u8>> {
        let (_, data, offset) = self.constant(pointer).filter(|_| size <= MAX_READ)?;
        let mut bytes = vec![0; size as usize];
        read_contents(data, offset as i64, &mut bytes).map(|()| bytes)
    }

    /// The characters of a string before its zero, or the first `most` of them.
    fn prefix(&self, pointer: Value, most: u64) -> Option<Vec<u8>> {
        let (_, data, offset) = self.constant(pointer)?;
        let end = data.next_reference(offset).map_or(data.size, |it| it.offset);
        let size = end.checked_sub(offset)?.min(most).min(MAX_READ);
        let mut bytes = self.bytes(pointer, size)?;
        let length = memchr::memchr(0, &bytes).or((size == most).then_some(bytes.len()))?;
        bytes.truncate(length);
        Some(bytes)
    }

    pub(super) fn string(&self, pointer: Value) -> Option<Vec<u8>> {
        self.prefix(pointer, u64::MAX)
    }

    pub(super) fn length(&mut self, text: Value, most: u64) -> Option<Value> {
        let length = self.prefix(text, most)?.len();
        Some(self.word(length as u64))
    }

    pub(super) fn compare_strings(&mut self, a: Value, b: Value, most: u64) -> Option<Value> {
        match (self.prefix(a, most), self.prefix(b, most)) {
            _ if most == 0 => Some(Value::ZERO),
            (Some(a), Some(b)) => Some(self.b.constant(Type::I32, a.cmp(&b) as i64)),
            (Some(text), _) | (_, Some(text)) if text.is_empty() => Some(self.compare_bytes(a, b)),
            _ => (most == 1).then(|| self.compare_bytes(a, b)),
        }
    }

    pub(super) fn find_in_string(
        &mut self,
        text: Value,
        byte: Value,
        find: fn(u8, &[u8]) -> Option<usize>,
    ) -> Option<Value> {
        let (byte, mut bytes) = (self.b.bits(byte)? as u8, self.string(text)?);
        bytes.push(0);
        Some(self.found(text, find(byte, &bytes)))
    }

    /// The functions that look in `text` for another string, or for its characters.
    pub(super) fn search(&mut self, function: Library, text: Value, other: Value) -> Option<Value> {
        let (bytes, other) = (self.string(text)?, self.string(other)?);
        let stops = |byte: &u8| other.contains(byte) != (function == Library::Strspn);
        Some(match function {
            Library::Strstr => self.found(text, memchr::memmem::find(&bytes, &other)),
            Library::Strpbrk => self.found(text, bytes.iter().position(stops)),
            _ => self.word(bytes.iter().position(stops).unwrap_or(bytes.len()) as u64),
        })
    }

    /// Copies a constant string, and gives its length.
    pub(super) fn copy_string(&mut self, to: Value, from: Value) -> Option<u64> {
        let length = self.string(from)?.len() as u64;
        let size = self.word(length + 1);
        self.call(Library::Memcpy, &[to, from, size]).map(|_| length)
    }

    /// `strncpy`.
    pub(super) fn copy_padded(&mut self, to: Value, from: Value, size: Value) -> Option<Value> {
        let most = max_block(&self.b.shell.settings);
        let size = self.size(size).filter(|&size| size <= most.into())?;
        let length = self.prefix(from, size)?.len() as u64;
        let [copied, cleared] = [length, size - length].map(|bytes| self.word(bytes));
        let rest = self.after(to, length);
        self.block(Library::Memset, rest, Value::ZERO, cleared)?;
        self.block(Library::Memcpy, to, from, copied)
    }
}
