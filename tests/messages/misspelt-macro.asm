clear_screen macro
        xor a
        endm
        clear_sreen
