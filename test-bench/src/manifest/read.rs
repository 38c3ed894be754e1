//! Reads a `[test.NAME]` table. Whatever it does not understand is an error.

use romsmith::diagnostic::{Diagnostic, nearest};
use romsmith_build::{Given, Value};

use super::Test;
use crate::bench::fit;
use crate::cpu::PC;
use crate::names::Target;
use crate::{At, Bench, Error, Io, Trap};

#[rustfmt::skip]
const KEYS: [&str; 11] = [
    "call", "image", "given", "setup", "expect", "preserves", "cycles", "max-cycles", "input",
    "output", "allow",
];

/// A test, with every name looked up.
pub(super) struct Plan<'a> {
    pub call: &'a Given,
    pub setup: Vec<&'a Given>,
    pub given: Vec<Setting<'a>>,
    pub expected: Vec<Setting<'a>>,
    /// Of their values only the number counts.
    pub preserved: Vec<Setting<'a>>,
    pub inputs: Vec<Stream<'a>>,
    pub outputs: Vec<Stream<'a>>,
    pub cycles: Option<(u64, &'a Given)>,
    pub max_cycles: Option<(u64, &'a Given)>,
    pub allowed: Vec<Trap>,
}

/// The value of a register, or those of some bytes of memory.
pub(super) struct Setting<'a> {
    pub name: String,
    pub target: Target,
    pub values: Vec<u16>,
    pub given: &'a Given,
}

/// The bytes that go through a port or an address.
pub(super) struct Stream<'a> {
    pub name: String,
    pub io: Io,
    pub bytes: Vec<u8>,
    pub given: &'a Given,
}

fn entry<'a>(test: &Test<'a>, key: &str) -> Result<Option<&'a Given>, Error> {
    let entries = test.table.entries("a table headed `[test.NAME]`")?;
    Ok(entries.iter().find(|it| it.0.text().is_ok_and(|it| it == key)).map(|it| &it.1))
}

/// Puts an error of the bench at a place in the manifest, unless it has one in the source.
fn at(given: &Given) -> impl Fn(Diagnostic) -> Error {
    |error| if error.location.is_some() { error } else { error.at(given.place.location()) }.into()
}

fn unknown(what: &str, given: &Given, known: &[&str]) -> Error {
    let word = given.text().unwrap_or_default();
    let help = match nearest(&word, known.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the {what}s of a test are {}", known.join(", ")),
    };
    given.place.error(format!("unknown {what} `{word}`")).help(help).into()
}

/// A new bench with the test's image.
pub(super) fn bench(test: &Test) -> Result<Bench, Error> {
    let entries = test.table.entries("a table headed `[test.NAME]`")?;
    let is_known = |key: &Given| key.text().is_ok_and(|key| KEYS.contains(&key.as_str()));
    let keys = entries.iter().map(|it| &it.0).filter(|key| !is_known(key));
    let errors: Vec<_> = keys.flat_map(|key| unknown("key", key, &KEYS)).collect();
    if !errors.is_empty() {
        return Err(errors.into());
    }
    let image = entry(test, "image")?;
    let name = image.map(Given::text).transpose()?;
    test.project.try_bench(name.as_deref()).map_err(at(image.unwrap_or(test.name)))
}

