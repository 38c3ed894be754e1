//! The instructions that AS writes in a way that no row of a CPU's table can describe.

use super::targets::Family;
use super::{WITHOUT_DOTS, names, reading, symbols, tools};
use crate::extension::*;

/// The mnemonics that [`refine`] looks at.
pub const SPECIAL: &str = "set jp cp rp orcc andcc cwai band biand bor bior beor bieor ldbt stbt";

/// What a mnemonic that has just been read means.
pub fn refine(parser: &mut Parser, mnemonic: Name, has_label: bool) -> Operation {
    if !names::word(parser.reader, mnemonic).is_special {
        return Operation::Mnemonic(mnemonic);
    }
    let target = &reading(parser.reader).target;
    let (is_motorola, is_old_8008) = (target.family == Family::Motorola, target.name == "8008");
    match parser.reader.names.text(mnemonic) {
        // The Z80's instruction has several operands.
        "set" if has_label => {
            let before = (parser.at, parser.token_end);
            let count = tools::arguments(parser).len();
            (parser.at, parser.token_end) = before;
            if count == 1 {
                return Operation::Directive(&symbols::SET);
            }
        }
        // In the first mnemonics, `p` is parity and not plus.
        name @ ("jp" | "cp" | "rp") if is_old_8008 => {
            let name = format!("{}tp", &name[..1]);
            return Operation::Mnemonic(parser.reader.names.intern(&name));
        }
        _ if !is_motorola => {}
        "orcc" | "andcc" | "cwai" if parser.sees_word() => return Operation::Directive(&ON_FLAGS),
        "band" | "biand" | "bor" | "bior" | "beor" | "bieor" | "ldbt" | "stbt" => {
            parser.dialect = &WITHOUT_DOTS;
        }
        _ => {}
    }
    Operation::Mnemonic(mnemonic)
}

/// `ORCC c,v` sets the 6809's flags by name; `ANDCC` and `CWAI` clear them.
const ON_FLAGS: Directive = Directive::new(|parser| {
    let (start, mut flags) = (parser.at, 0);
    let name = parser.slice(parser.operation_span()).to_ascii_lowercase();
    while flags == 0 || parser.eat(b',') {
        flags |= flag(parser)?;
    }
    let text = parser.span_from(start);
    let mask = Op::Number(if name == "orcc" { flags } else { flags ^ 0xFF });
    let mask = parser.reader.single(mask, text);
    let parts = &mut parser.reader.code.parts;
    parts.extend([Part::Fixed(b'#'.into()), Part::Value(mask)]);
    let parts = List::new(parts.len() - 2, parts.len());
    Ok(Action::Instruction { mnemonic: parser.reader.names.intern(&name), parts, choices: 0, text })
});

fn flag(parser: &mut Parser) -> Result<i64> {
    let word = parser.expect_word("a flag")?;
    let name = parser.reader.names.text(word.folded);
    let bit = ["c", "v", "z", "n", "i", "h", "f", "e"].iter().position(|&it| it == name);
    let unknown = || Fault::new(parser.span_from(word.at), "this is no flag");
    bit.map(|it| 1 << it).ok_or_else(|| unknown().help("a mask is written with `#`"))
}

/// Emits `S/U`, the 6809's name for the other stack pointer, if it is next.
pub fn emit_other_stack(parser: &mut Parser) -> bool {
    let found = parser.peek_at(1) == b'/'
        && reading(parser.reader).target.family == Family::Motorola
        && parser.eat_token("s/u");
    if found {
        let word = parser.reader.names.intern("su");
        parser.emit(Op::Word(word));
    }
    found
}
