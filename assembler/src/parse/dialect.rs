//! A syntax as data. What data cannot say is a hook, written in the dialect's own file.

pub(crate) use super::classes::{Classes, byte_set};
use super::numbers::NumberRules;
use super::strings::Quote;
use super::{Action, Host, Macro, MacroCall, Parser, Role};
use crate::diagnostic::{Fault, Result};
use crate::expr::{Arithmetic, Binary, Expr, Name, Reference, Unary};
use crate::image::SavedFile;
use crate::layout::Overlap;
use crate::source::{Encoding, Span};
use crate::symbols::Access;
use crate::value::Value;

/// Write one as `Dialect { name: "...", ..Dialect::COMMON }`.
pub(crate) struct Dialect {
    pub name: &'static str,
    /// What CPU cores are told of the syntax: the tags of a `.cpu` table that apply, its name first.
    pub cpu_tags: &'static [&'static str],
    /// For a syntax that leaves its expressions to the core.
    pub for_cpu: Option<ForCpu>,

    // Scanning
    pub classes: Classes,
    /// What parts two statements on a line. A backslash also joins lines.
    pub separator: Option<u8>,
    /// Comments that start with more than one character. Their first characters must be of the
    /// class [`Classes::MAYBE_BLANK`], and not [`Classes::END`].
    pub comments: &'static [Comment],
    /// Skips what starts with a character of the class [`Classes::MARGIN`] where a statement is
    /// sought, and is none: a line number, or a comment with rules of its own. Says whether it did.
    pub skip_margin: fn(&mut Parser) -> bool,
    pub numbers: NumberRules,
    pub quotes: &'static [Quote],

    // Statements
    pub labels: Labels,
    /// Lower-case names, separated by blanks, and what they mean.
    pub directives: &'static [(&'static str, Directive)],
    /// Whether any directive may have a dot before it.
    pub dotted_directives: bool,
    /// Reads the start of a statement that does not start with a name, such as `* = $1000`.
    pub odd_statement: fn(&mut Parser) -> Option<&'static Directive>,
    /// For a syntax that rewrites each statement before it is parsed.
    pub rewriter: Option<Rewriter>,

    // Operands of instructions
    /// Whether the names of registers and conditions are closed to symbols, and are values.
    pub reserves_words: bool,
    /// Whether a register is written all in one letter case, so that `De` is a symbol.
    pub words_in_one_case: bool,
    /// Whether `[x]` means `(x)` where that is a memory operand.
    pub square_brackets: bool,
    /// Whether `(x)` is an immediate in an instruction that takes no memory operand.
    pub loose_parentheses: bool,
    /// Whether that draws a warning.
    pub warns_of_parentheses: bool,
    /// Is offered a mnemonic and operands that the CPU has no form for, and says if it took them.
    pub no_form: fn(&mut dyn Host, Name, Span) -> Result<bool>,

    // Expressions
    /// Where one operator's text starts another's, the longer comes first.
    pub binary: &'static [(&'static str, Binary, u8)],
    /// A prefix operator takes all to its right that binds tighter than its level.
    pub prefix: &'static [(&'static str, Unary, u8)],
    /// Whether there is `a ? b : c`, and it, `&&` and `||` evaluate only the sides that they need.
    pub short_circuits: bool,
    /// Whether to warn of expressions that C would group to another value.
    pub warns_of_precedence: bool,
    /// Whether `x[1]` is an element of an array.
    pub indexes_arrays: bool,
    /// Whether `f(1)` calls the value of `f`.
    pub calls_values: bool,
    /// The mark that appends the value of an expression to a name.
    pub joiner: Option<&'static str>,
    pub builtins: &'static [Builtin],
    /// Gives the built-in function that an undefined one, in lower case, is likely meant for.
    pub builtin_for: fn(&str) -> Option<String>,
    /// Reads an operand that only this syntax has, such as `$`, if one is next. It is asked when
    /// the next thing is no number, string or bracket, before it is taken for a name.
    pub operand: fn(&mut Parser) -> Result<bool>,
    /// The bytes at which [`operand`](Self::operand) is asked before anything else is tried.
    pub operand_first: &'static [bool; 256],
    /// Whether [`operand`](Self::operand) takes any operand that starts like a name.
    pub operand_takes_names: bool,

    // Values
    pub arithmetic: Arithmetic,
    pub reals: Reals,
    pub characters: Characters,
    /// Gives an operator its meaning for values that are not both integers, if it has its own.
    pub operator: Operator,
    /// Whether a value that is no integer counts as true, if that is not by its number.
    pub is_true: fn(&Value) -> Option<bool>,

    // Symbols
    pub case_sensitive: bool,
    /// Tells the kind of a name that starts with one of the prefix characters.
    pub prefixed_name: fn(&mut Parser, Reference) -> Reference,
    /// Gives the full name for one of the kind [`NameKind::Own`](crate::expr::NameKind::Own).
    pub own_name: OwnName,
    /// Given a parser for a label to which nothing refers, says if it was meant as something else.
    pub unused_label: Option<fn(&mut Parser) -> Option<Fault>>,
    /// Whether a label or a constant may be defined again with the same value.
    pub restates_symbols: bool,

    // Macros and files
    pub macros: Macros,
    /// How many times over a file may include itself.
    pub self_includes: usize,
    /// Whether the end of a macro or a repeat also ends the conditionals that are open in it.
    pub bodies_end_conditions: bool,
    /// Whether a file is also sought beside the first source, where its tool would be started. A
    /// name in angle brackets is then sought beside the file that names it last.
    pub searches_main_folder: bool,

    // Around a walk
    /// Runs before each source file that the settings name, and is given its text.
    pub before_source: fn(&mut dyn Host, Span) -> Result<()>,
    /// Says, after a walk, whether that took something for granted which turned out otherwise.
    pub end_walk: fn(&mut dyn Host) -> bool,
    /// Runs once the last pass has ended without errors.
    pub finish: fn(&mut dyn Host) -> Finished,

    // The image
    /// The encoding of strings in the image, if it is not that of their file.
    pub charset: Option<Encoding>,
    /// Finds a character of a string that must not be encoded unless a setting gives the charset.
    pub needs_charset: fn(&str) -> Option<char>,
    pub fill: u32,
    /// Whether `DS` and `ALIGN` without a value write the fill, rather than leave a gap.
    pub space_is_written: bool,
    pub overlap: Overlap,
}

