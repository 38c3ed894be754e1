//! A user's `.cpu` table: what it can say, and how its mistakes are reported.

use romsmith::cpu::{Cpu, Cycles, Encoder, Operand, Piece, Request, table::Table};
use romsmith::source::{Encoding, Loader, MemoryFiles};
use romsmith::{Options, assemble};
use romsmith_tests::{Case, Random, load_table, shown};

const HEAD: &str = "registers a b c\nset r = a b c\nvalue n = -128..255 \"a byte\"\n";

fn case(table: &str, source: &str) -> Case {
    let files = [("t.cpu".into(), table.into())].into();
    Case { cpu: "t.cpu".into(), source: source.into(), files, ..Case::default() }
}

#[track_caller]
fn check(rows: &str, source: &str, hex: &str) {
    let case = Case { hex: Some(hex.into()), ..case(&format!("{HEAD}{rows}"), source) };
    assert_eq!(case.check(), Ok(()));
}

#[track_caller]
fn check_refusal(rows: &str, source: &str, message: &str) {
    let (error_line, messages) = (Some(1), vec![message.into()]);
    assert_eq!(
        Case { error_line, messages, ..case(&format!("{HEAD}{rows}"), source) }.check(),
        Ok(())
    );
}

#[test]
fn units_have_any_width_and_either_order() {
    check("unit 4\nld {r},{n} => 10rr n", " ld c,$5A", "0a 0a 05");
    check("unit 12\norder big\nld {r},{n} => 11rr_nnnnnnnn", " ld b,$5A", "0d 5a");
    check("unit 16\nld {n:0..$FFFFF} => $8001 n", " ld $12345", "01 80  45 23  01 00");
    check(
        "unit 32\norder big\nld {r},{n} => 1rr0_0000_0000_0000_0000_nnnnnnnn_0001",
        " ld b,-1",
        "a0 00 0f f1",
    );
}

#[test]
fn a_group_of_several_units_is_stored_in_the_tables_order() {
    let row = "go {t:0..$FFF} => 1010tttt_tttttttt $EE";
    check(row, " go $123", "23 a1 ee");
    check(&format!("order big\n{row}"), " go $123", "a1 23 ee");
}

#[test]
fn fields_can_be_spread_and_sliced() {
    check("go {t:0..$7FF} => ttt00100 tttttttt", " go $5AB", "a4 ab");
    check("go {t:0..255} => t[3:0]t[7:4] 0000000t[7]", " go $C5", "5c 01");
}

#[test]
fn a_transient_state_lasts_while_instructions_run_straight_on() {
    let rows = "state seen = 0 transient\nmark => $01 let seen = 1\ngo => $02 leaves
        show => $10 if !seen\nshow => $11 if seen";
    let source = " mark\n show\n show\n go\n show\n mark\nx: show\n mark\n db 0\n show";
    check(rows, source, "01 11 11 02 10  01 10  01 00 10");
}

#[test]
fn an_instruction_stays_in_its_bank() {
    check("bank 4\nld {n} => $01 n", " ld 1\n ld 2\n ld 3", "01 01 01 02 01 03");
    check_refusal("bank 4\nld {n} => $01 n", " db 0,0,0 \\ ld 1", "from $0000, not from $0004");
}

#[test]
fn a_row_can_take_the_count_of_its_bytes() {
    let rows = "inc {r} => 000000rr cycles 2 + r\nwait {t:0..63} => 01tttttt cycles t..2 * t
        two {n} => $01 n cycles same";
    let source = "x: two $45\ny: db $mincycles(x, y), $cycles(x, y)";
    check(rows, source, "01 45  08 0d");
}

#[test]
fn an_instruction_can_be_long() {
    check(
        "big {v:0..$7FFFFFFFFFFFFFFF},{n} => $01 $02 v n",
        " big $1122334455667788,9",
        "01 02 88 77 66 55 44 33 22 11 09",
    );
}

#[test]
fn an_offset_can_stand_before_its_register() {
    check(
        "notation offset-before-parentheses\nlw {d:r},{n}({s:r}) => 0000ddss n",
        "x = 4\n lw a,x(c)",
        "02 04",
    );
}

