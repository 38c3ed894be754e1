//! Finds the C compiler, runs its preprocessor, and reads its messages.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;

use romsmith::Define;
use romsmith::diagnostic::{Diagnostic, Severity};

use super::Run;
use crate::Error;
use crate::inputs::{Project, here};
use crate::messages::Messages;

const HOST: &str = env!("ROMSMITH_HOST");
const MESSAGE_LIMIT: u64 = 64 << 10;

/// The host's compiler: a cross build may have none for its target, and the text is the same.
pub(super) fn find(project: &mut Project) -> Result<cc::Tool, Error> {
    for name in ["CC", "CFLAGS"] {
        let by_host =
            [HOST.into(), HOST.replace(['-', '.'], "_")].map(|host| format!("{name}_{host}"));
        for variable in by_host.into_iter().chain([format!("HOST_{name}"), name.into()]) {
            project.inputs.variable(&variable);
        }
    }
    let mut build = cc::Build::new();
    build.host(HOST).target(HOST).opt_level(0).debug(false);
    build
        .no_default_flags(true)
        .inherit_rustflags(false)
        .cargo_metadata(false)
        .cargo_warnings(false);
    let tool = build.try_get_compiler().map_err(|why| unusable(&why.to_string()))?;
    if tool.is_like_msvc() {
        return Err(unusable("that of MSVC cannot preprocess assembly"));
    }
    Ok(tool)
}

fn unusable(why: &str) -> Error {
    Diagnostic::error(format!("cannot run the C preprocessor: {why}"))
        .help("install gcc or clang and name it in `CC`, or set `preprocess = false`")
        .into()
}

/// What the preprocessor printed for a source, and whether it succeeded.
pub(super) fn expand(
    compiler: &cc::Tool,
    source: &Path,
    run: &mut Run,
) -> (Vec<u8>, Result<(), Error>) {
    let mut command = compiler.to_command();
    // `-dI` keeps the `#include` lines, and `-g0` undoes a `-g3` that would keep each `#define`.
    command.args(["-E", "-dI", "-g0", "-xassembler-with-cpp", "-undef", "-nostdinc"]);
    // Otherwise a macro named `FF` would change the number `$FF`.
    command.arg("-fdollars-in-identifiers");
    // Otherwise a file that includes itself twice would meet the limit on depth 2^200 times.
    command.arg("-Wfatal-errors");
    for folder in &run.options.include {
        command.arg("-I").arg(run.mirror.outward(folder));
    }
    for (name, value) in &run.options.defines {
        if name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') {
            command.arg(match value {
                Define::Number(number) | Define::Written(number, _) => format!("-D{name}={number}"),
                Define::Bare => format!("-D{name}"),
                Define::Text(text) => format!("-D{name}={}", quoted(text)),
                // C has no other kind of constant.
                _ => continue,
            });
        }
    }
    command.arg(run.mirror.outward(source)).current_dir(here(&run.project.root));
    command.env("LC_ALL", "C").env("SOURCE_DATE_EPOCH", run.options.timestamp.to_string());
    command.env_remove("CPATH").env_remove("C_INCLUDE_PATH");
    match capture(&mut command, run.options.limits.size) {
        Ok((succeeded, output, said)) => (output, judge(succeeded, &said, source, run)),
        Err(why) if why.kind() == io::ErrorKind::FileTooLarge => {
            let error = Diagnostic::error(format!("`{}` expands to {why}", source.display()));
            (Vec::new(), Err(error.into()))
        }
        Err(why) => (Vec::new(), Err(unusable(&format!("`{}`: {why}", compiler.path().display())))),
    }
}

/// A string as both C and the native syntax read it.
fn quoted(text: &str) -> String {
    let escapes = [("\\", "\\\\"), ("\"", "\\\""), ("\n", "\\n"), ("\r", "\\r")];
    format!(
        "\"{}\"",
        escapes.iter().fold(text.to_string(), |text, (from, to)| text.replace(from, to))
    )
}

fn capture(command: &mut Command, limit: u64) -> io::Result<(bool, Vec<u8>, String)> {
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (Some(stdout), Some(mut stderr)) = (child.stdout.take(), child.stderr.take()) else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let (mut output, mut said) = (Vec::new(), Vec::new());
    // Closing its output at the limit ends the preprocessor.
    let read = thread::scope(|scope| {
        scope.spawn(|| {
            _ = stderr.by_ref().take(MESSAGE_LIMIT).read_to_end(&mut said);
            _ = io::copy(&mut stderr, &mut io::sink());
        });
        stdout.take(limit.saturating_add(1)).read_to_end(&mut output)
    });
    let status = child.wait()?;
    if read? as u64 > limit {
        let message = format!("more than the size limit of {limit} bytes (`max-size`)");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok((status.success(), output, String::from_utf8_lossy(&said).into()))
}

fn judge(succeeded: bool, said: &str, source: &Path, run: &mut Run) -> Result<(), Error> {
    let mut messages = Messages::default();
    for line in said.lines() {
        messages.0.extend(message(line, run).and_then(|it| run.options.warnings.apply(it)));
    }
    if !succeeded && !messages.has_errors() {
        let message = format!("the C preprocessor failed on `{}`", source.display());
        messages.0.push(Diagnostic::error(message).note(said.trim_end()));
    }
    if !messages.has_errors() {
        run.messages.0.append(&mut messages.0);
    }
    messages.finish()
}

/// Reads `file:line:column: error: text`, as gcc and clang both write it.
fn message(line: &str, run: &mut Run) -> Option<Diagnostic> {
    let kinds = [": fatal error: ", ": error: ", ": warning: "];
    let (at, kind) = kinds.iter().filter_map(|kind| Some((line.find(kind)?, kind))).min()?;
    let (place, text) = (&line[..at], &line[at + kind.len()..]);
    let (path, last) = place.rsplit_once(':')?;
    let last: usize = last.parse().ok()?;
    let with_column =
        path.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?, last)));
    let (path, line, column) = with_column.unwrap_or((path, last, 1));
    let source = run.open(&run.mirror.inward(path.as_ref())).ok()?;
    let index = line.checked_sub(1).filter(|&index| index < source.line_starts().len())?;
    let range = source.line_range(index);
    let location =
        source.locate((range.start + column.saturating_sub(1)).min(range.end)..range.end);
    let mut diagnostic = Diagnostic::error(text).at(location);
    if kind.contains("warning") {
        (diagnostic.severity, diagnostic.name) = (Severity::Warning, Some("preprocessor".into()));
    }
    Some(diagnostic)
}
