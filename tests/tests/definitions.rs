//! Where names are defined and used, as an editor asks for it.

use romsmith::image::{Assembly, DefinitionKind};
use romsmith::{Detail, Options, Product, assemble_text};

fn product(syntax: &str, text: &str) -> Product {
    let mut options = Options::for_cpu("z80");
    (options.detail, options.syntax) = (Detail::References, Some(syntax.parse().unwrap()));
    assemble_text(text, &options).product
}

/// The kind of a name, the line that defines it, and those that use it.
fn lines(assembly: &Assembly, name: &str) -> (DefinitionKind, usize, Vec<usize>) {
    let found = assembly.definitions.iter().find(|it| it.name == name).unwrap();
    let line = |span| assembly.sources.file_line(span).1;
    (found.kind, line(found.span), found.uses.iter().copied().map(line).collect())
}

#[test]
fn each_use_is_recorded_although_its_text_repeats() {
    let text = "size equ 2\npad macro\n nop\n endm\nmain proc\n ld a,size\n ld a,size\n.x: pad\n jr .x\n jp done\n endp\ndone: ret";
    let Product::Complete(assembly) = product("native", text) else { panic!("it has errors") };
    assert_eq!(lines(&assembly, "SIZE"), (DefinitionKind::Constant, 1, vec![6, 7]));
    assert_eq!(lines(&assembly, "PAD"), (DefinitionKind::Macro, 2, vec![8]));
    assert_eq!(lines(&assembly, "MAIN.X"), (DefinitionKind::Label, 8, vec![9]));
    assert_eq!(lines(&assembly, "DONE"), (DefinitionKind::Label, 12, vec![10]));
    let uses = assembly.definitions.iter().flat_map(|it| &it.uses);
    let texts: Vec<_> = uses.map(|&it| assembly.sources.text(it)).collect();
    assert_eq!(texts, ["size", "size", "pad", ".x", "done"]);
}

#[test]
fn a_use_belongs_to_the_name_that_it_turns_out_to_mean() {
    let Product::Complete(assembly) =
        product("sjasmplus", " module m\n jp out\n endmodule\nout: ret")
    else {
        panic!("it has errors")
    };
    assert_eq!(lines(&assembly, "out"), (DefinitionKind::Label, 4, vec![2]));
}

#[test]
fn a_source_with_an_unreadable_line_yields_the_others() {
    let Product::Partial(assembly) = product("native", "start: ld a,(\n jp start\nnext: ret")
    else {
        panic!("it is not partial")
    };
    assert_eq!(lines(&assembly, "START"), (DefinitionKind::Label, 1, vec![2]));
    assert_eq!(assembly.symbols.iter().map(|it| it.value).collect::<Vec<_>>(), [0, 3]);
}
