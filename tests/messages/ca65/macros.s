        .macro store value, to
        lda #value
        sta to
        .endmacro
        .define twice(n) n * 2
        .repeat 2, i
        store 255 + i, $10
        .endrepeat
        store 1, ($10), y
        stor 1, 2
        .byte twice
        .macro open
