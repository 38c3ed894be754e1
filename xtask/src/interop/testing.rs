//! Outside the checkout, `cargo test` runs the tests of a new project and those of the manual, and
//! `genhtml` reads their coverage.

use anyhow::{Result, ensure};

use super::Scratch;
use crate::tools;

pub fn check(scratch: &Scratch) -> Result<()> {
    scratch.line("romsmith init . --cpu z80 --cargo")?;
    cargo_test(scratch, "--test firmware -- --list", true, "doubles: test")?;
    cargo_test(scratch, "", true, "test doubles ... ok")?;
    let edit =
        |file, old, new| scratch.write(file, tools::text(&scratch.read(file)?).replace(old, new));
    edit("asm/main.asm", "add a,a", "inc a")?;
    cargo_test(scratch, "", false, "expected `a` to be 42 ($2A), but found 22 ($16)")?;

    // The tests see the image that the build script made, or none.
    edit("asm/main.asm", "inc a", "ifdef FEATURE_RIGHT\n add a,a\n endif")?;
    edit("Cargo.toml", "[workspace]", "[features]\nright = []\n\n[workspace]")?;
    cargo_test(scratch, "--features right", true, "test doubles ... ok")?;
    let script = tools::text(&scratch.read("build.rs")?);
    let settings = r#"Build::new().manifest("asm.toml").define("FEATURE_RIGHT", 1)"#;
    scratch.write("build.rs", format!("fn main() {{ romsmith_build::{settings}.build(); }}"))?;
    cargo_test(scratch, "", false, "is not the image that the build script made")?;
    scratch.write(
        "tests/firmware.rs",
        format!("romsmith_test::main!(build = romsmith_test::{settings});"),
    )?;
    cargo_test(scratch, "", true, "test doubles ... ok")?;
    edit("Cargo.toml", "harness = false", "harness = true")?;
    cargo_test(scratch, "", false, "Cargo.toml lacks these lines")?;
    edit("Cargo.toml", "harness = true", "harness = false")?;

    scratch.write("build.rs", script)?;
    scratch.write("src/main.rs", "fn main() {}")?;
    for block in include_str!("../../../docs/testing.md").split("```").skip(1).step_by(2) {
        let text = block.split_once('\n').map_or("", |it| it.1);
        if let Some(("#" | ";" | "//", name)) =
            text.lines().next().and_then(|it| it.split_once(' '))
        {
            scratch.write(name, text)?;
        }
    }
    cargo_test(scratch, "--test routines", true, "2 passed")?;
    cargo_test(scratch, "--test firmware", false, "2 passed; 1 failed")?;

    // `greet` and `send` have 13 instructions, and `mul8` has 6 lines of them.
    scratch.line("romsmith test --filter greets --coverage lcov.info")?;
    let printed = scratch.line("genhtml lcov.info -o coverage")?;
    ensure!(printed.contains("(13 of 19 lines)"), "genhtml printed:\n{printed}");
    Ok(())
}

fn cargo_test(scratch: &Scratch, arguments: &str, succeeds: bool, wanted: &str) -> Result<()> {
    let mut cargo = scratch.command(env!("CARGO"), &["test"]);
    cargo.args(arguments.split_whitespace()).env("CARGO_TARGET_DIR", scratch.path("target"));
    let output = tools::attempt(cargo.env("CARGO_PROFILE_DEV_DEBUG", "false"))?;
    let printed = tools::text(&output.stdout) + &tools::text(&output.stderr);
    let is_right = output.status.success() == succeeds && printed.contains(wanted);
    ensure!(is_right, "`cargo test {arguments}` should say `{wanted}`:\n{printed}");
    Ok(())
}
