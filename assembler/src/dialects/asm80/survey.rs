//! What ASM80 reads before it assembles: macros and pragmas, which hold for the whole program, and
//! the blocks that an `.include` picks from a file.

use super::State;
use crate::extension::*;

/// `.include file` or `.include file:block`.
pub const INCLUDE: Directive = Directive::new(|p| {
    let (text, name) = (p.operation_span(), p.plain_text("the name of a file")?);
    if !p.slice(name.span).contains(':') {
        return Ok(Action::Include(name));
    }
    p.hook(include_block, &[name], text)
});

/// Those that change no byte choose among the IDE's downloads.
pub const PRAGMA: Directive = Directive::new(|p| {
    let (text, name) = (p.operation_span(), p.plain_text("the name of a pragma")?.span);
    let run: Hook = match &*p.slice(name).to_ascii_lowercase() {
        "module" | "jpopt" | "segment" => return Err(p.refusal()),
        "float" => |host, _| {
            host.state::<State>().keeps_fractions = true;
            Ok(())
        },
        "roundfloat" => |host, _| {
            host.reader().change().reals = Reals::Rounded;
            Ok(())
        },
        _ => return (IGNORED.parse)(p),
    };
    p.hook(run, &[], text)
});

/// The next statement of `rest` whose line mentions one of the directives. It leaves `rest`.
fn next_with(host: &mut dyn Host, rest: &mut Span, directives: &[&str]) -> Option<Statement> {
    let source = host.reader().sources.get(rest.source).clone();
    let text = source.text().as_bytes();
    while rest.start < rest.end {
        let dot = rest.start as usize + memchr::memchr(b'.', &text[rest.range()])?;
        let is_next = |name: &&str| {
            text.get(dot..dot + name.len())
                .is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes()))
        };
        if !directives.iter().any(is_next) {
            rest.start = dot as u32 + 1;
            continue;
        }
        let line = source.line_range(source.line_index(dot));
        let span = Span { start: line.start as u32, ..*rest };
        let mut parser = Parser::new(host.reader(), &source, span);
        parser.skip_blanks();
        let statement = (!parser.at_end()).then(|| parser.statement());
        rest.start = statement.map_or(0, |it| it.next).max(line.end as u32);
        if statement.is_some() {
            return statement;
        }
    }
    None
}

/// Defines the macros and obeys the pragmas of a file and of all that it includes. What is wrong
/// with them is reported when their lines are reached.
pub fn survey(host: &mut dyn Host, file: Span) -> Result<()> {
    let mut pending = vec![file];
    while let Some(mut rest) = pending.pop() {
        let next = next_with(host, &mut rest, &[".macro", ".pragma", ".include"]);
        let Some(Statement { action, label, body, .. }) = next else { continue };
        pending.push(rest);
        host.charge(256)?;
        match action {
            Action::Macro { .. } => _ = host.run(action, label, body),
            Action::Custom { text, .. } if host.written(text).eq_ignore_ascii_case(".pragma") => {
                host.run(action, label, body)?
            }
            Action::Include(name) => {
                let path = host.evaluate_text(name)?;
                let file = host.read_source(&path, name.span).ok();
                let surveyed = &mut host.state::<State>().surveyed;
                pending.extend(file.filter(|it| surveyed.insert(it.source)));
            }
            _ => {}
        }
    }
    Ok(())
}

fn include_block(host: &mut dyn Host, given: Given) -> Result<()> {
    let (text, span) = (host.evaluate_text(given.exprs[0])?, given.exprs[0].span);
    let (file, block) = text.split_once(':').unwrap_or_default();
    // `file::block` includes it even if that has been done before.
    let (is_forced, block) = block.strip_prefix(':').map_or((false, block), |it| (true, it));
    let file = if file.eq_ignore_ascii_case("this") {
        let sources = &host.reader().sources;
        sources.whole(sources.file(span.source))
    } else {
        host.read_source(file, span)?
    };
    let is_new = host.state::<State>().blocks.insert((file.source, block.to_lowercase()));
    if !is_new && !is_forced {
        return Ok(());
    }
    host.charge(file.range().len() / 8)?;
    let Some(found) = find_block(host, file, block) else {
        bail!(span, "the file has no whole block called {}", quoted(block));
    };
    let text = host.written(found).to_owned();
    let text = host.reader().substituted(text, found)?;
    host.include(text)
}

/// The text from the `.block` of this name to its `.endblock`.
fn find_block(host: &mut dyn Host, mut rest: Span, name: &str) -> Option<Span> {
    let (mut start, mut depth) = (None, 0u32);
    loop {
        let Statement { action, span, .. } = next_with(host, &mut rest, &[".block", ".endblock"])?;
        let last_word = host.written(span).split_whitespace().next_back()?;
        match (action, start) {
            (Action::Begin(Block::Private), None) if last_word.eq_ignore_ascii_case(name) => {
                start = Some(span.start)
            }
            (Action::Begin(Block::Private), Some(_)) => depth += 1,
            (Action::End(Block::Private), Some(start)) if depth == 0 => {
                return Some(Span { start, ..span });
            }
            (Action::End(Block::Private), Some(_)) => depth -= 1,
            _ => {}
        }
    }
}
