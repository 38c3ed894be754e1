//! What the evaluator offers to a dialect's hooks.

use std::rc::Rc;

use super::{Action, Context, Definition};
use crate::Options;
use crate::diagnostic::{Fault, Result};
use crate::expr::{Binary, Expr, Name, Value};
use crate::layout::{Layout, Move};
use crate::source::Span;

/// What a round of a repeat does first, given its number from 0.
pub(crate) type EachRound = Rc<dyn Fn(&mut dyn Host, u64) -> Result<()>>;

/// The evaluator, as built-in functions, textual macros and custom directives see it.
pub(crate) trait Host {
    fn context(&mut self) -> &mut Context;

    fn options(&self) -> &Options;

    /// The statement that is running.
    fn statement(&self) -> Span;

    /// Reports a warning or an error that does not end the statement, if this walk is the last.
    fn complain(&mut self, fault: Fault);

    /// Counts work that a source can make as large as it likes: about a step for 8 bytes.
    fn charge(&mut self, steps: usize) -> Result<()>;

    // Values

    fn evaluate(&mut self, expr: Expr) -> Result<Value>;

    /// The value as an integer, or nothing while it is unknown. If a later pass changes it, the
    /// source is read again, so a hook may base anything on it.
    fn integer(&mut self, value: &Value, span: Span) -> Result<Option<i64>>;

    /// The same for the value of an expression.
    fn evaluate_integer(&mut self, expr: Expr) -> Result<Option<i64>> {
        let value = self.evaluate(expr)?;
        self.integer(&value, expr.span)
    }

    /// The number as the latest pass has it, without pinning it.
    fn latest(&self, value: &Value) -> Option<i64>;

    /// The string that `value` must be.
    fn string<'v>(&self, value: &'v Value, span: Span) -> Result<&'v str> {
        match value {
            Value::Text(text) | Value::Characters(text) => Ok(text),
            _ => Err(Fault::new(span, format!("expected a string, found {}", value.kind()))),
        }
    }

    /// A string's bytes in the image.
    fn bytes(&mut self, text: &str, span: Span) -> Result<Vec<u8>>;

    /// Applies an operator without pinning either side.
    fn apply(&mut self, op: Binary, left: &Value, right: &Value, span: Span) -> Result<Value>;

    // Symbols

    /// Defines the name that `target` stands for.
    fn define(&mut self, target: Expr, kind: Definition, value: Value) -> Result<()>;

    /// The name that an expression consists of, before scopes give it a meaning.
    fn name_of(&mut self, expr: Expr) -> Result<Name>;

    /// The first of the full names that is defined, above or below, or else the first of all.
    fn first_defined(&mut self, names: &[Name]) -> Name;

    /// The same for a name that is only read. If none is defined yet, it may give a stand-in that
    /// takes the right one's value at the end of the walk, which saves a second.
    fn first_or_stand_in(&mut self, names: &[Name]) -> Name;

    // The image

    /// The run address, which a later pass may change.
    fn here(&mut self) -> Value;

    /// Emits values as `DB` or `DW` would, each as an item of so many bits. They need no pinning.
    fn emit(&mut self, values: &[Value], bits: u8, span: Span) -> Result<()>;

    /// Emits bytes in the form that the image stores them.
    fn emit_bytes(&mut self, bytes: &[u8], span: Span) -> Result<()>;

    /// Changes the address, in this pass and in every later one.
    fn relocate(&mut self, step: Move, number: Option<Expr>, span: Span) -> Result<()>;

    /// Goes on with the address counter of this name, which starts at 0; the first is `Name(0)`.
    /// One that is not `in_image` only reserves space.
    fn use_counter(&mut self, name: Name, in_image: bool) -> Result<()>;

    /// Whether any bytes come before this place. The answer is pinned.
    fn has_bytes(&mut self) -> bool;

    /// The addresses and the bytes of this pass so far. Nothing in it is pinned.
    fn layout(&self) -> &Layout;

    // Files

    /// The contents of a file that the text at `span` names.
    fn read_file(&mut self, name: &str, span: Span) -> Result<Rc<Vec<u8>>>;

    /// The whole text of a source file that the text at `span` names.
    fn read_source(&mut self, name: &str, span: Span) -> Result<Span>;

    // Running statements

    /// Carries out an action as a part of the current statement, with this label and body. The
    /// label is used only by an action that names something.
    fn run(&mut self, action: Action, label: Option<Expr>, body: Span) -> Result<()>;

    /// Runs the statements of a text at once, as parts of the current one. None may open a body.
    fn run_now(&mut self, text: String) -> Result<()>;

    /// Runs a text, made from `origin` line for line, after the current statement. Like a file,
    /// it has no names of its own.
    fn expand(&mut self, text: String, origin: Span) -> Result<()>;

    /// Runs `body` at once and without messages, and counts the statements that had an error.
    /// Those emit nothing.
    fn attempt(&mut self, body: Span) -> Result<u32>;

    /// Takes the text of the next statement, which then does not run. It needs [`Hooks`](super::Hooks).
    fn next_statement(&mut self) -> Option<Span>;

    /// Runs each text, made from `body` line for line, as one round of a repeat.
    fn repeat_texts(&mut self, texts: Vec<String>, body: Span) -> Result<()>;

    /// Runs `body` so many times, and `each` with the round's number at the start of each.
    fn repeat_with(&mut self, count: u64, body: Span, each: EachRound) -> Result<()>;

    // What is open

    /// If only repeats run inside the last of [`Context::calls`], how many of them do.
    fn repeats_in_call(&self) -> Option<usize>;

    /// Goes on with that call from the same line of another text, made from its body.
    fn replace_call_text(&mut self, text: String) -> Result<()>;

    /// How many files, macro calls and repeats are running inside each other.
    fn depth(&self) -> usize;

    /// How many macro calls, and how many files, are open.
    fn calls_and_files(&mut self) -> (usize, usize);

    /// If a macro call or a round runs inside so many others, a number that no other one has.
    fn expansion(&self, depth: usize) -> Option<u32>;

    fn open_conditions(&self) -> usize;

    // Passes

    /// Whether the source is being read for the first time. A source that asks, and uses a symbol
    /// above its definition, is read again, and keeps what it defined only the first time.
    fn is_first_pass(&mut self) -> bool;

    /// Has every pass read the source, until two of them give the same bytes.
    fn walk_every_pass(&mut self);
}
