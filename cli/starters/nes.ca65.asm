; NES: the reset vector points at `reset`. The program turns the screen blue.

PPUMASK   = $2001
PPUSTATUS = $2002
PPUADDR   = $2006
PPUDATA   = $2007

.segment "HEADER"
        .byte "NES", $1A, 2, 0  ; 32 KiB of program, and RAM for the tiles

.segment "VECTORS"
        .addr return, reset, return

.code
reset:  sei
        ldx #$ff
        txs
        ldy #3
:       bit PPUSTATUS           ; the picture chip takes two whole frames to start
        bpl :-
        dey
        bne :-

        lda #$3f                ; the colour of the background is at $3F00
        sta PPUADDR
        sty PPUADDR
        lda #$02
        sta PPUDATA
        sty PPUADDR
        sty PPUADDR
        sty PPUMASK
:       jmp :-

return: rti
