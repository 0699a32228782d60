//! Makes a frame known to the process's unwinder, which serves panics, C++ exceptions and backtraces.

#![allow(unsafe_code)]

use alloc::vec::Vec;

unsafe extern "C" {
    fn __register_frame(record: *const u64);
    fn __deregister_frame(record: *const u64);
}

/// An `.eh_frame` with one FDE, which the unwinder reads until this is dropped.
pub(super) struct Registration {
    table: Vec<u64>,
    /// The index of the FDE. libgcc reads from there to the table's end, and LLVM's libunwind reads
    /// one record, so that pointer suits both.
    fde: usize,
}

impl Registration {
    /// `bytes` come from [`Frame::eh_frame`](crate::unwind::Frame::eh_frame).
    pub(super) fn new(bytes: &[u8]) -> Self {
        // What remains after the records is the zero that ends them.
        let (records, _) = bytes.as_chunks();
        let table: Vec<_> = records.iter().map(|&it| u64::from_ne_bytes(it)).chain([0]).collect();
        let cie_length = table[0] as u32 as usize + size_of::<u32>();
        let registration = Self { table, fde: cie_length / size_of::<u64>() };
        // SAFETY: the table is well formed, and neither moves nor changes while it is registered.
        unsafe { __register_frame(registration.record()) };
        registration
    }

    fn record(&self) -> *const u64 {
        self.table.as_ptr().wrapping_add(self.fde)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        // SAFETY: `new` has registered this pointer.
        unsafe { __deregister_frame(self.record()) };
    }
}
