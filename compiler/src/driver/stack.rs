//! Runs the compiler on a stack deep enough for the parser's nesting limit.
//!
//! A new thread would cost more than compiling a small file, and the limit on the main thread's
//! stack cannot always be raised. So the calling thread switches to a fresh mapping, of which only
//! the pages that it touches cost anything. Under a limit on the address space the mapping is smaller,
//! and running out of it is an error. `stacker` would read `/proc/self/maps` at each start, and panic
//! where memory is short, so only its switch, `psm`, is used.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};
use std::{io, ptr};

use super::heap;
use crate::output;

const FULL_SIZE: usize = 256 << 20;
/// The stack takes no more than one part in this many of a limited address space.
const PARTS: usize = 8;
/// Room for the processor's state and the handler of an overflow.
const SIGNAL_STACK_SIZE: usize = 64 << 10;
/// No less than a page on any processor.
const GUARD_SIZE: usize = 64 << 10;

thread_local! {
    /// The start of this thread's guard.
    static GUARD: Cell<usize> = const { Cell::new(0) };
}

/// Calls `work` on a deep stack.
pub(super) fn on_deep_stack<T>(work: impl FnOnce() -> T) -> io::Result<T> {
    Ok(Stack::new()?.run(work))
}

/// How many threads can each have such a stack, and room beside it.
pub(super) fn most_threads() -> usize {
    heap::tight_limit().map_or(usize::MAX, |limit| (limit / (PARTS * FULL_SIZE)).max(1))
}

/// A mapping whose lowest part faults when it is touched.
struct Stack {
    base: *mut c_void,
    size: usize,
}

impl Stack {
    fn new() -> io::Result<Self> {
        let share = heap::tight_limit().map_or(usize::MAX, |limit| limit / PARTS);
        let size = share.clamp(4 * GUARD_SIZE, FULL_SIZE).next_multiple_of(GUARD_SIZE);
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
        // SAFETY: the mapping is new, so nothing else uses it.
        unsafe {
            let base = libc::mmap(ptr::null_mut(), size, access, flags, -1, 0);
            if base == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            libc::mprotect(base, GUARD_SIZE, libc::PROT_NONE);
            Ok(Self { base, size })
        }
    }

    fn run<T>(&mut self, work: impl FnOnce() -> T) -> T {
        if self.size < FULL_SIZE {
            self.watch_for_overflow();
        }
        let caught = || panic::catch_unwind(AssertUnwindSafe(work));
        // SAFETY: the mapping is aligned to pages and outlives the call, and no panic unwinds out of it.
        let result = unsafe { psm::on_stack(self.base.cast(), self.size, caught) };
        result.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }

    fn watch_for_overflow(&self) {
        if GUARD.replace(self.base.addr()) != 0 {
            return;
        }
        let memory = Vec::<u8>::with_capacity(SIGNAL_STACK_SIZE).leak().as_mut_ptr();
        let stack = libc::stack_t { ss_sp: memory.cast(), ss_flags: 0, ss_size: SIGNAL_STACK_SIZE };
        // SAFETY: the memory is never freed, and the handler makes only calls that are safe in one.
        unsafe {
            let mut action = MaybeUninit::<libc::sigaction>::zeroed().assume_init();
            action.sa_sigaction = on_fault as extern "C" fn(_, _, _) as libc::sighandler_t;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
            libc::sigaltstack(&raw const stack, ptr::null_mut());
            libc::sigaction(libc::SIGSEGV, &raw const action, ptr::null_mut());
        }
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        // SAFETY: no code runs on the stack outside `Stack::run`.
        unsafe { libc::munmap(self.base, self.size) };
    }
}

/// Any other fault happens again on return, and then has its usual effect.
extern "C" fn on_fault(_: libc::c_int, fault: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes the description of a `SIGSEGV`.
    let address = unsafe { (*fault).si_addr() }.addr();
    if address.wrapping_sub(GUARD.get()) < GUARD_SIZE {
        output::give_up("rcc: error: out of memory for code that is nested so deeply\n");
    }
}
