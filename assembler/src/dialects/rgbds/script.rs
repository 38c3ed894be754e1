//! The link script, which gives sections their banks and addresses.

use super::arrange::Joined;
use super::memory::{Memory, merge};
use crate::extension::units::*;

/// How deep scripts may include each other.
const DEEPEST: usize = 64;

enum Word {
    /// In lower case.
    Bare(String),
    Quoted(String),
}

struct Script<'s, 'p> {
    program: &'s mut Program<'p>,
    sections: &'s mut [Joined],
    indexes: &'s HashMap<String, usize>,
    /// The bank in use; there is none after `ROMX FLOATING`.
    memory: Option<Memory>,
    bank: Option<i64>,
    /// Where each bank stands.
    counters: HashMap<(u8, i64), i64>,
    /// While addresses float: a multiple, and how far past it the next section starts.
    floating: Option<(i64, i64)>,
}

/// Reads a number as a script or an option writes it.
pub fn number(text: &str) -> Option<i64> {
    let text = text.to_ascii_lowercase().replace('_', "");
    let prefixes = [("$", 16), ("0x", 16), ("&", 8), ("0o", 8), ("%", 2), ("0b", 2), ("", 10)];
    let (digits, base) = prefixes.iter().find_map(|it| Some((text.strip_prefix(it.0)?, it.1)))?;
    u32::from_str_radix(digits, base).ok().map(i64::from)
}

pub fn apply(
    program: &mut Program,
    text: Span,
    sections: &mut [Joined],
    indexes: &HashMap<String, usize>,
) -> Result<()> {
    let (memory, bank, counters, floating) = Default::default();
    Script { program, sections, indexes, memory, bank, counters, floating }.run(text, 0)
}

/// The words of a line. A comma is as good as a blank.
fn words(line: &str) -> Result<Vec<Word>, String> {
    let (mut words, mut rest) = (Vec::new(), line.chars().peekable());
    while let Some(first) = rest.next().filter(|&it| it != ';') {
        let mut text = String::new();
        if first == '"' {
            loop {
                text.push(match rest.next().ok_or("this name has no closing quote")? {
                    '"' => break,
                    '\\' => match rest.next() {
                        Some('n') => '\n',
                        Some('r') => '\r',
                        Some('t') => '\t',
                        Some('0') => '\0',
                        Some(mark @ ('\\' | '"' | '\'')) => mark,
                        _ => return Err("this backslash starts no escape".into()),
                    },
                    other => other,
                });
            }
            words.push(Word::Quoted(text));
        } else if !" \t,".contains(first) {
            text.extend(
                std::iter::once(first)
                    .chain(std::iter::from_fn(|| rest.next_if(|it| !" \t,;\"".contains(*it)))),
            );
            words.push(Word::Bare(text.to_ascii_lowercase()));
        }
    }
    Ok(words)
}

impl Script<'_, '_> {
    fn run(&mut self, text: Span, depth: usize) -> Result<()> {
        let source = self.program.sources.get(text.source).clone();
        for index in 0..source.line_starts().len() {
            let range = source.line_range(index);
            let line = source.text()[range.clone()].trim_start();
            let span =
                Span { start: (range.end - line.len()) as u32, end: range.end as u32, ..text };
            let outcome = match words(line).as_deref() {
                Ok([Word::Bare(word), Word::Quoted(name)]) if word == "include" => {
                    ensure!(
                        depth < DEEPEST,
                        span,
                        "scripts include each other deeper than the limit of {DEEPEST}"
                    );
                    let text = self.program.include(name, span)?;
                    self.run(text, depth + 1).map(Ok)?
                }
                Ok([Word::Quoted(name)]) => self.place(name, false),
                Ok([Word::Quoted(name), Word::Bare(word)]) if word == "optional" => {
                    self.place(name, true)
                }
                Ok(words) => self.directive(
                    &words
                        .iter()
                        .map(|it| if let Word::Bare(word) = it { word } else { "\"" })
                        .collect::<Vec<_>>(),
                ),
                Err(why) => Err(why.clone()),
            };
            if let Err(why) = outcome {
                self.program.report(Fault::new(span, why));
            }
        }
        Ok(())
    }

