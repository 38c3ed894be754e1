//! The table of directives, and those that need no file of their own.

use super::machine::{self, deferred};
use super::{
    amstrad, custom, data, defines, device, macros, names, operands, options, saves, spectrum,
    state, structs, trdos, unsupported,
};
use crate::extension::*;

/// A directive that a hook carries out, with the shape of its arguments or their reader. See
/// [`saves::arguments`] for the shapes.
macro_rules! hook {
    ($run:expr, $shape:literal) => {
        hook!($run, |p| saves::arguments(p, $shape))
    };
    ($run:expr, $read:expr) => {
        Directive::new(|p| custom(p, $run, $read))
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
    ("dc", hook!(data::marked, data::text::<false>)),
    ("dz", hook!(data::terminated, data::text::<false>)),
    ("dp defp", hook!(data::counted, data::text::<false>)),
    ("abyte", hook!(data::plain, data::text::<true>)),
    ("abytec", hook!(data::marked, data::text::<true>)),
    ("abytez", hook!(data::terminated, data::text::<true>)),
    ("dg defg", hook!(data::graphics, rest)),
    ("dh defh hex", hook!(data::hexadecimal, rest)),
    ("align", hook!(data::align, "?N")),
    ("include", Directive::new(|p| operands::file_name(p).map(Action::Include))),
    ("incbin insert binary", hook!(data::include_binary, "f__")),
    ("inchob", hook!(trdos::include_hobeta, "f__")),
    ("inctrd", hook!(trdos::include_from_disk, "ff__")),

    ("if", IF), ("elseif", ELIF), ("else", ELSE), ("endif", ENDIF),
    ("ifn", Directive::new(|p| p.condition(|p| p.emit_expression(), false)).role(Role::If)),
    ("ifdef", Directive::new(|p| p.condition(defines::emit_is_defined, true)).role(Role::If)),
    ("ifndef", Directive::new(|p| p.condition(defines::emit_is_defined, false)).role(Role::If)),
    ("ifused", Directive::new(|p| p.condition(names::emit_is_used, true)).role(Role::If)),
    ("ifnused", Directive::new(|p| p.condition(names::emit_is_used, false)).role(Role::If)),
    ("macro", MACRO),
    ("dup rept", repeating(macros::dup)),
    ("while", hook!(macros::repeat_while, "nN").role(Role::Open(Body::Repeat))),
    ("edup endr endw", closes(Body::Repeat.bit())),
    ("endm", ENDM),
    ("define", hook!(defines::define, rest)),
    ("defarray", hook!(defines::define_array, rest)),
    ("undefine", hook!(defines::undefine, rest)),
    ("module", hook!(names::begin_module, |p| p.expect_word("the name of a module").map(|_| Vec::new()))),
    ("endmodule endmod", hook!(names::end_module, "")),
    ("struct", hook!(structs::define, structs::heading)),
    ("ends", Directive::new(|p| Err(Fault::new(p.operation_span(), "`ENDS` has no `STRUCT` before it")))),
    ("opt", hook!(options::change, rest)),
    ("encoding", Directive::new(encoding)),
    ("assert", Directive::new(assert)),
    ("display", hook!(deferred!(machine::display), |p| data::items(p, display_item))),
    ("end", hook!(end, "?")),

    ("org", hook!(device::origin_and_page, "nN")),
    ("disp phase textarea", hook!(device::displace, "nN")),
    ("ent endt dephase unphase", hook!(device::end_displacement, "")),
    ("device", hook!(device::choose, "w?")),
    ("defdevice", hook!(device::define, |p| saves::arguments(p, &format!("wnn{}", "N".repeat(256))))),
    ("slot", hook!(device::choose_slot, "n")),
    ("page", hook!(|host, given| device::set_page(host, given.exprs[0], given.text), "n")),
    ("mmu", hook!(device::map_slots, device::slot_range)),

    ("output", hook!(deferred!(saves::open_output), "FW")),
    ("outend", hook!(deferred!(|machine, _| machine.close_output()), "")),
    ("size", hook!(deferred!(saves::set_size), "n")),
    ("fpos", Directive::new(saves::seek)),
    ("savebin", hook!(deferred!(saves::binary), "fn?")),
    ("savedev", hook!(deferred!(saves::pages), "fnnn")),
    ("save3dos", hook!(deferred!(saves::plus3dos), "fnn???")),
    ("saveamsdos", hook!(deferred!(amstrad::amsdos), "fnn??")),
    ("savehex", hook!(deferred!(saves::hex), "fnn?")),
    ("hexout", hook!(deferred!(saves::open_hex), "f")),
    ("hexend", hook!(deferred!(saves::close_hex), "?")),
    ("emptytap", hook!(deferred!(|machine, request| machine.save(request, Vec::new())), "f")),
    ("savetap", hook!(deferred!(spectrum::tape_file), spectrum::tape_arguments)),
    ("tapout", hook!(deferred!(spectrum::open_block), "f?")),
    ("tapend", hook!(deferred!(spectrum::close_block), "")),
    ("savesna", hook!(deferred!(spectrum::snapshot), "f?")),
    ("savecdt", Directive::new(amstrad::save_tape)),
    ("savecpr", hook!(deferred!(amstrad::cartridge), "f?")),
    ("savehob", hook!(deferred!(trdos::hobeta), "ffn?")),
    ("emptytrd", hook!(deferred!(trdos::empty_disk), "fF")),
    ("savetrd", hook!(deferred!(trdos::save), trdos::save_arguments)),

    ("sldopt setbp setbreakpoint", IGNORED),
    ("labelslist cspectmap bplist export", Directive::new(debug_file)),
    ("lua", REFUSED.role(Role::Open(Body::Function))),
    ("endlua", closes(Body::Function.bit())),
    ("includelua shellexec savenex savecpcsna relocate_start relocate_end relocate_table", REFUSED),
];

/// Passes over the text that the hook is to read.
fn rest(parser: &mut Parser) -> Result<Vec<Expr>> {
    ensure!(!parser.at_end(), parser.expected("an argument"));
    parser.rest_of_statement();
    Ok(Vec::new())
}

fn debug_file(parser: &mut Parser) -> Result<Action> {
    let text = parser.operation_span();
    parser.rest_of_statement();
    let run = |host: &mut dyn Host, given: Given| {
        let message = format!("`{}` writes no file here", host.written(given.text));
        let help = "the outputs `sym`, `map` and `elf` hold the symbols";
        host.complain(Fault::warning(given.text, "unwritten-file", message).help(help));
        Ok(())
    };
    parser.hook(run, &[], text)
}

fn equ(parser: &mut Parser) -> Result<Action> {
    parser.need_label()?;
    let value = parser.expression()?;
    let Some(page) = parser.next_expression()? else {
        return Ok(Action::Define { kind: Definition::Constant, value });
    };
    let label = parser.label.take().unwrap_or_default();
    parser.hook(names::define_with_page, &[label, value, page], page.span)
}

fn assert(parser: &mut Parser) -> Result<Action> {
    let condition = parser.expression()?;
    let message = parser.eat(b',').then(|| {
        let text = parser.rest_of_statement();
        parser.text_from(text.start as usize, parser.slice(text).trim_matches('"'))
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

/// A key of `DISPLAY`, such as `/D`, becomes a string that starts with a zero.
fn display_item(parser: &mut Parser) -> Result<Expr> {
    let (start, key) = (parser.at, parser.peek_at(1).to_ascii_lowercase());
    if parser.peek() != b'/' || !b"abcdhlt".contains(&key) {
        return data::item(parser);
    }
    parser.advance(2);
    parser.text_from(start, format!("\0{}", key as char))
}

fn end(host: &mut dyn Host, Given { exprs, text, .. }: Given) -> Result<()> {
    let address = exprs.first().copied();
    state(host).outputs.start = address.map(|it| host.evaluate(it)).transpose()?;
    names::end_sizes(host, names::Boundary::All, text)?;
    host.run(Action::Entry { address, stop: Stop::Anywhere }, None, text)
}
