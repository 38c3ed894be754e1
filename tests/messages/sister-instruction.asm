; cpu 6502
        stz $10
