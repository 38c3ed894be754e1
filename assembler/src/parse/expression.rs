//! Expressions, by precedence climbing over a syntax's operator tables.

use super::Parser;
use super::dialect::Classes;
use super::parser::Word;
use crate::diagnostic::{Fault, Result, bail, counted};
use crate::expr::{Binary, Expr, NameKind, Op, Reference, System, Unary, Usage};

/// How deep brackets and prefix operators may nest.
const DEEPEST: u32 = 200;
/// Longer chains of operators are generated, not typed, and are not checked against C.
const LONGEST_CHAIN: usize = 24;

/// Emits one side of a choice.
type Branch<'b, P> = &'b mut dyn FnMut(&mut P) -> Result<()>;

/// The operators of one expression that are outside all brackets, by their index among the ops.
struct Chain {
    indexes: [u32; LONGEST_CHAIN],
    count: usize,
}

impl Parser<'_> {
    #[inline]
    pub fn expression(&mut self) -> Result<Expr> {
        let (first, start) = (self.reader.code.ops.len(), self.at);
        self.emit_expression()?;
        Ok(self.finish_expr(first, start))
    }

    /// Reads `, expression` if a comma is next.
    pub fn next_expression(&mut self) -> Result<Option<Expr>> {
        if self.eat(b',') { self.expression().map(Some) } else { Ok(None) }
    }

    /// Reads an expression unless the statement ends here.
    pub fn optional_expression(&mut self) -> Result<Option<Expr>> {
        if self.at_end() { Ok(None) } else { self.expression().map(Some) }
    }

    #[inline]
    pub fn emit_expression(&mut self) -> Result<()> {
        self.emit_unary(0)?;
        self.emit_rest_of_expression()
    }

    /// Goes on with an expression whose first operand has been emitted.
    #[inline(always)]
    pub fn emit_rest_of_expression(&mut self) -> Result<()> {
        if self.reader.initials.binary[self.peek() as usize] { self.emit_chain() } else { Ok(()) }
    }

    fn emit_chain(&mut self) -> Result<()> {
        let mut chain = Chain { indexes: [0; LONGEST_CHAIN], count: 0 };
        self.emit_operators(0, &mut chain)?;
        self.end_chain(&mut chain);
        if self.sees_choice() {
            self.advance(1);
            self.emit_choice(&mut Self::emit_expression, &mut |parser| {
                parser.expect(b':')?;
                parser.emit_expression()
            })?;
        }
        Ok(())
    }

    /// Whether the `?` of `c ? a : b` is next. Where it is a letter of names, it has a blank after it.
    pub fn sees_choice(&self) -> bool {
        self.dialect.short_circuits
            && self.peek() == b'?'
            && (!self.is(b'?', Classes::NAME_START) || self.is(self.peek_at(1), Classes::BLANK))
    }

    #[inline]
    fn end_chain(&mut self, chain: &mut Chain) {
        if self.dialect.warns_of_precedence && (2..=LONGEST_CHAIN).contains(&chain.count) {
            self.flatten_if_c_differs(&chain.indexes[..chain.count]);
        }
        chain.count = 0;
    }

    /// Emits two branches, of which the value before them chooses one.
    pub fn emit_choice(
        &mut self,
        then: Branch<'_, Self>,
        otherwise: Branch<'_, Self>,
    ) -> Result<()> {
        let index = self.reader.code.ops.len();
        self.emit(Op::Choose { then: 0, otherwise: 0 });
        self.nested(then)?;
        let middle = self.reader.code.ops.len();
        self.nested(otherwise)?;
        let ops = &mut self.reader.code.ops;
        ops[index] = Op::Choose {
            then: (middle - index - 1) as u32,
            otherwise: (ops.len() - middle) as u32,
        };
        Ok(())
    }

    /// Emits the right side of `&&` or `||` so that it is evaluated only if it decides.
    fn emit_short_circuit(&mut self, op: Binary, level: u8) -> Result<()> {
        if op == Binary::Either {
            self.emit(Op::Unary(Unary::Not));
        }
        let decided = self.dialect.arithmetic.boolean(op == Binary::Either);
        let right = &mut |parser: &mut Self| {
            parser.emit_tighter_than(level)?;
            parser.reader.code.ops.extend([Op::Unary(Unary::Not); 2]);
            Ok(())
        };
        self.emit_choice(right, &mut |parser| {
            parser.emit(Op::Number(decided));
            Ok(())
        })
    }

    /// Emits an operand, and all after it that binds tighter than `level`.
    fn emit_tighter_than(&mut self, level: u8) -> Result<()> {
        self.emit_unary(level)?;
        let mut chain = Chain { indexes: [0; LONGEST_CHAIN], count: 0 };
        self.emit_operators(level, &mut chain).map(|()| self.end_chain(&mut chain))
    }

    /// Emits all that follows an operand and binds tighter than `above`.
    fn emit_operators(&mut self, above: u8, chain: &mut Chain) -> Result<()> {
        let mut next = self.binary_operator();
        while let Some((length, op, level)) = next
            && level > above
        {
            let at = self.at as u32;
            self.advance(length);
            if self.dialect.short_circuits && matches!(op, Binary::Both | Binary::Either) {
                self.end_chain(chain);
                self.emit_short_circuit(op, level)?;
                next = self.binary_operator();
                continue;
            }
            self.emit_unary(level)?;
            next = self.binary_operator();
            if matches!(next, Some((_, _, tighter)) if tighter > level) {
                self.emit_operators(level, chain)?;
                next = self.binary_operator();
            }
            if chain.count < LONGEST_CHAIN {
                chain.indexes[chain.count] = self.reader.code.ops.len() as u32;
            }
            chain.count += 1;
            self.emit(Op::Binary { op, level, at });
        }
        Ok(())
    }

    /// The length, meaning and level of the binary operator that is next.
    #[inline]
    pub fn binary_operator(&self) -> Option<(usize, Binary, u8)> {
        if !self.reader.initials.binary[self.peek() as usize]
            || self.at_end()
            || self.at >= self.end
        {
            return None;
        }
        let (operators, first, mut index) = (self.dialect.binary, self.peek() | 0x20, 0);
        while index < operators.len() {
            let (text, op, level) = operators[index];
            if text.as_bytes()[0] | 0x20 == first && self.sees(text) {
                return Some((text.len(), op, level));
            }
            index += 1;
        }
        None
    }

    /// Rewrites the operators at `indexes` as an [`Op::Chain`] if C would group them differently.
    fn flatten_if_c_differs(&mut self, indexes: &[u32]) {
        let ops = &mut self.reader.code.ops;
        let key = |op: &Op| match *op {
            Op::Binary { op, level, at } => (at, level, op.level_in_c()),
            _ => Default::default(),
        };
        let differs = |left: &u32, right: &u32| {
            let (left, right) = (key(&ops[*left as usize]), key(&ops[*right as usize]));
            left.0 < right.0 && (left.1 >= right.1) != (left.2 >= right.2)
        };
        if indexes.iter().any(|left| indexes.iter().any(|right| differs(left, right))) {
            let removed = indexes.iter().rev().map(|&index| ops.remove(index as usize));
            let mut operators: Vec<Op> = removed.collect();
            operators.sort_by_key(key);
            ops.push(Op::Chain { count: operators.len() as u32 });
            ops.append(&mut operators);
        }
    }

    /// Emits an operand with its prefix operators, as the right side of an operator at `level`.
    #[inline]
    fn emit_unary(&mut self, level: u8) -> Result<()> {
        if self.dialect.operand_first[self.peek() as usize] && (self.dialect.operand)(self)? {
            return Ok(());
        }
        if self.reader.initials.prefix[self.peek() as usize]
            && let Some(&(text, op, own)) = self.dialect.prefix.iter().find(|it| self.sees(it.0))
        {
            return self.emit_prefixed(text.len(), op, level.max(own));
        }
        self.emit_primary()?;
        self.emit_indexes()
    }

    pub fn emit_prefixed(&mut self, length: usize, op: Unary, level: u8) -> Result<()> {
        let first = self.reader.code.ops.len();
        self.advance(length);
        self.nested(|parser| parser.emit_tighter_than(level))?;
        let is_name = |op: &Op| matches!(op, Op::Name { .. } | Op::System { .. });
        let negates_name = op == Unary::Negate && self.reader.code.ops[first..].iter().any(is_name);
        self.emit(Op::Unary(if negates_name { Unary::NegateName } else { op }));
        Ok(())
    }

    /// Runs `read` one level deeper.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == DEEPEST {
            bail!(
                self.span(self.at, self.at + 1),
                "the expression nests deeper than the limit of {DEEPEST}"
            );
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    #[inline(always)]
    pub fn emit_indexes(&mut self) -> Result<()> {
        while self.peek() == b'[' && self.dialect.indexes_arrays && self.at == self.token_end {
            self.emit_bracketed(b']')?;
            self.emit(Op::Index);
        }
        Ok(())
    }

    fn emit_primary(&mut self) -> Result<()> {
        let first = self.peek();
        if !first.is_ascii_alphabetic() && !self.at_end() {
            if !matches!(self.dialect.reals, super::Reals::None) && super::reals::emit_real(self)? {
                return Ok(());
            }
            if let Some(value) = self.number()? {
                self.emit(Op::Number(value));
                return Ok(());
            }
            if first == b'(' {
                let first = self.reader.code.ops.len();
                self.emit_bracketed(b')')?;
                if let Op::Word(_) = self.reader.code.ops[first] {
                    self.emit(Op::Indirect);
                }
                return Ok(());
            }
            if let Some(quote) = self.quote_at(self.at) {
                return self.string_operand(quote);
            }
        }
        if (self.dialect.operand)(self)? {
            return Ok(());
        }
        let word = self.expect_word("an expression")?;
        self.emit_word(word)
    }

    /// Emits the expression between the bracket that is next and `closer`.
    pub fn emit_bracketed(&mut self, closer: u8) -> Result<()> {
        let opener = self.at;
        self.advance(1);
        self.nested(Self::emit_expression)?;
        self.close(opener, closer)
    }

    /// Emits the list between the bracket that is next and `closer`, and counts it.
    pub fn emit_arguments(&mut self, closer: u8) -> Result<u32> {
        let (opener, mut count) = (self.at, 0);
        self.advance(1);
        while self.peek() != closer {
            self.nested(Self::emit_expression)?;
            count += 1;
            if !self.eat(b',') {
                break;
            }
        }
        self.close(opener, closer)?;
        Ok(count)
    }

    pub fn close(&mut self, opener: usize, closer: u8) -> Result<()> {
        if self.at_end() {
            let message = format!("this `{}` is never closed", self.text[opener] as char);
            let help = format!("add the missing `{}`", closer as char);
            return Err(Fault::new(self.span(opener, opener + 1), message).help(help));
        }
        self.expect(closer)
    }

    /// Emits a name that has been read: a register, a symbol or a call.
    #[inline]
    pub fn emit_word(&mut self, word: Word) -> Result<()> {
        if self.dialect.reserves_words && self.reader.meaning(word.folded).word != 0 {
            return self.emit_register(word);
        }
        let is_call = self.peek() == b'(' && self.dialect.calls_values && !self.sees_base();
        self.emit_name(word, if is_call { Usage::Callee } else { Usage::Value })?;
        if is_call {
            let count = self.emit_arguments(b')')?;
            self.emit(Op::Call { count, at: word.at as u32 });
        }
        Ok(())
    }

    #[cold]
    fn emit_register(&mut self, word: Word) -> Result<()> {
        let is_parameter = self.parameters.contains(&word.folded);
        if is_parameter || !self.reader.is_register(word.folded) || self.sees_joiner() {
            return self.emit_name(word, Usage::Value);
        }
        let mut name = word.folded;
        if self.eat_prime(word) {
            name = self.reader.names.intern(&format!("{}'", self.reader.names.text(name)));
        }
        self.emit(Op::Word(name));
        Ok(())
    }

    pub fn sees_joiner(&self) -> bool {
        self.dialect.joiner.is_some_and(|it| self.sees(it))
    }

    /// Whether the parenthesis that is next is no call: it holds a base register, as in
    /// `field(r1)`, or starts an operand of its own.
    fn sees_base(&mut self) -> bool {
        let notation = self.reader.notation();
        notation.blanks_separate && self.at > self.token_end
            || notation.offset_before_parentheses && self.register_follows(1)
    }

    /// Emits a name that has been read, with the `## expression` that may follow it.
    #[inline]
    pub fn emit_name(&mut self, word: Word, usage: Usage) -> Result<()> {
        if self.parameters.is_empty()
            && self.peek() != b'#'
            && !self.is(self.text[word.at], Classes::NAME_PREFIX)
        {
            let reference =
                Reference { kind: NameKind::Plain, name: word.name, at: word.at as u32 };
            self.emit(Op::Name { reference, usage, joined: false });
            return Ok(());
        }
        self.emit_special_name(word, usage)
    }

    #[inline(never)]
    fn emit_special_name(&mut self, word: Word, usage: Usage) -> Result<()> {
        let reference = self.reference(word);
        let joined = self.dialect.joiner.is_some_and(|it| self.eat_token(it));
        if joined {
            self.nested(Self::emit_expression)?;
        }
        self.emit(Op::Name { reference, usage, joined });
        Ok(())
    }

    /// Reads a name as an expression that stands for the name, or asks something about it.
    pub fn name(&mut self, usage: Usage) -> Result<Expr> {
        let word = self.expect_word("a name")?;
        self.name_from(word, usage)
    }

    #[inline]
    pub fn name_from(&mut self, word: Word, usage: Usage) -> Result<Expr> {
        let first = self.reader.code.ops.len();
        self.emit_name(word, usage)?;
        Ok(self.finish_expr(first, word.at))
    }

    /// Emits the current address if `mark` is next.
    pub fn address_if(&mut self, mark: u8) -> bool {
        let at = self.at as u32;
        let found = self.eat(mark);
        if found {
            self.emit(Op::System { which: System::Address, at });
        }
        found
    }

    /// Emits the arguments of the built-in function whose name starts at `start` and has been read.
    pub fn emit_call(&mut self, start: usize, (least, most): (u8, u8)) -> Result<u32> {
        let name = self.slice(self.span_from(start));
        if self.peek() != b'(' && least > 0 {
            return Err(self.expected(&format!("`(` after `{name}`")));
        }
        let count = if self.peek() == b'(' { self.emit_arguments(b')')? } else { 0 };
        if count < least.into() || most < u8::MAX && count > most.into() {
            let wanted = match most {
                _ if least == most => counted(least, "argument"),
                u8::MAX => format!("at least {}", counted(least, "argument")),
                _ => format!("{least} to {most} arguments"),
            };
            bail!(self.span_from(start), "`{name}` takes {wanted}, but is given {count}");
        }
        Ok(count)
    }

    /// Emits a call of the dialect's built-in function of this lower-case name, if there is one.
    /// The name starts at `start` and has been read.
    pub fn emit_builtin(&mut self, name: &str, start: usize) -> Result<bool> {
        let builtins = self.dialect.builtins;
        let Some(index) = builtins.iter().position(|it| it.names.split(' ').any(|it| it == name))
        else {
            return Ok(false);
        };
        let count = self.emit_call(start, builtins[index].arity)?;
        self.emit(Op::Builtin { index: index as u16, count, at: start as u32 });
        Ok(true)
    }
}
