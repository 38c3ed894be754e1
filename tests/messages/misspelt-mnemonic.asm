        lld a,1
