//! Each request, in each syntax.

use serde_json::{Value, json};

use crate::client::{Client, assert_has, list};
use crate::samples::{SAMPLES, in_each_syntax};

const MAIN: &str = "main.asm";

#[test]
fn a_slip_is_marked_and_has_a_quick_fix() {
    for sample in &SAMPLES {
        let mut client = sample.open("\n");
        let before = client.texts.clone();
        client.edit(MAIN, "😀\", speed", "😀\", sped");
        let messages = client.messages(MAIN);
        assert!(
            messages.starts_with("main.asm:12:sped: ") && !messages.contains('\n'),
            "{messages}"
        );
        let fixes = client.ask("codeAction", MAIN, "");
        assert_eq!(client.applied(&fixes[0]["edit"]), before, "{messages}");
        client.edit(MAIN, "sped", "speed");
        assert_eq!(client.messages(MAIN), "");
    }
}

#[test]
fn a_message_in_a_macro_leads_to_the_call() {
    for sample in &SAMPLES {
        let mut client = sample.open("\n");
        client.open("lib.inc");
        client.edit("lib.inc", "nop", &format!("{} 1/0", sample.bytes));
        let error = client.diagnostics("lib.inc").remove(0);
        assert_eq!((&error["range"]["start"]["line"], &error["severity"]), (&json!(4), &json!(1)));
        let call = client.show_location(&error["relatedInformation"][0]["location"]);
        assert!(call.starts_with("main.asm:5:") && call.contains("twice"), "{call}");

        let document = json!({ "uri": client.uri("lib.inc") });
        client.notify("textDocument/didClose", json!({ "textDocument": document }));
        assert_eq!(client.messages("lib.inc"), "", "the saved text counts again");
    }
}

#[test]
fn definitions() {
    in_each_syntax(|sample, client| {
        let local = sample.local;
        let mut check = |place: &str, wanted: &str| {
            assert_eq!(client.places("definition", MAIN, place), wanted, "at `{place}`")
        };
        check("😀\", |speed", "lib.inc:3:speed");
        check("😀\", speed|", "lib.inc:3:speed");
        check("tw|ice", "lib.inc:4:twice");
        check("li|b.inc", "lib.inc:1:");
        check(if local == ".loop" { "call |first" } else { "jsr |first" }, "main.asm:3:first");
        check("é|😀", "");
        for (line, home) in [(5, 5), (9, 9)] {
            let mut params = client.params(MAIN, 0);
            params["position"] = json!({ "line": line, "character": 9 });
            let answer = client.request("textDocument/definition", params).unwrap();
            assert_eq!(client.show_location(&answer[0]), format!("main.asm:{home}:{local}"));
        }
    });
}

#[test]
fn references() {
    in_each_syntax(|sample, client| {
        let wanted = "lib.inc:3:speed main.asm:12:speed main.asm:13:speed main.asm:4:speed";
        assert_eq!(client.places("references", MAIN, "|speed"), wanted);
        assert_eq!(client.places("references", "lib.inc", "|speed"), wanted);
        assert_eq!(client.places("references", MAIN, "|twice"), "lib.inc:4:twice main.asm:5:twice");
        let wanted = format!("main.asm:5:{0} main.asm:6:{0}", sample.local);
        assert_eq!(client.places("references", MAIN, "lo|op"), wanted);

        let mut params = client.params(MAIN, client.texts[MAIN].find("first").unwrap());
        params["context"]["includeDeclaration"] = false.into();
        let answer = client.request("textDocument/references", params).unwrap();
        assert_eq!(
            Vec::from_iter(list(&answer).iter().map(|it| client.show_location(it))),
            ["main.asm:9:first"]
        );
    });
}

#[test]
fn renames() {
    in_each_syntax(|sample, client| {
        for (name, count) in [("speed", 9), ("twice", 9), ("first", 9), ("loop", 2)] {
            let mut wanted = client.texts.clone();
            wanted.values_mut().for_each(|it| *it = it.replacen(name, "fresh", count));
            assert_eq!(client.rename(MAIN, name, "fresh"), Ok(wanted));
        }
        let range = client.ask("prepareRename", MAIN, "loop");
        assert_eq!(client.show(MAIN, &range), format!("main.asm:5:{}", sample.local));
        let with_sigil = client.rename(MAIN, "loop", &sample.local.replace("loop", "fresh"));
        assert_eq!(with_sigil, client.rename(MAIN, "loop", "fresh"));

        assert_has(
            &client.rename(MAIN, "first", "second").unwrap_err(),
            "the build would then fail",
        );
        assert_has(&client.rename(MAIN, "first", "a+b").unwrap_err(), "is not a plain name");
        assert_has(&client.rename(MAIN, "é", "fresh").unwrap_err(), "no symbol or macro here");
    });
}

#[test]
fn hovers() {
    in_each_syntax(|sample, client| {
        let constant = client.hover(MAIN, "|speed");
        assert_has(&constant, "; Steps 😀\n; a frame\n");
        assert_has(&constant, "`speed` = $1A (26)");
        assert_has(&client.hover(MAIN, "|second"), "`second` = $106 (262), bank 0, 5 bytes");
        let (mnemonic, bytes, cycles) = sample.load;
        let wanted = format!("`{bytes}` at $0100: 2 bytes, {cycles} cycles");
        assert_eq!(client.hover(MAIN, &format!(" |{mnemonic} ")), wanted);
        let call = client.hover(MAIN, "|twice");
        assert_has(&call, &format!("{0:<24} ; {1}\n{0:<24} ; {1}\n", "nop", sample.nop));
        assert_has(&call, "2 bytes, ");
        assert_eq!(client.ask("hover", "lib.inc", "|Steps"), Value::Null);
    });
}

