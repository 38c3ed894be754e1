//! The operands of expressions, and the names of files.

use super::{TIGHTEST, device, fakes, head, machine, names};
use crate::extension::*;

/// They are operators in the source, so no name here can be called.
pub const BUILTINS: &[Builtin] = &[
    builtin(1, "exist", names::exists),
    builtin(2, "sizeof", names::size),
    builtin(2, "$$x", names::page),
    builtin(2, "$$$x", names::stored_address),
    builtin(2, "$$$$x", names::stored_page),
    builtin(0, "$$", |host, _, span| device::page(host, span)),
    builtin(0, "$$$", |host, _, at| device::stored_address(host, at)),
    builtin(0, "$$$$", |host, _, span| device::stored_page(host, span)),
    builtin(2, "{}", machine::peek),
    builtin(1, "ifused", names::is_used),
    builtin(2, "pair", pair),
];

pub fn emit_builtin(parser: &mut Parser, name: &str, at: usize) {
    let index = BUILTINS.iter().position(|it| it.names == name).unwrap_or_default();
    parser.emit_hidden(index as u16, BUILTINS[index].arity.0.into(), at);
}

pub fn escape(text: &str, out: &mut String) -> Option<usize> {
    let known = text.chars().next().and_then(|letter| match letter.to_ascii_lowercase() {
        '\\' | '\'' | '"' | '?' => Some(letter),
        '0' => Some('\0'),
        'd' => Some('\x7F'),
        'e' => Some('\x1B'),
        other => control_character(other),
    });
    out.push(known.unwrap_or('\\'));
    Some(known.map_or(0, |_| 1))
}

pub fn operand(parser: &mut Parser) -> Result<bool> {
    let start = parser.at;
    match parser.peek() {
        b'0'..=b'9' => return Ok(temporary_label(parser)),
        b'"' | b'\'' => {
            let (text, _) = string(parser)?;
            if let &[byte] = text.as_bytes() {
                parser.emit(Op::Number(byte.into()));
            } else {
                parser.emit_text(text, start)?;
                parser.emit(Op::Unary(Unary::Plus));
            }
        }
        b'$' if parser.peek_at(1) == b'$' => dollars(parser)?,
        b'{' => {
            parser.advance(1);
            let is_byte = parser.eat_token("b");
            parser.nested(Parser::emit_expression)?;
            parser.close(start, b'}')?;
            parser.emit(Op::Number(if is_byte { 1 } else { 2 }));
            emit_builtin(parser, "{}", start);
        }
        b'?' if parser.is(parser.peek_at(1), Classes::NAME_START) => {
            parser.advance(1);
            names::name(parser, "a label")?;
        }
        _ if parser.sees_word() => {
            let word = parser.word();
            if !word_operator(parser, word)? {
                parser.emit(names::own(word));
            }
        }
        _ => return Ok(parser.address_if(b'$')),
    }
    Ok(true)
}

/// Reads `1_b` or `1_f`, and in a jump `1b` or `1f`.
fn temporary_label(parser: &mut Parser) -> bool {
    let mut digits = 1;
    while parser.peek_at(digits).is_ascii_digit() {
        digits += 1;
    }
    let suffix = 1 + usize::from(parser.peek_at(digits) == b'_');
    let way = match parser.peek_at(digits + suffix - 1) {
        b'b' | b'B' => Direction::Backward,
        b'f' | b'F' => Direction::Forward,
        _ => return false,
    };
    let is_jump =
        matches!(parser.reader.names.text(parser.mnemonic), "jp" | "jr" | "djnz" | "call");
    let opens_operand = || {
        let before = parser.text[..parser.at].trim_ascii_end();
        before.last().is_some_and(|it| *it == b',' || it.is_ascii_alphabetic())
    };
    let is_label = !parser.is(parser.peek_at(digits + suffix), Classes::NAME_PART)
        && (suffix == 2 || is_jump && opens_operand());
    if is_label {
        head::emit_temporary(parser, digits, suffix, Some(way));
    }
    is_label
}

/// Reads `$$`, `$$$` or `$$$$`, with or without a label.
fn dollars(parser: &mut Parser) -> Result<()> {
    let start = parser.at;
    let count = parser.rest().bytes().take(4).take_while(|&it| it == b'$').count();
    parser.at += count;
    let name = if parser.sees_word() {
        label_argument(parser, true)?;
        &"$$$$x"[4 - count..]
    } else {
        parser.advance(0);
        &"$$$$"[..count]
    };
    emit_builtin(parser, name, start);
    Ok(())
}

/// Emits a label's name, and perhaps its value, which makes it an error for it to be undefined.
fn label_argument(parser: &mut Parser, with_value: bool) -> Result<()> {
    let word = parser.expect_word("a label")?;
    parser.emit_text(parser.reader.names.text(word.name).into(), word.at)?;
    if with_value {
        parser.emit(names::own(word));
    }
    Ok(())
}

