//! Memory that holds finished code for this process to run.
//!
//! ```
//! # #[cfg(target_arch = "x86_64")] {
//! use rcc_isa::executable::ExecutableMemory;
//! use rcc_isa::x86_64::{Assembler, Mem, regs::*};
//!
//! let (mut memory, mut asm) = (ExecutableMemory::new(), Assembler::new());
//! let triple = asm.here();
//! asm.lea(RAX, Mem::at(RDI, 0).index(RDI, 2));
//! asm.ret();
//! memory.commit(&mut asm, &[])?;
//!
//! // SAFETY: the code is a function of this type, and `memory` outlives the call.
//! let triple: extern "C" fn(u64) -> u64 = unsafe { std::mem::transmute(memory.pointer(triple)?) };
//! assert_eq!(triple(14), 42);
//! # }
//! # Ok::<(), rcc_isa::executable::Error>(())
//! ```

mod pages;
mod registration;

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::fmt;
use std::io;

use self::pages::Pages;
use self::registration::Registration;
use crate::label::{Owner, UNBOUND};
use crate::pool::Extent;
use crate::unwind::Frame;
use crate::{Address, ErrorKind, Label, PatchPoint, x86_64};

/// Why code cannot be committed or changed.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The code or one of its frames has a mistake.
    Code(crate::Error),
    /// The code refers to a [`Symbol`](crate::Symbol), at this offset, and nothing here links it.
    Symbol(u32),
    /// The label was never bound, or its code is not in this memory.
    UnknownLabel,
    /// The bytes would end after the code.
    OutOfBounds,
    /// The system refuses the memory or its protection.
    System(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(error) => error.fmt(f),
            Self::Symbol(at) => {
                write!(f, "at byte {at}: a symbol needs a linker; use an `Address`")
            }
            Self::UnknownLabel => f.write_str("the label is not bound in any code of this memory"),
            Self::OutOfBounds => f.write_str("the bytes would end after the code"),
            Self::System(error) => write!(f, "cannot get executable memory: {error}"),
        }
    }
}

impl core::error::Error for Error {}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Code(error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::System(error)
    }
}

/// The assembler of x86-64 or of AArch64, as [`ExecutableMemory::commit`] takes it.
#[expect(private_bounds, reason = "no other type can be committed")]
pub trait Commit: Source {}

trait Source {
    fn room(&self) -> Extent;

    fn base(&mut self) -> &mut Option<u64>;

    /// Finishes the code, and empties the assembler whatever the outcome.
    fn drain(&mut self, code: &mut Vec<u8>) -> Result<Offsets, Error>;
}

impl Commit for x86_64::Assembler {}

impl Source for x86_64::Assembler {
    fn room(&self) -> Extent {
        self.extent()
    }

    fn base(&mut self) -> &mut Option<u64> {
        self.base_mut()
    }

    fn drain(&mut self, code: &mut Vec<u8>) -> Result<Offsets, Error> {
        let layout = self.finish(code)?;
        match layout.relocations().first() {
            Some(relocation) => Err(Error::Symbol(relocation.offset)),
            None => Ok(Offsets { owner: layout.owner, offsets: layout.offsets().collect() }),
        }
    }
}

#[cfg(feature = "aarch64")]
impl Commit for crate::aarch64::Assembler {}

#[cfg(feature = "aarch64")]
impl Source for crate::aarch64::Assembler {
    fn room(&self) -> Extent {
        self.extent()
    }

    fn base(&mut self) -> &mut Option<u64> {
        &mut self.base
    }

    fn drain(&mut self, code: &mut Vec<u8>) -> Result<Offsets, Error> {
        let outcome = self.finish(code);
        let offsets = Offsets { owner: self.owner, offsets: self.offsets().collect() };
        self.clear();
        Ok(outcome.map(|()| offsets)?)
    }
}

/// Where the labels of one piece of code lie in it.
struct Offsets {
    owner: Owner,
    offsets: Box<[u32]>,
}

impl Offsets {
    fn get(&self, label: Label) -> Option<u32> {
        self.offsets.get(self.owner.index(label)).copied().filter(|&offset| offset != UNBOUND)
    }
}

/// What one `commit` made.
struct Piece {
    /// Comes first, so that the unwinder forgets the code before its pages can serve other code.
    frames: Registration,
    pages: Pages,
    offsets: Offsets,
}

/// Holds pieces of code, each at its address until it is freed or the memory is dropped. A piece is
/// known by its labels. No page is ever writable and executable at once.
///
/// # Running the code
///
/// Only unsafe code can call a [`pointer`](Self::pointer), and it must see to these things:
///
/// - The instructions are this processor's, they keep to the type that they are called with, and
///   their frames are described truly if anything unwinds through them.
/// - No thread runs a piece, or returns to it, after it is freed.
/// - No other thread runs a piece, or reads its data, during a [`retarget`](Self::retarget) or
///   [`write`](Self::write) of that piece, as some of its pages are not executable then. A piece may be
///   changed by a function that it calls.
///
/// Other threads may run any other piece at any time, also during a [`commit`](Self::commit).
#[derive(Default)]
pub struct ExecutableMemory {
    pieces: BTreeMap<Owner, Piece>,
}

