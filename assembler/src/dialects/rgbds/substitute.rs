//! What is replaced as a line is read: macro arguments, interpolations and string symbols.

use super::expression::Value;
use super::format::Format;
use super::*;

/// The arguments of the macro calls that are running.
#[derive(Clone, Default)]
pub struct Arguments {
    text: Vec<u8>,
    /// Where each starts and ends in `text`.
    ranges: Vec<(usize, usize)>,
    calls: Vec<Call>,
    /// The number of `\@` in each macro call and repeat that is running; 0 until it is asked for.
    pub unique: Vec<u64>,
    last_unique: u64,
}

#[derive(Clone, Copy)]
struct Call {
    /// Its first range and its first byte.
    first: usize,
    start: usize,
    shift: usize,
}

impl Arguments {
    /// Starts a call. Its arguments are `ranges` of `text`.
    #[inline]
    pub fn push(&mut self, text: &[u8], ranges: &[(usize, usize)]) {
        let (first, start, mut index) = (self.ranges.len(), self.text.len(), 0);
        self.calls.push(Call { first, start, shift: 0 });
        self.text.extend_from_slice(text);
        while index < ranges.len() {
            self.ranges.push((start + ranges[index].0, start + ranges[index].1));
            index += 1;
        }
    }

    #[inline]
    pub fn pop(&mut self) {
        if let Some(call) = self.calls.pop() {
            self.ranges.truncate(call.first);
            self.text.truncate(call.start);
        }
    }

    /// Those of the innermost call that have not been shifted out.
    #[inline(always)]
    pub fn left(&self) -> Option<&[(usize, usize)]> {
        let [.., call] = self.calls.as_slice() else { return None };
        Some(&self.ranges[call.first + call.shift..])
    }

    /// Says whether a macro is running.
    pub fn shift(&mut self, count: i32) -> bool {
        let Some(call) = self.calls.last_mut() else { return false };
        call.shift =
            call.shift.saturating_add_signed(count as isize).min(self.ranges.len() - call.first);
        true
    }
}

