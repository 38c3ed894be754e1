        .res 20
        .segment "VECTORS"
        .word 0
