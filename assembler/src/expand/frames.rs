//! The one stack of files, macro calls, repeats and function calls.

use std::rc::Rc;

use super::{Caller, add_backtrace};
use crate::diagnostic::{Diagnostic, Fault, Related, Result};
use crate::expr::{Interner, List, Name};
use crate::parse::{MacroCall, Nesting, Rounds};
use crate::source::{Source, SourceId, Sources, Span};
use crate::symbols::{Holds, ScopeId};
use crate::value::Locals;

/// How deep files, macros, repeats and functions may nest in all.
const DEEPEST: usize = 10_000;

#[derive(Default)]
pub(crate) struct Frames {
    all: Vec<Frame>,
    view: View,
    /// What the textual macros among them have bound.
    calls: Vec<MacroCall>,
}

/// Whose names an expression sees: those of the top frame, except in a macro's argument.
#[derive(Clone, Copy, Default)]
pub(crate) struct View {
    frame: usize,
    /// In an argument, the tick of the call.
    call: Option<u64>,
}

pub(crate) struct Frame {
    pub kind: FrameKind,
    pub body: Span,
    /// Where the next statement is sought.
    pub at: u32,
    /// The statement that started it.
    pub call: Span,
    /// Whether its text may run again, so that its statements are worth keeping.
    pub is_cached: bool,
    /// The macro whose parameters it sees.
    pub binding: Option<Binding>,
    /// Which names its own scope holds, if it has one.
    pub holds: Option<Holds>,
    pub before: Before,
    /// Tells its text, or this round of it, from every other that has run.
    pub serial: u64,
    /// Its index among the recorded expansions.
    pub expansion: u32,
    /// The frame whose names the statement that started it saw.
    parent: usize,
    outermost_call: Option<Span>,
    nesting: Nesting,
}

/// What was open when a frame began. It cannot close these, and must close all else.
#[derive(Clone, Copy, Default)]
pub(crate) struct Before {
    pub conditions: usize,
    pub blocks: usize,
    pub scope: ScopeId,
    pub module: ScopeId,
}

pub(crate) enum FrameKind {
    File,
    /// By its index among the macros.
    Macro(u32),
    Repeat(Repeat),
    Function {
        name: Name,
        is_expression: bool,
        locals: Rc<Locals>,
    },
}

pub(crate) struct Repeat {
    pub round: u64,
    /// The largest number while it is not known.
    pub count: u64,
    pub rounds: Rounds,
}

/// The arguments of a macro that takes operands, and where they are written.
#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub index: u32,
    pub arguments: List,
    /// The default arguments of the last parameters, if the call needs any.
    pub defaults: List,
    /// The frame, the scope, the module and the tick of the call.
    pub caller: usize,
    pub scope: ScopeId,
    pub module: ScopeId,
    pub tick: u64,
}

impl Frame {
    #[inline(always)]
    pub fn new(kind: FrameKind, body: Span, call: Span, before: Before) -> Self {
        let (binding, holds, outermost_call, nesting) = Default::default();
        Self {
            kind,
            body,
            at: body.start,
            call,
            is_cached: false,
            binding,
            holds,
            before,
            serial: 0,
            expansion: 0,
            parent: 0,
            outermost_call,
            nesting,
        }
    }

    /// The text that has not run yet.
    #[inline(always)]
    pub fn rest(&self) -> Span {
        Span { start: self.at, ..self.body }
    }

    /// What a backtrace says of it.
    pub fn caller(&self, macro_name: &dyn Fn(u32) -> Name) -> Caller {
        match &self.kind {
            FrameKind::File => Caller::File,
            FrameKind::Macro(index) => Caller::Macro(macro_name(*index)),
            FrameKind::Repeat(repeat) => Caller::Round(repeat.round),
            FrameKind::Function { name, .. } => Caller::Function(*name),
        }
    }

    pub fn is_expansion(&self) -> bool {
        matches!(self.kind, FrameKind::Macro(_) | FrameKind::Repeat(_))
    }

