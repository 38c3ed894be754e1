        beep
beep    macro
        out (1),a
        endm
