//! The builder, and the three ways to run it.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process;

use romsmith::cpu::{Cpu, Plugin};
use romsmith::diagnostic::{self, Diagnostic, MessageFormat};
use romsmith::output::Output;
use romsmith::source::Files;

use crate::cargo::{self, Cargo};
use crate::disk::Target;
use crate::inputs::{Project, plain};
use crate::run::run;
use crate::settings::{Given, Layer, Layers, Place, Setting};
use crate::{Error, Image, Inputs, Report};

/// A build: a manifest, settings given here, or both.
///
/// There is a method for each key of the manifest, and its value beats the manifest's. As there,
/// settings count for every image until [`image`](Self::image) opens the section of one. Paths in
/// settings start at the manifest's folder, or else at the current one.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let images = romsmith_build::Build::new()
///     .cpu("z80")
///     .out_dir(&folder)
///     .file("tiles.bin", [0x18, 0x3C])
///     .image("demo")
///     .org(0x1200)
///     .source_text("demo.asm", "start: jr start\n incbin \"tiles.bin\"")
///     .try_build()?;
/// assert_eq!(images[0].assembly.raw(), [0x18, 0xFE, 0x18, 0x3C]);
/// assert!(folder.path().join("demo.bin").exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Build {
    pub(crate) manifest: Option<PathBuf>,
    pub(crate) out_dir: Option<PathBuf>,
    pub(crate) layers: Layers,
    /// The image of `layers` that settings go to.
    section: Option<usize>,
    pub(crate) supplied: Vec<(PathBuf, Vec<u8>)>,
    /// What the caller has read through [`read`](Self::read).
    pub(crate) read: Inputs,
    pub(crate) editor: Option<std::sync::Arc<dyn crate::Editor>>,
    pub(crate) files_named: Vec<(Output, Target)>,
    pub(crate) plugins: Vec<Plugin>,
    pub(crate) features: Vec<String>,
    pub(crate) mistakes: Vec<Diagnostic>,
    pub(crate) is_for_tests: bool,
    pub(crate) script: Option<String>,
}

impl Build {
    /// A build with no settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes settings and images from a manifest.
    pub fn manifest(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.manifest = Some(path.as_ref().into());
        self
    }

    /// The folder for outputs. By default it is `OUT_DIR` in a build script, and elsewhere
    /// `target/asm` beside the manifest.
    pub fn out_dir(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.out_dir = Some(folder.as_ref().into());
        self
    }

    /// Lets the settings that follow count for this image alone, as `[image.NAME]` does.
    pub fn image(&mut self, name: impl Into<String>) -> &mut Self {
        let (name, images) = (name.into(), &mut self.layers.images);
        self.section = Some(images.iter().position(|image| image.0 == name).unwrap_or_else(|| {
            images.push((name, Place::default(), Layer::default()));
            images.len() - 1
        }));
        self
    }

    /// Supplies a file that is on no disk, for `INCLUDE`, `INCBIN` and `sources` to name. If it
    /// is made from an asset, get that with [`read`](Self::read).
    pub fn file(&mut self, name: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> &mut Self {
        self.supplied.push((name.as_ref().into(), bytes.into()));
        self
    }

    /// Reads a file as [`std::fs::read`] does, and makes it an input of every image: Cargo and the
    /// depfile watch it, or the place where it is missing, and no output may replace it.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let font = folder.path().join("font.raw");
    /// # std::fs::write(&font, [0x0F])?;
    /// let mut build = romsmith_build::Build::new();
    /// let inverse: Vec<u8> = build.read(&font)?.iter().map(|row| !row).collect();
    /// build.file("inverse.bin", inverse).source_text("rom.asm", " incbin \"inverse.bin\"");
    /// let report = build.cpu("z80").out_dir(&folder).run();
    /// assert_eq!(report.images[0].assembly.raw(), [0xF0]);
    /// assert!(report.inputs.files().eq([&font]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read(&mut self, path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
        let (path, mut disk) = (path.as_ref(), Project::default());
        let bytes = disk.read(&plain(path), u64::MAX);
        self.read.merge(&disk.inputs);
        bytes.map_err(|why| {
            io::Error::new(why.kind(), format!("cannot read `{}`: {why}", path.display()))
        })
    }

    /// Adds a source that is on no disk. Messages call it `name`.
    pub fn source_text(&mut self, name: impl AsRef<Path>, text: impl AsRef<str>) -> &mut Self {
        // The byte order mark keeps the `encoding` setting from applying to it.
        self.file(&name, format!("\u{feff}{}", text.as_ref())).source(name)
    }

