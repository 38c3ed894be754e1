; cpu 6502
        jmp ($10ff)
