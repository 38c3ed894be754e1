//! Finds a CPU by its name or its file.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::{Cpu, Piece};
use crate::diagnostic::Diagnostic;
use crate::source::Loader;

/// A CPU written in Rust. Each assembly gets a core of its own.
#[derive(Clone)]
pub struct Plugin {
    name: String,
    make: Arc<dyn Fn() -> Box<dyn Cpu> + Send + Sync>,
}

impl Plugin {
    /// Registers the CPU that `make` builds, under the name in its description.
    pub fn new<C: Cpu + 'static>(make: impl Fn() -> C + Send + Sync + 'static) -> Self {
        Self { name: make().description().name, make: Arc::new(move || Box::new(make())) }
    }
}

impl fmt::Debug for Plugin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Plugin").field(&self.name).finish()
    }
}

/// The CPU that a setting or a directive asks for.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// A name in any letter case, or the path of a `.cpu` or `.axx` file.
    pub name: &'a str,
    /// The file whose directive names it, beside which a path is sought; nothing for a setting.
    pub named_in: Option<&'a Path>,
    /// The habits of the source's syntax that a core may follow, such as `fake-instructions`.
    /// The syntax's own name is among them.
    pub habits: &'a [&'a str],
    /// CPUs written in Rust, which beat built-in ones of the same name.
    pub plugins: &'a [Plugin],
}

/// The name and a short description of each built-in CPU.
pub fn built_in() -> Vec<(&'static str, &'static str)> {
    Vec::new()
}

/// Makes the core that is asked for. A diagnostic without a place is about the request itself.
pub fn load(request: Request, _loader: &mut Loader) -> Result<Box<dyn Cpu>, Vec<Diagnostic>> {
    match request.plugins.iter().find(|it| it.name.eq_ignore_ascii_case(request.name)) {
        Some(plugin) => Ok((plugin.make)()),
        None => Err(vec![Diagnostic::error(format!("unknown CPU `{}`", request.name))]),
    }
}

/// The built-in relatives of the CPU `name` that have this mnemonic, with these operands if any
/// are given.
pub fn sisters(_name: &str, _mnemonic: &str, _operands: Option<&[Piece]>) -> Vec<&'static str> {
    Vec::new()
}
