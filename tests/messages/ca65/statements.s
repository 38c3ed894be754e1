start   lda #1
        ldq #2
        phx
        .bite 3
        lda #1 2
        lda ($10 + 1) * 2
        sta #4
        ldx $10,x
        lda #-1
        .word 12ab
x:      .byte 'ab'
        .endproc
        .if start
        .endif
        .feature force_rang
