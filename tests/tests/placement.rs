//! Properties of placement, on random sets of sections.

use std::fmt::Write;

use romsmith::image::{Assembly, RegionKind, Section, SymbolKind, Usage};
use romsmith::{Options, assemble_text};
use romsmith_tests::{Case, Random, check_modes_agree, shown};

/// The name, the start, the size, the first and the last bank, and whether it is RAM.
const REGIONS: [(&str, u64, u64, u32, u32, bool); 4] = [
    ("code", 0x100, 0x80, 0, 0, false),
    ("banked", 0x4000, 0x20, 1, 5, false),
    ("zp", 0x10, 0x60, 0, 0, true),
    ("ram", 0x800, 0x40, 0, 1, true),
];

/// What a section asks for.
#[derive(Default)]
struct Wish {
    region: usize,
    at: Option<u64>,
    bank: Option<u32>,
    with: Option<usize>,
    align: u64,
    runs_in_ram: bool,
    is_optional: bool,
    /// The section whose label it uses, and the bytes after that instruction.
    uses: Option<usize>,
    length: u64,
}

fn below(random: &mut Random, count: usize) -> usize {
    random.within(0..=count as i64 - 1) as usize
}

fn wishes(random: &mut Random) -> Vec<Wish> {
    let count = 2 + below(random, 14);
    let mut all: Vec<Wish> = Vec::new();
    for _ in 0..count {
        let region = below(random, REGIONS.len());
        let (_, start, size, first, last, is_ram) = REGIONS[region];
        let (align, length) = ([1, 1, 2, 3, 8][below(random, 5)], below(random, 14) as u64);
        let mut wish =
            Wish { region, align, length, is_optional: below(random, 4) == 0, ..Wish::default() };
        wish.uses = (!is_ram && below(random, 2) == 0).then(|| below(random, count));
        match below(random, 9) {
            0 => {
                wish.at =
                    Some((start + below(random, size as usize - 24) as u64).next_multiple_of(align))
            }
            1 => wish.bank = Some(first + below(random, (last - first + 1) as usize) as u32),
            2 => wish.with = all.iter().rposition(|it| it.region == region),
            3 => wish.runs_in_ram = !is_ram,
            _ => {}
        }
        all.push(wish);
    }
    all
}

fn source(wishes: &[Wish]) -> String {
    let mut text = String::new();
    for (name, start, size, first, last, is_ram) in REGIONS {
        let banks = if last > 0 { format!(", banks {first}, {last}") } else { String::new() };
        _ = writeln!(
            text,
            " region {name}, {start}, {size}{banks}{}",
            if is_ram { ", ram" } else { "" }
        );
    }
    for (index, wish) in wishes.iter().enumerate() {
        _ = write!(text, " section s{index} in {}, align {}", REGIONS[wish.region].0, wish.align);
        let options = [
            wish.at.map(|it| format!("at {it}")),
            wish.bank.map(|it| format!("bank {it}")),
            wish.with.map(|it| format!("with s{it}")),
            wish.runs_in_ram.then(|| "run ram".into()),
            wish.is_optional.then(|| "optional".into()),
        ];
        options.into_iter().flatten().for_each(|it| _ = write!(text, ", {it}"));
        let load = wish.uses.map_or(String::new(), |it| format!("lda s{it}"));
        let value = if REGIONS[wish.region].5 { String::new() } else { format!(", {index}") };
        _ = writeln!(text, "\ns{index}: {load}\n ds {}{value}\n endsection", wish.length);
    }
    text
}

fn check(wishes: &[Wish], assembly: &Assembly) {
    let (sections, raw) = (&assembly.sections, assembly.raw());
    let mut is_kept: Vec<bool> = wishes.iter().map(|it| !it.is_optional).collect();
    for _ in wishes {
        for (index, used) in
            wishes.iter().enumerate().filter_map(|(index, it)| Some((index, it.uses?)))
        {
            is_kept[used] |= is_kept[index];
        }
    }
    // Each unit that is taken, as its load address or, for RAM in one bank, its run address.
    let mut taken = std::collections::HashSet::new();
    for (index, (wish, section)) in wishes.iter().zip(sections).enumerate() {
        assert_eq!(section.is_dropped, !is_kept[index], "s{index}");
        let (&Section { run, size, bank, load, .. }, true) = (section, is_kept[index]) else {
            continue;
        };
        let (_, start, room, first, last, _) =
            REGIONS[if wish.runs_in_ram { 3 } else { wish.region }];
        assert!(start <= run && run + size <= start + room, "s{index} leaves its region");
        assert!(wish.runs_in_ram || (first..=last).contains(&bank.unwrap_or(0)));
        assert!(run % wish.align == 0 || size == 0, "s{index} is not aligned");
        assert!(
            wish.at.is_none_or(|it| it == run)
                && wish.bank.is_none_or(|it| it == bank.unwrap_or(0))
        );
        assert!(wish.with.is_none_or(|it| !is_kept[it] || sections[it].bank == bank));
        let mut bytes = match wish.uses.map(|it| sections[it].run) {
            Some(address @ ..0x100) => vec![0xA5, address as u8],
            Some(address) => vec![0xAD, address as u8, (address >> 8) as u8],
            None => Vec::new(),
        };
        bytes.resize(bytes.len() + wish.length as usize, index as u8);
        assert_eq!(bytes.len() as u64, size);
        if let Some(load) = load.filter(|_| size > 0) {
            assert_eq!(raw[load as usize - 0x100..][..bytes.len()], bytes, "s{index}");
        }
        let place = load.map_or((Some(bank), run), |it| (None, it));
        assert!((0..size).all(|it| taken.insert((place.0, place.1 + it))), "s{index} overlaps");
    }
    for (number, &(name, _, size, ..)) in REGIONS.iter().enumerate() {
        let banks = || assembly.usage.iter().filter(|it| it.region.as_deref() == Some(name));
        assert!(banks().all(|it| it.used + it.free.iter().map(|it| it.end - it.start).sum::<u64>() == size));
        let takes_room = |it: &(&Wish, &Section)| {
            !it.1.is_dropped && (it.0.region == number || it.0.runs_in_ram && name == "ram")
        };
        let sizes = wishes.iter().zip(sections).filter(takes_room).map(|it| it.1.size);
        assert_eq!(banks().map(|it| it.used).sum::<u64>(), sizes.sum::<u64>(), "{name}");
    }
}

