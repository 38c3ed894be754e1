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
    Arithmetic, Binary, Direction, Expr, List, Name, NameKind, Op, Query, Reference, System, Unary,
    Usage, Width, entry,
};
pub(crate) use crate::format::{padded, records::intel_record, tap};
pub(crate) use crate::image::SavedFile;
pub(crate) use crate::layout::{Move, Origin, Overlap, Run, Space};
pub(crate) use crate::parse::conventions::{BSZ, ENDM, EXITM, PUBLIC};
pub(crate) use crate::parse::dialect::{
    Alone, Builtin, Characters, Classes, Comment, Dialect, Directive, Finished, Head, Labels,
    Macros, Naming, Reals, Rewriter, Rewritten, byte_set,
};
pub(crate) use crate::parse::directives::{ELIF, ELSE, ENDIF, IGNORED, INCLUDE, SET};
pub(crate) use crate::parse::numbers::NumberRules;
pub(crate) use crate::parse::parser::{Word, is_blank};
pub(crate) use crate::parse::reals::real_function;
pub(crate) use crate::parse::repeats::repeated_data;
pub(crate) use crate::parse::strings::{Quote, control_character, leading_digits};
pub(crate) use crate::parse::{
    Action, Block, Body, DataSize, Definition, Fragment, Given, Hook, Host, Macro, MacroCall,
    Operation, Parser, Part, Reader, Role, Rounds, Statement, Stop, Strings, Translation, as_real,
    directives,
};
pub(crate) use crate::source::{Encoding, SourceId, Span, raw_byte};
pub(crate) use crate::symbols::{Access, Holds, LastUse, ScopeId, Sought};
pub(crate) use crate::value::{Charmap, Missing, Value};
