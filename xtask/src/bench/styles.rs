//! What programs are made of, for each family of CPUs.

use anyhow::{Context, Result};

use super::programs::ROM;

/// Statements stand between bars, each after its size. Capitals stand for a Register, a Pair, a
/// Bit, a Number, a Setting, any routine's Label, and the label to go round Again.
#[derive(Clone, Copy)]
pub struct Style {
    /// The built-in CPUs that run it.
    pub cpus: &'static str,
    pub forms: &'static str,
    /// The last two statements of a routine.
    pub end: &'static str,
    /// What stands between a constant's name and its value.
    pub equ: Option<&'static str>,
    pub origin: &'static str,
    pub routines_in_bank: usize,
}

pub const Z80: Style = Style {
    cpus: "z80 r800 z180",
    forms: "1 ld R,R | 1 ld R,R | 2 ld R,N | 3 ld P,L+B | 3 ld a,(L) | 2 ld (hl),S | 1 ld a,(hl)
        | 3 ld R,(ix+N) | 3 call L | 3 call nz,L | 3 jp c,L | 1 inc P | 1 dec R | 1 push P | 1 pop P
        | 1 ex de,hl | 2 cp S | 2 and N | 1 add hl,P | 2 bit B,R | 1 xor a | 1 ret z
        | 3 ld de,S*2+N | 3 db N,N,S | 2 dw L",
    end: "2 jr nz,A | 1 ret",
    equ: Some(" equ"),
    origin: "org 0",
    routines_in_bank: ROM,
};

pub const I8080: Style = Style {
    cpus: "8080 8085",
    forms: "1 mov R,R | 2 mvi R,N | 3 lxi h,L+B | 3 lda L | 2 mvi m,S | 1 mov a,m | 3 call L
        | 3 jc L | 1 inx d | 1 dcr R | 1 push b | 1 xchg | 2 cpi S | 1 dad d | 3 db N,N,S | 2 dw L",
    end: "3 jnz A | 1 ret",
    ..Z80
};

pub const M6800: Style = Style {
    cpus: "6800 6801",
    forms: "2 ldaa #N | 3 ldx #L+B | 3 ldab L | 2 staa S | 2 ldaa N,x | 3 jsr L | 3 jmp L | 1 inx
        | 1 decb | 1 psha | 1 tab | 2 cmpa #S | 1 aba | 1 clra",
    end: "2 bne A | 1 rts",
    origin: "org $200",
    ..Z80
};

pub const FSH: Style = Style {
    cpus: "fsh",
    forms: "1 add #B #N #B | 1 sub #B $N #B | 1 mul #B $B #N | 1 xor #B #B #N | 1 not #B #B
        | 1 print #N | 1 call :L | 1 jz #B :L | 1 jmp :L",
    end: "1 jnz #B :A | 1 ret",
    equ: None,
    origin: "",
    routines_in_bank: usize::MAX / 2,
};

pub fn of(cpu: &str) -> Result<&'static Style> {
    let style = ALL.iter().find(|it| it.cpus.split(' ').any(|name| name == cpu));
    style.with_context(|| format!("there is no program for the CPU `{cpu}`"))
}

