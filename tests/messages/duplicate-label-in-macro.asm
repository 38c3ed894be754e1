wait    macro
spin:   djnz spin
        endm
        wait
        wait
