//! The changes of address other than by emitting an item.

use super::counter::FARTHEST;
use super::{Layout, Piece, Run, Space};
use crate::expr::{Mark, Name, common_multiple};
use crate::image::SegmentKind;
use crate::source::Span;

/// How a new address is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// Sets the run and the load address.
    Absolute,
    /// Sets the run address, and starts the next bank.
    Relative,
    /// Sets the run address until the phase ends.
    Phase,
}

/// A change of address other than by emitting an item. It takes up to two numbers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Move {
    /// The address, and the bank.
    Origin(Origin),
    Dephase,
    /// The count of items of so many units, and their value. Without one they hold the fill.
    Space {
        units: u8,
        is_written: bool,
    },
    /// The same for space that only fills up to an address, and so counts as free.
    Pad {
        units: u8,
        is_written: bool,
    },
    /// The multiple, and the value.
    Align {
        is_written: bool,
    },
    /// Starts the section with this index. It takes the address, and `in_region` the bank or else
    /// the size. Until it is placed, it starts at the `guess`.
    Section {
        index: usize,
        is_ram: bool,
        in_region: bool,
        align: i64,
        guess: i64,
    },
    /// Goes on with the section that has this index.
    Resume(usize),
    /// The first offset, if it is not 0.
    EnterOffsets,
    /// Goes on with the address counter of this name, which starts at 0. The first is `Name::EMPTY`.
    Counter(Name, Space),
    /// Goes back to where the section or the offsets were entered.
    Leave,
    /// Starts a run, and notes it in [`Layout::marks`].
    Mark,
}

impl Layout {
    /// Makes a move, whose second number has this mark. One whose first number is unknown waits for a later pass.
    pub fn apply(
        &mut self,
        step: Move,
        numbers: [Option<i64>; 2],
        mark: Mark,
        span: Span,
    ) -> Result<(), String> {
        let value = numbers[1].map(|value| (value, mark));
        let result = match (step, numbers[0]) {
            (Move::Origin(kind), address) => self.origin(kind, address, numbers[1], span),
            (Move::Dephase, _) => {
                self.close_run();
                let distance = self.phases.pop().unwrap_or_default();
                self.current.run = self.current.load + distance;
                if distance == 0 {
                    self.current.kind = SegmentKind::Absolute;
                }
                Ok(())
            }
            (Move::Space { units, is_written }, Some(count)) => {
                self.space(count, units, is_written, value)
            }
            (Move::Pad { units, is_written }, Some(count)) => {
                self.pad(count, units, is_written, value)
            }
            (Move::Align { .. }, Some(to @ ..=0)) => {
                Err(format!("cannot align to {to}: the multiple must be positive"))
            }
            (Move::Align { is_written }, Some(to)) => {
                let distance = self.distance_to_multiple(to);
                self.pad(distance, 1, is_written, value)
            }
            (Move::Space { .. } | Move::Pad { .. } | Move::Align { .. }, None) => Ok(()),
            (Move::Section { index, is_ram, in_region, align, guess }, at) => {
                let at = at.map(Self::as_address).transpose();
                let (bank, limit) = if in_region { (numbers[1], None) } else { (None, numbers[1]) };
                let (section, span, is_written) = (Some(index), Some(span), !is_ram);
                self.enter();
                self.section_pieces.push(self.pieces.len());
                let space = if is_ram { Space::Ram } else { Space::Image };
                self.current = Run { space, is_written, origin: span, ..self.current };
                if in_region {
                    (self.current.bank, self.current.has_given_bank) = (0, false);
                }
                let piece = Piece {
                    section,
                    at: at.clone().unwrap_or_default(),
                    bank,
                    align,
                    limit,
                    is_ram,
                    span,
                    ..Piece::LOOSE
                };
                self.begin_piece(piece, guess);
                at.map(drop)
            }
            (Move::Resume(index), _) => {
                self.enter();
                self.resume(self.pieces[self.section_pieces[index]].cursor.unwrap_or(self.current));
                Ok(())
            }
            (Move::EnterOffsets, start) => {
                let start = Self::as_address(start.unwrap_or(0));
                let run = start.clone().unwrap_or(0);
                self.enter();
                self.current = Run {
                    run,
                    load: run,
                    space: Space::Offsets,
                    is_written: false,
                    ..self.current
                };
                start.map(drop)
            }
            (Move::Counter(name, space), _) => {
                self.close_run();
                self.counters.insert(self.counter, self.current);
                self.counter = name;
                if let Some(&run) = self.counters.get(&name) {
                    self.current =
                        Run { offset: self.offset(), origin: run.origin.or(Some(span)), ..run };
                } else {
                    self.current = Run {
                        origin: Some(span),
                        space,
                        is_written: space == Space::Image,
                        ..self.current
                    };
                    self.begin_piece(Piece { at: Some(0), span: Some(span), ..Piece::LOOSE }, 0);
                }
                Ok(())
            }
            (Move::Mark, _) => {
                self.close_run();
                self.marks.push(self.runs.len());
                Ok(())
            }
            (Move::Leave, _) => {
                self.leave_run();
                let outer = self.outer.pop().unwrap_or(self.current);
                self.resume(outer);
                Ok(())
            }
        };
        self.measure_room();
        result
    }

