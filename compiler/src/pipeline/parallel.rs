//! Shares jobs between this thread and a second one.

use std::sync::{Mutex, mpsc};
use std::thread;

/// Does the `work` on each job, and hands the results to `consume` in the jobs' order, on this thread.
pub(super) fn in_order<Job: Send, Done: Send>(
    jobs: Vec<Job>,
    is_shared: bool,
    work: impl Fn(Job) -> Done + Sync,
    mut consume: impl FnMut(Done),
) {
    if !is_shared || jobs.len() < 2 {
        return jobs.into_iter().for_each(|job| consume(work(job)));
    }
    let mut results: Vec<Option<Done>> = jobs.iter().map(|_| None).collect();
    let jobs = Mutex::new(jobs.into_iter().enumerate());
    let take = || {
        let next = jobs.lock().expect("the lock guards no work").next();
        next.map(|(index, job)| (index, work(job)))
    };
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        // If the system refuses a thread, this one does all the work.
        _ = thread::Builder::new().spawn_scoped(scope, move || {
            std::iter::from_fn(take).all(|it| sender.send(it).is_ok())
        });
        for next in 0..results.len() {
            while results[next].is_none() {
                let done = receiver.try_recv().ok().or_else(take).or_else(|| receiver.recv().ok());
                let (index, done) = done.expect("the other thread has stopped");
                results[index] = Some(done);
            }
            results[next].take().map(&mut consume);
        }
    });
}
