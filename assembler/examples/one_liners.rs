//! Assembles one instruction after another, as an emulator's tests would. The argument is how many.

use std::error::Error;

use romsmith::{Options, assemble_text};

fn main() -> Result<(), Box<dyn Error>> {
    let count: u16 = std::env::args().nth(1).map_or(Ok(100), |text| text.parse())?;
    let options = Options::for_cpu("z80");
    for value in 0..count {
        let outcome = assemble_text(&format!("ld hl,{value}"), &options);
        let assembly = outcome.into_result()?;
        let [low, high] = value.to_le_bytes();
        assert_eq!(assembly.raw(), [0x21, low, high]);
    }
    println!("{count} instructions are right");
    Ok(())
}
