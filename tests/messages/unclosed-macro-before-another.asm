first   macro
        nop
second  macro
        ret
        endm
