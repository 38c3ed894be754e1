//! A small program with its expected result.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use romsmith::output::{Output, OutputOptions, render};
use romsmith::source::MemoryFiles;
use romsmith::syntax::parse_number;
use romsmith::{Define, Entry, Options, Product, assemble};
use romsmith_vm::Program;
use serde::Deserialize;

use crate::{bytes, shown};

/// One `[[case]]` of a file in `cases/`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    /// What it shows.
    pub name: String,
    /// Where its expected result comes from.
    pub basis: String,
    /// The `cpu` setting.
    pub cpu: String,
    /// The `syntax` setting.
    pub syntax: Option<String>,
    /// Further settings, as the command takes them.
    pub args: Vec<String>,
    /// The output that `hex` is of; by default `bin`.
    pub format: Option<String>,
    /// The text of `main.asm`.
    pub source: String,
    /// Its bytes, instead.
    pub source_hex: Option<String>,
    /// The texts of other files.
    pub files: BTreeMap<String, String>,
    /// The bytes of other files.
    pub files_hex: BTreeMap<String, String>,
    /// The whole output.
    pub hex: Option<String>,
    /// Instead: the length of the output, and its bytes at some offsets, in hex.
    pub size: Option<usize>,
    /// See `size`.
    pub hex_at: BTreeMap<String, String>,
    /// Instead, the line of `main.asm` that an error must name.
    pub error_line: Option<usize>,
    /// Instead, what the program prints when the virtual machine runs it.
    pub stdout: Option<String>,
    /// Texts that the diagnostics must hold. An error needs one, or any error would pass.
    pub messages: Vec<String>,
    /// The number of diagnostics, if it matters.
    pub message_count: Option<usize>,
    /// Whether it is a row of an opcode table, which says only that an instruction is refused.
    #[serde(skip)]
    pub is_opcode_row: bool,
}

/// The cases in a TOML file.
pub fn cases_in(path: &Path) -> Vec<Case> {
    let mut file: BTreeMap<String, Vec<Case>> =
        toml::from_str(&std::fs::read_to_string(path).unwrap())
            .unwrap_or_else(|why| panic!("{}: {why}", path.display()));
    file.remove("case").unwrap()
}

/// `NAME` or `NAME=VALUE`.
fn define(text: &str) -> (String, Define) {
    let Some((name, value)) = text.split_once('=') else { return (text.into(), Define::Bare) };
    let written = parse_number(value).map(|it| Define::Written(it, value.into()));
    (name.into(), written.unwrap_or(Define::Text(value.into())))
}

impl Case {
    /// Its settings.
    pub fn options(&self) -> (Options, OutputOptions) {
        let mut options = Options::for_cpu(&self.cpu);
        options.cpu.take_if(|it| it.is_empty());
        let mut output = OutputOptions::for_stem("out");
        options.syntax = self.syntax.as_ref().map(|name| name.parse().unwrap());
        let number = |text: &str| parse_number(text).unwrap();
        let mut args = self.args.iter().map(String::as_str);
        while let Some(flag) = args.next() {
            let mut value = || args.next().unwrap();
            match flag {
                "--auto-proc" => options.auto_proc = true,
                "--charset" => options.charset = Some(value().parse().unwrap()),
                "--encoding" => options.encoding = Some(value().parse().unwrap()),
                "--entry" => options.entry = Some(Entry::Address(number(value()) as u64)),
                "--fill" => options.fill = Some(number(value()) as u32),
                "--org" => (options.org, options.has_org) = (number(value()) as u64, true),
                "--machine" => options.machine = Some(value().into()),
                "--header" => {
                    let (name, value) = value().split_once('=').unwrap();
                    options.header.push((name.into(), value.into()));
                }
                "--deny" => options.warnings.deny.push(value().into()),
                "--allow" => options.warnings.allow.push(value().into()),
                "--load-name" => output.load_name = Some(value().into()),
                "--fixed-point" => options.linking.fixed_point = Some(number(value()) as u8),
                "--space-fill" => options.linking.space_fill = Some(number(value()) as u8),
                "--export-all" => options.linking.export_all = true,
                "--tiny-rom" => options.linking.tiny_rom = true,
                "--trim" => options.linking.trim = true,
                "--one-wram-bank" => options.linking.one_wram_bank = true,
                "--dmg" => options.linking.dmg = true,
                "--prelude" => options.linking.prelude.push(value().into()),
                "--link-script" => options.linking.script = Some(value().into()),
                "-I" => options.include.push(value().into()),
                "-D" => options.defines.push(define(value())),
                "--target" => options.linking.target = Some(value().into()),
                "--syntax-features" => options.linking.features.push(value().into()),
                "--binary-include" => options.linking.binary_include.push(value().into()),
                "--link-defines" => {
                    let (name, value) = value().split_once('=').unwrap();
                    options.linking.defines.push((name.into(), number(value)));
                }
                "--units" => {
                    let (path, setting) = value().split_once(':').unwrap();
                    let unit = options.linking.units.entry(path.into()).or_default();
                    unit.defines.extend(setting.strip_prefix("defines.").map(define));
                    unit.cpu = setting.strip_prefix("cpu=").map(Into::into).or(unit.cpu.take());
                }
                // It is applied to the finished image.
                "--pad" => {}
                // The input of the virtual machine, which is no setting.
                "-i" => _ = value(),
                _ if self.sources().contains(&flag.into()) => {}
                _ => panic!("{}: the tests do not know the argument {flag}", self.name),
            }
        }
        (options, output)
    }

