//! Hands the tests of a manifest to `cargo test`.

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

use crate::{Error, Project};

/// The `main` of a test target in which each `[test.NAME]` of a manifest is a test. It takes what
/// [`project!`](crate::project!) takes. The target needs `harness = false` in `Cargo.toml`.
#[macro_export]
macro_rules! main {
    ($($project:tt)*) => {
        fn main() -> ::std::process::ExitCode {
            $crate::run_as_main($crate::project!($($project)*))
        }

        // Rust's own harness would ignore `main`, and report success.
        #[test]
        fn the_target_has_no_harness() {
            ::std::panic!(
                "Cargo.toml lacks these lines:\n\n[[test]]\nname = \"{}\"\nharness = false\n",
                ::std::env!("CARGO_CRATE_NAME")
            );
        }
    };
}

/// What [`main!`] calls.
pub fn run_as_main(project: &'static Project) -> ExitCode {
    let trials = project.tests().map(|test| {
        Trial::test(test.name(), move || match test.run(None).errors {
            errors if errors.is_empty() => Ok(()),
            errors => Err(Error::from(errors).into()),
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
