start:  ld a,256
        lld b,1
        call nowhere
        jr far
        ds 200
far:    ld (bc),d
