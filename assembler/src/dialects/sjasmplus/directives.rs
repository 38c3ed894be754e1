//! The table of directives, and those that need no file of their own.

use super::machine::{self, defer};
use super::{
    State, amstrad, custom, data, defines, device, keep, keep_some, macros, names, operands,
    options, saves, spectrum, state, structs, trdos, unsupported,
};
use crate::extension::directives::*;
use crate::extension::*;

/// A directive that a hook carries out.
macro_rules! hook {
    ($run:expr, $read:expr) => {
        Directive::new(|p| custom(p, $run, $read))
    };
}

/// A directive that is carried out once all bytes are known. See [`saves::arguments`] for `shape`.
macro_rules! deferred {
    ($run:expr, $shape:literal) => {
        hook!(|host, given| defer(host, $run, given.exprs, given.text), |p| saves::arguments(
            p, $shape
        ))
    };
}

#[rustfmt::skip]
pub const DIRECTIVES: &[(&str, Directive)] = &[
    ("db defb byte dm defm", Directive::new(data::bytes)),
    ("dw defw word", Directive::new(|p| p.data(DataSize::Bits(16), Strings::Number))),
    ("equ", Directive::new(equ).naming(Naming::Always)), ("defl =", SET),
    ("d24", Directive::new(|p| p.data(DataSize::Bits(24), Strings::Number))),
    ("dd defd dword", Directive::new(|p| p.data(DataSize::Bits(32), Strings::Number))),
    ("ds defs block", Directive::new(data::block)),
    ("dc", Directive::new(|p| data::text(p, false, data::marked))),
    ("dz", Directive::new(|p| data::text(p, false, data::terminated))),
    ("dp defp", Directive::new(|p| data::text(p, false, data::counted))),
    ("abyte", Directive::new(|p| data::text(p, true, data::plain))),
    ("abytec", Directive::new(|p| data::text(p, true, data::marked))),
    ("abytez", Directive::new(|p| data::text(p, true, data::terminated))),
    ("dg defg", hook!(data::graphics, rest)),
    ("dh defh hex", hook!(data::hexadecimal, rest)),
    ("align", hook!(data::align, |p| if p.at_end() { Ok(()) } else { keep_some(p, 1) })),
    ("include", Directive::new(|p| operands::file_name(p).map(Action::Include))),
    ("incbin insert binary", hook!(data::include_binary, |p| saves::arguments(p, "f__"))),
    ("inchob", hook!(trdos::include_hobeta, |p| saves::arguments(p, "f__"))),
    ("inctrd", hook!(trdos::include_from_disk, |p| saves::arguments(p, "ff__"))),

    ("if", IF), ("elseif", ELIF), ("else", ELSE), ("endif", ENDIF),
    ("ifn", Directive::new(|p| p.expression().map(|it| Action::If(p.apply(Unary::Not, it)))).role(Role::If)),
    ("ifdef", Directive::new(|p| if_holds(p, defines::emit_is_defined, true)).role(Role::If)),
    ("ifndef", Directive::new(|p| if_holds(p, defines::emit_is_defined, false)).role(Role::If)),
    ("ifused", Directive::new(|p| if_holds(p, names::emit_is_used, true)).role(Role::If)),
    ("ifnused", Directive::new(|p| if_holds(p, names::emit_is_used, false)).role(Role::If)),
    ("macro", MACRO),
    ("dup rept", Directive::new(macros::dup).role(Role::Open(Body::Repeat))),
    ("while", hook!(macros::repeat_while, |p| keep_some(p, 1)).role(Role::Open(Body::Repeat))),
    ("edup endr endw", closes(Body::Repeat.bit())),
    ("endm", closes(Body::Macro.bit() | Body::Repeat.bit())),
    ("define", hook!(defines::define, rest)),
    ("defarray", hook!(defines::define_array, rest)),
    ("undefine", hook!(defines::undefine, rest)),
    ("module", hook!(names::begin_module, |p| p.expect_word("the name of a module").map(drop))),
    ("endmodule endmod", hook!(names::end_module, |_| Ok(()))),
    ("struct", hook!(structs::define, structs::heading)),
    ("ends", Directive::new(|p| Err(Fault::new(p.operation_span(), "`ENDS` has no `STRUCT` before it")))),
    ("opt", hook!(options::change, rest)),
    ("encoding", Directive::new(encoding)),
    ("assert", Directive::new(assert)),
    ("display", hook!(|host, given| defer(host, machine::display, given.exprs, given.text), display)),
    ("end", hook!(end, |p| if p.at_end() { Ok(()) } else { keep_some(p, 0) })),

    ("org", hook!(device::origin, |p| keep_some(p, 1))),
    ("disp phase textarea", hook!(device::displace, |p| keep_some(p, 1))),
    ("ent endt dephase unphase", hook!(device::end_displacement, |_| Ok(()))),
    ("device", hook!(device::choose, |p| saves::arguments(p, "w?"))),
    ("defdevice", hook!(device::define, device::definition)),
    ("slot", hook!(device::choose_slot, |p| keep_some(p, 0))),
    ("page", hook!(device::choose_page, |p| keep_some(p, 0))),
    ("mmu", hook!(device::map_slots, device::slot_range)),

    ("output", deferred!(saves::open_output, "FW")),
    ("outend", deferred!(saves::close_output, "")),
    ("size", deferred!(saves::set_size, "n")),
    ("fpos", Directive::new(saves::seek)),
    ("savebin", deferred!(saves::binary, "fn?")),
    ("savedev", deferred!(saves::pages, "fnnn")),
    ("save3dos", deferred!(saves::plus3dos, "fnn???")),
    ("saveamsdos", deferred!(amstrad::amsdos, "fnn??")),
    ("savehex", deferred!(saves::hex, "fnn?")),
    ("hexout", deferred!(saves::open_hex, "f")),
    ("hexend", deferred!(saves::close_hex, "?")),
    ("emptytap", deferred!(spectrum::empty_tape, "f")),
    ("savetap", Directive::new(spectrum::save_tape)),
    ("tapout", deferred!(spectrum::open_block, "f?")),
    ("tapend", deferred!(spectrum::close_block, "")),
    ("savesna", deferred!(spectrum::snapshot, "f?")),
    ("savecdt", Directive::new(amstrad::save_tape)),
    ("savecpr", deferred!(amstrad::cartridge, "f?")),
    ("savehob", deferred!(trdos::hobeta, "ffn?")),
    ("emptytrd", deferred!(trdos::empty_disk, "fF")),
    ("savetrd", Directive::new(trdos::save)),

    ("sldopt setbp setbreakpoint", IGNORED),
    ("labelslist cspectmap bplist export", Directive::new(debug_file)),
    ("lua", Directive::new(refuse).role(Role::Open(Body::Function))),
    ("endlua", closes(Body::Function.bit())),
    (
        "includelua shellexec savenex savecpcsna relocate_start relocate_end relocate_table",
        Directive::new(refuse),
    ),
];

