//! Runs the tests in `asm.toml`.

romsmith_test::main!("asm.toml");
