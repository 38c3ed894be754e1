        ld a b
