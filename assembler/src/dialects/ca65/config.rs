//! Reads the configuration of ld65 into entries with attributes. [`arrange`](super::arrange) gives
//! them their meaning.

use super::ARITHMETIC;
use super::features::no_such;
use crate::extension::units::*;

/// How deep brackets and signs may nest.
const DEEPEST: u32 = 200;
/// The value of `%S`, unless the configuration or `org` gives one.
const START: i64 = 0x200;

/// The blocks, each with the attributes that its entries may have.
const BLOCKS: [(&str, &str); 5] = [
    ("MEMORY", "start size type file define fill fillval bank"),
    ("SEGMENTS", "load run type start offset align align_load define optional fillval"),
    ("SYMBOLS", "type value addrsize"),
    ("FILES", "format"),
    ("FEATURES", "default type label count segment order import"),
];

#[derive(Default)]
pub struct Config {
    pub areas: Vec<Entry>,
    pub segments: Vec<Entry>,
    pub symbols: Vec<Entry>,
}

/// `NAME: key = value, ...;`
pub struct Entry {
    pub name: String,
    pub span: Span,
    attributes: Vec<(&'static str, Value)>,
}

pub struct Value {
    pub span: Span,
    /// In postfix form.
    steps: Vec<Step>,
}

#[derive(Clone, PartialEq)]
enum Step {
    Number(i64),
    Name(String),
    Text(String),
    Operator(Binary),
}

impl Entry {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.attributes.iter().find(|it| it.0 == key).map(|it| &it.1)
    }

    pub fn need(&self, key: &str) -> Result<&Value> {
        self.get(key)
            .ok_or_else(|| Fault::new(self.span, format!("{} has no `{key}`", quoted(&self.name))))
    }

    pub fn flag(&self, key: &str) -> Result<bool> {
        match self.get(key) {
            None => Ok(false),
            Some(Value { steps, .. }) if matches!(steps[..], [Step::Number(_)]) => {
                Ok(steps[0] != Step::Number(0))
            }
            Some(value) => {
                Ok(matches!(value.choice(&["yes", "no", "true", "false"])?, "yes" | "true"))
            }
        }
    }

