//! The limits hold on a small stack, and lie well above what real programs need.

use romsmith::syntax::Syntax;
use romsmith::{Detail, Options, assemble_text};
use romsmith_tests::{image, shown};

/// Asserts that a source is refused for passing a limit, on a stack of 2 MiB.
#[track_caller]
fn check_refusal(cpu: &str, syntax: &str, source: &str) {
    let options = Options::for_cpu(cpu).with_syntax(syntax.parse().unwrap());
    let said = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(2 << 20);
        let run = || shown(&assemble_text(source, &options).diagnostics);
        thread.spawn_scoped(scope, run).unwrap().join().unwrap()
    });
    assert!(said.contains("limit of") && said.contains("main.asm:"), "{syntax}: {said:.500}");
}

/// An expression that passes through several levels of precedence for each bracket.
fn deep_expression() -> String {
    "1+1*(".repeat(1000)
}

#[test]
fn deep_expressions_fit_a_small_stack() {
    for syntax in Syntax::all().map(Syntax::name).filter(|it| !["axx", "fsh"].contains(it)) {
        let (cpu, operation) = match syntax {
            "motorola" => ("6809", "fdb"),
            "rgbds" => ("sm83", "dw"),
            "ca65" => ("6502", ".word"),
            _ => ("8080", "dw"),
        };
        check_refusal(cpu, syntax, &format!(" {operation} {}", deep_expression()));
    }
    check_refusal("z80", "native", &format!(" ld a,{}", "(ix+".repeat(1000)));
    check_refusal("z80", "native", &format!(" db {}", "1||1&&1==1+1*$len(".repeat(1000)));
    check_refusal("z80", "sjasmplus", &format!(" db {}", "1||1&&1|1^1&1==1<1<<1+1*(".repeat(1000)));
    check_refusal(
        "z80",
        "as",
        &format!(" db {}", "1=1!!1||1&&1+1*1^1!1|1&1><1<<abs(".repeat(1000)),
    );
}

#[test]
fn deep_recursion_fits_a_small_stack() {
    check_refusal("z80", "native", "function again(n) [again(n)]\n db again(0)");
    check_refusal("z80", "as", "again function n,again(n)\n db again(0)");
    check_refusal("z80", "as", &(" expect 1\n".repeat(6000) + &" endexpect\n".repeat(6000)));
    check_refusal("sm83", "rgbds", "MACRO again\n again\nENDM\n again");
    check_refusal("sm83", "rgbds", "DEF again EQUS \"again again\"\n again");
    check_refusal("sm83", "rgbds", "DEF again EQUS \"\\{again}\"\n {again}");
    check_refusal("sm83", "rgbds", &format!("DEF n = {}", "{".repeat(1000)));
    check_refusal(
        "sm83",
        "rgbds",
        &format!("DEF n = {}", "1||1&& 1==1+1& 1<<1*STRLEN(".repeat(1000)),
    );
    check_refusal("z80", "pasmo", "again macro\n again\n endm\n again");
    // The deepest expression, first read at each depth that still runs on the caller's stack.
    for depth in [30, 31] {
        let body = format!("if n\n return down(n-1)\n endif\n return {}", deep_expression());
        check_refusal("z80", "native", &format!("down func n\n {body}\n endf\n db down({depth})"));
    }
}

#[test]
fn ca65_stops_what_runs_away() {
    let aliases: String = (0..300).map(|n| format!("s{n} = s{} + 1\n", n + 1)).collect();
    for source in [
        ".macro again\n again\n.endmacro\n again".into(),
        ".macro double list\n double {list list}\n.endmacro\n double 1".into(),
        ".macro longer text\n longer .concat(text, text)\n.endmacro\n longer \"a\"".into(),
        ".include \"main.asm\"".into(),
        ".scope\n".repeat(1000),
        format!(".define f(n) n\n.byte {}1", "f ".repeat(1000)),
        format!(".byte {}", "1||1&&1=1+1*.lobyte(".repeat(1000)),
        format!(".byte {}", "1||1&&1=1+1*.left(".repeat(1000)),
        format!(".byte {}", ".sprintf(\"%d\", 1||1&&1=1+1*".repeat(1000)),
        format!("{aliases}.byte {}.const(s0)", "1||1&&1=1+1*(".repeat(190)),
    ] {
        check_refusal("6502", "ca65", &source);
    }
}

