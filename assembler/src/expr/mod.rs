//! Names, expressions and their arithmetic.

mod arithmetic;
mod code;
mod growth;
mod interner;
mod names;

pub(crate) use arithmetic::{Arithmetic, Binary, Mark, Unary, Width, common_multiple};
pub(crate) use code::{
    Direction, Expr, List, NameKind, NameSpace, Op, Query, Reference, System, Usage,
};
pub(crate) use growth::{append, entry};
pub(crate) use interner::{Interner, Name};
pub(crate) use names::{Names, ScopeId};
