//! Puts the C library's heap on huge pages.
//!
//! A compile touches its memory once, so much of a short one goes to page faults. One fault for a
//! huge page costs about as much as thirty for small ones, and stands in for five hundred. Where
//! the kernel has no huge page to give, it uses small ones as usual.

use std::ffi::c_int;

const HUGE_PAGE: usize = 2 << 20;

/// More than the heap has to spare at the start, so that allocating this much makes it grow.
const INITIAL_HEAP: usize = 256 << 10;

/// The address space that the heap takes at once. Only the pages that are touched use memory.
const RESERVE: usize = 256 << 20;

/// Blocks from this size on get a mapping of their own, which can grow without being copied.
const LARGE_BLOCK: usize = 4 << 20;

/// Arranges for the main thread's next allocations to start at a huge page.
pub(super) fn use_huge_pages() {
    // SAFETY: the filler is never read, written or freed, and the other calls only give advice.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, RESERVE as c_int);
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BLOCK as c_int);
        // The allocator writes just past each block, and a touched page cannot become a huge one.
        // So the filler is stretched up to the first huge page only after the advice is given.
        let filler = libc::malloc(INITIAL_HEAP);
        let first_page = (filler.addr() + 2 * INITIAL_HEAP).next_multiple_of(HUGE_PAGE);
        libc::madvise(filler.with_addr(first_page), RESERVE, libc::MADV_HUGEPAGE);
        std::hint::black_box(libc::realloc(filler, first_page - filler.addr()));
    }
}
