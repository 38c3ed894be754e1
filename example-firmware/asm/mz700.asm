; Sharp MZ-700: load the tape with the monitor's L command, which also starts it.

; The program is loaded into RAM, and its variables go above it.
        region code, $1200, $400
        region ram, $1200, $d000 - $1200, ram

        include "routines/common.inc"
        include "routines/z80.inc"

screen  equ $d000
colours equ $d800
row_size equ 40
cells   equ row_size * 25
white_on_blue equ $71

start:  call show_primes
finished: jr finished

clear_screen proc
        fill screen, cells, 0
        fill colours, cells, white_on_blue
        jp home
        endp

; The screen has codes of its own: 0 is a blank, 1 is A and $20 is the digit 0.
put_char proc
        cp newline
        jp z, next_row
        sub ' '
        jr z, .show
        cp 'A' - ' '
        jr c, .digit
        sub 'A' - ' ' - 1
        jr .show
.digit: add a, $20 - ('0' - ' ')
.show:  jp put_cell
        endp

        include "routines/screen.inc"
        include "routines/primes.inc"
