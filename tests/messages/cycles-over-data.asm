start:  nop
        db 1
tail:   assert $cycles(start, tail) < 9
