//! The IM6100 and the fsh virtual machine, beyond what their cases show.

use romsmith::output::{Output, OutputOptions, render};
use romsmith::{Detail, Options, assemble_text};
use romsmith_tests::{Case, Random, bytes, image};

#[test]
fn the_im6100_manuals_examples_give_the_words_in_their_comments() {
    let manual = include_str!("../../docs/im6100.md");
    let examples: Vec<_> =
        manual.split("```asm").skip(1).filter_map(|it| it.split("```").next()).collect();
    assert_eq!(examples.len(), 2);
    for example in examples {
        let comments = example.lines().filter_map(|line| Some(line.split_once(';')?.1));
        let words = comments.flat_map(str::split_whitespace).map(|it| u16::from_str_radix(it, 8));
        let expected: Vec<u8> = words.flat_map(|word| word.unwrap().to_le_bytes()).collect();
        assert_eq!(image(example, &Options::default()), expected);
    }
}

fn prints(source: &str, input: i32, expected: String) {
    let args = vec!["-i".into(), input.to_string()];
    let (cpu, source, stdout) = ("fsh".into(), source.into(), Some(expected));
    assert_eq!(Case { cpu, source, args, stdout, ..Case::default() }.check(), Ok(()), "{input}");
}

#[test]
fn the_fibonacci_examples_follow_the_recurrence() {
    for (source, last) in [
        (include_str!("../../examples/fsh/fibonacci-iterative.asm"), 46),
        (include_str!("../../examples/fsh/fibonacci-doubling.asm"), 46),
        (include_str!("../../examples/fsh/fibonacci-recursive.asm"), 18),
    ] {
        prints(source, -1, "n must not be negative\n".into());
        let (mut this, mut next) = (0_u64, 1);
        for n in 0..=last {
            prints(source, n, format!("{this}\n"));
            (this, next) = (next, this + next);
        }
    }
}

#[test]
fn an_fsh_program_may_be_larger_than_as_exec_allows() {
    prints(&("add #0 $2 #0\n".repeat(1000) + "print #0"), 1, "2001\n".into());
}

/// The file that `as_exec -w` writes, with `e_phoff`, `e_ehsize` and the string's offset corrected.
#[test]
fn the_fsh_elf_has_the_layout_of_as_exec() {
    let header = "7f454c46 020101 000000000000000000 0200 0000 01000000 0000000000000000
        4000000000000000 0000000000000000 00000000 4000 3800 0300 0000 0000 0000";
    let segment = |offset: u64, size: u64| [1, offset, 0, 0, size, size, 32].map(u64::to_le_bytes);
    let segments = [segment(232, 48), segment(280, 35), segment(315, 0)].concat().concat();
    let code =
        [[1, 0, 0, 1, 2, 3], [3, 0, 1, 0, 0, 0]].concat().into_iter().flat_map(u32::to_le_bytes);
    let pool = bytes("0000000000000000 feffffff00000000 0100000000000000 2000000000000000 686900");
    let expected = [bytes(header), segments, code.collect(), pool].concat();
    assert_eq!(image("add $-2 #2 #3\nprint 'hi'", &Options::for_cpu("fsh")), expected);
}

#[test]
fn every_output_of_an_fsh_program_is_whole_or_refused() {
    let options = Options::for_cpu("fsh").with_detail(Detail::Lines);
    let assembly = assemble_text("halt\nagain: jmp again", &options).into_result().unwrap();
    let written = |output| render(output, &assembly, &OutputOptions::default()).map(|it| it.bytes);
    for output in Output::ALL {
        match (output, written(output)) {
            (Output::Bin | Output::Rom | Output::Elf, written) => {
                assert_eq!(written, Ok(assembly.raw()))
            }
            (_, written) if output.is_image() => assert!(written.is_err(), "{output}"),
            _ => {}
        }
    }
    let text = |output| String::from_utf8(written(output).unwrap()).unwrap();
    assert_eq!(text(Output::Sym), "0001 again\n");
    assert!(text(Output::Lst).contains("2  0001 0a 00 00 00"));
}

/// Damaged copies of a source, each with a few scraps put in the place of a few characters.
fn mutations(source: &str, scraps: &[&str]) -> impl Iterator<Item = String> {
    let mut random = Random(1);
    let lines = source.lines().filter_map(|line| line.split(';').next());
    let code: Vec<char> = lines.flat_map(|line| line.trim().chars().chain(['\n'])).collect();
    (0..2000).map(move |_| {
        let mut text = code.clone();
        for _ in 0..random.within(1..=3) {
            let start = random.bits() as usize % text.len();
            let end = text.len().min(start + random.within(0..=3) as usize);
            text.splice(start..end, random.pick(scraps).chars());
        }
        text.into_iter().collect()
    })
}

#[test]
fn whatever_assembles_for_fsh_loads_and_runs() {
    let source = include_str!("../../examples/fsh/fibonacci-recursive.asm");
    let scraps = [
        ":",
        "#",
        "$",
        "\"",
        "'",
        "\\",
        ";",
        " ",
        "\n",
        "\r",
        "é",
        "\u{3000}",
        "\0",
        "-",
        "99999999999",
        "1",
        "\nnop\n",
    ];
    let mut loaded = 0;
    for text in mutations(source, &scraps) {
        if let Ok(assembly) = assemble_text(&text, &Options::for_cpu("fsh")).into_result() {
            let options =
                romsmith_vm::Options { input: 3, step_limit: Some(200), unbuffered: false };
            _ = romsmith_vm::Program::from_elf(&assembly.raw())
                .expect(&text)
                .run(options, &mut Vec::new());
            loaded += 1;
        }
    }
    assert!(loaded > 20);
}

#[test]
fn whatever_assembles_for_the_im6100_is_twelve_bits_wide() {
    let source = include_str!("../../examples/im6100/hello.asm");
    let scraps = [
        " i ",
        " l ",
        " z ",
        " cla ",
        "\nltorg\n",
        "\nassume ib:",
        "\norg ",
        "-",
        "<<62",
        "7",
        "$",
        ":",
        " ",
        "\n",
    ];
    let mut assembled = 0;
    for text in mutations(source, &scraps) {
        if let Ok(assembly) = assemble_text(&text, &Options::default()).into_result() {
            assert!(assembly.raw().chunks(2).all(|word| word[1] < 16), "{text}");
            assembled += 1;
        }
    }
    assert!(assembled > 20);
}
