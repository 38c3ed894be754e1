//! `romsmith lsp` as a process. What it answers is tested in `romsmith-lsp`.

use std::fs::File;
use std::process::Output;

use crate::folder::{Folder, said};

/// Runs the server on messages that have these methods.
fn serve(methods: &[&str]) -> Output {
    let frame = |method: &&str| {
        let id = if *method == "exit" { "" } else { r#""id":1,"# };
        let body = format!(r#"{{"jsonrpc":"2.0",{id}"method":"{method}","params":{{}}}}"#);
        format!("Content-Length: {}\r\n\r\n{body}", body.len())
    };
    let folder = Folder::with(&[("input", &methods.iter().map(frame).collect::<String>())]);
    folder.command("lsp --stdio").stdin(File::open(folder.path("input")).unwrap()).output().unwrap()
}

#[test]
fn it_ends_well_only_after_shutdown() {
    let output = serve(&["initialize", "shutdown", "exit"]);
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && output.stderr.is_empty(), "{}", said(&output));
    assert!(printed.contains(r#""hoverProvider":true"#) && printed.ends_with(r#""result":null}"#));
    for methods in [&["initialize", "exit"][..], &["initialize"], &[]] {
        let output = serve(methods);
        assert_eq!(output.status.code(), Some(1));
        assert!(said(&output).starts_with("error: "));
    }
}
