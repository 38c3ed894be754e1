//! Outside the checkout, the command installs and the helper builds: from a git URL, and from the
//! packages that would be published.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::Scratch;
use crate::tools;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const PUBLISHED: [&str; 7] = [
    "romsmith",
    "romsmith-build",
    "romsmith-cli",
    "romsmith-lsp",
    "romsmith-test",
    "romsmith-toolbox",
    "romsmith-vm",
];

pub fn check(scratch: &Scratch) -> Result<()> {
    commit_working_tree(scratch)?;
    from_git(scratch).context("from a git URL")?;
    from_packages(scratch).context("from the packages")
}

fn commit_working_tree(scratch: &Scratch) -> Result<()> {
    let repository = tools::repository().to_string_lossy();
    let git = ["--git-dir=origin.git", "--work-tree", &repository];
    let author = ["-c", "user.name=xtask", "-c", "user.email=xtask", "-c", "commit.gpgsign=false"];
    scratch.run("git", &["init", "--bare", "origin.git"])?;
    scratch.run("git", &[&git[..], &["add", "--all"]].concat())?;
    scratch
        .run("git", &[&git[..], &author, &["commit", "-m", "Copy the working tree"]].concat())?;
    scratch.run("git", &["clone", "origin.git", "clone"]).map(drop)
}

/// Runs Cargo in a folder of the scratch. All runs share their compiled dependencies.
fn cargo(scratch: &Scratch, folder: &str, arguments: &[&str]) -> Result<String> {
    let mut cargo = scratch.command(env!("CARGO"), arguments);
    cargo.current_dir(scratch.path(folder)).env("CARGO_TARGET_DIR", scratch.path("target"));
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
    Ok(tools::text(&tools::succeed(&mut cargo)?.stdout))
}

fn from_git(scratch: &Scratch) -> Result<()> {
    let url = format!("file://{}", scratch.path("origin.git").display());
    cargo(
        scratch,
        "",
        &["install", "--debug", "--locked", "--root", "git", "--git", &url, "romsmith-cli"],
    )?;
    start_project(scratch, "git")?;
    builds(scratch, "git/demo").context("as `init` made it")?;

    let manifest = tools::text(&scratch.read("git/demo/Cargo.toml")?);
    let (head, _) = manifest.rsplit_once("romsmith-build =").context("no dependency")?;
    let crates = ["build", "test"].map(|name| format!("romsmith-{name} = {{ git = {url:?} }}\n"));
    scratch.write("git/demo/Cargo.toml", format!("{head}{}", crates.concat()))?;
    builds(scratch, "git/demo")
}

fn from_packages(scratch: &Scratch) -> Result<()> {
    let packages = PUBLISHED.iter().flat_map(|name| ["--package", name]);
    cargo(scratch, "clone", &["package"].into_iter().chain(packages).collect::<Vec<_>>())?;
    let mut patches = String::from("[patch.crates-io]\n");
    for name in PUBLISHED {
        let folder = format!("{name}-{VERSION}");
        scratch.run("tar", &["-xf", &format!("target/package/{folder}.crate")])?;
        for file in ["LICENSE-APACHE", "LICENSE-MIT"] {
            ensure!(scratch.read(&format!("{folder}/{file}"))?.len() > 500, "{name} lacks {file}");
        }
        patches += &format!("{name} = {{ path = {folder:?} }}\n");
    }
    // The unpacked packages stand in for the registry.
    scratch.write(".cargo/config.toml", patches)?;
    let path = format!("romsmith-cli-{VERSION}");
    cargo(scratch, "", &["install", "--debug", "--root", "packaged", "--path", &path])?;
    start_project(scratch, "packaged")?;
    builds(scratch, "packaged/demo")
}

/// Makes and builds a project with the command that is installed in `root`.
fn start_project(scratch: &Scratch, root: &str) -> Result<()> {
    let (romsmith, project) =
        (scratch.path(&format!("{root}/bin/romsmith")), format!("{root}/demo"));
    scratch.run(&romsmith.to_string_lossy(), &["init", &project, "--cpu", "z80", "--cargo"])?;
    scratch.run(&romsmith.to_string_lossy(), &["build", &project])?;
    has_image(scratch, &project)
}

fn builds(scratch: &Scratch, project: &str) -> Result<()> {
    let printed = cargo(scratch, project, &["run"])?;
    ensure!(printed == "[c3, 00, 00, 87, c9] loads at 0x0000\n", "the program printed {printed:?}");
    cargo(scratch, project, &["xtask", "asm"])?;
    has_image(scratch, project)
}

/// Checks for `jp 0` and the first routine, and removes the image so that the next check needs a new one.
fn has_image(scratch: &Scratch, project: &str) -> Result<()> {
    let image = format!("{project}/target/asm/firmware.bin");
    ensure!(scratch.read(&image)? == [0xC3, 0, 0, 0x87, 0xC9], "{image} is wrong");
    Ok(fs::remove_file(scratch.path(&image))?)
}