    fn origin(
        &mut self,
        kind: Origin,
        address: Option<i64>,
        bank: Option<i64>,
        span: Span,
    ) -> Result<(), String> {
        self.close_run();
        let next_bank =
            self.last_bank.map_or((self.offset() > 0).into(), |it| it.saturating_add(1));
        let given_bank = bank.map(|bank| u16::try_from(bank).map(u32::from));
        let given_bank =
            given_bank.transpose().map_err(|_| "a bank's number must be 0 to 65535")?;
        let current = &mut self.current;
        match kind {
            Origin::Phase => self.phases.push(current.run - current.load),
            Origin::Absolute => {
                (current.bank, current.origin) = (given_bank.unwrap_or(0), Some(span))
            }
            Origin::Relative => current.bank = given_bank.unwrap_or(next_bank),
        }
        if kind != Origin::Phase {
            current.has_given_bank = given_bank.is_some();
        }
        if kind == Origin::Relative || given_bank.is_some() {
            self.last_bank = Some(current.bank);
        }
        let Some(address) = address else { return Ok(()) };
        current.run = Self::as_address(address)?;
        current.kind = SegmentKind::Relative;
        if kind == Origin::Absolute {
            self.begin_piece(
                Piece { at: Some(address), bank, span: Some(span), ..Piece::LOOSE },
                address,
            );
        }
        Ok(())
    }

    fn as_address(value: i64) -> Result<i64, String> {
        match value {
            ..0 => Err(format!("the address {value} is negative")),
            0..=FARTHEST => Ok(value),
            _ => Err(format!("the address ${value:X} is beyond any memory")),
        }
    }

    fn space(
        &mut self,
        count: i64,
        units: u8,
        is_written: bool,
        value: Option<(i64, Mark)>,
    ) -> Result<(), String> {
        if count < 0 {
            let address = self.address();
            return Err(format!(
                "the length is {count}, which is negative; the address is already ${address:04X}"
            ));
        }
        let size = count.saturating_mul(units.into()).min(FARTHEST);
        if size > 0 && self.address() + size > self.top_here() {
            return Err(self.beyond_top(self.address() + size));
        }
        if !is_written {
            self.close_run();
            self.push_run(Run { size, is_written, ..self.current });
            self.current.run += size;
            self.current.load += size;
            return Ok(());
        }
        self.check_size(size as u128 * self.unit_bytes as u128)?;
        let start = self.offset();
        let end = start + size as usize * self.unit_bytes;
        match value {
            Some((value, _)) => self.out.emit_units(value, units.into()),
            None => (0..units).for_each(|_| self.out.emit(self.start.fill.into())),
        }
        let bytes = &mut self.out.bytes;
        if let [byte] = bytes[start..] {
            bytes.resize(end, byte);
        }
        while bytes.len() < end {
            bytes.extend_from_within(start..start + (bytes.len() - start).min(end - bytes.len()));
        }
        bytes.truncate(end);
        match value {
            Some((value, mark)) if !self.fits(value, mark, units) => Err(self.misfit(value, units)),
            _ => Ok(()),
        }
    }

    /// Emits or reserves space that only fills up to an address.
    fn pad(
        &mut self,
        count: i64,
        units: u8,
        is_written: bool,
        value: Option<(i64, Mark)>,
    ) -> Result<(), String> {
        let start = self.load_address();
        let result = self.space(count, units, is_written, value);
        if self.current.space == Space::Image && self.load_address() > start {
            self.padding.push((self.current.piece as usize, start..self.load_address()));
        }
        result
    }

    /// The distance to the next multiple. A piece that floats will start at one, so its size does
    /// not depend on where it lies now.
    fn distance_to_multiple(&mut self, to: i64) -> i64 {
        let (address, piece) = (self.address(), &mut self.pieces[self.current.piece as usize]);
        let floats =
            piece.at.is_none() && (piece.section.is_some() || !self.placement.regions.is_empty());
        let is_own_address = self.current.space != Space::Offsets
            && self.current.run - piece.start == self.current.load - piece.load;
        if !floats || !is_own_address {
            return (-address).rem_euclid(to);
        }
        piece.align = common_multiple(piece.align, to).min(FARTHEST);
        (piece.start - address).rem_euclid(to)
    }

    /// An empty run at the start of a section that has ended.
    pub fn start_of_section(&self, section: usize) -> Option<Run> {
        let piece = &self.pieces[*self.section_pieces.get(section)?];
        Some(Run { run: piece.start, load: piece.load, size: 0, ..piece.cursor? })
    }

    /// Sets the current run aside, to go on with it after a [`Move::Leave`].
    fn enter(&mut self) {
        self.leave_run();
        self.outer.push(self.current);
    }

    fn leave_run(&mut self) {
        self.close_run();
        if self.current.space != Space::Offsets {
            self.pieces[self.current.piece as usize].cursor = Some(self.current);
        }
    }

    /// Goes on where a run was set aside, or where its section has got to since.
    fn resume(&mut self, run: Run) {
        let piece = &self.pieces[run.piece as usize];
        let latest =
            piece.cursor.filter(|_| piece.section.is_some() && run.space != Space::Offsets);
        self.current = Run { offset: self.offset(), ..latest.unwrap_or(run) };
    }
}
