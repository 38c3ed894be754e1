mode    equ 1
        if mode = 1
        nop
        endif
