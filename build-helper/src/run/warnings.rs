//! Checks the names in `allow` and `deny`, where a slip would otherwise go unnoticed.

use romsmith::cpu::{self, Request};
use romsmith::diagnostic::{WARNINGS, WarningPolicy, nearest};
use romsmith::source::{Encoding, Loader, MemoryFiles};

use crate::Error;
use crate::make::Made;
use crate::messages::Messages;
use crate::plan::Job;

/// CPUs bring warnings of their own, so this waits until the images are made.
pub(super) fn check_names(jobs: &[Job], made: &[Made]) -> Result<(), Error> {
    let lists = jobs.iter().flat_map(|job| ["allow", "deny"].map(|key| job.settings.given(key)));
    let mut unknown: Vec<_> = lists.flatten().flat_map(|list| list.items()).collect();
    let mut known = vec![WarningPolicy::ALL.to_string()];
    let usual = || {
        let of_cpus =
            made.iter().flat_map(|it| &it.assembly).flat_map(|it| it.cpu.warnings.clone());
        WARNINGS.iter().map(|&(name, _)| name.to_string()).chain(of_cpus).collect()
    };
    let sources: [&dyn Fn() -> Vec<String>; 2] = [&usual, &of_built_in_cpus];
    for more in sources {
        if !unknown.is_empty() {
            known.extend(more());
            let is_known = |name: String| known.iter().any(|it| it.eq_ignore_ascii_case(&name));
            unknown.retain(|item| !item.text().is_ok_and(is_known));
        }
    }
    known.sort();
    known.dedup();
    let mut messages = Messages::default();
    for item in unknown {
        let name = item.text()?;
        let help = match nearest(&name, known.iter().map(String::as_str)) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("the names are {}", known.join(", ")),
        };
        messages.0.push(item.place.error(format!("unknown warning `{name}`")).help(help));
    }
    messages.finish()
}

/// A source may switch to any of them.
fn of_built_in_cpus() -> Vec<String> {
    let mut files = MemoryFiles::default();
    let mut loader = Loader::new(&mut files, &[], Encoding::UTF_8, u64::MAX);
    let cpus = cpu::built_in().into_iter().filter_map(|(name, _)| {
        cpu::load(Request { name, named_in: None, habits: &[], plugins: &[] }, &mut loader).ok()
    });
    cpus.flat_map(|cpu| cpu.description().warnings).collect()
}