    /// `main.asm`, and the units that the arguments start with.
    pub fn sources(&self) -> Vec<PathBuf> {
        let others = self.args.iter().take_while(|it| !it.starts_with('-')).map(PathBuf::from);
        std::iter::once("main.asm".into()).chain(others).collect()
    }

    /// Its files, `main.asm` among them.
    pub fn files(&self) -> MemoryFiles {
        let mut files = MemoryFiles::default();
        files.insert(
            "main.asm",
            self.source_hex.as_deref().map_or(self.source.clone().into(), bytes),
        );
        self.files.iter().for_each(|(path, text)| _ = files.insert(path, text.clone()));
        self.files_hex.iter().for_each(|(path, hex)| _ = files.insert(path, bytes(hex)));
        files
    }

    fn check_run(&self, elf: &[u8]) -> Result<(), String> {
        let input = self.args.iter().skip_while(|it| *it != "-i").nth(1);
        let input = input.map_or(0, |it| it.parse().unwrap());
        let options = romsmith_vm::Options { input, step_limit: Some(1 << 24), unbuffered: false };
        let (program, mut printed) = (Program::from_elf(elf).unwrap(), Vec::new());
        program.run(options, &mut printed).map_err(|why| why.to_string())?;
        let printed = String::from_utf8(printed).unwrap();
        if self.stdout.as_ref() == Some(&printed) {
            Ok(())
        } else {
            Err(format!("printed {printed:?}"))
        }
    }

    /// Says how it fails, if it does.
    pub fn check(&self) -> Result<(), String> {
        if self.error_line.is_some() && self.messages.is_empty() && !self.is_opcode_row {
            return Err("a case with `error_line` needs `messages` too".into());
        }
        let (mut options, output_options) = self.options();
        let output: Output = self.format.as_deref().unwrap_or("bin").parse().unwrap();
        options.detail = output.detail(&output_options);
        let mut outcome = assemble(&self.sources(), &options, &mut self.files());
        let mut written = None;
        if let Product::Complete(assembly) = &mut outcome.product {
            if self.args.iter().any(|it| it == "--pad") {
                assembly
                    .pad(assembly.length_in_whole_banks().unwrap() - assembly.raw().len() as u64);
            }
            match render(output, assembly, &output_options) {
                Ok(rendered) => {
                    outcome.diagnostics.extend(rendered.warnings);
                    written = Some(rendered.bytes);
                }
                Err(error) => outcome.diagnostics.push(error),
            }
        }
        let said = shown(&outcome.diagnostics);
        match (self.error_line, &self.hex, written) {
            (Some(line), None, None) if said.contains(&format!("main.asm:{line}:")) => {}
            (None, Some(hex), Some(written)) if written == bytes(hex) => {}
            (None, None, Some(written))
                if self.size == Some(written.len())
                    && self.hex_at.iter().all(|(at, hex)| {
                        written[usize::from_str_radix(at, 16).unwrap()..].starts_with(&bytes(hex))
                    }) => {}
            (None, None, Some(written)) if self.stdout.is_some() => self.check_run(&written)?,
            (.., Some(written)) => {
                return Err(format!("wrote {:02x?}\n{said}", &written[..written.len().min(64)]));
            }
            (.., None) => return Err(said),
        }
        if self.message_count.is_some_and(|count| count != outcome.diagnostics.len()) {
            return Err(format!("gave {} messages:\n{said}", outcome.diagnostics.len()));
        }
        match self.messages.iter().find(|text| !said.contains(*text)) {
            Some(text) => Err(format!("never said {text:?}:\n{said}")),
            None => Ok(()),
        }
    }
}
