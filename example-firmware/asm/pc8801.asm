; NEC PC-8801 in V1 mode with 80 columns: load the tape with the monitor's R command, then GC000.

        region code, $c000, $400
        region ram, $c000, $2000, ram

        include "routines/common.inc"
        include "routines/z80.inc"

screen  equ $f3c8
columns equ 80
row_size equ 120                ; each row's characters are followed by its attributes
rows    equ 25

start:  call show_primes
finished: jr finished

clear_screen proc
        ld hl, screen
        ld de, row_size - columns
        ld c, rows
.row:   ld b, columns
.cell:  ld (hl), ' '
        inc hl
        djnz .cell
        add hl, de
        dec c
        jr nz, .row
        jp home
        endp

put_char proc
        cp newline
        jp z, next_row
        jp put_cell
        endp

        include "routines/screen.inc"
        include "routines/primes.inc"