impl Rgbasm<'_> {
    /// Replaces the arguments and interpolations that start here, and gives the next byte.
    #[inline(never)]
    pub(super) fn substitute(&mut self) -> u8 {
        while matches!(self.line.byte(), b'\\' | b'{') && self.line.at >= self.line.verbatim_end {
            let (start, length, is_argument) =
                (self.line.at, self.strings.len(), self.line.byte() == b'\\');
            let mut outcome = self.append_substitution();
            if matches!(outcome, Ok(false)) {
                break;
            } else if !is_argument && outcome.is_ok() {
                outcome = self
                    .line
                    .nest()
                    .map(|()| true)
                    .map_err(|why| Fault::fatal(self.unit.statement, why));
            }
            let steps = self.line.replace(start, &self.strings[length..]);
            if is_argument {
                self.line.verbatim_end = start + self.strings.len() - length;
            }
            self.strings.truncate(length);
            if let Err(fault) = outcome.and_then(|_| self.unit.spend(steps)) {
                self.fail(fault);
                self.line.skip_to_end();
            }
        }
        self.line.byte()
    }

    /// Reads an argument or an interpolation, if one starts here, and appends it to the strings.
    pub(super) fn append_substitution(&mut self) -> Result<bool> {
        let (bytes, start) = (self.line.bytes.as_slice(), self.line.start_offset());
        let (first, second) = (bytes[self.line.at], bytes[self.line.at + 1]);
        let outcome = match (first, second) {
            (b'{', _) | (_, b'<') => self.nested(|this| this.append_bracketed(first)),
            (_, b'1'..=b'9' | b'#' | b'@') => {
                self.line.at += 2;
                Ok(match second {
                    b'#' => self.append_all_arguments(),
                    b'@' => self.append_unique(),
                    _ => self.append_argument((second - b'0').into()),
                })
            }
            _ => return Ok(false),
        };
        match outcome? {
            Ok(()) => Ok(true),
            Err(why) => Err(Fault::new(
                Span { end: self.line.end_offset().max(start), ..self.since(start) },
                why,
            )),
        }
    }

    fn append_argument(&mut self, number: i32) -> Result<(), String> {
        let Some(left) = self.arguments.left() else {
            return Err("only a macro has arguments".into());
        };
        let index = if number < 0 { left.len() as i64 + number as i64 } else { number as i64 - 1 };
        if index < 0 || index >= left.len() as i64 {
            return Err(format!(
                "there is no argument {number}, since the macro has {}",
                counted(left.len(), "argument")
            ));
        }
        let (start, end) = left[index as usize];
        self.strings.extend_from_slice(&self.arguments.text[start..end]);
        Ok(())
    }

    fn append_all_arguments(&mut self) -> Result<(), String> {
        let left = self.arguments.left().ok_or("only a macro has arguments")?;
        for (index, &(start, end)) in left.iter().enumerate() {
            self.strings.extend_from_slice(&self.arguments.text[start..end]);
            // Without its comma, an empty last argument would be lost to the next call.
            self.strings.extend((index + 1 < left.len() || start == end).then_some(b','));
        }
        Ok(())
    }

    fn append_unique(&mut self) -> Result<(), String> {
        let Arguments { unique, last_unique, .. } = &mut self.arguments;
        let number = unique.last_mut().ok_or("only a macro or a repeat has a `\\@`")?;
        if *number == 0 {
            *last_unique += 1;
            *number = *last_unique;
        }
        self.strings.extend_from_slice(format!("_u{number}").as_bytes());
        Ok(())
    }

    /// Reads `{name}`, `{format:name}` or `\<number>`.
    fn append_bracketed(&mut self, first: u8) -> Result<Result<(), String>> {
        let (length, closing) = if first == b'{' { (1, b'}') } else { (2, b'>') };
        let (start, offset) = (self.line.at + length, self.line.start_offset());
        (self.line.at, self.line.verbatim_end) = (start, 0);
        while self.peek() != closing {
            if matches!(self.line.byte(), b'\n' | b'\r' | b'"') {
                return Ok(Err(format!("this has no `{}`", closing as char)));
            }
            self.line.at += 1;
        }
        self.line.at += 1;
        let inner = String::from_utf8_lossy(&self.line.bytes[start..self.line.at - 1]).into_owned();
        if let (b'>', Ok(number)) = (closing, inner.replace('_', "").parse()) {
            return Ok(self.append_argument(number));
        }
        let (format, name) = match inner.split_once(':') {
            Some((format, name)) if closing == b'}' => match Format::parse(format) {
                Some((format, "")) => (Some(format), name),
                _ => return Ok(Err(format!("{} is no format", quoted(format)))),
            },
            _ => (None, inner.as_str()),
        };
        let span = Span { end: self.line.end_offset().max(offset), ..self.since(offset) };
        let (length, precision) = (self.strings.len(), self.options.precision);
        let text = match self.interpolated(name.strip_prefix('#').unwrap_or(name), span)? {
            Value::Text(..) if closing == b'>' => Err(format!("{} is no number", quoted(name))),
            Value::Text(..) if format.is_none() => return Ok(Ok(())),
            Value::Text(..) => format.unwrap_or_default().text(&self.strings.split_off(length)),
            value => {
                let number = self.constant(value, span)?;
                if closing == b'>' {
                    return Ok(self.append_argument(number));
                }
                format.unwrap_or(Format::HEX).number(number, precision)
            }
        };
        Ok(text.map(|it| self.strings.extend(it)))
    }

    /// Replaces the name of a string symbol, which has been read from `start` on, by its text.
    #[inline(never)]
    pub(super) fn expand_text(&mut self, name: Name, start: usize) -> Result<()> {
        let (length, span) = (self.strings.len(), self.token_span());
        self.line.nest().map_err(|why| Fault::fatal(span, why))?;
        self.symbol_value(name, span)?;
        let steps = self.line.replace(start, &self.strings[length..]);
        self.strings.truncate(length);
        self.unit.spend(steps)
    }
}
