//! Names for places: labels inside the code being assembled, and symbols and addresses outside it.

use core::sync::atomic::{AtomicU32, Ordering};

use crate::ErrorKind;

/// Stands for the offset of a label that is not bound.
pub(crate) const UNBOUND: u32 = u32::MAX;

/// The index of every label past the end of a run.
const PAST_THE_END: u32 = u32::MAX;

/// One piece of code, from an assembler's creation or emptying to its next emptying. The numbers
/// are counted through the whole process, and repeat after some 2³¹ pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Owner(u32);

impl Default for Owner {
    /// An owner that no label has yet.
    fn default() -> Self {
        Owners::default().take()
    }
}

/// The owners that one assembler has set aside. An atomic addition waits for all earlier stores,
/// so one that is used again and again takes more at a time.
#[derive(Debug, Default)]
pub(crate) struct Owners {
    next: u32,
    end: u32,
    taken: u32,
}

impl Owners {
    #[inline]
    pub(crate) fn take(&mut self) -> Owner {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        if self.next == self.end {
            self.taken = (2 * self.taken).clamp(1, 256);
            self.next = NEXT.fetch_add(self.taken, Ordering::Relaxed);
            self.end = self.next.wrapping_add(self.taken);
        }
        let owner = Owner(self.next);
        self.next = self.next.wrapping_add(1);
        owner
    }
}

impl Owner {
    #[inline]
    pub(crate) fn label(self, index: u32) -> Label {
        Label { index, owner: self }
    }

    #[inline]
    pub(crate) fn labels(self, first: u32, count: u32) -> Labels {
        Labels { first: self.label(first), count }
    }

    /// The label's index. That of a foreign label lies beyond every table, so the check of the
    /// bounds is the check of the owner too.
    #[inline]
    pub(crate) fn index(self, label: Label) -> usize {
        let index = u64::from(label.owner.0 ^ self.0) << 32 | u64::from(label.index);
        usize::try_from(index).unwrap_or(usize::MAX)
    }

    /// Why `label` has no offset.
    #[cold]
    pub(crate) fn fault(self, label: Label) -> ErrorKind {
        if label.owner == self || label.index == PAST_THE_END {
            ErrorKind::UnboundLabel
        } else {
            ErrorKind::InvalidLabel
        }
    }
}

/// A place in the code, which may be used before it is bound. Using it in another assembler, or
/// in the next piece of code of the same one, is [`ErrorKind::InvalidLabel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub(crate) index: u32,
    pub(crate) owner: Owner,
}

impl Label {
    /// Fills a field that holds no label.
    pub(crate) const NONE: Self = Self { index: PAST_THE_END, owner: Owner(0) };
}

/// A run of labels made at once, such as one for each basic block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Labels {
    first: Label,
    count: u32,
}

impl Default for Labels {
    fn default() -> Self {
        Self { first: Label::NONE, count: 0 }
    }
}

impl Labels {
    /// The label at `index`. Using one past the end of the run is an error at `finish`.
    #[inline]
    pub fn get(self, index: u32) -> Label {
        let index = if index < self.count { self.first.index + index } else { PAST_THE_END };
        Label { index, ..self.first }
    }
}

/// An absolute address, as the target of a call or a jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub u64);

impl From<u64> for Address {
    fn from(address: u64) -> Self {
        Self(address)
    }
}

impl<T> From<*const T> for Address {
    fn from(pointer: *const T) -> Self {
        Self(pointer.expose_provenance() as u64)
    }
}

/// Something outside the code. Both fields are the caller's and come back in a [`Relocation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    /// Which symbol is meant.
    pub id: u32,
    /// How to relocate it, for example an ELF relocation type.
    pub kind: u8,
}

/// A field that the linker or loader must fill in. It holds zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Relocation {
    /// Where the field starts in the finished code.
    pub offset: u32,
    /// What it refers to.
    pub symbol: Symbol,
    /// ELF's addend: for a PC-relative field it allows for the rest of the instruction.
    pub addend: i64,
}
