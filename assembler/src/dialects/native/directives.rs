//! The directives of the native syntax.

use super::{charmaps, sections};
use crate::extension::*;

#[rustfmt::skip]
pub const DIRECTIVES: &[(&str, Directive)] = &[
    ("db defb defm byte fcb fcc", DB),
    ("dw defw word fdb .addr", Directive::new(|p| p.data(DataSize::Bits(16), Strings::Characters))),
    ("d4", Directive::new(|p| p.data(DataSize::Bits(4), Strings::Characters))),
    ("d24", Directive::new(|p| p.data(DataSize::Bits(24), Strings::Characters))),
    ("d32 dword", Directive::new(|p| p.data(DataSize::Bits(32), Strings::Characters))),
    ("dd", Directive::new(|p| p.data(DataSize::Smallest, Strings::Bytes))),
    ("ds dsb defs rmb res", DS),
    ("dsw", Directive::new(|p| p.space(16))),
    ("align", ALIGN),
    ("equ :=", EQU),
    (".asciiz", Directive::new(terminated_string)),
    ("=", Directive::new(assignment).naming(Naming::Always)),
    ("const", Directive::new(|p| declaration(p, Definition::Constant))),
    ("var", Directive::new(|p| declaration(p, Definition::Variable))),
    ("org", Directive::new(origin)),
    ("phase", PHASE),
    ("dephase", DEPHASE),
    ("region", Directive::new(sections::region)),
    ("section", Directive::new(sections::section)),
    ("endsection", Directive::new(|_| Ok(Action::End(Block::Section)))),
    ("module", Directive::new(|p| take_name(p).map(|()| Action::Begin(Block::Module)))),
    ("endmodule", Directive::new(|_| Ok(Action::End(Block::Module)))),
    ("cpu .setcpu", Directive::new(|p| Ok(Action::Cpu { name: p.plain_text("the name of a CPU")?, yields: true }))),
    ("end", Directive::new(|p| Ok(Action::Entry { address: p.optional_expression()?, stop: Stop::AtTopLevel }))),
    ("entry", ENTRY),
    ("if", IF), ("ifdef", IFDEF), ("ifndef", IFNDEF), ("elif elseif", ELIF), ("else", ELSE), ("endif", ENDIF),
    // Unknown words would be skipped with a false branch, and the code after them too.
    ("elsif elifdef elifndef elseifdef elseifndef", REFUSED.role(Role::Else)),
    ("include", INCLUDE),
    ("incbin binclude", Directive::new(binary)),
    ("inczx0", Directive::new(compressed_binary)),
    ("macro", MACRO), ("endm", closes(Body::Macro.bit())),
    ("rept", REPT), ("endr", closes(Body::Repeat.bit())),
    ("while", Directive::new(|p| p.expression().map(Action::While)).role(Role::Open(Body::Repeat))),
    ("endw", closes(Body::Repeat.bit())),
    ("exitm", Directive::new(exit).role(Role::Exit)),
    ("func", Directive::new(function).role(Role::Open(Body::Function))),
    ("endf", closes(Body::Function.bit())),
    ("function", Directive::new(short_function)),
    ("return", Directive::new(|p| p.optional_expression().map(Action::Return))),
    ("proc", Directive::new(|p| p.named_block(Block::Procedure))),
    ("endp", Directive::new(|_| Ok(Action::End(Block::Procedure)))),
    ("enum", Directive::new(|p| p.named_block(Block::Enum))),
    ("ende", Directive::new(|_| Ok(Action::End(Block::Enum)))),
    ("struct", Directive::new(structure)),
    ("ends", Directive::new(|_| Ok(Action::End(Block::Struct)))),
    ("charmap", Directive::new(charmap)),
    ("setmap", Directive::new(set_map)),
    ("check256", Directive::new(|p| p.expression().map(Action::CheckPage))),
    ("assert", ASSERT), ("error", ERROR), ("warn", WARNING), ("info", INFO),
    ("list", Directive::new(|p| p.expression().map(Action::List))),
    ("export", Directive::new(|p| p.list(|it| it.name(Usage::Value)).map(Action::Export))),
];

