//! Turns a seed into a program.

use std::collections::{BTreeMap, BTreeSet};

use super::grammar::{Grammar, Rules};
use crate::{Case, Random};

/// How many blocks may hold each other.
const MAX_DEPTH: u32 = 2;

/// A program, and what it was made of.
pub struct RandomProgram<'a> {
    /// Its files and settings. It has no expected result.
    pub case: Case,
    /// The templates that were used.
    pub templates: BTreeSet<&'a str>,
}

impl Grammar {
    /// The program with this seed.
    pub fn program(&self, seed: u64) -> RandomProgram<'_> {
        let mut random = Random(seed);
        let (cpu, rules) = random.pick(&self.cpus);
        let mut writer = Writer {
            rules,
            random,
            earlier: BTreeMap::new(),
            templates: BTreeSet::new(),
            words: BTreeSet::new(),
            serial: 0,
            depth: 0,
        };
        let case = Case {
            name: format!("{} program {seed}", self.syntax),
            cpu: cpu.clone(),
            syntax: Some(self.syntax.clone()),
            args: self.args.clone(),
            files: self.files.iter().map(|(name, it)| (name.clone(), writer.fill(it))).collect(),
            source: writer.source(self),
            ..Case::default()
        };
        RandomProgram { case, templates: writer.templates }
    }
}

struct Writer<'a> {
    rules: &'a Rules,
    random: Random,
    /// The templates that each rule has taken so far, with what they gave.
    earlier: BTreeMap<&'a str, Vec<(&'a str, String)>>,
    templates: BTreeSet<&'a str>,
    /// The runs of letters in the templates that were used.
    words: BTreeSet<&'a str>,
    serial: u32,
    depth: u32,
}

impl<'a> Writer<'a> {
    fn source(&mut self, grammar: &'a Grammar) -> String {
        let (start, end) = (self.each("start"), self.each("end"));
        let most = *self.random.pick(&[3, 6, 14]);
        let mut parts: Vec<_> =
            (0..self.random.within(1..=most)).map(|_| self.rule("part")).collect();
        let (mut above, mut defined) = (Vec::new(), BTreeSet::new());
        // A definition may use further names.
        while let Some((name, template)) = (grammar.above.iter().chain(&grammar.anywhere))
            .find(|(name, _)| self.words.contains(name.as_str()) && !defined.contains(name))
        {
            defined.insert(name);
            let definition = self.fill(template);
            if grammar.above.contains_key(name) {
                above.push(definition);
            } else {
                parts.insert(self.random.within(0..=parts.len() as i64) as usize, definition);
            }
        }
        [start, above, parts, end].concat().join("\n") + "\n"
    }

    /// Every template of a rule that a syntax need not have.
    fn each(&mut self, name: &str) -> Vec<String> {
        self.rules.get(name).into_iter().flatten().map(|it| self.fill(it)).collect()
    }

    fn rule(&mut self, name: &'a str) -> String {
        let templates =
            self.rules.get(name).unwrap_or_else(|| panic!("no rule is called `{name}`"));
        // Favouring earlier choices makes a few features meet often, rather than all of them rarely.
        let template = match self.earlier.get(name) {
            Some(earlier) if self.random.within(0..=2) == 0 => self.random.pick(earlier).0,
            _ => self.random.pick(templates).as_str(),
        };
        let text = self.fill(template);
        self.earlier.entry(name).or_default().push((template, text.clone()));
        text
    }

    fn fill(&mut self, template: &'a str) -> String {
        self.templates.insert(template);
        self.serial += 1;
        let serial = self.serial;
        let mut text = String::new();
        for (index, piece) in template.split('`').enumerate() {
            text += &match piece {
                _ if index % 2 == 0 => {
                    self.words.extend(piece.split(|c: char| !c.is_ascii_alphabetic()));
                    piece.into()
                }
                "#" => serial.to_string(),
                "block" => self.block(),
                _ => match piece.split_once(' ') {
                    Some(("old", name)) => self.again(name),
                    Some(("last", name)) => self.earlier[name].last().unwrap().1.clone(),
                    _ => self.rule(piece),
                },
            };
        }
        text
    }

    fn again(&mut self, name: &'a str) -> String {
        match self.earlier.get(name) {
            Some(texts) => self.random.pick(texts).1.clone(),
            None => self.rule(name),
        }
    }

    fn block(&mut self) -> String {
        self.depth += 1;
        let rule = if self.depth < MAX_DEPTH { "inner" } else { "line" };
        let lines: Vec<_> = (0..self.random.within(1..=3)).map(|_| self.rule(rule)).collect();
        self.depth -= 1;
        lines.join("\n")
    }
}
