first   macro
        nop

        first
