//! Names that scopes, macros and substitution make hard to follow.

use crate::client::{Client, assert_has};

const MAIN: &str = "main.asm";

fn open(syntax: &str, text: &str) -> Client {
    let cpu = match syntax {
        "rgbds" => "sm83",
        "ca65" => "6502",
        _ => "z80",
    };
    let manifest = format!("cpu = '{cpu}'\nsyntax = '{syntax}'\nsources = 'main.asm'");
    let mut client = Client::new(&[(MAIN, text), ("asm.toml", &manifest)]);
    assert_eq!(client.messages(MAIN), "");
    client
}

/// Each `§` is the same name, and each `old` is another one or none. All of the first kind must lead
/// to one place and be renamed together.
#[track_caller]
fn check(syntax: &str, pattern: &str) {
    let mut client = open(syntax, &pattern.replace('§', "old"));
    let mut homes = Vec::new();
    for (at, _) in pattern.match_indices('§') {
        let place = format!("{}o|ld", pattern[..at].replace('§', "old"));
        let renamed = client.rename(MAIN, &place, "fresh").map(|it| it[MAIN].clone());
        assert_eq!(renamed, Ok(pattern.replace('§', "fresh")), "at {place}");
        homes.push(client.places("definition", MAIN, &place));
    }
    assert!(homes[0].ends_with("old") && homes.iter().all(|it| *it == homes[0]), "{homes:?}");
}

#[test]
fn fields_and_members() {
    check("native", "pt struct\nx db\n§ db\n ends\nold: ld a,(ix+pt.§)\n");
    check("native", "§ struct\nx db\n ends\n ld a,(ix+§.x)\n db §\n");
    check("native", "§ proc\n.in: jr .in\n endp\n jp §.in\n");
    check("native", "tile enum\n §\n door\n ende\n db tile.§\n");
    check("sjasmplus", " struct pt\nx byte\n§ byte\n ends\nme pt 1,2\n ld a,(me.§)\n ld a,pt.§\n");
    check("sjasmplus", " struct pt\nx byte\n ends\n§ pt 1\n ld a,(§.x)\n");
    check("sjasmplus", " module m\n§: jr §\n endmodule\nold: jp m.§\n jp old\n");
    check("ca65", ".struct pt\nxx .byte\n§ .byte\n.endstruct\nold: lda #pt::§\n");
    check("ca65", ".proc §\nin: rts\n.endproc\n jmp §::in\n");
    check("rgbds", "section \"a\", rom0\nup:\n.§ jr .§\ndown:\n.old jr .old\n jp up.§\n");
}

#[test]
fn arguments_of_macros() {
    check("native", "put macro n\n ld a,n\n endm\n§ equ 1\n put §\n put §+1\n");
    check("native", "make macro n\nn equ 1\n endm\n make §\n db §\n");
    check("native", "wait macro\n@§: djnz @§\n endm\n wait\n wait\n");
    check("native", "put macro old\n ld a,old\n endm\n§ equ 1\n put §\n");
    check("sjasmplus", " macro put n\n ld a,n+§\n endm\n§ equ 1\n put §\n");
    check("sjasmplus", " macro wait\n.§ djnz .§\n endm\n wait\n wait\n");
    check("sjasmplus", " define § 5\n ld a,§\n");
    check("pasmo", "put macro n\n ld a,n\n endm\n§ equ 1\n put §\n");
    check("as", "put macro n\n ld a,n\n endm\n§ equ 1\n put §\n");
    check("ca65", ".macro put n\n lda #n\n.endmacro\n§ = 1\n put §\n");
    check("ca65", ".define § 5\n lda #§\n");
    check("rgbds", "macro put\n ld a,\\1\nendm\ndef § equ 1\nsection \"a\", rom0\n put §\n");
    check("rgbds", "def § equs \"5\"\nsection \"a\", rom0\n ld a,§\n");
}

#[test]
fn variables_functions_and_questions() {
    check("native", " var § = 1\n§ = § + 1\n db § ; old\n db \"old\"\n");
    check("native", "§ equ 1\n ifdef §\n nop\n endif\n");
    check("sjasmplus", " define § 1\n ifdef §\n nop\n endif\n undefine §\n");
    check("ca65", ".export §\n§: nop\n.ifdef §\n nop\n.endif\n");
    check("rgbds", "section \"a\", rom0\nexport §\n§: db bank(§), def(§)\n");
    check("rgbds", "section \"a\", rom0\ndef § = 1\ndef § += 1\n db §, {d:§}\npurge §\n");
}

