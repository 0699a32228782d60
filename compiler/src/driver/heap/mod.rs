//! The C library's heap: on huge pages where there is room, and with a message when it runs out.
//!
//! A compile touches its memory once, so much of a short one goes to page faults. One fault for a
//! huge page costs about as much as thirty for small ones, and stands in for five hundred. Where
//! the kernel has no huge page to give, it uses small ones as usual.

mod small;

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_int;
use std::sync::OnceLock;

use crate::output;
use small::Class;

const HUGE_PAGE: usize = 2 << 20;

/// More than the heap has to spare at the start, so that allocating this much makes it grow.
const INITIAL_HEAP: usize = 256 << 10;

/// The address space that the heap takes at once. Only the pages that are touched use memory.
const RESERVE: usize = 256 << 20;

/// Blocks from this size on get a mapping of their own, which can grow without being copied.
const LARGE_BLOCK: usize = 4 << 20;

/// Under a limit of less than this, nothing is reserved that may not be needed.
const AMPLE: usize = 16 << 30;

/// The system's allocator, with [`small`] blocks apart. Its failure is an error of the command rather
/// than an abort.
pub struct Heap;

// SAFETY: a block's layout says whose it is, and it goes back there.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let from_system = |layout| granted(unsafe { System.alloc(layout) });
        Class::of(layout).map_or_else(|| from_system(layout), |class| class.take(from_system))
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if Class::of(layout).is_none() {
            return granted(unsafe { System.alloc_zeroed(layout) });
        }
        let block = unsafe { self.alloc(layout) };
        unsafe { block.write_bytes(0, layout.size()) };
        block
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let resized = unsafe { Layout::from_size_align_unchecked(size, layout.align()) };
        match (Class::of(layout), Class::of(resized)) {
            (None, None) => granted(unsafe { System.realloc(block, layout, size) }),
            (old, new) if old == new => block,
            _ => unsafe {
                let moved = self.alloc(resized);
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
                moved
            },
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match Class::of(layout) {
            Some(class) => unsafe { class.give(block) },
            None => unsafe { System.dealloc(block, layout) },
        }
    }
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        output::give_up("rcc: error: out of memory\n");
    }
    block
}

/// The limit on the address space or on the data of the process, if it calls for thrift.
pub(super) fn tight_limit() -> Option<usize> {
    static LIMIT: OnceLock<Option<usize>> = OnceLock::new();
    let limit_on = |resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: the call only fills in `limit`.
        unsafe { libc::getrlimit(resource, &raw mut limit) };
        limit.rlim_cur as usize
    };
    let least = || limit_on(libc::RLIMIT_AS).min(limit_on(libc::RLIMIT_DATA));
    *LIMIT.get_or_init(|| Some(least()).filter(|&limit| limit < AMPLE))
}

pub(super) fn prepare() {
    if tight_limit().is_none() {
        return use_huge_pages();
    }
    // SAFETY: this is only advice. Each thread's own arena would reserve 64 MiB.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, 1) };
}

/// Arranges for the main thread's next allocations to start at a huge page.
fn use_huge_pages() {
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