/// Asserts that a program at a hundredth of its size needs under a hundredth of the default work.
#[track_caller]
fn check_hundredth(source: &str) {
    let mut options = Options::for_cpu("z80");
    options.limits.work /= 100;
    options.detail = Detail::Lines;
    assert!(!image(source, &options).is_empty());
}

#[test]
fn large_programs_are_within_the_limit_on_work() {
    let lines: String = (0..3000).map(|n| format!("l{n}: ld hl,l{} ; comment\n", n + 1)).collect();
    check_hundredth(&format!("{lines}l3000:"));
    let symbols: String = (0..1000).map(|n| format!("s{n} equ s{}+1\n", n + 1)).collect();
    check_hundredth(&format!("{symbols}s1000 equ 0\n dw s0"));
    check_hundredth(
        "crc func value, bits
           if bits == 0 \\ return value \\ endif
           return crc((value >> 1) ^ ((value & 1) * $a001), bits - 1)
         endf
         rept 656 \\ dw crc($i, 8) \\ endr",
    );
}

#[test]
fn a_cascade_of_branches_does_not_take_a_pass_for_each() {
    // Each jump reaches over the next, and 127 bytes ahead while that has three bytes. The last
    // needs four. The chain breaks at the jump that has a byte to spare.
    const SPARE: usize = 100;
    let gap = |n| if n == SPARE { 123 } else { 124 };
    let link = |n| format!(" jmp past{},pcr\npast{n}: ds {}\n", n + 1, gap(n));
    let source = (0..500).map(link).collect::<String>() + " ds 4\npast500:";
    let bytes = |n| {
        let jump: &[u8] = if n > SPARE { &[0x6E, 0x8D, 0, 128] } else { &[0x6E, 0x8C, 127] };
        [jump, &vec![0xFF; gap(n)]].concat()
    };
    let mut options = Options::for_cpu("6809");
    // A replay costs over 5,000 steps, so 400 passes do not fit.
    options.limits.work = 800_000;
    assert_eq!(
        image(&source, &options),
        (0..500).flat_map(bytes).chain([0xFF; 4]).collect::<Vec<_>>()
    );
}

#[test]
fn work_that_takes_long_is_charged_for() {
    // Each would pass if it cost only the steps of its statements.
    let mut options = Options::for_cpu("z80");
    options.limits.work = 200_000;
    for body in [
        format!("_ = $len(\"{}\")", "猫".repeat(100)),
        format!("_ = $fmt(\"{}%d\", 1)", "%%".repeat(300)),
        "far = far + 1 \\ _ = $bank(far)".into(),
    ] {
        let outcome =
            assemble_text(&format!("var far = $\n rept 500\n {body}\n endr\n nop"), &options);
        assert!(shown(&outcome.diagnostics).contains("max-work"), "{body}");
    }
}

#[test]
fn many_sections_and_macros_stay_within_the_default_limit() {
    let native: fn(usize) -> String = |n| format!(" section s{n}, {n}\n ds 1\n endsection\n nop\n");
    let asl: fn(usize) -> String =
        |n| format!(" section s{n}\nm{n} macro\n nop\n endm\n m{n}\n endsection\n");
    for (syntax, part) in [("native", native), ("as", asl)] {
        let mut options = Options::for_cpu("z80");
        options.syntax = Some(syntax.parse().unwrap());
        let text: String = (30_000..60_000).map(part).collect();
        assert_eq!(
            romsmith::assemble_text(&text, &options).into_result().unwrap().raw(),
            [0; 30_000]
        );
    }
}
