        ld a,#10
