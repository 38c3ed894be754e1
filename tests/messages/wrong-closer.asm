        rept 3
        nop
        endm
