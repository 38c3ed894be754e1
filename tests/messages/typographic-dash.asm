        ld a,5 – 3
