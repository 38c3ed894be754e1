//! Data items that repeat or only reserve: `3 dup (1, 2)`, `[3]0` and `?`.

use super::{Action, DataSize, Parser, Strings};
use crate::diagnostic::{Result, bail};
use crate::expr::{Binary, List, Op};

/// Whether the items are all `?`, once the first has been seen. Their ops then count them.
type AreReserved = Option<bool>;

/// Reads the operands of a data directive whose items have so many bits.
pub(crate) fn repeated_data(parser: &mut Parser, bits: u8, strings: Strings) -> Result<Action> {
    let (first, first_op, start) =
        (parser.reader.code.exprs.len(), parser.reader.code.ops.len(), parser.at);
    let mut are_reserved = None;
    while are_reserved.is_none() || parser.eat(b',') {
        let expr = parser.expr_of(|parser| repeated_item(parser, &mut are_reserved))?;
        parser.reader.code.exprs.push(expr);
    }
    let items = List::new(first, parser.reader.code.exprs.len());
    if are_reserved != Some(true) {
        return Ok(Action::Data { size: DataSize::Bits(bits), items, strings });
    }
    emit_sum(parser, items.len());
    Ok(Action::Space { bits, count: parser.finish_expr(first_op, start), value: None })
}

fn emit_sum(parser: &mut Parser, terms: usize) {
    (1..terms).for_each(|_| parser.emit_binary(Binary::Add));
}

fn repeated_item(parser: &mut Parser, are_reserved: &mut AreReserved) -> Result<()> {
    let start = parser.at;
    if parser.peek() == b'[' {
        parser.emit_bracketed(b']')?;
        // A count alone, as an empty macro argument leaves it, repeats 0.
        if parser.at_operand_end() && !*are_reserved.get_or_insert(false) {
            parser.reader.code.ops.extend([Op::Number(0), Op::Repeat { count: 1 }]);
            return Ok(());
        }
        return parser.nested(|parser| repeated_items(parser, are_reserved));
    }
    let is_reserved = parser.eat(b'?');
    if is_reserved {
        parser.emit(Op::Number(1));
    } else {
        parser.emit_expression()?;
    }
    if !is_reserved && parser.peek() | 0x20 == b'd' && parser.eat_token("dup") {
        return parser.nested(|parser| repeated_items(parser, are_reserved));
    }
    if *are_reserved.get_or_insert(is_reserved) != is_reserved {
        bail!(parser.span_from(start), "`?` and values cannot be mixed in one statement");
    }
    Ok(())
}

/// Reads what is repeated: a list in parentheses, or one item.
fn repeated_items(parser: &mut Parser, are_reserved: &mut AreReserved) -> Result<()> {
    let (opener, first, mut count) = (parser.at, parser.reader.code.ops.len(), 0);
    let is_list = parser.eat(b'(');
    while count == 0 || is_list && parser.eat(b',') {
        repeated_item(parser, are_reserved)?;
        count += 1;
    }
    if is_list {
        parser.close(opener, b')')?;
    }
    if is_list && parser.binary_operator().is_some() {
        parser.reader.code.ops.truncate(first);
        (parser.at, count) = (opener, 1);
        parser.emit_expression()?;
    }
    if *are_reserved == Some(true) {
        emit_sum(parser, count as usize);
        parser.emit_binary(Binary::Multiply);
    } else {
        parser.emit(Op::Repeat { count });
    }
    Ok(())
}
