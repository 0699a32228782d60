//! The pages of one piece of code, which are either writable or executable.

#![allow(unsafe_code)]

use core::ops::Range;
use std::io;

use region::{Allocation, Protection};

use crate::Address;

pub(super) struct Pages {
    allocation: Allocation,
    /// Where the code lies in the allocation. Before `fill`, it is the room for it.
    code: Range<usize>,
}

// SAFETY: the allocation belongs to no thread, and only `&mut self` reads or changes its bytes.
unsafe impl Send for Pages {}
// SAFETY: `&self` gives numbers only.
unsafe impl Sync for Pages {}

impl Pages {
    /// Writable room for `size` bytes at a multiple of `alignment`.
    pub(super) fn new(size: usize, alignment: usize) -> io::Result<Self> {
        let slack = alignment.saturating_sub(region::page::size());
        let allocation = region::alloc((size + slack).max(1), Protection::READ_WRITE)?;
        let address = allocation.as_ptr::<u8>().expose_provenance();
        let start = address.next_multiple_of(alignment.max(1)) - address;
        Ok(Self { allocation, code: start..start + size })
    }

    pub(super) fn address(&self) -> Address {
        self.allocation.as_ptr::<u8>().wrapping_add(self.code.start).into()
    }

    pub(super) fn len(&self) -> usize {
        self.code.len()
    }

    pub(super) fn code(&mut self) -> &[u8] {
        // SAFETY: `code` lies within the allocation, which is always readable.
        unsafe { core::slice::from_raw_parts(self.at(0), self.len()) }
    }

    /// Writes the code into new pages, and makes them executable.
    pub(super) fn fill(&mut self, code: &[u8]) -> io::Result<()> {
        assert!(code.len() <= self.len(), "an assembler's extent is an upper bound");
        self.code.end = self.code.start + code.len();
        let (start, length) = (self.allocation.as_ptr::<u8>(), self.allocation.len());
        // SAFETY: new pages are writable and this value's alone, and the code fits.
        unsafe {
            self.at(0).copy_from_nonoverlapping(code.as_ptr(), code.len());
            region::protect(start, length, Protection::READ_EXECUTE)?;
        }
        self.publish(0, code.len())
    }

    /// Overwrites a part of the code. Only its pages change their protection, which takes time for each.
    pub(super) fn write(&mut self, offset: usize, bytes: &[u8]) -> io::Result<()> {
        assert!(offset + bytes.len() <= self.len(), "the caller has checked the range");
        if bytes.is_empty() {
            return Ok(());
        }
        let start = self.at(offset);
        // SAFETY: the pages are this value's alone, and whoever runs them has promised not to meanwhile.
        unsafe {
            region::protect(start, bytes.len(), Protection::READ_WRITE)?;
            start.copy_from(bytes.as_ptr(), bytes.len());
            region::protect(start, bytes.len(), Protection::READ_EXECUTE)?;
        }
        self.publish(offset, bytes.len())
    }

    fn at(&mut self, offset: usize) -> *mut u8 {
        self.allocation.as_mut_ptr::<u8>().wrapping_add(self.code.start + offset)
    }

    /// Makes every processor see the bytes that have changed.
    fn publish(&mut self, offset: usize, count: usize) -> io::Result<()> {
        let (start, end) = (self.at(offset).cast_const(), self.at(offset + count).cast_const());
        // SAFETY: the range is readable, and clearing a cache changes no byte.
        if !unsafe { clear_cache::clear_cache(start, end) } {
            return Err(io::Error::last_os_error());
        }
        // Clearing the caches leaves what other cores have already fetched.
        #[cfg(all(target_arch = "aarch64", target_os = "linux"))]
        {
            use rustix::thread::{MembarrierCommand, membarrier};
            membarrier(MembarrierCommand::RegisterPrivateExpeditedSyncCore)?;
            membarrier(MembarrierCommand::PrivateExpeditedSyncCore)?;
        }
        Ok(())
    }
}
