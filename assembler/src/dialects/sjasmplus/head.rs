//! The start of a statement: its label, and what kind of operation follows.

use super::{State, custom, instructions, macros, names, structs, unsupported};
use crate::extension::*;

/// Steps over the `>` that may indent a label, and says whether a label may stand here.
pub fn at_margin(parser: &mut Parser) -> bool {
    if parser.peek() != b'>' {
        return parser.in_column_one(parser.at);
    }
    let indent = parser.text[..parser.at].iter().rev().take_while(|it| b" \t".contains(it));
    let is_first = parser.in_column_one(parser.at - indent.count());
    if is_first {
        parser.at += 1;
    }
    is_first
}

pub fn head(parser: &mut Parser) -> Result<Head> {
    if !at_margin(parser) || is_directive_at_margin(parser) {
        return operation(parser, None);
    }
    let at = parser.at;
    if let Some(directive) = parser.attempt(block_end) {
        return Ok(Head { label: None, operation: Operation::Directive(directive), at });
    }
    let label = label(parser)?;
    if parser.at == parser.token_end && parser.peek() == b'+' {
        let operation = Operation::Directive(&OFFSET_LABEL);
        return Ok(Head { label: Some(label), operation, at: parser.at });
    }
    eat_colon(parser);
    operation(parser, Some(label))
}

pub fn eat_colon(parser: &mut Parser) {
    if parser.at == parser.token_end {
        parser.eat(b':');
    }
}

/// Reads a word that ends a macro or a branch, which needs no blank before it. In a branch that is
/// skipped sjasmplus takes it for a label, so it has no role there.
fn block_end(parser: &mut Parser) -> Option<&'static Directive> {
    static BRANCHES: [Directive; 3] =
        [ELSE.role(Role::None), ELIF.role(Role::None), ENDIF.role(Role::None)];
    if !matches!(parser.peek_at(usize::from(parser.peek() == b'.')), b'e' | b'E') {
        return None;
    }
    let word = parser.word();
    let is_alone = parser.at_end() && (parser.peek() != b':' || parser.at > parser.token_end);
    match parser.reader.names.text(word.folded).trim_start_matches('.') {
        _ if parser.is_mixed_case(word) => None,
        "endm" if is_alone => parser.dialect.directive("endm"),
        "else" if is_alone => Some(&BRANCHES[0]),
        "elseif" if !parser.at_end() => Some(&BRANCHES[1]),
        "endif" if is_alone => Some(&BRANCHES[2]),
        _ => None,
    }
}

/// With `--dirbol`, a directive other than `END` may stand where a label does.
fn is_directive_at_margin(parser: &mut Parser) -> bool {
    parser.reader.own::<State>().options.now.directives_at_margin
        && parser.peek_word().is_some_and(|word| {
            let name = parser.reader.names.text(word.folded);
            parser.peek_at(name.len()) != b':'
                && !parser.is_mixed_case(word)
                && !matches!(name.trim_start_matches('.'), "end" | "equ" | "defl")
                && (parser.reader.directive(name).is_some() || is_repeater(name))
        })
}

fn is_repeater(word: &str) -> bool {
    matches!(word.as_bytes(), [b'.', b'0'..=b'9', ..])
}

fn label(parser: &mut Parser) -> Result<Expr> {
    if !parser.peek().is_ascii_digit() {
        if parser.peek() == b'#' && parser.rest()[1..].trim_start().starts_with("line") {
            return Err(unsupported(parser.span(parser.at, parser.at + 1), "`#line`"));
        }
        return names::name(parser, "a label, or a blank before the operation");
    }
    parser.expr_of(|parser| {
        let digits = parser.rest().bytes().take_while(u8::is_ascii_digit).count();
        if parser.is(parser.peek_at(digits), Classes::NAME_PART) {
            return Err(parser.expected("a name or a number"));
        }
        emit_temporary(parser, digits, 0, None);
        Ok(())
    })
}

/// Emits the temporary label whose digits and suffix are next.
pub fn emit_temporary(parser: &mut Parser, digits: usize, suffix: usize, way: Option<Direction>) {
    let name = parser.reader.names.intern(parser.rest()[..digits].trim_start_matches('0'));
    parser.emit(name_op(NameKind::Anonymous { direction: way, is_local: false }, name, parser.at));
    parser.advance(digits + suffix);
}

fn operation(parser: &mut Parser, label: Option<Expr>) -> Result<Head> {
    let at = parser.at;
    let operation = match parser.peek() {
        _ if parser.at_end() || at >= parser.end => Operation::None,
        b'.' if matches!(parser.peek_at(1), b'(' | b'0'..=b'9') => {
            Operation::Directive(&macros::REPEATER)
        }
        b'.' if parser.peek_at(1) == b':' => Operation::Directive(&LOCAL_BOUNDARY),
        b'=' if label.is_some() && parser.eat(b'=') => Operation::Directive(&SET),
        _ => {
            let is_escaped = !parser.sees_word() && parser.eat(b'@');
            let word = parser.expect_word("an instruction or a directive")?;
            named_operation(parser, word, is_escaped || parser.text[word.at] == b'@')
        }
    };
    if label.is_none() && matches!(operation, Operation::None) && parser.peek() == b':' {
        let span = parser.span_from(at);
        let message = format!("unknown instruction, directive or macro `{}`", parser.slice(span));
        return Err(Fault::new(span, message).help("if it is a label, it must start in column 1"));
    }
    Ok(Head { label, operation, at })
}

fn named_operation(parser: &mut Parser, word: Word, is_escaped: bool) -> Operation {
    let mut operation = parser.reader.operation(word.name, word.folded);
    if !matches!(operation, Operation::Macro(_))
        && structs::is_named(parser.reader, word, operation)
    {
        (parser.at, parser.token_end) = (word.at, word.at);
        return Operation::Directive(&structs::INSTANCE);
    }
    // `@` passes over a macro of the same name.
    if is_escaped {
        let reader = &mut *parser.reader;
        let bare = reader.names.text(word.folded).trim_start_matches('@').to_owned();
        if reader.cpu().core.knows(&bare) {
            operation = Operation::Mnemonic(reader.names.intern(&bare));
        } else if let Some(directive) = reader.directive(&bare) {
            operation = Operation::Directive(directive);
        }
    }
    operation
}

/// `:.:`, which ends what `SIZEOF` measures of a local label.
static LOCAL_BOUNDARY: Directive = Directive::new(|parser| {
    let end: Hook = |host, given| names::end_sizes(host, names::Boundary::Local, given.text);
    custom(parser, end, |parser| parser.expect(b'.').map(|()| Vec::new()))
});

/// `label+1:` or `label+*:`, and the statement after it.
static OFFSET_LABEL: Directive = Directive::new(|parser| {
    let label = parser.label.take().unwrap_or_default();
    let (start, offset) = (parser.at, parser.peek_at(1));
    if !matches!(offset, b'*' | b'0'..=b'9') || parser.peek_at(2).is_ascii_alphanumeric() {
        parser.advance(1);
        return Err(parser.expected("one digit or `*`"));
    }
    parser.advance(2);
    eat_colon(parser);
    parser.rest_of_statement();
    parser.hook(instructions::with_offset_label, &[label], parser.span_from(start))
});
