//! The images and the tests of a manifest.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use romsmith::diagnostic::{Diagnostic, nearest};
use romsmith_build::{Build, Given, Image, Report};

use crate::bench::or_panic;
use crate::cpu::{self, Core};
use crate::program::Program;
use crate::{Bench, Error, Test};

/// The [`Project`] of the manifest at this path, as the package's build script made it. Each use of
/// the macro loads it once, and gives a `&'static Project`.
///
/// If the build script gives settings or files in Rust, write `project!(build = BUILD)` with the
/// same [`Build`].
///
/// ```no_run
/// let mut z80 = romsmith_test::project!("asm.toml").bench("monitor");
/// z80.set("h", 255).set("e", 200).call("mul8").expect("hl", 51000);
/// ```
///
/// # Panics
///
/// If an image has errors, or is not the one that the build script made.
#[macro_export]
macro_rules! project {
    (build = $build:expr) => {{
        static PROJECT: ::std::sync::OnceLock<$crate::Project> = ::std::sync::OnceLock::new();
        PROJECT.get_or_init(|| {
            $crate::Project::as_built(&$build, ::std::option_env!("ROMSMITH_BUILD"))
                .unwrap_or_else(|error| ::std::panic!("\n{error}\n"))
        })
    }};
    ($manifest:expr) => {
        $crate::project!(build = $crate::Build::new().manifest($manifest))
    };
}

/// An image is prepared when the first test asks for it.
type Prepared = OnceLock<Result<Arc<Program>, Diagnostic>>;

/// The images of a build with their symbols and lines, and the tests of its manifest.
#[derive(Debug)]
pub struct Project {
    images: Vec<(Image, Prepared)>,
    /// The name and the table of each test.
    tests: Vec<(Given, Given)>,
    pub(crate) root: PathBuf,
}

impl Project {
    /// Assembles a build, and writes no file.
    pub fn new(build: &Build) -> Result<Self, Error> {
        Self::from_report(build.run_for_tests(None))
    }

    /// Takes what [`Build::run_for_tests`] gave, for a tool that shows its warnings.
    pub fn from_report(mut report: Report) -> Result<Self, Error> {
        let (root, tests) = (report.root.clone(), report.tests.take());
        let images = report.into_result()?.into_iter().map(|it| (it, OnceLock::new())).collect();
        let tests = tests.as_ref().map(|it| it.entries("tables headed `[test.NAME]`"));
        Ok(Self { images, tests: tests.transpose()?.unwrap_or_default().into(), root })
    }

    /// What [`project!`] calls. A build script keeps no lines, so its work is done again.
    #[doc(hidden)]
    pub fn as_built(build: &Build, script: Option<&str>) -> Result<Self, Error> {
        let Some(folder) = script.and_then(|record| record.split('\x1f').next()) else {
            return Self::new(build);
        };
        let project = Self::from_report(build.clone().out_dir(folder).run_for_tests(script))?;
        for (image, _) in &project.images {
            check_is_built(image, folder.as_ref())?;
        }
        Ok(project)
    }

    /// The tests of the manifest, in its order.
    pub fn tests(&self) -> impl Iterator<Item = Test<'_>> {
        self.tests.iter().map(|(name, table)| Test { project: self, name, table })
    }

    /// A bench with the image of this name, on the emulator for its CPU.
    ///
    /// # Panics
    ///
    /// If there is no such image, or no emulator.
    #[track_caller]
    pub fn bench(&self, image: &str) -> Bench {
        or_panic(self.try_bench(Some(image)))
    }

    /// As [`bench`](Self::bench), on an emulator of your own.
    #[track_caller]
    pub fn bench_on(&self, image: &str, core: impl Core + 'static) -> Bench {
        Bench::new(or_panic(self.program(Some(image))), Box::new(core))
    }

    /// Without a name, the only image.
    pub(crate) fn try_bench(&self, image: Option<&str>) -> Result<Bench, Diagnostic> {
        let program = self.program(image)?;
        let core = cpu::built_in(&program.assembly)?;
        Ok(Bench::new(program, core))
    }

    fn program(&self, name: Option<&str>) -> Result<Arc<Program>, Diagnostic> {
        let found = match (name, &self.images[..]) {
            (None, [only]) => Some(only),
            _ => self.images.iter().find(|it| Some(it.0.name.as_str()) == name),
        };
        if let Some((image, program)) = found {
            return program.get_or_init(|| Program::new(image, &self.root).map(Arc::new)).clone();
        }
        let names: Vec<_> = self.images.iter().map(|it| it.0.name.as_str()).collect();
        let help = match name.and_then(|name| nearest(name, names.iter().copied())) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("the images are {}", names.join(", ")),
        };
        let message = match name {
            Some(name) => format!("there is no image `{name}`"),
            None => "there are several images, so a test must name its `image`".into(),
        };
        Err(Diagnostic::error(message).help(help))
    }
}

/// Compares an image with the bytes in the Rust module that the build script has written for it.
fn check_is_built(image: &Image, folder: &Path) -> Result<(), Diagnostic> {
    let Ok(module) = fs::read_to_string(folder.join(format!("{}.rs", image.name))) else {
        // The image is made only for tests.
        return Ok(());
    };
    let bytes = module.split_once("= b\"").and_then(|it| it.1.split_once('"'));
    let bytes: Option<Vec<u8>> = bytes.and_then(|(escaped, _)| {
        escaped.split("\\x").skip(1).map(|it| u8::from_str_radix(it.get(..2)?, 16).ok()).collect()
    });
    // The module's bytes may be padded.
    let (raw, fill) = (image.assembly.raw(), image.assembly.fill_bytes());
    let rest = bytes.as_ref().and_then(|bytes| bytes.strip_prefix(&raw[..]));
    if rest.is_some_and(|rest| rest.chunks(fill.len()).all(|it| it == fill)) {
        return Ok(());
    }
    let message = format!("`{}` is not the image that the build script made", image.name);
    Err(Diagnostic::error(message).help(
        "if the script gives settings or files in Rust, give the tests the same `Build`, as in \
         `main!(build = ...)` or `project!(build = ...)`",
    ))
}
