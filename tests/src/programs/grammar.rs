//! The templates of one syntax.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The templates that each name stands for.
pub(super) type Rules = BTreeMap<String, Vec<String>>;

/// One template for each name.
type Named = BTreeMap<String, String>;

#[derive(Deserialize)]
struct SyntaxTable {
    /// The CPUs to write for, each with the rules that only it has.
    cpus: BTreeMap<String, Rules>,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    above: Named,
    anywhere: Named,
    #[serde(default)]
    files: Named,
    #[serde(flatten)]
    rules: Rules,
}

/// What is needed to write random programs in one syntax.
pub struct Grammar {
    pub(super) syntax: String,
    /// Further units and settings, as a [`Case`](crate::Case) takes them.
    pub(super) args: Vec<String>,
    /// Each CPU with all the rules that hold for it.
    pub(super) cpus: Vec<(String, Rules)>,
    /// The definitions of names that must come before their uses.
    pub(super) above: Named,
    /// The definitions of names that may be used above them.
    pub(super) anywhere: Named,
    /// The templates of the files beside `main.asm`.
    pub(super) files: Named,
    own_templates: BTreeSet<String>,
}

impl Grammar {
    /// Reads the table of the syntax with this name.
    pub fn of(syntax: &str) -> Self {
        let table: SyntaxTable = read(syntax);
        let common: Rules = read("common");
        let instructions: BTreeMap<String, Rules> = read("cpus");
        let with_all_rules = |(cpu, own): (&String, &Rules)| {
            let mut rules = Rules::from([("cpu".into(), vec![cpu.clone()])]);
            let layers = [&common, &table.rules, own].into_iter().chain(instructions.get(cpu));
            for (name, templates) in layers.flatten() {
                rules.entry(name.clone()).or_default().extend_from_slice(templates);
            }
            (cpu.clone(), rules)
        };
        let own_rules = table.cpus.values().chain([&table.rules]);
        Self {
            syntax: syntax.into(),
            cpus: table.cpus.iter().map(with_all_rules).collect(),
            own_templates: own_rules.flat_map(Rules::values).flatten().cloned().collect(),
            args: table.args,
            above: table.above,
            anywhere: table.anywhere,
            files: table.files,
        }
    }

    /// The templates in the syntax's own table.
    pub fn own_templates(&self) -> impl Iterator<Item = &str> {
        self.own_templates.iter().map(String::as_str)
    }
}

fn read<T: DeserializeOwned>(name: &str) -> T {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/programs/grammars");
    let text = std::fs::read_to_string(folder.join(name).with_extension("toml")).unwrap();
    toml::from_str(&text).unwrap_or_else(|why| panic!("{name}.toml: {why}"))
}
