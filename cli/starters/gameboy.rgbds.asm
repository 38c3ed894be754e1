; Game Boy: the boot ROM jumps to $100. The program draws stripes.

DEF rLCDC EQU $ff40
DEF rLY   EQU $ff44
DEF rBGP  EQU $ff47

SECTION "header", ROM0[$100]
        jp Start
        ds $150 - @, 0          ; the machine fills in the header

SECTION "main", ROM0[$150]
Start:  ldh a, [rLY]            ; the display may only be turned off between two frames
        cp 144
        jr nz, Start
        xor a
        ldh [rLCDC], a

        ld hl, $8000            ; fill the tiles and the maps with one byte
.fill:  ld a, %11110000
        ld [hl+], a
        bit 5, h
        jr z, .fill

        ld a, %11100100
        ldh [rBGP], a
        ld a, %10010001
        ldh [rLCDC], a
.forever: jr .forever
