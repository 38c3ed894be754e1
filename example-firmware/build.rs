//! Assembles the images, then compiles the C code that reads one of them.

fn main() {
    romsmith_build::build("asm.toml");

    let out_dir = std::env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    cc::Build::new().file("c/upload.c").include(out_dir).include("asm").compile("upload");
    println!("cargo::rerun-if-changed=c/upload.c");
}