    /// Makes the round that is running the last.
    pub fn end_repeat(&mut self) {
        if let FrameKind::Repeat(repeat) = &mut self.kind {
            repeat.count = 0;
        }
    }

    /// Goes back for the next round, if it is a repeat that has one.
    #[inline(always)]
    pub fn next_round(&mut self) -> bool {
        let FrameKind::Repeat(repeat) = &mut self.kind else { return false };
        if repeat.round + 1 >= repeat.count {
            return false;
        }
        repeat.round += 1;
        if let Rounds::Texts(texts) = &repeat.rounds {
            self.body = texts[repeat.round as usize];
        }
        self.at = self.body.start;
        true
    }
}

impl Frames {
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.all.len()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> &Frame {
        &self.all.as_slice()[index]
    }

    pub fn get_mut(&mut self, index: usize) -> &mut Frame {
        &mut self.all[index]
    }

    /// The frame whose text is running. There must be one.
    #[inline(always)]
    pub fn top(&mut self) -> &mut Frame {
        let all = self.all.as_mut_slice();
        &mut all[all.len() - 1]
    }

    /// The frame whose names an expression sees.
    #[inline(always)]
    pub fn current(&self) -> &Frame {
        self.get(self.view.frame)
    }

    #[inline(always)]
    pub fn current_index(&self) -> usize {
        self.view.frame
    }

    pub fn iter(&self) -> impl Iterator<Item = &Frame> {
        self.all.iter()
    }

    /// Where the user has written a name that substitution has brought to a span: on its line and,
    /// if that has it less often than the running text, among the arguments of the nearest call.
    pub fn spellings(&self, name: &str, span: Span, sources: &Sources) -> Option<Vec<Span>> {
        /// Keeps the search short in a deep recursion.
        const MOST_CALLS: usize = 16;
        let running = sources.get(span.source);
        let line = running.line_range(running.line_index(span.start as usize));
        let line = Span { start: line.start as u32, end: line.end as u32, ..span };
        // Some syntaxes put their arguments into upper case.
        [false, true].into_iter().filter(|_| !name.is_empty()).find_map(|any_case| {
            let find = |within| sources.find_name(name, sources.written(within), any_case);
            let mut found = find(span);
            if found.is_empty() || sources.find_name(name, line, any_case).len() > find(line).len()
            {
                let mut calls = self.all.iter().rev().take(MOST_CALLS).map(|it| find(it.call));
                found.extend(calls.find(|it| !it.is_empty()).unwrap_or_default());
            }
            Some(found).filter(|it| !it.is_empty())
        })
    }

    #[inline(always)]
    pub fn push(&mut self, mut frame: Frame) -> Result<()> {
        if self.all.len() >= DEEPEST {
            let message =
                format!("files, macros and repeats nest deeper than the limit of {DEEPEST}");
            return Err(Fault::fatal(frame.call, message));
        }
        let Nesting { files, calls, repeats_in_call } = self.nesting();
        frame.nesting = match frame.kind {
            FrameKind::File => Nesting { files: files + 1, calls, repeats_in_call: None },
            FrameKind::Macro(_) => Nesting { files, calls: calls + 1, repeats_in_call: Some(0) },
            FrameKind::Repeat(_) => {
                Nesting { files, calls, repeats_in_call: repeats_in_call.map(|it| it + 1) }
            }
            FrameKind::Function { .. } => Nesting { files, calls, repeats_in_call: None },
        };
        frame.outermost_call = match self.outermost_call() {
            None if !matches!(frame.kind, FrameKind::File) => Some(frame.call),
            outer => outer,
        };
        frame.parent = std::mem::replace(&mut self.view.frame, self.all.len());
        self.all.push(frame);
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.view.frame = self.top().parent;
        self.all.truncate(self.all.len() - 1);
        if !self.calls.is_empty() {
            self.calls.truncate(self.nesting().calls as usize);
        }
    }

    /// Has expressions see the names of the call that made a binding. Gives the view before.
    #[inline(always)]
    pub fn look_from(&mut self, binding: Binding) -> View {
        std::mem::replace(&mut self.view, View { frame: binding.caller, call: Some(binding.tick) })
    }

