//! Programs to time, the same on every run, with the labels and comments of a real ROM.

use std::fmt::Write;

use romsmith_tests::Random;

use super::styles::Style;

/// So many routines make 29,201 lines, and fill most of a Z80's memory.
pub const ROM: usize = 1200;

/// A source, and the addresses that its statements take by the data book.
pub struct Program {
    pub text: String,
    pub size: usize,
}

/// A program of routines that call each other, in as many banks as they need.
pub fn program(style: &Style, routines: usize) -> Program {
    let mut writer =
        Writer { draws: Random(1), bank: 0..0, routine: 0, text: String::new(), size: 0 };
    if let Some(equ) = style.equ {
        for setting in 0..routines.min(ROM) / 3 {
            let value = writer.random(128);
            _ = writeln!(writer.text, "setting{setting}{equ} {value}");
        }
    }
    let (forms, end) = (read_forms(style.forms), read_forms(style.end));
    for routine in 0..routines {
        if routine % style.routines_in_bank == 0 {
            writer.bank = routine..routines.min(routine + style.routines_in_bank);
            let is_banked = routines > style.routines_in_bank;
            _ = writeln!(writer.text, "\t{}{}", style.origin, if is_banked { ",rel" } else { "" });
        }
        writer.routine = routine;
        writer.routine(&forms, &end, routines.min(ROM) / 3);
    }
    Program { text: writer.text, size: writer.size }
}

/// The text for each number below `count`, on a line of its own.
pub fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// The size and the text of a statement.
type Form = (usize, &'static str);

fn read_forms(forms: &'static str) -> Vec<Form> {
    let read = |form: &'static str| {
        let (size, text) = form.trim().split_once(' ')?;
        Some((size.parse().ok()?, text))
    };
    forms.split('|').map(|form| read(form).expect("a form starts with its size")).collect()
}

struct Writer {
    draws: Random,
    /// The routines that the present one can reach.
    bank: std::ops::Range<usize>,
    routine: usize,
    text: String,
    size: usize,
}

impl Writer {
    fn random(&mut self, bound: usize) -> usize {
        self.draws.within(0..=bound as i64 - 1) as usize
    }

    fn routine(&mut self, forms: &[Form], end: &[Form], settings: usize) {
        self.text += "\n; what the next routine does, and which registers it keeps\n";
        _ = writeln!(self.text, "routine{}:", self.routine);
        for index in 0..18 {
            if index == 6 {
                _ = writeln!(self.text, "again{}:", self.routine);
            }
            let form = forms[self.random(forms.len())];
            self.statement(form, settings);
        }
        end.iter().for_each(|&form| self.statement(form, settings));
    }

    fn statement(&mut self, (size, form): Form, settings: usize) {
        self.size += size;
        self.text.push('\t');
        for character in form.chars() {
            let text = match character {
                'R' => ["a", "b", "c", "d", "e", "h", "l"][self.random(7)].into(),
                'P' => ["bc", "de", "hl"][self.random(3)].into(),
                'B' => self.random(8).to_string(),
                'N' => self.random(128).to_string(),
                'S' => format!("setting{}", self.random(settings)),
                'L' => format!("routine{}", self.bank.start + self.random(self.bank.len())),
                'A' => format!("again{}", self.routine),
                _ => {
                    self.text.push(character);
                    continue;
                }
            };
            self.text += &text;
        }
        let has_comment = self.random(5) < 3;
        self.text += if has_comment { "\t; save the screen pointer\n" } else { "\n" };
    }
}
