//! Regions and sections: which sections are used, and their placement between two passes.

use std::rc::Rc;

use super::cells::{Cell, Formula};
use super::{Number, StepKind, Tape};
use crate::cpu::Description;
use crate::diagnostic::Fault;
use crate::layout::{Base, Placement, Plan, Region, Reserved, Run, Section, Space};
use crate::source::Span;

/// Whose use of a number it is.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum User {
    /// Something that is never dropped.
    #[default]
    Program,
    Section(usize),
    /// A report, which must not change the image.
    Nobody,
}

/// A jump or a call from a piece to the address in a cell.
struct Jump {
    piece: usize,
    target: Cell,
    span: Span,
    call: Option<Span>,
}

#[derive(Default)]
pub(super) struct Placing {
    pub plan: Plan,
    /// What the next pass starts from.
    pub next: Rc<Placement>,
    /// Whether that was made from this walk's regions and sections.
    is_own: bool,
    pub user: User,
    /// The numbers that were used other than by a step.
    uses: Vec<(User, Cell)>,
    /// From each of these indexes on, the steps are this user's.
    turns: Vec<(usize, User)>,
    /// For each section, whether it is kept.
    kept: Vec<bool>,
    jumps: Vec<Jump>,
    /// Whether the walk took a region to be as the pass before found it, and whether that was wrong.
    has_guessed: bool,
    pub has_guessed_wrong: bool,
}

impl Placing {
    pub fn after(last: Rc<Placement>, cpu: &Description) -> Self {
        let mut placing = Self { next: last, ..Self::default() };
        placing.plan.suit(cpu);
        placing
    }

    pub fn is_kept(&self, section: usize) -> bool {
        self.kept[section]
    }

    #[inline(always)]
    pub fn note_use(&mut self, cell: Cell) {
        self.uses.push((self.user, cell));
    }

    /// Notes whose the steps from this index on are.
    pub fn take_turn(&mut self, step: usize, section: Option<usize>) {
        let user = section.map_or(User::Program, User::Section);
        if std::mem::replace(&mut self.user, user) != user {
            self.turns.push((step, user));
        }
    }
}

impl Tape {
    pub fn plan(&self) -> &Plan {
        &self.placing.plan
    }

    pub fn add_region(&mut self, region: Region) -> usize {
        self.budget.charge(256 + self.placing.plan.regions.len());
        self.placing.plan.add_region(region)
    }

    pub fn reserve(&mut self, reserved: &[Reserved]) {
        self.placing.plan.reserved.extend_from_slice(reserved);
    }

    pub fn add_section(&mut self, section: Section) -> usize {
        self.placing.plan.sections.push(section);
        self.placing.plan.sections.len() - 1
    }

    /// The region with this index. One that is declared further down is as the pass before had it.
    pub fn region(&mut self, index: usize) -> Option<&Region> {
        let Placing { plan, next, has_guessed, .. } = &mut self.placing;
        *has_guessed |= index >= plan.regions.len();
        plan.regions.get(index).or(next.regions.get(index))
    }

    /// Keeps the sections whose labels a number is worked out from.
    pub fn keep(&mut self, number: Number) {
        self.placing.uses.push((User::Program, number.cell));
    }

    /// Whoever uses a definition in an optional section also uses what its value was decided by.
    /// That is the decisions from `first` on. Only a `number` can carry them; for any other value
    /// they count as used.
    pub fn pass_on_decisions(&mut self, first: usize, mut number: Option<&mut Number>) {
        if !matches!(self.placing.user, User::Section(it) if self.plan().sections[it].is_optional) {
            return;
        }
        for index in first..self.guards.len() {
            let decided_by = self.guards[index].0;
            match number.as_deref_mut() {
                Some(number) => {
                    let formula = Formula::Decided(self.cell_of(*number), decided_by);
                    *number = self.add(*number, formula);
                }
                None => self.placing.uses.push((User::Program, decided_by)),
            }
        }
    }

