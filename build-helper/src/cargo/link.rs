//! Wraps an image as a static library for Cargo's target.

use std::{env, fs};

use object::write::{MachOBuildVersion, Mangling, Object, StandardSection, Symbol, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, FileFlags, SectionKind, SymbolFlags, SymbolKind,
    SymbolScope, elf, macho,
};

use super::Cargo;
use crate::disk::{File, Role, Target};
use crate::plan::Job;
use crate::{Error, generate};

/// Enough for C code to read the image as any integer type.
const ALIGNMENT: u64 = 16;

impl Cargo {
    pub fn archive(&self, job: &Job, image: &[u8]) -> Result<File, Error> {
        let variable = |name: &str| env::var(name).unwrap_or_default();
        let name = Self::library_name(job);
        // `cc` writes in place, so it works in a folder of its own.
        let scratch = self.out_dir.join(format!(".{name}"));
        let archive = || -> Result<Vec<u8>, Box<dyn std::error::Error>> {
            let member = scratch.join("image.o");
            fs::create_dir_all(&scratch)?;
            fs::write(&member, wrap(&generate::linked_name(job), image, &variable)?)?;
            let mut cc = cc::Build::new();
            cc.out_dir(&scratch).cargo_metadata(false).cargo_warnings(false).cargo_output(false);
            Ok(fs::read(cc.try_create_archive(&name, [member])?)?)
        };
        let bytes = archive();
        _ = fs::remove_dir_all(&scratch);
        let bytes = bytes.map_err(|why| {
            job.settings.place("link").error(format!("cannot link the image `{}`: {why}", job.name))
        })?;
        let is_msvc = variable("CARGO_CFG_TARGET_ENV") == "msvc";
        let file_name = if is_msvc { format!("{name}.lib") } else { format!("lib{name}.a") };
        Ok(File::new(Target::InFolder(file_name.into()), bytes, Role::Product))
    }
}

/// An object file that defines `symbol` as `image`, for the target that Cargo's variables describe.
fn wrap(symbol: &str, image: &[u8], variable: &dyn Fn(&str) -> String) -> Result<Vec<u8>, String> {
    let cfg = |name: &str| variable(&format!("CARGO_CFG_TARGET_{name}"));
    let triple = variable("TARGET");
    let architecture = architecture(&cfg("ARCH"), &cfg("POINTER_WIDTH"))
        .ok_or_else(|| format!("there is no object format for the target `{triple}`"))?;
    let format = match (cfg("VENDOR").as_str(), cfg("OS").as_str()) {
        ("apple", _) => BinaryFormat::MachO,
        (_, "windows" | "uefi" | "cygwin") => BinaryFormat::Coff,
        _ => BinaryFormat::Elf,
    };
    let endian = if cfg("ENDIAN") == "big" { Endianness::Big } else { Endianness::Little };
    let mut object = Object::new(format, architecture, endian);
    let section = object.section_id(StandardSection::ReadOnlyData);
    let value = object.append_section_data(section, image, ALIGNMENT);
    object.add_symbol(Symbol {
        name: symbol.into(),
        value,
        size: image.len() as u64,
        kind: SymbolKind::Data,
        scope: SymbolScope::Dynamic,
        weak: false,
        section: SymbolSection::Section(section),
        flags: SymbolFlags::None,
    });
    if format == BinaryFormat::Elf {
        // Without this, linkers make the program's stack executable.
        object.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Other);
        let e_flags = elf::FileFlags(elf_flags(architecture, &triple));
        object.flags = FileFlags::Elf { os_abi: elf::ELFOSABI_NONE, abi_version: 0, e_flags };
    } else if (format, architecture) == (BinaryFormat::Coff, Architecture::I386) {
        // Bit 0 says that the object has no unregistered exception handler, as `/safeseh` demands.
        object.set_mangling(Mangling::None);
        object.add_symbol(Symbol {
            name: "@feat.00".into(),
            value: 1,
            size: 0,
            kind: SymbolKind::Data,
            scope: SymbolScope::Compilation,
            weak: false,
            section: SymbolSection::Absolute,
            flags: SymbolFlags::None,
        });
    } else if cfg("OS") == "macos" {
        // Apple's linker warns of an object that names no platform.
        let version = macho::Version::new(10, 12, 0);
        let mut build = MachOBuildVersion::default();
        (build.platform, build.minos, build.sdk) = (macho::PLATFORM_MACOS, version, version);
        object.set_macho_build_version(build);
    }
    object.write().map_err(|why| why.to_string())
}

