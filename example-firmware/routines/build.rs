//! Tells romsmith where this assembly library is, and those that it depends on.

use std::env;

fn main() {
    let folder = env::var("CARGO_MANIFEST_DIR").expect("Cargo sets this");
    let mut all = format!("{}\t{folder}/asm", env!("CARGO_PKG_NAME"));
    for (key, theirs) in env::vars_os() {
        let key = key.to_string_lossy();
        if key.starts_with("DEP_") && key.ends_with("_ROMSMITH_LIBRARY") {
            all = format!("{all}\t{}", theirs.to_string_lossy());
        }
    }
    println!("cargo::metadata=ROMSMITH_LIBRARY={all}");
    println!("cargo::rustc-env=ROMSMITH_LIBRARY={all}");
    // With the whole path, the script also runs again when the crate is moved.
    println!("cargo::rerun-if-changed={folder}/build.rs");
}
