store   macro where, what
        ld a,what
        ld (where),a
        endm
