; Macros for the Z80.

; Sets `count` bytes from `address` on.
fill    macro address, count, value
        ld hl, address
        ld de, address + 1
        ld bc, count - 1
        ld (hl), value
        ldir
        endm

show    macro character
        ld a, character
        call put_char
        endm
