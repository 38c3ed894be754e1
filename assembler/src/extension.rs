//! All that a syntax may use of the assembler. A test checks that `dialects` imports nothing else.

pub(crate) use crate::Define;
pub(crate) use crate::cpu::{
    ByteOrder, Cpu, Encoder, Estimate, ExpressionReader, Form, Operand, Piece, WordKind,
};
pub(crate) use crate::diagnostic::{Diagnostic, Fault, Result, Severity, counted, nearest, quoted};
pub(crate) use crate::expand::arguments::{
    Angles, ArgumentRules, Literal, TextArgument, argument_end, split_parsed, split_span,
    split_text, texts,
};
pub(crate) use crate::expand::text::{Joining, TextRules, Token, expand_text, token_at};
pub(crate) use crate::expr::{
    Arithmetic, Binary, Direction, Expr, Name, NameKind, Names, Op, Query, Reference, System,
    Unary, Usage, Value, Width, entry,
};
pub(crate) use crate::format::{padded, records::intel_record, tap};
pub(crate) use crate::image::SavedFile;
pub(crate) use crate::layout::{Move, Origin, Overlap, Run};
pub(crate) use crate::parse::conventions::{BSZ, ENDM, EXITM, PUBLIC};
pub(crate) use crate::parse::dialect::{
    Alone, Builtin, Characters, Classes, Comment, Dialect, Directive, Head, Labels, LocalOwner,
    Macros, Naming, Reals, byte_set,
};
pub(crate) use crate::parse::directives::{ELIF, ELSE, ENDIF, IGNORED, INCLUDE, SET};
pub(crate) use crate::parse::hooks::Rewritten;
pub(crate) use crate::parse::numbers::NumberRules;
pub(crate) use crate::parse::parser::{Word, is_blank};
pub(crate) use crate::parse::reals::real_function;
pub(crate) use crate::parse::strings::{Quote, control_character, leading_digits};
pub(crate) use crate::parse::{
    Action, Block, Body, Context, DataSize, Definition, Finished, Fragment, Hook, Hooks, Host,
    List, Macro, MacroCall, Operation, Parser, Part, Role, Statement, Strings, Translation,
    as_real, directives,
};
pub(crate) use crate::source::{Encoding, SourceId, Span, raw_byte};
