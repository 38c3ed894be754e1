//! The language server, from an edit to its diagnostics.

use std::io::BufReader;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use wait4::Wait4;

use super::job::{Job, Proof, Runner};
use super::programs::{ROM, program};
use super::styles::Z80;
use super::table::Pair;
use crate::scratch::Scratch;

const EDITS: u32 = 1000;

pub fn measure() -> Result<()> {
    let runner = Runner::new()?;
    let json = runner.pair((ROM, "routines"), |scratch, routines| {
        let proof = Proof::Holds("out/main.json".into(), format!("again{}", routines - 1));
        Job::assemble(scratch, &program(&Z80, routines).text, "--cpu z80 --outputs json", proof)
    })?;
    let (small, _) = session(&runner, ROM / 10, EDITS)?;
    let (large, memory) = session(&runner, ROM, EDITS)?;
    let (_, at_first) = session(&runner, ROM, 1)?;
    let pair = Pair { small, large, ..json };
    let remark = format!(
        "{:.1} times `json`; after {EDITS} edits, {:.1} times the memory of one",
        pair.against(json),
        memory as f64 / at_first as f64
    );
    pair.print("`lsp`, from an edit to its diagnostics", &remark);
    Ok(())
}

/// Makes and mends a mistake in z80-rom by turns. Gives the CPU time of each build, and the most
/// memory that the server has held.
fn session(runner: &Runner, routines: usize, edits: u32) -> Result<(Duration, u64)> {
    let (scratch, text) = (Scratch::new(runner.0.clone())?, program(&Z80, routines).text);
    scratch.write("asm.toml", "cpu = \"z80\"\n")?;
    scratch.write("asm/main.asm", &text)?;
    let path = scratch.path("asm/main.asm").to_string_lossy().replace('\\', "/");
    let uri = format!("file:///{}", path.trim_start_matches('/'));

    let mut command = scratch.command("romsmith", &["lsp"]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
    let mut output = BufReader::new(output);
    let mut exchange = |message: Message| -> Result<Option<Message>> {
        message.write(&mut input)?;
        Ok(Message::read(&mut output)?)
    };
    let request = |method: &str, params| Request::new(0.into(), method.into(), params).into();
    let note = |method: &str, params: Value| Notification::new(method.into(), params).into();

    exchange(request("initialize", json!({ "capabilities": {} })))?;
    let document = json!({ "uri": uri, "languageId": "asm", "version": 0, "text": text });
    exchange(note("textDocument/didOpen", json!({ "textDocument": document })))?;
    for version in 1..=edits {
        let (old_lines, new, errors) =
            if version % 2 == 1 { (0, "slip equ nowhere\n", 1) } else { (1, "", 0) };
        let [start, end] = [0, old_lines].map(|line| json!({ "line": line, "character": 0 }));
        let change = json!({
            "textDocument": { "uri": uri, "version": version },
            "contentChanges": [{ "range": { "start": start, "end": end }, "text": new }],
        });
        let answer = exchange(note("textDocument/didChange", change))?;
        let is_right = matches!(&answer, Some(Message::Notification(it))
            if it.params["diagnostics"].as_array().map(Vec::len) == Some(errors));
        ensure!(is_right, "expected {errors} diagnostics, but got {answer:?}");
    }
    exchange(request("shutdown", Value::Null))?;
    exchange(note("exit", Value::Null))?;
    let used = server.wait4()?;
    ensure!(used.status.success(), "the server ended with {}", used.status);
    Ok(((used.rusage.utime + used.rusage.stime) / (edits + 1), used.rusage.maxrss))
}
