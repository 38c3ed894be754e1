//! The emulated CPUs, and the [`Core`] trait with which to plug in another.

#[cfg(feature = "8080")]
mod i8080;
#[cfg(any(feature = "6502", feature = "65c02"))]
mod m6502;
#[cfg(feature = "6809")]
mod m6809;
#[cfg(feature = "sm83")]
mod sm83;
#[cfg(feature = "z80")]
mod z80;

pub use romsmith::cpu::ByteOrder;
use romsmith::diagnostic::Diagnostic;
use romsmith::image::Assembly;

pub use crate::bus::Bus;
use crate::run::Runner;

/// All that a program can see of a CPU, in slots. [`PC`] and [`SP`] are the same for every CPU, and
/// a [`Model`] says what the others hold.
pub type Registers = [u16; 16];
/// The slot of the program counter.
pub const PC: usize = 0;
/// The slot of the stack pointer.
pub const SP: usize = 1;

/// An emulator of a CPU with bytes and 16-bit addresses.
pub trait Core {
    /// The facts about its CPU.
    fn model(&self) -> &'static Model;

    /// Takes on these registers, and forgets any other state.
    fn load(&mut self, registers: &Registers);

    /// Gives its registers. Those of a new core are the ones that a test starts with.
    fn store(&mut self, registers: &mut Registers);

    /// Runs one instruction.
    fn step(&mut self, bus: &mut Bus) -> Step;

    /// Enters the handler of an interrupt and gives the cycles for that, or does nothing if the
    /// CPU would not take it now. `registers` were just stored, and are loaded afterwards.
    fn interrupt(&self, kind: Interrupt, registers: &mut Registers, bus: &mut Bus) -> Option<u16>;
}

/// What an instruction did.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The program counter after it.
    pub pc: u16,
    /// The stack pointer after it.
    pub sp: u16,
    /// Its clock cycles.
    pub cycles: u16,
    /// Its kind.
    pub flow: Flow,
}

/// The kinds of instruction that a test must tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flow {
    /// Any other.
    Next,
    /// A call, a restart or a software interrupt. It was not taken if the stack pointer stayed.
    Call,
    /// A return. It was not taken if the stack pointer stayed.
    Return,
    /// A jump through a register or a pointer, by which a routine may return too.
    Jump,
    /// It waits until an interrupt is taken.
    Halt,
    /// It waits until there is an interrupt, even a masked one.
    Wait,
    /// It stops the CPU for good.
    Stop,
    /// The CPU has no such opcode.
    Illegal,
}

/// A request for an interrupt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interrupt {
    /// The maskable one. A Z80 or an 8080 finds $FF on the bus, and an SM83 goes to $40.
    Irq,
    /// A maskable one that names its handler: by this byte on the bus of a Z80 or an 8080, which is
    /// an `RST` or for mode 2 the low half of an address, or by this address on an SM83.
    Vector(u8),
    /// The one that cannot be masked.
    Nmi,
    /// The fast one of the 6809.
    Firq,
}

/// The facts about a CPU.
#[derive(Debug)]
pub struct Model {
    /// The registers, and the flags as `flags.NAME`, in lower case.
    pub registers: &'static [Register],
    /// For each slot, the bits that hold data rather than a mode. They start with arbitrary values.
    pub arbitrary: &'static [u16],
    /// The highest port, if it has ports.
    pub last_port: Option<u16>,
    /// The address of the reset vector; nothing if it starts at 0.
    pub reset_vector: Option<u16>,
    /// The order of the bytes of a word.
    pub order: ByteOrder,
    /// How it calls.
    pub stack: Stack,
}

/// A name for some bits of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(pub &'static str, pub usize, pub u16);

impl Register {
    pub(crate) fn get(self, registers: &Registers) -> u16 {
        let Self(_, slot, mask) = self;
        (registers[slot] & mask) >> mask.trailing_zeros()
    }

    pub(crate) fn set(self, registers: &mut Registers, value: u16) {
        let Self(_, slot, mask) = self;
        registers[slot] = registers[slot] & !mask | value << mask.trailing_zeros() & mask;
    }
}

/// A stack that grows downwards.
#[derive(Debug)]
pub struct Stack {
    /// The page that it lies in, if the stack pointer is a byte.
    pub page: Option<u8>,
    /// Whether the stack pointer is on the next free byte, rather than on the last one pushed.
    pub is_on_free_byte: bool,
    /// What a return adds to the address that it finds.
    pub return_adds: u16,
    /// The cycles of a return.
    pub return_cycles: u16,
}

impl Stack {
    /// The stack of the 8080, which most CPUs have.
    pub const fn plain(return_cycles: u16) -> Self {
        Self { page: None, is_on_free_byte: false, return_adds: 0, return_cycles }
    }

    /// The bytes by which the stack pointer `sp` is below `other`.
    pub(crate) fn depth(&self, sp: u16, other: u16) -> i16 {
        let difference = other.wrapping_sub(sp);
        if self.page.is_some() { (difference as i8).into() } else { difference as i16 }
    }

    fn moved(&self, sp: u16, by: i16) -> u16 {
        sp.wrapping_add_signed(by) & if self.page.is_some() { 0xFF } else { 0xFFFF }
    }

