//! Manifests, libraries, encodings and files that change on disk.

use std::fs;

use serde_json::json;

use crate::client::{Client, assert_has, list};

const MAIN: &str = "asm/main.asm";
const Z80: (&str, &str) = ("asm.toml", "cpu = 'z80'\n");

#[test]
fn a_file_without_a_manifest_gets_one_message_until_it_has_a_cpu() {
    let mut client = Client::new(&[(MAIN, "start: ld a,1\n ld b,2\n jp start\n")]);
    assert_eq!(client.diagnostics(MAIN).len(), 1);
    assert_has(&client.messages(MAIN), "`cpu = \"z80\"`");
    client.edit(MAIN, "start", " cpu z80\nstart");
    assert_eq!(client.messages(MAIN), "");
    assert_eq!(client.places("definition", MAIN, "jp |start"), "asm/main.asm:2:start");

    client.edit(MAIN, " cpu z80\n", "");
    client.save(Z80.0, Z80.1, Z80.1);
    assert_eq!(client.messages(MAIN), "");
}

#[test]
fn a_file_without_a_manifest_belongs_to_an_open_one_that_includes_it() {
    let main = ("main.asm", " cpu z80\n include \"a.inc\"\nstart: ret\n");
    let mut client = Client::new(&[("a.inc", " jp start\n"), main]);
    assert_eq!(client.diagnostics("a.inc").len(), 1);
    client.open("main.asm");
    assert_eq!(client.messages("a.inc"), "");
    assert_eq!(client.places("definition", "a.inc", "start"), "main.asm:3:start");
}

#[test]
fn a_mistake_in_the_manifest_is_shown_there() {
    let mut client = Client::new(&[(MAIN, "start: jp start\n"), Z80]);
    client.open("asm.toml");
    client.edit("asm.toml", "\n", "\nfil = 0\n");
    assert_has(&client.messages("asm.toml"), "asm.toml:2:fil: ");
    assert_has(&client.messages(MAIN), "asm.toml has an error");
    assert_eq!(client.places("definition", MAIN, "jp |start"), "asm/main.asm:1:start");
    let fixes = client.ask("codeAction", "asm.toml", "");
    assert_eq!(client.applied(&fixes[0]["edit"])["asm.toml"], "cpu = 'z80'\nfill = 0\n");

    client.edit("asm.toml", "fil = 0", "fill = [");
    assert_eq!(client.diagnostics("asm.toml").len(), 1);
    client.edit("asm.toml", "fill = [", "size = 2");
    assert_has(&(client.messages("asm.toml") + &client.messages(MAIN)), "3 bytes");
    client.edit("asm.toml", "size = 2", "");
    assert_eq!(client.messages("asm.toml") + &client.messages(MAIN), "");
    assert!(!client.path("target").exists());
}

#[test]
fn changes_on_disk_count() {
    let mut client = Client::new(&[(MAIN, " include \"x.inc\"\nstart: db size\n jp start\n"), Z80]);
    assert_has(&client.messages(MAIN), "cannot find the file `x.inc`");
    assert_eq!(client.places("definition", MAIN, "jp |start"), "asm/main.asm:2:start");
    for (text, value) in [("size equ 1\n", "$01"), ("size equ 255\n", "$FF")] {
        client.save("asm/x.inc", text, text);
        assert_has(&client.hover(MAIN, "size"), value);
        assert_eq!(client.messages(MAIN), "");
    }
}

#[test]
fn a_file_that_no_image_reads_says_so() {
    let mut client = Client::new(&[("asm/new.inc", " nop\n"), (MAIN, " ret\n"), Z80]);
    assert_has(&client.messages("asm/new.inc"), "no image of asm.toml reads it");
    fs::remove_file(client.path("asm/new.inc")).unwrap();
    client.open(MAIN);
    client.edit(MAIN, " ret", " include \"new.inc\"");
    assert_eq!(client.messages("asm/new.inc") + &client.messages(MAIN), "");
}

#[test]
fn a_shared_file_answers_for_each_image() {
    let manifest =
        "[image.a]\ncpu = 'z80'\nsources = 'a.asm'\n[image.b]\ncpu = '6502'\nsources = 'b.asm'\n";
    let mut client = Client::new(&[
        ("both.inc", "top equ base + 1\n"),
        ("a.asm", "base equ 1\n include \"both.inc\"\n ld a,top\n"),
        ("b.asm", "base equ 2\n include \"both.inc\"\n lda #top\n"),
        ("asm.toml", manifest),
    ]);
    assert_eq!(client.places("definition", "both.inc", "base"), "a.asm:1:base b.asm:1:base");
    assert_has(&client.hover("both.inc", "top"), "`top` = $02 (2)\n\n`top` = $03 (3)");
    let renamed = client.rename("a.asm", "base", "low").unwrap();
    assert!(renamed.values().all(|it| !it.contains("base")), "{renamed:?}");
}