    /// Which of some words an attribute is, if it is there.
    pub fn choice(&self, key: &str, words: &[&'static str]) -> Result<Option<&'static str>> {
        self.get(key).map(|it| it.choice(words)).transpose()
    }
}

impl Value {
    pub fn name(&self) -> Result<&str> {
        let [Step::Name(name)] = &self.steps[..] else { bail!(self.span, "expected a name") };
        Ok(name)
    }

    /// A file's name, in which `%O` stands for that of the image.
    pub fn text(&self) -> Result<&str> {
        let [Step::Text(text)] = &self.steps[..] else {
            bail!(self.span, "expected `%O`, or a name in quotes")
        };
        Ok(text)
    }

    fn choice(&self, words: &[&'static str]) -> Result<&'static str> {
        let found =
            words.iter().find(|it| self.name().is_ok_and(|name| it.eq_ignore_ascii_case(name)));
        let shown: Vec<_> = words.iter().map(|it| format!("`{it}`")).collect();
        found
            .copied()
            .ok_or_else(|| Fault::new(self.span, format!("expected {}", listed(&shown, "or"))))
    }

    /// Works it out, with the symbols that are exported by now.
    pub fn number(&self, program: &mut Program) -> Result<i64> {
        program.budget.spend(8 * self.steps.len(), self.span)?;
        let mut stack = Vec::new();
        for step in &self.steps {
            let number = match step {
                Step::Number(number) => *number,
                Step::Name(name) => match program.export(name, self.span) {
                    Some(number) => number?,
                    None => bail!(
                        self.span,
                        "no unit exports {}, and no entry above defines it",
                        quoted(name)
                    ),
                },
                Step::Text(_) => bail!(self.span, "expected a number, found a file's name"),
                Step::Operator(op) => {
                    let (right, left) = (stack.pop().unwrap_or(0), stack.pop().unwrap_or(0));
                    ARITHMETIC.binary(*op, left, right).map_err(|why| Fault::new(self.span, why))?
                }
            };
            stack.push(number);
        }
        Ok(stack.pop().unwrap_or(0))
    }

    pub fn number_in(&self, min: i64, max: i64, program: &mut Program) -> Result<i64> {
        let number = self.number(program)?;
        ensure!(
            (min..=max).contains(&number),
            self.span,
            "this must be {min} to {max}, not {number}"
        );
        Ok(number)
    }
}

struct Parser<'a> {
    text: &'a str,
    /// The token that has been read ahead, which is empty at the end, and where the one before ended.
    token: Span,
    previous_end: u32,
    start: i64,
}

pub fn read(program: &mut Program, text: Span) -> Result<Config> {
    let (source, options) = (program.sources.get(text.source).clone(), program.options);
    program.budget.spend(4 * source.text().len(), text)?;
    let start = if options.has_org { options.org as i64 } else { START };
    let mut parser =
        Parser { text: source.text(), token: Span { end: 0, ..text }, previous_end: 0, start };
    let mut config = Config::default();
    parser.next()?;
    while !parser.word().is_empty() {
        let (word, span) = (parser.word(), parser.token);
        ensure!(
            !word.eq_ignore_ascii_case("FORMATS"),
            span,
            "`FORMATS` is not supported: every file is plain binary"
        );
        let Some(&(block, keys)) = BLOCKS.iter().find(|it| it.0.eq_ignore_ascii_case(word)) else {
            bail!(span, "{}", no_such("block", word, BLOCKS.map(|it| it.0)));
        };
        parser.next()?;
        parser.expect("{")?;
        while !parser.eat("}")? {
            let entry = parser.entry(keys)?;
            match (block, entry.name.to_ascii_uppercase().as_str()) {
                ("MEMORY", _) => config.areas.push(entry),
                ("SEGMENTS", _) => config.segments.push(entry),
                ("SYMBOLS", _) => config.symbols.push(entry),
                ("FILES", _) => {
                    if let Some(format @ ("o65" | "atari")) =
                        entry.choice("format", &["bin", "binary", "o65", "atari"])?
                    {
                        bail!(
                            entry.span,
                            "the format `{format}` is not supported: every file is plain binary"
                        );
                    }
                }
                (_, "STARTADDRESS") => {
                    let default = entry.need("default")?.number_in(0, 0xFF_FFFF, program)?;
                    parser.start = if options.has_org { start } else { default };
                }
                // It adds a table only for a unit that imports its label, which then is not defined.
                (_, "CONDES") => {}
                _ => bail!(
                    entry.span,
                    "{}",
                    no_such("feature", &entry.name, ["STARTADDRESS", "CONDES"])
                ),
            }
        }
    }
    Ok(config)
}

impl<'a> Parser<'a> {
    fn word(&self) -> &'a str {
        &self.text[self.token.range()]
    }

    fn next(&mut self) -> Result<()> {
        let line_end = |text: &str| text.find(['\n', '\r']).unwrap_or(text.len());
        let mut rest = self.text[self.token.end as usize..].trim_start();
        while rest.starts_with('#') {
            rest = rest[line_end(rest)..].trim_start();
        }
        let (first, start) =
            (rest.chars().next().unwrap_or_default(), self.text.len() - rest.len());
        let after = rest.get(first.len_utf8()..).unwrap_or_default();
        let is_letter = |it: char| it.is_ascii_alphanumeric() || it == '_';
        self.previous_end = self.token.end;
        (self.token.start, self.token.end) = (start as u32, (self.text.len() - after.len()) as u32);
        self.token.end += match first {
            '"' => match after.find(['"', '\n', '\r']).filter(|&it| after[it..].starts_with('"')) {
                Some(length) => length + 1,
                None => bail!(self.token, "this string is not closed on its line"),
            },
            _ if is_letter(first) || "$%".contains(first) => {
                after.find(|it| !is_letter(it)).unwrap_or(after.len())
            }
            _ => 0,
        } as u32;
        Ok(())
    }

    fn eat(&mut self, word: &str) -> Result<bool> {
        let is_there = self.word() == word;
        if is_there {
            self.next()?;
        }
        Ok(is_there)
    }

    fn expect(&mut self, word: &str) -> Result<()> {
        if self.eat(word)? { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    fn expected(&self, what: &str) -> Fault {
        let end = Span { start: self.previous_end, end: self.previous_end, ..self.token };
        match self.word() {
            "" => Fault::new(end, format!("expected {what}, found the end of the file")),
            word => Fault::new(self.token, format!("expected {what}, found {}", quoted(word))),
        }
    }

    fn is_name(&self) -> bool {
        self.word().starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
    }

    fn entry(&mut self, keys: &'static str) -> Result<Entry> {
        let is_file = keys == "format" && self.word().starts_with(['"', '%']);
        ensure!(self.is_name() || is_file, self.expected("a name or `}`"));
        let mut entry =
            Entry { name: self.word().into(), span: self.token, attributes: Vec::new() };
        self.next()?;
        self.expect(":")?;
        while !self.eat(";")? {
            ensure!(self.is_name(), self.expected("an attribute or `;`"));
            let Some(key) = keys.split(' ').find(|it| it.eq_ignore_ascii_case(self.word())) else {
                let fault =
                    Fault::new(self.token, no_such("attribute", self.word(), keys.split(' ')));
                let starts_entry =
                    self.text[self.token.end as usize..].trim_start().starts_with(':');
                return Err(fault
                    .maybe_help(starts_entry.then(|| "end the entry before it with `;`".into())));
            };
            ensure!(entry.get(key).is_none(), self.token, "`{key}` is given twice");
            self.next()?;
            self.eat("=")?;
            let (first, mut steps) = (self.token, Vec::new());
            self.sum(&mut steps, 0)?;
            entry
                .attributes
                .push((key, Value { span: Span { end: self.previous_end, ..first }, steps }));
            self.eat(",")?;
        }
        Ok(entry)
    }

    fn sum(&mut self, steps: &mut Vec<Step>, depth: u32) -> Result<()> {
        self.product(steps, depth)?;
        while let word @ ("+" | "-") = self.word() {
            self.next()?;
            self.product(steps, depth)?;
            steps.push(Step::Operator(if word == "+" { Binary::Add } else { Binary::Subtract }));
        }
        Ok(())
    }

    fn product(&mut self, steps: &mut Vec<Step>, depth: u32) -> Result<()> {
        self.factor(steps, depth)?;
        while let word @ ("*" | "/") = self.word() {
            self.next()?;
            self.factor(steps, depth)?;
            steps.push(Step::Operator(if word == "*" { Binary::Multiply } else { Binary::Divide }));
        }
        Ok(())
    }

    fn factor(&mut self, steps: &mut Vec<Step>, depth: u32) -> Result<()> {
        ensure!(depth < DEEPEST, self.token, "this nests deeper than the limit of {DEEPEST}");
        let word = self.word();
        let number = word.strip_prefix('$').map_or(word.parse(), |it| u32::from_str_radix(it, 16));
        let step = match (word, number) {
            ("(", _) => {
                self.next()?;
                self.sum(steps, depth + 1)?;
                return self.expect(")");
            }
            ("+" | "-", _) => {
                self.next()?;
                self.factor(steps, depth + 1)?;
                steps.extend([
                    Step::Number(if word == "-" { -1 } else { 1 }),
                    Step::Operator(Binary::Multiply),
                ]);
                return Ok(());
            }
            (_, Ok(number)) => Step::Number(number.into()),
            ("%S", _) => Step::Number(self.start),
            ("%O", _) => Step::Text(word.into()),
            _ if word.starts_with('"') => Step::Text(word[1..word.len() - 1].into()),
            _ if self.is_name() => Step::Name(word.into()),
            _ => return Err(self.expected("a value")),
        };
        steps.push(step);
        self.next()
    }
}
