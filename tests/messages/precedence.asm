base    equ 3
        db base + 6 & 7
