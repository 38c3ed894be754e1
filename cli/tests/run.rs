//! `romsmith run`, as a process.

use std::fs;
use std::io::{Read, Write};
use std::process::{Command, Stdio};

use tempfile::TempDir;

fn folder_with(source: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("main.asm"), source).unwrap();
    folder
}

fn command(folder: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_romsmith"));
    command.args(arguments.split(' ')).current_dir(folder).env("NO_COLOR", "1");
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[track_caller]
fn check(folder: &TempDir, arguments: &str, status: i32, printed: &str, said: &str) {
    let output = command(folder, arguments).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(status), printed.as_bytes()));
    assert!(stderr.contains(said) && stderr.is_empty() == said.is_empty(), "{stderr}");
}

#[test]
fn a_source_and_its_elf_do_the_same() {
    let folder = folder_with("print #0\n\n; the quotient\n  div $12 #0 #1\nprint #1\n");
    check(&folder, "asm -q main.asm --cpu fsh -o main.elf -o main.bin", 0, "", "");
    for file in ["main.asm", "main.elf", "main.bin"] {
        check(&folder, &format!("run {file} -i -4"), 0, "-4\n-3\n", "");
    }
    check(&folder, "run main.asm", 1, "0\n", "main.asm:4:3");
    check(&folder, "run main.elf", 1, "0\n", "instruction 1: division by zero");
}

#[test]
fn each_fault_names_its_line() {
    for (source, option, said) in [
        ("nop\nalone:\nret", "", "main.asm:3:1: error: `ret` with no `call`"),
        ("alone:\njmp $2", "", "main.asm:2:1: error: jump out of range"),
        ("again:\ncall :again", "", "main.asm:2:1: error: stack overflow"),
        ("nop\njmp $0", " --step-limit 3", "main.asm:2:1: error: still running"),
    ] {
        let arguments = format!("run main.asm --message-format short{option}");
        check(&folder_with(source), &arguments, 1, "", said);
    }
}

#[test]
fn nothing_runs_if_a_line_is_wrong() {
    check(&folder_with("print $1\npush $1"), "run main.asm", 1, "", "main.asm:2:1");
}

#[test]
fn a_damaged_elf_is_refused() {
    let folder = folder_with("print 'text'");
    check(&folder, "asm -q main.asm --cpu fsh -o main.elf", 0, "", "");
    let file = fs::read(folder.path().join("main.elf")).unwrap();
    for length in [0, 3, 100, file.len() - 1] {
        fs::write(folder.path().join("main.elf"), &file[..length]).unwrap();
        check(&folder, "run main.elf", 1, "", "`main.elf` is not a valid fsh program");
    }
}

#[test]
fn a_source_may_come_through_a_pipe() {
    for name in ["-", "/dev/stdin"].into_iter().take(if cfg!(unix) { 2 } else { 1 }) {
        let folder = folder_with("");
        let mut child =
            command(&folder, &format!("run {name}")).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(b"print $7").unwrap();
        assert_eq!(child.wait_with_output().unwrap().stdout, b"7\n");
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = folder_with("again: print $1\njmp again");
    let mut child = command(&folder, "run main.asm").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
