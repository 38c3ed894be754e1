//! Finds the crates that are assembly libraries, without running their build scripts.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use serde_json::Value;

/// The name and folder of a library, and then those of its own libraries.
type Family = Vec<(String, PathBuf)>;

/// The libraries of the package around a folder.
#[derive(Debug)]
pub struct Crates {
    pub families: Vec<Family>,
    root: PathBuf,
    stamps: Vec<Option<SystemTime>>,
}

impl Crates {
    pub fn find(root: &Path) -> Self {
        let (stamps, mut packages) = (stamps(root), Packages::default());
        let mut manifests = root.ancestors().map(|it| it.join("Cargo.toml"));
        let own = manifests.find(|it| it.is_file()).unwrap_or_default();
        packages.load(&own, "--all-features");
        let libraries = packages.at(&own).map(|it| packages.libraries(&it)).unwrap_or_default();
        let families = libraries.into_iter().map(|it| packages.family(it)).collect();
        Self { families, root: root.into(), stamps }
    }

    pub fn changed(&self) -> bool {
        stamps(&self.root) != self.stamps
    }
}

fn stamps(root: &Path) -> Vec<Option<SystemTime>> {
    let files = root.ancestors().flat_map(|it| [it.join("Cargo.toml"), it.join("Cargo.lock")]);
    files.map(|it| it.metadata().ok()?.modified().ok()).collect()
}

/// What `cargo metadata` has said of packages, and of the versions that they depend on.
#[derive(Default)]
struct Packages {
    all: Vec<Value>,
    resolved: Vec<Value>,
}

impl Packages {
    /// Cargo may neither download nor write a lock file, so this fails where it would have to.
    fn load(&mut self, manifest: &Path, option: &str) -> Option<()> {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(["metadata", "--format-version=1", "--frozen", option]);
        cargo.current_dir(manifest.parent()?).env("CARGO_CACHE_RUSTC_INFO", "0");
        let answer: Value =
            serde_json::from_slice(&cargo.stdin(Stdio::null()).output().ok()?.stdout).ok()?;
        self.all.extend(items(&answer["packages"]).cloned());
        self.resolved.extend(items(&answer["resolve"]["nodes"]).cloned());
        Some(())
    }

    /// The package with this manifest. Reading it alone needs no lock file.
    fn at(&mut self, manifest: &Path) -> Option<Value> {
        let wanted = manifest.canonicalize().ok()?;
        let is_it = |it: &&Value| manifest_of(it).canonicalize().is_ok_and(|it| it == wanted);
        if !self.all.iter().any(|it| is_it(&it)) {
            self.load(manifest, "--no-deps")?;
        }
        self.all.iter().find(is_it).cloned()
    }

    fn libraries(&mut self, package: &Value) -> Vec<Value> {
        let mut found = Vec::new();
        let dependencies = items(&package["dependencies"]);
        for dependency in dependencies.filter(|it| it["kind"].is_null() && it["optional"] == false)
        {
            let node = self.resolved.iter().find(|it| it["id"] == package["id"]);
            let ids: Vec<_> = node.iter().flat_map(|it| items(&it["dependencies"])).collect();
            let is_it = |it: &&Value| it["name"] == dependency["name"] && ids.contains(&&it["id"]);
            let resolved = self.all.iter().find(is_it).cloned();
            let manifest = dependency["path"].as_str().map(|it| Path::new(it).join("Cargo.toml"));
            found.extend(resolved.or_else(|| self.at(&manifest?)));
        }
        found.retain(|it| it["links"].is_string() && folder_of(it).is_dir());
        found
    }

    fn family(&mut self, library: Value) -> Family {
        let (mut family, mut waiting) = (Family::new(), vec![library]);
        while let Some(library) = waiting.pop() {
            let member = (library["name"].as_str().unwrap_or_default().into(), folder_of(&library));
            if !family.contains(&member) {
                family.push(member);
                waiting.extend(self.libraries(&library));
            }
        }
        family
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn manifest_of(package: &Value) -> &Path {
    Path::new(package["manifest_path"].as_str().unwrap_or_default())
}

fn folder_of(library: &Value) -> PathBuf {
    manifest_of(library).with_file_name("asm")
}
