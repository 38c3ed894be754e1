//! `REGION` and `SECTION`.

use crate::extension::*;

/// Reads the name of a region or a section, as an expression that gives its index.
pub fn name(parser: &mut Parser, space: NameSpace) -> Result<Expr> {
    name_for(parser, space, Usage::IndexIn(space))
}

/// Reads the argument of `$DEFINED`: a symbol, or `REGION name`.
pub fn defined(parser: &mut Parser) -> Result<Expr> {
    let start = parser.at;
    if parser.eat_token("region") && parser.sees_word() {
        return name_for(parser, NameSpace::Region, Usage::IsIn(NameSpace::Region));
    }
    parser.at = start;
    parser.name(Usage::HasValue)
}

fn name_for(parser: &mut Parser, space: NameSpace, usage: Usage) -> Result<Expr> {
    let what =
        if space == NameSpace::Region { "the name of a region" } else { "the name of a section" };
    let word = parser.expect_word(what)?;
    let name = parser.name_from(word, usage)?;
    // Regions belong to no module.
    if let (
        NameSpace::Region,
        Some(Op::Name { reference: Reference { kind: kind @ NameKind::Plain, .. }, .. }),
    ) = (space, parser.reader.code.ops.last_mut())
    {
        *kind = NameKind::Global;
    }
    Ok(name)
}

/// `REGION name, start, size [, BANKS first, last] [, RAM | UNMAPPED]`.
pub fn region(parser: &mut Parser) -> Result<Action> {
    let after_comma = |parser: &mut Parser| parser.expect(b',').and_then(|()| parser.expression());
    let (name, start, size) =
        (name(parser, NameSpace::Region)?, after_comma(parser)?, after_comma(parser)?);
    let mut head = RegionHead { name, start, size, banks: None, kind: RegionKind::Stored };
    while parser.eat(b',') {
        let is_plain = head.kind == RegionKind::Stored;
        if head.banks.is_none() && parser.eat_token("banks") {
            head.banks = Some([parser.expression()?, after_comma(parser)?]);
        } else if is_plain && parser.eat_token("ram") {
            head.kind = RegionKind::Ram;
        } else if is_plain && parser.eat_token("unmapped") {
            head.kind = RegionKind::Unmapped;
        } else {
            return Err(parser.expected("`BANKS`, or one of `RAM` and `UNMAPPED`"));
        }
    }
    Ok(parser.reader.code.add_region(head))
}

/// `SECTION name IN region [, option]...`, `SECTION name, address [, size]` or `SECTION name`.
pub fn section(parser: &mut Parser) -> Result<Action> {
    let mut head =
        SectionHead { name: name(parser, NameSpace::Section)?, ..SectionHead::default() };
    if parser.eat_token("in") {
        head.region = Some(name(parser, NameSpace::Region)?);
        while parser.eat(b',') {
            option(parser, &mut head)?;
        }
    } else {
        (head.at, head.size) = (parser.next_expression()?, parser.next_expression()?);
    }
    Ok(parser.reader.code.add_section(head))
}

fn option(parser: &mut Parser, head: &mut SectionHead) -> Result<()> {
    let start = parser.at;
    let is_repeated = if parser.eat_token("at") {
        head.at.replace(parser.expression()?).is_some()
    } else if parser.eat_token("bank") {
        head.bank.replace(parser.expression()?).or(head.with).is_some()
    } else if parser.eat_token("with") {
        head.with.replace(name(parser, NameSpace::Section)?).or(head.bank).is_some()
    } else if parser.eat_token("align") {
        head.align.replace(parser.expression()?).is_some()
    } else if parser.eat_token("run") {
        head.run.replace(name(parser, NameSpace::Region)?).is_some()
    } else if parser.eat_token("optional") {
        std::mem::replace(&mut head.is_optional, true)
    } else {
        return Err(parser.expected("`AT`, `BANK`, `WITH`, `ALIGN`, `RUN` or `OPTIONAL`"));
    };
    if is_repeated {
        Err(Fault::new(parser.span_from(start), "an earlier option has already said this"))
    } else {
        Ok(())
    }
}
