//! The closures with which a test stands in for devices and routines.

use std::cell::RefCell;
use std::rc::Rc;

use romsmith::diagnostic::Diagnostic;

use crate::bench::or_panic;
use crate::bus::ARRIVAL;
use crate::{At, Bench, Interrupt, Io, Memory, Recording};

/// Devices.
impl Bench {
    /// Answers reads of a port or of addresses. The closure gets the whole port or address.
    #[track_caller]
    pub fn on_read(
        &mut self,
        io: impl Into<Io>,
        read: impl FnMut(u16) -> u8 + 'static,
    ) -> &mut Self {
        let io = or_panic(self.checked(io.into()));
        self.bus.add_reader(io, Box::new(read));
        self
    }

    /// Watches writes to a port or to addresses. The closure gets the banks, the whole port or
    /// address, and the byte. RAM there is still written, and ROM does not trap.
    #[track_caller]
    pub fn on_write(
        &mut self,
        io: impl Into<Io>,
        write: impl FnMut(&mut Memory, u16, u8) + 'static,
    ) -> &mut Self {
        let io = or_panic(self.checked(io.into()));
        self.bus.add_writer(io, Box::new(write));
        self
    }

    /// Answers reads with these bytes in turn. The last one repeats.
    #[track_caller]
    pub fn input(&mut self, io: impl Into<Io>, bytes: impl AsRef<[u8]>) -> &mut Self {
        let last = *bytes.as_ref().last().expect("an input needs at least one byte");
        let mut rest = Vec::from(bytes.as_ref()).into_iter();
        self.on_read(io, move |_| rest.next().unwrap_or(last))
    }

    /// Records what is written to a port or to addresses.
    #[track_caller]
    pub fn record(&mut self, io: impl Into<Io>) -> Recording {
        let recording = Recording::default();
        let bytes = recording.0.clone();
        self.on_write(io, move |_, _, byte| bytes.borrow_mut().push(byte));
        recording
    }

    /// Stands in for the routine at a label or an address, such as one of a monitor that is not in
    /// the image. After the closure the routine returns, which is all that takes cycles.
    #[track_caller]
    pub fn on_call<'a>(
        &mut self,
        label: impl Into<At<'a>>,
        routine: impl FnMut(&mut Bench) + 'static,
    ) -> &mut Self {
        let spot = or_panic(self.stretch(label.into(), 1));
        self.bus.watched[usize::from(spot.address)] |= ARRIVAL;
        self.stand_ins.retain(|it| it.0 != spot);
        self.stand_ins.push((spot, Rc::new(RefCell::new(routine))));
        self
    }

    /// Raises an interrupt every so many cycles. Each stays raised until the CPU takes it.
    #[track_caller]
    pub fn interrupt_every(&mut self, cycles: u64, kind: Interrupt) -> &mut Self {
        assert!(cycles > 0, "there must be at least one cycle between two interrupts");
        (self.timer, self.state.last_tick) = (Some((kind, cycles)), self.state.now);
        self
    }

    pub(crate) fn checked(&self, io: Io) -> Result<Io, Diagnostic> {
        match io {
            Io::Port(port) if self.model.last_port.is_none_or(|last| port > last) => {
                let cpu = self.program.cpu();
                Err(Diagnostic::error(format!("the {cpu} has no port ${port:02X}")))
            }
            _ => Ok(io),
        }
    }
}
