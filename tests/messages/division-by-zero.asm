rows    equ 0
        db 100/rows
