//! The three ways to show diagnostics.

use romsmith::diagnostic::{Diagnostic, MessageFormat, Related, render};
use romsmith::source::{Location, Source};
use serde_json::{Value, json};

const FORMATS: [MessageFormat; 3] =
    [MessageFormat::Human, MessageFormat::Short, MessageFormat::Json];

/// The place of `word` in `text`.
fn place(path: &str, text: &str, word: &str) -> Location {
    let start = text.find(word).unwrap();
    Source::new(path.into(), text.into()).locate(start..start + word.len())
}

fn in_a_macro() -> Diagnostic {
    let location = place("main.asm", "\n\n  put 300", "put");
    let mut warning = Diagnostic::warning("user", "too large").note("a fact").help("a cure");
    warning.backtrace.push(Related::new("in this call", location));
    warning.at(place("lib.inc", "\tdb \"日本\", n ; why", "n "))
}

#[test]
fn the_marker_is_aligned_under_tabs_and_wide_characters() {
    let text = "\
warning[user]: too large
 --> lib.inc:1:11
  |
1 |     db \"日本\", n ; why
  |                ^^
  |
note: in this call
 --> main.asm:3:3
  |
3 |   put 300
  |   ^^^
  = note: a fact
  = help: a cure

";
    assert_eq!(render(&[in_a_macro()], MessageFormat::Human, false), text);
    assert!(render(&[in_a_macro()], MessageFormat::Human, true).contains("\x1b["));
}

#[test]
fn short_and_json_have_every_place() {
    assert_eq!(
        render(&[in_a_macro()], MessageFormat::Short, true),
        "lib.inc:1:11: warning: too large (help: a cure) [user]\nmain.asm:3:3: note: in this call\n"
    );
    let text = render(&[in_a_macro()], MessageFormat::Json, true);
    let at = |path, line, column, end| json!({"path": path, "line": line, "column": column, "end_column": end});
    assert_eq!(
        serde_json::from_str::<Value>(&text).unwrap(),
        json!({
            "severity": "warning", "name": "user", "message": "too large",
            "location": at("lib.inc", 1, 11, 13),
            "related": [],
            "backtrace": [{"message": "in this call", "location": at("main.asm", 3, 3, 6)}],
            "notes": ["a fact"], "help": "a cure",
        })
    );
}

#[test]
fn a_long_line_is_cut_and_keeps_its_column() {
    let line = format!("{} here {}", "x".repeat(100_000), "y".repeat(100_000));
    let text = Diagnostic::error("wrong").at(place("a.asm", &line, "here")).to_string();
    assert!(
        text.contains("a.asm:1:100002") && text.contains("x here y") && text.len() < 500,
        "{text}"
    );
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let evil = "\x1b[2J\x07\u{9b}\u{202e}";
    let error = Diagnostic::error(evil).note(evil).help(evil).at(place(evil, evil, "2J"));
    for format in [MessageFormat::Human, MessageFormat::Short] {
        let text = render(std::slice::from_ref(&error), format, false);
        assert!(
            !text.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'),
            "{text:?}"
        );
    }
}

#[test]
fn a_flood_is_capped_and_hides_no_first_error() {
    let mut deep = in_a_macro();
    deep.message = "\x01".repeat(100_000);
    deep.notes = vec![deep.message.clone(); 20];
    deep.backtrace = vec![deep.backtrace[0].clone(); 1000];
    deep.backtrace[999].location.line = 777;
    let mut flood = vec![deep; 20];
    flood.extend(vec![in_a_macro(); 5000]);
    flood.push(Diagnostic::error("the one that matters"));
    for format in FORMATS {
        let text = render(&flood, format, false);
        assert!(text.len() < 90_000, "{format:?} has {} bytes", text.len());
        for wanted in ["the one that matters", "777", "warnings and notes not shown: "] {
            assert!(text.contains(wanted), "{format:?} lacks `{wanted}`");
        }
    }
}
