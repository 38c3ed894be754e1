//! Every bad input gives status 1, a place and a short report, and spares the earlier image.

use crate::folder::{Folder, said};

/// A source, and what the message must say. A `/` between blanks stands for a line end.
type Row<'a> = (&'a str, &'a str);

const WORK: &str = "limit of 300000 steps";

/// Checks that a run fails in the right way, at a line and column of `file`.
#[track_caller]
fn refuses(folder: &Folder, arguments: &str, file: &str, cause: &str) {
    folder.write("main.bin", "earlier");
    let output = folder.command(&format!("{arguments} --max-work 300000")).output().unwrap();
    let said = said(&output);
    let start: String = said.chars().take(1000).collect();
    let is_place = |rest: &str| {
        let mut numbers = rest.split([':', '\n']).take(2);
        numbers.all(|number| number.parse::<u32>().is_ok_and(|it| it > 0))
    };
    assert_eq!(output.status.code(), Some(1), "{cause}: {start}");
    assert!(said.contains(cause), "no `{cause}` in: {start}");
    assert!(said.split(&format!("{file}:")).skip(1).any(is_place), "no place in: {start}");
    assert!(said.len() < 100_000, "{} bytes of messages: {start}", said.len());
    assert_eq!(folder.text("main.bin"), "earlier", "{start}");
}

#[track_caller]
fn refuses_sources(settings: &str, rows: &[Row]) {
    let folder = Folder::with(&[("folder/file", "")]);
    for (source, cause) in rows {
        folder.write("main.asm", source.replace(" / ", "\n"));
        refuses(&folder, &format!("asm main.asm -o main.bin {settings}"), "main.asm", cause);
    }
}

#[test]
fn mistakes() {
    #[rustfmt::skip]
    refuses_sources("--cpu z80", &[
        ("db 256", "does not fit"),
        ("dw -32769", "does not fit"),
        ("ld a,(ix+128)", "does not fit"),
        ("jr $+130", "out of range"),
        ("db 1/0", "division by zero"),
        ("db 1%(later-later) / later:", "division by zero"),
        ("db 1<<-1", "negative"),
        ("db (-$7fffffffffffffff-1)/-1", "does not fit"),
        ("db 99999999999999999999", "64 bits"),
        ("db $10000000000000000", "64 bits"),
        ("db nowhere", "undefined symbol"),
        ("one equ two / two equ one / db one", "in terms of itself"),
        ("x: nop / x: nop", "defined twice"),
        ("ds -1", "negative"),
        ("align 0", "must be positive"),
        ("org -1 / nop", "negative"),
        ("org $ffff / dw 1", "past the end of memory"),
        ("nop / org 0 / nop", "overlaps"),
        ("start: ds 1-(stop-start) / stop:", "never settles"),
        ("if 1 / nop", "never closed"),
        ("x macro / nop", "never closed"),
        ("endif", "has no `IF`"),
        ("db \"open", "not closed"),
        ("db (1", "never closed"),
        ("db [1,2][2]", "outside the array"),
        ("db \"🙂\"", "has no code"),
        ("db “a”", "only looks like"),
        ("n\0o\0p\0", "UTF-16"),
        ("\x7fELF\x02\x01\x01", "U+007F"),
        ("include \"gone.asm\"", "cannot find"),
        ("include \"folder\"", "cannot read"),
        ("incbin \"main.asm\",-1", "negative"),
        ("charmap font,'{\"a\":[256]}'", "charmap cannot be read"),
        ("cpu z81", "unknown CPU"),
        ("dw $crc16($,$+2)", "covers the place"),
    ]);
}

#[test]
fn runaways() {
    let calls_twice: String =
        (1..40).map(|n| format!("m{n} macro / m{0} / m{0} / endm / ", n - 1)).collect();
    let doubles: String =
        (1..40).map(|n| format!("m{n} macro x / m{} x+x / endm / ", n - 1)).collect();
    #[rustfmt::skip]
    refuses_sources("--cpu z80", &[
        ("rept 1<<62 / endr", WORK),
        ("rept 9999 / rept 9999 / rept 9999 / endr / endr / endr", WORK),
        ("rept 1<<62 / ld a,b,c / endr", WORK),
        ("rept 1<<62 / info $i / endr", WORK),
        (&format!("m0 macro / endm / {calls_twice}m39"), WORK),
        (&format!("m0 macro x / db x / endm / {doubles}m39 1"), WORK),
        ("again macro / again / endm / again", "calls itself"),
        ("function again(n) again(n)+again(n) / db again(1)", "limit of"),
        ("two func n / if n / return two(n-1)+two(n-1) / endif / return 0 / endf / db two(60)", WORK),
        ("var s = \"ab\" / rept 60 / s = s+s / endr", "limit of"),
        ("var v = [1] / rept 60 / v = [v,v] / endr", "limit of 4194304 values"),
        ("var v = [1] / rept 99 / v = [v] / endr", "limit of 64"),
        ("db $fmt(\"%999999999d\",1)", "too large"),
        ("include \"main.asm\"", "includes itself"),
        ("ds 1<<40", "past the end of memory"),
        ("nop / org 1<<40 / org 0,rel / nop", "max-size"),
        ("db $sum(0,1<<40)", "max-size"),
        (&format!("db {}", "(".repeat(100_000)), "limit of 200"),
        (&format!("db {}1", "-".repeat(100_000)), "limit of 200"),
        (&"if 1\n".repeat(100_000), "limit of"),
        (&"db 300\n".repeat(5_000), "does not fit"),
        (&format!("db {}", "x".repeat(100_000)), "undefined symbol"),
    ]);
}

