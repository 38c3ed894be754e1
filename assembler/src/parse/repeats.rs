//! Data items that repeat or only reserve: `3 dup (1, 2)`, `[3]0` and `?`.

use super::{Action, DataSize, List, Parser, Strings};
use crate::diagnostic::{Fault, Result};
use crate::expr::{Binary, Op};

/// Reads one plain data item.
pub(crate) type Item = fn(&mut Parser) -> Result<()>;

struct Items {
    item: Item,
    /// Whether they are all `?`, once the first has been seen. Their ops then count them.
    are_reserved: Option<bool>,
}

impl Parser<'_> {
    /// Reads the operands of a data directive whose items have so many bits.
    pub fn repeated_data(&mut self, bits: u8, strings: Strings, item: Item) -> Result<Action> {
        let (first, first_op, start) =
            (self.context.code.exprs.len(), self.context.code.ops.len(), self.at);
        let mut items = Items { item, are_reserved: None };
        loop {
            let expr = self.expr_of(|parser| parser.repeated_item(&mut items))?;
            self.context.code.exprs.push(expr);
            if !self.eat(b',') {
                break;
            }
        }
        let list = List::new(first, self.context.code.exprs.len());
        if items.are_reserved != Some(true) {
            return Ok(Action::Data { size: DataSize::Bits(bits), items: list, strings });
        }
        self.emit_sum(list.len());
        Ok(Action::Space { bits, count: self.finish_expr(first_op, start), value: None })
    }

    fn emit_sum(&mut self, terms: usize) {
        (1..terms).for_each(|_| self.emit_binary(Binary::Add));
    }

    /// Emits an operator that the source does not write.
    pub fn emit_binary(&mut self, op: Binary) {
        self.emit(Op::Binary { op, level: 0, at: self.at as u32 });
    }

    fn repeated_item(&mut self, items: &mut Items) -> Result<()> {
        let start = self.at;
        if self.peek() == b'[' {
            self.emit_bracketed(b']')?;
            // A count alone, as an empty macro argument leaves it, repeats 0.
            if self.at_operand_end() && !*items.are_reserved.get_or_insert(false) {
                self.context.code.ops.extend([Op::Number(0), Op::Repeat { count: 1 }]);
                return Ok(());
            }
            return self.nested(|parser| parser.repeated_items(items));
        }
        let is_reserved = self.eat(b'?');
        if is_reserved {
            self.emit(Op::Number(1));
        } else {
            (items.item)(self)?;
        }
        if !is_reserved && self.peek() | 0x20 == b'd' && self.eat_token("dup") {
            return self.nested(|parser| parser.repeated_items(items));
        }
        if *items.are_reserved.get_or_insert(is_reserved) != is_reserved {
            let message = "`?` and values cannot be mixed in one statement";
            return Err(Fault::new(self.span_from(start), message));
        }
        Ok(())
    }

    /// Reads what is repeated: a list in parentheses, or one item.
    fn repeated_items(&mut self, items: &mut Items) -> Result<()> {
        let (opener, first, mut count) = (self.at, self.context.code.ops.len(), 0);
        let is_list = self.eat(b'(');
        while count == 0 || is_list && self.eat(b',') {
            self.repeated_item(items)?;
            count += 1;
        }
        if is_list {
            self.close(opener, b')')?;
        }
        if is_list && self.binary_operator().is_some() {
            self.context.code.ops.truncate(first);
            (self.at, count) = (opener, 1);
            (items.item)(self)?;
        }
        if items.are_reserved == Some(true) {
            self.emit_sum(count as usize);
            self.emit_binary(Binary::Multiply);
        } else {
            self.emit(Op::Repeat { count });
        }
        Ok(())
    }
}
