//! The source in the order of assembly, with each statement beside its line.

use std::cell::Cell;
use std::ops::Range;

use crate::diagnostic::Diagnostic;
use crate::image::{Assembly, Expansion, ExpansionKind, Line, LineKind};
use crate::source::{SourceId, Sources, Span};

/// One row of a listing.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Row<'a> {
    /// The file that `number` counts in.
    pub file: SourceId,
    /// The line, from 1. In an expansion it is that of the outermost call, or of the `ENDR`.
    pub number: usize,
    /// Whether it comes from a macro or a repeat.
    pub expanded: bool,
    /// The source line. It is empty for any statement after the first of a line.
    pub text: &'a str,
    /// The statement, unless the line is only text. The start and the end of each expansion are
    /// rows too, without text.
    pub line: Option<&'a Line>,
    /// The `LIST` setting that holds for it.
    pub list: u8,
}

/// Visits every row in order. The assembly must have [`Detail::Lines`](crate::Detail::Lines).
///
/// A long line or file that is repeated costs an assembly little, so the rows have a limit of their
/// own. Past it they stop, with an error.
pub fn for_each_row<'a>(
    assembly: &'a Assembly,
    mut visit: impl FnMut(Row<'a>),
) -> Result<(), Diagnostic> {
    const MOST_MIB: usize = 256;
    const COLUMN_BYTES: usize = 48;
    let bytes = Cell::new(0);
    let mut visit = |row: Row<'a>| {
        bytes.set(bytes.get() + row.text.len() + COLUMN_BYTES);
        if bytes.get() <= MOST_MIB << 20 {
            visit(row);
        }
    };
    let mut callers = Vec::<Frame>::new();
    for line in &assembly.lines {
        let expansion = &assembly.expansions[line.expansion as usize];
        if let LineKind::Enter = line.kind {
            if let (Some(caller), ExpansionKind::Round { .. }) =
                (callers.last_mut(), &expansion.kind)
            {
                // The rounds follow the body and its `ENDR`.
                let mut body = expansion.body;
                if body.source != caller.id {
                    body = assembly.sources.get(body.source).origin().unwrap_or(body);
                }
                let end = caller.index_of(Span { start: body.end, ..body });
                caller.show_until(end + 1, line.list, &mut visit);
            }
            callers.push(Frame::new(&assembly.sources, expansion, callers.last()));
        }
        let Some(frame) = callers.last_mut() else { continue };
        let mut index = frame.index_of(line.span);
        let mut text = "";
        match line.kind {
            LineKind::Enter => {}
            LineKind::Leave => {
                let stopped_within = frame.starts[index] < line.span.start;
                frame.show_until(index + usize::from(stopped_within), line.list, &mut visit);
                index = frame.next.saturating_sub(1);
            }
            _ if index < frame.next => {}
            _ => {
                frame.show_until(index, line.list, &mut visit);
                text = frame.take_line();
            }
        }
        visit(frame.row(index, text, Some(line), line.list));
        if let LineKind::Leave = line.kind {
            callers.pop();
        }
        if bytes.get() > MOST_MIB << 20 {
            let message = format!("the listing passes its limit of {MOST_MIB} MiB here");
            return Err(Diagnostic::error(message).at(assembly.sources.locate(line.span)));
        }
    }
    Ok(())
}

/// An expansion that is being listed.
struct Frame<'a> {
    sources: &'a Sources,
    id: SourceId,
    text: &'a str,
    starts: &'a [u32],
    body: Range<usize>,
    /// The index of the first line that is not yet shown.
    next: usize,
    file: SourceId,
    numbering: Numbering,
}

#[derive(Clone, Copy)]
enum Numbering {
    /// Lines have their own numbers. The text starts at this one.
    From(usize),
    /// All lines have the number of the call.
    Call(usize),
}

impl<'a> Frame<'a> {
    fn new(sources: &'a Sources, expansion: &Expansion, caller: Option<&Frame>) -> Self {
        let (body, source) = (expansion.body, sources.get(expansion.body.source));
        let (file, numbering) = match caller {
            Some(caller) if !matches!(expansion.kind, ExpansionKind::File) => {
                let (file, number) = caller.place(caller.next.saturating_sub(1));
                (file, Numbering::Call(number))
            }
            _ => {
                let file = sources.file(body.source);
                let first = sources.line_index_in(Span { start: 0, ..body }, file).unwrap_or(0);
                (file, Numbering::From(first + 1))
            }
        };
        let (text, starts) = (source.text(), source.line_starts());
        let next = source.line_index(body.start as usize);
        Self { sources, id: body.source, text, starts, body: body.range(), next, file, numbering }
    }

    /// The line of this frame's text that `span` starts on, or was made from.
    fn index_of(&self, span: Span) -> usize {
        let last_shown = self.next.saturating_sub(1);
        if span.source != self.id {
            return self.sources.line_index_in(span, self.id).unwrap_or(last_shown);
        }
        let later = self.starts.iter().skip(last_shown + 1);
        last_shown + later.take_while(|&&start| start <= span.start).count()
    }

    /// Passes lines that hold no statement. A file shows them, but an expansion only what it ran.
    fn show_until(&mut self, end: usize, list: u8, visit: &mut impl FnMut(Row<'a>)) {
        if let Numbering::Call(_) = self.numbering {
            self.next = self.next.max(end);
        }
        while self.next < end {
            let (index, text) = (self.next, self.take_line());
            visit(self.row(index, text, None, list));
        }
    }

    /// The part of the next line that is in the body.
    fn take_line(&mut self) -> &'a str {
        let start = (self.starts[self.next] as usize).max(self.body.start);
        self.next += 1;
        let end = self.body.end.min(*self.starts.get(self.next).unwrap_or(&u32::MAX) as usize);
        self.text.get(start..end).unwrap_or_default().trim_ascii_end()
    }

    fn place(&self, index: usize) -> (SourceId, usize) {
        match self.numbering {
            Numbering::From(first) => self.sources.original_line(self.file, first + index),
            Numbering::Call(number) => (self.file, number),
        }
    }

    fn row(&self, index: usize, text: &'a str, line: Option<&'a Line>, list: u8) -> Row<'a> {
        let expanded = matches!(self.numbering, Numbering::Call(_));
        let (file, number) = self.place(index);
        Row { file, number, expanded, text, line, list }
    }
}
