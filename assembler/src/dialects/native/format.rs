//! `$FMT`, which follows Go's `Sprintf`.

use crate::extension::*;

/// What stands between a `%` and its verb.
struct Layout<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
}

pub fn format(host: &mut dyn Host, arguments: &[Value], span: Span) -> Result<Value> {
    let mut rest = arguments[0].as_str(span)?;
    if arguments.len() == 1 {
        return Ok(arguments[0].clone());
    }
    let wrong = |message: String| Fault::new(span, message);
    let (mut out, mut values) = (String::new(), arguments[1..].iter());
    while let Some((plain, after)) = rest.split_once('%') {
        host.charge(8)?;
        out.push_str(plain);
        let (layout, after) = Layout::read(after)
            .ok_or_else(|| wrong("a width in the format is too large".into()))?;
        let verb = after
            .chars()
            .next()
            .ok_or_else(|| wrong("the format ends in a `%` with no verb".into()))?;
        rest = &after[verb.len_utf8()..];
        if verb == '%' {
            out.push('%');
            continue;
        }
        let value =
            values.next().ok_or_else(|| wrong(format!("there is no argument for `%{verb}`")))?;
        let text = match value {
            Value::Number(_) => match host.integer(value, span)? {
                Some(number) => layout.number(verb, number),
                None => return Ok(Value::UNKNOWN),
            },
            Value::Text(text) | Value::Characters(text) => layout.text(verb, text),
            Value::Word(_) | Value::Indirect(_) => layout.text(verb, &host.show(value)),
            _ => None,
        };
        let text = text.ok_or_else(|| {
            wrong(format!("`%{verb}` cannot show {}", value.kind()))
                .help("numbers take %d %x %X %o %b %c %v, and strings %s %v %q")
        })?;
        host.charge(text.len() / 2)?;
        out.push_str(&text);
        if out.len() > Value::LARGEST {
            break;
        }
    }
    if values.len() > 0 && out.len() <= Value::LARGEST {
        return Err(wrong(format!(
            "the format has no verb for {}",
            counted(values.len(), "argument")
        )));
    }
    host.charge(arguments[0].weight())?;
    Value::text(out + rest).map_err(wrong)
}

impl<'a> Layout<'a> {
    /// The layout that `text` starts with and the text after it, unless a number in it is huge.
    fn read(text: &'a str) -> Option<(Self, &'a str)> {
        fn count(text: &str) -> Option<(usize, &str)> {
            let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &text[..text.len() - rest.len()];
            let count = if digits.is_empty() { 0 } else { digits.parse().ok()? };
            (count <= Value::LARGEST).then_some((count, rest))
        }
        let rest = text.trim_start_matches(['-', '+', '0', '#', ' ']);
        let flags = &text[..text.len() - rest.len()];
        let (width, rest) = count(rest)?;
        let (precision, rest) = match rest.strip_prefix('.') {
            Some(rest) => count(rest).map(|(precision, rest)| (Some(precision), rest))?,
            None => (None, rest),
        };
        Some((Self { flags, width, precision }, rest))
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn number(&self, verb: char, number: i64) -> Option<String> {
        let size = number.unsigned_abs();
        let (digits, prefix) = match verb {
            'd' | 'v' => (size.to_string(), ""),
            'x' => (format!("{size:x}"), "0x"),
            'X' => (format!("{size:X}"), "0X"),
            'o' => (format!("{size:o}"), "0"),
            'b' => (format!("{size:b}"), "0b"),
            'c' => {
                let character = u32::try_from(number).ok().and_then(char::from_u32)?;
                return Some(self.pad(character.into(), self.has('0')));
            }
            _ => return None,
        };
        let sign = match number {
            ..0 => "-",
            _ if self.has('+') && verb != 'v' => "+",
            _ if self.has(' ') => " ",
            _ => "",
        };
        if self.precision == Some(0) && number == 0 {
            return Some(self.pad(String::new(), false));
        }
        let zero_padded = self.has('0') && !self.has('-');
        let least = self.precision.or(zero_padded.then(|| self.width.saturating_sub(sign.len())));
        let digits = "0".repeat(least.unwrap_or(0).saturating_sub(digits.len())) + &digits;
        let shows_prefix = self.has('#') && !(verb == 'o' && digits.starts_with('0'));
        Some(self.pad(format!("{sign}{}{digits}", if shows_prefix { prefix } else { "" }), false))
    }

    fn text(&self, verb: char, text: &str) -> Option<String> {
        let text: String = text.chars().take(self.precision.unwrap_or(usize::MAX)).collect();
        match verb {
            's' | 'v' => Some(self.pad(text, self.has('0'))),
            'q' => Some(self.pad(format!("{text:?}"), self.has('0'))),
            _ => None,
        }
    }

    fn pad(&self, text: String, with_zeros: bool) -> String {
        let missing = self.width.saturating_sub(text.chars().count());
        if self.has('-') {
            text + &" ".repeat(missing)
        } else {
            (if with_zeros { "0" } else { " " }).repeat(missing) + &text
        }
    }
}