#[test]
fn the_shortest_row_wins_wherever_it_stands() {
    let rows = "go {n:0..$FFFF} => $02 n\ngo {n:0..255} => $01 n";
    check(rows, " go near\n go far\nnear: db 0\nfar = $100", "01 05  02 00 01  00");
}

#[test]
fn a_variant_overrides_extends_and_removes() {
    let table = "extends Z80\nremove halt {count}\nregisters g\nset r += g:6\nnop => $FF\nfoo {rr} => $ED 11rr0000";
    let good = Case {
        hex: Some("ff  ed d0  46  c9".into()),
        ..case(table, " nop\n foo de\n ld b,g\n ret")
    };
    assert_eq!(good.check(), Ok(()));
    for (gone, message) in [(" halt", "`halt`"), (" dec a", "`dec`")] {
        let unnamed = Case { error_line: Some(1), ..case(table, gone) };
        assert!(unnamed.check().unwrap_err().contains("needs `messages`"));
        let messages = vec![format!("unknown instruction, directive or macro {message}")];
        assert_eq!(Case { messages, ..unnamed }.check(), Ok(()));
    }
}

#[test]
fn a_table_and_its_base_are_tracked_inputs() {
    let files = &mut MemoryFiles::default();
    files
        .insert("main.asm", " nop")
        .insert("cpus/T.cpu", "extends \"Base.cpu\"")
        .insert("cpus/Base.cpu", "nop => $00");
    let outcome = assemble(&["main.asm".into()], &Options::for_cpu("cpus/T.cpu"), files);
    let read: Vec<_> =
        outcome.inputs.read.iter().map(|it| it.to_str().unwrap().replace('\\', "/")).collect();
    assert_eq!(read, ["cpus/Base.cpu", "cpus/T.cpu", "main.asm"]);
}

#[test]
fn refused_values_are_explained() {
    check_refusal(
        "ld {n} => n",
        " ld 256",
        "256 ($100) does not fit in a byte, which holds -128 to 255",
    );
    check_refusal("im 0 => $00\nim 2 => $02\nim 1 => $01", " im 3", "must be 0, 1 or 2, not 3");
    check_refusal("value v = 0..56 step 8\nrst {v} => v", " rst 9", "9 is not a multiple of 8");
    check_refusal(
        "value t = -8..7 from next\nbr {t} => t",
        " br 11",
        "3 bytes out of range: the distance is 10",
    );
    check_refusal(
        "value t = 0..15 from here & ~15 \"its page\"\nbr {t} => t",
        " br 16",
        "$0010 is outside its page, $0000 to $000F",
    );
    check_refusal(
        "ld {r} => 000000rr error if r == 2 \"C is for reading\"",
        " ld c",
        "C is for reading",
    );
    check_refusal("ld {n} => n\n  error if n & 1 \"It is odd\" \"Add 1\"", " ld 3", "help: Add 1");
    check_refusal("state on = 0\nld {n} => n if on", " ld 3", "present state");
}

#[test]
fn state_restarts_with_each_pass() {
    let rows = "state wide = 0\nwiden => let wide = 1\nld {n} => $01 n if !wide\nld {n} => $02 n $00 if wide";
    check(rows, " ld last\n .widen\n ld last\nlast:", "01 05  02 05 00");
}

#[test]
fn a_table_reads_the_same_however_it_was_typed() {
    let clean = "registers a\nvalue n = 0..$ff \"A byte\"\nld a,{n} => $3e n\n  cycles 2 ; \"why\nnop => $00";
    let variants = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.to_uppercase(),
        clean.replace(' ', "\t"),
        clean.replace(' ', "\u{3000}\u{A0}"),
        format!("\u{FEFF}{}", clean.replace('\n', "\n\n    ")),
    ];
    for table in variants {
        assert_eq!(
            Case { hex: Some("3e 05 00".into()), ..case(&table, " ld a,5\n nop") }.check(),
            Ok(()),
            "{table:?}"
        );
    }
}