#[test]
fn a_question_about_a_definition_is_a_use_of_it() {
    let mut client = open("sjasmplus", " define fast\n ifdef fast\n nop\n endif\n");
    assert_eq!(client.places("references", MAIN, "fast"), "main.asm:1:fast main.asm:2:fast");
}

#[test]
fn a_name_that_is_made_is_found_but_not_renamed() {
    let mut client = open("native", "n equ 1\nrow ## n: nop\n jp row1\n");
    assert_has(&client.places("definition", MAIN, "jp |row1"), "main.asm:2:row");
    assert_has(&client.rename(MAIN, "jp |row1", "fresh").unwrap_err(), "is not spelt out");
}

#[test]
fn a_rename_that_would_mean_something_else_is_refused() {
    let text = " module m\nin equ 1\n db size\n endmodule\nsize equ 2\nsame equ 1\n module m\n db same\n endmodule\n";
    let mut client = open("sjasmplus", &text.replace("in equ", "inner equ"));
    assert_has(&client.rename(MAIN, "inner", "size").unwrap_err(), "the image would change");
    assert_has(&client.rename(MAIN, "inner", "same").unwrap_err(), "confused with another name");

    let mut client = open("native", "size equ 1\npad macro size\n ds size\n endm\n db size\n");
    assert_has(&client.rename(MAIN, "size", "fresh").unwrap_err(), "main.asm:3 is not assembled");
    let mut client = open("sjasmplus", "one:\n.x nop\n if 0\n jr .x\n endif\ntwo:\n.x jr .x\n");
    assert_has(&client.rename(MAIN, "|.x nop", "y").unwrap_err(), "main.asm:4 is not assembled");
    assert!(
        client.rename(MAIN, "|.x jr", "y").unwrap()[MAIN].ends_with(".x\n endif\ntwo:\n.y jr .y\n")
    );
}

#[test]
fn a_rename_tells_declarations_from_other_meanings() {
    let renamed = |syntax, text: &str, place| {
        open(syntax, text).rename(MAIN, place, "fresh").map(|it| it[MAIN].clone())
    };
    let text = "wait macro\n local again\nagain: djnz again\n endm\n wait\n wait\n";
    assert_eq!(renamed("pasmo", text, "again:"), Ok(text.replace("again", "fresh")));
    let text = " ifndef once\n define once\n nop\n endif\n";
    assert_eq!(renamed("sjasmplus", text, "define |once"), Ok(text.replace("once", "fresh")));
    let text = " module print\nprint: nop\n endmodule\n jp print.print\n";
    let wanted = " module print\nfresh: nop\n endmodule\n jp print.fresh\n";
    assert_eq!(renamed("sjasmplus", text, "print:"), Ok(wanted.into()));
    let text = "add: jp add\n if 0\n add a,b\n endif\n";
    assert_has(&renamed("native", text, "add:").unwrap_err(), "could mean something else");
}

#[test]
fn units_share_only_what_they_export() {
    let mut client = Client::new(&[
        ("a.s", ".import shared\nown: jsr shared\n jmp own\n"),
        ("b.s", ".export shared\n.proc shared\ninner: rts\n.endproc\nown: jmp own\nhidden: rts\n"),
        ("asm.toml", "syntax = 'ca65'\nsources = ['a.s', 'b.s']"),
    ]);
    assert_eq!(client.messages("a.s"), "");
    assert_eq!(
        client.places("references", "a.s", "jsr |shared"),
        "a.s:1:shared a.s:2:shared b.s:1:shared b.s:2:shared"
    );
    assert_eq!(client.places("references", "a.s", "own"), "a.s:2:own a.s:3:own");
    assert_has(&client.hover("b.s", "own"), "jmp own\n```\n\n`own` = $");
    let offered = client.completions("a.s", "jmp |own");
    assert!(offered.contains(&"shared".into()) && !offered.contains(&"hidden".into()));
    client.open("b.s");
    assert!(client.completions("b.s", "jmp |own").contains(&"shared::inner".into()));
}

#[test]
fn a_comment_stays_text_in_a_hover() {
    let mut client = open("native", "; ``` <b>\nsize equ -2\n db size\n");
    assert_eq!(
        client.hover(MAIN, "db |size"),
        "````asm\n; ``` <b>\nsize equ -2\n````\n\n`size` = -$02 (-2)"
    );
}
