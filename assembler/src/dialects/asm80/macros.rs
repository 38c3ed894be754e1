//! ASM80's macros, which replace text, inside strings too.

use super::State;
use crate::extension::*;

/// An instruction beats a macro of the same name, so such a macro is never used.
pub const MACRO: Directive = Directive {
    parse: |parser| {
        let action = (directives::MACRO.parse)(parser)?;
        let name = parser.label.map(|label| parser.reader.code.ops[label.start as usize]);
        if let Some(Op::Name { reference, .. }) = name
            && let folded = parser.reader.names.folded(reference.name)
            && let Operation::Mnemonic(_) = parser.reader.operation(reference.name, folded)
        {
            parser.label = None;
            return Ok(Action::None);
        }
        Ok(action)
    },
    ..directives::MACRO
};

const WORDS: Option<Classes> = Some(Classes::new("0123456789_", "", "", ""));
const TEXT: TextRules = TextRules {
    words: WORDS,
    ignores_case: false,
    words_in_strings: WORDS,
    has_escapes: true,
    joining: Joining::None,
};
const ARGUMENTS: ArgumentRules = ArgumentRules { brackets: "{}", ..ArgumentRules::COMMAS };

pub fn expand(host: &mut dyn Host, definition: &Macro, text: Span) -> Result<Expansion> {
    // As they are spelt: only these names keep their case.
    let parameters = texts(ArgumentRules::COMMAS.split(host, definition.header)?);
    let mut arguments = texts(ARGUMENTS.split(host, text)?);
    let reader = host.reader();
    if arguments.len() < parameters.len() {
        let name = quoted(reader.names.text(definition.name));
        let (wanted, given) = (counted(parameters.len(), "argument"), arguments.len());
        let message = format!("the macro {name} takes {wanted}, but is given {given}");
        return Err(Fault::new(text, message).related(definition.definition, "it is defined here"));
    }
    for argument in &mut arguments {
        if let Some(inner) = argument.strip_prefix('{').and_then(|it| it.strip_suffix('}')) {
            *argument = inner.into();
        }
    }
    let calls = &mut host.state::<State>().macro_calls;
    *calls += 1;
    let mut call = MacroCall::new(definition, parameters.into(), arguments);
    call.implicit.push(("%%M".into(), format!("M_{calls}")));
    let count = call.arguments.len();
    TEXT.expand(host, &call, &mut |token| percent_form(token, count)).map(|text| (call, Some(text)))
}

/// What `%%1` or `%%M` stands for in a call with so many arguments, and its length.
fn percent_form(token: Token, count: usize) -> Option<(Fragment, usize)> {
    let Token::Other(text) = token else { return None };
    if text.strip_prefix("%%")?.starts_with(['m', 'M']) {
        return Some((Fragment::Implicit(0), 3));
    }
    // In `%%10`, the 0 is text unless there are ten arguments.
    let digits = text[2..].bytes().take(3).take_while(u8::is_ascii_digit).count();
    (3..3 + digits).rev().find_map(|end| {
        let number = text[2..end].parse().ok().filter(|it| (1..=count).contains(it))?;
        Some((Fragment::Argument(number - 1), end))
    })
}
