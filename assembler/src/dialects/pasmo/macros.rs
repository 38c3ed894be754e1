//! pasmo's macros and repeats, which replace whole tokens.

use crate::extension::*;

const TEXT: TextRules = TextRules {
    words: Some(Classes::new("0123456789_?@.", "", "", "").with("$", Classes::NAME_FILLER)),
    ignores_case: false,
    words_in_strings: None,
    has_escapes: false,
    joining: Joining::Anywhere { mark: "##", respell: in_hexadecimal },
};

/// `REPT count [, counter [, first [, step]]]`.
pub const REPT: Directive = repeating(|p| {
    let count = p.expression()?;
    if !p.eat(b',') {
        return Ok(Action::Repeat(count));
    }
    let counter = p.name(Usage::Value)?;
    let first = p.next_expression()?.unwrap_or_else(|| p.constant(0));
    let step = p.next_expression()?.unwrap_or_else(|| p.constant(1));
    p.hook(repeat_with_counter, &[count, first, step, counter], count.span)
});

/// `IRP parameter, arguments`.
pub const IRP: Directive = repeating(|p| {
    let start = p.expect_word("a parameter")?.at;
    p.expect(b',')?;
    ensure!(!p.at_end(), p.expected("an argument"));
    p.rest_of_statement();
    p.hook(repeat_over_arguments, &[], p.span_from(start))
});

pub const SHIFT: Directive = Directive::new(|p| p.hook(shift, &[], p.operation_span()));

pub fn expand(host: &mut dyn Host, definition: &Macro, text: Span) -> Result<Expansion> {
    let arguments = texts(ArgumentRules::COMMAS.split(host, text)?);
    let call = MacroCall::new(definition, definition.spellings.clone(), arguments);
    text_of(host, &call).map(|text| (call, Some(text)))
}

fn repeat_with_counter(host: &mut dyn Host, Given { exprs, body, .. }: Given) -> Result<()> {
    let mut number = |at: usize| host.evaluate_integer(exprs[at]).map(|it| it.unwrap_or(0));
    let (count, first, step, counter) = (number(0)?, number(1)?, number(2)?, exprs[3]);
    let code = &mut host.reader().code;
    let start = code.names.len();
    if let Op::Name { reference, .. } = code.ops[counter.start as usize] {
        code.names.push(reference.name);
    }
    let names = List::new(start, code.names.len());
    let each = move |host: &mut dyn Host, round: u64| {
        host.charge(128)?;
        host.run(Action::Local(names), None, body)?;
        host.define(counter, Definition::Set, Value::fixed((first + step * round as i64) & 0xFFFF))
    };
    host.repeat(Rounds::Hooked(count as u64, Rc::new(each)), body, None)
}

fn repeat_over_arguments(host: &mut dyn Host, Given { text, body, .. }: Given) -> Result<()> {
    let mut arguments = texts(ArgumentRules::COMMAS.split(host, text)?);
    let call = MacroCall::round(body, arguments.remove(0).replace('$', ""), None);
    host.repeat_over(call, arguments, &text_of)
}

fn shift(host: &mut dyn Host, given: Given) -> Result<()> {
    let Some(mut call) = host.nesting().repeats_in_call.and(host.calls().last().cloned()) else {
        bail!(given.text, "`.SHIFT` can stand only in a macro");
    };
    call.shift();
    let text = text_of(host, &call)?;
    host.replace_call(call, text)
}

fn text_of(host: &mut dyn Host, call: &MacroCall) -> Result<String> {
    let numbers = host.reader().rules().numbers;
    // The reader of numbers needs something after the last digit.
    let is_terminated = host.written(call.body).ends_with([' ', '\t', '\n', '\r', ':']);
    // For each block that is open inside the body, whether it is a macro or is inside one. pasmo
    // leaves the body of such a macro as it is.
    let (mut blocks, mut heads_macro) = (Vec::new(), false);
    let as_written = |text: &str| Some((Fragment::Text(text.into()), text.len()));
    TEXT.expand(host, call, &mut |token| {
        let is_in_macro = blocks.last() == Some(&true);
        match token {
            Token::Word(word) => {
                let is = |name: &str| word.eq_ignore_ascii_case(name);
                heads_macro |= is("macro");
                if is("endm") {
                    blocks.pop();
                } else if is("macro") || is("rept") || is("irp") {
                    blocks.push(is_in_macro);
                }
                if blocks.last() == Some(&true) { as_written(word) } else { None }
            }
            Token::Other(rest) if rest.starts_with("##") => as_written("#").filter(|_| is_in_macro),
            Token::Other(rest) if rest.starts_with(['\n', '\r']) => {
                if let (true, Some(last)) = (std::mem::take(&mut heads_macro), blocks.last_mut()) {
                    *last = true;
                }
                None
            }
            // The digits of `$ad` are no parameter.
            Token::Other(rest) if rest.starts_with(['$', '#', '&']) && is_terminated => {
                as_written(&rest[..numbers.read(rest.as_bytes())?.1])
            }
            _ => None,
        }
    })
}

/// How pasmo spells a token that is joined to a name, if it is a number.
fn in_hexadecimal(reader: &Reader, token: &str) -> Option<String> {
    let (value, length) = reader.rules().numbers.read(format!("{token}\n").as_bytes())?;
    value.ok().filter(|_| length == token.len()).map(|number| format!("{number:04X}"))
}
