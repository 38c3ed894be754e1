//! Programs to time, the same on every run and in a notation that other assemblers share.

use std::fmt::Write;

/// A Z80 ROM with the mix of a real one. 1,200 routines make 29,201 lines.
pub fn z80_rom(routines: usize) -> String {
    let mut state = 1u64;
    let mut random = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let mut text: String = (0..400).map(|n| format!("setting_{n} equ {}\n", random(256))).collect();
    text += "\torg 0\n";
    for routine in 0..routines {
        _ = write!(
            text,
            "\n; what the next routine does, and which registers it keeps\nroutine_{routine}:\n"
        );
        for index in 0..18 {
            if index == 6 {
                _ = writeln!(text, "again_{routine}:");
            }
            text.push('\t');
            for character in FORMS[random(FORMS.len())].chars() {
                _ = match character {
                    'R' => write!(text, "{}", ["a", "b", "c", "d", "e", "h", "l"][random(7)]),
                    'P' => write!(text, "{}", ["bc", "de", "hl"][random(3)]),
                    'B' => write!(text, "{}", random(8)),
                    'N' => write!(text, "{}", random(128)),
                    'S' => write!(text, "setting_{}", random(400)),
                    'L' => write!(text, "routine_{}", random(routines)),
                    _ => write!(text, "{character}"),
                };
            }
            text += if random(5) < 3 { "\t; save the screen pointer\n" } else { "\n" };
        }
        _ = writeln!(text, "\tjr nz,again_{routine}\n\tret");
    }
    text
}

/// Capitals stand for a register, a pair, a bit, a number, a setting and a label.
#[rustfmt::skip]
const FORMS: [&str; 25] = [
    "ld R,R", "ld R,R", "ld R,N", "ld P,L+B", "ld a,(L)", "ld (hl),S", "ld a,(hl)", "ld R,(ix+N)",
    "call L", "call nz,L", "jp c,L", "inc P", "dec R", "push P", "pop P", "ex de,hl", "cp S", "and N",
    "add hl,P", "bit B,R", "xor a", "ret z", "ld de,S*2+N", "defb N,N,S", "defw L",
];
