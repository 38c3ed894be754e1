//! What the engine offers to the hooks of a syntax while a statement runs.

use std::any::Any;
use std::rc::Rc;

use super::{Action, Definition, MacroCall, Reader, States};
use crate::Options;
use crate::diagnostic::{Fault, Result};
use crate::expr::{Binary, Expr, Name};
use crate::layout::Move;
use crate::source::Span;
use crate::symbols::{Access, Holds, LastUse, Scopes, Sought};
use crate::tape::{Number, Tape};
use crate::value::{Array, Value};

/// The rounds of a repeat.
pub(crate) enum Rounds {
    Count(u64),
    Elements(Rc<Array>),
    /// Each round is one of these texts, which were made from the body line for line.
    Texts(Vec<Span>),
    /// So many rounds, each of which starts with this call.
    Hooked(u64, EachRound),
    /// There is another round if this holds.
    While(Expr),
}

/// Is given the number of a round, from 0.
pub(crate) type EachRound = Rc<dyn Fn(&mut dyn Host, u64) -> Result<()>>;

/// How much is open around a statement.
#[derive(Clone, Copy, Default)]
pub(crate) struct Nesting {
    pub files: u32,
    pub calls: u32,
    /// If only repeats run inside the innermost macro call, how many of them do.
    pub repeats_in_call: Option<u32>,
}

pub(crate) trait Host {
    fn reader(&mut self) -> &mut Reader;
    fn tape(&mut self) -> &mut Tape;
    fn scopes(&mut self) -> &mut Scopes;
    fn options(&self) -> &Options;

    /// What the syntax keeps during one walk. The parser cannot see it: that sees [`Reader::own`].
    fn states(&mut self) -> &mut States;

    /// What the syntax carries from each walk to the next.
    fn lasting(&mut self) -> &mut States;

    /// The statement that is running.
    fn statement(&self) -> Span;

    /// Reports a warning or an error that does not end the statement, if this walk is the last.
    fn complain(&mut self, fault: Fault);

    /// Whether the source is being read for the first time. A source that asks, and uses a symbol
    /// above its definition, is read again, and keeps what it defined only the first time.
    fn is_first_pass(&mut self) -> bool;

    // Values and symbols

    fn evaluate(&mut self, expr: Expr) -> Result<Value>;
    fn to_number(&mut self, value: &Value, span: Span) -> Result<Number>;

    /// The value as a listing shows it.
    fn show(&mut self, value: &Value) -> String;

    /// Applies an operator without pinning either side.
    fn apply(&mut self, op: Binary, left: &Value, right: &Value, span: Span) -> Result<Value>;

    /// Defines the name that `target` stands for.
    fn define(&mut self, target: Expr, kind: Definition, value: Value) -> Result<()>;

    /// The name that an expression consists of, before scopes give it a meaning.
    fn name_of(&mut self, expr: Expr) -> Result<Name>;

    /// The full name of a symbol.
    fn find(&mut self, sought: Sought, access: Access) -> Name;
    fn last_use(&mut self, full_name: Name) -> LastUse;

    // The image

    /// Emits values as `DB` or `DW` would, each as an item of so many bits. They need no pinning.
    fn emit(&mut self, values: &[Value], bits: u8, span: Span) -> Result<()>;

    /// Emits bytes in the form that the image stores them.
    fn emit_bytes(&mut self, bytes: &[u8], span: Span) -> Result<()>;

    /// Changes the address, in this pass and in every later one.
    fn relocate(&mut self, step: Move, numbers: [Option<Expr>; 2], span: Span) -> Result<()>;

    // Files

    /// The contents of a file that the text at `span` names.
    fn read_file(&mut self, name: &str, span: Span) -> Result<Rc<Vec<u8>>>;

    /// The whole text of a source file that the text at `span` names.
    fn read_source(&mut self, name: &str, span: Span) -> Result<Span>;

    // Running statements

    /// Carries out an action as a part of the current statement, with this label and body. The
    /// label is used only by an action that names something.
    fn run(&mut self, action: Action, label: Option<Expr>, body: Span) -> Result<()>;

    /// Runs the statements of a text at once, as parts of the current one, and gives the bytes that
    /// they emit in this walk. None may open a body.
    fn run_now(&mut self, text: String) -> Result<&[u8]>;

    /// Runs a text after the current statement. Like a file, it has no names of its own.
    fn include(&mut self, text: Span) -> Result<()>;

    /// Starts a repeat. Each round gets a scope if it `holds` any names.
    fn repeat(&mut self, rounds: Rounds, body: Span, holds: Option<Holds>) -> Result<()>;

    /// Runs `body` at once and without messages, and counts the statements that had an error.
    /// Those emit nothing.
    fn attempt(&mut self, body: Span) -> Result<u32>;

    /// Takes the text of the next statement, which then does not run.
    fn next_statement(&mut self) -> Option<Span>;

    // For an editor

    /// Notes a use of the symbol with this full name.
    fn note_use(&mut self, full_name: Name, span: Span);

    /// Notes where the name of a symbol is spelt, if the next statement to define it does not.
    fn note_spelling(&mut self, full_name: Name, span: Span);

    /// Notes that a span `defines` or uses a name that the syntax replaces by text.
    fn note_text(&mut self, name: &str, within: Span, defines: bool);

    // What is open

    fn nesting(&self) -> Nesting;
    fn open_conditions(&self) -> usize;

    /// What each textual macro that is running has bound, the outermost first.
    fn calls(&self) -> &[MacroCall];

    /// Replaces the last of those, and goes on from the same line of a text made from its body.
    fn replace_call(&mut self, call: MacroCall, text: String) -> Result<()>;
}

impl dyn Host + '_ {
    /// The syntax's state of this type, which each walk starts as the default.
    #[inline]
    pub fn state<T: Any + Default>(&mut self) -> &mut T {
        self.states().get_mut()
    }

    /// Counts work that a source can make as large as it likes: about a step for 8 bytes.
    pub fn charge(&mut self, steps: usize) -> Result<()> {
        let statement = self.statement();
        self.reader().budget.spend(steps, statement)
    }

    /// The value as an integer, or nothing while it is unknown. If a later pass changes it, the
    /// source is read again, so a hook may base anything on it.
    pub fn integer(&mut self, value: &Value, span: Span) -> Result<Option<i64>> {
        let number = self.to_number(value, span)?;
        Ok(self.tape().pin(number))
    }

    pub fn evaluate_integer(&mut self, expr: Expr) -> Result<Option<i64>> {
        let value = self.evaluate(expr)?;
        self.integer(&value, expr.span)
    }

    /// The run address, which a later pass may change.
    pub fn here(&mut self) -> Value {
        Value::Number(self.tape().address(false))
    }

    /// The load address, which a later pass may change.
    pub fn load_address(&mut self) -> Value {
        Value::Number(self.tape().address(true))
    }
}
