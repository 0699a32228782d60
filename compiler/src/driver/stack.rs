//! Runs the compiler on a stack deep enough for the parser's nesting limit.
//!
//! A new thread would cost more than compiling a small file, and the limit on the main thread's
//! stack cannot always be raised. So the calling thread switches to a fresh mapping, of which only
//! the pages that it touches cost anything.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::{io, ptr};

const STACK_SIZE: usize = 256 << 20;
/// No less than a page on any processor.
const GUARD_SIZE: usize = 64 << 10;

type Task<'a> = &'a mut dyn FnMut();

thread_local! {
    /// The [`Task`] for [`enter`], as `makecontext` passes only `int` arguments.
    static TASK: Cell<*mut c_void> = const { Cell::new(ptr::null_mut()) };
}

/// Calls `work` on a deep stack.
pub(super) fn on_deep_stack<T>(work: impl FnOnce() -> T) -> io::Result<T> {
    let (mut work, mut result) = (Some(work), None);
    Stack::new()?.run(&mut || result = work.take().map(|work| work()));
    result.ok_or_else(io::Error::last_os_error)
}

/// A mapping of [`STACK_SIZE`] bytes, whose lowest part faults when it is touched.
struct Stack(*mut c_void);

impl Stack {
    fn new() -> io::Result<Self> {
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
        // SAFETY: the mapping is new, so nothing else uses it.
        unsafe {
            let base = libc::mmap(ptr::null_mut(), STACK_SIZE, access, flags, -1, 0);
            if base == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            libc::mprotect(base, GUARD_SIZE, libc::PROT_NONE);
            Ok(Self(base))
        }
    }

    fn run(&mut self, mut task: Task) {
        let mut caller = MaybeUninit::<libc::ucontext_t>::zeroed();
        let mut callee = MaybeUninit::<libc::ucontext_t>::zeroed();
        let (caller, callee) = (caller.as_mut_ptr(), callee.as_mut_ptr());
        TASK.set((&raw mut task).cast());
        // SAFETY: both contexts, the task and the stack outlive `swapcontext`, which returns once,
        // when `enter` does. A panic cannot unwind out of `enter`, which is `extern "C"`.
        unsafe {
            libc::getcontext(callee);
            (*callee).uc_stack = libc::stack_t { ss_sp: self.0, ss_flags: 0, ss_size: STACK_SIZE };
            (*callee).uc_link = caller;
            libc::makecontext(callee, enter, 0);
            libc::swapcontext(caller, callee);
        }
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        // SAFETY: no code runs on the stack outside `Stack::run`.
        unsafe { libc::munmap(self.0, STACK_SIZE) };
    }
}

extern "C" fn enter() {
    // SAFETY: `Stack::run` has just stored a pointer to its task, and waits for this function.
    unsafe { (*TASK.get().cast::<Task>())() }
}
