; cpu 6502
        lda ($10)