    fn directive(&mut self, words: &[&str]) -> Result<(), String> {
        let number =
            |text: &str| number(text).ok_or_else(|| format!("{} is no number", quoted(text)));
        let Some((first, rest)) = words.split_first() else { return Ok(()) };
        if let Some(&(_, memory)) = Memory::ALL.iter().find(|it| it.0 == *first) {
            let banks = memory.banks(&self.program.options.linking);
            let bank = match rest {
                [] | ["floating"] if banks.start() == banks.end() => Some(0),
                ["floating"] => None,
                [bank] => Some(number(bank)?),
                _ => {
                    return Err(format!(
                        "{} needs the number of a bank, or `FLOATING`",
                        memory.name()
                    ));
                }
            };
            ensure!(
                bank.is_none_or(|it| banks.contains(&it)),
                format!("{} has the banks {} to {}", memory.name(), banks.start(), banks.end())
            );
            (self.memory, self.bank, self.floating) =
                (Some(memory), bank, bank.is_none().then_some((1, 0)));
            return Ok(());
        }
        match (*first, rest, self.floating) {
            ("floating", [], _) => self.floating = self.memory().map(|_| Some((1, 0)))?,
            ("org", [address], _) => {
                let (address, now) = (number(address)?, self.address()?);
                ensure!(address >= now, format!("the address is already ${now:04X}, and cannot go back"));
                self.move_to(address)?;
                self.floating = None;
            }
            ("ds", [count], _) => self.skip(number(count)?)?,
            ("align", [bits] | [bits, _], floating) => {
                let (bits, offset) = (number(bits)?, rest.get(1).map_or(Ok(0), |it| number(it))?);
                ensure!(bits <= 16 - i64::from(floating.is_some()), format!("an address cannot be aligned to {bits} bits here"));
                ensure!(offset >> bits == 0, format!("the offset must be less than {}", 1 << bits));
                match floating {
                    Some(_) => self.floating = Some((1 << bits, offset)),
                    None => self.skip((offset - self.address()?).rem_euclid(1 << bits))?,
                }
            }
            _ => return Err("expected a sort of memory, a section's name in quotes, `ORG`, `FLOATING`, `ALIGN`, `DS` or `INCLUDE`".into()),
        }
        Ok(())
    }

    fn memory(&self) -> Result<Memory, String> {
        Ok(self.memory.ok_or("no line above this names a sort of memory, such as `ROM0`")?)
    }

    fn address(&self) -> Result<i64, String> {
        let (memory, bank) =
            (self.memory()?, self.bank.ok_or("a bank that floats has no addresses")?);
        Ok(self.counters.get(&(memory as u8, bank)).map_or(memory.start(), |&it| it))
    }

    fn move_to(&mut self, address: i64) -> Result<(), String> {
        let memory = self.memory()?;
        let end = memory.start() + memory.size(&self.program.options.linking);
        ensure!(
            address <= end,
            format!(
                "this ends {} past the end of {}",
                counted(address - end, "byte"),
                memory.name()
            )
        );
        self.counters.insert((memory as u8, self.bank.unwrap_or(0)), address);
        Ok(())
    }

    fn skip(&mut self, count: i64) -> Result<(), String> {
        match &mut self.floating {
            Some((align, offset)) => *offset = (*offset + count) % *align,
            None => self.move_to(self.address()? + count)?,
        }
        Ok(())
    }

    fn place(&mut self, name: &str, is_optional: bool) -> Result<(), String> {
        let kind = self.memory()? as u8;
        let Some(&index) = self.indexes.get(name) else {
            let names = self.sections.iter().map(|it| it.name.as_str());
            let hint = nearest(name, names.take(10_000))
                .map_or(String::new(), |it| format!("; did you mean {}?", quoted(it)));
            return if is_optional {
                Ok(())
            } else {
                Err(format!("there is no section {}{hint}", quoted(name)))
            };
        };
        let at = self.floating.is_none().then(|| self.address()).transpose()?;
        let ((align, offset), section) =
            (self.floating.unwrap_or((1, 0)), &mut self.sections[index]);
        let asked = Wishes { kind, at, bank: self.bank, ..Wishes::default() };
        merge(&mut section.wishes, &asked, 0)
            .map_err(|why| format!("the section {} cannot lie here: {why}", quoted(name)))?;
        // Whatever floats here does so even if the source has fixed it.
        section.wishes = Wishes { align, offset, ..asked };
        let size = section.size;
        self.skip(size)
    }
}
