        .import missing
        .macro go to
        beq to
        .endmacro
        go far
        .res 200
far:    jmp missing
        .byte far
        .assert far < $1010, error, "the table has moved"
