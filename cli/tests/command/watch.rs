//! `romsmith build --watch`.

use std::process::{Child, Stdio};
use std::time::Duration;
use std::{fs, thread};

use crate::folder::Folder;

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[test]
fn it_follows_edits_new_files_and_cures() {
    let manifest = "cpu = 'z80'\nsources = 'asm/*.asm'\ninclude = 'lib'";
    let folder = Folder::with(&[
        ("asm.toml", manifest),
        ("asm/a.asm", " include \"a.inc\""),
        ("lib/a.inc", " db 1"),
    ]);
    let mut command = folder.command("build --watch");
    let log = fs::File::create(folder.path("log")).unwrap();
    let _running = Running(command.stdout(Stdio::null()).stderr(log).spawn().unwrap());
    let wait_for = |name: &str, is_right: &dyn Fn(&[u8]) -> bool| {
        let came = (0..3000).any(|_| {
            thread::sleep(Duration::from_millis(20));
            fs::read(folder.path(name)).is_ok_and(|bytes| is_right(&bytes))
        });
        assert!(came, "{name} is stale");
    };
    let becomes = |image: &[u8]| wait_for("target/asm/main.bin", &|bytes| bytes == image);
    becomes(&[1]);
    for (name, text, image) in [
        ("lib/a.inc", " db 1+1", &[2][..]),
        ("asm/a.inc", " db 3", &[3]),
        ("asm/b.asm", " db 4", &[3, 4]),
    ] {
        folder.write(name, text);
        becomes(image);
    }
    folder.write("asm/b.asm", " include \"later.inc\"");
    wait_for("log", &|bytes| String::from_utf8_lossy(bytes).contains("later.inc"));
    folder.write("lib/later.inc", " db 5");
    becomes(&[3, 5]);
}
