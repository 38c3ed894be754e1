        if tail == 1
        nop
        endif
        nop
tail:
