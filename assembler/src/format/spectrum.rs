//! The ZX Spectrum's memory as BASIC leaves it, and the tapes and snapshots that start a program.

use super::{block, put_words, tap};
use crate::diagnostic::Diagnostic;
use crate::image::Assembly;

/// The system variables that are not zero after a program has been loaded, as words.
#[rustfmt::skip]
const SYSTEM_VARIABLES: &[(usize, &[u16])] = &[
    (0x5C00, &[0xFF, 0, 0xFF]),                              // KSTATE
    (0x5C09, &[0x0114]),                                     // REPDEL, REPPER
    (0x5C10, &[1, 6, 0x0B, 1, 1, 6, 0x10]),                  // STRMS
    (0x5C36, &[0x3C00, 0x40, 0xCCFF, 1]),                    // CHARS to TV_FLAG
    (0x5C48, &[0x38]),                                       // BORDCR
    (0x5C4B, &[0x5CCB, 0, 0x5CB6, 0x5CB6, 0x5CCB, 0]),       // VARS to NXTLIN
    (0x5C57, &[0x5CCA, 0x5CCC, 0x5CCC, 0x5CCC, 0]),          // DATADD to X_PTR
    (0x5C61, &[0x5CCE, 0x5CCE, 0x5CCE]),                     // WORKSP to STKEND
    (0x5C68, &[0x5C92, 0x0210]),                             // MEM, FLAGS2, DF_SZ
    (0x5C7B, &[0xFF58, 0, 0x5B21]),                          // UDG, COORDS, P_POSN
    (0x5C82, &[0x1721, 0x4000, 0x50E0, 0x1821, 0x1721, 0x3801, 0x3800]), // ECHO_E to ATTR_T
    (0x5CB4, &[0xFFFF]),                                     // P_RAMT
    (0x5CB6, &[0x09F4, 0x10A8, 0x4B]), (0x5CBB, &[0x09F4, 0x15C4, 0x53]), // the channels K and S,
    (0x5CC0, &[0x0F81, 0x15C4, 0x52]), (0x5CC5, &[0x09F4, 0x15C4, 0x50]), // R and P
    (0x5CCA, &[0x8080, 0x800D]),                             // an empty program and edit line
];

/// The user-defined graphics, which start as the letters A to U. The top row is the highest byte.
#[rustfmt::skip]
const GRAPHICS: [u64; 21] = [
    0x003C42427E424200, 0x007C427C42427C00, 0x003C424040423C00, 0x0078444242447800,
    0x007E407C40407E00, 0x007E407C40404000, 0x003C42404E423C00, 0x0042427E42424200,
    0x003E080808083E00, 0x0002020242423C00, 0x0044487048444200, 0x0040404040407E00,
    0x0042665A42424200, 0x004262524A464200, 0x003C424242423C00, 0x007C42427C404000,
    0x003C4242524A3C00, 0x007C42427C444200, 0x003C403C02423C00, 0x00FE101010101000,
    0x0042424242423C00,
];

/// What lies at `RAMTOP`: the return to BASIC's main loop, and the end mark of the `GO SUB` stack.
pub(crate) const STACK: [u8; 4] = [0x03, 0x13, 0x00, 0x3E];

/// Below this address lie the screen, the system variables, a loader and its stack.
const ABOVE_BASIC: u16 = 24000;

/// Gives `put` each address and the bytes that lie there after `CLEAR ram_top`.
pub(crate) fn initialise(ram_top: u16, put: &mut dyn FnMut(usize, &[u8])) {
    put(0x5800, &[0x38; 768]);
    put(0xFF58, GRAPHICS.map(u64::to_be_bytes).as_flattened());
    for (start, words) in SYSTEM_VARIABLES {
        put(*start, &words.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>());
    }
    let stack = ram_top as usize + 1 - STACK.len();
    put(0x5CB2, &ram_top.to_le_bytes());
    put(0x5C3D, &(stack as u16).to_le_bytes());
    put(stack, &STACK);
}

