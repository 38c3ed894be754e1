//! The same nested macros in each syntax that has any. The native one is the measure of the others.

use anyhow::Result;

use super::job::{Job, Proof, Runner};
use super::programs::lines;

/// `store` loads a value and stores it. `clear` calls that for a value above 127, and else clears A.
struct Macros {
    syntax: &'static str,
    cpu: &'static str,
    definitions: &'static str,
    repeat: [&'static str; 2],
    /// The opcodes that load, store and clear A.
    opcodes: [u8; 3],
}

const NATIVE: Macros = Macros {
    syntax: "native",
    cpu: "z80",
    definitions: "store macro where,what\n ld a,what\n ld (where),a\n endm
clear macro place,value\n if value > 127\n store place,value\n else\n xor a\n endif\n endm",
    repeat: ["rept", "endr"],
    opcodes: [0x3E, 0x32, 0xAF],
};

const ALL: &[Macros] = &[
    NATIVE,
    Macros { syntax: "pasmo", repeat: ["rept", "endm"], ..NATIVE },
    Macros { syntax: "as", repeat: ["rept", "endm"], ..NATIVE },
    Macros { syntax: "sjasmplus", ..NATIVE },
    Macros {
        syntax: "asm80",
        definitions: " .macro store\n ld a,%%2\n ld (%%1),a\n .endm
 .macro clear\n .if %%2 ?> 127\n store %%1,%%2\n .else\n xor a\n .endif\n .endm",
        repeat: [".rept", ".endm"],
        ..NATIVE
    },
    Macros {
        syntax: "intel",
        cpu: "8080",
        definitions: "store macro where,what\n mvi a,what\n sta where\n endm
clear macro place,value\n if value gt 127\n store place,value\n else\n xra a\n endif\n endm",
        repeat: ["rept", "endm"],
        ..NATIVE
    },
    Macros {
        syntax: "rgbds",
        cpu: "sm83",
        definitions: "macro store\n ld a,\\2\n ld [\\1],a\n endm
macro clear\n if \\2 > 127\n store \\1,\\2\n else\n xor a\n endc\n endm
section \"all\", rom0[0]",
        opcodes: [0x3E, 0xEA, 0xAF],
        ..NATIVE
    },
    Macros {
        syntax: "ca65",
        cpu: "6502",
        definitions: ".macro store where,what\n lda #what\n sta where\n .endmacro
.macro clear place,value\n .if value > 127\n store place,value\n .else\n txa\n .endif\n .endmacro",
        repeat: [".repeat", ".endrepeat"],
        opcodes: [0xA9, 0x8D, 0x8A],
    },
];

/// A block makes 12 calls, and so many blocks nearly fill the 26 KiB that ca65 has by default.
const BLOCKS: usize = 700;

pub fn measure() -> Result<()> {
    let (runner, mut native) = (Runner::new()?, None);
    for macros in ALL {
        let pair = runner.pair((BLOCKS * 12, "calls"), |scratch, calls| {
            let (source, image) = macros.program(calls / 12);
            let trim = if macros.syntax == "rgbds" { "--trim" } else { "" };
            let settings = format!("--cpu {} --syntax {} {trim}", macros.cpu, macros.syntax);
            Job::assemble(scratch, &source, &settings, Proof::Image(image))
        })?;
        let remark = format!("{:.1} times native", pair.against(*native.get_or_insert(pair)));
        pair.print(&format!("Macros in the syntax {}", macros.syntax), &remark);
    }
    Ok(())
}

impl Macros {
    fn program(&self, blocks: usize) -> (String, Vec<u8>) {
        let ([repeat, end], [load, store, clear]) = (self.repeat, self.opcodes);
        // No two calls of the source are alike.
        let arguments = |call: usize| (0xC000 + call as u16, (call * 37) as u8);
        let source = lines(blocks, |block| {
            let calls = lines(3, |call| {
                let (place, value) = arguments(block * 3 + call);
                format!("\tclear {place},{value}")
            });
            format!("block{block}:\n\t{repeat} 4\n{calls}\t{end}")
        });
        let calls = (0..blocks).flat_map(|block| (0..12).map(move |call| block * 3 + call % 3));
        let image = calls.map(arguments).flat_map(|(place, value)| match value {
            ..=127 => vec![clear],
            _ => [&[load, value, store][..], &place.to_le_bytes()].concat(),
        });
        (format!("{}\n{source}", self.definitions), image.collect())
    }
}
