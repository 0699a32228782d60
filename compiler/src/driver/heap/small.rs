//! Small blocks, which the optimiser takes and gives back by the million.
//!
//! Each thread has a list of free blocks for each size, and cuts new ones from a slab. A list that grows
//! long goes to a depot, so what one thread frees serves another. No block returns to the system.

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

const GRAIN: usize = 16;
const CLASSES: usize = 64;
const SLAB: usize = 32 << 10;
const LONG_LIST: usize = 256;

/// The start of a free block. The second link joins the lists in a depot.
struct Free {
    next: *mut Free,
    next_list: *mut Free,
}

struct Depot(*mut Free);

// SAFETY: whoever holds the lock owns the blocks.
unsafe impl Send for Depot {}

static DEPOTS: [Mutex<Depot>; CLASSES] = [const { Mutex::new(Depot(null_mut())) }; CLASSES];

struct Cache {
    /// The first block of each list, and its length.
    lists: [Cell<(*mut Free, usize)>; CLASSES],
    /// What is left of the slab.
    rest: Cell<(*mut u8, usize)>,
}

thread_local! {
    static CACHE: Cache = const {
        Cache { lists: [const { Cell::new((null_mut(), 0)) }; CLASSES], rest: Cell::new((null_mut(), 0)) }
    };
}

/// A size of block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Class(usize);

impl Class {
    #[inline]
    pub(super) fn of(layout: Layout) -> Option<Self> {
        let index = layout.size().wrapping_sub(1) / GRAIN;
        (index < CLASSES && layout.align() <= GRAIN).then_some(Self(index))
    }

    /// `new_slab` gives memory that is never freed.
    #[inline]
    pub(super) fn take(self, new_slab: fn(Layout) -> *mut u8) -> *mut u8 {
        CACHE.with(|cache| {
            let (block, length) = cache.lists[self.0].get();
            if block.is_null() {
                return self.refill(cache, new_slab);
            }
            // SAFETY: a block on a list starts with its links.
            cache.lists[self.0].set((unsafe { (*block).next }, length - 1));
            block.cast()
        })
    }

    #[inline(never)]
    fn refill(self, cache: &Cache, new_slab: fn(Layout) -> *mut u8) -> *mut u8 {
        let (size, (mut start, mut left)) = ((self.0 + 1) * GRAIN, cache.rest.get());
        let mut depot = DEPOTS[self.0].lock().unwrap_or_else(PoisonError::into_inner);
        if let list = depot.0
            && !list.is_null()
        {
            // SAFETY: as in `take`.
            let Free { next, next_list } = unsafe { list.read() };
            depot.0 = next_list;
            cache.lists[self.0].set((next, LONG_LIST - 1));
            return list.cast();
        }
        drop(depot);
        if left < size {
            (start, left) = (new_slab(Layout::new::<[u128; SLAB / GRAIN]>()), SLAB);
        }
        cache.rest.set((start.wrapping_add(size), left - size));
        start
    }

    /// # Safety
    ///
    /// `block` was taken for this class, and is no longer in use.
    #[inline]
    pub(super) unsafe fn give(self, block: *mut u8) {
        CACHE.with(|cache| {
            let (block, (mut next, mut length)) = (block.cast::<Free>(), cache.lists[self.0].get());
            if length == LONG_LIST {
                let mut depot = DEPOTS[self.0].lock().unwrap_or_else(PoisonError::into_inner);
                // SAFETY: as in `take`.
                unsafe { (*next).next_list = std::mem::replace(&mut depot.0, next) };
                (next, length) = (null_mut(), 0);
            }
            // SAFETY: each block has the room and the alignment for its links.
            unsafe { block.write(Free { next, next_list: null_mut() }) };
            cache.lists[self.0].set((block, length + 1));
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_that_one_thread_frees_serve_another_and_never_overlap() {
        let class = Class::of(Layout::new::<[u8; 1000]>()).unwrap();
        let take = move || {
            let new_slab = |layout| unsafe { std::alloc::alloc(layout) };
            let mut all = Vec::from_iter((0..4 * LONG_LIST).map(|_| class.take(new_slab) as usize));
            all.sort_unstable();
            assert!(all.windows(2).all(|it| it[0] % GRAIN == 0 && it[0] + 1000 <= it[1]));
            all
        };
        let first = take();
        first.iter().for_each(|&block| unsafe { class.give(block as *mut u8) });
        let second = std::thread::spawn(take).join().unwrap();
        assert_eq!(second.iter().filter(|it| first.contains(it)).count(), 3 * LONG_LIST);
    }
}
