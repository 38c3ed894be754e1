//! What each instruction does. A handler is compiled once for each operator, condition and kind of
//! operand, so that nothing is decided at run time that the loader could decide.

use std::io::Write;

use crate::instruction::{Condition, Instruction, Operator, Register, Value};
use crate::interpreter::{Handler, Machine, Op, Stop};
use crate::{CALL_DEPTH, Fault, RunError};

/// The handler `$handler::<$fixed.., A, B>`, where `A` and `B` say whether the two values are
/// registers.
macro_rules! for_values {
    ($handler:ident::<$($fixed:tt),*>, $a:expr, $b:expr) => {
        match ($a.is_register(), $b.is_register()) {
            (false, false) => $handler::<$($fixed,)* false, false> as Handler,
            (false, true) => $handler::<$($fixed,)* false, true>,
            (true, false) => $handler::<$($fixed,)* true, false>,
            (true, true) => $handler::<$($fixed,)* true, true>,
        }
    };
}

/// As `for_values`, with a number that is known only now as the handler's first parameter.
macro_rules! for_index {
    ($handler:ident, $index:expr, [$($each:literal)*], $a:expr, $b:expr) => {
        [$(for_values!($handler::<$each>, $a, $b)),*][$index as usize]
    };
}

/// One op for each instruction, under the same number.
pub fn prepare(instructions: &[Instruction]) -> Vec<Op> {
    instructions.iter().zip(0..).map(|(&instruction, number)| op(instruction, number)).collect()
}

fn op(instruction: Instruction, number: u32) -> Op {
    let op = |run: Handler, a: i32, b: i32| Op { run, a, b, result: 0, number };
    match instruction {
        Instruction::Halt => op(halt, 0, 0),
        Instruction::Compute { operator, a, b, result } => {
            let run = for_index!(compute, operator, [0 1 2 3 4 5 6 7 8 9 10], a, b);
            Op { result, ..op(run, a.field(), b.field()) }
        }
        Instruction::Print(a) if a.is_register() => op(print_number::<true>, a.field(), 0),
        Instruction::Print(a) => op(print_number::<false>, a.field(), 0),
        Instruction::PrintText(text) => op(print_text, text.start as i32, text.end as i32),
        Instruction::Jump { condition, tested, target } => {
            let run = for_index!(jump, condition, [0 1 2 3 4 5 6], tested, target);
            op(run, tested.field(), target.field())
        }
        Instruction::Call(target) if target.is_register() => op(call::<true>, 0, target.field()),
        Instruction::Call(target) => op(call::<false>, 0, target.field()),
        Instruction::Return => op(ret, 0, 0),
    }
}

impl Value {
    fn is_register(self) -> bool {
        matches!(self, Self::Register(_))
    }

    /// How an [`Op`] holds it.
    fn field(self) -> i32 {
        match self {
            Self::Register(register) => register.into(),
            Self::Number(number) => number,
        }
    }
}

#[inline(always)]
fn value<const REGISTER: bool>(machine: &Machine, field: i32) -> i32 {
    if REGISTER { machine.registers[usize::from(field as Register)] } else { field }
}

fn halt(machine: &mut Machine, _: &[Op], _: u64) {
    machine.stop(Stop::Halted);
}

fn compute<const OPERATOR: usize, const A: bool, const B: bool>(
    machine: &mut Machine,
    ops: &[Op],
    fuel: u64,
) {
    let [op, rest @ ..] = ops else { return };
    match Operator::ALL[OPERATOR].apply(value::<A>(machine, op.a), value::<B>(machine, op.b)) {
        Some(result) => {
            machine.registers[usize::from(op.result)] = result;
            machine.proceed(rest, fuel);
        }
        None => machine.fault(op, Fault::DivisionByZero),
    }
}

fn jump<const CONDITION: usize, const A: bool, const B: bool>(
    machine: &mut Machine,
    ops: &[Op],
    fuel: u64,
) {
    let [op, rest @ ..] = ops else { return };
    if Condition::ALL[CONDITION].holds(value::<A>(machine, op.a)) {
        go_to::<B>(machine, op, fuel);
    } else {
        machine.proceed(rest, fuel);
    }
}

#[inline(always)]
fn go_to<const B: bool>(machine: &mut Machine, op: &Op, fuel: u64) {
    let target = value::<B>(machine, op.b);
    // A negative target becomes larger than any program is long.
    match machine.ops.get(target as u32 as usize..) {
        Some(ops) => machine.proceed(ops, fuel),
        None => out_of_range(machine, op, target),
    }
}

/// Like the other cold functions, it keeps a handler from needing a stack frame.
#[cold]
#[inline(never)]
fn out_of_range(machine: &mut Machine, op: &Op, target: i32) {
    machine.fault(op, Fault::JumpOutOfRange(target));
}

fn call<const B: bool>(machine: &mut Machine, ops: &[Op], fuel: u64) {
    let [op, ..] = ops else { return };
    if machine.returns.len() == machine.returns.capacity() {
        return grow_stack_and_retry(machine, ops, fuel);
    }
    machine.returns.push(op.number + 1);
    go_to::<B>(machine, op, fuel);
}

#[cold]
#[inline(never)]
fn grow_stack_and_retry(machine: &mut Machine, ops: &[Op], fuel: u64) {
    let depth = machine.returns.len();
    if depth >= CALL_DEPTH {
        return machine.fault(&ops[0], Fault::StackOverflow);
    }
    machine.returns.reserve_exact(depth.max(256).min(CALL_DEPTH - depth));
    (ops[0].run)(machine, ops, fuel);
}

fn ret(machine: &mut Machine, ops: &[Op], fuel: u64) {
    match machine.returns.pop().and_then(|after_call| machine.ops.get(after_call as usize..)) {
        Some(ops) => machine.proceed(ops, fuel),
        None => empty_stack(machine, ops),
    }
}

#[cold]
#[inline(never)]
fn empty_stack(machine: &mut Machine, ops: &[Op]) {
    machine.fault(&ops[0], Fault::EmptyStack);
}

fn print_number<const A: bool>(machine: &mut Machine, ops: &[Op], fuel: u64) {
    let [op, rest @ ..] = ops else { return };
    if write_number(machine, value::<A>(machine, op.a)) {
        machine.proceed(rest, fuel);
    }
}

fn print_text(machine: &mut Machine, ops: &[Op], fuel: u64) {
    let [op, rest @ ..] = ops else { return };
    if write_line(machine, &machine.strings[op.a as usize..op.b as usize]) {
        machine.proceed(rest, fuel);
    }
}

/// Kept apart from its handler, whose last call could not be a jump with a buffer on the stack.
#[inline(never)]
fn write_number(machine: &mut Machine, number: i32) -> bool {
    write_line(machine, itoa::Buffer::new().format(number).as_bytes())
}

/// Answers whether the machine can go on.
#[inline(never)]
fn write_line(machine: &mut Machine, text: &[u8]) -> bool {
    let output = &mut machine.output;
    let written = output.write_all(text).and_then(|()| output.write_all(b"\n"));
    written.map_err(|error| machine.stop(Stop::Failed(RunError::Output(error)))).is_ok()
}
