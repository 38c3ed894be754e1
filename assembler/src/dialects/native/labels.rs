//! An instruction must never turn into a label, and so into no bytes.

use crate::extension::*;

/// Those of all CPUs in use, once they have been listed.
#[derive(Default)]
struct Mnemonics(Vec<String>);

/// The error for the label that is next, to which nothing refers, if it looks like a statement.
pub fn judge_unused(parser: &mut Parser) -> Option<Fault> {
    let (start, end) = (parser.at, parser.end);
    let is_indented = !parser.in_column_one(start);
    parser.at = end;
    parser.skip_blanks();
    let (has_colon, is_alone) = (parser.peek() == b':', parser.at_end());
    if !is_indented && (has_colon || !is_alone) {
        return None;
    }
    let span = parser.span(start, end);
    let (written, reader) = (parser.slice(span), &mut *parser.reader);
    if matches!(written.as_bytes(), [b'@', b'@' | b'0'..=b'9']) {
        return None;
    }
    let word = written.to_ascii_lowercase();
    let operation = reader.names.find(&word).map(|name| reader.operation(name, name));
    let is_macro = matches!(operation, Some(Operation::Macro(_)));
    let (looks, other_cure) = if has_colon {
        let is_mnemonic = reader.cpus().iter().any(|cpu| cpu.core.knows(&word));
        (is_mnemonic || is_macro).then_some(())?;
        ("it is named like an instruction".into(), "; a `\\` separates statements")
    } else if is_macro {
        (
            "a macro of this name is defined further down".into(),
            "; a macro must come before its calls",
        )
    } else if is_indented {
        ("it is indented and has no colon".into(), "")
    } else {
        if reader.own::<Mnemonics>().0.is_empty() {
            let all = reader.cpus().iter().flat_map(|cpu| cpu.core.mnemonics()).collect();
            reader.change_own::<Mnemonics>().0 = all;
        }
        let is_near = |it: &&String| {
            it.len().abs_diff(word.len()) < 2 && strsim::osa_distance(it, &word) == 1
        };
        let near = reader.own::<Mnemonics>().0.iter().find(is_near)?;
        (format!("it is one letter from `{near}`"), "")
    };
    let message = format!("{} is read as a label that nothing uses, but {looks}", quoted(written));
    let help = format!("if it is a label, write it in column 1 with a colon{other_cure}");
    Some(Fault::new(span, message).help(help))
}
