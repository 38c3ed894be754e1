lives   equ 250
        db lives+10
