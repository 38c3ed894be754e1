//! What is open while a source runs, and the text that macros make.

pub(crate) mod arguments;
mod backtrace;
mod blocks;
mod conditions;
mod frames;
pub(crate) mod text;

pub(crate) use backtrace::{Caller, add_backtrace};
pub(crate) use blocks::{Blocks, OpenBlock};
pub(crate) use conditions::Conditions;
pub(crate) use frames::{Before, Binding, Frame, FrameKind, Frames, Repeat};
