        ld a,"ab"