#[test]
fn random_sections_keep_every_constraint_or_are_refused() {
    let (mut random, mut placed) = (Random(15), 0);
    for _ in 0..400 {
        let wishes = wishes(&mut random);
        let case = Case { cpu: "6502".into(), source: source(&wishes), ..Case::default() };
        check_modes_agree(&case).unwrap_or_else(|why| panic!("{}{why}", case.source));
        match assemble_text(&case.source, &Options::for_cpu("6502")).into_result() {
            Ok(assembly) => {
                let is_sound = std::panic::catch_unwind(|| check(&wishes, &assembly)).is_ok();
                assert!(is_sound, "{}", case.source);
                placed += 1;
            }
            Err(errors) => {
                let said = shown(&errors);
                assert!(
                    said.contains("does not fit") || said.contains("overlaps"),
                    "{}{said}",
                    case.source
                );
            }
        }
    }
    assert!(placed > 300, "only {placed} found room");
}

fn assembled(text: &str, size: Option<u64>) -> Assembly {
    let mut options = Options::for_cpu("z80");
    options.size = size;
    assemble_text(text, &options).into_result().unwrap()
}

fn figures(assembly: &Assembly) -> Vec<(Option<u32>, u64, u64)> {
    assembly.usage.iter().map(|it| (it.bank, it.used, it.size - it.used)).collect()
}

#[test]
fn padding_and_the_room_up_to_the_size_are_free() {
    let text = " nop\n align 8\nbuffer: ds 4\n org $20\n db 1, 2\nlast: ds $30-$";
    assert_eq!(figures(&assembled(text, Some(0x100))), [(None, 7, 0x100 - 7)]);
    assert_eq!(assembled(text, Some(0x100)).usage[0].free, [1..8, 12..0x20, 0x22..0x100]);
    assert_eq!(figures(&assembled(text, None)), [(None, 7, 0x1_0000 - 7)]);
}

#[test]
fn banks_that_org_starts_have_accounts_of_their_own() {
    let text = " org $4000,rel\none: ret\n align $4000\n org $4000,rel\n ds $4000\n org $4000,rel\nthree: align 2\n db 0\n ret";
    let assembly = assembled(text, Some(0xC000));
    assert_eq!(
        figures(&assembly),
        [(Some(0), 1, 0x3FFF), (Some(1), 0, 0x4000), (Some(2), 2, 0x3FFE)]
    );
    let labels: Vec<_> = assembly.symbols.iter().map(|it| (it.bank, it.size, it.kind)).collect();
    assert_eq!(labels, [(Some(0), 1, SymbolKind::Code), (Some(2), 2, SymbolKind::Code)]);
}

#[test]
fn a_ram_section_outside_regions_has_an_account() {
    let assembly = assembled(" section vars, $c000, 16\n ds 3\n endsection\n nop", None);
    let Usage { kind, start, used, size, .. } = assembly.usage[1];
    assert_eq!((kind, start, used, size), (RegionKind::Ram, 0xC000, 3, 16));
}

#[test]
fn every_jump_of_a_table_is_one_of_its_mnemonics() {
    let tables =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../assembler/cpus")).unwrap();
    for name in
        tables.map(|it| it.unwrap().path().file_stem().unwrap().to_string_lossy().into_owned())
    {
        let (table, jumps) = (
            romsmith_tests::load_table(&name, &mut Default::default()).unwrap(),
            assembled(&format!(" cpu {name}\n db 0"), None).cpu.jumps,
        );
        let unknown: Vec<_> =
            jumps.iter().filter(|it| !romsmith::cpu::Cpu::knows(&table, it)).collect();
        assert!(!jumps.is_empty() && unknown.is_empty(), "{name}: {unknown:?}");
    }
}

#[test]
fn a_label_in_a_module_ends_the_label_before_it() {
    let source = "top: nop\n module m\nf proc\n nop\n.x: nop\n endp\ng: ret\n endmodule";
    let assembly = romsmith::assemble_text(source, &Options::for_cpu("z80")).into_result().unwrap();
    let sizes: Vec<_> = assembly.symbols.iter().map(|it| (&*it.name, it.size)).collect();
    assert_eq!(sizes, [("TOP", 1), ("M.F", 2), ("M.F.X", 1), ("M.G", 1)]);
}

#[test]
fn a_label_before_an_origin_does_not_name_the_space_after_it() {
    let source = " nop\nlast:\n org $4000, rel\n ds 16\n nop";
    let assembly = romsmith::assemble_text(source, &Options::for_cpu("z80")).into_result().unwrap();
    assert_eq!(assembly.usage.iter().map(|it| it.used).sum::<u64>(), 2);
}
