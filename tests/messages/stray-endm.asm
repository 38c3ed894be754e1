        nop
        endm
