//! Checks the builds that leave syntaxes and CPUs out.

use anyhow::{Context, Result, ensure};

use crate::tools;

/// Compiles with no default feature and with each alone, and tests the build with none.
pub fn check() -> Result<()> {
    let features = default_features("build-helper")?;
    for feature in default_features("assembler")? {
        ensure!(features.contains(&feature), "romsmith-build lacks the default `{feature}`");
    }
    for feature in features.iter().map(String::as_str).chain(["", "toolbox", "rgbds", "ca65"]) {
        eprintln!("romsmith-build with the features [{feature}]");
        without_defaults(
            "clippy",
            "romsmith-build",
            &["--features", feature, "--", "-D", "warnings"],
        )?;
    }
    for feature in default_features("test-bench")?.iter().map(String::as_str).chain([""]) {
        eprintln!("romsmith-test with the features [{feature}]");
        without_defaults(
            "clippy",
            "romsmith-test",
            &["--features", feature, "--", "-D", "warnings"],
        )?;
    }
    without_defaults("test", "romsmith-build", &["--test", "features"])
}

fn default_features(folder: &str) -> Result<Vec<String>> {
    let text = std::fs::read_to_string(tools::repository().join(folder).join("Cargo.toml"))?;
    let manifest: toml::Table = text.parse()?;
    let list = manifest.get("features").and_then(|features| features.get("default"));
    Ok(list.context("the crate has no default features")?.clone().try_into()?)
}

fn without_defaults(task: &str, package: &str, arguments: &[&str]) -> Result<()> {
    let mut cargo = tools::cargo();
    cargo.args([task, "--quiet", "--locked", "-p", package, "--no-default-features"]);
    ensure!(cargo.args(arguments).status()?.success(), "{cargo:?} failed");
    Ok(())
}