    /// Runs something for a report, whose use of numbers keeps no section.
    pub fn for_report<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let user = std::mem::replace(&mut self.placing.user, User::Nobody);
        let result = run(self);
        self.placing.user = user;
        result
    }

    /// Whether the statement is in a section that is left out of the image.
    pub fn is_in_dropped_section(&self) -> bool {
        self.layout.current.is_dropped
    }

    /// Whether a jump could go from one bank of a region to another.
    #[inline(always)]
    pub fn may_have_banks(&self) -> bool {
        !self.placing.plan.regions.is_empty() || !self.placing.next.regions.is_empty()
    }

    /// Notes a jump or a call, which is written at `span` in this outermost macro call.
    pub fn note_jump(&mut self, target: Number, span: Span, call: Option<Span>) {
        let piece = self.layout.current.piece as usize;
        self.placing.jumps.push(Jump { piece, target: target.cell, span, call });
    }

    /// The errors for jumps to another bank of the region that they are in.
    pub fn jumps_between_banks(&self) -> Vec<Fault> {
        let home = |piece| self.layout.base(piece)?.home;
        let check = |&Jump { piece, target, span, call }: &Jump| {
            let (region, bank) =
                home(piece).filter(|it| self.plan().regions[it.0].bank_count() > 1)?;
            let (_, other) = home(self.run_of(target)?.piece as usize)
                .filter(|it| it.0 == region && it.1 != bank)?;
            let name = &self.plan().regions[region].name;
            let message = format!(
                "this is in bank {other} of the region `{name}`, which code in bank {bank} cannot reach"
            );
            let help = "go through code outside the region that switches the bank, or keep the two sections together with `WITH`";
            let fault = Fault::warning(span, "other-bank", message).help(help);
            Some(fault.maybe_related(call, "in this expansion"))
        };
        self.placing.jumps.iter().filter_map(check).take(1000).collect()
    }

    /// Once the cells that were read ahead are linked, finds the optional sections that are used.
    pub fn find_used_sections(&mut self) {
        let Placing { plan, uses, turns, .. } = &self.placing;
        let mut kept: Vec<bool> = plan.sections.iter().map(|it| !it.is_optional).collect();
        if kept.iter().all(|&it| it) {
            return self.placing.kept = kept;
        }
        let (mut pending, mut waiting) = (Vec::new(), vec![Vec::new(); kept.len()]);
        let mut add = |user, cell| match user {
            User::Section(index) if !kept[index] => waiting[index].push(cell),
            User::Nobody => {}
            _ => pending.push(cell),
        };
        uses.iter().for_each(|&(user, cell)| add(user, cell));
        let (mut turns, mut user) = (turns.iter().peekable(), User::Program);
        for (index, step) in self.steps.iter().enumerate() {
            user = std::iter::from_fn(|| turns.next_if(|it| it.0 <= index))
                .last()
                .map_or(user, |it| it.1);
            match step.kind {
                StepKind::Data { cell, .. } => add(user, cell),
                StepKind::Instruction { operands, .. } => {
                    self.operands[operands.range()].iter().for_each(|&it| add(user, it))
                }
                StepKind::Move(index) => {
                    self.moves[index as usize].1.iter().flatten().for_each(|it| add(user, it.cell))
                }
                _ => {}
            }
        }
        let mut is_seen = vec![false; self.slots.len()];
        while let Some(cell) = pending.pop() {
            if std::mem::replace(&mut is_seen[cell.0 as usize], true) {
                continue;
            }
            pending.extend(self.inputs(cell));
            if let Some(section) =
                self.run_at(cell).and_then(|it| self.layout.pieces[it.piece as usize].section)
            {
                kept[section] = true;
                pending.append(&mut waiting[section]);
            }
        }
        self.budget.charge(self.steps.len() + self.slots.len());
        self.placing.kept = kept;
    }

    /// Places the pieces of the pass that has ended, and says whether any has moved.
    pub(super) fn place(&mut self) -> bool {
        let (placing, used) = (&mut self.placing, &mut self.layout.placement);
        if std::mem::replace(&mut placing.is_own, true) && used.holds_for(&self.layout.pieces) {
            return false;
        }
        placing.next = Rc::new(Placement::new(
            &placing.plan,
            &self.layout.pieces,
            &placing.kept,
            &self.budget,
        ));
        placing.has_guessed_wrong |= placing.has_guessed && placing.next.regions != used.regions;
        let has_moved = !placing.next.is_same(used);
        if !has_moved {
            // Only the new one has the sizes of this pass, for messages and reports.
            *used = placing.next.clone();
        }
        if has_moved && !self.queries.are_about_ranges() {
            self.move_labels();
        }
        has_moved
    }

    /// Where a piece will lie in the next pass, if it is in a region.
    pub(super) fn next_base(&self, piece: usize) -> Option<Base> {
        *self.placing.next.bases.get(piece)?
    }

    /// Gives addresses the values that they will have in the next pass, which saves one.
    fn move_labels(&mut self) {
        let distance = |run: &Run| {
            let (piece, base) = (
                &self.layout.pieces[run.piece as usize],
                (*self.placing.next.bases.get(run.piece as usize)?)?,
            );
            (run.space != Space::Offsets && run.run - piece.start == run.load - piece.load)
                .then_some(base.run - piece.start)
        };
        for slot in &mut self.slots {
            if let Formula::Address(run) = slot.formula {
                slot.value += self.layout.runs.get(run as usize).and_then(distance).unwrap_or(0);
            }
        }
    }
}
