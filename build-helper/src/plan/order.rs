//! The order that `uses` puts images in.

use std::collections::BTreeMap;

use romsmith::diagnostic::nearest;

use super::Job;
use crate::Error;
use crate::messages::Messages;

/// Fills in each job's `uses` and `depth`.
pub(super) fn resolve(jobs: &mut [Job]) -> Result<(), Error> {
    let mut indices = BTreeMap::<String, usize>::new();
    indices.extend(jobs.iter().map(|job| job.name.clone()).zip(0..));
    let mut users = vec![Vec::new(); jobs.len()];
    let mut messages = Messages::default();
    for (user, job) in jobs.iter_mut().enumerate() {
        for (name, place) in &job.settings.uses {
            if let Some(&used) = indices.get(name) {
                job.uses.push(used);
                users[used].push(user);
                continue;
            }
            let mut error = place.error(format!("there is no image named `{name}`"));
            if let Some(name) = nearest(name, indices.keys().map(String::as_str)) {
                error = error.help(format!("did you mean `{name}`?"));
            }
            messages.0.push(error);
        }
    }
    messages.finish()?;

    let mut waits_for: Vec<usize> = jobs.iter().map(|job| job.uses.len()).collect();
    let mut ready: Vec<usize> = (0..jobs.len()).filter(|&job| waits_for[job] == 0).collect();
    while let Some(used) = ready.pop() {
        for &user in &users[used] {
            jobs[user].depth = jobs[user].depth.max(jobs[used].depth + 1);
            waits_for[user] -= 1;
            if waits_for[user] == 0 {
                ready.push(user);
            }
        }
    }
    match waits_for.iter().position(|&count| count > 0) {
        Some(stuck) => Err(cycle(jobs, &waits_for, stuck)),
        None => Ok(()),
    }
}

/// A job that still waits does so for another that waits, so following them must come round.
fn cycle(jobs: &[Job], waits_for: &[usize], start: usize) -> Error {
    let waiting_use = |job: usize| jobs[job].uses.iter().position(|&used| waits_for[used] > 0);
    let next = |job: usize| jobs[job].uses[waiting_use(job).unwrap_or(0)];
    let first = (0..jobs.len()).fold(start, |job, _| next(job));
    let mut path = format!("`{}`", jobs[first].name);
    let mut job = first;
    loop {
        job = next(job);
        path += &format!(" -> `{}`", jobs[job].name);
        if job == first {
            let (_, place) = &jobs[first].settings.uses[waiting_use(first).unwrap_or(0)];
            return place.error(format!("`uses` forms a cycle: {path}")).into();
        }
    }
}
