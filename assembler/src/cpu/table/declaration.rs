//! The entries of a table that are not rows: settings, words, sets, values, states and warnings.

use std::num::NonZeroU64;
use std::sync::Arc;

use super::definition::{Definition, Kind, Member, Message, Set, State};
use super::scanner::{Parsed, Scanner, guess};
use super::value::ValueKind;
use crate::cpu::{ByteOrder, Word, WordKind};

#[rustfmt::skip]
const DECLARATIONS: &[&str] = &[
    "extends", "unit", "order", "memory", "bank", "elf", "notation", "prefixes", "registers",
    "conditions", "keywords", "jumps", "set", "value", "state", "warning", "remove",
];
const MOST_MEMBERS: usize = 1024;
const MOST_STATES: usize = 256;

impl Definition {
    pub fn declare(&mut self, text: &mut Scanner) -> Parsed<()> {
        let start = text.start();
        let cpu = &mut self.description;
        match text.name() {
            "unit" => cpu.unit_bits = text.number_in(4, 32)? as u32,
            "memory" => cpu.address_limit = text.number_in(1, 1 << 32)? as u64,
            "bank" => cpu.counter_block = NonZeroU64::new(text.number_in(1, 1 << 32)? as u64),
            "elf" => {
                cpu.elf_machine = text.number_in(0, 0xFFFF)? as u16;
                cpu.elf_flags =
                    if text.is_done() { 0 } else { text.number_in(0, u32::MAX.into())? as u32 };
            }
            "order" if text.eat_keyword("little") => cpu.byte_order = ByteOrder::Little,
            "order" if text.eat_keyword("big") => cpu.byte_order = ByteOrder::Big,
            "order" => return Err(text.expected("`little` or `big`")),
            "notation" => self.declare_notation(text)?,
            "prefixes" => {
                while text.peek().is_ascii_punctuation() {
                    cpu.notation.prefixes.push(text.touching() as char);
                    text.at += 1;
                }
            }
            "registers" => self.declare_words(text, WordKind::Register)?,
            "conditions" => self.declare_words(text, WordKind::Condition)?,
            "keywords" => self.declare_words(text, WordKind::Keyword)?,
            "jumps" => {
                while text.peek().is_ascii_alphabetic() {
                    cpu.jumps.push(text.word().into());
                }
            }
            "set" => self.declare_set(text)?,
            "value" => {
                let name = new_name(text)?;
                text.expect("=")?;
                let kind = ValueKind::parse(name, text, &|it| self.state_term(it))?;
                let name = self.names.add(name);
                self.names[name].kind = Some(Kind::Value(Arc::new(kind)));
            }
            "state" => self.declare_state(text)?,
            "warning" => {
                let name = new_name(text)?;
                cpu.warnings.push(name.into());
                self.warnings.push(Message::parse(Some(name), text)?);
            }
            "extends" => return Err(text.fault(start, "`extends` must be the first entry")),
            "" => return Err(text.expected("a declaration, a row, or a comment after `;`")),
            word => {
                let fault = text.fault(start, format!("`{word}` is not a declaration"));
                let fault = fault.help("a row has `=>` between its pattern and its encoding");
                return Err(fault.suggest(guess(word, DECLARATIONS.iter().copied())));
            }
        }
        text.expect_end()
    }

    fn declare_notation(&mut self, text: &mut Scanner) -> Parsed<()> {
        let notation = &mut self.description.notation;
        while !text.is_done() {
            let mut before = *text;
            match text.name() {
                "indirect-parentheses" => notation.indirect_parentheses = true,
                "offset-before-parentheses" => notation.offset_before_parentheses = true,
                "blanks-separate" => notation.blanks_separate = true,
                "square-brackets" => {
                    self.square_brackets = true;
                    notation.prefixes.push('[');
                }
                _ => {
                    return Err(before.expected(
                        "`indirect-parentheses`, `offset-before-parentheses`, `blanks-separate` or \
                         `square-brackets`",
                    ));
                }
            }
        }
        Ok(())
    }

    fn declare_words(&mut self, text: &mut Scanner, kind: WordKind) -> Parsed<()> {
        while !text.is_done() {
            if !matches!(text.peek(), b'a'..=b'z' | b'_') {
                return Err(text.expected("a name"));
            }
            let name = text.word();
            let words = &mut self.description.words;
            let key = self.names.add(name);
            let index = *self.names[key].word.get_or_insert(words.len() as u32);
            match words.get_mut(index as usize) {
                Some(word) => word.kind = kind,
                None => words.push(Word { name: name.into(), kind }),
            }
            text.eat(",");
        }
        Ok(())
    }

    fn declare_set(&mut self, text: &mut Scanner) -> Parsed<()> {
        let start = text.start();
        let name = new_name(text)?;
        let key = self.names.add(name);
        let index = match (text.eat("+="), &self.names[key].kind) {
            (true, &Some(Kind::Set(index))) => index,
            (true, _) => {
                return Err(text.fault(start, format!("there is no set `{name}` to add to")));
            }
            (false, _) => {
                text.expect("=")?;
                self.names[key].kind = Some(Kind::Set(self.sets.len()));
                self.sets.push(Set { name: key, members: Vec::new() });
                self.sets.len() - 1
            }
        };
        let members = &mut self.sets[index].members;
        while !text.is_done() || members.is_empty() {
            let start = text.start();
            let name = text.word();
            if name.is_empty() {
                return Err(text.expected("a member, such as `a` or `a:7`"));
            }
            let code = match text.eat(":") {
                true => text.number_in(0, u32::MAX.into())?,
                false => members.last().map_or(0, |it| it.code + 1),
            };
            if members.len() == MOST_MEMBERS {
                return Err(text.fault(start, format!("a set may have {MOST_MEMBERS} members")));
            }
            let key = self.names.add(name);
            if members.iter().any(|it| it.name == key) {
                return Err(text.fault(start, format!("`{name}` is already in this set")));
            }
            members.push(Member { name: key, code });
            text.eat(",");
        }
        Ok(())
    }

    fn declare_state(&mut self, text: &mut Scanner) -> Parsed<()> {
        let start = text.start();
        let name = new_name(text)?;
        if name.len() == 1 || name.contains('-') {
            let message = "the name of a state has two letters or more, and no `-`";
            return Err(text.fault(start, message));
        }
        text.expect("=")?;
        let first = text.number()?;
        let state = State { name: name.into(), first, is_transient: text.eat_keyword("transient") };
        match self.state(name) {
            Some(index) => self.states[index] = state,
            None if self.states.len() < MOST_STATES => self.states.push(state),
            None => return Err(text.fault(start, format!("a table may have {MOST_STATES} states"))),
        }
        self.description.stateful = true;
        Ok(())
    }
}

fn new_name<'a>(text: &mut Scanner<'a>) -> Parsed<&'a str> {
    if text.peek().is_ascii_lowercase() { Ok(text.name()) } else { Err(text.expected("a name")) }
}