fn architecture(name: &str, pointer_width: &str) -> Option<Architecture> {
    Some(match (name, pointer_width) {
        ("x86", _) => Architecture::I386,
        ("x86_64", "32") => Architecture::X86_64_X32,
        ("x86_64", _) => Architecture::X86_64,
        ("arm", _) => Architecture::Arm,
        ("aarch64", "32") => Architecture::Aarch64_Ilp32,
        ("aarch64", _) => Architecture::Aarch64,
        ("riscv32", _) => Architecture::Riscv32,
        ("riscv64", _) => Architecture::Riscv64,
        ("powerpc", _) => Architecture::PowerPc,
        ("powerpc64", _) => Architecture::PowerPc64,
        ("loongarch64", _) => Architecture::LoongArch64,
        ("s390x", _) => Architecture::S390x,
        ("sparc64", _) => Architecture::Sparc64,
        ("xtensa", _) => Architecture::Xtensa,
        _ => return None,
    })
}

/// Linkers refuse to mix objects whose headers name different calling conventions.
fn elf_flags(architecture: Architecture, triple: &str) -> u32 {
    let name = triple.split('-').next().unwrap_or_default();
    let extensions = name.get("riscv32".len()..).unwrap_or_default();
    let has = |letter| extensions.contains(letter);
    match architecture {
        Architecture::Arm => elf::EF_ARM_EABI_VER5.0,
        Architecture::Riscv32 | Architecture::Riscv64 => match extensions {
            "" | "a23" => elf::EF_RISCV_FLOAT_ABI_DOUBLE.0,
            _ if has('g') || has('d') => elf::EF_RISCV_FLOAT_ABI_DOUBLE.0,
            _ if has('f') => elf::EF_RISCV_FLOAT_ABI_SINGLE.0,
            _ if has('e') => elf::EF_RISCV_RVE.0,
            _ => 0,
        },
        Architecture::LoongArch64 if triple.ends_with("softfloat") => {
            elf::EF_LARCH_OBJABI_V1.0 | elf::EF_LARCH_ABI_SOFT_FLOAT.0
        }
        Architecture::LoongArch64 => elf::EF_LARCH_OBJABI_V1.0 | elf::EF_LARCH_ABI_DOUBLE_FLOAT.0,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::wrap;

    /// The first bytes of the object for a target given as `triple arch vendor os width`.
    fn object_for(target: &str) -> Vec<u8> {
        let variable = |name: &str| {
            let ends = ["TARGET", "_ARCH", "_VENDOR", "_OS", "_WIDTH"];
            let found = ends.iter().zip(target.split(' ')).find(|(end, _)| name.ends_with(**end));
            found.map(|(_, value)| value.to_string()).unwrap_or_default()
        };
        wrap("rom_image", b"\xc3\x00\x12", &variable).unwrap()
    }

    fn holds(object: &[u8], part: &[u8]) -> bool {
        object.windows(part.len()).any(|window| window == part)
    }

    #[test]
    fn each_target_gets_its_format_and_its_spelling_of_the_symbol() {
        for (target, magic, symbol) in [
            ("x86_64-pc-windows-msvc x86_64 pc windows 64", &b"\x64\x86"[..], "\0rom_image\0"),
            ("i686-pc-windows-gnu x86 pc windows 32", b"\x4c\x01", "_rom_image\0"),
            (
                "aarch64-apple-darwin aarch64 apple macos 64",
                b"\xcf\xfa\xed\xfe\x0c",
                "_rom_image\0",
            ),
            ("thumbv7em-none-eabi arm unknown none 32", b"\x7fELF\x01", "\0rom_image\0"),
        ] {
            let object = object_for(target);
            assert!(object.starts_with(magic), "{target}");
            assert!(
                holds(&object, symbol.as_bytes()) && holds(&object, b"\xc3\x00\x12"),
                "{target}"
            );
        }
    }

    #[test]
    fn an_object_for_32_bit_windows_is_marked_safe_for_exceptions() {
        // By the PE format: the name, the value 1, the absolute section -1, no type, static.
        let record = b"@feat.00\x01\0\0\0\xff\xff\0\0\x03";
        assert!(holds(&object_for("i686-pc-windows-msvc x86 pc windows 32"), record));
    }

    #[test]
    fn elf_headers_name_the_calling_convention() {
        assert_eq!(object_for("thumbv7em-none-eabi arm unknown none 32")[36..40], [0, 0, 0, 5]);
        assert_eq!(object_for("riscv64gc-unknown-none-elf riscv64 unknown none 64")[48], 4);
        assert_eq!(object_for("riscv32imac-unknown-none-elf riscv32 unknown none 32")[36], 0);
    }
}
