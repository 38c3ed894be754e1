//! The generated module, header and library, as Rust and C see them.

use crate::package::Package;

const AWKWARD: &str = " org $8000
type: nop
self proc
.loop: nop
 endp
self_loop: nop
what?: nop
_x: nop
small equ 200
wide equ 70000
minus equ -129
least equ -$7fffffffffffffff - 1
 org $c000, rel
moved: db 7
 entry self_loop";

#[test]
fn the_module_takes_any_name_and_is_clean_without_std() {
    let package = Package::new("names");
    let names = ["type", "self", "6502 rom", "a-b", "a_b", "ロム", "u16"];
    let tables = names.map(|name| format!("[image.'{name}']\n")).concat();
    package.write("asm.toml", format!("cpu = 'z80'\nsources = ['asm/main.asm']\n{tables}"));
    package.write("asm/main.asm", AWKWARD).remove("src/main.rs");
    let includes =
        names.map(|name| format!("include!(concat!(env!(\"OUT_DIR\"), \"/{name}.rs\"));\n"));
    let checks = "
        /// Each type and value is checked while compiling.
        pub const FOUND: [usize; 5] = [Self_::SIZE, _6502_rom::SIZE, a_b::SIZE, a_b_2::SIZE, __::SIZE];
        const _: () = {
            use r#type::{ENTRY, IMAGE, LOAD, SEGMENTS, symbols};
            assert!(matches!((IMAGE, LOAD, ENTRY), ([0, 0, 0, 0, 0, 7], 0x8000_u16, 0x8002_u16)));
            assert!(matches!((symbols::SELF_LOOP, symbols::SELF_LOOP_2), (0x8002_u16, 0x8001_u16)));
            assert!(matches!((symbols::SMALL, symbols::WIDE), (200_u8, 70_000_u32)));
            assert!(matches!((symbols::MINUS, symbols::LEAST), (-129_i16, i64::MIN)));
            assert!(matches!(SEGMENTS[1], r#type::Segment { load: 0x8005, run: 0xC000, size: 1, offset: 5 }));
        };";
    let head = "//! Firmware.\n#![no_std]\n#![deny(warnings, missing_docs, clippy::pedantic)]\n";
    package.write("src/lib.rs", format!("{head}{}{checks}", includes.concat()));
    let outcome = package.cargo(&["clippy", "--lib"]);
    assert!(outcome.succeeded, "{}", outcome.stderr);
}

#[test]
fn c_reads_a_linked_image_and_follows_its_changes() {
    let package = Package::new("link");
    package.write("asm.toml", "cpu = 'z80'\nlink = true").write("asm/main.asm", AWKWARD).script(
        r#"romsmith_build::build("asm.toml");
        cc::Build::new().file("read.c").include(std::env::var("OUT_DIR").unwrap())
            .warnings_into_errors(true).compile("read");"#,
    );
    let read = "#include \"main.h\"
        _Static_assert(MAIN_SYM_LEAST < MAIN_SYM_MINUS && MAIN_SYM_MINUS == -129, \"signs\");
        int last(void) { return main_image[MAIN_SIZE - 1] + MAIN_ENTRY - MAIN_LOAD; }\n";
    let main =
        "unsafe extern \"C\" { safe fn last() -> i32; }\nfn main() { print!(\"{}\", last()); }";
    package.write("read.c", read).write("src/main.rs", main).prints("9");
    let archived = || package.output("libromsmith_main.a").metadata().unwrap().modified().unwrap();
    let before = archived();
    package.write("asm/main.asm", format!("; a remark\n{AWKWARD}")).prints("9");
    assert_eq!(archived(), before);
    package.write("asm/main.asm", AWKWARD.replace("db 7", "db 8")).prints("10");
}
