//! Memory reference instructions, which reach page 0 and their own page of one field.

use super::instructions::Instruction;
use crate::cpu::{Encoder, Mismatch, Piece, Problem, ProblemKind};

pub const FIELD_WORDS: i64 = 4096;
pub const PAGE_WORDS: i64 = 128;
const INDIRECT: i64 = 0o400;
const OWN_PAGE: i64 = 0o200;

/// An instruction with its flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    name: &'static str,
    code: i64,
    jumps: bool,
    indirect: bool,
    page_zero: bool,
    /// The operand is a value to pool, not an address.
    pub literal: bool,
}

impl Reference {
    pub fn new(instruction: &Instruction, words: &[Piece]) -> Result<Self, Mismatch> {
        let mut letters = String::new();
        for word in words {
            let Piece::Word(word) = word else { return Err(Mismatch::NoSuchForm) };
            letters.push_str(word);
        }
        let flags @ [indirect, page_zero, literal] = ['i', 'z', 'l'].map(|it| letters.contains(it));
        if flags.into_iter().filter(|&set| set).count() != letters.len() {
            return Err(Mismatch::NoSuchForm);
        }
        let Instruction { name, code, .. } = *instruction;
        if literal && page_zero {
            let message = "`l` and `z` cannot be combined: `ltorg` decides where a literal lies";
            return Err(Mismatch::Wrong(message.into()));
        }
        if literal && !indirect && instruction.stores() {
            return Err(Mismatch::Wrong(format!(
                "`{name} l` would change the literal itself; `{name} il` goes through it"
            )));
        }
        Ok(Self { name, code, jumps: instruction.jumps(), indirect, page_zero, literal })
    }

    /// The word that addresses `target`, on a chip with this many fields.
    pub fn word(
        self,
        target: Option<i64>,
        fields: i64,
        jump_field: Option<i64>,
        encoder: &mut Encoder,
    ) -> i64 {
        let code = if self.indirect { self.code | INDIRECT } else { self.code };
        let Some(target) = target else { return code };
        let here = encoder.address();
        let assumed = jump_field.filter(|_| self.jumps && !self.indirect);
        let last = fields * FIELD_WORDS - 1;
        let problem = if target < 0 || target > last {
            let message = format!("{} is not an address: they are 0 to {last:#o}", octal(target));
            let help = format!("a constant is written as a literal: `{} l value`", self.name);
            let help = matches!(self.name, "and" | "tad").then_some(help);
            Problem { kind: ProblemKind::Error, ..misplaced(message, help) }
        } else if field(target) != assumed.unwrap_or(field(here)) {
            self.wrong_field(here, target, assumed)
        } else if page(target) == 0 {
            return code | (target % PAGE_WORDS);
        } else if page(target) == page(here) && !self.page_zero {
            return code | OWN_PAGE | (target % PAGE_WORDS);
        } else {
            self.wrong_page(here, target)
        };
        encoder.report(problem);
        code
    }

    fn what(self, target: i64) -> String {
        let what = match self {
            Self { literal: true, .. } => "the literal at",
            Self { indirect: true, .. } => "the pointer at",
            _ => "the target",
        };
        format!("{what} {}", octal(target))
    }

    fn wrong_field(self, here: i64, target: i64, assumed: Option<i64>) -> Problem {
        let (name, own, wanted) = (self.name, field(here), field(target));
        let instead = match assumed {
            Some(field) => format!("`assume ib:{field}` says that this jump goes to field {field}"),
            None => format!("the instruction at {} is in field {own}", octal(here)),
        };
        let help = match self {
            Self { literal: true, .. } => MOVE_THE_POOL.into(),
            Self { jumps: true, indirect: false, .. } if wanted == own => {
                "put `assume ib:nothing` above a jump that stays in its field".into()
            }
            Self { jumps: true, indirect: false, .. } => {
                format!("put `cif {wanted}` and `assume ib:{wanted}` above the jump")
            }
            _ if page(target) == 0 => format!(
                "each field has its own page 0: this word of field {own} is {}",
                octal(own * FIELD_WORDS + target % FIELD_WORDS)
            ),
            Self { indirect: true, .. } => format!("keep the pointer in field {own}"),
            _ => format!("write `cdf {wanted}`, then `{name} il address & 0o7777`"),
        };
        misplaced(format!("{} is in field {wanted}, but {instead}", self.what(target)), Some(help))
    }

    fn wrong_page(self, here: i64, target: i64) -> Problem {
        let (name, what) = (self.name, format!("{} is on {}", self.what(target), page_of(target)));
        if self.page_zero {
            let help = (page(target) == page(here))
                .then(|| "without `z`, the instruction reaches its own page too".into());
            return misplaced(format!("{what}, but `z` insists on page 0"), help);
        }
        let help = match self {
            Self { literal: true, .. } => MOVE_THE_POOL.into(),
            Self { indirect: true, .. } => "move the pointer to this page or to page 0".into(),
            _ => format!(
                "go through a pointer on this page or on page 0: `{name} i pointer`, or `{name} il \
                 address` with an `ltorg` on this page"
            ),
        };
        let message =
            format!("{what}, but the instruction at {} is on {}", octal(here), page_of(here));
        misplaced(message, Some(help))
    }
}

const MOVE_THE_POOL: &str = "put an `ltorg` further up, so that its words fit on this page";

fn misplaced(message: String, help: Option<String>) -> Problem {
    Problem { kind: ProblemKind::Placement, operand: Some(0), message, help }
}

fn field(address: i64) -> i64 {
    address / FIELD_WORDS
}

/// The number of the page within its field.
fn page(address: i64) -> i64 {
    address % FIELD_WORDS / PAGE_WORDS
}

fn page_of(address: i64) -> String {
    let first = address - address % PAGE_WORDS;
    let last = first.saturating_add(PAGE_WORDS - 1);
    format!("page {} ({} to {})", octal(page(address)), octal(first), octal(last))
}

fn octal(number: i64) -> String {
    if number < 8 { number.to_string() } else { format!("{number:#o}") }
}
