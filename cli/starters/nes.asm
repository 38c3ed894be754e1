; NES: the reset vector points at the first line. Labels named nmi and irq get the other two.

ppu_control equ $2000
ppu_mask    equ $2001
ppu_status  equ $2002
ppu_scroll  equ $2005
ppu_address equ $2006
ppu_data    equ $2007

write_at macro address
        lda #(address) >> 8
        sta ppu_address
        lda #(address) & $ff
        sta ppu_address
        endm

start:  sei
        ldx #$ff
        txs
        inx
        stx ppu_control
        stx ppu_mask
        ldy #3
wait:   bit ppu_status          ; the picture chip takes two whole frames to start
        bpl wait
        dey
        bne wait

        write_at $2000          ; clear the map
        txa
        ldy #4
clear:  sta ppu_data
        inx
        bne clear
        dey
        bne clear

        write_at $2000 + 14 * 32 + 13
next:   lda message, x
        sta ppu_data
        inx
        cpx #5
        bne next

        write_at $3f00          ; the colours: blue, then white
        lda #$02
        sta ppu_data
        lda #$30
        sta ppu_data

        sty ppu_control
        sty ppu_scroll
        sty ppu_scroll
        lda #%00001010          ; show the background
        sta ppu_mask
forever: jmp forever

message: db 1, 2, 3, 3, 4

; A tile has two planes, and we use the first.
tile    macro r0, r1, r2, r3, r4, r5, r6, r7
        db r0, r1, r2, r3, r4, r5, r6, r7
        ds 8, 0
        endm

        section font in chr
        tile $00, $00, $00, $00, $00, $00, $00, $00     ; 0 is blank
        tile $66, $66, $66, $7e, $66, $66, $66, $00     ; 1 is H
        tile $7e, $60, $60, $7c, $60, $60, $7e, $00     ; 2 is E
        tile $60, $60, $60, $60, $60, $60, $7e, $00     ; 3 is L
        tile $3c, $66, $66, $66, $66, $66, $3c, $00     ; 4 is O
        endsection
