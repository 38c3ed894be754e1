//! Changes to whole tokens and lines, which get past a parser more often than changes to bytes.

use std::ops::Range;

use romsmith_tests::Random;

/// What may stand for a number or a name: the values at which arithmetic changes its behaviour,
/// and operands of other kinds.
const OPERANDS: &str = r#"0 1 -1 127 128 255 256 32768 65535 65536 2147483647 (-2147483647-1)
    4294967295 4294967296 9223372036854775807 (-9223372036854775807-1) (1<<60) (1<<62) 1e308 0.5
    $ * later (later-$) "" '' "é" "abcde" 'a' [] [1,2] () a hl"#;

/// The input with one such change.
pub fn tokens(input: &[u8], random: &mut Random) -> Vec<u8> {
    let word = |random: &mut Random| run(input, random, u8::is_ascii_alphanumeric);
    let line = |random: &mut Random| run(input, random, |&byte| byte != b'\n');
    let (place, text): (Range<usize>, Vec<u8>) = match random.within(0..=5) {
        0..=2 => {
            let is_number = |it: &Range<usize>| input.get(it.start).is_some_and(u8::is_ascii_digit);
            let place =
                (0..4).map(|_| word(random)).find(is_number).unwrap_or_else(|| word(random));
            (place, random.pick(&OPERANDS.split_whitespace().collect::<Vec<_>>()).as_bytes().into())
        }
        3 => (word(random), input[word(random)].into()),
        4 => (line(random), Vec::new()),
        _ => {
            let end = line(random).end;
            let added = [&input[line(random)], b"later:"][usize::from(random.within(0..=7) == 0)];
            (end..end, [b"\n", added].concat())
        }
    };
    [&input[..place.start], &text, &input[place.end..]].concat()
}

/// The bytes that `belong` together around a random place.
fn run(input: &[u8], random: &mut Random, belong: fn(&u8) -> bool) -> Range<usize> {
    let at = random.within(0..=input.len() as i64) as usize;
    let before = input[..at].iter().rev().take_while(|it| belong(it)).count();
    at - before..at + input[at..].iter().take_while(|it| belong(it)).count()
}
