//! Finds the crates that are assembly libraries.
//!
//! The build script of such a crate announces it: its name and folder, and then those of all its
//! own libraries, with tabs between. Cargo hands that to our build script in a variable. So it is
//! right whatever lock file, `[patch]` or outer workspace is in force, which a second Cargo, started
//! from here, could not know. Elsewhere we have Cargo run those scripts, and read its messages.
//! `cargo metadata` would not do, as it downloads every dev-dependency.

use std::path::PathBuf;

use romsmith::diagnostic::{Diagnostic, nearest};
use toml::de::DeValue;

use super::Cargo;
use super::package::Package;
use crate::Error;
use crate::inputs::Project;
use crate::messages::Messages;
use crate::settings::Library;

/// The name and folder of a library, and then those of its own libraries.
pub(crate) type Family = Vec<(String, PathBuf)>;

const HOW_TO_MAKE: &str = "`romsmith init --cargo --library` shows the `links` key and the build \
                           script that make a crate a library";

/// The families of the `wanted` crates, of which there is at least one, and perhaps others.
pub(crate) fn libraries(wanted: &[&Library], project: &mut Project) -> Result<Vec<Family>, Error> {
    // Whoever asks within a build script must not wait for the lock that its Cargo holds.
    let is_script = project.script.is_some() || Cargo::detect(true).is_some();
    let families: Vec<Family> = if let Some(editor) = &project.editor {
        editor.libraries(&project.root)
    } else {
        let announced =
            if is_script { from_variables(project) } else { from_command(wanted, project)? };
        announced.iter().filter_map(|text| family(text)).collect()
    };
    let names = || families.iter().map(|family| family[0].0.as_str());
    let mut messages = Messages::default();
    for library in wanted.iter().filter(|library| names().all(|name| name != library.name)) {
        let error = if project.editor.is_some() {
            let note = "an editor finds a crate from git or a registry only after `cargo fetch`";
            no_dependency(library, names()).note(note)
        } else if is_script {
            no_dependency(library, names())
        } else {
            library.place.error(format!("the crate `{}` is no assembly library", library.name))
        };
        messages.0.push(error.note(HOW_TO_MAKE));
    }
    messages.finish().map(|()| families)
}

fn family(announced: &str) -> Option<Family> {
    let words: Vec<&str> = announced.split('\t').collect();
    let family: Family = words.chunks_exact(2).map(|it| (it[0].into(), it[1].into())).collect();
    Some(family).filter(|it| !it.is_empty())
}

/// Cargo runs the script again when one of these changes.
fn from_variables(project: &Project) -> Vec<String> {
    let variables = super::variables(project.script.as_deref()).into_iter();
    variables.filter(|it| it.0.starts_with("DEP_")).map(|it| it.1).collect()
}

fn from_command(wanted: &[&Library], project: &mut Project) -> Result<Vec<String>, Error> {
    let Library { name, place, .. } = wanted[0];
    let package = Package::find(project).ok_or_else(|| {
        place
            .error(format!("cannot find the library `{name}`, since there is no Cargo.toml"))
            .help(format!("without Cargo, give its folder: `{{ {name} = \"../{name}/asm\" }}`"))
    })?;
    let mut ask = |arguments: &[&str]| {
        package.ask(arguments, project).map_err(|error| error.at(place.location()))
    };
    let tree = ask(&["tree", "--depth=1", "--edges=normal", "--prefix=depth"])?;
    let dependencies: Vec<(&str, &str)> = tree.lines().filter_map(dependency).collect();
    let (mut chosen, mut messages) = (Vec::new(), Messages::default());
    for library in wanted {
        let count = chosen.len();
        let versions = dependencies.iter().filter(|(name, _)| *name == library.name);
        chosen.extend(versions.map(|(name, version)| format!("--package={name}@{version}")));
        if chosen.len() == count {
            messages.0.push(no_dependency(library, dependencies.iter().map(|it| it.0)));
        }
    }
    messages.finish()?;
    let mut check = vec!["check", "--lib", "--message-format=json-render-diagnostics"];
    check.extend(chosen.iter().map(String::as_str));
    let announced: Vec<String> = ask(&check)?.lines().filter_map(announcement).collect();
    // A library may come to have other libraries.
    for family in announced.iter().filter_map(|text| family(text)) {
        project.inputs.note_file(family[0].1.with_file_name("Cargo.toml"));
    }
    Ok(announced)
}

/// The name and version in a line of `cargo tree` such as `1z80math v0.1.0 (PATH)`.
fn dependency(line: &str) -> Option<(&str, &str)> {
    let mut words = line.strip_prefix('1')?.split(' ');
    Some((words.next()?, words.next()?.strip_prefix('v')?))
}

/// The value of `ROMSMITH_LIBRARY` in a line of Cargo's JSON.
fn announcement(message: &str) -> Option<String> {
    let (_, rest) = message.split_once(r#"["ROMSMITH_LIBRARY","#)?;
    // TOML has JSON's strings, and refuses one whose last quote is escaped.
    let mut candidates = rest.match_indices("\"]").map(|(end, _)| DeValue::parse(&rest[..=end]));
    Some(candidates.find_map(Result::ok)?.get_ref().as_str()?.into())
}

fn no_dependency<'a>(library: &Library, known: impl Iterator<Item = &'a str>) -> Diagnostic {
    let name = &library.name;
    let help = match nearest(name, known) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("add it to `[dependencies]`, as with `cargo add --path ../{name}`"),
    };
    let message = format!("cannot find the library `{name}` among the package's dependencies");
    library.place.error(message).help(help)
}