impl Dialect {
    /// What most syntaxes do.
    pub const COMMON: Self = Self {
        name: "",
        cpu_tags: &[],
        for_cpu: None,

        classes: Classes::new("_", "_", "", ";"),
        separator: None,
        comments: &[],
        skip_margin: |_| false,
        numbers: NumberRules::DECIMAL,
        quotes: &[],

        labels: Labels::ByPosition { alone: Alone::InColumnOne },
        directives: &[],
        dotted_directives: false,
        odd_statement: |_| None,
        rewriter: None,

        reserves_words: false,
        words_in_one_case: false,
        square_brackets: false,
        loose_parentheses: false,
        warns_of_parentheses: false,
        no_form: |_, _, _| Ok(false),

        binary: &[],
        prefix: &[],
        short_circuits: false,
        warns_of_precedence: false,
        indexes_arrays: false,
        calls_values: false,
        joiner: None,
        builtin_for: |_| None,
        builtins: &[],
        operand: |parser| Ok(parser.address_if(b'$')),
        operand_first: &[false; 256],
        operand_takes_names: true,

        arithmetic: Arithmetic { width: crate::expr::Width::Signed64, truth: 1 },
        reals: Reals::None,
        characters: Characters::One,
        operator: |_, _, _, _, _| Ok(None),
        is_true: |_| None,

        case_sensitive: false,
        prefixed_name: |_, reference| reference,
        own_name: |_, name, _, _, _| Ok(name),
        unused_label: None,
        restates_symbols: false,

        macros: Macros::Operands,
        self_includes: 64,
        bodies_end_conditions: false,
        searches_main_folder: false,

        before_source: |_, _| Ok(()),
        end_walk: |_| false,
        finish: |_| Finished::default(),

        charset: None,
        needs_charset: |_| None,
        fill: 0xFF,
        space_is_written: false,
        overlap: Overlap::Error,
    };

    pub fn directive(&self, name: &str) -> Option<&'static Directive> {
        // Most words are mnemonics, which `contains` turns away without splitting the names.
        let names_it = |names: &str| names.contains(name) && names.split(' ').any(|it| it == name);
        self.directives.iter().find(|(names, _)| names_it(names)).map(|(_, directive)| directive)
    }

    pub fn directive_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.directives.iter().flat_map(|(names, _)| names.split(' '))
    }
}

