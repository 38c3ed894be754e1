//! Values. A number is `Copy`; all else is behind a pointer, off the integer path.

mod charmap;
mod function;

pub(crate) use charmap::{Charmap, Missing};
pub(crate) use function::{Function, Locals};

use std::rc::Rc;

use crate::diagnostic::{Fault, Result};
use crate::expr::{Name, Names};
use crate::source::Span;
use crate::tape::{Number, Tape};

#[derive(Clone, Debug, Default)]
pub(crate) enum Value {
    Number(Number),
    /// Always finite.
    Real(f64),
    /// Unicode until it becomes bytes. See [`raw_byte`](crate::source::raw_byte).
    Text(Rc<String>),
    /// A short string in single quotes, which is a number wherever it can be one.
    Characters(Rc<String>),
    Array(Rc<Array>),
    /// A register or condition, by its name in lower case.
    Word(Name),
    /// A register plus an offset, as a macro builds `(base+offset)`.
    Indexed(Rc<(Name, Number)>),
    /// Either of those in parentheses, which is a memory operand.
    Indirect(Rc<Value>),
    Function(Rc<Function>),
    Charmap(Rc<Charmap>),
    /// What a function gives when it returns no value.
    #[default]
    Nothing,
}

impl Value {
    pub const UNKNOWN: Self = Self::Number(Number::UNKNOWN);
    /// The most bytes in a string, and the most [weight](Self::weight) of an array.
    pub const LARGEST: usize = 1 << 22;
    /// How deep arrays may nest.
    pub const DEEPEST: u32 = 64;

    #[inline]
    pub const fn fixed(value: i64) -> Self {
        Self::Number(Number::fixed(value))
    }

    pub fn text(text: impl Into<String>) -> Result<Self, String> {
        let text = text.into();
        if text.len() > Self::LARGEST {
            return Err(format!("the string is longer than the limit of {} bytes", Self::LARGEST));
        }
        Ok(Self::Text(Rc::new(text)))
    }

