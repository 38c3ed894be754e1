        ld a,1F