#[test]
fn completions() {
    in_each_syntax(|sample, client| {
        let within = client.completions(MAIN, "|twice");
        for wanted in ["speed", "twice", "second", sample.local, sample.bytes, sample.load.0] {
            assert!(within.iter().any(|it| it == wanted), "no `{wanted}` in {within:?}");
        }
        let outside = client.completions(MAIN, "😀\", sp|eed");
        assert!(outside.contains(&"speed".into()) && !outside.iter().any(|it| it.contains("loop")));
        let other_cpu = if sample.load.0 == "ld" { "lda" } else { "ld" };
        assert!(!outside.contains(&other_cpu.into()));
        assert_eq!(client.completions(MAIN, "é|😀"), [""; 0]);

        let answer = client.ask("completion", MAIN, "lo|op");
        let item = |label| list(&answer["items"]).iter().find(|it| it["label"] == label).unwrap();
        let typed = client.show(MAIN, &item(sample.local)["textEdit"]["range"]);
        assert_eq!(typed, format!("main.asm:5:{}", &sample.local[..3]));
        assert!(item(sample.load.0)["documentation"].as_str().unwrap().lines().count() > 5);
    });
}

#[test]
fn outlines_and_searches() {
    in_each_syntax(|sample, client| {
        let entry = |it: &Value| {
            let children = list(&it["children"]).iter().map(|it| it["name"].as_str().unwrap());
            let name = it["name"].as_str().unwrap();
            format!("{name}[{}]@{}", children.collect::<String>(), it["range"]["start"]["line"])
        };
        let outline = client.ask("documentSymbol", MAIN, "");
        let wanted = format!("first[{0}]@2 second[{0}]@7 text[]@11", sample.local);
        assert_eq!(Vec::from_iter(list(&outline).iter().map(entry)).join(" "), wanted);
        assert_has(&client.show(MAIN, &outline[0]["range"]), "twice");

        let found = client.request("workspace/symbol", json!({ "query": "SECLOO" })).unwrap();
        assert_eq!(list(&found).len(), 1);
        assert_eq!(found[0]["name"], format!("second{}", sample.local));
        assert_eq!(
            client.show_location(&found[0]["location"]),
            format!("main.asm:9:{}", sample.local)
        );
    });
}

#[test]
fn hints() {
    in_each_syntax(|sample, client| {
        let (answer, mut text) = (client.ask("inlayHint", MAIN, ""), client.texts[MAIN].clone());
        for hint in list(&answer).iter().rev() {
            text.insert_str(
                client.offset(MAIN, &hint["position"]),
                &format!("<{}>", hint["label"].as_str().unwrap()),
            );
        }
        let lines: Vec<_> = text.lines().collect();
        assert_has(lines[2], "<6 bytes>");
        assert_has(lines[7], "<5 bytes>");
        assert!(lines[3].ends_with(&format!("speed<{} cycles>", sample.load.2)), "{text}");
        assert!(lines[5].ends_with(&format!("loop<{}>", sample.jump)), "{text}");
        assert!(!lines[11].contains("cycles"), "{text}");
        assert_eq!(list(&client.ask("inlayHint", "lib.inc", "")).len(), 2);
    });
}

/// For each line, its tokens as `TEXT=TYPE`.
fn colours(client: &mut Client) -> Vec<String> {
    let answer = client.ask("semanticTokens/full", MAIN, "");
    let numbers: Vec<_> =
        list(&answer["data"]).iter().map(|it| it.as_u64().unwrap() as usize).collect();
    let (mut lines, mut line, mut column) = (vec![Vec::new(); 20], 0, 0);
    for token in numbers.chunks(5) {
        (line, column) =
            (line + token[0], if token[0] == 0 { column + token[1] } else { token[1] });
        let [start, end] = [column, column + token[2]]
            .map(|it| client.offset(MAIN, &json!({ "line": line, "character": it })));
        let kind = &client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"][token[3]];
        lines[line].push(format!("{}={}", &client.texts[MAIN][start..end], kind.as_str().unwrap()));
    }
    lines.iter().map(|it| it.join(" ")).collect()
}

#[test]
fn semantic_tokens() {
    in_each_syntax(|sample, client| {
        let (lines, bytes) = (colours(client), sample.bytes);
        assert!(lines[3].starts_with(&format!("{}=keyword", sample.load.0)), "{lines:#?}");
        assert_eq!(lines[4], format!("{}=function twice=macro", sample.local));
        assert_eq!(lines[11], format!("text=function {bytes}=macro \"é😀\"=string speed=variable"));
        assert!(lines[12].ends_with("if=macro speed=variable 0=number"), "{lines:#?}");
        assert_eq!(lines[13], format!("{bytes} speed, 1=comment"));
        assert!(lines[14].ends_with("=macro"), "{lines:#?}");

        client.edit(MAIN, "= 0", "= 26");
        assert_eq!(colours(client)[13], format!("{bytes}=macro speed=variable 1=number"));
    });
}
