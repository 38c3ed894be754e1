//! The operands of expressions: numbers, strings, names and calls.

use super::{builtins, conditions, instructions, names, numbers, predefined, reading};
use crate::extension::*;

pub fn operand(parser: &mut Parser) -> Result<bool> {
    let (first, start) = (parser.peek(), parser.at);
    if first.is_ascii_alphabetic() && !matches!(parser.peek_at(1), b'\'' | b'/') {
        return emit_symbol(parser);
    }
    let may_be_number = matches!(first, b'0'..=b'9' | b'$' | b'%' | b'@')
        || first.is_ascii_alphabetic() && parser.peek_at(1) == b'\'';
    if may_be_number && let Some(value) = numbers::read(parser) {
        parser.emit(Op::Number(value));
    } else if numbers::sees_characters(parser) {
        parser.at += 1;
        emit_string(parser)?;
        parser.emit(Op::Unary(Unary::Plus));
    } else if matches!(first, b'"' | b'\'') {
        emit_string(parser)?;
    } else if matches!(first, b'+' | b'-') {
        let rest = &parser.text[start..];
        let count = rest.iter().take(3).take_while(|&&it| it == first).count();
        let after = rest[count..].iter().find(|it| !parser.is(**it, Classes::BLANK));
        if !after.is_some_and(|&it| matches!(it, b',' | b')') || parser.is(it, Classes::END)) {
            return Ok(false);
        }
        emit_marks(parser, count, names::VALUE);
    } else if eat_address(parser) {
        parser.emit(Op::System { which: System::Address, at: start as u32 });
    } else {
        return Ok(instructions::emit_other_stack(parser) || emit_symbol(parser)?);
    }
    Ok(true)
}

/// Reads the target's mark for the current address, if it is next.
pub fn eat_address(parser: &mut Parser) -> bool {
    let (mark, next) = (parser.peek(), parser.peek_at(1));
    matches!(mark, b'$' | b'*' | b'.')
        && mark == reading(parser.reader).target.family.address_mark()
        && (mark == b'*' || !parser.is(next, Classes::NAME_PART) && !matches!(next, b'$' | b'{'))
        && parser.eat(mark)
}

fn emit_reference(parser: &mut Parser, name: Name, kind: u8, at: usize, joined: bool) {
    let reference = Reference { kind: NameKind::Own(kind), name, at: at as u32 };
    parser.emit(Op::Name { reference, usage: Usage::Value, joined });
}

/// Emits a nameless label, which is so many marks.
pub fn emit_marks(parser: &mut Parser, count: usize, kind: u8) {
    let (start, marks) = (parser.at, &parser.rest()[..count]);
    let name = parser.reader.names.intern(marks);
    parser.advance(count);
    emit_reference(parser, name, kind, start, false);
}

/// Emits the name that is next, if one is. Each `{string}` in it stands for its value.
pub fn emit_name(parser: &mut Parser, kind: u8) -> Result<bool> {
    let start = parser.at;
    if parser.peek() == b'$' && parser.peek_at(1) == b'$' {
        parser.at += 1;
    } else if !parser.sees_word() && parser.peek() != b'{' {
        return Ok(false);
    }
    let name = if parser.peek() == b'{' { Name::EMPTY } else { parser.word().folded };
    let mut count = 0;
    while parser.at == start || parser.at == parser.token_end {
        if parser.peek() == b'{' {
            parser.emit_bracketed(b'}')?;
        } else if parser.is(parser.peek(), Classes::NAME_PART) {
            let part = parser.word();
            parser.emit_text(parser.reader.names.text(part.name).into(), part.at)?;
        } else {
            break;
        }
        count += 1;
    }
    if count > 0 {
        parser.emit_hidden(builtins::JOIN, count, start);
    }
    emit_reference(parser, name, kind, start, count > 0);
    Ok(true)
}

/// Emits a symbol, a predefined name or a call.
fn emit_symbol(parser: &mut Parser) -> Result<bool> {
    let start = parser.at;
    if !emit_name(parser, names::VALUE)? {
        return Ok(false);
    }
    let Some(&Op::Name { reference, joined: false, .. }) = parser.reader.code.ops.last() else {
        return Ok(true);
    };
    let (name, is_adjacent) = (reference.name, parser.at == parser.token_end);
    match parser.peek() {
        b'(' if is_adjacent || !parser.reader.notation().blanks_separate => {
            parser.reader.code.ops.pop();
            emit_call(parser, name, start)?;
        }
        b'[' if is_adjacent => {
            parser.reader.code.ops.pop();
            parser.advance(1);
            let section = if parser.sees_word() { parser.word().folded } else { Name::EMPTY };
            parser.expect(b']')?;
            let all = &mut parser.reader.names;
            let name = all.intern(&format!("{}[{}", all.text(name), all.text(section)));
            emit_reference(parser, name, names::QUALIFIED, start, false);
        }
        _ => simplify(parser, reference),
    }
    Ok(true)
}