/// Emits the operator that `word` is, with its operand. Without an operand it is a label.
fn word_operator(parser: &mut Parser, word: Word) -> Result<bool> {
    const WORDS: [&str; 9] =
        ["low", "high", "not", "abs", "u16", "norel", "exist", "sizeof", "pair"];
    let text = parser.reader.names.text(word.folded);
    let Some(&name) = WORDS.iter().find(|it| **it == text) else { return Ok(false) };
    let next = parser.peek();
    let has_operand =
        parser.sees_word() || next.is_ascii_digit() || b"({$#%'\"-+~!".contains(&next);
    if !has_operand || parser.is_mixed_case(word) {
        return Ok(false);
    }
    let op = match name {
        "low" | "high" if half_register(parser, name == "high") => return Ok(true),
        "low" => Unary::Low,
        "high" => Unary::High,
        "not" => Unary::Not,
        "abs" => Unary::Magnitude,
        "u16" => Unary::Word,
        "norel" if !matches!(next, b'-' | b'+') => Unary::Plus,
        "pair" if next == b'(' => {
            parser.emit_call(word.at, (2, 2))?;
            emit_builtin(parser, name, word.at);
            return Ok(true);
        }
        "exist" | "sizeof" if next == b'(' || parser.sees_word() => {
            let is_enclosed = parser.eat(b'(');
            label_argument(parser, name == "sizeof")?;
            if is_enclosed {
                parser.expect(b')')?;
            }
            emit_builtin(parser, name, word.at);
            return Ok(true);
        }
        _ => return Ok(false),
    };
    parser.emit_prefixed(0, op, TIGHTEST).map(|()| true)
}

/// Emits the half of the register pair that is next, if one is and this is an instruction.
fn half_register(parser: &mut Parser, is_high: bool) -> bool {
    let in_instruction = parser.mnemonic != Name::EMPTY;
    let word = parser.peek_word().filter(|it| in_instruction && !parser.is_mixed_case(*it));
    let pair = word.map_or("", |it| parser.reader.names.text(it.folded));
    let halves = if pair == "af" { Some(("a", "f")) } else { fakes::halves(pair) };
    let Some((high, low)) = halves else { return false };
    let half = parser.reader.names.intern(if is_high { high } else { low });
    parser.word();
    parser.emit(Op::Word(half));
    true
}

fn pair(host: &mut dyn Host, bytes: &[Value], span: Span) -> Result<Value> {
    let mut word = 0;
    for byte in bytes {
        let byte = host.integer(byte, span)?.unwrap_or(0);
        super::within(byte, "each half", -128, 255).map_err(|why| Fault::new(span, why))?;
        word = word << 8 | byte & 0xFF;
    }
    Ok(Value::fixed(word))
}

/// Reads a string with its suffix and all that `..` joins to it, and gives its first quote too.
pub fn string(parser: &mut Parser) -> Result<(String, u8)> {
    let mark = parser.peek();
    joined_strings(parser, |quote| quote).map(|text| (text, mark))
}

fn joined_strings(parser: &mut Parser, rules: fn(Quote) -> Quote) -> Result<String> {
    let mut text = String::new();
    loop {
        let quote = parser.quote_at(parser.at).ok_or_else(|| parser.expected("a string"))?;
        let start = parser.at;
        parser.string(rules(quote), &mut text)?;
        let is_adjacent = parser.at == parser.token_end;
        if is_adjacent && parser.eat(b'Z') {
            text.push('\0');
        } else if is_adjacent && parser.peek() == b'C' {
            let why = "a string with the suffix `C` must end in an ASCII character";
            let last = text.pop().filter(char::is_ascii);
            let last = last.ok_or_else(|| Fault::new(parser.span_from(start), why))?;
            text.push(raw_byte(last as u8 | 0x80));
            parser.advance(1);
        }
        if !parser.rest().starts_with("..") {
            return Ok(text);
        }
        parser.advance(2);
    }
}

/// Reads a name in quotes, in angle brackets, or up to a blank or a comma.
pub fn file_name(parser: &mut Parser) -> Result<Expr> {
    let start = parser.at;
    if parser.quote_at(start).is_some() {
        let name = joined_strings(parser, |quote| Quote { escape: None, ..quote })?;
        return parser.text_from(start, name);
    }
    let is_enclosed = parser.peek() == b'<';
    let rest = &parser.rest()[usize::from(is_enclosed)..];
    let ends = if is_enclosed { ">\r\n" } else { " \t,;:\r\n" };
    let name = rest.split(|it| ends.contains(it)).next().unwrap_or_default();
    if name.is_empty() || name.starts_with(['“', '”', '‘', '’']) {
        return Err(parser.expected("the name of a file"));
    }
    parser.advance(usize::from(is_enclosed) + name.len());
    if is_enclosed {
        parser.expect(b'>')?;
    }
    parser.check_decoded(parser.span_from(start))?;
    parser.text_from(start, if is_enclosed { format!("<{name}>") } else { name.into() })
}
