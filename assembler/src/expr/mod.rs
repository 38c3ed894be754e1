//! Names, expressions and their arithmetic.

mod arithmetic;
mod code;
mod interner;
mod names;

pub(crate) use arithmetic::{Arithmetic, Binary, Mark, Unary, Width, common_multiple};
pub(crate) use code::{
    Direction, Expr, List, NameKind, NameSpace, Op, Query, Reference, System, Usage,
};
pub(crate) use interner::{Interner, Name, entry};
pub(crate) use names::{Names, ScopeId};
