move    macro from, to
        ld to,from
        endm
        move b
