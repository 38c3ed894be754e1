; Sharp MZ-700: the monitor's L command loads the tape and starts it.

screen  equ $d000

start:  ld hl, message
        ld de, screen
next:   ld a, (hl)
        or a
done:   jr z, done
        sub 'A' - 1             ; on the screen, A has the code 1
        ld (de), a
        inc hl
        inc de
        jr next

message: db "HELLO", 0
