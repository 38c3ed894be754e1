        ld a,5 and 3