    /// The address of the byte that was pushed last.
    fn top(&self, sp: u16) -> u16 {
        u16::from(self.page.unwrap_or(0)) << 8 | self.moved(sp, self.is_on_free_byte.into())
    }
}

impl Model {
    /// The register with this name, in any letter case.
    pub(crate) fn register(&self, name: &str) -> Option<Register> {
        // A test may ask millions of times, and the first letter rules out most.
        let first = name.as_bytes().first()?.to_ascii_lowercase();
        for register in self.registers {
            if register.0.as_bytes()[0] == first && register.0.eq_ignore_ascii_case(name) {
                return Some(*register);
            }
        }
        None
    }

    /// Gives the arbitrary bits their values. No byte is 0 or $FF, and no two are alike, so that a
    /// wrong one is seldom right by chance.
    pub(crate) fn scramble(&self, registers: &mut Registers, is_inverted: bool) {
        for (slot, &mask) in self.arbitrary.iter().enumerate() {
            let bits = u16::from_le_bytes([0, 1].map(|it| (0x5B + 0x1D * (2 * slot + it)) as u8));
            registers[slot] =
                registers[slot] & !mask | if is_inverted { !bits } else { bits } & mask;
        }
    }

    /// The bytes of a word in the order of their addresses. The same function turns them back.
    pub(crate) fn ordered(&self, word: u16) -> u16 {
        if self.order == ByteOrder::Big { word.swap_bytes() } else { word }
    }

    /// Reads a word, such as a vector.
    pub fn read_word(&self, bus: &mut Bus, address: u16) -> u16 {
        self.ordered(u16::from_le_bytes([bus.read(address), bus.read(address.wrapping_add(1))]))
    }

    /// Pushes a byte.
    pub fn push(&self, registers: &mut Registers, bus: &mut Bus, byte: u8) {
        registers[SP] = self.stack.moved(registers[SP], -1);
        bus.write(self.stack.top(registers[SP]), byte);
    }

    /// Pushes a word.
    pub fn push_word(&self, registers: &mut Registers, bus: &mut Bus, word: u16) {
        let [first, second] = self.ordered(word).to_le_bytes();
        self.push(registers, bus, second);
        self.push(registers, bus, first);
    }

    /// Does what a call does.
    pub fn call(&self, registers: &mut Registers, bus: &mut Bus, target: u16) {
        self.push_word(registers, bus, registers[PC].wrapping_sub(self.stack.return_adds));
        registers[PC] = target;
    }

    /// Does what a return does.
    pub(crate) fn leave(&self, registers: &mut Registers, bus: &mut Bus) -> Step {
        let (stack, sp) = (&self.stack, registers[SP]);
        let bytes = [0, 1].map(|index| bus.read(stack.top(stack.moved(sp, index))));
        let pc = self.ordered(u16::from_le_bytes(bytes)).wrapping_add(stack.return_adds);
        (registers[PC], registers[SP]) = (pc, stack.moved(sp, 2));
        Step { pc, sp: registers[SP], cycles: stack.return_cycles, flow: Flow::Return }
    }
}

/// The kind of each opcode that the 8080 has, and with it the Z80.
#[cfg(any(feature = "z80", feature = "8080"))]
static FLOWS_OF_8080: [Flow; 256] = {
    let (mut flows, mut opcode) = ([Flow::Next; 256], 0);
    while opcode < 256 {
        flows[opcode] = match (opcode, opcode & 0xC7) {
            (0xCD, _) | (_, 0xC4 | 0xC7) => Flow::Call,
            (0xC9, _) | (_, 0xC0) => Flow::Return,
            (0xE9, _) => Flow::Jump,
            (0x76, _) => Flow::Halt,
            _ => Flow::Next,
        };
        opcode += 1;
    }
    flows
};

/// The CPUs that have an emulator.
pub const BUILT_IN: [&str; 6] = ["z80", "8080", "sm83", "6502", "65c02", "6809"];

/// The core for the CPU of an image.
pub(crate) fn built_in(assembly: &Assembly) -> Result<Box<dyn Runner>, Diagnostic> {
    match assembly.cpu.name.as_str() {
        #[cfg(feature = "z80")]
        "z80" => Ok(Box::new(z80::Z80::default())),
        #[cfg(feature = "8080")]
        "8080" => Ok(Box::new(i8080::I8080::new())),
        #[cfg(feature = "sm83")]
        "sm83" => Ok(Box::new(sm83::Sm83::default())),
        #[cfg(feature = "6502")]
        "6502" => Ok(m6502::nmos(!crate::mappers::is_nes(assembly))),
        #[cfg(feature = "65c02")]
        "65c02" => Ok(m6502::cmos()),
        #[cfg(feature = "6809")]
        "6809" => Ok(Box::new(m6809::M6809::new())),
        name if BUILT_IN.contains(&name) => Err(Diagnostic::error(format!(
            "the CPU `{name}` needs the Cargo feature `{name}` of romsmith-test, which is off"
        ))),
        name => Err(not_emulated(name)),
    }
}

pub(crate) fn not_emulated(cpu: &str) -> Diagnostic {
    Diagnostic::error(format!("there is no emulator for the CPU `{cpu}`"))
        .note(format!("tests run on these: {}", BUILT_IN.join(", ")))
        .help("a test in Rust can plug in another 8-bit CPU, with `Project::bench_on`")
}
