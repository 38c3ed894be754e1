//! All that a syntax may use of the assembler. A test checks that `dialects` imports nothing else.

pub(crate) use std::collections::{BTreeMap, HashMap, HashSet};
pub(crate) use std::rc::Rc;

pub(crate) use crate::Define;
pub(crate) use crate::cpu::{
    ByteOrder, Cpu, Encoder, Estimate, ExpressionReader, Form, Operand, Piece, WordKind,
};
pub(crate) use crate::diagnostic::{
    Diagnostic, Fault, Result, Severity, bail, counted, ensure, nearest, quoted,
};
pub(crate) use crate::expand::arguments::{Angles, ArgumentRules, Literal, TextArgument, texts};
pub(crate) use crate::expand::text::{Joining, TextRules, Token, token_at};
pub(crate) use crate::expr::{
    Arithmetic, Binary, Direction, Expr, List, Name, NameKind, NameSpace, Op, Query, Reference,
    System, Unary, Usage, Width, entry,
};
#[cfg(feature = "sjasmplus")]
pub(crate) use crate::format::{amstrad, trdos};
pub(crate) use crate::format::{put_words, records::intel_record, spectrum, tap};
pub(crate) use crate::image::{RegionKind, SavedFile};
pub(crate) use crate::layout::{Move, Origin, Overlap, Run, Space};
pub(crate) use crate::parse::conventions::{BSZ, ENDM, EXITM, PUBLIC};
pub(crate) use crate::parse::dialect::{
    Alone, Builtin, Characters, Classes, Comment, Dialect, Directive, Finished, Head, Labels,
    Macros, Naming, Reals, Rewriter, Rewritten, byte_set,
};
pub(crate) use crate::parse::directives::*;
pub(crate) use crate::parse::numbers::NumberRules;
pub(crate) use crate::parse::parser::{Word, is_blank};
pub(crate) use crate::parse::reals::real_function;
pub(crate) use crate::parse::repeats::repeated_data;
pub(crate) use crate::parse::strings::{Escape, Quote, control_character, leading_digits};
pub(crate) use crate::parse::{
    Action, Block, Body, DataSize, Definition, Epoch, Fragment, Given, Hook, Host, Macro,
    MacroCall, Operation, Parser, Part, Reader, RegionHead, Role, Rounds, SectionHead, Statement,
    Stop, Strings, Translation, as_real, directives,
};
pub(crate) use crate::source::{Encoding, SourceId, Span, raw_byte};
pub(crate) use crate::symbols::{Access, Holds, LastUse, ScopeId, Sought};
pub(crate) use crate::value::{Charmap, Missing, Value};

/// All that a syntax whose sources are units may use.
#[cfg(feature = "units")]
pub(crate) mod units {
    pub(crate) use std::collections::HashMap;
    pub(crate) use std::rc::Rc;
    pub(crate) use std::sync::Arc;

    pub(crate) use memchr::memmem;

    pub(crate) use crate::cpu::Shape;
    pub(crate) use crate::diagnostic::{
        Diagnostic, Fault, Result, Severity, bail, counted, ensure, listed, nearest, quoted,
    };
    pub(crate) use crate::expand::{FrameKind, Repeat};
    pub(crate) use crate::expr::{
        Arithmetic, Binary, Interner, List, Name, Unary, Width, common_multiple, entry,
    };
    pub(crate) use crate::image::{DefinitionKind, LineKind, RegionKind};
    pub(crate) use crate::layout::{Order, Region};
    pub(crate) use crate::link::*;
    pub(crate) use crate::parse::Rounds;
    pub(crate) use crate::parse::date::Date;
    pub(crate) use crate::source::{Encoding, LoadError, Source, SourceId, Span};
    pub(crate) use crate::{Define, Detail, Linking};
}

/// A built-in function of one real number.
macro_rules! real {
    ($name:literal, $function:expr) => {
        builtin(1, $name, |host, arguments, span| real_function(host, arguments, span, $function))
    };
}
pub(crate) use real;

/// What a call of a textual macro binds, and its text unless its body runs as it is.
pub(crate) type Expansion = (MacroCall, Option<String>);
type TextOf<'a> = &'a dyn Fn(&mut dyn Host, &MacroCall) -> Result<String>;
type Function = fn(&mut dyn Host, &[Value], Span) -> Result<Value>;

pub(crate) const fn builtin(arguments: u8, names: &'static str, call: Function) -> Builtin {
    Builtin { names, arity: (arguments, arguments), call }
}

/// A directive that opens the body of a repeat.
pub(crate) const fn repeating(parse: fn(&mut Parser) -> Result<Action>) -> Directive {
    Directive::new(parse).role(Role::Open(Body::Repeat))
}

/// A string in which a backslash starts an escape.
pub(crate) const fn escaping(mark: u8, escape: Escape) -> Quote {
    Quote { mark, escape: Some(escape), doubles: false }
}

/// A string in which two marks stand for one.
pub(crate) const fn doubling(mark: u8) -> Quote {
    Quote { mark, escape: None, doubles: true }
}

/// The op for the value of a name that is written at this offset.
pub(crate) fn name_op(kind: NameKind, name: Name, at: usize) -> Op {
    let reference = Reference { kind, name, at: at as u32 };
    Op::Name { reference, usage: Usage::Value, joined: false }
}

impl dyn Host + '_ {
    /// The text as the source has it.
    pub fn written(&mut self, span: Span) -> &str {
        self.reader().sources.text(span)
    }

    pub fn evaluate_text(&mut self, expr: Expr) -> Result<String> {
        self.evaluate(expr)?.as_str(expr.span).map(String::from)
    }

    /// Defines the symbol with this full name.
    pub fn define_as(&mut self, name: Name, kind: Definition, to: Value, at: Span) -> Result<()> {
        let target = self.reader().symbol(name, Usage::Value, at);
        self.define(target, kind, to)
    }

    /// Starts a repeat with a round for each item, which is the one argument of `call`.
    pub fn repeat_over(&mut self, call: MacroCall, items: Vec<String>, make: TextOf) -> Result<()> {
        let round = |item| {
            let text = make(self, &MacroCall { arguments: vec![item], ..call.clone() })?;
            self.reader().substituted(text, call.body)
        };
        let rounds = items.into_iter().map(round).collect::<Result<_>>()?;
        self.repeat(Rounds::Texts(rounds), call.body, call.holds)
    }

    pub fn set_origin(&mut self, kind: Origin, address: Expr, span: Span) -> Result<()> {
        self.run(Action::Origin { address, kind, bank: None }, None, span)
    }
}