impl<'a> Plan<'a> {
    pub fn read(test: &Test<'a>, bench: &Bench) -> Result<Self, Error> {
        let Some(call) = entry(test, "call")? else {
            let error = test.name.place.error(format!("the test `{}` has no `call`", test.name()));
            return Err(error.help("name its routine, as in `call = \"main\"`").into());
        };
        let mut reader = Reader { bench, errors: Vec::new() };
        let items = |key| entry(test, key).map(|it| it.map_or(&[][..], Given::items));
        let setup = reader.all(items("setup")?, Reader::label);
        reader.all([call], Reader::label);
        let plan = Self {
            call,
            setup,
            given: reader.all(flattened(entry(test, "given")?)?, Reader::setting),
            expected: reader.all(flattened(entry(test, "expect")?)?, Reader::setting),
            preserved: reader.all(items("preserves")?, Reader::preserved),
            inputs: reader.all(flattened(entry(test, "input")?)?, Reader::input),
            outputs: reader.all(flattened(entry(test, "output")?)?, Reader::stream),
            cycles: reader.all(entry(test, "cycles")?, Reader::cycles).pop(),
            max_cycles: reader.all(entry(test, "max-cycles")?, Reader::cycles).pop(),
            allowed: reader.all(items("allow")?, Reader::trap),
        };
        if reader.errors.is_empty() { Ok(plan) } else { Err(reader.errors.into()) }
    }
}

/// A whole name, its last key, and its value.
type Entry<'a> = (String, &'a Given, &'a Given);

/// The entries of a table. To TOML, `flags.c` and `main.count` are tables within it.
fn flattened(table: Option<&Given>) -> Result<Vec<Entry<'_>>, Error> {
    let mut all = Vec::new();
    for (key, given) in table.map_or(Ok(&[][..]), |it| it.entries("a table of names and values"))? {
        let name = key.text()?;
        match &given.value {
            Value::Table(inner) if !inner.is_empty() && word(given).is_none() => {
                let inner = flattened(Some(given))?.into_iter();
                all.extend(inner.map(|(rest, key, given)| (format!("{name}.{rest}"), key, given)));
            }
            _ => all.push((name, key, given)),
        }
    }
    Ok(all)
}

/// The value in `{ word = VALUE }`.
fn word(given: &Given) -> Option<&Given> {
    match given.entries("").ok()? {
        [(key, value)] if key.text().ok()? == "word" => Some(value),
        _ => None,
    }
}

