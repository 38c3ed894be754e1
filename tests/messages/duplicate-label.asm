loop:   nop
        djnz loop
Loop:   ret
