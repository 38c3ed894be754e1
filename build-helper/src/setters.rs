//! A typed method of the builder for each setting.

use std::ffi::OsStr;
use std::fmt::Display;
use std::path::Path;

use crate::Build;
use crate::settings::{Given, Value};

impl Build {
    /// A built-in machine, or the path of a `.machine` file.
    pub fn machine(&mut self, name: impl AsRef<str>) -> &mut Self {
        self.set("machine", name.as_ref())
    }

    /// Sets a field of the machine's header.
    pub fn header(&mut self, field: impl AsRef<str>, value: impl Display) -> &mut Self {
        self.set("header", format!("{}={value}", field.as_ref()))
    }

    /// A built-in CPU, a [`plugin`](Self::plugin), or the path of a `.cpu` or `.axx` file.
    pub fn cpu(&mut self, name: impl AsRef<str>) -> &mut Self {
        self.set("cpu", name.as_ref())
    }

    /// The syntax of the sources.
    pub fn syntax(&mut self, name: impl AsRef<str>) -> &mut Self {
        self.set("syntax", name.as_ref())
    }

    /// Adds one of the [`sources`](Self::sources).
    pub fn source(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.set("sources", path.as_ref())
    }

    /// Adds files, folders or globs, which are assembled as one in this order.
    pub fn sources(&mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> &mut Self {
        self.list("sources", paths.into_iter().map(|it| it.as_ref().to_path_buf()))
    }

    /// Makes one image of each source, named by its stem.
    pub fn each(&mut self, each: bool) -> &mut Self {
        self.set("each", each.to_string())
    }

    /// The address of code before any `ORG`.
    pub fn org(&mut self, address: u64) -> &mut Self {
        self.set("org", address.to_string())
    }

    /// The value of gaps and reserved space.
    pub fn fill(&mut self, value: u32) -> &mut Self {
        self.set("fill", value.to_string())
    }

    /// The most that the image may hold.
    pub fn size(&mut self, size: u64) -> &mut Self {
        self.set("size", size.to_string())
    }

    /// Fills the image up to its [`size`](Self::size).
    pub fn pad(&mut self, pad: bool) -> &mut Self {
        self.set("pad", pad.to_string())
    }

    /// Adds files that each unit of `rgbds` or `ca65` reads first.
    pub fn prelude(&mut self, paths: impl IntoIterator<Item: AsRef<Path>>) -> &mut Self {
        self.list("prelude", paths.into_iter().map(|it| it.as_ref().to_path_buf()))
    }

    /// The link script of rgblink, or the configuration of ld65.
    pub fn link_script(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.set("link-script", path.as_ref())
    }

    /// Gives numbers that the linker exports to all units.
    pub fn link_defines(
        &mut self,
        numbers: impl IntoIterator<Item = (impl AsRef<str>, i64)>,
    ) -> &mut Self {
        numbers.into_iter().fold(self, |build, (name, value)| {
            build.set("link-defines", format!("{}={value}", name.as_ref()))
        })
    }

    /// Gives single units a setting, each as `FILE:cpu=NAME` or `FILE:defines.NAME=VALUE`.
    pub fn units(&mut self, settings: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        settings.into_iter().fold(self, |build, setting| build.set("units", setting.as_ref()))
    }

    /// Adds a folder to search for the binary files of `ca65`.
    pub fn binary_include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.set("binary-include", folder.as_ref())
    }

    /// The machine whose symbols and character set `ca65` starts with.
    pub fn target(&mut self, name: impl AsRef<str>) -> &mut Self {
        self.set("target", name.as_ref())
    }

    /// Turns on what ca65's `--feature` does.
    pub fn syntax_features(&mut self, names: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        self.list("syntax-features", names.into_iter().map(|it| it.as_ref().to_string()))
    }

    /// The bits after the point of a number in rgbds (-Q).
    pub fn fixed_point(&mut self, bits: u8) -> &mut Self {
        self.set("fixed-point", bits.to_string())
    }

    /// The value of DS in ROM in rgbds (-p).
    pub fn space_fill(&mut self, value: u8) -> &mut Self {
        self.set("space-fill", value.to_string())
    }

    /// Export every label in rgbds (-E).
    pub fn export_all(&mut self, on: bool) -> &mut Self {
        self.set("export-all", on.to_string())
    }

    /// Link one bank of 32K in rgbds (-t).
    pub fn tiny_rom(&mut self, on: bool) -> &mut Self {
        self.set("tiny-rom", on.to_string())
    }

    /// Link one bank that ends with its last section in rgbds (-x).
    pub fn trim(&mut self, on: bool) -> &mut Self {
        self.set("trim", on.to_string())
    }

