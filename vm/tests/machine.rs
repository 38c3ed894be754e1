//! Loads and runs ELF files that are built here, word by word, without the assembler.

use std::io::{self, Write};

use romsmith_tests::Random;
use romsmith_vm::{Fault, Options, Program, RunError};

#[derive(Clone, Copy, Debug)]
enum Operand {
    R(u32),
    N(i32),
    S(&'static str),
}
use Operand::{N, R, S};

type Instruction = (u32, Vec<Operand>);

const HALT: u32 = 0;
const ADD: u32 = 1;
const PRINT: u32 = 3;
const JMP: u32 = 10;
const DIV: u32 = 12;
const CALL: u32 = 14;
const RET: u32 = 15;
const NOT: u32 = 18;
/// The offset of the first instruction.
const CODE: usize = 64 + 3 * 56;

fn elf(program: &[Instruction]) -> Vec<u8> {
    let operands = program.iter().flat_map(|(_, operands)| operands);
    let constants = operands.filter(|it| !matches!(it, R(_))).count();
    let (mut code, mut pool, mut strings) = (Vec::new(), Vec::<u32>::new(), Vec::<u8>::new());
    for (opcode, operands) in program {
        let mut words = vec![*opcode];
        for (position, operand) in operands.iter().enumerate() {
            let pooled = [0, pool.len() as u32 / 4];
            match *operand {
                R(number) if position == 2 => words.push(number),
                R(number) => words.extend([1, number]),
                N(number) => {
                    words.extend(pooled);
                    pool.extend([0, 0, number as u32, 0]);
                }
                S(text) => {
                    words.extend(pooled);
                    pool.extend([1, 0, (constants * 16 + strings.len()) as u32, 0]);
                    strings.extend(text.bytes().chain([0]));
                }
            }
        }
        words.resize(6, 0);
        code.extend(words);
    }
    let mut words = vec![0x464c_457f, 0x01_0102, 0, 0, 2, 1, 0, 0, 64, 0, 0, 0, 0];
    words.extend([64 | 56 << 16, 3, 0]);
    let mut offset = CODE as u32;
    for size in [code.len() * 4, pool.len() * 4 + strings.len(), 0].map(|size| size as u32) {
        words.extend([1, 0, offset, 0, 0, 0, 0, 0, size, 0, size, 0, 32, 0]);
        offset += size;
    }
    [words, code, pool].concat().into_iter().flat_map(u32::to_le_bytes).chain(strings).collect()
}

type Ending = (String, Option<(Fault, usize)>);

fn run(file: &[u8], step_limit: Option<u64>) -> Ending {
    let mut output = Vec::new();
    let options = Options { input: 7, step_limit, ..Options::default() };
    let fault = match Program::from_elf(file).unwrap().run(options, &mut output) {
        Ok(()) => None,
        Err(RunError::Fault { fault, instruction }) => Some((fault, instruction)),
        Err(error) => panic!("{error}"),
    };
    (String::from_utf8_lossy(&output).into(), fault)
}

/// The machine as its manual describes it, in 64-bit arithmetic and with no thought of speed.
fn reference(program: &[Instruction], limit: u64) -> Ending {
    let (mut registers, mut stack, mut output) = ([0_i64; 150], Vec::new(), String::new());
    registers[0] = 7;
    let (mut at, mut steps) = (0, 0);
    while let Some((opcode, operands)) = program.get(at) {
        if steps == limit {
            return (output, Some((Fault::StepLimit(limit), at)));
        }
        steps += 1;
        let [a, b] = [0, 1].map(|index| match operands.get(index) {
            Some(R(number)) => registers[*number as usize],
            Some(N(number)) => i64::from(*number),
            _ => 0,
        });
        let (mut next, mut result) = (at as i64 + 1, None);
        match opcode {
            0 => break,
            1 => result = Some(a + b),
            2 => result = Some(a - b),
            3 => output += &format!("{a}\n"),
            4..=9 if [a < 0, a <= 0, a == 0, a >= 0, a > 0, a != 0][*opcode as usize - 4] => {
                next = b;
            }
            4..=9 => {}
            10 => next = a,
            11 => result = Some(a * b),
            12 | 13 if b == 0 => return (output, Some((Fault::DivisionByZero, at))),
            12 => result = Some(a / b),
            13 => result = Some(a % b),
            14 => stack.push(std::mem::replace(&mut next, a)),
            15 if stack.is_empty() => return (output, Some((Fault::EmptyStack, at))),
            15 => next = stack.pop().unwrap(),
            16 => result = Some(a & b),
            17 => result = Some(a | b),
            18 => result = Some(-1 - a),
            19 => result = Some(a ^ b),
            20 => result = Some(a << b.rem_euclid(32)),
            21 => result = Some(a.rem_euclid(1 << 32) >> b.rem_euclid(32)),
            _ => result = Some(a >> b.rem_euclid(32)),
        }
        if let (Some(result), Some(R(number))) = (result, operands.last()) {
            registers[*number as usize] = i64::from(result as i32);
        }
        if next < 0 || next > program.len() as i64 {
            return (output, Some((Fault::JumpOutOfRange(next as i32), at)));
        }
        at = next as usize;
    }
    (output, None)
}

fn register(random: &mut Random) -> Operand {
    R(*random.pick(&[0, 1, 2, 149]))
}

fn value(random: &mut Random) -> Operand {
    match random.within(0..=5) {
        0..3 => register(random),
        3 => N(*random.pick(&[i32::MIN, i32::MAX, -1, 32, 33, 65_537])),
        _ => N(random.within(-9..=9) as i32),
    }
}

fn instruction(random: &mut Random, length: i64) -> Instruction {
    let opcode = if random.within(0..=3) == 0 { PRINT } else { random.within(0..=22) as u32 };
    let near = N(random.within(0..=length + 1) as i32);
    let target = if random.within(0..=7) == 0 { value(random) } else { near };
    let operands = match opcode {
        HALT | RET => vec![],
        PRINT => vec![register(random)],
        4..=9 => vec![value(random), target],
        JMP | CALL => vec![target],
        NOT => vec![value(random), register(random)],
        _ => vec![value(random), value(random), register(random)],
    };
    (opcode, operands)
}

#[test]
fn random_programs_do_what_a_plain_interpreter_does() {
    let mut random = Random(1);
    for _ in 0..3000 {
        let length = random.within(0..=29);
        let program: Vec<_> = (0..length).map(|_| instruction(&mut random, length)).collect();
        let limit =
            [random.within(0..=39), random.within(511..=513), 1500][length as usize % 3] as u64;
        assert_eq!(run(&elf(&program), Some(limit)), reference(&program, limit), "{program:?}");
    }
}

#[test]
fn what_was_printed_before_a_fault_is_written() {
    let program = [(PRINT, vec![S("a")]), (PRINT, vec![S("")]), (DIV, vec![N(1), N(0), R(0)])];
    assert_eq!(run(&elf(&program), None), ("a\n\n".into(), Some((Fault::DivisionByZero, 2))));
}

#[test]
fn endless_recursion_overflows_the_machines_stack_and_not_ours() {
    let ending = run(&elf(&[(CALL, vec![N(0)])]), None);
    assert_eq!(ending.1, Some((Fault::StackOverflow, 0)));
}

#[test]
fn a_failing_writer_ends_an_endless_program() {
    struct Closed;
    impl Write for Closed {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::BrokenPipe.into())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let program = Program::from_elf(&elf(&[(PRINT, vec![N(1)]), (JMP, vec![N(0)])])).unwrap();
    let ended = program.run(Options::default(), &mut Closed);
    assert!(matches!(ended, Err(RunError::Output(it)) if it.kind() == io::ErrorKind::BrokenPipe));
}

fn sample() -> Vec<u8> {
    elf(&[(ADD, vec![N(1), R(0), R(1)]), (PRINT, vec![S("one")]), (PRINT, vec![R(1)])])
}

#[test]
fn damage_is_refused_with_its_cause() {
    const POOL: usize = CODE + 3 * 24;
    for (offset, byte, cause) in [
        (0, 0, "no 64-bit little-endian ELF header"),
        (4, 1, "no 64-bit little-endian ELF header"),
        (18, 62, "not an executable for this machine"),
        (24, 1, "does not start at instruction 0"),
        (56, 2, "three program headers"),
        (64 + 8, 0, "header of its instructions is damaged"),
        (64 + 32, 48, "gives two sizes"),
        (CODE, 23, "instruction 0 has the unknown opcode 23"),
        (CODE + 4, 2, "unknown kind 2"),
        (CODE + 8, 1, "uses a string as a number"),
        (CODE + 8, 2, "constant 2, which is not in the pool"),
        (CODE + 20, 150, "register #150"),
        (CODE + 24 + 20, 1, "instruction 1 has too many operands"),
        (POOL, 2, "constant 0 is neither"),
        (POOL + 16 + 8, 0, "string of constant 1 is out of place"),
        (POOL + 32 + 3, b'x', "string of constant 1 is out of place"),
    ] {
        let mut file = sample();
        file[offset] = byte;
        let message = Program::from_elf(&file).unwrap_err().to_string();
        assert!(message.contains(cause), "{offset}: {message}");
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let file = sample();
    assert!((0..file.len()).all(|length| Program::from_elf(&file[..length]).is_err()));
}

#[test]
fn no_random_damage_causes_a_panic() {
    let (mut random, mut accepted) = (Random(2), 0);
    for _ in 0..20_000 {
        let mut file = sample();
        for _ in 0..random.within(1..=3) {
            let at = random.bits() as usize % file.len();
            let bytes = [0, 1, 255, random.within(0..=23), random.within(0..=255)];
            file[at] = *random.pick(&bytes) as u8;
        }
        if Program::from_elf(&file).is_ok() {
            run(&file, Some(100));
            accepted += 1;
        }
    }
    assert!((1..20_000).contains(&accepted));
}

#[test]
fn the_faulty_header_and_string_offsets_of_as_exec_are_understood() {
    let mut file = sample();
    (file[32], file[52]) = (0, 52);
    file[CODE + 3 * 24 + 16 + 12] = 0x55;
    assert_eq!(run(&file, None), ("one\n8\n".into(), None));
}