    #[inline(always)]
    pub fn restore(&mut self, view: View) {
        self.view = view;
    }

    /// In a macro's argument, the tick of the call.
    pub fn call_tick(&self) -> Option<u64> {
        self.view.call
    }

    #[inline(always)]
    pub fn nesting(&self) -> Nesting {
        match self.all.as_slice() {
            [.., top] => top.nesting,
            [] => Nesting::default(),
        }
    }

    /// The outermost macro call or repeat that is running.
    #[inline(always)]
    pub fn outermost_call(&self) -> Option<Span> {
        match self.all.as_slice() {
            [.., top] => top.outermost_call,
            [] => None,
        }
    }

    /// The innermost repeat that an expression sees.
    pub fn innermost_repeat(&self) -> Option<&Repeat> {
        let mut seen = std::iter::successors(Some(self.view.frame), |&it| {
            (it > 0).then(|| self.all[it].parent)
        });
        seen.find_map(|index| match &self.all[index].kind {
            FrameKind::Repeat(repeat) => Some(repeat),
            _ => None,
        })
    }

    /// The variables of the function call that an expression sees.
    #[inline(always)]
    pub fn locals(&self) -> Option<&Rc<Locals>> {
        match &self.current().kind {
            FrameKind::Function { locals, .. } => Some(locals),
            _ => None,
        }
    }

    /// Keeps what the textual macro of the top frame has bound, until that frame ends.
    pub fn bind_text(&mut self, call: MacroCall) {
        self.calls.push(call);
    }

    /// Replaces what the innermost textual macro has bound.
    pub fn rebind_text(&mut self, call: MacroCall) {
        self.calls.pop();
        self.calls.push(call);
    }

    pub fn calls(&self) -> &[MacroCall] {
        &self.calls
    }

    /// Moves the innermost macro call, and the repeats inside it, to the same lines of a new text.
    pub fn move_call(&mut self, source: SourceId, sources: &Sources) -> Result<(), &'static str> {
        let Some(repeats) = self.nesting().repeats_in_call else { return Ok(()) };
        let first = self.all.len() - 1 - repeats as usize;
        let moved = &mut self.all[first..];
        let old = moved[0].body.source;
        if moved.iter().any(|it| it.body.source != old) {
            return Err("the arguments of a macro cannot change inside a repeat over a list");
        }
        let place = |offset| same_place(sources.get(old), offset, sources.get(source));
        for frame in moved {
            (frame.body, frame.at) = (
                Span { source, start: place(frame.body.start), end: place(frame.body.end) },
                place(frame.at),
            );
        }
        Ok(())
    }

    /// Gives a message of the running statement its place, and the calls that led there.
    pub fn locate(
        &self,
        fault: Fault,
        statement: Span,
        sources: &Sources,
        names: &Interner,
        macro_name: &dyn Fn(u32) -> Name,
    ) -> Diagnostic {
        let span = fault.span();
        let mut diagnostic = fault.locate(sources);
        let is_argument =
            |call: Span| call.source == span.source && call.range().contains(&span.range().start);
        if self.all.iter().any(|it| it.binding.is_some() && is_argument(it.call))
            && !is_argument(statement)
        {
            diagnostic
                .backtrace
                .push(Related::new("the argument is used here", sources.locate(statement)));
        }
        let calls: Vec<_> =
            self.all.iter().skip(1).rev().map(|it| (it.caller(macro_name), it.call)).collect();
        add_backtrace(&mut diagnostic, &calls, sources, names);
        diagnostic
    }
}

/// The offset in `new` that is where `offset` is in `old`: before a line's statement, or after it.
fn same_place(old: &Source, offset: u32, new: &Source) -> u32 {
    if offset as usize >= old.text().len() {
        return new.text().len() as u32;
    }
    let line = old.line_index(offset as usize);
    let (from, to) = (old.line_range(line), new.line_range(line));
    let is_after = old.text().get(offset as usize..from.end).is_none_or(|it| it.trim().is_empty());
    (if is_after { to.end } else { to.start }) as u32
}