const ALL: &[Style] = &[
    Z80,
    Style {
        cpus: "sm83",
        forms: "1 ld R,R | 2 ld R,N | 3 ld P,L+B | 3 ld a,(L) | 2 ld (hl),S | 1 ld a,(hl+)
            | 3 call L | 3 jp c,L | 1 inc P | 1 push P | 2 cp S | 2 swap R | 2 bit B,R | 2 dw L",
        ..Z80
    },
    I8080,
    Style {
        cpus: "8008",
        forms: "1 mov a,b | 2 mvi R,N | 2 mvi m,S | 1 mov a,m | 3 call L | 3 jc L | 1 inr l
            | 2 cpi S | 1 add R | 1 rlc | 2 dw L",
        routines_in_bank: 300,
        ..I8080
    },
    Style {
        cpus: "8048",
        forms: "1 mov a,rB | 2 mov rB,#N | 2 mov @r0,#S | 1 movx a,@r1 | 2 call L | 1 inc rB
            | 2 add a,#S | 1 anl a,rB | 1 cpl a | 1 outl p1,a",
        end: "2 jmp A | 1 ret",
        routines_in_bank: 50,
        ..Z80
    },
    Style {
        cpus: "1802",
        forms: "2 ldi N | 2 ldi S | 1 plo rB | 1 ghi rB | 1 lda rB | 1 str rB | 1 inc rB | 3 lbr L
            | 3 lbdf L | 2 xri S | 1 shl | 2 dw L",
        end: "3 lbnz A | 1 sep r5",
        ..Z80
    },
    Style {
        cpus: "2650",
        forms: "2 lodi,r1 N | 2 comi,r0 S | 3 loda,r0 L+B | 3 stra,r2 L | 1 addz,r1 | 1 rrr,r0
            | 3 bsta,un L | 3 bcta,eq L | 2 tmi,r3 S | 2 dw L",
        end: "2 bcfr,eq A | 1 retc,un",
        routines_in_bank: 120,
        ..Z80
    },
    Style {
        cpus: "6502 6502x 65sc02 65c02 65816",
        forms: "2 lda #N | 2 ldx #S | 2 sta S | 3 lda L+B,x | 2 sta (S),y | 3 jsr L | 3 jmp L
            | 1 inx | 1 dey | 1 pha | 1 tax | 2 cmp #S | 2 inc S,x | 1 clc | 3 db N,N,S | 2 dw L",
        ..M6800
    },
    M6800,
    Style {
        cpus: "6809 6309",
        forms: "2 lda #N | 3 ldx #L+B | 3 ldb L | 2 sta S | 2 lda ,x+ | 2 ldd B,u | 3 jsr L
            | 3 lbsr L | 2 leax 1,x | 1 decb | 2 pshs a,x | 2 tfr a,b | 2 cmpa #S | 1 mul",
        ..M6800
    },
    Style {
        cpus: "im6100 hd6120",
        forms: "1 tad S | 1 dca N | 1 tad i S | 1 isz L+B | 1 jms L | 1 cla cll | 1 sza | 1 cma iac
            | 1 and S | 1 dw L",
        end: "1 jmp A | 1 jmp i L",
        origin: "org 128",
        // They must share a page.
        routines_in_bank: 6,
        ..Z80
    },
    FSH,
];

/// The statements of [`Z80`] as an axx pattern file.
pub const Z80_PATTERNS: &str = "\
.setsym::B::0\n.setsym::C::1\n.setsym::D::2\n.setsym::E::3\n.setsym::H::4\n.setsym::L::5
.setsym::A::7\n.setsym::BC::0\n.setsym::DE::16\n.setsym::HL::32
.check::r::A,B,C,D,E,H,L\n.check::s::A,B,C,D,E,H,L\n.check::p::BC,DE,HL
LD r,s :: 0x40|(r<<3)|s
LD r,!n :: n>255;3 :: 6|(r<<3),n
LD p,!n :: 1|p,n,n>>8
LD A,(!n) :: 0x3a,n,n>>8
LD (HL),!n :: n>255;3 :: 0x36,n
LD A,(HL) :: 0x7e
LD r,(IX+!d) :: d>127;3 :: 0xdd,0x46|(r<<3),d
CALL !n :: 0xcd,n,n>>8
CALL NZ,!n :: 0xc4,n,n>>8
JP C,!n :: 0xda,n,n>>8
JR NZ,!n :: 0x20,n-$.
INC p :: 3|p
DEC r :: 5|(r<<3)
PUSH p :: 0xc5|p
POP p :: 0xc1|p
EX DE,HL :: 0xeb
CP !n :: n>255;3 :: 0xfe,n
AND !n :: n>255;3 :: 0xe6,n
ADD HL,p :: 9|p
BIT !n,r :: n>7;3 :: 0xcb,0x40|(n<<3)|r
XOR A :: 0xaf
RET :: 0xc9
RET Z :: 0xc8
DB !a,!b,!c :: a,b,c
DW !n :: n,n>>8
";