fn rest(parser: &mut Parser) -> Result<()> {
    if parser.at_end() {
        return Err(parser.expected("an argument"));
    }
    parser.rest_of_statement();
    Ok(())
}

fn refuse(parser: &mut Parser) -> Result<Action> {
    let span = parser.operation_span();
    Err(unsupported(span, &format!("`{}`", parser.slice(span))))
}

fn debug_file(parser: &mut Parser) -> Result<Action> {
    let text = parser.operation_span();
    parser.rest_of_statement();
    let run = |host: &mut dyn Host, given: Given| {
        let message = format!("`{}` writes no file here", host.reader().sources.text(given.text));
        let help = "the outputs `sym`, `map` and `elf` hold the symbols";
        host.complain(Fault::warning(given.text, "unwritten-file", message).help(help));
        Ok(())
    };
    Ok(Action::Custom { run, arguments: Default::default(), text })
}

fn if_holds(
    parser: &mut Parser,
    emit: fn(&mut Parser) -> Result<()>,
    wanted: bool,
) -> Result<Action> {
    let holds = parser.expr_of(emit)?;
    Ok(Action::If(if wanted { holds } else { parser.apply(Unary::Not, holds) }))
}

fn equ(parser: &mut Parser) -> Result<Action> {
    let action = parser.definition(Definition::Constant)?;
    let (Action::Define { value, .. }, Some(label), b',') = (action, parser.label, parser.peek())
    else {
        return Ok(action);
    };
    parser.label = None;
    custom(parser, names::define_with_page, |parser| {
        parser.reader.code.exprs.extend([label, value]);
        super::keep_more(parser, 1, 1)
    })
}

fn assert(parser: &mut Parser) -> Result<Action> {
    let condition = parser.expression()?;
    let message = parser.eat(b',').then(|| {
        parser.expr_of(|parser| {
            let text = parser.rest_of_statement();
            parser.emit_text(parser.slice(text).trim_matches('"').into(), text.start as usize)
        })
    });
    Ok(Action::Assert { condition, message: message.transpose()? })
}

fn encoding(parser: &mut Parser) -> Result<Action> {
    let text = parser.rest_of_statement();
    if parser.slice(text).trim_matches(['"', '\'']).eq_ignore_ascii_case("win") {
        return Ok(Action::None);
    }
    Err(unsupported(text, "an `ENCODING` other than `WIN`")
        .help("remove it, and set `encoding` to `windows-1251` and `charset` to `ibm866`"))
}

/// Keeps the items of `DISPLAY`. A key such as `/D` becomes a string that starts with a zero.
fn display(parser: &mut Parser) -> Result<()> {
    loop {
        keep(parser, |parser| {
            let (start, key) = (parser.at, parser.peek_at(1).to_ascii_lowercase());
            if parser.peek() != b'/' || !b"abcdhlt".contains(&key) {
                return data::item(parser);
            }
            parser.expr_of(|parser| {
                parser.advance(2);
                parser.emit_text(format!("\0{}", key as char), start)
            })
        })?;
        if !parser.eat(b',') {
            return Ok(());
        }
    }
}

fn end(host: &mut dyn Host, given: Given) -> Result<()> {
    let address = given.exprs.first().copied();
    let start = address.map(|it| host.evaluate(it)).transpose()?;
    let State { outputs, .. } = state(host);
    outputs.start = start;
    names::end_sizes(host, names::Boundary::All, given.text)?;
    host.run(Action::Entry { address, stop: Stop::Anywhere }, None, given.text)
}
