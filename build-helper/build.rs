//! Records the system that this crate runs on, for `cc` to find that system's preprocessor by.

fn main() {
    let triple = std::env::var("TARGET").expect("Cargo sets TARGET");
    println!("cargo::rustc-env=ROMSMITH_HOST={triple}");
    println!("cargo::rerun-if-changed=build.rs");
}
