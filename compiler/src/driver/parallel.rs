//! Compiles the sources of one command side by side, with their messages in the command's order.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

/// Which tasks have ended.
struct Progress {
    ended: Mutex<Vec<bool>>,
    changed: Condvar,
}

/// A task's place in the order.
#[derive(Clone, Copy, Default)]
pub(super) struct Turn<'a>(Option<(&'a Progress, usize)>);

impl Turn<'_> {
    /// Returns when all earlier tasks have ended. A task calls this before it prints.
    pub(super) fn wait(self) {
        let Some((progress, index)) = self.0 else { return };
        let ended = progress.ended.lock().unwrap_or_else(PoisonError::into_inner);
        drop(progress.changed.wait_while(ended, |ended| ended[..index].contains(&false)));
    }
}

/// Runs `task` for each item on up to `threads` threads, and returns the results in order.
pub(super) fn map<Item: Sync, Output: Send>(
    items: &[Item],
    threads: usize,
    task: impl Fn(&Item, Turn) -> Output + Sync,
) -> Vec<Output> {
    if threads <= 1 {
        return items.iter().map(|item| task(item, Turn::default())).collect();
    }
    let progress =
        Progress { ended: Mutex::new(vec![false; items.len()]), changed: Condvar::new() };
    let next = AtomicUsize::new(0);
    let run_next = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let output = task(items.get(index)?, Turn(Some((&progress, index))));
        progress.ended.lock().unwrap_or_else(PoisonError::into_inner)[index] = true;
        progress.changed.notify_all();
        Some((index, output))
    };
    let work = || std::iter::from_fn(run_next).collect::<Vec<_>>();
    let mut outputs = thread::scope(|scope| {
        // If a thread cannot be started, the others do its share.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut outputs = work();
        for helper in helpers {
            outputs.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        outputs
    });
    outputs.sort_by_key(|&(index, _)| index);
    outputs.into_iter().map(|(_, output)| output).collect()
}