/// Gives the form that a syntax takes with a CPU, or says why it has none.
pub(crate) type ForCpu = fn(&mut dyn crate::cpu::Cpu) -> Result<&'static Dialect, String>;

pub(crate) type Operator = fn(&mut dyn Host, Binary, &Value, &Value, Span) -> Result<Option<Value>>;

/// Takes the name in its key's spelling, its kind's number, what is done with it, and its place.
pub(crate) type OwnName = fn(&mut dyn Host, Name, u8, Access, Span) -> Result<Name>;

/// Rewrites each statement just before it is parsed, so no statement is ever parsed in advance.
pub(crate) struct Rewriter {
    /// Runs between statements. It is given the text between them, and told whether a file or a
    /// macro ends there.
    pub between: fn(&mut dyn Host, Span, bool) -> Result<()>,
    /// Gives the text to read instead of the statement that starts the span, if there is any.
    pub rewrite: fn(&mut dyn Host, Span) -> Result<Option<Rewritten>>,
}

/// One statement, after substitution.
pub(crate) struct Rewritten {
    pub text: String,
    /// The offset at which the original ends.
    pub end: u32,
}

/// The parts of an [`Assembly`](crate::image::Assembly) that only the syntax knows.
#[derive(Default)]
pub(crate) struct Finished {
    pub saved: Vec<SavedFile>,
    pub is_in_source_order: bool,
    pub has_own_pages: bool,
}

/// A comment that counts as blanks.
#[derive(Clone, Copy)]
pub(crate) enum Comment {
    /// From this text to the end of the line.
    Line(&'static str),
    /// Between these texts. Such comments nest.
    Block(&'static str, &'static str),
}

/// How a statement's first word is told to be a label.
#[derive(Clone, Copy)]
pub(crate) enum Labels {
    /// By what follows it, or because it is no operation.
    ByPosition { alone: Alone },
    /// By its colon alone.
    WithColon,
    /// By the syntax's own reader of the label and the operation. It also sees skipped statements.
    Hook(fn(&mut Parser) -> Result<Head>),
}

/// Where a word that is alone on its line, without a colon, is a label.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Alone {
    Nowhere,
    InColumnOne,
    Anywhere,
}

#[derive(Clone, Copy)]
pub(crate) struct Directive {
    /// Reads what follows the directive's name.
    pub parse: fn(&mut Parser) -> Result<Action>,
    pub role: Role,
    pub naming: Naming,
}

/// Whether a directive takes the word before it as a name, even if that word is an operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Naming {
    No,
    /// Only if the word is in column 1, or is a macro.
    InColumnOne,
    Always,
}

impl Directive {
    pub const fn new(parse: fn(&mut Parser) -> Result<Action>) -> Self {
        Self { parse, role: Role::None, naming: Naming::No }
    }

    pub const fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    pub const fn naming(self, naming: Naming) -> Self {
        Self { naming, ..self }
    }
}

/// A function of the syntax's own. It is not called while an argument is an unknown number.
pub(crate) struct Builtin {
    /// Lower-case names, separated by blanks.
    pub names: &'static str,
    /// The least and the most arguments.
    pub arity: (u8, u8),
    pub call: fn(&mut dyn Host, &[Value], Span) -> Result<Value>,
}

/// Binds the text of a call's arguments, and makes the text of the call, line for line. Without
/// that the body runs as it is, for a [`Rewriter`] to substitute in.
type BindText = fn(&mut dyn Host, &Macro, Span) -> Result<(MacroCall, Option<String>)>;

#[derive(Clone, Copy)]
pub(crate) enum Macros {
    /// Arguments are parsed operands, and `@x` is private to a call or a round. Such a macro is
    /// defined once, and cannot call itself.
    Operands,
    Text(BindText),
}

/// Whether there are real numbers, and what one is where an integer is needed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reals {
    None,
    /// An error.
    Apart,
    /// Its whole part.
    Cut,
    /// The nearest integer.
    Rounded,
}

/// Which strings are numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Characters {
    /// One character, with the first of its bytes highest.
    One,
    /// Up to so many bytes, the first highest: `'AB'` is 4142h.
    FirstHighest(u8),
    /// Up to so many bytes, the first lowest: `'AB'` is 4241h.
    FirstLowest(u8),
}

/// The start of a statement: its label, and what is to parse the rest.
#[derive(Clone, Copy)]
pub(crate) struct Head {
    pub label: Option<Expr>,
    pub operation: super::Operation,
    /// The offset of the operation's word.
    pub at: usize,
}
