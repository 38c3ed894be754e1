        .res 20
        .rodata
        .byte 1
