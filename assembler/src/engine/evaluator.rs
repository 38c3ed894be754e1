//! The state of one assembly. The other files of this folder each add one job to it.

use std::path::PathBuf;
use std::sync::Arc;

use super::Mode;
use super::blocks::Blocks;
use super::conditions::Conditions;
use super::cpus::first_core;
use super::defaults::Defaults;
use super::files::FileCache;
use super::frames::Frame;
use super::functions::Calls;
use super::instruction::Shapes;
use super::messages::Messages;
use super::passes::Progress;
use super::queries::Queries;
use super::records::Records;
use super::scopes::Scopes;
use super::symbols::Symbols;
use super::tape::Tape;
use super::walk::Kept;
use crate::diagnostic::{Diagnostic, Fault, Result};
use crate::expr::{Number, Value};
use crate::layout::Layout;
use crate::parse::{Context, Dialect};
use crate::source::{Loader, Source, SourceId, Span};
use crate::{Detail, Options};

pub(super) struct Evaluator<'a, 'f> {
    pub options: &'a Options,
    pub mode: Mode,
    pub loader: &'a mut Loader<'f>,
    pub dialect: &'static Dialect,
    pub context: Context,
    pub roots: Vec<SourceId>,
    pub files: FileCache,
    /// The index of the core that is in force at the first byte.
    pub image_core: usize,
    /// The text that was parsed last, held here so that the context can be borrowed beside it.
    pub reading: (SourceId, Arc<Source>),

    pub progress: Progress,
    pub symbols: Symbols,
    pub tape: Tape,
    pub layout: Layout,
    pub shapes: Shapes,
    pub raw_line: super::raw_text::Line,
    pub queries: Queries,
    pub records: Records,
    pub messages: Messages,

    pub frames: Vec<Frame>,
    /// The frame whose names an expression sees: the top one, except in a macro's argument.
    pub frame: usize,
    pub kept: Kept,
    pub conditions: Conditions,
    pub defaults: Defaults,
    pub blocks: Blocks,
    pub scopes: Scopes,
    pub calls: Calls,
    pub stack: Vec<Value>,
    /// The statement that is running, and how many of this walk ran before it.
    pub statement: Span,
    pub tick: u64,
    pub entry: Option<(Number, Span)>,
    pub bytes_read: i64,
    /// The steps of work that remain. The limit is passed when it is negative.
    pub work: i64,
}

impl<'a, 'f> Evaluator<'a, 'f> {
    pub fn new(
        paths: &[PathBuf],
        options: &'a Options,
        loader: &'a mut Loader<'f>,
        deepest: u32,
        mode: Mode,
    ) -> Result<Self, Vec<Diagnostic>> {
        let first_core = first_core(options, loader);
        loader.keeps_bytes =
            first_core.as_ref().is_ok_and(|it| options.charset.or(it.0.charset).is_none());
        let opened: Vec<_> = paths.iter().map(|path| loader.open(path)).collect();
        let (dialect, core) = first_core?;
        let mut context = Context::new(dialect, crate::dialects::ALL, core);
        context.timestamp = options.timestamp;
        let (mut roots, mut errors) = (Vec::new(), Vec::new());
        for source in opened {
            match source {
                Ok(source) => roots.push(context.sources.add(source)),
                Err(why) => errors.push(Diagnostic::error(why.to_string())),
            }
        }
        if let Some(charset) = options.charset.filter(|it| !it.can_encode()) {
            errors.push(Diagnostic::error(format!(
                "`charset` cannot be {charset}, which is only read"
            )));
        }
        let first = match roots.first() {
            Some(&first) if errors.is_empty() => first,
            None if errors.is_empty() => {
                return Err(vec![Diagnostic::error("there is no source file")]);
            }
            _ => return Err(errors),
        };
        Ok(Self {
            options,
            mode,
            loader,
            dialect,
            roots,
            files: FileCache::default(),
            image_core: 0,
            reading: (first, context.sources.get(first).clone()),
            progress: Progress::default(),
            symbols: Symbols::default(),
            tape: Tape::default(),
            layout: Layout::new(context.description(), 0, 0, 0),
            shapes: Shapes::new(),
            raw_line: Default::default(),
            queries: Queries::default(),
            records: Records::new(options.detail == Detail::Lines),
            messages: Messages::default(),
            frames: Vec::new(),
            frame: 0,
            kept: Kept::default(),
            conditions: Conditions::default(),
            defaults: Defaults::default(),
            blocks: Blocks::default(),
            scopes: Scopes::default(),
            calls: Calls::new(deepest),
            stack: Vec::new(),
            statement: Span { source: first, start: 0, end: 0 },
            tick: 0,
            entry: None,
            bytes_read: 0,
            work: options.limits.work.min(i64::MAX as u64) as i64,
            context,
        })
    }

    /// Fails for good once the work has passed its limit.
    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.work -= steps as i64;
        if self.work < 0 { Err(self.out_of_work()) } else { Ok(()) }
    }

    #[cold]
    fn out_of_work(&mut self) -> Fault {
        let limit = self.options.limits.work;
        let message = format!("the assembly takes more than the limit of {limit} steps of work");
        let help =
            "look for a repeat or a recursion that runs away; if there is none, raise `max-work`";
        self.fatal(Fault::new(self.statement, message).help(help))
    }

    /// The name or number that starts at offset `at` of the expression's text, or else one mark.
    pub fn token_span(&self, within: Span, at: u32) -> Span {
        if !(within.start..within.end).contains(&at) {
            return within;
        }
        let token = Span { start: at, ..within };
        let text = self.context.sources.text(token);
        let length = match text.find(|it: char| !it.is_alphanumeric() && !"_?.@$".contains(it)) {
            Some(0) => text.chars().next().map_or(0, char::len_utf8),
            end => end.unwrap_or(text.len()),
        };
        Span { end: at + length as u32, ..token }
    }
}
