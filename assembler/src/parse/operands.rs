//! Cuts an instruction's operands into words, marks and expressions, by the CPU's notation.

use super::dialect::Classes;
use super::parser::Word;
use super::{Argument, Parser, Part};
use crate::diagnostic::Result;
use crate::expr::{Binary, Expr, List, Name, NameKind, Op, Usage};

const COMMA: u16 = b',' as u16;

impl Parser<'_> {
    /// Reads all operands, taking the doubtful things whose bits are set for expressions.
    #[inline]
    pub fn operands(&mut self, mnemonic: Name, other_choices: u32) -> Result<List> {
        let first = self.reader.code.parts.len();
        (self.mnemonic, self.other_choices, self.choices) = (mnemonic, other_choices, 0);
        if self.peek() == b',' && self.reader.notation().blanks_separate {
            self.item_of_mnemonic()?;
        }
        self.operands_until(0)?;
        Ok(List::new(first, self.reader.code.parts.len()))
    }

    /// Reads operands and the commas between them, up to the end, or `closer` if that is not 0.
    #[inline(always)]
    fn operands_until(&mut self, closer: u8) -> Result<()> {
        loop {
            self.operand(closer)?;
            if !self.eat(b',') {
                return Ok(());
            }
            self.push(Part::Fixed(COMMA));
        }
    }

    /// Reads what a comma joins to the mnemonic. It ends at a blank, so `bcta,3 *x` is no product.
    #[cold]
    fn item_of_mnemonic(&mut self) -> Result<()> {
        self.push_mark();
        let length = self.text[self.at..].iter().take_while(|it| !it.is_ascii_whitespace()).count();
        let end = std::mem::replace(&mut self.end, self.at + length);
        let read = if self.at_operand_end() { Ok(true) } else { self.operand_item(true) };
        self.end = end;
        read.map(drop)
    }

    #[inline(always)]
    fn push(&mut self, part: Part) {
        self.reader.code.parts.push(part);
    }

    #[inline(always)]
    fn push_mark(&mut self) {
        self.push(Part::Fixed(self.peek() as u16));
        self.advance(1);
    }

    /// Counts a doubtful thing, and says whether it is read the first way.
    fn choose(&mut self) -> bool {
        let index = self.choices;
        self.choices = index.saturating_add(1);
        index >= 32 || self.other_choices >> index & 1 == 0
    }

    /// Reads up to a comma, the end, or `closer` if that is not 0.
    #[inline]
    fn operand(&mut self, closer: u8) -> Result<()> {
        let mut is_whole = closer == 0;
        while !self.at_operand_end() && self.peek() != closer {
            if !self.operand_item(is_whole)? {
                is_whole = false;
                continue;
            }
            // After an item come marks that end it, as in `x++`, or that lead to the next one.
            while !self.at_operand_end() && self.peek() != closer {
                let next = self.peek();
                let parted = self.at > self.token_end && self.reader.notation().blanks_separate;
                if parted || next == b'(' && self.reader.notation().offset_before_parentheses {
                    break;
                }
                if !next.is_ascii_punctuation() || !self.is_trailing_mark(next) {
                    return Err(self.expected("`,` or the end of the operands"));
                }
                self.push_mark();
                is_whole = false;
                if !matches!(self.peek(), b'+' | b'-') {
                    break;
                }
            }
        }
        Ok(())
    }

    fn is_trailing_mark(&self, mark: u8) -> bool {
        !matches!(mark, b'(' | b')' | b'[' | b']' | b'$' | b'_') && self.quote_at(self.at).is_none()
    }

    /// Reads a word, a bracketed group or an expression; or a mark, and then answers false.
    #[inline(always)]
    fn operand_item(&mut self, is_whole: bool) -> Result<bool> {
        let first = self.peek();
        if self.is(first, Classes::NAME_START) {
            self.word_item(is_whole)?;
        } else if first.is_ascii_digit() {
            self.value_item(is_whole)?;
        } else if matches!(first, b'(' | b'[') {
            if !self.bracket_item(first)? {
                self.value_item(is_whole)?;
            }
        } else if self.sees_prefix(first) {
            self.push_mark();
            if first != b'#' || self.at_operand_end() {
                return Ok(false);
            }
            self.value_item(false)?;
        } else {
            self.value_item(is_whole)?;
        }
        Ok(true)
    }

    fn is_prefix(&self, mark: u8) -> bool {
        mark < 128 && self.reader.notation().prefixes >> mark & 1 != 0
    }

    /// Whether the mark that is next is a piece, rather than the start of an expression.
    fn sees_prefix(&mut self, mark: u8) -> bool {
        let after = &self.text[self.at + 1..];
        if matches!(mark, b'-' | b'+') {
            let marks = after.iter().take(3).take_while(|&&it| it == mark).count();
            let alone =
                self.reader.code.parts.last().is_some_and(|it| matches!(it, &Part::Fixed(COMMA)));
            // Where the syntax reads operands itself, marks alone may be a label.
            if self.register_follows(1 + marks)
                || alone
                    && self.nothing_follows(1 + marks)
                    && (!self.dialect.operand_first[mark as usize] || self.choose())
            {
                return true;
            }
        }
        match mark {
            _ if !self.is_prefix(mark) => false,
            // Alone, or before an operator, it is the address.
            b'*' => !self.nothing_follows(1) && !self.operator_follows(),
            // `@name` may be a label.
            _ => !self.sees_word() || self.register_follows(1) || self.choose(),
        }
    }

    /// Looks at what is `length` bytes on, without reading it.
    fn look_past<T>(&mut self, length: usize, look: impl FnOnce(&mut Self) -> T) -> T {
        self.look(|parser| {
            parser.advance(length);
            look(parser)
        })
    }

    pub fn register_follows(&mut self, length: usize) -> bool {
        self.look_past(length, |parser| {
            parser.is(parser.peek(), Classes::NAME_START) && {
                let word = parser.word();
                parser.reader.is_register(word.folded) && !parser.parameters.contains(&word.folded)
            }
        })
    }

    fn nothing_follows(&mut self, length: usize) -> bool {
        self.look_past(length, |it| it.at_operand_end() || matches!(it.peek(), b')' | b']'))
    }

    fn operator_follows(&mut self) -> bool {
        self.look_past(1, |parser| parser.binary_operator().is_some() && parser.peek() != b'%')
    }

    #[inline(always)]
    fn word_item(&mut self, is_whole: bool) -> Result<()> {
        let word = self.word();
        let meaning = self.reader.meaning(word.folded);
        let (code, primed, is_keyword) = (meaning.word, meaning.primed, meaning.is_keyword);
        if primed != 0 && self.eat_prime(word) {
            self.push(Part::Fixed(primed));
            return Ok(());
        }
        if code != 0
            && !(self.peek() == b'(' && self.may_call_word())
            && (self.parameters.is_empty() || !self.parameters.contains(&word.folded))
            && !(self.dialect.words_in_one_case && self.is_mixed_case(word))
        {
            let is_sure = self.dialect.reserves_words && !is_keyword;
            let parted = self.reader.notation().blanks_separate && self.at > self.token_end;
            if !self.reader.initials.binary[self.peek() as usize]
                || parted
                || self.binary_operator().is_none()
                || self.sees_postfix()
            {
                if is_sure || self.choose() {
                    self.push(Part::Fixed(code));
                    return Ok(());
                }
            } else if matches!(self.peek(), b'+' | b'-')
                && !is_keyword
                && (is_sure || self.choose())
            {
                self.push(Part::Fixed(code));
                self.push(Part::Fixed(b'+' as u16));
                if self.peek() == b'+' {
                    self.advance(1);
                    return self.operand_item(false).map(|_| ());
                }
                return self.value_item(false);
            }
        }
        // The name is not scanned again unless it may be an operator or an operand of the dialect's.
        if self.dialect.operand_takes_names
            || self.reader.initials.prefix[self.text[word.at] as usize]
        {
            self.at = word.at;
            return self.value_item(is_whole);
        }
        let first = self.reader.code.ops.len();
        self.emit_word(word)?;
        self.emit_indexes()?;
        self.emit_rest_of_expression()?;
        self.push_value(self.finish_expr(first, word.at), is_whole);
        Ok(())
    }

    pub fn is_mixed_case(&self, word: Word) -> bool {
        word.name != word.folded
            && self.reader.names.text(word.name).bytes().any(|it| it.is_ascii_lowercase())
    }

    /// Whether a function may have the name of a register, as `l(x)` does.
    #[cold]
    fn may_call_word(&self) -> bool {
        let notation = self.reader.notation();
        !(self.dialect.reserves_words
            || notation.blanks_separate
            || notation.offset_before_parentheses)
    }

    /// Reads the `'` of a word such as `af'`.
    pub fn eat_prime(&mut self, word: Word) -> bool {
        self.at == self.token_end && self.reader.meaning(word.folded).primed != 0 && self.eat(b'\'')
    }

    /// Whether the `+` or `-` that is next ends the operand, as in `(hl+)` and `,x++`.
    fn sees_postfix(&mut self) -> bool {
        let mark = self.peek();
        matches!(mark, b'+' | b'-')
            && self.nothing_follows(1 + usize::from(self.peek_at(1) == mark))
    }

    #[inline]
    fn value_item(&mut self, is_whole: bool) -> Result<()> {
        let expr = self.expression()?;
        self.push_value(expr, is_whole);
        Ok(())
    }

    #[inline(always)]
    fn push_value(&mut self, expr: Expr, is_whole: bool) {
        if is_whole
            && !self.parameters.is_empty()
            && self.at_operand_end()
            && let [Op::Name { reference, usage: Usage::Value, .. }] =
                self.reader.code.ops[expr.start as usize..]
            && let NameKind::Parameter(index) = reference.kind
            && reference.at == expr.span.start
        {
            return self.push(Part::Parameter(index));
        }
        self.push(Part::Value(expr));
    }

    /// Reads brackets as pieces, or answers false if they belong to an expression.
    fn bracket_item(&mut self, opener: u8) -> Result<bool> {
        let indirect = self.reader.notation().indirect_parentheses;
        let closer = if opener == b'(' { b')' } else { b']' };
        let marks = match opener {
            b'(' if indirect || self.register_follows(1) => *b"()",
            b'[' if self.is_prefix(b'[') => *b"[]",
            b'[' if indirect && self.dialect.square_brackets => *b"()",
            _ => return Ok(false),
        };
        // Only the outermost pair can be a memory operand, unless a register is inside.
        if self.depth > 0 && opener == b'(' && !self.register_follows(1) {
            return Ok(false);
        }
        let code = &self.reader.code;
        let (start, parts, ops, choices) =
            (self.at, code.parts.len(), code.ops.len(), self.choices);
        self.push(Part::Fixed(marks[0] as u16));
        self.advance(1);
        self.nested(|parser| parser.operands_until(closer))?;
        self.close(start, closer)?;
        self.push(Part::Fixed(marks[1] as u16));
        let holds_value = matches!(self.reader.code.parts[parts..], [_, Part::Value(_), _]);
        let goes_on = !self.at_operand_end()
            && (self.binary_operator().is_some() && !self.sees_postfix()
                || self.peek() == b'('
                || self.sees_choice());
        if opener == b'('
            && (goes_on || holds_value && self.dialect.loose_parentheses && !self.choose())
        {
            self.reader.code.parts.truncate(parts);
            self.reader.code.ops.truncate(ops);
            self.at = start;
            if goes_on {
                self.choices = choices;
            }
            return Ok(false);
        }
        if holds_value {
            self.put_register_first(parts + 1);
        }
        Ok(true)
    }

    /// Turns the part `speed+ix`, which is the last but for its bracket, into those of `ix+speed`.
    fn put_register_first(&mut self, index: usize) {
        let Part::Value(expr) = self.reader.code.parts[index] else { return };
        let mut end = expr.end as usize;
        // Goes back over the simple terms that end the sum.
        while end >= expr.start as usize + 3
            && let [term, Op::Binary { op: op @ (Binary::Add | Binary::Subtract), .. }] =
                self.reader.code.ops[end - 2..end]
        {
            end -= 2;
            let name = match term {
                Op::Number(_) => continue,
                Op::Word(name) => name,
                Op::Name { reference, usage: Usage::Value, joined: false } => {
                    match reference.kind {
                        NameKind::Parameter(_) => continue,
                        _ => reference.name,
                    }
                }
                _ => return,
            };
            let name = self.reader.names.folded(name);
            if op == Binary::Add && self.reader.is_register(name) {
                if self.dialect.reserves_words || self.choose() {
                    let pieces = [self.reader.meaning(name).word, b'+' as u16];
                    self.reader.code.ops[end] = Op::Number(0);
                    self.reader.code.parts.splice(index..index, pieces.map(Part::Fixed));
                }
                return;
            }
        }
    }

    /// Reads the arguments of a native macro.
    pub fn arguments(&mut self) -> Result<List> {
        let first = self.reader.code.arguments.len();
        let mut more = !self.at_end();
        while more {
            let argument = self.argument()?;
            self.reader.code.arguments.push(argument);
            more = self.eat(b',');
        }
        Ok(List::new(first, self.reader.code.arguments.len()))
    }

    pub fn argument(&mut self) -> Result<Argument> {
        let (start, first) = (self.at, self.reader.code.parts.len());
        if self.at_operand_end() {
            return Err(self.expected("an argument"));
        }
        if self.reader.notation().raw_text {
            return self.raw_argument();
        }
        let braced = self.eat(b'{');
        if braced {
            self.operands_until(b'}')?;
            self.close(start, b'}')?;
        } else if self.peek() == b'#' && !self.is_prefix(b'#') {
            return Err(self.expected("an expression"));
        } else {
            self.operand(0)?;
        }
        let parts = List::new(first, self.reader.code.parts.len());
        let span = self.span_from(start);
        let expr = match self.reader.code.parts[first..] {
            _ if braced => None,
            [Part::Value(expr)] => Some(expr),
            _ => {
                let mut expr = self.reread(start);
                if let (Some(expr), b'(') = (&mut expr, self.text[start]) {
                    self.emit(Op::Indirect);
                    expr.end += 1;
                }
                expr
            }
        };
        Ok(Argument { parts, expr, span })
    }

    /// Reads the text from `start` up to here again, if all of it is one expression.
    pub fn reread(&mut self, start: usize) -> Option<Expr> {
        self.look(|parser| {
            let end = std::mem::replace(&mut parser.at, start);
            parser.expression().ok().filter(|_| parser.at == end)
        })
    }
}