    /// Link work RAM as one bank in rgbds (-w).
    pub fn one_wram_bank(&mut self, on: bool) -> &mut Self {
        self.set("one-wram-bank", on.to_string())
    }

    /// Link work RAM and video RAM without banks in rgbds (-d).
    pub fn dmg(&mut self, on: bool) -> &mut Self {
        self.set("dmg", on.to_string())
    }

    /// Adds formats to write, each as `NAME.EXTENSION`.
    pub fn outputs(&mut self, formats: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        self.list("outputs", formats.into_iter().map(|it| it.as_ref().to_string()))
    }

    /// Also cuts the raw image into parts (`0x2000`, `"8K"`) or byte lanes (`"lanes=2"`).
    pub fn split(&mut self, how: impl Display) -> &mut Self {
        self.set("split", how.to_string())
    }

    /// Puts DWARF line tables into the ELF.
    pub fn debug(&mut self, debug: bool) -> &mut Self {
        self.set("debug", debug.to_string())
    }

    /// The entry address, or the symbol that has it.
    pub fn entry(&mut self, address_or_symbol: impl Display) -> &mut Self {
        self.set("entry", address_or_symbol.to_string())
    }

    /// The name on tape.
    pub fn load_name(&mut self, name: impl AsRef<str>) -> &mut Self {
        self.set("load-name", name.as_ref())
    }

    /// The machine that tape audio is for.
    pub fn wav_machine(&mut self, name: impl AsRef<str>) -> &mut Self {
        self.set("wav-machine", name.as_ref())
    }

    /// Inverts the polarity of tape audio.
    pub fn wav_invert(&mut self, invert: bool) -> &mut Self {
        self.set("wav-invert", invert.to_string())
    }

    /// Adds a folder to search for included files.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.set("include", folder.as_ref())
    }

    /// Adds libraries, each as the name of a crate or as `NAME=FOLDER`.
    pub fn libraries(&mut self, libraries: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        libraries.into_iter().fold(self, |build, library| build.set("libraries", library.as_ref()))
    }

    /// Defines a constant before the first line. The value is a number in any notation, or else
    /// text; text within `"` is never read as a number.
    pub fn define(&mut self, name: impl AsRef<str>, value: impl Display) -> &mut Self {
        self.set("defines", format!("{}={value}", name.as_ref()))
    }

    /// Defines several constants, as [`define`](Self::define) does.
    pub fn defines(
        &mut self,
        constants: impl IntoIterator<Item = (impl AsRef<str>, impl Display)>,
    ) -> &mut Self {
        constants.into_iter().fold(self, |build, (name, value)| build.define(name, value))
    }

    /// The encoding of the source files.
    pub fn encoding(&mut self, label: impl AsRef<str>) -> &mut Self {
        self.set("encoding", label.as_ref())
    }

    /// The encoding of strings in the image.
    pub fn charset(&mut self, label: impl AsRef<str>) -> &mut Self {
        self.set("charset", label.as_ref())
    }

    /// Lets each plain label open a scope for local labels.
    pub fn auto_proc(&mut self, auto_proc: bool) -> &mut Self {
        self.set("auto-proc", auto_proc.to_string())
    }

    /// Makes errors of these warnings; `warnings` stands for all.
    pub fn deny(&mut self, warnings: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        self.list("deny", warnings.into_iter().map(|it| it.as_ref().to_string()))
    }

    /// Drops these warnings; `warnings` stands for all.
    pub fn allow(&mut self, warnings: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        self.list("allow", warnings.into_iter().map(|it| it.as_ref().to_string()))
    }

    /// Builds these images first, and lets this one read their outputs and symbols.
    pub fn uses(&mut self, images: impl IntoIterator<Item: AsRef<str>>) -> &mut Self {
        self.list("uses", images.into_iter().map(|it| it.as_ref().to_string()))
    }

    /// Whether to run the C preprocessor first. By default it is run on `.S` files.
    pub fn preprocess(&mut self, preprocess: bool) -> &mut Self {
        self.set("preprocess", preprocess.to_string())
    }

    /// Writes a C header, and links the image into the crate as a static library.
    pub fn link(&mut self, link: bool) -> &mut Self {
        self.set("link", link.to_string())
    }

    /// The steps after which assembly is given up.
    pub fn max_work(&mut self, steps: u64) -> &mut Self {
        self.set("max-work", steps.to_string())
    }

    /// The most bytes in the image and in any file that is read.
    pub fn max_size(&mut self, bytes: u64) -> &mut Self {
        self.set("max-size", bytes.to_string())
    }

    fn list(&mut self, key: &str, items: impl Iterator<Item: AsRef<OsStr>>) -> &mut Self {
        let items: Vec<_> = items.map(|item| Given::from_text(item.as_ref())).collect();
        self.give(key, &|_| Value::List(items.clone()).into())
    }
}
