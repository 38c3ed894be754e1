//! Reading for a syntax that has a [`Rewriter`](crate::parse::dialect::Rewriter).

use super::prelude::*;

/// The next statement of the top frame.
pub(super) struct Found {
    /// The frame's text from there on.
    pub rest: Span,
    /// What is to be read instead, if anything. The frame has then passed the statement.
    pub rewritten: Option<Span>,
}

pub(super) fn find(engine: &mut Engine) -> Option<Found> {
    loop {
        let rest = engine.walk.frames.top().rest();
        let (is_found, start) =
            engine.with_parser(rest, |parser| (parser.find_statement(), parser.at as u32));
        let start = start.min(rest.end).max(rest.start);
        let (gap, rest) = (Span { end: start, ..rest }, Span { start, ..rest });
        let Some(rewriter) = &engine.dialect.rewriter else {
            return is_found.then_some(Found { rest, rewritten: None });
        };
        engine.walk.statement = Span { end: start, ..rest };
        let ends = !is_found && !matches!(engine.walk.frames.top().kind, FrameKind::Repeat(_));
        if let Err(fault) = (rewriter.between)(engine, gap, ends) {
            engine.fail(fault, true);
        }
        if !is_found || engine.walk.is_stopped {
            return None;
        }
        engine.walk.frames.top().at = start;
        let (end, text) = match (rewriter.rewrite)(engine, rest) {
            Ok(None) => return Some(Found { rest, rewritten: None }),
            Ok(Some(it)) => {
                (it.end, engine.reader.substituted(it.text, Span { end: it.end, ..rest }))
            }
            Err(fault) => (
                engine.with_parser(rest, |parser| {
                    parser.skip_line();
                    parser.at as u32
                }),
                Err(fault),
            ),
        };
        engine.walk.frames.top().at = end.min(rest.end);
        match text {
            Ok(text) => return Some(Found { rest, rewritten: Some(text) }),
            Err(fault) => {
                engine.messages.note_gap();
                engine.fail(fault, true);
            }
        }
    }
}

/// Parses a text that has been [found](find), if it holds a statement that can run.
pub(super) fn statement(engine: &mut Engine, text: Span) -> Option<Statement> {
    let (statement, surplus) = engine.with_parser(text, |parser| {
        parser.is_excerpt = true;
        let statement = parser.find_statement().then(|| parser.statement());
        (statement, parser.find_statement().then(|| parser.expected("one statement")))
    });
    surplus.into_iter().for_each(|fault| engine.report(fault, Footing::Unreadable));
    let (statement, after) = (statement?, engine.walk.frames.top().rest());
    let Role::Open(kind) = statement.role else {
        return Some(Statement { next: after.start, ..statement });
    };
    match engine.with_parser(after, |parser| (parser.body(kind, statement.span), parser.at as u32))
    {
        (Ok(body), next) => Some(Statement { body, next, ..statement }),
        (Err(fault), next) => {
            engine.walk.frames.top().at = next;
            engine.messages.note_gap();
            engine.report(fault, Footing::Unreadable);
            None
        }
    }
}

/// Takes the next statement of the top frame as text.
pub(super) fn take_statement(engine: &mut Engine) -> Option<Span> {
    let current = engine.walk.statement;
    let found = find(engine);
    engine.walk.statement = current;
    engine.budget.charge(8);
    let Found { rest, rewritten } = found?;
    rewritten.or_else(|| {
        let end = engine.with_parser(rest, |parser| {
            _ = parser.head();
            parser.rest_of_statement();
            parser.at as u32
        });
        engine.walk.frames.top().at = end;
        Some(Span { end, ..rest })
    })
}
