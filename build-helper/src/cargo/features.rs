//! The constants that Cargo features define.

use super::Cargo;
use super::package::Package;
use crate::Error;
use crate::inputs::Project;
use crate::settings::{Given, Layer, Place, Setting, Value};

/// A constant `FEATURE_X` for each feature that is `asked` for, and for each that a build script has.
pub(crate) fn features(
    asked: &[String],
    cargo: Option<&Cargo>,
    project: &mut Project,
) -> Result<Layer, Error> {
    let mut names = with_implied(asked, project)?;
    if cargo.is_some() || project.script.is_some() {
        // Other features get another `OUT_DIR`, so these variables need no watching.
        let variables = super::variables(project.script.as_deref()).into_iter().map(|it| it.0);
        names.extend(variables.filter_map(|it| Some(it.strip_prefix("CARGO_FEATURE_")?.into())));
    }
    let spelt = |name: &String| name.to_uppercase().replace(|it: char| !it.is_alphanumeric(), "_");
    let mut names: Vec<_> = names.iter().map(|name| format!("FEATURE_{}", spelt(name))).collect();
    names.sort();
    let entries = names.into_iter().map(|name| (Given::from_text(name), Value::Number(1).into()));
    let defines = Setting::find("defines", &Place::default())?;
    Ok(Layer(vec![(defines, Value::Table(entries.collect()).into())]))
}

/// Outside a package, a feature is only its name.
fn with_implied(asked: &[String], project: &mut Project) -> Result<Vec<String>, Error> {
    let Some(package) = asked.first().and_then(|_| Package::find(project)) else {
        return Ok(asked.into());
    };
    let features = format!("--features={}", asked.join(","));
    let arguments =
        ["tree", "--depth=0", "--edges=normal", "--format={f}", "--no-default-features", &features];
    let answer = package.ask(&arguments, project)?;
    Ok(answer.lines().flat_map(|line| line.split_terminator(',')).map(Into::into).collect())
}
