; Sega Master System: the CPU starts at 0, where the machine jumps to the first line.

data    equ $be                 ; the ports of the video chip
control equ $bf

; Sends a command, which is a register and its value, or an address to write from.
video   macro command
        ld a, (command) & $ff
        out (control), a
        ld a, (command) >> 8
        out (control), a
        endm

start:  di
        ld sp, $dff0
        video $8004             ; mode 4
        video $8180             ; the display is off
        video $82ff             ; the map is at $3800
        video $8800             ; no scrolling
        video $8900

        video $4000             ; clear all 16 KiB
        ld bc, $4000
clear:  xor a
        out (data), a
        dec bc
        ld a, b
        or c
        jr nz, clear

        video $4000
        ld hl, font
        ld b, font_end - font
row:    ld a, (hl)              ; a row has four planes, and we use the first
        out (data), a
        xor a
        out (data), a
        out (data), a
        out (data), a
        inc hl
        djnz row

        video $4000 + $3800 + 2 * (11 * 32 + 13)
        ld hl, message
        ld bc, 10 * 256 + data
        otir

        video $c000             ; the colours: blue, then white
        ld a, $30
        out (data), a
        ld a, $3f
        out (data), a
        video $81c0             ; the display is on
forever: jr forever

message: dw 1, 2, 3, 3, 4

font:
        db $00, $00, $00, $00, $00, $00, $00, $00       ; 0 is blank
        db $66, $66, $66, $7e, $66, $66, $66, $00       ; 1 is H
        db $7e, $60, $60, $7c, $60, $60, $7e, $00       ; 2 is E
        db $60, $60, $60, $60, $60, $60, $7e, $00       ; 3 is L
        db $3c, $66, $66, $66, $66, $66, $3c, $00       ; 4 is O
font_end:
