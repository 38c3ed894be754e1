limit = 4
limit = 5
.proc draw
        .res limit
@again: dex
width = 2
        bne @again
hidden: jmp limt
.endproc
        jmp hidden
        jsr elsewhere
        bne :+
        .byte .sizeof(limit)
