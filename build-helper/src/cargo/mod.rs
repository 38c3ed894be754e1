//! All that is known of Cargo: what it tells a build script, and what the script tells it.

mod features;
mod libraries;
#[cfg(feature = "link")]
mod link;
mod package;

use std::env;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use romsmith::diagnostic::{self, Diagnostic, MessageFormat};

pub(crate) use self::features::features;
pub(crate) use self::libraries::libraries;
use crate::Report;
use crate::disk::real;
use crate::inputs::here;
use crate::plan::Job;

/// The surroundings of a build script.
#[derive(Debug)]
pub(crate) struct Cargo {
    pub out_dir: PathBuf,
    pub jobs: Option<usize>,
    /// Changes whenever the build script is compiled anew.
    pub edition: String,
}

impl Cargo {
    /// Nothing outside a build script. `cargo run` and `cargo test` set `OUT_DIR` too, so a caller
    /// that has a folder of its own is only taken for a script on further evidence.
    pub fn detect(has_out_dir: bool) -> Option<Self> {
        let out_dir = env::var_os("OUT_DIR")?.into();
        if has_out_dir && env::var_os("CARGO_CFG_TARGET_ARCH").is_none() {
            return None;
        }
        let jobs = env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok());
        let compiled = env::current_exe().and_then(|script| script.metadata()?.modified());
        Some(Self { out_dir, jobs, edition: format!("{:?}", compiled.ok()) })
    }

    /// With a prefix, so that an image named `c` or `m` hides no library of the system.
    pub fn library_name(job: &Job) -> String {
        format!("romsmith_{}", job.identifier)
    }

    #[cfg(not(feature = "link"))]
    pub fn archive(&self, job: &Job, _image: &[u8]) -> Result<crate::disk::File, crate::Error> {
        let message = "`link` needs the Cargo feature `link` of romsmith-build, which is off";
        Err(job.settings.place("link").error(message).into())
    }

    /// The directives that say what to watch and to link, and those that show warnings. Trouble with
    /// them is added to the report.
    pub fn directives(&self, report: &mut Report, out_dir: Option<&Path>) -> String {
        let mut text = String::new();
        for path in self.watched(report) {
            match spelling(&from_package(&path)) {
                Some(path) => _ = writeln!(text, "cargo::rerun-if-changed={path}"),
                None => report.diagnostics.push(unspeakable(&path)),
            }
        }
        for name in report.inputs.variables() {
            _ = writeln!(text, "cargo::rerun-if-env-changed={name}");
        }
        let out_dir = real(out_dir.unwrap_or(&self.out_dir));
        let mut record = out_dir.display().to_string();
        for (name, value) in variables(None) {
            _ = write!(record, "{SEPARATOR}{name}={value}");
        }
        _ = writeln!(text, "cargo::rustc-env=ROMSMITH_BUILD={}", record.replace(['\n', '\r'], ""));
        for library in &report.libraries {
            let Some(folder) = spelling(&out_dir) else {
                report.diagnostics.push(unspeakable(&out_dir));
                break;
            };
            _ = writeln!(text, "cargo::rustc-link-search=native={folder}");
            // Taken whole, it does not matter whether the C code that names it is linked earlier.
            _ = writeln!(text, "cargo::rustc-link-lib=static:+whole-archive={library}");
        }
        let others: Vec<_> =
            report.diagnostics.iter().filter(|it| !it.is_error()).cloned().collect();
        text + &messages("warning", &others)
    }

    fn watched(&self, report: &mut Report) -> Vec<PathBuf> {
        let out_dir = real(&self.out_dir);
        // What the script itself has written would look changed after every run.
        let is_input = |path: &&Path| !real(path).starts_with(&out_dir);
        let mut paths: Vec<PathBuf> =
            report.inputs.files().filter(is_input).map(Into::into).collect();
        let mut is_exact = true;
        let mut folders = report.inputs.folders();
        // Cargo sees the date of a link itself only while it walks a folder. A link above the package
        // needs no watching, as Cargo's own files lie behind it.
        let package = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
        for link in report.inputs.links().iter().filter(|link| !package.starts_with(link)) {
            let folder =
                link.parent().filter(|_| !link.is_dir() || out_dir.starts_with(real(link)));
            folders.insert(here(folder.unwrap_or(link)).into());
        }
        for folder in folders.iter().map(PathBuf::as_path).filter(is_input) {
            if !out_dir.starts_with(real(folder)) {
                paths.push(folder.into());
            } else if std::mem::take(&mut is_exact) {
                // Cargo reruns for a missing path too, and need not walk `target` to find that out.
                paths.push(self.out_dir.join("rerun-always"));
                if !report.failed() {
                    report.diagnostics.push(inexact(folder));
                }
            }
        }
        paths
    }
}

/// Between the parts of a script's record: the output folder, and then each variable as `NAME=VALUE`.
const SEPARATOR: char = '\x1f';

/// The variables that give a build script its features and libraries, from its record or else now.
fn variables(record: Option<&str>) -> Vec<(String, String)> {
    let mut all = Vec::new();
    if let Some(record) = record {
        for (name, value) in record.split(SEPARATOR).skip(1).filter_map(|it| it.split_once('=')) {
            all.push((name.into(), value.into()));
        }
        return all;
    }
    for (name, value) in env::vars_os() {
        if let (Ok(name), Ok(value)) = (name.into_string(), value.into_string())
            && (name.starts_with("CARGO_FEATURE_")
                || name.starts_with("DEP_") && name.ends_with("_ROMSMITH_LIBRARY"))
        {
            all.push((name, value));
        }
    }
    all
}

/// Directives that show diagnostics at a `level`, `warning` or `error`.
pub(crate) fn messages(level: &str, diagnostics: &[Diagnostic]) -> String {
    let rendered = diagnostic::render(diagnostics, MessageFormat::Human, false);
    let mut text = String::new();
    // Cargo reads a directive a line, so no line may go without the prefix.
    for line in rendered.split(['\n', '\r']).filter(|line| !line.trim().is_empty()) {
        let line = line.strip_prefix(level).and_then(|it| it.strip_prefix(": ")).unwrap_or(line);
        _ = writeln!(text, "cargo::{level}={line}");
    }
    text
}

/// A path from the package's folder if it lies there, as Cargo reads it even if the script has
/// changed its current folder.
pub(crate) fn from_package(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let package = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    here(whole.strip_prefix(package).unwrap_or(&whole)).into()
}

/// The path as Cargo will read it back: it takes UTF-8 lines, and trims them.
fn spelling(path: &Path) -> Option<&str> {
    path.to_str().filter(|text| !text.contains(char::is_control) && text.trim_end() == *text)
}

fn unspeakable(path: &Path) -> Diagnostic {
    Diagnostic::error(format!("Cargo cannot be told of the path {path:?}"))
        .help("give it a name in UTF-8, without a control character or a blank at its end")
}

fn inexact(folder: &Path) -> Diagnostic {
    let message = format!(
        "the build script will run on every build: a new file or link in `{}` could change an \
         image, and that folder holds Cargo's target folder",
        folder.display()
    );
    Diagnostic::new(diagnostic::Severity::Warning, message).help(
        "move the sources into a folder of their own, such as `asm/`, and search only there; \
             `ca65` and `rgbds` search the manifest's folder, so with them move the manifest too",
    )
}
