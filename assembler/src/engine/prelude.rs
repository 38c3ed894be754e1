//! What the files that run statements have in common.

pub(super) use super::state::{Engine, Walk, fill};
pub(super) use crate::diagnostic::{
    Budget, Diagnostic, Fault, Footing, Messages, Result, Scene, Severity, bail, counted, nearest,
    quoted,
};
pub(super) use crate::expand::{
    Before, Binding, Blocks, Conditions, Frame, FrameKind, Frames, OpenBlock, Repeat,
};
pub(super) use crate::expr::{
    Binary, Direction, Expr, List, Name, NameKind, NameSpace, Op, Query, Reference, System, Unary,
    Usage,
};
pub(super) use crate::image::{
    Assembly, DefinitionKind, Expansion, ExpansionKind, LineKind, RegionKind, Segment,
};
pub(super) use crate::layout::{
    Move, Origin, Region, Section, Space, Start, placement_faults, reservations, section_name,
    sections, segments, usage,
};
pub(super) use crate::parse::{
    Action, Argument, Block, Body, Characters, DataSize, Definition, Dialect, Host, Macro,
    MacroCall, Macros, Mention, Named, Nesting, Operation, Parser, Part, Reader, RegionHead, Role,
    Rounds, SectionHead, Statement, States, Stop, Strings, as_real,
};
pub(super) use crate::source::{Source, SourceId, Span};
pub(super) use crate::symbols::{
    Access, Extent, Holds, Kind, LastUse, Read, Scopes, Site, Sought, Surroundings, Survivors,
    Symbols, Timing,
};
pub(super) use crate::tape::{Answers, Number, Replay, Tape, Verdict};
pub(super) use crate::value::{Charmap, Function, Locals, Missing, Value};
