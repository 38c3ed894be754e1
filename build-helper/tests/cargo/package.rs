//! A scratch package that has romsmith-build as a build-dependency.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Prints the image `main` in hex.
const MAIN: &str = r#"include!(concat!(env!("OUT_DIR"), "/main.rs"));
fn main() { main::IMAGE.iter().for_each(|byte| print!("{byte:02x}")); }"#;

pub struct Package {
    folder: PathBuf,
    pub environment: Vec<(&'static str, &'static str)>,
}

/// What a run of Cargo printed.
#[derive(Debug)]
pub struct Outcome {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
    pub script_ran: bool,
}

/// All packages share one target folder, so that the dependencies are compiled once.
fn home() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("scratch packages")
}

impl Package {
    pub fn new(name: &str) -> Self {
        let folder = home().with_file_name(format!("scratch {name}"));
        _ = fs::remove_dir_all(&folder);
        Self::at(folder, name)
    }

    /// The one package that has the target folder within it, as most real ones do.
    pub fn holding_target(name: &str) -> Self {
        for entry in fs::read_dir(home()).into_iter().flatten().flatten() {
            if entry.file_name() != "target" {
                _ = fs::remove_dir_all(entry.path()).or_else(|_| fs::remove_file(entry.path()));
            }
        }
        Self::at(home(), name)
    }

    pub fn at(folder: PathBuf, name: &str) -> Self {
        let helper = env!("CARGO_MANIFEST_DIR");
        let package = Self { folder, environment: Vec::new() };
        let manifest = format!(
            "[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2024'\n\
             [features]\nfast-boot = []\n\
             [build-dependencies]\ncc = '1'\nromsmith-build = {{ path = '{helper}' }}\n\
             [profile.dev]\ndebug = false\nincremental = false\n[workspace]\n"
        );
        package.write("Cargo.toml", manifest).write("src/main.rs", MAIN);
        package.write("Cargo.lock", fs::read(Path::new(helper).join("../Cargo.lock")).unwrap());
        package.write("asm.toml", "cpu = 'z80'").script("romsmith_build::build(\"asm.toml\");");
        package
    }

    /// Sets the body of the build script, which also leaves a sign that it ran.
    pub fn script(&self, body: &str) -> &Self {
        let sign = self.sign();
        let sign =
            format!("std::fs::write({sign:?}, std::env::var(\"OUT_DIR\").unwrap()).unwrap();");
        self.write("build.rs", format!("fn main() {{\n{sign}\n{body}\n}}\n"))
    }

    /// Turns on a feature of romsmith-build that is off by default.
    pub fn turn_on(&self, feature: &str) -> &Self {
        let manifest = fs::read_to_string(self.path("Cargo.toml")).unwrap();
        let with = format!("{{ features = ['{feature}'], path");
        self.write("Cargo.toml", manifest.replacen("{ path", &with, 1))
    }

    fn sign(&self) -> PathBuf {
        self.path("out-dir.txt")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// A file in `OUT_DIR`.
    pub fn output(&self, name: &str) -> PathBuf {
        Path::new(&fs::read_to_string(self.sign()).unwrap()).join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn remove(&self, name: &str) -> &Self {
        fs::remove_file(self.path(name)).unwrap();
        self
    }

    pub fn cargo(&self, arguments: &[&str]) -> Outcome {
        let signed = || self.sign().metadata().and_then(|it| it.modified()).ok();
        let before = signed();
        let output = Command::new(env!("CARGO"))
            .args(arguments)
            .current_dir(&self.folder)
            .env("CARGO_TARGET_DIR", home().join("target"))
            .env("CARGO_NET_OFFLINE", "true")
            .env("CARGO_TERM_COLOR", "never")
            .envs(self.environment.iter().copied())
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into());
        Outcome {
            succeeded: output.status.success(),
            stdout,
            stderr,
            script_ran: signed() != before,
        }
    }

    /// Checks what the program prints, and that a further build has nothing to do.
    #[track_caller]
    pub fn prints(&self, expected: &str) -> &Self {
        let outcome = self.cargo(&["run"]);
        assert!(outcome.succeeded && !outcome.stderr.contains("warning"), "{}", outcome.stderr);
        assert_eq!(outcome.stdout, expected);
        self.is_idle()
    }

    #[track_caller]
    pub fn is_idle(&self) -> &Self {
        let outcome = self.cargo(&["build", "-v"]);
        assert!(outcome.succeeded && !outcome.script_ran, "{}", outcome.stderr);
        self
    }

    /// Checks that the build fails with these texts and without a panic.
    #[track_caller]
    pub fn fails(&self, texts: &[&str]) -> Outcome {
        let outcome = self.cargo(&["build"]);
        assert!(!outcome.succeeded && !outcome.stderr.contains("panicked"), "{}", outcome.stderr);
        for text in texts {
            assert!(outcome.stderr.contains(text), "no `{text}` in:\n{}", outcome.stderr);
        }
        outcome
    }
}
