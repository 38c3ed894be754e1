//! axx pattern files: mistakes, limits, and files as editors save them.

use romsmith::source::MemoryFiles;
use romsmith::{Options, Outcome, assemble};
use romsmith_tests::{Random, bytes, shown};

fn outcome(patterns: impl Into<Vec<u8>>, source: &str, syntax: &str) -> Outcome {
    let mut files = MemoryFiles::default();
    files.insert("x.axx", patterns).insert("main.asm", source);
    files.insert("twice.axx", ".include \"x.axx\"");
    let options = Options::for_cpu("x.axx").with_syntax(syntax.parse().unwrap());
    assemble(&["main.asm".into()], &options, &mut files)
}

#[track_caller]
fn check(patterns: impl Into<Vec<u8>>, source: &str, syntax: &str, hex: &str) {
    match outcome(patterns, source, syntax).into_result() {
        Ok(assembly) => assert_eq!(assembly.raw(), bytes(hex), "{source}"),
        Err(diagnostics) => panic!("{}", shown(&diagnostics)),
    }
}

/// Checks the place and the words of the first error.
#[track_caller]
fn refused(patterns: &str, source: &str, syntax: &str, place: &str, words: &str) {
    let diagnostics = outcome(patterns, source, syntax).into_result().expect_err(words);
    let first = diagnostics.iter().find(|it| it.is_error()).unwrap();
    let found = first.location.as_ref().map(|it| format!("{}:{}", it.path.display(), it.line));
    let said = shown(&diagnostics);
    assert_eq!(found.unwrap_or_default(), place, "{said}");
    assert!(first.message.contains(words), "wanted {words:?} in {said}");
    assert!(said.len() < 100_000);
}

#[test]
fn a_mistake_in_a_directive_is_reported_at_its_line() {
    for (line, words) in [
        (".setsym::A::1+", "expected a value"),
        (".setsym::A::1 2", "expected an operator"),
        (".setsym::A::#B", "no symbol `B`"),
        (".setsym::A::start", "cannot depend on the source"),
        (".setsym::A::1/0", "division by zero"),
        (".setsym A 1", "separated by `::`"),
        (".setsim::A::1", "did you mean `.setsym`"),
        (".check::reg::A", "not a variable"),
        (".bits::0", "1 to 64 bits"),
        (".bits::big::65", "1 to 64 bits"),
        (".padding::1::2", "takes a value"),
        (".include \"none.axx\"", "cannot find"),
        (".include \"x.axx\"", "includes itself"),
        (".vliw::128::41::5::0", "VLIW"),
        ("EPIC::1,2::8", "EPIC"),
        ("ADD :: :: 1 :: 2", "fourth field"),
        ("!def row(name) {", "macro layer"),
        ("OP!{n} :: 1", "macro layer"),
    ] {
        refused(&format!("NOP :: 0\n{line}"), "nop", "axx", "x.axx:2", words);
    }
    refused("NOP :: 0\n.include \"twice.axx\"", "nop", "axx", "twice.axx:1", "includes itself");
    refused("NOP 0\nLD A,d d>1;3 1, d", "nop", "axx", "x.axx:2", "four fields");
    refused("/* nothing", "nop", "axx", "", "holds no pattern");
}

#[test]
fn a_faulty_row_is_reported_where_it_is_used() {
    for (row, source, words) in [
        ("OP :: 1 2", "op", "x.axx:2 is faulty: in its output list, expected `,` at `2`"),
        ("OP :: @@[2,1", "op", "expected `]`"),
        ("OP :: (1;3 :: 1", "op", "in its error conditions, expected `)`"),
        ("OP :: !!!", "op", "VLIW"),
        ("OP [[!a :: a", "op 1", "`[[` has no `]]`"),
        ("OP !1 :: 0", "op 1", "no variable"),
        ("OP !Qa :: a", "op 1.5", "`!Q`"),
        ("OP !a :: a", "op flt{1.5}", "`flt{}`"),
        ("OP !a :: 1/a", "op 0", "division by zero, in the pattern `OP !a` at x.axx:2"),
        ("OP !Fa :: a", "op 1e39", "single precision"),
        ("OP :: page", "op", "`page`"),
        ("OP :: 1,;$.-$$==1", "op", "never agree"),
        ("OP :: 1", ".extern far", "`.extern` is not supported"),
        ("OP :: 1", "!if 1 {", "macro layer"),
        ("OP !a :: a", "op 1 \u{2013} 2", "U+2013"),
    ] {
        refused(&format!("NOP :: 0\n{row}"), &format!("nop\n{source}"), "axx", "main.asm:2", words);
    }
    refused("NOP", "nop", "axx", "main.asm:1", "no output list");
}

