//! ASM80's macros, which replace text, inside strings too.

use super::State;
use crate::extension::{
    Action, Directive, Fault, Host, Macro, Op, Operation, Result, Span, Token, Value, counted,
    directives, quoted, split_arguments, substitute,
};

/// An instruction beats a macro of the same name, so such a macro is never used.
pub const MACRO: Directive = Directive {
    parse: |parser| {
        let action = (directives::MACRO.parse)(parser)?;
        let name = parser.label.map(|label| parser.context.code.ops[label.start as usize]);
        if let Some(Op::Name { reference, .. }) = name
            && let folded = parser.context.names.folded(reference.name)
            && let Operation::Mnemonic(_) = parser.context.operation(reference.name, folded)
        {
            parser.label = None;
            return Ok(Action::None);
        }
        Ok(action)
    },
    ..directives::MACRO
};

/// What one call puts into the body.
struct Call {
    /// As they are spelt: only these names keep their case.
    parameters: Vec<String>,
    arguments: Vec<String>,
    suffix: String,
}

pub fn expand(host: &mut dyn Host, definition: &Macro, text: Span) -> Result<String> {
    let body = definition.body.unwrap_or(definition.header);
    host.charge(text.range().len() + body.range().len() * (16 + definition.parameters.len()) / 8)?;
    let context = host.context();
    let parameters = split_arguments(context, definition.header, "");
    let mut arguments = split_arguments(context, text, "{}");
    if arguments.len() < parameters.len() {
        let name = quoted(context.names.text(definition.name));
        let (wanted, given) = (counted(parameters.len(), "argument"), arguments.len());
        let message = format!("the macro {name} takes {wanted}, but is given {given}");
        return Err(Fault::new(text, message).related(definition.definition, "it is defined here"));
    }
    for argument in &mut arguments {
        if let Some(inner) = argument.strip_prefix('{').and_then(|it| it.strip_suffix('}')) {
            *argument = inner.into();
        }
    }
    let calls = &mut context.state::<State>().macro_calls;
    *calls += 1;
    let call = Call { parameters, arguments, suffix: format!("M_{calls}") };
    substitute(context, body, &mut |token, out| match token {
        Token::Name(text) | Token::Other(text) => {
            call.replace(text, matches!(token, Token::Name(_)), out)
        }
        Token::String(string) => {
            call.replace_in_string(string, out);
            Some(string.len())
        }
    })
}

impl Call {
    /// If `text` is a parameter, or starts with `%%1` or `%%M`, appends what that stands for and
    /// gives its length.
    fn replace(&self, text: &str, is_name: bool, out: &mut String) -> Option<usize> {
        let (replacement, length) = if is_name {
            (&self.arguments[self.parameters.iter().position(|it| it == text)?], text.len())
        } else if text.strip_prefix("%%")?.starts_with(['m', 'M']) {
            (&self.suffix, 3)
        } else {
            // In `%%10`, the 0 is text unless there are ten arguments.
            let digits = text[2..].bytes().take(3).take_while(u8::is_ascii_digit).count();
            (3..3 + digits).rev().find_map(|end| {
                let number: usize = text[2..end].parse().ok()?;
                Some((self.arguments.get(number.checked_sub(1)?)?, end))
            })?
        };
        out.push_str(replacement);
        Some(length)
    }

    fn replace_in_string(&self, mut rest: &str, out: &mut String) {
        // `substitute` refuses what is larger, so there is no need to go on.
        while let Some(first) = rest.chars().next().filter(|_| out.len() <= 2 * Value::LARGEST) {
            let name =
                rest.bytes().take_while(|it| it.is_ascii_alphanumeric() || *it == b'_').count();
            let text = if name > 0 { &rest[..name] } else { rest };
            let escaped = rest[first.len_utf8()..].chars().next().filter(|_| first == '\\');
            let length = self.replace(text, name > 0, out).unwrap_or_else(|| {
                let length = name.max(first.len_utf8() + escaped.map_or(0, char::len_utf8));
                out.push_str(&rest[..length]);
                length
            });
            rest = &rest[length..];
        }
    }
}
