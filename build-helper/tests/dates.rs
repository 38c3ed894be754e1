//! The dates of outputs, which Make goes by.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use romsmith::cpu::{Cpu, Description, Encoder, Form, Mismatch, Piece};
use romsmith::output::Output;
use romsmith_build::Build;

fn modified(path: &Path) -> SystemTime {
    path.metadata().unwrap().modified().unwrap()
}

/// Stands for a user who saves a file while it is being assembled.
struct Editor(PathBuf);

impl Cpu for Editor {
    fn description(&self) -> Description {
        Description::new("editor")
    }

    fn mnemonics(&self) -> Vec<String> {
        vec!["edit".into()]
    }

    fn select(&mut self, _: &str, _: &[Piece]) -> Result<Form, Mismatch> {
        Ok(Form(0))
    }

    fn encode(&mut self, _: Form, encoder: &mut Encoder) {
        fs::write(&self.0, " db 1, 2").unwrap();
        encoder.emit(0);
    }
}

#[test]
fn an_edit_during_a_build_leaves_the_image_out_of_date() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("main.asm");
    fs::write(&source, " edit").unwrap();
    let edited = source.clone();
    let mut build = Build::new();
    build.plugin(move || Editor(edited.clone())).cpu("editor").source(&source);
    let report = build.outputs(["bin", "d"]).out_dir(&folder).run();
    assert!(report.inputs.changed());
    assert!(modified(&report.images[0].outputs[0]) < modified(&source));
}

#[test]
fn a_named_output_gets_a_new_date_even_if_it_is_unchanged() {
    let folder = tempfile::tempdir().unwrap();
    let (image, long_ago) =
        (folder.path().join("a.bin"), SystemTime::UNIX_EPOCH + Duration::from_secs(9));
    fs::write(&image, [1, 2]).unwrap();
    fs::File::options().write(true).open(&image).unwrap().set_modified(long_ago).unwrap();
    let mut build = Build::new();
    build.cpu("z80").source_text("a.asm", " db 1, 2").output_file(&image, Output::Bin);
    assert!(!build.run().failed() && modified(&image) > long_ago);
    assert_eq!(fs::read(image).unwrap(), [1, 2]);
}