#[test]
fn tags_choose_rows_counts_and_lengths() {
    let table = "[one two] x => $01 cycles 1 two:2..3\n[!one !two] x => $02 cycles 4\n\
                 go {n:0..255} => $03 n\ngo {n:0..999} => $04 n";
    let encode = |tags: &[&str], mnemonic, values: &[Operand]| {
        let files = &mut MemoryFiles::default();
        let loader = &mut Loader::new(files.insert("t.cpu", table), &[], Encoding::UTF_8, 999);
        let mut cpu = Table::load(
            Request { name: "t.cpu", named_in: None, habits: tags, plugins: &[] },
            loader,
        )
        .unwrap();
        let form = cpu.select(mnemonic, &vec![Piece::Value; values.len()]).unwrap();
        let mut encoder = Encoder::new(&cpu.description(), 0, values.into());
        cpu.encode(form, &mut encoder);
        let (bytes, cycles, _) = encoder.finish();
        (bytes, cycles.map(|Cycles { min, max }| min..=max))
    };
    assert_eq!(encode(&["one"], "x", &[]), (vec![1], Some(1..=1)));
    assert_eq!(encode(&["two"], "x", &[]), (vec![1], Some(2..=3)));
    assert_eq!(encode(&[], "x", &[]), (vec![2], Some(4..=4)));
    let five = |looks_ahead| [Operand { value: Some(5), looks_ahead }];
    assert_eq!(encode(&["long-if-ahead"], "go", &five(true)).0, [4, 5, 0]);
    assert_eq!(encode(&["long-if-ahead"], "go", &five(false)).0, [3, 5]);
    assert_eq!(encode(&[], "go", &five(true)).0, [3, 5]);
}

/// The lines after `HEAD`, of which the last has the mistake, and what is said of it.
#[rustfmt::skip]
const MISTAKES: &[(&str, &str)] = &[
    ("ld {r} => 0000000r", "needs 2 bits, but the field `r` has 1"),
    ("ld {n} => 0000nnnn", "needs 8 bits, but the field `n` has 4"),
    ("m: a => 11:\nld {m} => 0000000m", "needs 2 bits"),
    ("ld {r},{n} => 000000rr", "the capture `n` is not used"),
    ("m: {n} => 1: n\nld {m} => 0000000m", "the units of this mode"),
    ("ld {r} => 000000rr\nld b => $FF", "can never match"),
    ("ld {n} => $01 n\nld {n:0..5} => $02 n", "can never match"),
    ("nop => $00 if 1 == 2", "always false"),
    ("ld #{n} => n", "declare `prefixes #`"),
    ("ld ({n}) => n", "indirect-parentheses"),
    ("ld {r} => 00000rr", "7 bits"),
    ("nop => $100", "from 0 to 255"),
    ("nop => 3E", "written `$3e`"),
    ("ld {r} => 000000ss", "no capture called `s`"),
    ("ld {r},{r} => 0000rrrr", "two captures are called `r`"),
    ("ld {x:rr} => x", "did you mean `r`?"),
    ("ld {reg:r} => r", "one letter"),
    ("ld hl => $00", "`hl` is not a word of this CPU"),
    ("set s = hl\nld {s} => s", "`hl` is not a word of this CPU"),
    ("ld {n} => n[9:12]", "a slice is written"),
    ("ld a => 1: $00", "only a mode has a code"),
    ("m: a{m} => m", "in a circle"),
    ("r: a => 1:", "already a set"),
    ("j{n} => n", "only a set can be part of a mnemonic"),
    ("j{r}|k => 000000rr", "not both"),
    ("nop => $00 cycels 4", "did you mean `cycles`?"),
    ("nop => $00 cycles 5..4", "the lower count comes first"),
    ("nop => $00 if x", "`x` has no value here"),
    ("nop => $00 warn odd", "no warning called `odd`"),
    ("nop => $00 let on = 1", "no state called `on`"),
    ("nop => $00 error \"no end", "no closing quote"),
    ("nop => $00 error “curly”", "U+201C"),
    ("nop => $00 \u{1}", "U+0001"),
    ("nop -> $00", "a row has `=>`"),
    ("# a comment", "a comment after `;`"),
    ("registres d", "did you mean `registers`?"),
    ("unit 3", "from 4 to 32"),
    ("memory 99999999999999999999", "at most 63 bits"),
    ("order middle", "`little` or `big`"),
    ("set s = a a", "already in this set"),
    ("set s += a", "no set `s` to add to"),
    ("value v = 5..1", "this range is empty"),
    ("value v = 0..7 from next wrap 100", "a power of two"),
    ("extends z80", "must be the first entry"),
    ("[native nop => $00", "or `]`"),
];

