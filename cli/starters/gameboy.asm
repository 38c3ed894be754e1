; Game Boy: the boot ROM jumps to $100, where the machine jumps to the first line.

lcdc    equ $ff40
ly      equ $ff44
palette equ $ff47
tiles   equ $8000
map     equ $9800

start:  ldh a, (ly)             ; the display may only be turned off between two frames
        cp 144
        jr nz, start
        xor a
        ldh (lcdc), a

        ld hl, map
clear:  xor a
        ld (hl+), a
        ld a, h
        cp (map + 32 * 32) >> 8
        jr nz, clear

        ld hl, tiles
        ld de, font
        ld b, font_end - font
row:    ld a, (de)              ; a row has two planes
        ld (hl+), a
        ld (hl+), a
        inc de
        dec b
        jr nz, row

        ld hl, map + 8 * 32 + 7
        ld de, message
next:   ld a, (de)
        ld (hl+), a
        inc de
        or a
        jr nz, next

        ld a, %11100100
        ldh (palette), a
        ld a, %10010001         ; the display is on, with the tiles at $8000
        ldh (lcdc), a
forever: jr forever

message: db 1, 2, 3, 3, 4, 0

font:
        db $00, $00, $00, $00, $00, $00, $00, $00       ; 0 is blank
        db $66, $66, $66, $7e, $66, $66, $66, $00       ; 1 is H
        db $7e, $60, $60, $7c, $60, $60, $7e, $00       ; 2 is E
        db $60, $60, $60, $60, $60, $60, $7e, $00       ; 3 is L
        db $3c, $66, $66, $66, $66, $66, $3c, $00       ; 4 is O
font_end:
