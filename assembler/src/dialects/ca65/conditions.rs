//! `.if` and its relatives.

use super::keywords::{KEYWORDS, Role};
use super::{Assembler, Kind, macros};
use crate::extension::units::*;

/// Runs the conditional that is the token ahead, and passes a branch that is not taken.
pub fn conditional(a: &mut Assembler) -> Result<()> {
    if let Err(fault) = decide(a).and_then(|()| a.end_line()) {
        a.recover(fault);
    }
    if a.unit.conditions.take_skip() { skip_branch(a) } else { Ok(()) }
}

fn decide(a: &mut Assembler) -> Result<()> {
    let keyword = a.token;
    if keyword.is(Kind::If) {
        a.unit.conditions.begin(keyword.span())?;
    } else {
        ensure!(
            a.unit.conditions.depth() > 0,
            keyword.span(),
            "{} has no `.if` before it",
            a.shown(keyword)
        );
    }
    let holds = match (keyword.kind, &KEYWORDS[keyword.value as usize].1) {
        (Kind::If, Role::If(test)) => a.next().and_then(|()| test(a))?,
        (Kind::EndIf, _) => {
            a.unit.conditions.end();
            return a.next();
        }
        _ if !a.unit.conditions.next_branch(keyword.is(Kind::Else), keyword.span())? => {
            return a.skip_line();
        }
        (Kind::Else, _) => a.next().map(|()| true)?,
        _ => a.next().and_then(|()| a.constant())? != 0,
    };
    a.unit.conditions.decide(holds);
    Ok(())
}

/// `.ifblank`
pub fn is_blank(a: &mut Assembler) -> Result<bool> {
    let is_blank = a.token.ends_line();
    a.skip_line()?;
    Ok(is_blank)
}

/// Passes tokens until one that may end the branch, which then starts the next statement.
fn skip_branch(a: &mut Assembler) -> Result<()> {
    let (newline, floor, mut depth) = (a.token, a.unit.conditions.depth(), 0);
    loop {
        a.input.pass_idle(&a.macros);
        let token = match a.pull() {
            Ok(()) => a.token,
            Err(fault) if fault.is_fatal() => return Err(fault),
            Err(fault) => {
                a.unit.report(fault);
                a.unit.spend(0)?;
                continue;
            }
        };
        match token.kind {
            Kind::Name if a.macros.hides_conditional(token.name()) => {
                macros::expand_define(a)?;
            }
            Kind::If => depth += 1,
            Kind::EndIf if depth > 0 => depth -= 1,
            Kind::Else | Kind::ElseIf | Kind::EndIf if depth == 0 => {
                if a.unit.records_references() {
                    let (before, after) = (newline.span(), token.span());
                    if before.source == after.source && before.end <= after.start {
                        a.unit.add_skipped(Span { start: before.end, end: after.start, ..after });
                    }
                }
                // It goes back into the queue.
                a.input.queue.at -= 1;
                break;
            }
            // The end of a file closes the conditional, with an error.
            Kind::Newline if a.unit.conditions.depth() < floor => break,
            Kind::End => break,
            _ => {}
        }
    }
    a.token = newline;
    Ok(())
}
