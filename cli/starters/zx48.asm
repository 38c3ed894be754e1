; ZX Spectrum: LOAD "" loads the tape and starts it.

open_channel equ $1601

start:  ld a, 2                 ; the upper screen
        call open_channel
        ld hl, message
next:   ld a, (hl)
        or a
        ret z                   ; back to BASIC
        rst $10                 ; print A
        inc hl
        jr next

message: db "HELLO", 13, 0