#[cfg(unix)]
#[test]
fn devices_and_pipes() {
    let folder = Folder::with(&[]);
    assert!(
        std::process::Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap().success()
    );
    for source in ["include \"pipe\"", "incbin \"pipe\"", "incbin \"/dev/zero\""] {
        folder.write("main.asm", source);
        refuses(&folder, "asm main.asm --cpu z80 -o main.bin", "main.asm", "a device or a pipe");
    }
}

#[test]
fn runaways_in_other_syntaxes() {
    let brackets = format!(" db {}", "(".repeat(100_000));
    for syntax in ["pasmo", "sjasmplus", "as", "intel"] {
        #[rustfmt::skip]
        refuses_sources(&format!("--cpu 8080 --syntax {syntax}"), &[
            (" rept 9999 /  rept 9999 /  endm /  endm", WORK),
            ("again macro /  again /  again /  endm /  again", "limit of"),
            ("again macro x /  again x+x /  endm /  again 1", "limit of"),
            (&brackets, "limit of"),
        ]);
    }
    #[rustfmt::skip]
    let particular = [
        ("sjasmplus", (" define x x /  db x", "limit of 31 rounds")),
        ("sjasmplus", (" while 1 /  endw", WORK)),
        ("sjasmplus", (" include main.asm", "includes itself")),
        ("sjasmplus", (" device zxspectrum48 /  nop /  savebin \"../x\",0,1", "output folder")),
        ("as", ("s set \"val(s)\" /  db val(s)", "limit of 8")),
        ("as", (" db 60000 dup (60000 dup (1))", "limit of")),
        ("asm80", (".macro again / again / again / .endm / again", "limit of")),
    ];
    for (syntax, row) in particular {
        refuses_sources(&format!("--cpu z80 --syntax {syntax}"), &[row]);
    }
    refuses_sources(
        "--cpu 6809 --syntax motorola",
        &[(&brackets.replace("db", "fcb"), "limit of")],
    );
    refuses_sources("--cpu fsh", &[("jmp :nowhere", "undefined"), ("print #150", "no register")]);
}

#[test]
fn other_files() {
    #[rustfmt::skip]
    let rows = [
        ("own.cpu", "extends \"own.cpu\"", "in a circle"),
        ("own.cpu", "nop => $100", "from 0 to 255"),
        ("own.cpu", "nop => $00 \0", "expected"),
        ("own.axx", ".include \"own.axx\"", "itself"),
        ("asm.toml", "cpu = ", "asm.toml"),
        ("asm.toml", "cpu = 'z80'\nfil = 0", "did you mean `fill`"),
        ("asm.toml", "cpu = 'z80'\n[image.'../main']\nsources = 'main.asm'", "name"),
        ("asm.toml", "cpu = 'z80'\n[image.main]\nsources = 'main.asm'\nuses = 'main'", "uses"),
        ("asm.toml", "cpu = 'z80'\nsources = 'main.asm'\nsize = '1000M'\npad = true", "max-size"),
        ("asm.toml", "cpu = 'fsh'\nsources = 'main.asm'\nsize = 9\npad = true", "cannot be padded"),
    ];
    let folder = Folder::with(&[("main.asm", " nop")]);
    for (file, text, cause) in rows {
        let arguments = match file {
            "asm.toml" => "build --out-dir .".into(),
            cpu => format!("asm main.asm -o main.bin --cpu {cpu}"),
        };
        refuses(folder.write(file, text), &arguments, file, cause);
    }
    folder.write("own.axx", format!("NOP {} :: 1", "[[a]]".repeat(65)));
    refuses(&folder, "asm main.asm -o main.bin --cpu own.axx", "main.asm", "64 optional groups");
}
