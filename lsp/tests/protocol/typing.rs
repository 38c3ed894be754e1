//! Text that is half typed.

use std::fs;

use lsp_server::ErrorCode;

use crate::client::{Client, assert_has};
use crate::samples::SAMPLES;

const MAIN: &str = "main.asm";

/// Types a text a character at a time, and asks everything at the cursor after each.
fn type_out(client: &mut Client, text: &str) {
    client.replace(MAIN, 0..client.texts[MAIN].len(), "");
    for (at, character) in text.char_indices() {
        client.replace(MAIN, at..at, &character.to_string());
        let methods = "definition references prepareRename rename hover completion documentSymbol \
                       inlayHint semanticTokens/full codeAction";
        for method in methods.split(' ') {
            let params = client.params(MAIN, at + character.len_utf8());
            if let Err(error) = client.request(&format!("textDocument/{method}"), params) {
                assert_has(&error.message, "cannot rename");
            }
        }
    }
}

#[test]
fn every_prefix_of_the_examples_in_the_guide_is_answered() {
    let guide =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/guide.md")).unwrap();
    let mut client = Client::new(&[(MAIN, ""), ("asm.toml", "")]);
    client.open("asm.toml");
    let blocks = guide.split("```").skip(1).step_by(2).filter(|it| it.starts_with("asm"));
    let examples: Vec<_> = blocks.filter_map(|it| it.split_once('\n')).collect();
    assert!(examples.len() > 5);
    for (marks, text) in examples {
        let machine =
            marks.split_once("--machine ").map(|it| format!("machine = '{}'", it.1.trim()));
        let manifest = format!("sources = '{MAIN}'\n{}", machine.unwrap_or("cpu = 'z80'".into()));
        client.replace("asm.toml", 0..client.texts["asm.toml"].len(), &manifest);
        type_out(&mut client, text);
        let has_error = client.diagnostics(MAIN).iter().any(|it| it["severity"] == 1);
        assert_eq!(has_error, marks.contains("fails"), "{text}");
        // Later examples include it from beside themselves.
        if let Some((_, name)) = marks.split_once("file=") {
            client.save(name.trim().trim_start_matches("asm/"), text, text);
        }
    }
}

#[test]
fn every_prefix_is_answered_in_each_syntax() {
    for sample in &SAMPLES {
        let mut client = sample.open("\n");
        let rest = client.texts[MAIN].split_once('\n').unwrap().1;
        let text = client.texts["lib.inc"].clone() + rest;
        type_out(&mut client, &text);
        assert_eq!(client.messages(MAIN), "");
    }
}

#[test]
fn a_block_without_its_end_or_a_runaway_costs_only_its_line() {
    let starts = [
        ["half macro", " if 0", " rept 1000000000\n nop\n endr"],
        [" macro half", " if 0", " while 1, 1000000000\nn = 1\n endw"],
        ["macro half", " if 0", " rept 1000000000\ndef n = 1\n endr"],
        [".macro half", " .if 0", " .repeat 1000000000\nn .set 1\n .endrep"],
    ];
    for (sample, starts) in SAMPLES.iter().zip(starts) {
        for start in starts {
            let mut client = sample.open("\n");
            client.open("asm.toml");
            client.edit("asm.toml", "\n", "\nmax-work = 500000\n");
            let at = client.texts[MAIN].split_inclusive('\n').take(2).map(str::len).sum();
            client.replace(MAIN, at..at, &format!("{start}\n"));
            let messages = client.messages(MAIN);
            assert!(!messages.is_empty(), "{start}");
            assert_eq!(
                client.places("definition", MAIN, "😀\", |speed"),
                "lib.inc:3:speed",
                "{messages}"
            );
            assert_has(&client.rename(MAIN, "speed", "fresh").unwrap_err(), "an error keeps");
        }
    }
}

#[test]
fn an_edit_ends_an_assembly_that_would_never_end() {
    let manifest = "cpu = 'z80'\nsources = 'main.asm'\nmax-work = 1000000000000000";
    let mut client =
        Client::new(&[(MAIN, "n = 0\n while n == 0\n endw\n nop\n"), ("asm.toml", manifest)]);
    client.send("textDocument/hover", client.params(MAIN, 0));
    std::thread::sleep(std::time::Duration::from_millis(100));
    client.edit(MAIN, "n = 0", "n = 1");
    assert_eq!(client.receive().unwrap_err().code, ErrorCode::ContentModified as i32);
    assert_eq!(client.messages(MAIN), "");
}
