//! `romsmith build`, and manifests right and wrong.

use crate::folder::Folder;

#[test]
fn each_mistake_is_shown_at_its_key_or_value() {
    let folder = Folder::with(&[("asm/main.asm", " nop"), ("asm/sub/MAIN.asm", " nop")]);
    for (manifest, place, text) in [
        ("ouputs = []", "2:1", "did you mean `outputs`"),
        ("load_name = 'A'", "2:1", "did you mean `load-name`"),
        ("ORG = 1", "2:1", "did you mean `org`"),
        ("[images.a]", "2:2", "did you mean `image`"),
        ("[image]\norg = 1", "3:7", "[image.NAME]"),
        ("[[image]]", "2:1", "[image.NAME]"),
        ("[image.a]", "2:8", "no sources"),
        ("[image.a]\nsorces = []", "3:1", "did you mean `sources`"),
        ("[image.'../a']\nsources = 'asm/main.asm'", "2:8", "name of an image"),
        ("[image.a]\ncpu = 'z81'\nsources = 'asm/main.asm'", "3:7", "z80"),
        ("outputs = ['bin', 'mtz']", "2:19", "did you mean `mzt`"),
        ("syntax = 'nativ'", "2:10", "native"),
        ("org = -1", "2:7", "an address"),
        ("org = 1.5", "2:7", "an integer"),
        ("org = 0x8000_0000_0000_0000", "2:7", "does not fit"),
        ("load-name = 1984-01-24", "2:13", "takes a date"),
        ("org = 1200h", "2:7", "write 0x1200 or \"1200h\""),
        ("org = $1200", "2:7", "write 0x1200"),
        ("fill = 256", "2:8", "fill"),
        ("entry = 'nowhere'", "2:9", "nowhere"),
        ("pad = 'yes'", "2:7", "`true` or `false`"),
        ("pad = true", "2:7", "needs a `size`"),
        ("size = 0", "2:8", "above 0"),
        ("size = '1000M'\npad = true", "2:8", "max-size"),
        ("charset = 'utf-16'", "2:11", "not written"),
        ("defines = { A = [] }", "2:17", "an integer"),
        ("defines = { N1 = '12g' }", "2:18", "no number"),
        ("deny = ['precedense']", "2:9", "did you mean `precedence`"),
        ("sources = ['asm/mian.asm']", "2:12", "did you mean `asm/main.asm`"),
        ("sources = ['asm/*.z80']", "2:12", "no file matches"),
        ("sources = ['asm/[a']", "2:12", "glob"),
        ("sources = [\"asm\\tape.asm\"]", "2:12", "separate folders with"),
        ("sources = [\"asm\\main.asm\"]", "2:17", "separate folders with"),
        ("sources = [“asm”]", "2:12", "U+201C"),
        ("org\u{a0}= 1", "2:4", "U+00A0"),
        ("sources = 'asm'\neach = true", "3:8", "two images are named"),
        ("include = ['lib']", "2:12", "include folder"),
        ("uses = ['mian']", "2:9", "did you mean `main`"),
        (
            "sources = 'asm'\n[image.a]\nuses = 'b'\n[image.b]\nuses = 'a'",
            "4:8",
            "`a` -> `b` -> `a`",
        ),
    ] {
        folder.write("asm.toml", format!("cpu = 'z80'\n{manifest}"));
        folder.ends("build", 1, &[&format!("asm.toml:{place}"), text]);
    }
    assert_eq!(folder.list("target/asm").iter().find(|name| name.ends_with(".bin")), None);
}

#[test]
fn one_run_shows_every_mistake() {
    let folder = Folder::with(&[("asm.toml", "cpuu = 'z80'\norg = 'x'\n[image.a]\nfill = true")]);
    folder.ends("build", 1, &["asm.toml:1:1", "asm.toml:2:7", "asm.toml:4:8"]);
}