#[test]
fn the_syntax_needs_a_pattern_file() {
    let options = Options::for_cpu("z80").with_syntax("axx".parse().unwrap());
    let diagnostics = romsmith::assemble_text("nop", &options).into_result().unwrap_err();
    assert!(diagnostics[0].message.contains("needs a pattern file"));
}

#[test]
fn runaway_work_is_refused() {
    let deep =
        |open: &str, close: &str| format!("{}1{}", open.repeat(20_000), close.repeat(20_000));
    let db = || "DB !v :: v".to_owned();
    for (patterns, source, words) in [
        (db(), format!("db {}", deep("(", ")")), "limit of 256"),
        (db(), format!("db {}", deep("-", "")), "limit of 256"),
        (db(), format!("db {}", deep("0?0:", "")), "limit of 256"),
        (db(), format!("db {}", deep("1||1&&1<1^1|1&1<<1+1*1**not(", ")")), "limit of 256"),
        (db(), format!("n: .equ {}", deep("*(", ",0)")), "limit of 256"),
        (format!("OP :: {}", deep("a:=", "")), "op".into(), "limit of 256"),
        (format!("OP :: {}", deep("@@[1,", "]")), "op".into(), "limit of 256"),
        (db(), "db 9**9**9**9".into(), "128 bits"),
        (db(), "db 1<<0xffffffffffff".into(), "128 bits"),
        (db(), format!("db {}", "9".repeat(100)), "too large"),
        (db(), ".org 1<<64".into(), "too large"),
        ("OP !n :: @@[n,0]".into(), "op 1<<100".into(), "limit of 4194304 steps"),
        ("OP :: @@[9999,@@[9999,]]".into(), "op".into(), "limit of 4194304 steps"),
        (format!("OP {} :: 0", "[[A]]".repeat(65)), "op".into(), "limit of 64 optional groups"),
    ] {
        refused(&patterns, &source, "axx", "main.asm:1", words);
    }
}

#[test]
fn includes_that_multiply_are_refused() {
    let mut files = MemoryFiles::default();
    for level in 0..40 {
        files.insert(format!("{level}.axx"), format!(".include \"{}.axx\"\n", level + 1).repeat(2));
    }
    files.insert("40.axx", "NOP :: 0").insert("main.asm", "nop");
    let outcome = assemble(&["main.asm".into()], &Options::for_cpu("0.axx"), &mut files);
    assert!(shown(&outcome.diagnostics).contains("limit of 1000 pattern files"));
}

#[test]
fn optional_groups_do_not_multiply_the_work() {
    let patterns = format!("OP {}X :: a", "[[!a,]]".repeat(64));
    let operands = "1,".repeat(31);
    check(&*patterns, &format!("op {operands}7,x"), "axx", "07");
    refused(&patterns, &format!("op {operands}7,y"), "axx", "main.asm:1", "no form");
}

#[test]
fn a_file_gives_the_same_bytes_however_it_is_saved() {
    for clean in [
        ".setsym R 2\nLD s,d  s,d /* load\n   d  9,d\n",
        ".setsym::R::2\nLD s,!d :: s,d /* load\nLD !d :: 9,d\n",
    ] {
        let utf16 = "\u{FEFF}".encode_utf16().chain(clean.encode_utf16());
        for saved in [
            clean.into(),
            clean.trim_end().into(),
            clean.replace('\n', "\r\n").into(),
            clean.replace('\n', "\r").into(),
            clean.replace(' ', "\t").into(),
            clean.replace(' ', "\u{A0}").into(),
            clean.replace(".setsym", ".SETSYM").into(),
            format!("\u{FEFF}{clean}").into(),
            utf16.flat_map(u16::to_le_bytes).collect::<Vec<u8>>(),
        ] {
            check(saved, "LD\u{3000}r,5\r\n\tld\t6", "axx", "02 05 09 06");
        }
    }
}

