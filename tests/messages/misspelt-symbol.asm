counter equ 5
        ld b,conuter