/// Replaces the name that was just emitted if it is predefined, or needs nothing but the scopes,
/// in which the engine finds it much faster by itself.
fn simplify(parser: &mut Parser, reference: Reference) {
    if let Some(index) = names::word(parser.reader, reference.name).predefined {
        parser.reader.code.ops.pop();
        parser.emit(Op::Number(index.into()));
        parser.emit_hidden(builtins::PREDEFINED, 1, reference.at as usize);
    } else if !matches!(parser.text[reference.at as usize], b'.' | b'$')
        && let Some(Op::Name { reference, .. }) = parser.reader.code.ops.last_mut()
    {
        reference.kind = NameKind::Plain;
    }
}

/// The symbol that holds a function, which a constant of the same name does not disturb.
pub fn function_name(parser: &mut Parser, name: Name) -> Name {
    let names = &mut parser.reader.names;
    names.intern(&format!("{}()", names.text(name)))
}

fn emit_call(parser: &mut Parser, name: Name, start: usize) -> Result<()> {
    if !names::word(parser.reader, name).is_function {
        let text = parser.reader.names.text(name).to_owned();
        // The argument of these is a name and not its value.
        let inquiries = [("symtype", builtins::SEGMENT_OF), ("assumedval", builtins::ASSUMED)];
        if let Some(&(_, builtin)) = inquiries.iter().find(|it| it.0 == text) {
            parser.advance(1);
            predefined::emit_about_name(parser, builtin, start)?;
            return parser.expect(b')');
        }
        if parser.emit_builtin(&text, start)? {
            return Ok(());
        }
        if text == "defined" {
            return conditions::emit_defined(parser, |it| it.emit_bracketed(b')'));
        }
    }
    let function = function_name(parser, name);
    let reference = Reference { kind: NameKind::Global, name: function, at: start as u32 };
    parser.emit(Op::Name { reference, usage: Usage::Callee, joined: false });
    let count = parser.emit_arguments(b')')?;
    parser.emit(Op::Call { count, at: start as u32 });
    Ok(())
}

pub fn escape(text: &str, out: &mut String) -> Option<usize> {
    let (skip, radix, most) = match text.as_bytes() {
        [b'x' | b'X', ..] => (1, 16, 2),
        [b'0', ..] => (1, 8, 3),
        [b'1'..=b'9', ..] => (0, 10, 3),
        _ => {
            let letter = text.chars().next().unwrap_or_default().to_ascii_lowercase();
            let character = match letter {
                'e' => Some('\x1B'),
                'h' => Some('\''),
                'i' => Some('"'),
                '\\' | '\'' | '"' => Some(letter),
                _ => control_character(letter),
            };
            out.extend(character);
            return character.map(|_| 1);
        }
    };
    let (count, code) = leading_digits(&text[skip..], radix, most);
    out.push(raw_byte(code.try_into().ok()?));
    Some(skip + count)
}

/// Whether single quotes make a difference to a string.
pub fn is_short(text: &str) -> bool {
    (2..=4).contains(&text.chars().take(5).count())
}

/// Emits a string, in which `\{x}` stands for the value of `x`.
fn emit_string(parser: &mut Parser) -> Result<()> {
    let (start, mark) = (parser.at, parser.peek());
    let (mut text, mut count, mut at) = (String::new(), 0, start + 1);
    loop {
        let plain = at;
        while !matches!(parser.text[at], b'\\' | b'\n' | b'\r') && parser.text[at] != mark {
            at += 1;
        }
        parser.check_decoded(parser.span(plain, at))?;
        text.push_str(parser.slice(parser.span(plain, at)));
        parser.at = at;
        match (parser.peek(), parser.peek_at(1)) {
            (b'\\', b'{') => {
                parser.emit_text(std::mem::take(&mut text), start)?;
                parser.at += 1;
                parser.emit_bracketed(b'}')?;
                (at, count) = (parser.token_end, count + 2);
            }
            (b'\\', b'\r') if parser.peek_at(2) == b'\n' && at + 3 < parser.end => at += 3,
            (b'\\', b'\n' | b'\r') if at + 2 < parser.end => at += 2,
            (b'\\', _) => {
                at += 1 + escape(&parser.rest()[1..], &mut text)
                    .ok_or_else(|| parser.wrong_escape(at))?
            }
            (b'\n' | b'\r', _) => return Err(parser.unclosed_string(start)),
            _ => break,
        }
    }
    parser.advance(1);
    if mark == b'\'' && count == 0 && is_short(&text) {
        parser.emit_constant(Value::Characters(Rc::new(text)));
        return Ok(());
    }
    parser.emit_text(text, start)?;
    if count > 0 {
        parser.emit_hidden(builtins::JOIN, count + 1, start);
    }
    Ok(())
}
