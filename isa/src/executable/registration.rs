//! Makes frames known to the process's unwinder, which serves panics, C++ exceptions and backtraces.

#![allow(unsafe_code)]

use alloc::vec::Vec;

unsafe extern "C" {
    fn __register_frame(record: *const u64);
    fn __deregister_frame(record: *const u64);
    fn _Unwind_FindEnclosingFunction(address: *const u8) -> *const u8;
}

/// An `.eh_frame`, which the unwinder reads until this is dropped.
pub(super) struct Registration {
    table: Vec<u64>,
    /// The indices of the FDEs that the unwinder was given.
    records: Vec<usize>,
}

impl Registration {
    /// Each of `frames` comes from [`Frame::eh_frame`](crate::unwind::Frame::eh_frame).
    pub(super) fn new(frames: &[Vec<u8>]) -> Self {
        let (mut table, mut records) = (Vec::new(), Vec::new());
        for frame in frames {
            let cie = table.len();
            // What remains after the two records is the zero that ends them.
            table.extend(frame.as_chunks().0.iter().map(|&it| u64::from_ne_bytes(it)));
            records.push(cie + (table[cie] as u32 as usize).div_ceil(size_of::<u64>()));
        }
        table.push(0);
        // libgcc reads on to the table's end. LLVM's libunwind, as on musl and macOS, reads one FDE.
        if cfg!(target_env = "gnu") {
            records.truncate(1);
        }
        for &record in &records {
            // SAFETY: the table is well formed, and neither moves nor changes while it is registered.
            unsafe { __register_frame(table.as_ptr().wrapping_add(record)) };
        }
        Self { table, records }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.records.is_empty()
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        for &record in &self.records {
            // SAFETY: `new` has registered this pointer.
            unsafe { __deregister_frame(self.table.as_ptr().wrapping_add(record)) };
        }
    }
}

/// Before version 13, libgcc walks a list to find the table that it is to forget. A search that
/// finds nothing sorts that list, highest address first; dropping in that order is then linear.
pub(super) fn sort_by_falling_address() {
    // SAFETY: the address is only compared.
    unsafe { _Unwind_FindEnclosingFunction(core::ptr::dangling()) };
}
