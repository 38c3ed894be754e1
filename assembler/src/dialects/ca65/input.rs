//! The stream of tokens: those of files, macro calls and repeats, with `.define`s replaced.

use super::keywords::{KEYWORDS, Role};
use super::macros::{self, Arguments, Macros};
use super::queue::{BATCH, Queue};
use super::scanner::Scanner;
use super::{Assembler, Kind, Token};
use crate::extension::units::*;

/// How deep brackets, functions and the arguments of `.define`s may nest.
const DEEPEST: u32 = 200;

#[derive(Clone, Default)]
pub struct Input {
    /// One for each of the unit's frames.
    layers: Vec<Layer>,
    /// What comes before the rest of the top layer. It never goes past a line.
    pub queue: Queue,
    /// While a body is recorded, `.concat` and its like stay as they are.
    pub is_recording: bool,
    /// After `.define` and `.undefine`, a name stands for itself.
    pub keeps_names: bool,
    /// The next macro that is to give a token ends instead. A repeat inside it still runs out.
    pub is_exiting: bool,
    /// `.end` has run.
    pub has_ended: bool,
    depth: u32,
}

#[derive(Clone)]
enum Layer {
    File(Scanner),
    Body(Body),
}

#[derive(Clone)]
struct Body {
    tokens: Rc<[Token]>,
    /// The tokens that it has last put into the queue.
    start: usize,
    at: usize,
    /// Nothing in a repeat.
    arguments: Option<Arguments>,
    round: u32,
}

impl Body {
    /// Adds the rest of its line to `line`, and gives the steps that its arguments took.
    #[inline(always)]
    fn give_line(&mut self, line: &mut Vec<Token>) -> usize {
        let (tokens, mut at, mut steps) = (&*self.tokens, self.at, 0);
        while at < tokens.len() {
            let token = tokens[at];
            at += 1;
            match (token.kind, &self.arguments) {
                (Kind::Counter, _) => line.push(token.with(Kind::Number, self.round)),
                (Kind::Parameter | Kind::Private | Kind::ParamCount, Some(arguments)) => {
                    steps += arguments.replace(token, line);
                    if line.len() >= BATCH {
                        break;
                    }
                }
                (Kind::Newline, _) => {
                    line.push(token);
                    break;
                }
                _ => line.push(token),
            }
        }
        (self.start, self.at) = (self.at, at);
        steps
    }
}

impl Input {
    /// The files that are open, the innermost first.
    pub fn files(&self) -> impl Iterator<Item = &Source> {
        self.layers.iter().rev().filter_map(|it| match it {
            Layer::File(scanner) => Some(&*scanner.source),
            Layer::Body(_) => None,
        })
    }

    pub fn is_in_macro(&self) -> bool {
        self.layers
            .iter()
            .rev()
            .any(|it| matches!(it, Layer::Body(Body { arguments: Some(_), .. })))
    }

    /// In a body, the first token of its line, before any argument took its place.
    #[inline(always)]
    pub fn place(&self) -> Option<Token> {
        match self.layers.as_slice() {
            [.., Layer::Body(body)] if body.at > 0 => Some(body.tokens[body.start]),
            _ => None,
        }
    }

    /// In a branch of a body that is not taken, passes the tokens that cannot end the branch.
    #[inline(always)]
    pub fn pass_idle(&mut self, macros: &Macros) {
        if let [.., Layer::Body(body)] = self.layers.as_mut_slice()
            && self.queue.at == self.queue.tokens.len()
        {
            let tokens = &*body.tokens;
            while body.at < tokens.len() {
                match tokens[body.at].kind {
                    Kind::If | Kind::Else | Kind::ElseIf | Kind::EndIf | Kind::Parameter => break,
                    Kind::Name if macros.hides_conditional(tokens[body.at].name()) => break,
                    _ => body.at += 1,
                }
            }
        }
    }

    /// Forgets what an error has left half done.
    pub fn recover(&mut self) {
        (self.is_recording, self.keeps_names, self.depth) = (false, false, 0);
    }
}

