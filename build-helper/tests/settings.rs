//! The schema, the manual and the builder each have every setting.

use std::{env, fs};

use romsmith::output::Output;
use romsmith_build::{Build, Kind, SETTINGS, Setting};
use serde_json::{Map, Value, json};

fn property(setting: &Setting) -> Value {
    let mut item = json!({ "type": "string" });
    if setting.name == "outputs" {
        item["examples"] = json!(Output::ALL.map(Output::name));
    }
    let mut property = match setting.kind {
        Kind::Flag => json!({ "type": "boolean" }),
        Kind::Number => json!({ "type": ["integer", "string"], "minimum": 0 }),
        Kind::Text => json!({ "type": ["string", "integer"] }),
        Kind::File => json!({ "type": "string" }),
        Kind::Names | Kind::Paths | Kind::Files => {
            json!({ "type": ["array", "string"], "items": item })
        }
        Kind::Table => {
            json!({ "type": "object", "additionalProperties": { "type": ["integer", "string", "boolean"] } })
        }
        Kind::Libraries => {
            let folders = json!({ "type": "string" });
            let item = json!({ "type": ["string", "object"], "additionalProperties": folders });
            json!({ "type": ["array", "string", "object"], "items": item, "additionalProperties": folders })
        }
        Kind::Units => {
            let own = SETTINGS.iter().filter(|it| ["cpu", "defines"].contains(&it.name));
            let keys: Map<_, _> = own.map(|it| (it.name.into(), property(it))).collect();
            let unit =
                json!({ "type": "object", "additionalProperties": false, "properties": keys });
            json!({ "type": "object", "additionalProperties": unit })
        }
        other => panic!("the schema has no type for {other:?}"),
    };
    property["description"] = setting.help.into();
    property
}

/// The keys of a test, from the table in its manual.
fn test_table() -> Value {
    let manual = include_str!("../../docs/testing.md").lines();
    let rows = manual.skip_while(|line| *line != "| Key | Value | Meaning |").skip(2);
    let keys = rows.take_while(|row| row.starts_with('|')).map(|row| {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let types = match cells[2] {
            "name" => json!(["string", "integer"]),
            "names" => json!(["array", "string"]),
            "number" => json!(["integer", "string"]),
            "table" => json!("object"),
            other => panic!("the schema has no type for {other}"),
        };
        (cells[1].trim_matches('`').into(), json!({ "type": types, "description": cells[3] }))
    });
    let keys: Map<_, _> = keys.collect();
    json!({ "type": "object", "additionalProperties": false, "required": ["call"], "properties": keys })
}

#[test]
fn the_schema_is_in_step() {
    let keys: Map<_, _> = SETTINGS.iter().map(|it| (it.name.into(), property(it))).collect();
    let table = json!({ "type": "object", "additionalProperties": false, "properties": keys });
    let mut schema = table.clone();
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "romsmith manifest".into();
    schema["properties"]["image"] = json!({ "description": "The images, by name", "type": "object", "additionalProperties": table });
    schema["properties"]["test"] = json!({ "description": "The tests, by name", "type": "object", "additionalProperties": test_table() });
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/asm.schema.json");
    if env::var_os("UPDATE_SCHEMA").is_some() {
        fs::write(path, format!("{schema:#}\n")).unwrap();
    }
    let shipped: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert!(shipped == schema, "run this test with UPDATE_SCHEMA=1");
}

#[test]
fn the_manual_and_the_builder_have_every_setting() {
    for Setting { name, .. } in SETTINGS {
        let (row, method) =
            (format!("\n| `{name}` |"), format!("pub fn {}(", name.replace('-', "_")));
        assert!(include_str!("../../docs/manifest.md").contains(&row), "the manual lacks `{name}`");
        assert!(include_str!("../src/setters.rs").contains(&method), "the builder lacks `{name}`");
    }
}

#[test]
fn the_builder_adds_to_a_manifest_and_beats_it() {
    let folder = tempfile::tempdir().unwrap();
    let manifest = folder.path().join("asm.toml");
    let text =
        "cpu = 'z80'\ndefines = { ONE = 1, TWO = 0 }\n[image.a]\nsources = 'a.asm'\nfill = 9";
    fs::write(&manifest, text).unwrap();
    fs::write(folder.path().join("a.asm"), "start: db ONE, TWO\n ds 1").unwrap();
    let images = Build::new()
        .manifest(manifest)
        .out_dir(folder.path().join("out"))
        .define("TWO", 2)
        .fill(3)
        .image("a")
        .org(0x40)
        .image("b")
        .uses(["a"])
        .encoding("latin1")
        .charset("utf-8")
        .defines([("WORD", "\"12\"")])
        .source_text("b.asm", " incbin \"a.bin\"\n db a.start, WORD, \"é\"")
        .size(10)
        .pad(true)
        .try_build()
        .unwrap();
    assert_eq!(fs::read(&images[1].outputs[0]).unwrap(), b"\x01\x02\x03\x4012\xc3\xa9\x03\x03");
}

#[test]
fn text_sources_and_supplied_headers_can_be_preprocessed() {
    let folder = tempfile::tempdir().unwrap();
    let mut build = Build::new();
    build.cpu("z80").out_dir(&folder).source_text("main.S", "#include \"n.h\"\n db N");
    let error = build.file("n.h", "#define N 300").try_build().unwrap_err();
    assert!(error.to_string().contains("--> main.S:2:"), "{error}");
    assert_eq!(build.file("n.h", "#define N 5").try_build().unwrap()[0].assembly.raw(), [5]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
