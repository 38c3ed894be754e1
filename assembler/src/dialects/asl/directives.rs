//! The table of directives, and those that name files.

use super::conditions::{self, BLANK, DEFINED, EXISTS, USED};
use super::data::{APPLE, BIG, PLAIN, REAL, constants, data, space};
use super::tools::{self, custom, with_values};
use super::{
    addresses, charsets, macros, numbers, repeats, sections, structures, symbols, targets,
};
use crate::extension::*;

const fn of(parse: fn(&mut Parser) -> Result<Action>) -> Directive {
    Directive::new(parse)
}

#[rustfmt::skip]
pub const DIRECTIVES: &[(&str, Directive)] = &[
    ("equ label port reg", symbols::EQU),
    ("set eval", symbols::SET),
    ("function", of(symbols::function).naming(Naming::Always)),
    ("enum", of(|p| custom(p, symbols::enumerate, &[]))),
    ("nextenum", of(|p| custom(p, symbols::next_items, &[]))),
    ("enumconf", of(|p| with_values(p, symbols::configure_enum, 1, 2))),
    ("pushv", of(|p| custom(p, symbols::push, &[]))),
    ("popv", of(|p| custom(p, symbols::pop, &[]))),

    ("db defb dfb byt byte fcb fcc dc.b", of(data::<8, PLAIN>)),
    ("dw defw adr fdb dc.w", of(data::<16, PLAIN>)),
    ("dd dc.l", of(data::<32, PLAIN>)), ("dq dc.q", of(data::<64, PLAIN>)),
    ("dn", of(data::<4, PLAIN>)), ("dt", of(data::<80, PLAIN>)), ("do", of(data::<128, PLAIN>)),
    ("ddb acon", of(data::<16, BIG>)), ("dcm", of(data::<32, APPLE>)), ("dc", of(constants)),
    ("dc.c", of(data::<16, REAL>)), ("dc.s", of(data::<32, REAL>)),
    ("dc.d", of(data::<64, REAL>)), ("dc.x", of(data::<96, REAL>)),
    ("ds dfs rmb res ds.b", of(space::<8>)), ("ds.w ds.c", of(space::<16>)),
    ("ds.l ds.s", of(space::<32>)), ("ds.q ds.d", of(space::<64>)), ("ds.x ds.p", of(space::<96>)),
    ("align", of(align)),

    ("org", addresses::ORG),
    ("rorg", of(|p| with_values(p, addresses::relative_origin, 1, 1))),
    ("phase", of(|p| with_values(p, addresses::phase, 1, 1))),
    ("dephase", of(|p| with_values(p, addresses::dephase, 0, 0))),
    ("segment", of(|p| custom(p, addresses::segment, &[]))),
    ("end", END),

    ("cpu", of(|p| custom(p, targets::cpu, &[]))),
    ("assume", of(|p| custom(p, targets::assume, &[]))),
    ("bigendian", of(|p| custom(p, targets::big_endian, &[]))),
    ("save saveenv", of(|p| with_values(p, targets::save, 0, 0))),
    ("restore restoreenv", of(|p| with_values(p, targets::restore, 0, 0))),
    ("relaxed", of(|p| custom(p, numbers::relaxed, &[]))),
    ("intsyntax", of(|p| custom(p, numbers::int_syntax, &[]))),
    ("radix", of(|p| custom(p, numbers::radix, &[]))),
    ("outradix", of(|p| custom(p, numbers::out_radix, &[]))),
    ("octal", of(|p| with_values(p, |host, _| numbers::set_radix(host, 8), 0, 0))),
    ("decimal", of(|p| with_values(p, |host, _| numbers::set_radix(host, 10), 0, 0))),
    ("charset", of(|p| custom(p, charsets::charset, &[]))),
    ("codepage", of(|p| custom(p, charsets::code_page, &[]))),

    ("if", IF), ("else", ELSE), ("endif endc endcase", ENDIF),
    ("elseif", of(|p| Ok(p.optional_expression()?.map_or(Action::Else, Action::ElseIf))).role(Role::Else)),
    ("ifdef", of(|p| p.condition(DEFINED, true)).role(Role::If)),
    ("ifndef", of(|p| p.condition(DEFINED, false)).role(Role::If)),
    ("ifused", of(|p| p.condition(USED, true)).role(Role::If)),
    ("ifnused", of(|p| p.condition(USED, false)).role(Role::If)),
    ("ifexist", of(|p| p.condition(EXISTS, true)).role(Role::If)),
    ("ifnexist", of(|p| p.condition(EXISTS, false)).role(Role::If)),
    ("ifb", of(|p| p.condition(BLANK, true)).role(Role::If)),
    ("ifnb", of(|p| p.condition(BLANK, false)).role(Role::If)),
    ("switch select", of(|p| with_values(p, conditions::switch, 1, 1)).role(Role::If)),
    ("case", of(conditions::parse_case).role(Role::Else)),
    ("elsecase", of(|p| with_values(p, conditions::case, 0, 0)).role(Role::Else)),

    ("macro", of(macros::define).role(Role::Open(Body::Macro)).naming(Naming::Always)),
    ("endm endr", ENDM),
    ("rept", repeating(|p| custom(p, repeats::repeat, &[]))),
    ("while", repeating(|p| custom(p, repeats::repeat_while, &[]))),
    ("irp", repeating(|p| custom(p, repeats::over_arguments, &[]))),
    ("irpc", repeating(|p| custom(p, repeats::over_characters, &[]))),
    ("exitm", EXITM),
    ("shift shft", of(|p| with_values(p, macros::shift, 0, 0))),
    ("expect", repeating(|p| with_values(p, conditions::expect, 1, usize::MAX))),
    ("endexpect", closes(Body::Repeat.bit())),

    ("section", of(|p| custom(p, sections::begin, &[]))),
    ("endsection", of(|p| custom(p, sections::end, &[]))),
    ("public", of(|p| custom(p, sections::public, &[]))),
    ("global", of(|p| custom(p, sections::global, &[]))),
    ("forward", of(|p| custom(p, sections::forward, &[]))),
    ("struct struc", of(|p| structures::named(p, structures::begin::<false>))),
    ("union", of(|p| structures::named(p, structures::begin::<true>))),
    ("endstruct endstruc ends endunion", of(|p| structures::named(p, structures::end))),
    ("dottedstructs", of(|p| custom(p, structures::dotted, &[]))),

    ("include", of(|p| custom(p, |host, given| include(host, given, INCLUDE), &[]))),
    ("binclude", of(|p| custom(p, |host, given| include(host, given, INCBIN), &[]))),
    ("message", INFO), ("warning", WARNING), ("error fatal", ERROR),
    ("page pagesize newpage title listing macexp macexp_dft macexp_ovr prtinit prtexit", IGNORED),
    ("shared maxnest nestmax compmode warnrelative supmode fpu", IGNORED),
    ("padding plainbase z80syntax", of(only_off)),
    ("read dc.p", REFUSED),
];

