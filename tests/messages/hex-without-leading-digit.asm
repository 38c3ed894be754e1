        ld a,FFh
