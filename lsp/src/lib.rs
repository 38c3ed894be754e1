//! The language server behind `romsmith lsp`.
//!
//! After each edit it builds the manifest above the file from the editor's text, and writes
//! nothing. Every answer comes from what that build has recorded.

mod answers;
mod crates;
mod diagnostics;
mod inbox;
mod index;
mod paths;
mod positions;
mod project;
mod server;
mod words;
mod workspace;

use std::io;

pub use lsp_server::Connection;
pub use server::serve;

/// Serves an editor on standard input and output, as [`serve`] does.
pub fn serve_stdio() -> io::Result<()> {
    let (connection, threads) = Connection::stdio();
    serve(connection)?;
    threads.join()
}
