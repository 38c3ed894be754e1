DEF SPEED EQU 3
MACRO wait
        ld a, \1
        ld b, \2
ENDM
OLD EQU 1
        nop
SECTION "main", ROM0
Start
        wiat 1, 2
        wait 300
        ld hl, bc
        ds SPEDE
        ldh a, [$80]
DEF SPEED EQU 4
SECTION "vars", WRAM0
        db 1
IF SPEED