/// Reads the parts of a test, and gathers the mistakes so that one run shows them all.
struct Reader<'b> {
    bench: &'b Bench,
    errors: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn all<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        read: impl Fn(&Self, I) -> Result<T, Error>,
    ) -> Vec<T> {
        let results = items.into_iter().map(|it| read(self, it)).collect::<Vec<_>>().into_iter();
        results.filter_map(|it| it.map_err(|errors| self.errors.extend(errors)).ok()).collect()
    }

    fn label<'a>(&self, given: &'a Given) -> Result<&'a Given, Error> {
        self.bench.program.spot(&given.text()?).map(|_| given).map_err(at(given))
    }

    fn target(&self, name: &str, key: &Given) -> Result<Target, Error> {
        match self.bench.program.target(self.bench.model, name).map_err(at(key))? {
            Target::Register(register) if register.1 == PC => Err(key
                .place
                .error("`pc` is not for a test to set or check: `call` decides it")
                .into()),
            target => Ok(target),
        }
    }

    fn setting<'a>(&self, (name, key, given): Entry<'a>) -> Result<Setting<'a>, Error> {
        let target = self.target(&name, key)?;
        let values: Vec<u16> = match target {
            Target::Register(_)
                if matches!(given.value, Value::Flag(_))
                    && self.bench.model.register(&format!("flags.{name}")).is_some() =>
            {
                let error = key.place.error(format!("`{name}` is a register, not a flag"));
                return Err(error.help(format!("did you mean `flags.{name}`?")).into());
            }
            Target::Register(_) => vec![self.number(given, target.bits())?],
            Target::Memory(_) => {
                let bytes = self.some_bytes(given)?;
                self.bench.stretch(At::Name(&name), bytes.len()).map_err(at(given))?;
                bytes.into_iter().map(Into::into).collect()
            }
        };
        Ok(Setting { name, target, values, given })
    }

    /// A register, or all the bytes that a label reaches to.
    fn preserved<'a>(&self, given: &'a Given) -> Result<Setting<'a>, Error> {
        let name = given.text()?;
        let target = self.target(&name, given)?;
        let label =
            self.bench.program.symbol(&name).filter(|_| matches!(target, Target::Memory(_)));
        let values = vec![0; label.map_or(1, |it| it.size.max(1) as usize)];
        Ok(Setting { name, target, values, given })
    }

    /// A port, or an address: a label, one in parentheses, or any on a CPU without ports.
    fn stream<'a>(&self, (name, key, given): Entry<'a>) -> Result<Stream<'a>, Error> {
        let inner = name.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
        let number = self.bench.program.spot(inner.unwrap_or(&name)).map_err(at(key))?.address;
        let is_label = self.bench.program.is_label(&name);
        let is_port = inner.is_none() && !is_label && self.bench.model.last_port.is_some();
        let io = self.bench.checked(if is_port { Io::Port(number) } else { number.into() });
        let io =
            io.map_err(|it| at(key)(it.help(format!("for an address, write \"({name})\""))))?;
        Ok(Stream { name, io, bytes: self.bytes(given)?, given })
    }

    fn input<'a>(&self, entry: Entry<'a>) -> Result<Stream<'a>, Error> {
        self.some_bytes(entry.2)?;
        self.stream(entry)
    }

    fn cycles<'a>(&self, given: &'a Given) -> Result<(u64, &'a Given), Error> {
        let cycles = given.integer().and_then(|it| it.try_into().ok());
        Ok((cycles.ok_or_else(|| given.expected("a number of cycles"))?, given))
    }

    fn trap(&self, given: &Given) -> Result<Trap, Error> {
        let name = given.text()?;
        let trap = Trap::ALL.iter().find(|it| it.1 == name).map(|it| it.0);
        trap.ok_or_else(|| unknown("trap", given, &Trap::ALL.map(|it| it.1)))
    }

    /// An integer, a truth value for a flag, one character for a byte, or the value of a symbol.
    fn number(&self, given: &Given, bits: u32) -> Result<u16, Error> {
        let value = match &given.value {
            Value::Number(number) => *number,
            Value::Flag(flag) if bits == 1 => (*flag).into(),
            _ if bits == 1 => return Err(given.expected("`true` or `false`, without quotes")),
            Value::Text(_) => match self.text(given).as_deref() {
                Ok(&[byte]) if bits == 8 => byte.into(),
                _ => self.bench.program.value(&given.text()?).map_err(at(given))?,
            },
            _ => return Err(given.expected("a number, or a symbol in quotes")),
        };
        fit(value, bits).map_err(at(given))
    }

    fn some_bytes(&self, given: &Given) -> Result<Vec<u8>, Error> {
        let bytes = Some(self.bytes(given)?).filter(|bytes| !bytes.is_empty());
        bytes.ok_or_else(|| given.place.error("there must be at least one byte here").into())
    }

    /// A byte, text, a word, or an array of those.
    fn bytes(&self, given: &Given) -> Result<Vec<u8>, Error> {
        match (&given.value, word(given)) {
            (Value::Number(number), _) => Ok(vec![fit(*number, 8).map_err(|error| {
                at(given)(error.help(format!("for two bytes, write `{{ word = {number} }}`")))
            })? as u8]),
            (Value::Text(_), _) => self.text(given),
            (Value::List(items), _) => {
                Ok(items.iter().map(|it| self.bytes(it)).collect::<Result<Vec<_>, _>>()?.concat())
            }
            (_, Some(word)) => {
                Ok(self.bench.model.ordered(self.number(word, 16)?).to_le_bytes().into())
            }
            _ => Err(given.expected("a byte, text, `{ word = ... }` or an array of those")),
        }
    }

    fn text(&self, given: &Given) -> Result<Vec<u8>, Error> {
        let (charset, mut bytes) = (self.bench.program.assembly.charset, Vec::new());
        charset.encode(&given.text()?, &mut bytes).map_err(|character| {
            given.place.error(format!("the character `{character}` has no code in {charset}"))
        })?;
        Ok(bytes)
    }
}