pub fn odd_statement(parser: &mut Parser) -> Option<&'static Directive> {
    const ASSIGNS_SYSTEM_NAME: Directive = Directive::new(|parser| {
        let span = parser.rest_of_statement();
        let fault =
            Fault::new(span, "a statement cannot start with `$`: system names are read-only");
        Err(fault.help("to set the address, use `ORG`"))
    });
    let (start, first) = (parser.at, parser.peek());
    if parser.eat(b'*') && parser.eat(b'=') {
        return Some(&ORG);
    }
    parser.at = start;
    (first == b'$').then_some(&ASSIGNS_SYSTEM_NAME)
}

fn assignment(parser: &mut Parser) -> Result<Action> {
    if parser.label.take_if(|label| &parser.text[label.span.range()] == b"_").is_some() {
        return parser.expression().map(Action::Discard);
    }
    parser.definition(Definition::Assignment)
}

/// Reads the name that a directive has among its operands, where a label would be lost.
fn take_name(parser: &mut Parser) -> Result<()> {
    if let Some(label) = parser.label {
        let directive = parser.slice(parser.operation_span());
        return Err(Fault::new(label.span, format!("`{directive}` cannot have a label"))
            .help(format!("the name comes after `{directive}`")));
    }
    parser.label = Some(parser.name(Usage::Value)?);
    Ok(())
}

fn declaration(parser: &mut Parser, kind: Definition) -> Result<Action> {
    take_name(parser)?;
    parser.expect(b'=')?;
    parser.definition(kind)
}

fn terminated_string(parser: &mut Parser) -> Result<Action> {
    let items = parser.list(Parser::expression)?;
    let zero = parser.constant(0);
    let items = List { end: parser.list_of(&[zero]).end, ..items };
    Ok(Action::Data { size: DataSize::Bits(8), items, strings: Strings::Bytes })
}

fn origin(parser: &mut Parser) -> Result<Action> {
    let address = parser.expression()?;
    if !parser.eat(b',') || parser.eat_token("abs") {
        Ok(Action::Origin { address, kind: Origin::Absolute, bank: parser.next_expression()? })
    } else if parser.eat_token("rel") {
        Ok(Action::Origin { address, kind: Origin::Relative, bank: parser.next_expression()? })
    } else {
        Err(parser.expected("`ABS` or `REL`"))
    }
}

/// The file's name is a literal without escapes, or else an expression.
fn binary(parser: &mut Parser) -> Result<Action> {
    let start = parser.at;
    if parser.quote_at(start).is_some() {
        let name = parser.plain_text("the name of a file")?;
        if parser.at_operand_end() {
            return parser.binary(name, true);
        }
        parser.at = start;
    }
    let name = parser.expression()?;
    parser.binary(name, true)
}

fn compressed_binary(parser: &mut Parser) -> Result<Action> {
    let mut action = binary(parser)?;
    if let Action::Binary { is_compressed, .. } = &mut action {
        *is_compressed = true;
    }
    Ok(action)
}

fn exit(parser: &mut Parser) -> Result<Action> {
    let condition = if parser.eat_token("if") { Some(parser.expression()?) } else { None };
    Ok(Action::Exit { condition, whole: false })
}

fn function(parser: &mut Parser) -> Result<Action> {
    parser.need_label()?;
    Ok(Action::Function {
        parameters: parser.names("a parameter")?,
        expression: None,
        may_be_in_expansion: false,
    })
}

fn short_function(parser: &mut Parser) -> Result<Action> {
    take_name(parser)?;
    parser.expect(b'(')?;
    let parameters = parser.names("a parameter")?;
    parser.expect(b')')?;
    Ok(Action::Function {
        parameters,
        expression: Some(parser.expression()?.span),
        may_be_in_expansion: false,
    })
}

fn structure(parser: &mut Parser) -> Result<Action> {
    if !parser.at_end() {
        take_name(parser)?;
    }
    parser.named_block(Block::Struct)
}

fn charmap(parser: &mut Parser) -> Result<Action> {
    take_name(parser)?;
    parser.expect(b',')?;
    let mut arguments = vec![parser.label.take().unwrap_or_default(), parser.expression()?];
    arguments.extend(parser.next_expression()?);
    Ok(Action::Custom {
        run: charmaps::define,
        arguments: parser.list_of(&arguments),
        text: arguments[1].span,
    })
}

fn set_map(parser: &mut Parser) -> Result<Action> {
    let map = parser.expression()?;
    parser.expect(b',')?;
    let character = parser.expression()?;
    parser.expect(b',')?;
    let arguments = [map, character, parser.expression()?];
    Ok(Action::Custom { run: charmaps::set, arguments: parser.list_of(&arguments), text: map.span })
}
