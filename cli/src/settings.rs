//! The settings of a manifest as options.

use std::ffi::{OsStr, OsString};

use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches};
use romsmith::cpu::{self, Request};
use romsmith::source::{Encoding, Loader, MemoryFiles};
use romsmith_build::{Build, Kind, SETTINGS, Setting};

/// Those that make sense only for one image of a manifest.
const LEFT_OUT: [&str; 2] = ["sources", "uses"];

fn offered() -> impl Iterator<Item = &'static Setting> {
    SETTINGS.iter().filter(|setting| !LEFT_OUT.contains(&setting.name))
}

/// An option for each setting, and `--features`.
pub fn options() -> impl Iterator<Item = Arg> {
    let features = Arg::new("features").long("features").value_name("NAME,...");
    let help = "Define what these Cargo features define in a build script";
    offered().map(option).chain([features.action(ArgAction::Append).help(help)])
}

fn option(setting: &'static Setting) -> Arg {
    let checked = OsStringValueParser::new().try_map(|text| match setting.check(&text) {
        Ok(()) => Ok(text),
        Err(error) => Err(error.diagnostics()[0].message.clone()),
    });
    let option = Arg::new(setting.name)
        .long(setting.name)
        .help(setting.help)
        .help_heading("Settings")
        .value_parser(checked)
        .action(ArgAction::Append);
    let option = match setting.name {
        "include" => option.short('I'),
        "defines" => option.short('D').alias("define"),
        _ => option,
    };
    match setting.kind {
        Kind::Flag => option
            .value_name("BOOL")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true"),
        Kind::Number => option.value_name("NUMBER").allow_negative_numbers(true),
        Kind::Names => option.value_name("NAME,...").value_delimiter(','),
        Kind::Paths => option.value_name("DIR").value_hint(clap::ValueHint::DirPath),
        Kind::File | Kind::Files => option.value_name("FILE").value_hint(clap::ValueHint::FilePath),
        Kind::Table => option.value_name("NAME[=VALUE]"),
        Kind::Units => option.value_name("FILE:KEY=VALUE"),
        Kind::Libraries => option.value_name("NAME[=DIR],...").value_delimiter(','),
        _ => option.value_name("VALUE"),
    }
}

/// Gives the builder every setting among the arguments, with `path` applied to each path.
pub fn apply(arguments: &ArgMatches, build: &mut Build, path: impl Fn(&OsString) -> OsString) {
    for setting in offered() {
        for value in arguments.get_many::<OsString>(setting.name).into_iter().flatten() {
            let names_a_file = matches!(setting.name, "cpu" | "machine")
                && value.as_encoded_bytes().contains(&b'.');
            let value = match (setting.kind, value.to_str().and_then(|it| it.split_once('='))) {
                (Kind::Libraries, Some((name, folder))) => {
                    [name.into(), path(&folder.into())].join(OsStr::new("="))
                }
                (Kind::Paths | Kind::File | Kind::Files | Kind::Units, _) => path(value),
                _ if names_a_file => path(value),
                _ => value.clone(),
            };
            build.set(setting.name, value);
        }
    }
    for names in arguments.get_many::<String>("features").into_iter().flatten() {
        build.features(names);
    }
}

/// Whether `--cpu` gives a name that no CPU has. That is a wrong call, but asking beforehand would
/// load every right one twice.
pub fn cpu_is_unknown(arguments: &ArgMatches) -> bool {
    let name = arguments.get_raw("cpu").and_then(Iterator::last).and_then(OsStr::to_str);
    name.is_some_and(|name| {
        let mut files = MemoryFiles::default();
        let mut loader = Loader::new(&mut files, &[], Encoding::UTF_8, 0);
        let request = Request { name, named_in: None, habits: &[], plugins: &[] };
        !name.contains('.') && cpu::load(request, &mut loader).is_err()
    })
}