#[test]
fn included_pattern_files_are_inputs() {
    let inputs = outcome("NOP :: 0\n.include \"twice.axx\"", "nop", "axx").inputs;
    assert!(["x.axx", "twice.axx"].iter().all(|it| inputs.read.contains(std::path::Path::new(it))));
}

#[test]
fn source_details() {
    let patterns = "DB !v :: v\nFAR !s:!o :: s,o\nEX AF,AF' :: 8\nWIDE !v :: v<0,v>>64";
    let check = |source, hex| check(patterns, source, "axx", hex);
    check("db ';' ; it's a comment\nn: .equ ';'\ndb n\nex af,af' ; it's one too", "3b 3b 08");
    check("a: db a:\nb: db b:+1\nfar a:b\ndb 1?b:a\ndb 0?a:-1", "00 02 00 01 01 ff");
    check("db 1\nold: .org 3\ndb old", "01 00 00 01");
    check(".org 2,P\ndb 1\n.resb 4", "00 00 01");
    check(r#".ascii "\x80\q\"""#, "80 5c 71 22");
    check(
        "wide a\nwide b\nwide c\na: .equ -1\nb: .equ c>>8\nc: .equ (1<<72)-1",
        "01 ff 00 00 00 ff",
    );
    check("db a\na: .equ b+1\nb: .equ c+1\nc: .equ end\nend:", "03");
}

#[test]
fn registers_are_values_in_the_native_syntax() {
    let patterns = ".setsym::A::0\n.setsym::B::1\nLD r,s :: 1,r,s\nLD r,!v :: 2,r,v\n\
                    LD r,(IX+!d) :: 3,r,d\nLD r,(!v),Y :: 4,r,v\nr = s + !v :: 5,r,s,v\nEX AF' :: 6";
    let check = |source, hex| check(patterns, source, "native", hex);
    check("acc equ b\nregs equ [a,b]\n ld acc,regs[0]\n ld a,$len(regs)", "01 01 00 02 00 02");
    check(" rept [a,b]\n ld $v,$i\n endr", "02 00 00 02 01 01");
    check("slot equ ix-2\n ld a,(slot)", "03 00 fe");
    check(" ld a,later\n ld later,7\nlater equ b", "01 00 01 02 01 07");
    check("m macro base,all\n ld all[1],(base+3)\n endm\n m ix,[a,b]", "03 01 03");
    check("m macro a,from\n ld a,from\n endm\n m b,{(7),y}", "04 01 07");
    check("m macro to\n to = a + 2\n endm\n a = b + 1\n ex af' ; it's", "05 00 01 01 06");
    check(
        "var n = 0\nnext func\n n = n + 1\n return n\n endf\nacc equ a\n ld acc,next()",
        "02 00 01",
    );
    refused(patterns, " ld a,1\n ld 1,a", "native", "main.asm:2", "no form");
    refused(patterns, "b: ld a,1", "native", "main.asm:1", "is a register");
}

/// Groups are left out fewest first, and among as many, earliest first.
#[test]
fn optional_groups_fit_as_trying_every_choice_would() {
    let mut random = Random(1);
    for _ in 0..200 {
        let groups: Vec<_> = (0..5).map(|_| *random.pick(&["X", "Y", "Z"])).collect();
        let kept = |omitted: &[usize]| {
            (0..5).filter(|it| !omitted.contains(it)).map(|it| groups[it]).collect::<Vec<_>>()
        };
        let mut choices: Vec<Vec<usize>> =
            (0..32).map(|set| (0..5).filter(|it| set >> it & 1 == 1).collect()).collect();
        choices.sort_by_key(|omitted| (omitted.len(), omitted.clone()));
        let wanted = kept(random.pick(&choices).as_slice());
        let first = choices.iter().find(|omitted| kept(omitted) == wanted).unwrap();

        let parts = groups.iter().zip('a'..).map(|(group, name)| format!("[[,{group}!{name}]]"));
        let patterns = format!("OP {} :: a,b,c,d,e", parts.collect::<String>());
        let source: String = wanted.iter().map(|group| format!(",{group}1")).collect();
        let hex: String = (0..5).map(|it| if first.contains(&it) { "00" } else { "01" }).collect();
        check(patterns, &format!("op {source}"), "axx", &hex);
    }
}

#[test]
fn damaged_files_give_an_image_or_an_error() {
    const ROUNDS: u64 = 1500;
    const FILES: [&str; 2] = [
        ".setsym::A::1\n.check::r::A\n.bits::8\nLD r,(IX[[+!d]]) :: d>127;3 :: 1,;r,@@[2,*(d,%%)]\n\
         LD r,!v :: v>9?(t:=v'8):$.-$$,%0,t\nF !Fx,!!y\\+r :: x,y,#A\nr = !v :: v",
        ".setsym A 1\nLD s,(IX+d) d>127;3 1,s,#d\n   s,d @d,d**2\nFn a,b n,a/3,b",
    ];
    const SOURCES: [&str; 3] = [
        "top: ld a,(ix-2)\nld a,n\nn: .equ top+'a'\n.org 9,p\n.align\n.asciz \"a\\x41\"\nf 1.5,2+a\na = 3",
        "top: ld a,(ix+2)\nld a,!n\nn: equ !top+0f1.5\norg 9\nf1 2,3",
        "m macro r,v\n ld r,v\n endm\nq equ [a]\n m a,(ix+1)\n m q[0],{2}\n rept q\n ld $v,1\n endr",
    ];
    const SCRAPS: [&str; 32] = [
        "(", ")", "[[", "]]", "[", "{", "}", "!", "::", ":", ";", ",", "'", "\"", "\\", "\n", " ",
        "-", "é", "\u{3000}", "$", "%", "#", "@@[", "0x", "99999", "<<", "**", "?", "a", ".", "=",
    ];
    fn damage(text: &str, random: &mut Random) -> String {
        let mut characters: Vec<char> = text.chars().collect();
        for _ in 0..random.within(0..=3) {
            let start = random.within(0..=characters.len() as i64) as usize;
            let end = characters.len().min(start + random.within(0..=3) as usize);
            characters.splice(start..end, random.pick(&SCRAPS).chars());
        }
        characters.into_iter().collect()
    }
    let (mut random, mut images) = (Random(2), 0);
    for _ in 0..ROUNDS {
        let (file, source, syntax) =
            *random.pick(&[(0, 0, "axx"), (1, 1, "axx"), (0, 2, "native"), (1, 2, "native")]);
        let (file, source) =
            (damage(FILES[file], &mut random), damage(SOURCES[source], &mut random));
        match outcome(file, &source, syntax).into_result() {
            Ok(_) => images += 1,
            Err(diagnostics) => assert!(diagnostics.iter().any(|it| it.is_error()), "{source}"),
        }
    }
    assert!(images > ROUNDS / 20, "only {images} inputs were whole enough to assemble");
}

/// Each link is one more than the one below it.
fn forward_chain(links: usize, last: &str) -> String {
    let chain: String = (0..links).map(|n| format!("c{n}: .equ c{}+1\n", n + 1)).collect();
    format!("q c0\n{chain}c{links}: .equ {last}\n")
}

#[test]
fn a_long_chain_of_forward_constants_resolves() {
    check("Q !v :: v,v>>8", &forward_chain(3000, "$$"), "axx", "ba 0b");
}

#[test]
fn a_chain_of_forward_constants_keeps_all_128_bits() {
    let patterns = "Q !v :: v,v>>56,v>>64,v>>96";
    check(patterns, &forward_chain(40, "(5<<96)+1"), "axx", "29 00 00 05");
    check(patterns, &forward_chain(40, "0x7fffffffffffffff"), "axx", "27 80 00 00");
    check(patterns, "q x\nx: .equ y>>64\ny: .equ z*z\nz: .equ 3<<32", "axx", "09 00 00 00");
    refused(patterns, "q x\nx: .equ 1/y\ny: .equ 0", "axx", "main.asm:2", "division by zero");
    refused(patterns, "x: .equ y+1\nq x", "axx", "main.asm:1", "`y`");
}
