; Text and numbers on the Z80, through `put_char`.

; Shows the text at HL, up to a zero.
put_text proc
        ld a, (hl)
        or a
        ret z
        call put_char
        inc hl
        jr put_text
        endp

; Shows A in decimal, at the right of four columns. Keeps BC and HL.
put_number proc
        ld e, a
        show ' '
        ld d, ' '               ; what a zero looks like, until there has been another digit
        rept [100, 10]
        ld a, $v
        call .digit
        endr
        ld a, e
        add a, '0'
        jp put_char

; Shows how often A goes into E, and leaves the remainder there.
.digit: push bc
        ld c, a
        ld b, '0' - 1
        ld a, e
.count: ld e, a
        inc b
        sub c
        jr nc, .count
        ld a, b
        pop bc
        cp '0'
        jr z, .zero
        ld d, '0'
        jp put_char
.zero:  ld a, d
        jp put_char
        endp
