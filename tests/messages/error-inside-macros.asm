        include "macros.inc"
        rept 2
        store $8000, 255+$i
        endr
