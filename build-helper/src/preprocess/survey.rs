//! Looks through a source and its headers for what the preprocessor would get wrong in silence.

use std::collections::BTreeSet;
use std::ops::Range;

use romsmith::diagnostic::Diagnostic;
use romsmith::source::Source;

use super::Run;
use crate::Error;
use crate::disk::real;
use crate::messages::Messages;

pub(super) fn refuse_traps(main: &Source, run: &Run) -> Result<(), Error> {
    let mut messages = Messages::default();
    let mut project = run.project.fork();
    let mut seen = BTreeSet::new();
    let (mut waiting, mut header) = (Vec::new(), None);
    loop {
        let source = header.as_ref().unwrap_or(main);
        if !source.encoding().can_encode() {
            let message = format!("the C preprocessor cannot read {}", source.encoding());
            messages
                .0
                .push(Diagnostic::error(message).at(source.locate(0..0)).help("save it as UTF-8"));
        }
        let mut lexer = Lexer::default();
        for index in 0..source.line_starts().len() {
            let range = source.line_range(index);
            let line = &source.text()[range.clone()];
            messages.0.extend(lexer.trap(source, range.clone()));
            // The preprocessor would wait on a pipe, and read a device for ever.
            match run.search.include(line, source.path(), &mut project) {
                Some(Ok(found)) if seen.insert(real(&project.root.join(found.path()))) => {
                    waiting.push(found)
                }
                Some(Err(why)) => {
                    let error = Diagnostic::error(format!("cannot read the included file: {why}"));
                    messages.0.push(error.at(source.locate(range)));
                }
                _ => {}
            }
        }
        header = waiting.pop();
        if header.is_none() {
            return messages.finish();
        }
    }
}

/// As much of C's view of a file as shows where it runs past the end of a `;` comment.
#[derive(Default)]
struct Lexer {
    in_c_comment: bool,
    in_directive: bool,
}

impl Lexer {
    fn trap(&mut self, source: &Source, range: Range<usize>) -> Option<Diagnostic> {
        let line = source.text()[range.clone()].trim_end();
        let is_directive = self.in_directive || line.trim_start().starts_with('#');
        self.in_directive = is_directive && line.ends_with('\\');
        let comment = self.comment_start(line).filter(|_| !is_directive)?;
        let error = |at: usize, length: usize, message: &str| {
            let start = range.start + at;
            Some(Diagnostic::error(message).at(source.locate(start..start + length)))
        };
        if self.in_c_comment {
            self.in_c_comment = false;
            let message =
                "to the C preprocessor, this `/*` turns the following lines into a comment";
            return error(line.rfind("/*")?, 2, message).map(|it| it.help("write `/ *`"));
        }
        // In Shift JIS the second byte of many characters is that of `\`.
        let (at, last) = line.char_indices().next_back().filter(|&(at, _)| at > comment)?;
        let mut bytes = Vec::new();
        source
            .encoding()
            .encode(&line[at..], &mut bytes)
            .ok()
            .filter(|()| bytes.ends_with(b"\\"))?;
        let message = "to the C preprocessor, this character joins the next line to the comment";
        error(at, last.len_utf8(), message).map(|it| it.help("end the comment with another one"))
    }

    /// The offset of the first `;` that is outside strings and C's comments.
    fn comment_start(&mut self, line: &str) -> Option<usize> {
        let (bytes, mut at, mut quote, mut start) = (line.as_bytes(), 0, None, None);
        while at < bytes.len() {
            let mut length = 1;
            match (&bytes[at..], quote) {
                ([b'*', b'/', ..], _) if self.in_c_comment => {
                    (self.in_c_comment, length) = (false, 2)
                }
                _ if self.in_c_comment => {}
                ([b'\\', ..], Some(_)) => length = 2,
                ([byte, ..], Some(open)) if *byte == open => quote = None,
                // The lone `'` of `af'` opens no string.
                ([open @ (b'"' | b'\''), rest @ ..], None) if rest.contains(open) => {
                    quote = Some(*open)
                }
                ([b'/', b'*', ..], None) => (self.in_c_comment, length) = (true, 2),
                ([b'/', b'/', ..], None) => break,
                ([b';', ..], None) => start = start.or(Some(at)),
                _ => {}
            }
            at += length;
        }
        start
    }
}
