//! The Intersil IM6100 and the Harris HD6120, which run the PDP-8's 12-bit instruction set.

mod instructions;
mod literals;
mod operate;
mod reference;

use instructions::{Action, Class, INSTRUCTIONS, Instruction, KEYWORDS, Mode};
use literals::Pools;
use reference::FIELD_WORDS;

use super::{Cpu, Description, Encoder, Form, Mismatch, PassEnd, Piece, ProblemKind, WordKind};

const PANEL_WARNING: &str = "panel-mode";

/// Which of the two chips.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Model {
    #[default]
    Im6100,
    Hd6120,
}

#[derive(Default)]
pub(super) struct Im6100 {
    model: Model,
    /// AS starts each pass with `ASSUME IB:0`, and lets panel instructions pass on the IM6100.
    follows_as: bool,
    /// What each [`Form`] stands for.
    actions: Vec<Action>,
    /// The field that direct jumps go to, if `ASSUME IB` has named one.
    jump_field: Option<i64>,
    in_panel_mode: bool,
    pools: Pools,
}

impl Im6100 {
    pub(super) fn new(model: Model, syntax_tags: &[&str]) -> Self {
        let follows_as = syntax_tags.contains(&"as");
        Self { model, follows_as, jump_field: follows_as.then_some(0), ..Self::default() }
    }

    fn fields(&self) -> i64 {
        if self.model == Model::Hd6120 { 8 } else { 1 }
    }

    fn has(&self, instruction: &Instruction) -> bool {
        let let_pass = self.follows_as && instruction.class == Class::Fixed(Mode::Panel);
        !instruction.hd6120_only || self.model == Model::Hd6120 || let_pass
    }

    fn find(&self, mnemonic: &str) -> Option<&'static Instruction> {
        instructions::find(mnemonic).filter(|it| self.has(it))
    }

    fn check_mode(&self, mode: Mode, encoder: &mut Encoder) {
        let (needed, setting) = match (mode, self.in_panel_mode) {
            (Mode::Panel, false) => ("panel mode", "on"),
            (Mode::Main, true) => ("main memory mode", "off"),
            _ => return,
        };
        let message = format!("this instruction has its meaning only in {needed}");
        let help = format!("if the code runs in that mode, put `panel {setting}` above it");
        encoder.advise(ProblemKind::Warning(PANEL_WARNING.into()), None, &message, &help);
    }
}

impl Cpu for Im6100 {
    fn description(&self) -> Description {
        let name = if self.model == Model::Hd6120 { "hd6120" } else { "im6100" };
        // Any mnemonic may be tried after another, and should then get a message about that.
        let keywords: Vec<_> = INSTRUCTIONS.iter().map(|it| it.name).chain(KEYWORDS).collect();
        let mut description = Description::new(name).with_words(WordKind::Keyword, &keywords);
        description.unit_bits = 12;
        description.address_limit = (self.fields() * FIELD_WORDS) as u64;
        description.notation.blanks_separate = true;
        description.notation.prefixes = ":".into();
        description.stateful = true;
        description.warnings = vec![PANEL_WARNING.into()];
        description
    }

    fn mnemonics(&self) -> Vec<String> {
        INSTRUCTIONS.iter().filter(|it| self.has(it)).map(|it| it.name.into()).collect()
    }

    fn knows(&self, mnemonic: &str) -> bool {
        self.find(mnemonic).is_some()
    }

    fn is_directive(&self, mnemonic: &str) -> bool {
        let class = self.find(mnemonic).map(|it| it.class);
        matches!(class, Some(Class::Assume | Class::Panel | Class::Ltorg))
    }

    fn forms(&self, mnemonic: &str) -> Vec<String> {
        self.find(mnemonic).map(Instruction::forms).unwrap_or_default()
    }

    fn select(&mut self, mnemonic: &str, operands: &[Piece]) -> Result<Form, Mismatch> {
        let instruction = self.find(mnemonic).ok_or(Mismatch::NotMine)?;
        let action = instruction.action(operands, self.model)?;
        // There are only some hundreds of different actions.
        let index = self.actions.iter().position(|known| *known == action).unwrap_or_else(|| {
            self.actions.push(action);
            self.actions.len() - 1
        });
        Ok(Form(index as u64))
    }

    fn encode(&mut self, form: Form, encoder: &mut Encoder) {
        let word = match self.actions[form.0 as usize] {
            Action::Fixed(code, mode) => {
                self.check_mode(mode, encoder);
                code
            }
            Action::Reference(reference) => {
                let target = if reference.literal {
                    self.pools.address_of_literal(encoder)
                } else {
                    encoder.value(0)
                };
                reference.word(target, self.fields(), self.jump_field, encoder)
            }
            Action::Iot(code) => {
                let device = encoder.value_in(0, 0, 0o77, "a device number");
                code | device << 3 | encoder.value_in(1, 0, 7, "a function number")
            }
            Action::ChangeField(code) => code | field_number(self.fields(), encoder) << 3,
            Action::AssumeField => {
                return self.jump_field = Some(field_number(self.fields(), encoder));
            }
            Action::AssumeNothing => return self.jump_field = None,
            Action::Panel(on) => return self.in_panel_mode = on,
            Action::PlacePool => return self.pools.place(encoder),
        };
        encoder.emit(word);
    }

    fn begin_pass(&mut self) {
        self.jump_field = self.follows_as.then_some(0);
        self.in_panel_mode = false;
        self.pools.begin_pass();
    }

    fn end_pass(&mut self) -> PassEnd {
        PassEnd { unsettled: self.pools.have_moved(), ..PassEnd::default() }
    }
}

fn field_number(fields: i64, encoder: &mut Encoder) -> i64 {
    match encoder.value(0) {
        Some(times_eight @ 0o10..=0o70) if times_eight % 8 == 0 && fields > 1 => {
            let field = times_eight / 8;
            let message = Encoder::out_of_range(times_eight, 0, fields - 1, "a field number");
            let help = format!("for the field that PAL writes as {field}0, write {field}");
            encoder.advise(ProblemKind::Error, Some(0), &message, &help);
            field
        }
        _ => encoder.value_in(0, 0, fields - 1, "a field number"),
    }
}
