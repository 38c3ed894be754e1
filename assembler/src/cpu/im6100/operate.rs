//! Operate instructions: several mnemonics on a line, whose codes are ORed into one word.

use super::Model;
use super::instructions::{self, Class, Instruction};
use crate::cpu::{Mismatch, Piece};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// `CLA` takes the group of its companions.
    Any = 0,
    One = 1,
    Two = 2,
    Three = 3,
}

/// In group 1, one field chooses the rotation.
const ROTATION: i64 = 0o016;
/// In group 2, these choose the conditions of a skip, and one more bit reverses them all.
const CONDITIONS: i64 = 0o160;
const REVERSED: i64 = 0o010;

type Part<'a> = (&'a Instruction, Group);

/// The word for `first` and the mnemonics that follow it.
pub fn combine(first: &Instruction, rest: &[Piece], model: Model) -> Result<i64, Mismatch> {
    let rest = rest.iter().map(|piece| match piece {
        Piece::Word(name) => instructions::find(name),
        _ => None,
    });
    let mut parts: Vec<Part> = Vec::new();
    let mut word = 0;
    for instruction in std::iter::once(Some(first)).chain(rest) {
        let part @ &Instruction { class, name, code, .. } =
            instruction.ok_or(Mismatch::NoSuchForm)?;
        let Class::Operate(group) = class else {
            let message =
                format!("`{name}` is no operate instruction, so it needs a line of its own");
            return Err(Mismatch::Wrong(message));
        };
        if part.hd6120_only && model != Model::Hd6120 {
            return Err(Mismatch::Wrong(format!("`{name}` is an instruction of the hd6120 only")));
        }
        if let Some(clash) = parts.iter().find_map(|&earlier| clash(earlier, (part, group))) {
            return Err(Mismatch::Wrong(clash));
        }
        // Whoever writes `cia iac` expects two increments, and the word has room for one.
        if !parts.is_empty() && (word | code == word || word | code == code) {
            let earlier: Vec<_> = parts.iter().map(|(it, _)| it.name).collect();
            let earlier = earlier.join(" ");
            let (lesser, greater) =
                if word | code == word { (name, &*earlier) } else { (&*earlier, name) };
            return Err(Mismatch::Wrong(format!("`{lesser}` adds nothing to `{greater}`")));
        }
        parts.push((part, group));
        word |= code;
    }
    Ok(word)
}

/// Why two mnemonics cannot share a word, if they cannot.
fn clash((a, a_group): Part, (b, b_group): Part) -> Option<String> {
    let both_use = |bits| a.code & bits != 0 && b.code & bits != 0;
    let skip_kind = |code: i64| (code & CONDITIONS != 0, code & REVERSED != 0);
    let reason = match (a_group, b_group) {
        (Group::Any, _) | (_, Group::Any) => return None,
        _ if a_group != b_group => {
            format!("they are of operate groups {} and {}", a_group as u8, b_group as u8)
        }
        (Group::One, _) if both_use(ROTATION) => "a word has room for one rotation".into(),
        (Group::Two, _)
            if both_use(CONDITIONS | REVERSED) && skip_kind(a.code) != skip_kind(b.code) =>
        {
            "a skip is made of `sma sza snl`, or of `spa sna szl`, or is `skp`".into()
        }
        _ => return None,
    };
    Some(format!("`{}` and `{}` cannot be combined: {reason}", a.name, b.name))
}
