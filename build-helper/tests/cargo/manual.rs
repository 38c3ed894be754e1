//! The examples of docs/cargo.md.

use crate::package::Package;

/// Each code block that starts with a comment naming a file is written to that file, and the
/// package must then print what each `console` block shows.
#[test]
fn the_examples_build_and_print_what_they_say() {
    let package = Package::new("manual");
    let mut runs = 0;
    for block in include_str!("../../../docs/cargo.md").split("```").skip(1).step_by(2) {
        let [_, first, rest] = block.splitn(3, '\n').collect::<Vec<_>>()[..] else { continue };
        match first.split(' ').collect::<Vec<_>>()[..] {
            ["$", "cargo", "run"] => {
                let outcome = package.cargo(&["run"]);
                assert_eq!(outcome.stdout, rest, "{}", outcome.stderr);
                runs += 1;
            }
            ["#" | ";" | "//", name] if name != "Cargo.toml" => _ = package.write(name, rest),
            _ => {}
        }
    }
    assert_eq!(runs, 4);
}
