        ld a,300
