//! The switches of `.feature`.

use super::{Assembler, Kind};
use crate::extension::units::*;

#[derive(Clone, Copy, Default)]
pub struct Features {
    pub at_in_identifiers: bool,
    pub bracket_as_indirect: bool,
    pub c_comments: bool,
    pub dollar_in_identifiers: bool,
    pub dollar_is_pc: bool,
    pub force_range: bool,
    pub labels_without_colons: bool,
    pub leading_dot_in_identifiers: bool,
    pub line_continuations: bool,
    pub loose_char_term: bool,
    pub loose_string_term: bool,
    pub missing_char_term: bool,
    pub org_per_seg: bool,
    pub pc_assignment: bool,
    pub string_escapes: bool,
    pub ubiquitous_idents: bool,
    pub underline_in_numbers: bool,
    /// What these two turn on is never off.
    addrsize: bool,
    long_jsr_jmp_rts: bool,
}

impl Features {
    /// The switch with this name, or else what to tell the user.
    pub fn switch(&mut self, name: &str) -> Result<&mut bool, String> {
        macro_rules! named {
            ($($field:ident)*) => { [$((stringify!($field), &mut self.$field)),*] };
        }
        let all = named!(
            at_in_identifiers bracket_as_indirect c_comments dollar_in_identifiers dollar_is_pc
            force_range labels_without_colons leading_dot_in_identifiers line_continuations
            loose_char_term loose_string_term missing_char_term org_per_seg pc_assignment
            string_escapes ubiquitous_idents underline_in_numbers addrsize long_jsr_jmp_rts
        );
        let names = all.each_ref().map(|it| it.0);
        let found = all.into_iter().find(|it| it.0.eq_ignore_ascii_case(name));
        found.map(|it| it.1).ok_or_else(|| no_such("feature", name, names))
    }
}

/// The message for a name that is none of the known ones.
pub fn no_such<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let guess = nearest(name, known).map(|it| format!("; did you mean `{it}`?"));
    format!("there is no {what} {}{}", quoted(name), guess.unwrap_or_default())
}

pub fn feature(a: &mut Assembler) -> Result<()> {
    a.list(|a| {
        let name = a.name()?;
        let is_on = a.token.is(Kind::Comma) || switch(a)?;
        let switch = a.lexicon.features.switch(a.unit.object.names.text(name.name()));
        *switch.map_err(|why| Fault::new(name.span(), why))? = is_on;
        Ok(())
    })
}

/// Reads `+`, `-`, `on` or `off`. Nothing means on.
pub fn switch(a: &mut Assembler) -> Result<bool> {
    match a.token.kind {
        Kind::Newline | Kind::End => Ok(true),
        Kind::Plus | Kind::Minus => Ok(a.take()?.is(Kind::Plus)),
        _ => a.choice(&[("on", true), ("off", false)]),
    }
}
