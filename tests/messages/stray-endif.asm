        nop
        endif
