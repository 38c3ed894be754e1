//! Names, expressions, values and their arithmetic.

mod arithmetic;
mod code;
mod names;
mod value;

pub(crate) use arithmetic::{Arithmetic, Binary, Mark, Unary, Width};
pub(crate) use code::{Direction, Expr, NameKind, Op, Query, Reference, System, Usage};
pub(crate) use names::{Name, Names, entry};
pub(crate) use value::{Array, Cell, Charmap, Function, Locals, Missing, Number, Value};
