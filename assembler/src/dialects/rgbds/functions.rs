//! The built-in functions.

use std::f64::consts::TAU;

use super::expression::Value;
use super::format::Format;
use super::keywords::Function::{self, *};
use super::operators::{BIT_WIDTH, TRAILING_ZEROS};
use super::*;

/// The arguments of a call that have not been taken, the next one last.
struct Given {
    values: Vec<(Value, Span)>,
    call: Span,
}

impl Given {
    fn next(&mut self) -> Result<(Value, Span)> {
        self.values.pop().ok_or_else(|| Fault::new(self.call, "this function needs more arguments"))
    }
}

impl Rgbasm<'_> {
    /// Reads a call, whose function is the token in hand.
    pub(super) fn call(&mut self, function: Function) -> Result<Value> {
        let start = self.token_start;
        self.advance()?;
        self.expect(b'(')?;
        let value = match function {
            Bank => self.ask_bank()?,
            Sizeof | Startof => self.ask_extent(function == Sizeof)?,
            High | Low => {
                let value = self.value()?;
                self.unary(
                    if function == High { Unary::High } else { Unary::Low },
                    value,
                    self.since(start),
                )?
            }
            Isconst => Value::Number(matches!(self.amount()?.0, Amount::Known(_)).into()),
            Bitwidth | Tzcount => {
                let (amount, span) = self.amount()?;
                self.apply(
                    if function == Bitwidth { BIT_WIDTH } else { TRAILING_ZEROS },
                    amount,
                    Amount::Known(0),
                    span,
                )?
            }
            _ => {
                let mut values = Vec::new();
                while self.token != Token::Mark(b')') && (values.is_empty() || self.accept(b',')?) {
                    let (start, value) = (self.token_start, self.value()?);
                    values.push((value, self.since(start)));
                }
                values.reverse();
                let mut given = Given { values, call: self.since(start) };
                let value = match function {
                    Round | Ceil | Floor | Div | Mul | Fmod | Pow | Log | Sin | Cos | Tan
                    | Asin | Acos | Atan | Atan2 => self.real_function(function, &mut given)?,
                    Strchar | Charsub | Charcmp | Charlen | Charsize | Charval | Incharmap
                    | Revchar => self.charmap_function(function, &mut given)?,
                    _ => self.string_function(function, &mut given)?,
                };
                if let Some((_, span)) = given.values.pop() {
                    bail!(span, "this function takes fewer arguments");
                }
                value
            }
        };
        self.expect(b')').map(|()| value)
    }

    fn next_number(&mut self, given: &mut Given) -> Result<i32> {
        let (value, span) = given.next()?;
        self.constant(value, span)
    }

    fn optional_number(&mut self, given: &mut Given) -> Result<Option<i64>> {
        (!given.values.is_empty()).then(|| self.next_number(given).map(i64::from)).transpose()
    }

    fn next_text(&self, given: &mut Given) -> Result<Vec<u8>> {
        let (value, span) = given.next()?;
        self.text_of(value, span)
    }

    fn real_function(&mut self, function: Function, given: &mut Given) -> Result<Value> {
        let x = self.next_number(given)?;
        let y = if matches!(function, Div | Mul | Fmod | Pow | Log | Atan2) {
            self.next_number(given)?
        } else {
            0
        };
        let bits =
            self.optional_number(given)?.map_or(Ok(self.options.precision), format::precision);
        let one = 2f64.powi(bits.map_err(|why| Fault::new(given.call, why))?.into());
        let (x, y) = (f64::from(x) / one, f64::from(y) / one);
        let result = match function {
            Round => x.round(),
            Ceil => x.ceil(),
            Floor => x.floor(),
            Div => x / y,
            Mul => x * y,
            Fmod => x % y,
            Pow => x.powf(y),
            Log if y == 1.0 => f64::INFINITY,
            Log if y <= 0.0 => 0.0,
            Log => x.ln() / y.ln(),
            Sin => (x * TAU).sin(),
            Cos => (x * TAU).cos(),
            Tan => (x * TAU).tan(),
            Asin => x.asin() / TAU,
            Acos => x.acos() / TAU,
            Atan => x.atan() / TAU,
            _ => x.atan2(y) / TAU,
        };
        // As in rgbasm, what is too large becomes the largest number, and what is no number 0.
        Ok(Value::Number((result * one).round() as i32))
    }

    fn string_function(&mut self, function: Function, given: &mut Given) -> Result<Value> {
        let mut text = if function == Strcat && given.values.is_empty() {
            Vec::new()
        } else {
            self.next_text(given)?
        };
        let characters = |text: &[u8]| text.iter().filter(|&&it| it & 0xC0 != 0x80).count();
        let number = match function {
            Bytelen => text.len() as i64,
            Strlen => characters(&text) as i64,
            Strcmp => text.cmp(&self.next_text(given)?) as i64,
            Strbyte => text
                .get(from_zero(self.next_number(given)?.into(), text.len()))
                .map_or(0, |&it| it.into()),
            Strfind | Strin | Strrfind | Strrin => {
                let (sought, is_reverse) =
                    (self.next_text(given)?, matches!(function, Strrfind | Strrin));
                let found = if is_reverse {
                    memmem::rfind(&text, &sought)
                } else {
                    memmem::find(&text, &sought)
                };
                found.map_or(-1, |it| it as i64) + i64::from(matches!(function, Strin | Strrin))
            }
            _ => {
                match function {
                    Strupr => text.make_ascii_uppercase(),
                    Strlwr => text.make_ascii_lowercase(),
                    Strcat => {
                        while !given.values.is_empty() {
                            text.append(&mut self.next_text(given)?);
                        }
                    }
                    Strslice | Strsub => {
                        let (first, second, length) = (
                            self.next_number(given)?.into(),
                            self.optional_number(given)?,
                            characters(&text),
                        );
                        let start = if function == Strslice {
                            from_zero(first, length)
                        } else {
                            from_one(first, length)
                        };
                        let count = match second {
                            Some(stop) if function == Strslice => {
                                from_zero(stop, length).saturating_sub(start)
                            }
                            Some(..0) => bail!(given.call, "the length must not be negative"),
                            count => count.map_or(length, |it| it as usize),
                        };
                        text = text
                            .chunk_by(|_, next| next & 0xC0 == 0x80)
                            .skip(start)
                            .take(count)
                            .flatten()
                            .copied()
                            .collect();
                    }
                    Strrpl => text = self.replaced(&text, given)?,
                    Strfmt => text = self.formatted(&String::from_utf8_lossy(&text), given)?,
                    _ => {
                        text = self.file(&String::from_utf8_lossy(&text), given.call)?;
                        let most = self.optional_number(given)?.unwrap_or(i64::MAX);
                        ensure!(most >= 0, given.call, "the length must not be negative");
                        text.truncate(most.try_into().unwrap_or(usize::MAX));
                    }
                }
                return self.text_value(&text);
            }
        };
        Ok(Value::Number(number as i32))
    }

    fn replaced(&mut self, text: &[u8], given: &mut Given) -> Result<Vec<u8>> {
        let (old, new) = (self.next_text(given)?, self.next_text(given)?);
        let (mut result, mut done) = (Vec::new(), 0);
        for at in memmem::find_iter(text, &old).filter(|_| !old.is_empty()) {
            self.unit.spend(new.len())?;
            result.extend(text[done..at].iter().chain(&new));
            done = at + old.len();
        }
        result.extend(&text[done..]);
        Ok(result)
    }

    fn formatted(&mut self, mut pattern: &str, given: &mut Given) -> Result<Vec<u8>> {
        let mut result = Vec::new();
        while let Some((before, after)) = pattern.split_once('%') {
            result.extend(before.as_bytes());
            if let Some(rest) = after.strip_prefix('%') {
                result.push(b'%');
                pattern = rest;
                continue;
            }
            let Some((format, rest)) = Format::parse(after) else {
                bail!(given.call, "{} does not start with a format", quoted(&format!("%{after}")));
            };
            let (value, span) = given.next()?;
            let text = match value {
                Value::Text(..) => format.text(&self.text_of(value, span)?),
                _ => format.number(self.constant(value, span)?, self.options.precision),
            };
            let text = text.map_err(|why| Fault::new(span, why))?;
            self.unit.spend(text.len())?;
            result.extend(text);
            pattern = rest;
        }
        result.extend(pattern.as_bytes());
        Ok(result)
    }

    fn charmap_function(&mut self, function: Function, given: &mut Given) -> Result<Value> {
        if function == Revchar {
            let mut values = Vec::new();
            while values.is_empty() || !given.values.is_empty() {
                values.push(self.next_number(given)?);
            }
            self.unit.spend(256 + self.charmaps.current().count)?;
            let texts = self.charmaps.current().texts_of(&values);
            ensure!(
                texts.len() == 1,
                given.call,
                "the charmap has {} with these values, not one",
                counted(texts.len(), "string")
            );
            let text = texts[0].to_vec();
            return self.text_value(&text);
        } else if function == Charcmp {
            let mut sides = [Vec::new(), Vec::new()];
            for values in &mut sides {
                let (Value::Text(start, end), span) = given.next()? else {
                    bail!(given.call, "this takes two strings")
                };
                self.each_mapped(start, end, span, |it| values.push(it))?;
            }
            return Ok(Value::Number(sides[0].cmp(&sides[1]) as i32));
        }
        let text = self.next_text(given)?;
        let index = match function {
            Strchar | Charsub => Some(self.next_number(given)?.into()),
            Charval => self.optional_number(given)?,
            _ => None,
        };
        let map = self.charmaps.current();
        Ok(Value::Number(match (function, map.get(&text), index) {
            (Charlen, ..) => map.split(&text).count() as i32,
            (Incharmap, values, _) => values.is_some().into(),
            (Strchar | Charsub, _, Some(index)) => {
                let place = if function == Strchar { from_zero } else { from_one };
                let character = map.split(&text).nth(place(index, map.split(&text).count()));
                return self.text_value(character.unwrap_or_default());
            }
            (_, None, _) => {
                bail!(given.call, "the charmap has no {}", quoted(&String::from_utf8_lossy(&text)))
            }
            (Charsize, Some(values), _) => values.len() as i32,
            (_, Some(values), Some(index)) => {
                values.get(from_zero(index, values.len())).map_or(0, |&it| it)
            }
            (_, Some(&[value]), None) => value,
            (_, Some(values), None) => {
                bail!(given.call, "this maps to {} values, so it needs an index", values.len())
            }
        }))
    }
}

/// The place that an index means. A negative one counts from the end.
fn from_zero(index: i64, length: usize) -> usize {
    (if index < 0 { index + length as i64 } else { index }).max(0) as usize
}

/// The same for a position, of which the first is 1.
fn from_one(position: i64, length: usize) -> usize {
    from_zero(position - i64::from(position > 0), length)
}