    pub fn real(real: f64) -> Result<Self, &'static str> {
        if real.is_finite() { Ok(Self::Real(real)) } else { Err("this is no finite real number") }
    }

    pub fn array(items: Vec<Value>) -> Result<Self, String> {
        let mut array = Array { weight: items.len(), depth: 1, can_change: false, items };
        for item in &array.items {
            array.can_change |= item.can_change();
            array.weight += item.weight();
            if let Self::Array(inner) = item {
                array.depth = array.depth.max(inner.depth + 1);
            }
        }
        if array.weight > Self::LARGEST {
            return Err(format!("the array is larger than the limit of {} values", Self::LARGEST));
        }
        if array.depth > Self::DEEPEST {
            return Err(format!("arrays nest deeper than the limit of {}", Self::DEEPEST));
        }
        Ok(Self::Array(Rc::new(array)))
    }

    /// The string that it must be.
    pub fn as_str(&self, span: Span) -> Result<&str> {
        match self {
            Self::Text(text) | Self::Characters(text) => Ok(text),
            _ => Err(Fault::new(span, format!("expected a string, found {}", self.kind()))),
        }
    }

    /// Whether it is an unknown number. If so, the source is walked again once it is known.
    pub fn is_unknown(&self, tape: &mut Tape) -> bool {
        matches!(self, Self::Number(number) if !tape.is_known(*number))
    }

    /// Whether any number in it has a cell.
    pub fn can_change(&self) -> bool {
        match self {
            Self::Number(number) => number.can_change(),
            Self::Array(array) => array.can_change,
            Self::Indexed(indexed) => indexed.1.can_change(),
            Self::Indirect(inner) => inner.can_change(),
            _ => false,
        }
    }

    /// The same value with each number that has a cell replaced.
    pub fn map_numbers(&self, replace: &mut dyn FnMut(Number) -> Number) -> Self {
        match self {
            _ if !self.can_change() => self.clone(),
            Self::Number(number) => Self::Number(replace(*number)),
            Self::Indexed(indexed) => Self::Indexed(Rc::new((indexed.0, replace(indexed.1)))),
            Self::Indirect(inner) => Self::Indirect(Rc::new(inner.map_numbers(replace))),
            Self::Array(array) => {
                let items: Vec<_> = array.items.iter().map(|it| it.map_numbers(replace)).collect();
                let can_change = items.iter().any(Self::can_change);
                Self::Array(Rc::new(Array { items, can_change, ..**array }))
            }
            _ => self.clone(),
        }
    }

    /// Itself, once its charmaps are fit to be read above their definition.
    pub fn frozen(&self) -> &Self {
        match self {
            Self::Charmap(map) => map.freeze(),
            Self::Array(array) => array.items.iter().for_each(|item| _ = item.frozen()),
            _ => {}
        }
        self
    }

    /// The numbers in it that have a cell.
    pub fn changing_numbers(&self) -> Vec<Number> {
        let mut numbers = Vec::new();
        self.map_numbers(&mut |number| {
            numbers.push(number);
            number
        });
        numbers
    }

    /// About how many steps it takes to go through it.
    pub fn weight(&self) -> usize {
        match self {
            Self::Text(text) | Self::Characters(text) => text.len() / 4,
            Self::Array(array) => array.weight,
            _ => 0,
        }
    }

    /// Equality without conversion: values of different types differ. It pins their numbers.
    pub fn equals(&self, other: &Self, tape: &mut Tape) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => tape.pin(*a) == tape.pin(*b),
            (Self::Real(a), Self::Real(b)) => a == b,
            (Self::Text(a) | Self::Characters(a), Self::Text(b) | Self::Characters(b)) => a == b,
            (Self::Word(a), Self::Word(b)) => a == b,
            (Self::Indexed(a), Self::Indexed(b)) => a.0 == b.0 && tape.pin(a.1) == tape.pin(b.1),
            (Self::Indirect(a), Self::Indirect(b)) => a.equals(b, tape),
            (Self::Array(a), Self::Array(b)) => {
                a.items.len() == b.items.len()
                    && a.items.iter().zip(&b.items).all(|(a, b)| a.equals(b, tape))
            }
            (Self::Function(a), Self::Function(b)) => a.body == b.body,
            (Self::Charmap(a), Self::Charmap(b)) => a.starts_like(b),
            (Self::Nothing, Self::Nothing) => true,
            _ => false,
        }
    }

    /// Its type, for a message: "a string".
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Number(_) => "a number",
            Self::Real(_) => "a real number",
            Self::Text(_) | Self::Characters(_) => "a string",
            Self::Array(_) => "an array",
            Self::Word(_) => "a register or condition",
            Self::Indexed(_) => "a register with an offset",
            Self::Indirect(_) => "a memory operand",
            Self::Function(_) => "a function",
            Self::Charmap(_) => "a charmap",
            Self::Nothing => "the result of a function that returns no value",
        }
    }

    /// The value as a listing shows it. Long ones are cut. It pins the numbers that it shows.
    pub fn show(&self, names: &Names, tape: &mut Tape) -> String {
        const ITEMS: usize = 16;
        const BYTES: usize = 256;
        match self {
            Self::Number(number) => tape.pin(*number).map_or("?".into(), |value| value.to_string()),
            Self::Text(text) | Self::Characters(text) => {
                format!("\"{}\"", text.chars().take(BYTES).collect::<String>())
            }
            Self::Real(real) => format!("{real:?}"),
            Self::Word(name) => names.text(*name).to_uppercase(),
            Self::Indexed(it) => {
                format!("{}{:+}", names.text(it.0).to_uppercase(), tape.pin(it.1).unwrap_or(0))
            }
            Self::Indirect(inner) => format!("({})", inner.show(names, tape)),
            Self::Array(array) if array.depth > 2 => "[...]".into(),
            Self::Array(array) => {
                let (mut shown, mut bytes) = (Vec::new(), 0);
                while shown.len() < array.items.len().min(ITEMS) && bytes < BYTES {
                    let item = array.items[shown.len()].show(names, tape);
                    bytes += item.len();
                    shown.push(item);
                }
                let rest = if shown.len() < array.items.len() { ", ..." } else { "" };
                format!("[{}{rest}]", shown.join(", "))
            }
            _ => self.kind().into(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Array {
    pub items: Vec<Value>,
    weight: usize,
    depth: u32,
    can_change: bool,
}
