//! One program in four syntaxes. Each thing stands on the same line in all of them.

use crate::client::Client;

pub struct Sample {
    pub syntax: &'static str,
    settings: &'static str,
    main: &'static str,
    library: &'static str,
    /// The local label, and the directive for bytes.
    pub local: &'static str,
    pub bytes: &'static str,
    /// The instruction on line 4, with its bytes and cycles by the data book.
    pub load: (&'static str, &'static str, u32),
    /// The cycles of the jump on line 6, and the byte of `nop`.
    pub jump: &'static str,
    pub nop: &'static str,
}

const NATIVE: &str = r#" include "lib.inc"
 org $100
first proc
 ld a,speed
.loop: twice
 jr nz,.loop
 endp
second proc
.loop: call first
 jr nz,.loop
 endp
text: db "é😀", speed
 if speed == 0
 db speed, 1
 endif
"#;

const SJASMPLUS: &str = r#" include "lib.inc"
 org $100
first:
 ld a,speed
.loop: twice
 jr nz,.loop

second:
.loop: call first
 jr nz,.loop

text: db "é😀", speed
 if speed == 0
 db speed, 1
 endif
"#;

const RGBDS: &str = r#" include "lib.inc"
 section "code", rom0[$100]
first:
 ld a,speed
.loop: twice
 jr nz,.loop

second:
.loop: call first
 jr nz,.loop

text: db "é😀", speed
 if speed == 0
 db speed, 1
 endc
"#;

const CA65: &str = r#" .include "lib.inc"
 .segment "CODE"
.proc first
 lda #speed
@loop: twice
 bne @loop
.endproc
.proc second
@loop: jsr first
 bne @loop
.endproc
text: .byte "é😀", speed
 .if speed = 0
 .byte speed, 1
 .endif
"#;

const LAYOUT: &str = "MEMORY { ROM: start = $100, size = $100; }\nSEGMENTS { CODE: load = ROM; }\n";

const Z80: Sample = Sample {
    syntax: "native",
    settings: "cpu = 'z80'\ncharset = 'utf-8'",
    main: NATIVE,
    library: "; Steps 😀\n; a frame\nspeed equ 26\ntwice macro\n nop\n nop\n endm\n",
    local: ".loop",
    bytes: "db",
    load: ("ld", "3E 1A", 7),
    jump: "7-12 cycles",
    nop: "00",
};

pub const SAMPLES: [Sample; 4] = [
    Z80,
    Sample {
        syntax: "sjasmplus",
        settings: "cpu = 'z80'",
        main: SJASMPLUS,
        library: "; Steps 😀\n; a frame\nspeed equ 26\n macro twice\n nop\n nop\n endm\n",
        ..Z80
    },
    Sample {
        syntax: "rgbds",
        settings: "cpu = 'sm83'",
        main: RGBDS,
        library: "; Steps 😀\n; a frame\ndef speed equ 26\nmacro twice\n nop\n nop\nendm\n",
        load: ("ld", "3E 1A", 8),
        jump: "8-12 cycles",
        ..Z80
    },
    Sample {
        syntax: "ca65",
        settings: "cpu = '6502'\nlink-script = 'layout.cfg'",
        main: CA65,
        library: "; Steps 😀\n; a frame\nspeed = 26\n.macro twice\n nop\n nop\n.endmacro\n",
        local: "@loop",
        bytes: ".byte",
        load: ("lda", "A9 1A", 2),
        jump: "2-4 cycles",
        nop: "EA",
    },
];

impl Sample {
    pub fn open(&self, line_end: &str) -> Client {
        println!("in the syntax {}", self.syntax);
        let manifest =
            format!("syntax = '{}'\nsources = 'main.asm'\n{}\n", self.syntax, self.settings);
        let [main, library] = [self.main, self.library].map(|it| it.replace('\n', line_end));
        Client::new(&[
            ("main.asm", &main),
            ("lib.inc", &library),
            ("asm.toml", &manifest),
            ("layout.cfg", LAYOUT),
        ])
    }
}

/// Runs a check in each syntax: on the program as it is, and with CRLF and an unsaved line that
/// cannot be read.
pub fn in_each_syntax(check: impl Fn(&Sample, &mut Client)) {
    for sample in &SAMPLES {
        let mut client = sample.open("\n");
        assert_eq!(client.messages("main.asm"), "");
        check(sample, &mut client);

        let mut client = sample.open("\r\n");
        let end = client.texts["main.asm"].len();
        client.replace("main.asm", end..end, &format!(" {} (1 +\r\n nop\r\n", sample.bytes));
        assert!(client.messages("main.asm").starts_with("main.asm:16:"));
        check(sample, &mut client);
    }
}