#[test]
fn names_are_known_although_a_section_does_not_fit() {
    let manifest = ("asm.toml", "syntax = 'rgbds'\nmachine = 'gameboy'\noutputs = ['gb', 'lst']\n");
    let text = "section \"a\", rom0\nstart: jp start\n ds 40000\n";
    let mut client = Client::new(&[(MAIN, text), manifest]);
    assert_has(&client.messages(MAIN), "does not fit");
    assert_eq!(client.places("definition", MAIN, "jp |start"), "asm/main.asm:2:start");
}

#[test]
fn libraries_are_read_without_running_their_scripts() {
    let package = |name, rest| format!("[package]\nname = '{name}'\nedition = '2024'\n{rest}\n");
    let mut client = Client::new(&[
        ("rom/asm/main.asm", " call halve\n include \"math/half.inc\"\n"),
        ("rom/asm.toml", "cpu = 'z80'\nlibraries = ['math']\n"),
        ("rom/Cargo.toml", &package("rom", "[dependencies]\nmath.path = '../math'")),
        (
            "math/Cargo.toml",
            &package("math", "links = 'math'\n[dependencies]\nbits.path = '../bits'"),
        ),
        ("bits/Cargo.toml", &package("bits", "links = 'bits'")),
        ("math/asm/half.inc", " include \"bits/count.inc\"\nhalve: ds count\n"),
        ("bits/asm/count.inc", "count equ 1\n"),
        ("math/build.rs", "no Rust"),
        ("bits/build.rs", "no Rust"),
        ("rom/src/lib.rs", ""),
        ("math/src/lib.rs", ""),
        ("bits/src/lib.rs", ""),
    ]);
    let (main, half) = ("rom/asm/main.asm", "math/asm/half.inc");
    assert_eq!(client.messages("rom/asm.toml") + &client.messages(main), "");
    assert_eq!(client.places("definition", main, "halve"), "math/asm/half.inc:2:halve");
    assert_has(&client.rename(main, "halve", "fresh").unwrap_err(), "is in a library");
    client.open(half);
    assert_eq!(client.places("definition", half, "ds |count"), "bits/asm/count.inc:1:count");
    client.edit(half, "ds count", "ds cont");
    assert!(client.messages(half).starts_with("math/asm/half.inc:2:cont: "));
    assert_eq!(client.path("rom").read_dir().unwrap().count(), 4, "a file was written");
}

#[test]
fn files_in_shift_jis() {
    let manifest = ("asm.toml", "cpu = 'z80'\nencoding = 'shift_jis'\n");
    let mut client = Client::new(&[(MAIN, ""), manifest]);
    let bytes = b"; \x95\x5C\r\ntable: db \"\x95\x5C\", size\r\n";
    client.save("asm/x.inc", "; 表\r\ntable: db \"表\", size\r\n", bytes);
    client.replace(MAIN, 0..0, " db \"あ\", table\r\n include \"x.inc\"\r\nsize equ 1\r\n");
    assert_eq!(client.messages(MAIN), "");
    assert_has(&client.hover(MAIN, "|db"), "`82 A0 03`");
    assert_has(&client.hover(MAIN, "table"), "; 表\n");
    assert_eq!(client.places("references", MAIN, "size"), "asm/main.asm:3:size asm/x.inc:2:size");
    assert_has(&client.rename(MAIN, "size", "fresh").unwrap()["asm/x.inc"], "\"表\", fresh\r\n");
}

#[test]
fn an_editor_may_count_bytes_and_show_no_trees() {
    let capabilities = json!({ "general": { "positionEncodings": ["utf-16", "utf-8"] } });
    let mut client = Client::with(capabilities, &[(MAIN, "top: db \"表\", top\n"), Z80]);
    assert_eq!(client.capabilities["positionEncoding"], "utf-8");
    assert_eq!(client.ask("references", MAIN, "top")[1]["range"]["start"]["character"], 15);
    let outline = client.ask("documentSymbol", MAIN, "");
    assert_eq!(client.show_location(&outline[0]["location"]), "asm/main.asm:1:top");
}

#[test]
fn a_search_needs_no_open_file() {
    let mut client = Client::new(&[(MAIN, "start: ret\n"), Z80]);
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri(MAIN) } }));
    let found = client.request("workspace/symbol", json!({ "query": "" })).unwrap();
    assert_eq!(Vec::from_iter(list(&found).iter().map(|it| &it["name"])), ["start"]);
}

#[test]
fn wrong_requests_get_errors() {
    let mut client = Client::new(&[(MAIN, " ret\n"), Z80]);
    let mut code = |method, params| client.request(method, params).map_err(|it| it.code);
    assert_eq!(code("textDocument/moniker", json!({})), Err(-32601));
    assert_eq!(code("textDocument/hover", json!([])), Err(-32602));
    let untitled = json!({ "textDocument": { "uri": "untitled:1" } });
    assert_eq!(code("textDocument/hover", untitled.clone()), Ok(json!(null)));
    assert_eq!(code("shutdown", json!(null)), Ok(json!(null)));
    assert_eq!(code("textDocument/hover", untitled), Err(-32600));
}
