//! Makes independent images in parallel.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::Context;
use crate::make::{Made, make};
use crate::plan::Job;

/// As much as the main thread usually has.
const STACK_SIZE: usize = 8 << 20;

/// What came of each job. One that uses a failed image is not tried, and has no message.
pub(super) fn make_all(jobs: &[Job], context: &Context) -> Vec<Made> {
    let mut is_used = vec![false; jobs.len()];
    let mut levels = vec![Vec::new(); jobs.iter().map(|job| job.depth + 1).max().unwrap_or(0)];
    for (index, job) in jobs.iter().enumerate() {
        job.uses.iter().for_each(|&used| is_used[used] = true);
        levels[job.depth].push(index);
    }
    let results: Vec<OnceLock<Made>> = jobs.iter().map(|_| OnceLock::new()).collect();
    let good = |index: usize| {
        let made = results[index].get().filter(|made| made.assembly.is_some())?;
        Some((&jobs[index], made))
    };
    for level in levels {
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(&index) = level.get(next.fetch_add(1, Ordering::Relaxed)) {
                let used: Option<Vec<_>> =
                    jobs[index].uses.iter().map(|&used| good(used)).collect();
                if let Some(used) = used {
                    _ = results[index].set(make(&jobs[index], &used, is_used[index], context));
                }
            }
        };
        let threads = if level.len() > 1 { level.len().min(job_limit(context)) } else { 1 };
        thread::scope(|scope| {
            for _ in 1..threads {
                // If the system has no thread to give, the others do its share.
                _ = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work);
            }
            work();
        });
    }
    results.into_iter().map(|result| result.into_inner().unwrap_or_default()).collect()
}

fn job_limit(context: &Context) -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    context.cargo.and_then(|cargo| cargo.jobs).map_or(cores, |jobs| jobs.min(cores))
}