#[test]
fn each_mistake_is_reported_at_its_line() {
    for (lines, message) in MISTAKES {
        let table = format!("{HEAD}{lines}");
        let place = format!("t.cpu:{}:", table.lines().count());
        let errors = load_table("t.cpu", MemoryFiles::default().insert("t.cpu", table)).err();
        let said = shown(errors.as_deref().unwrap_or_default());
        assert!(said.contains(message) && said.contains(&place), "{lines}\n{said}");
    }
}

#[test]
fn tables_past_a_limit_are_refused() {
    let doubling: String =
        (0..7).map(|it| format!("m{it}: {{a:m{0}}}{{b:m{0}}} =>\n", it + 1)).collect();
    let members: String = (0..100).map(|it| format!(" x{it}")).collect();
    let cases = [
        ("extends \"t.cpu\"".into(), "in a circle"),
        ("extends z81".into(), "did you mean `z80`?"),
        ("extends \"gone.cpu\"".into(), "cannot find"),
        (format!("{HEAD}{doubling}m7: a =>\nm7: b =>\nx {{m0}} => $00"), "4096 forms"),
        (format!("set s ={members}\n{{a:s}}{{b:s}}{{c:s}}{{d:s}} => a b c d"), "100000 rows"),
        (format!("nop => $00 if {}1", "(".repeat(100_000)), "64 terms"),
        (format!("nop => {}", "$00 ".repeat(1000)), "512 bits"),
        (format!("nop {} => $00", ",".repeat(1000)), "32 parts"),
    ];
    for (table, message) in cases {
        let errors = load_table("t.cpu", MemoryFiles::default().insert("t.cpu", table)).err();
        let said = shown(errors.as_deref().unwrap_or_default());
        assert!(said.contains(message) && said.contains("t.cpu:"), "{message}: {said}");
    }
}

/// A damaged table is refused with a place, or else works in both directions.
/// `ROUNDS=100000` makes a longer run, with another seed.
#[test]
fn damaged_tables_never_panic() {
    let rounds = std::env::var("ROUNDS").map_or(300, |it| it.parse().unwrap());
    let tables = [
        include_str!("../../assembler/cpus/2650.cpu"),
        include_str!("../../assembler/cpus/8048.cpu"),
        include_str!("../../assembler/cpus/6502.cpu"),
        include_str!("../../assembler/cpus/6309.cpu"),
    ];
    let extras = [
        "",
        "{",
        "}",
        ":",
        "|",
        "[63]",
        "-",
        "$7FFFFFFFFFFFFFFF",
        "é",
        "\0",
        "\n",
        "\"",
        "...",
        "unit 5\n",
    ];
    let (mut random, mut loaded) = (Random(rounds), 0);
    for _ in 0..rounds {
        let mut words: Vec<&str> =
            random.pick(&tables).split_inclusive([' ', '\n', '{', '}', '.']).collect();
        for _ in 0..random.within(1..=3) {
            let at = random.within(0..=words.len() as i64 - 1) as usize;
            words[at] = if random.bits().is_multiple_of(2) {
                *random.pick(&words)
            } else {
                *random.pick(&extras)
            };
        }
        let (text, files) = (words.concat(), &mut MemoryFiles::default());
        match load_table("t.cpu", files.insert("t.cpu", text.clone())) {
            Err(errors) => {
                assert!(!errors.is_empty() && errors.iter().all(|it| it.location.is_some()))
            }
            Ok(mut table) => {
                loaded += 1;
                let bytes: Vec<u8> = (0..64).map(|_| random.bits() as u8).collect();
                let contents =
                    romsmith_toolbox::read::read(&bytes, romsmith::output::Output::Bin).unwrap();
                if let Ok(source) = romsmith_toolbox::dis::disassemble(&contents, &mut table, None)
                {
                    _ = assemble(
                        &["main.asm".into()],
                        &Options::for_cpu("t.cpu"),
                        files.insert("main.asm", source),
                    );
                }
            }
        }
    }
    assert!(loaded > rounds / 10 && loaded < rounds);
}
