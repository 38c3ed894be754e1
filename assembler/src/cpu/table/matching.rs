//! Finds the ways in which a row, through its modes, can match operands.

use super::definition::{Definition, Kind};
use super::pattern::Element;
use super::vocabulary::Spelling;
use crate::cpu::Piece;
use crate::expr::Name;

/// A [`Piece`] with its word looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Word(Name),
    Mark(u8),
    Value,
}

/// What one capture matched. After a mode's step come those of its own captures.
#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    /// A member of a set, or several of a list.
    Code(i64),
    /// A value, or a set that is left open.
    Field,
    /// This row of a mode.
    Row(usize),
}

impl Definition {
    /// The tokens of some operands, unless one is foreign to this CPU.
    pub fn tokens(&self, operands: &[Piece]) -> Option<Vec<Token>> {
        let token = |piece: &Piece| match *piece {
            Piece::Word(name) => self.names.word(name).map(Token::Word),
            Piece::Mark('[') if self.square_brackets => Some(Token::Mark(b'(')),
            Piece::Mark(']') if self.square_brackets => Some(Token::Mark(b')')),
            Piece::Mark(mark) => u8::try_from(mark).ok().map(Token::Mark),
            Piece::Value => Some(Token::Value),
        };
        operands.iter().map(token).collect()
    }

    /// Calls `found` with each way in which one of `spellings` matches `tokens`. Without tokens,
    /// those are all the combinations of its modes, with the sets left open.
    pub fn each_match(
        &self,
        spellings: &[Spelling],
        tokens: Option<&[Token]>,
        found: &mut dyn FnMut(&Spelling, &[Step]),
    ) {
        let mut steps = Vec::new();
        for spelling in spellings {
            if let Ok(row) = self.row(spelling.row) {
                let found = &mut |steps: &[Step]| found(spelling, steps);
                let mut search = Search { table: self, tokens, steps: &mut steps, found };
                search.walk(&row.pattern.elements, None, 0);
                steps.clear();
            }
        }
    }
}

/// What remains of the patterns around a mode.
struct Outer<'a> {
    elements: &'a [Element],
    outer: Option<&'a Outer<'a>>,
}

struct Search<'a> {
    table: &'a Definition,
    tokens: Option<&'a [Token]>,
    steps: &'a mut Vec<Step>,
    found: &'a mut dyn FnMut(&[Step]),
}

impl Search<'_> {
    fn walk(&mut self, mut elements: &[Element], outer: Option<&Outer>, mut at: usize) {
        let tokens = self.tokens;
        while let Some(element) = elements.split_off_first() {
            if let Element::Capture(Kind::Mode(mode)) = element {
                return self.branch(*mode, &Outer { elements, outer }, at);
            }
            match tokens {
                Some(tokens) if !self.take(element, tokens, &mut at) => return,
                None if matches!(element, Element::Capture(_)) => self.steps.push(Step::Field),
                _ => {}
            }
        }
        if let Some(next) = outer {
            self.walk(next.elements, next.outer, at);
        } else if tokens.is_none_or(|tokens| at == tokens.len()) {
            (self.found)(self.steps);
        }
    }

    fn branch(&mut self, mode: usize, outer: &Outer, at: usize) {
        let (table, depth) = (self.table, self.steps.len());
        for &index in &table.modes[mode] {
            if let Ok(row) = table.row(index) {
                self.steps.push(Step::Row(index));
                self.walk(&row.pattern.elements, Some(outer), at);
                self.steps.truncate(depth);
            }
        }
    }

    /// Matches an element other than a mode.
    fn take(&mut self, element: &Element, tokens: &[Token], at: &mut usize) -> bool {
        let Some(&token) = tokens.get(*at) else { return false };
        *at += 1;
        let step = match (element, token) {
            (Element::Word(wanted), Token::Word(word)) => return *wanted == word,
            (Element::Mark(wanted), Token::Mark(mark)) => return *wanted == mark,
            (Element::Capture(Kind::Value(_)), Token::Value) => Step::Field,
            (Element::Capture(kind @ (Kind::Set(set) | Kind::List(set))), Token::Word(word)) => {
                let set = &self.table.sets[*set];
                let Some(mut code) = set.code_of(word) else { return false };
                while let (Kind::List(_), &[Token::Mark(b','), Token::Word(word), ..]) =
                    (kind, &tokens[*at..])
                    && let Some(more) = set.code_of(word)
                {
                    code |= more;
                    *at += 2;
                }
                Step::Code(code)
            }
            _ => return false,
        };
        self.steps.push(step);
        true
    }
}