impl Assembler<'_> {
    pub fn enter_file(&mut self, text: Span) -> Result<()> {
        self.unit.spend(text.range().len() / 4)?;
        self.unit.enter(FrameKind::File, text)?;
        let source = self.unit.object.sources.get(text.source).clone();
        self.input.layers.push(Layer::File(Scanner { source, rest: text }));
        Ok(())
    }

    /// Starts a macro call, which has arguments, or a repeat.
    #[inline]
    pub fn enter_body(
        &mut self,
        kind: FrameKind,
        text: Span,
        tokens: Rc<[Token]>,
        arguments: Option<Arguments>,
    ) -> Result<()> {
        self.unit.spend(8 + tokens.len() / 2)?;
        self.unit.enter(kind, text)?;
        self.input.layers.push(Layer::Body(Body { tokens, start: 0, at: 0, arguments, round: 0 }));
        Ok(())
    }

    /// Reads the next token ahead, as a layer has it.
    #[inline(always)]
    pub fn pull(&mut self) -> Result<()> {
        if self.input.queue.at == self.input.queue.tokens.len() {
            self.refill()?;
        }
        let queue = &mut self.input.queue;
        self.token = queue.tokens.as_slice()[queue.at];
        queue.at += 1;
        Ok(())
    }

    #[inline(never)]
    fn refill(&mut self) -> Result<()> {
        self.input.queue.tokens.clear();
        self.input.queue.at = 0;
        loop {
            let line = &mut self.input.queue.tokens;
            match self.input.layers.as_mut_slice() {
                [.., Layer::File(scanner)] if scanner.rest.start < scanner.rest.end => {
                    return scanner.give_line(line, &mut self.lexicon, &mut self.unit.object.names);
                }
                [.., Layer::Body(body)]
                    if body.at < body.tokens.len()
                        && !(self.input.is_exiting && body.arguments.is_some()) =>
                {
                    self.unit.budget.charge(body.give_line(line));
                    if !line.is_empty() {
                        return Ok(());
                    }
                }
                [] => {
                    line.push(self.token.with(Kind::End, 0));
                    return Ok(());
                }
                _ => self.end_layer()?,
            }
        }
    }

    /// Goes on when the top layer has nothing more.
    fn end_layer(&mut self) -> Result<()> {
        if let [.., Layer::Body(body)] = self.input.layers.as_mut_slice()
            && self.unit.next_round()
        {
            (body.at, body.round) = (0, body.round + 1);
            return self.unit.spend(4 + body.tokens.len() / 2);
        }
        let frame = self.unit.frames.current();
        let (mut end, floor) = (frame.body.end, frame.before.conditions);
        match self.input.layers.pop() {
            Some(Layer::Body(Body { arguments: Some(arguments), tokens, at, .. })) => {
                self.macros.recycle(arguments);
                if std::mem::take(&mut self.input.is_exiting) {
                    end = tokens[..at].last().map_or(end, |it| it.span().end).min(end);
                    while self.unit.conditions.depth() > floor {
                        self.unit.conditions.end();
                    }
                }
            }
            Some(Layer::File(_)) => {
                while self.unit.conditions.depth() > floor {
                    let open = self.unit.conditions.end().unwrap_or_default();
                    self.unit.report(Fault::new(open, "this has no `.endif` in its file"));
                }
            }
            _ => {}
        }
        self.unit.leave(end);
        Ok(())
    }

    /// Leaves all files, as `.end` asks.
    pub fn leave_all(&mut self) {
        while self.input.layers.pop().is_some() {
            self.unit.leave(self.unit.frames.current().body.end);
        }
        while self.unit.conditions.end().is_some() {}
        self.input.has_ended = true;
    }

    /// Reads the next token ahead.
    #[inline]
    pub fn next(&mut self) -> Result<()> {
        self.pull()?;
        self.settle()
    }

    /// Replaces the token that has been pulled, if it stands for others.
    #[inline(always)]
    pub fn settle(&mut self) -> Result<()> {
        match self.token.kind {
            Kind::Name if self.macros.is_define(self.token.name()) => self.replace(),
            Kind::Rewrite => self.replace(),
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn replace(&mut self) -> Result<()> {
        while self.token.is(Kind::Name)
            && !self.input.keeps_names
            && self.macros.is_define(self.token.name())
        {
            self.nested(macros::expand_define)?;
            self.pull()?;
        }
        if self.token.is(Kind::Rewrite)
            && !self.input.is_recording
            && let Role::Rewrite(rewrite) = KEYWORDS[self.token.value as usize].1
        {
            return self.nested(rewrite);
        }
        Ok(())
    }

    /// Runs something that may come back to itself.
    #[inline(always)]
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        ensure!(
            self.input.depth < DEEPEST,
            self.token.span(),
            "this nests deeper than the limit of {DEEPEST}"
        );
        self.input.depth += 1;
        let result = read(self);
        self.input.depth -= 1;
        result
    }
}
