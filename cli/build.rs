//! Links a release build statically on Linux with glibc, where loading shared libraries takes
//! longer than assembling a small ROM.
//!
//! `-C target-feature=+crt-static` does the same, but a package cannot ask for it. So the libraries
//! that rustc names are shadowed by linker scripts that name their archives.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

const LIBRARIES: [&str; 7] = ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    // Whoever chooses a linker or flags, as packagers do, has their own plans.
    let is_plain_release = variable("PROFILE") == "release"
        && variable("TARGET") == variable("HOST")
        && variable("TARGET").ends_with("-linux-gnu")
        && variable("RUSTC_LINKER").is_empty()
        && variable("CARGO_ENCODED_RUSTFLAGS").is_empty();
    let folder = variable("OUT_DIR");
    // At a fixed address, there are no pointers to relocate at each start.
    let arguments = ["-static".into(), "-no-pie".into(), format!("-L{folder}")];
    if is_plain_release && works(&variable("RUSTC"), folder.as_ref(), &arguments).unwrap_or(false) {
        for argument in arguments {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
}

/// Writes the scripts, and tries them on a small program: not every system has the archives.
fn works(rustc: &str, folder: &Path, arguments: &[String]) -> io::Result<bool> {
    for name in LIBRARIES {
        let archive = if name == "gcc_s" { "gcc_eh" } else { name };
        let script = format!("GROUP(-l:lib{archive}.a -l:libc.a -l:libgcc_eh.a -l:libgcc.a)\n");
        fs::write(folder.join(format!("lib{name}.so")), script)?;
    }
    let program =
        "fn main() { std::thread::spawn(|| std::hint::black_box(1f64).sin()).join().unwrap(); }";
    fs::write(folder.join("probe.rs"), program)?;
    let mut compile = Command::new(rustc);
    compile.current_dir(folder).arg("probe.rs");
    compile.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}")));
    Ok(compile.output()?.status.success()
        && Command::new(folder.join("probe")).output()?.status.success())
}