/// The start of a snapshot.
pub(crate) fn registers(start: u16, stack: u16) -> Vec<u8> {
    // The registers as `USR` leaves them: I, the other set, HL, DE, BC, IY, IX, AF, SP, IM, border.
    let mut file = vec![0; 27];
    put_words(&mut file, &[(1, 0x2758), (3, 0x369B), (7, 0x44), (9, 0x2D2B), (11, 0x5CDC)]);
    put_words(&mut file, &[(13, start), (15, 0x5C3A), (17, 0xFF3C), (21, 0x54)]);
    put_words(&mut file, &[(23, stack)]);
    (file[0], file[25], file[26]) = (0x3F, 1, 7);
    file
}

/// The address that BASIC must stay at or below, if it has room under the program and its variables.
fn ram_top(assembly: &Assembly, load: u16) -> Option<u16> {
    let variables =
        assembly.reserved.iter().map(|it| it.run).filter(|&it| it >= ABOVE_BASIC.into());
    (load >= ABOVE_BASIC).then(|| variables.fold(load.into(), u64::min) as u16 - 1)
}

/// The `tap` output: a BASIC loader, then the code.
pub(crate) fn tape(assembly: &Assembly, name: &str) -> Result<Vec<u8>, Diagnostic> {
    let ((load, image), entry) = (block(assembly, "tap")?, super::entry(assembly, "tap")?);
    let top = ram_top(assembly, load).ok_or_else(|| {
        Diagnostic::error(format!("the image starts at ${load:04X}, and would load over BASIC"))
            .help(format!("a tape's loader needs the memory below ${ABOVE_BASIC:04X}"))
    })?;
    let [top, entry] = [top, entry].map(|it| format!("\"{it}\""));
    // CLEAR VAL "top": LOAD ""CODE: RANDOMIZE USR VAL "entry"
    let line =
        [b"\xFD\xB0", top.as_bytes(), b":\xEF\"\"\xAF:\xF9\xC0\xB0", entry.as_bytes(), b"\r"]
            .concat();
    let loader = [&[0, 10, line.len() as u8, 0], &line[..]].concat();
    let file = |kind, words, data| {
        tap::file(kind, name.as_bytes(), words, data).map_err(Diagnostic::error)
    };
    Ok([file(0, [10, loader.len() as u16], &loader)?, file(3, [load, 0x8000], &image)?].concat())
}

/// The `sna` output: a 48K machine that is about to call the entry, as the tape's loader does.
pub(crate) fn snapshot(assembly: &Assembly) -> Result<Vec<u8>, Diagnostic> {
    const RAM: usize = 0x4000;
    const INTERRUPTS_ON: (usize, u8) = (19, 4);
    let ((load, _), entry) = (block(assembly, "sna")?, super::entry(assembly, "sna")?);
    if usize::from(load) < RAM {
        let message =
            format!("the image starts at ${load:04X}, and `sna` holds the RAM from $4000 on");
        return Err(Diagnostic::error(message));
    }
    let top = ram_top(assembly, load).unwrap_or(ABOVE_BASIC - 1);
    let (mut memory, stack) = (vec![0; 0x1_0000], top - STACK.len() as u16 - 1);
    initialise(top, &mut |at, bytes| memory[at..at + bytes.len()].copy_from_slice(bytes));
    // A snapshot has no field for the program counter: that is popped from the stack.
    put_words(&mut memory, &[(stack.into(), entry)]);
    for segment in &assembly.segments {
        if segment.load <= top.into() && segment.load + segment.size > stack.into() {
            let message =
                format!("the image covers ${stack:04X}-${top:04X}, where `sna` has its stack");
            return Err(Diagnostic::error(message));
        }
        memory[segment.load as usize..][..segment.bytes.len()].copy_from_slice(&segment.bytes);
    }
    let mut file = registers(entry, stack);
    file[INTERRUPTS_ON.0] = INTERRUPTS_ON.1;
    file.extend_from_slice(&memory[RAM..]);
    Ok(file)
}

/// A file with the header of the +3's disk system.
pub(crate) fn plus3dos(kind: u8, [second, third]: [u16; 2], data: &[u8]) -> Vec<u8> {
    let mut header = [0; 128];
    header[..10].copy_from_slice(b"PLUS3DOS\x1A\x01");
    header[11..15].copy_from_slice(&(128 + data.len() as u32).to_le_bytes());
    header[15] = kind;
    put_words(&mut header, &[(16, data.len() as u16), (18, second), (20, third)]);
    header[127] = header.iter().fold(0, |sum: u8, &it| sum.wrapping_add(it));
    [&header, data].concat()
}