fn align(parser: &mut Parser) -> Result<Action> {
    let to = tools::value(parser)?;
    let value = tools::next_argument(parser).then(|| tools::value(parser)).transpose()?;
    Ok(Action::Align { to, value })
}

fn only_off(parser: &mut Parser) -> Result<Action> {
    let word = parser.operation_span();
    ensure!(parser.eat_token("off"), word, "`{}` is supported only as `OFF`", parser.slice(word));
    Ok(Action::None)
}

/// The name under which a file exists. One without an extension is first tried with `.inc`.
pub fn find_file(host: &mut dyn Host, name: &Value, span: Span) -> Result<Option<String>> {
    let name = name.as_str(span)?;
    let mut names = with_extension(name).into_iter().chain([name.into()]);
    Ok(names.find(|it| host.read_file(it, span).is_ok()))
}

fn with_extension(name: &str) -> Option<String> {
    let file = name.rsplit(['/', '\\']).next().unwrap_or_default();
    (!file.contains('.')).then(|| format!("{name}.inc"))
}

/// Runs a shared directive that names a file, with that name completed.
fn include(host: &mut dyn Host, given: Given, directive: Directive) -> Result<()> {
    let mut action = tools::parse(host, given.text, directive.parse)?;
    if let Action::Include(name) | Action::Binary { name, .. } = &mut action
        && let value = host.evaluate(*name)?
        && let Some(longer) = with_extension(value.as_str(name.span)?)
    {
        let found = find_file(host, &value, name.span)?.unwrap_or(longer);
        *name = host.reader().constant(Value::Text(found.into()), name.span);
    }
    host.run(action, None, given.body)
}
