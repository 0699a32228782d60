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

    /// Writes the code into new pages, and makes them executable.
    pub(super) fn fill(&mut self, code: &[u8]) -> io::Result<()> {
        assert!(code.len() <= self.len(), "an assembler's extent is an upper bound");
        self.code.end = self.code.start + code.len();
        // SAFETY: new pages are writable.
        unsafe { self.bytes() }.copy_from_slice(code);
        self.publish(core::slice::from_ref(&(0..code.len())))
    }

    /// Lets `edit` change the code within the ranges `changed`.
    pub(super) fn change<T>(
        &mut self,
        changed: &[Range<usize>],
        edit: impl FnOnce(&mut [u8]) -> T,
    ) -> io::Result<T> {
        self.protect(Protection::READ_WRITE)?;
        // SAFETY: the pages have just been made writable.
        let outcome = edit(unsafe { self.bytes() });
        self.publish(changed).map(|()| outcome)
    }

    /// # Safety
    ///
    /// The pages are writable.
    unsafe fn bytes(&mut self) -> &mut [u8] {
        let start = self.allocation.as_mut_ptr::<u8>().wrapping_add(self.code.start);
        // SAFETY: `code` lies within the allocation, to which no other reference exists.
        unsafe { core::slice::from_raw_parts_mut(start, self.code.len()) }
    }

    /// Makes the pages executable, and every processor see what has changed.
    fn publish(&mut self, changed: &[Range<usize>]) -> io::Result<()> {
        self.protect(Protection::READ_EXECUTE)?;
        let code = self.allocation.as_ptr::<u8>().wrapping_add(self.code.start);
        for range in changed {
            let (start, end) = (code.wrapping_add(range.start), code.wrapping_add(range.end));
            // SAFETY: the range is readable, and clearing a cache changes no byte.
            if !unsafe { clear_cache::clear_cache(start, end) } {
                return Err(io::Error::last_os_error());
            }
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

    fn protect(&mut self, protection: Protection) -> io::Result<()> {
        let (start, length) = (self.allocation.as_ptr::<u8>(), self.allocation.len());
        // SAFETY: the pages are this value's alone. Whoever runs them has promised not to meanwhile.
        Ok(unsafe { region::protect(start, length, protection) }?)
    }
}
