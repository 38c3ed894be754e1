//! The built-in functions of the native syntax.

use std::f64::consts::TAU;

use super::format::format;
use crate::extension::*;

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    Builtin { names: "$len $length", arity: (1, 1), call: length },
    Builtin { names: "$rev $reverse", arity: (1, 1), call: reverse },
    Builtin { names: "$join", arity: (2, u8::MAX), call: join },
    Builtin { names: "$isary $isarray", arity: (1, 1), call: is_array },
    Builtin { names: "$code $chr", arity: (1, 1), call: code },
    Builtin { names: "$str", arity: (1, 1), call: to_text },
    Builtin { names: "$fmt $format", arity: (1, u8::MAX), call: format },
    Builtin { names: "$sin", arity: (3, 3), call: |host, arguments, span| wave(host, arguments, span, 0) },
    Builtin { names: "$cos", arity: (3, 3), call: |host, arguments, span| wave(host, arguments, span, 3) },
    Builtin { names: "$sqrt", arity: (1, 1), call: square_root },
    Builtin { names: "$iscpu", arity: (1, 1), call: is_cpu },
];

fn not_a_sequence(value: &Value, span: Span) -> Fault {
    Fault::new(span, format!("expected an array or a string, found {}", value.kind()))
}

fn length(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    match &arguments[0] {
        Value::Array(array) => Ok(Value::fixed(array.items.len() as i64)),
        Value::Text(text) | Value::Characters(text) => {
            Ok(Value::fixed(host.reader().encode(text, span)?.len() as i64))
        }
        other => Err(not_a_sequence(other, span)),
    }
}

fn reverse(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    host.charge(arguments[0].weight() * 4)?;
    let reversed = match &arguments[0] {
        Value::Array(array) => Value::array(array.items.iter().rev().cloned().collect()),
        Value::Text(text) | Value::Characters(text) => {
            Value::text(text.chars().rev().collect::<String>())
        }
        other => return Err(not_a_sequence(other, span)),
    };
    reversed.map_err(|why| Fault::new(span, why))
}

fn join(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let mut items = Vec::new();
    for argument in arguments {
        let Value::Array(array) = argument else {
            bail!(span, "expected an array, found {}", argument.kind());
        };
        host.charge(array.items.len() * 16)?;
        items.extend_from_slice(&array.items);
    }
    Value::array(items).map_err(|why| Fault::new(span, why))
}

fn is_array(_: &mut dyn Host, arguments: &[Value], _: Span) -> Result<Value> {
    Ok(Value::fixed(matches!(arguments[0], Value::Array(_)).into()))
}

fn is_cpu(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let (wanted, cpu) = (arguments[0].as_str(span)?, host.reader().description());
    Ok(Value::fixed(cpu.runs(wanted).into()))
}

fn code(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    Ok(host.integer(&arguments[0], span)?.map_or(Value::UNKNOWN, Value::fixed))
}

fn to_text(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let text = match &arguments[0] {
        Value::Text(text) | Value::Characters(text) => format!("\"{text}\""),
        number @ Value::Number(_) => {
            let Some(number) = host.integer(number, span)? else { return Ok(Value::UNKNOWN) };
            let sign = if number < 0 { "-" } else { "" };
            format!("{number}({sign}{:#x})", number.unsigned_abs())
        }
        word @ (Value::Word(_) | Value::Indirect(_)) => host.show(word),
        other => return Err(Fault::new(span, format!("{} has no text", other.kind()))),
    };
    host.charge(text.len() / 8)?;
    Value::text(text).map_err(|why| Fault::new(span, why))
}

/// `amplitude * sin(angle / period)` of a turn, `twelfths` of a turn further on, rounded.
fn wave(host: &mut dyn Host, arguments: &[Value], span: Span, twelfths: i128) -> Result<Value> {
    let mut numbers = [0; 3];
    for (number, argument) in numbers.iter_mut().zip(arguments) {
        let Some(value) = host.integer(argument, span)? else { return Ok(Value::UNKNOWN) };
        *number = i128::from(value);
    }
    let [angle, period, amplitude] = numbers;
    if period <= 0 || amplitude.abs() > 1 << 32 {
        let message = "the period must be positive, and the amplitude must fit in 32 bits";
        return Err(Fault::new(span, message)
            .help("the arguments are the angle, the period and the amplitude"));
    }
    // Folding to a quarter turn in integers keeps a table exactly symmetrical.
    let turn = period * 12;
    let angle = (angle * 12 + period * twelfths).rem_euclid(turn);
    let (sign, angle) = if angle * 2 < turn { (1, angle) } else { (-1, angle - turn / 2) };
    let angle = angle.min(turn / 2 - angle);
    // Only at 30 degrees can the product lie halfway between two integers.
    let sine = if angle == period { 0.5 } else { sine(angle as f64 / turn as f64 * TAU) };
    Ok(Value::fixed(sign * (sine * amplitude as f64).round() as i64))
}

/// The Taylor series. Unlike `f64::sin` it gives the same bits on every system, and so the same ROM.
fn sine(radians: f64) -> f64 {
    let term = |rest: f64, n: i32| 1.0 - radians * radians / f64::from(2 * n * (2 * n + 1)) * rest;
    radians * (1..=12).rev().fold(1.0, term)
}

fn square_root(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let Some(number) = host.integer(&arguments[0], span)? else { return Ok(Value::UNKNOWN) };
    let root = number.checked_isqrt().map(Value::fixed);
    root.ok_or_else(|| Fault::new(span, format!("{number} is negative and has no square root")))
}
