//! The ZX Spectrum's tapes and snapshots.

use super::Contents;
use super::input::{Input, name, word};

pub(super) fn tape(bytes: &[u8], contents: &mut Contents) -> Result<(), String> {
    let (mut input, mut header, mut number) = (Input::new(bytes), None::<&[u8]>, 0);
    while !input.rest.is_empty() || number == 0 {
        number += 1;
        let what = format!("block {number} of the tape");
        let length = word(input.take(2, &what)?, 0);
        let block = input.take(length.into(), &what)?;
        let [flag, data @ .., found] = block else { return Err(format!("{what} is empty")) };
        let right = data.iter().fold(*flag, |parity, byte| parity ^ byte);
        if *found != right {
            return Err(format!(
                "the checksum of {what} is ${found:02X} and should be ${right:02X}"
            ));
        }
        match header.take() {
            _ if *flag == 0 && data.len() == 17 => header = Some(data),
            None => contents.facts.push(format!("{what} has {} bytes and no header", data.len())),
            Some(header) if usize::from(word(header, 11)) != data.len() => {
                let (has, counted) = (data.len(), word(header, 11));
                return Err(format!("{what} has {has} bytes, and its header counts {counted}"));
            }
            Some(header @ [3, ..]) => {
                let load = word(header, 13).into();
                contents.add_block(load, load, data, Some(name(&header[1..11])));
            }
            Some(header) => {
                let kind = if header[0] == 0 { "a BASIC program" } else { "an array" };
                contents.facts.push(format!("\"{}\" is {kind}", name(&header[1..11])));
                contents.entry = contents.entry.or(called(data).filter(|_| header[0] == 0));
            }
        }
    }
    if header.is_some() {
        return Err("the tape ends after a header".into());
    }
    contents.facts.push("every size and checksum is right".into());
    Ok(())
}

/// The address after `RANDOMIZE USR` in a BASIC program.
fn called(program: &[u8]) -> Option<u64> {
    let after = &program[program.windows(2).position(|it| it == [0xF9, 0xC0])? + 2..];
    let digits = after.strip_prefix(b"\xB0\"").unwrap_or(after);
    name(digits.split(|it| !it.is_ascii_digit()).next()?).parse().ok()
}

pub(super) fn snapshot(bytes: &[u8], contents: &mut Contents) -> Result<(), String> {
    let mut input = Input::new(bytes);
    let (registers, memory) = (input.take(27, "the registers")?, input.take(0xC000, "the memory")?);
    let stack = usize::from(word(registers, 23));
    let entry = match input.rest.len() {
        0 if (0x4000..0xFFFF).contains(&stack) => word(memory, stack - 0x4000),
        0 => return Err(format!("the stack is at ${stack:04X}, and so holds no program counter")),
        0x1_4004 | 0x1_8004 => {
            contents.facts.push("it is of a 128K machine, whose other pages are not shown".into());
            word(input.rest, 0)
        }
        _ => return Err(format!("no snapshot has {} bytes", bytes.len())),
    };
    contents.append(0x4000, memory);
    contents.entry = Some(entry.into());
    contents.facts.push(format!("SP is ${stack:04X}, and the interrupt mode {}", registers[25]));
    Ok(())
}