impl fmt::Debug for ExecutableMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.pieces.values().map(|piece| piece.pages.address())).finish()
    }
}

impl Drop for ExecutableMemory {
    fn drop(&mut self) {
        let mut pieces: Vec<_> = core::mem::take(&mut self.pieces).into_values().collect();
        if pieces.iter().any(|piece| !piece.frames.is_empty()) {
            registration::sort_by_falling_address();
            pieces.sort_by_key(|piece| Reverse(piece.pages.address()));
        }
    }
}

impl ExecutableMemory {
    /// A memory without code, which has no pages yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Finishes the code of `asm` into pages of its own, makes them executable, tells the unwinder
    /// of `frames`, and gives the code's address. It empties the assembler, whose own base plays no part.
    ///
    /// # Errors
    ///
    /// A mistake in the code or in a frame, or the system's refusal. The memory is then unchanged.
    pub fn commit(&mut self, asm: &mut impl Commit, frames: &[Frame]) -> Result<Address, Error> {
        let (room, mut code) = (asm.room(), Vec::new());
        let mut pages = Pages::new(room.size, room.alignment as usize)?;
        let base = pages.address();
        // Code that a later `finish` puts elsewhere must not be linked for these pages.
        let own_base = asm.base().replace(base.0);
        let offsets = asm.drain(&mut code);
        *asm.base() = own_base;
        let offsets = offsets?;
        let tables = unwind_tables(frames, base, &offsets)?;
        // The owners' numbers have gone round, and the earlier piece must not be freed for it.
        if self.pieces.contains_key(&offsets.owner) {
            return Err(crate::Error::new(ErrorKind::InvalidLabel, 0).into());
        }
        pages.fill(&code)?;
        let frames = Registration::new(&tables);
        self.pieces.insert(offsets.owner, Piece { frames, pages, offsets });
        Ok(base)
    }

    /// Where `label` lies, as the target of a call in later code.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownLabel`].
    pub fn address(&self, label: Label) -> Result<Address, Error> {
        let piece = self.pieces.get(&label.owner).ok_or(Error::UnknownLabel)?;
        let offset = piece.offsets.get(label).ok_or(Error::UnknownLabel)?;
        Ok(Address(piece.pages.address().0 + u64::from(offset)))
    }

    /// Where `label` lies, to be turned into a function pointer.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownLabel`].
    pub fn pointer(&self, label: Label) -> Result<*const u8, Error> {
        Ok(core::ptr::with_exposed_provenance(self.address(label)?.0 as usize))
    }

    /// Aims a committed jump or call at `target`, however far away.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownLabel`], or the system's refusal, after which the piece may not be run.
    pub fn retarget(&mut self, point: PatchPoint, target: Address) -> Result<(), Error> {
        let Piece { pages, offsets, .. } = self.piece(point.end)?;
        let base = pages.address();
        let patch = point.patch(pages.code(), base, |label| offsets.get(label), target);
        let patch = patch.ok_or(Error::UnknownLabel)?;
        Ok(patch.writes().try_for_each(|(at, bytes)| pages.write(at, bytes))?)
    }

    /// Overwrites committed instructions or data, from `label` on.
    ///
    /// # Errors
    ///
    /// Those of [`retarget`](Self::retarget), and [`Error::OutOfBounds`].
    pub fn write(&mut self, label: Label, bytes: &[u8]) -> Result<(), Error> {
        let Piece { pages, offsets, .. } = self.piece(label)?;
        let start = offsets.get(label).ok_or(Error::UnknownLabel)? as usize;
        if start + bytes.len() > pages.len() {
            return Err(Error::OutOfBounds);
        }
        Ok(pages.write(start, bytes)?)
    }

    /// Gives the pages of the piece that `label` belongs to back to the system.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownLabel`].
    pub fn free(&mut self, label: Label) -> Result<(), Error> {
        self.pieces.remove(&label.owner).map(drop).ok_or(Error::UnknownLabel)
    }

    fn piece(&mut self, label: Label) -> Result<&mut Piece, Error> {
        self.pieces.get_mut(&label.owner).ok_or(Error::UnknownLabel)
    }
}

/// Overlapping frames are refused, as the unwinder finds a frame by its addresses alone.
fn unwind_tables(
    frames: &[Frame],
    base: Address,
    offsets: &Offsets,
) -> Result<Vec<Vec<u8>>, crate::Error> {
    let offset = |label| offsets.get(label);
    let mut ranges = frames.iter().map(|it| it.range(offset)).collect::<Result<Vec<_>, _>>()?;
    ranges.sort_by_key(|range| range.start);
    if let Some([_, second]) =
        ranges.array_windows().find(|[first, second]| first.end > second.start)
    {
        return Err(crate::Error::new(ErrorKind::InvalidFrame, second.start));
    }
    frames.iter().map(|frame| frame.eh_frame(base, offset)).collect()
}
