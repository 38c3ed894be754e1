notes   equ [1, 2, 3]
        db notes[3]
