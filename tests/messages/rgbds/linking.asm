MACRO far_call
        call \1
        ASSERT BANK(\1) == 0, "\1 is not in bank 0"
ENDM
SECTION "main", ROM0
Start:  far_call Draw
        jp Strat
        jr Draw
SECTION "far", ROMX
Draw:   ret