    /// Writes the build's only image to a file of your own naming, or with `-` to standard output.
    /// The default for [`outputs`](Self::outputs) is then none, and for the output folder that of
    /// the first such file.
    pub fn output_file(&mut self, path: impl AsRef<Path>, format: Output) -> &mut Self {
        let path = path.as_ref();
        let is_stdout = path.as_os_str() == "-";
        let target = if is_stdout { Target::Stdout } else { Target::Named(path.into()) };
        self.files_named.push((format, target));
        self
    }

    /// Registers a CPU written in Rust, which `cpu` and the `CPU` directive can then name.
    pub fn plugin<C: Cpu + 'static>(
        &mut self,
        make: impl Fn() -> C + Send + Sync + 'static,
    ) -> &mut Self {
        self.plugins.push(Plugin::new(make));
        self
    }

    /// Defines the constants that these Cargo features, and those that they enable, define in a
    /// build script. As for Cargo's `--features`, commas or blanks separate the names.
    pub fn features(&mut self, names: impl AsRef<str>) -> &mut Self {
        let names = names.as_ref().split([',', ' ']).filter(|name| !name.is_empty());
        self.features.extend(names.map(Into::into));
        self
    }

    /// Gives any of the [`SETTINGS`](crate::SETTINGS) a value as a command line would, or adds an
    /// item to a list. A mistake is reported when the build runs.
    pub fn set(&mut self, key: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.give(key, &|setting| setting.read(value.as_ref()))
    }

    pub(crate) fn give(&mut self, key: &str, value: &dyn Fn(&Setting) -> Given) -> &mut Self {
        let layer = match self.section {
            Some(index) => &mut self.layers.images[index].2,
            None => &mut self.layers.top,
        };
        match Setting::find(key, &Place::default()) {
            Ok(setting) => layer.add(setting, value(setting)),
            Err(error) => self.mistakes.extend(error),
        }
        self
    }

    /// Builds, shows every message, and on an error ends the process.
    ///
    /// In a build script the messages go to Cargo, which then fails the build. Elsewhere they go to
    /// standard error and the exit status is 1; on success, a line for each image is printed.
    pub fn build(&self) -> Vec<Image> {
        let cargo = Cargo::detect(self.out_dir.is_some());
        match (self.announce(cargo.as_ref()), cargo) {
            (Ok(images), Some(_)) => images,
            (Ok(images), None) => {
                images.iter().for_each(|image| _ = writeln!(io::stdout(), "{image}"));
                images
            }
            (Err(error), Some(_)) => {
                let told = io::stdout().write_all(cargo::messages("error", &error).as_bytes());
                // After any other status Cargo would repeat all that the script has printed.
                process::exit(told.is_err().into())
            }
            (Err(error), None) => {
                _ = writeln!(io::stderr(), "{error}");
                process::exit(1)
            }
        }
    }

    /// Builds, shows warnings, and leaves errors to the caller. In a build script it tells Cargo
    /// what to watch in either case.
    pub fn try_build(&self) -> Result<Vec<Image>, Error> {
        self.announce(Cargo::detect(self.out_dir.is_some()).as_ref())
    }

    /// Builds without a word and without regard to Cargo, for a tool that presents the report
    /// itself. Its assemblies record only what the outputs need.
    pub fn run(&self) -> Report {
        run(self, None, false)
    }

    /// As [`run`](Self::run), for `romsmith-test`: it records every line, and writes no output.
    /// `script` is the variable `ROMSMITH_BUILD` that a build script has set for its package, whose
    /// features and libraries then count.
    pub fn run_for_tests(&self, script: Option<&str>) -> Report {
        Self { is_for_tests: true, script: script.map(Into::into), ..self.clone() }.run()
    }

    fn announce(&self, cargo: Option<&Cargo>) -> Result<Vec<Image>, Error> {
        let mut report = run(self, cargo, true);
        if let Some(cargo) = cargo {
            let directives = cargo.directives(&mut report, self.out_dir.as_deref());
            io::stdout().write_all(directives.as_bytes()).map_err(|why| {
                Diagnostic::error(format!("cannot tell Cargo what to watch: {why}"))
            })?;
        } else {
            let others: Vec<_> =
                report.diagnostics.iter().filter(|it| !it.is_error()).cloned().collect();
            _ = write!(
                io::stderr(),
                "{}",
                diagnostic::render(&others, MessageFormat::Human, false)
            );
        }
        report.into_result()
    }
}
