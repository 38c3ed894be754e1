        ld b,3
        waiting
        djnz waiting
