; A cursor for a Z80 machine whose screen is memory. The machine defines `screen`, and `row_size`
; in bytes.

; Puts the cursor at the top left.
home proc
        ld hl, screen
        ld (row_start), hl
        ld (cursor), hl
        ret
        endp

; Stores A at the cursor and moves it on. Keeps BC, DE and HL.
put_cell proc
        push hl
        ld hl, (cursor)
        ld (hl), a
        inc hl
        ld (cursor), hl
        pop hl
        ret
        endp

; Moves the cursor to the start of the next row. Keeps BC, DE and HL.
next_row proc
        push hl
        push de
        ld hl, (row_start)
        ld de, row_size
        add hl, de
        ld (row_start), hl
        ld (cursor), hl
        pop de
        pop hl
        ret
        endp

        section cursor in ram
row_start: ds 2
cursor: ds 2
        endsection
