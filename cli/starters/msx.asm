; MSX: the BIOS starts the cartridge.

enaslt  equ $0024
initxt  equ $006c
chput   equ $00a2
rslreg  equ $0138
exptbl  equ $fcc1

start:  call map_upper_half
        call initxt
        ld hl, message
next:   ld a, (hl)
        or a
done:   jr z, done
        call chput
        inc hl
        jr next

; The BIOS maps only $4000-$7FFF. This gives $8000-$BFFF the same slot.
map_upper_half:
        call rslreg
        rrca
        rrca
        and 3                   ; the primary slot
        ld c, a
        ld b, 0
        ld hl, exptbl
        add hl, bc
        or (hl)                 ; bit 7 says whether it is expanded
        ld c, a
        ld de, 4
        add hl, de
        ld a, (hl)
        and $0c                 ; the secondary slot
        or c
        ld h, $80
        jp enaslt

message: db "HELLO", 0
