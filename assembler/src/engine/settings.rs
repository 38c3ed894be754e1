//! From the settings to an engine, and the errors of settings that are wrong.

use std::path::PathBuf;

use crate::cpu::{self, LoadedCpu, NoCpu, Request, WordKind};
use crate::diagnostic::{Diagnostic, quoted};
use crate::parse::{Dialect, Reader};
use crate::source::{Loader, SourceId};
use crate::syntax::{Language, Syntax};
use crate::{Linking, Options};

/// A reader that holds the first CPU and the source files, of which there is at least one.
pub(super) fn open(
    paths: &[PathBuf],
    options: &Options,
    loader: &mut Loader,
) -> Result<(Reader, Vec<SourceId>), Vec<Diagnostic>> {
    let first = first_cpu(options, loader);
    loader.keeps_bytes = first.as_ref().is_ok_and(|it| options.charset.or(it.0.charset).is_none());
    // They are opened in any case, so that a build watches them.
    let opened: Vec<_> = paths.iter().map(|path| loader.open(path)).collect();
    let (dialect, cpu) = first?;
    let mut reader = Reader::new(dialect, crate::dialects::ALL, cpu, options);
    let (mut roots, mut errors) = (Vec::new(), Vec::new());
    for source in opened {
        match source {
            Ok(source) => roots.push(reader.sources.add(source)),
            Err(why) => errors.push(why.to_string()),
        }
    }
    let unwritable = options.charset.filter(|it| !it.can_encode());
    errors.extend(
        unwritable.map(|charset| format!("`charset` cannot be {charset}, which is only read")),
    );
    let is_unreadable = options.encoding.is_some_and(|it| !it.keeps_ascii());
    errors.extend(
        is_unreadable.then(|| "`encoding` cannot be PETSCII, which is only written".into()),
    );
    errors.extend(paths.is_empty().then(|| "there is no source file".into()));
    errors.extend(options.defines.iter().filter_map(|(name, _)| bad_define(name, &reader)));
    if errors.is_empty() {
        Ok((reader, roots))
    } else {
        Err(errors.into_iter().map(Diagnostic::error).collect())
    }
}

/// The syntax, and the CPU that is in force before any `CPU` directive.
fn first_cpu(
    options: &Options,
    loader: &mut Loader,
) -> Result<(&'static Dialect, LoadedCpu), Vec<Diagnostic>> {
    let error = |why: String| vec![Diagnostic::error(why)];
    let syntax = match (options.syntax, options.cpu.as_deref().and_then(cpu::own_syntax)) {
        (None, Some(own)) => own.parse::<Syntax>().map_err(|why| error(why.to_string()))?,
        (given, _) => given.unwrap_or(Syntax::NATIVE),
    };
    let dialect = match syntax.0 {
        Language::Passes(dialect) if options.linking == Linking::default() => dialect,
        _ => {
            let message =
                format!("the `{syntax}` syntax links no units, but a setting is for those that do");
            let help = "`prelude`, `link-script` and their like need the syntax `rgbds` or `ca65`";
            return Err(vec![Diagnostic::error(message).help(help)]);
        }
    };
    let mut cpu = match &options.cpu {
        Some(name) => {
            let request = Request {
                name,
                named_in: None,
                habits: dialect.cpu_tags,
                plugins: &options.plugins,
            };
            LoadedCpu::new(cpu::load(request, loader)?, name)
        }
        None => LoadedCpu::new(Box::new(NoCpu), ""),
    };
    Ok((
        dialect.for_cpu.map_or(Ok(dialect), |for_cpu| for_cpu(&mut *cpu.core)).map_err(error)?,
        cpu,
    ))
}

/// The reason why a setting cannot define this name, if there is one.
fn bad_define(name: &str, reader: &Reader) -> Option<String> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || "_?.@$".contains(c);
    let is_word =
        |it: &cpu::Word| it.kind != WordKind::Keyword && it.name.eq_ignore_ascii_case(name);
    let why = if name.is_empty()
        || name.starts_with(|c: char| c.is_ascii_digit())
        || !name.chars().all(is_part)
    {
        "it is not a name"
    } else if reader.dialect.reserves_words && reader.description().words.iter().any(is_word) {
        "it is a register or condition"
    } else {
        return None;
    };
    Some(format!("cannot define {}: {why}", quoted(name)))
}