#[test]
fn a_manifest_may_be_saved_in_any_way() {
    let clean =
        "# 日本語\ncpu = 6502\nsources = 'ソース\\main.asm'\norg = '$1200'\noutputs = ['BIN']\n";
    let utf_16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(bytes).collect()
    };
    let variants: [Vec<u8>; 8] = [
        clean.into(),
        clean.trim_end().into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        format!("\u{feff}{clean}\x1a").into(),
        utf_16(u16::to_le_bytes),
        utf_16(u16::to_be_bytes),
        [b"# \x93\xfa\x96\x7b\n", clean.as_bytes()].concat(),
    ];
    for manifest in variants {
        let folder = Folder::with(&[("ソース/main.asm", "here: jmp here")]);
        folder.write("asm.toml", manifest).succeeds("build");
        assert_eq!(folder.read("target/asm/main.bin"), [0x4C, 0x00, 0x12]);
    }
    let folder = Folder::with(&[]);
    folder.write("asm.toml", b"defines = { NAME = 'caf\xe9' }").ends(
        "build",
        1,
        &["asm.toml:1:20", "UTF-8"],
    );
}

#[test]
fn a_loader_embeds_a_payload_and_reads_its_symbols() {
    let manifest = "cpu = 'z80'
        [image.loader]\nsources = 'asm/loader.asm'\nuses = ['the-game']
        [image.the-game]\nsources = 'asm/game.asm'\norg = 0x8000\noutputs = ['mzt']";
    let loader = " jp the_game.start\n incbin \"the-game.bin\"\n incbin \"the-game.mzt\", 0, 2";
    let folder = Folder::with(&[("asm.toml", manifest), ("asm/loader.asm", loader)]);
    folder.write("asm/game.asm", " nop\nstart: ret").succeeds("build");
    assert_eq!(folder.read("target/asm/loader.bin"), b"\xC3\x01\x80\x00\xC9\x01T");
}

#[test]
fn a_loader_embeds_a_compressed_payload_with_its_padding() {
    let manifest = "cpu = 'z80'
        [image.loader]\nsources = 'asm/loader.asm'\nuses = ['game']
        [image.game]\nsources = 'asm/game.asm'\nsize = 3\npad = true\nfill = 7\noutputs = ['zx0']";
    let folder =
        Folder::with(&[("asm.toml", manifest), ("asm/loader.asm", " incbin \"game.zx0\"")]);
    folder.write("asm/game.asm", " db 7").succeeds("build");
    // One literal (1), two bytes from the last offset (0 001), and the end mark (1, 01 × 8, 1).
    assert_eq!(folder.read("target/asm/loader.bin"), [0b1000_1101, 7, 0b0101_0101, 0b0101_0110]);
}

#[test]
fn an_image_that_is_too_large_names_its_largest_parts() {
    let source = "code: nop\nfont: ds 20\nmusic: ds 9";
    let folder = Folder::with(&[("asm.toml", "cpu = 'z80'\nsize = 24"), ("asm/main.asm", source)]);
    folder.ends(
        "build",
        1,
        &["6 bytes too large", "main.asm:3:", "asm.toml:2:8", "20 bytes: `FONT`"],
    );
    folder.succeeds("build --size 30");
}

#[test]
fn paths_are_shown_from_the_current_folder() {
    let folder =
        Folder::with(&[("fw/asm.toml", "cpu = 'z80'"), ("fw/asm/main.asm", " include \"a.inc\"")]);
    folder.write("lib/a.inc", " db 1").ends("build fw", 1, &["--> fw/asm/main.asm:1:"]);
    folder.succeeds("build fw/asm.toml -I lib");
    assert_eq!(folder.read("fw/target/asm/main.bin"), [1]);
}

#[test]
fn outputs_do_not_depend_on_the_checkout_or_the_order_of_its_files() {
    let manifest = "cpu = 'z80'\nsources = 'asm'\ndebug = true\nlink = true
        outputs = ['bin', 'mzt', 'elf', 'lst', 'sym', 'map', 'json', 'html']";
    let mut files = [
        ("asm.toml", manifest),
        ("asm/b.S", "b1: db __DATE__, __FILE__"),
        ("asm/a.asm", "a1: ret"),
    ];
    let one = Folder::with(&files);
    files.reverse();
    let other = Folder::with(&files);
    one.succeeds("build");
    assert!(one.command("build").arg(other.path("asm.toml")).output().unwrap().status.success());
    assert_eq!(one.list("target/asm").len(), 9);
    for name in one.list("target/asm").iter().map(|name| format!("target/asm/{name}")) {
        assert!(one.read(&name) == other.read(&name), "{name} differs");
    }
    assert!(one.read("target/asm/main.bin").starts_with(b"\xC9Jan  1 1970"));
}
