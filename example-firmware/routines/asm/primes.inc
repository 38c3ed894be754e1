; The Z80 program. The machine supplies the region `ram`, `clear_screen` and `put_char`, which shows the ASCII
; character in A and keeps BC, DE and HL.

per_row equ 10

; Shows the title, then the primes in rows.
show_primes proc
        call clear_screen
        ld hl, heading
        call put_text
        fill sieve, limit, 1
        ld hl, sieve + 2
.row:   show newline
        ld b, per_row
.test:  ld a, (hl)
        or a
        jr z, .next
        call strike_multiples
        ld a, l
        call put_number
        dec b
.next:  inc l
        ret z
        ld a, b
        or a
        jr nz, .test
        jr .row
        endp

; Clears the sieve's byte for each multiple of L. Keeps BC and HL.
strike_multiples proc
        ld e, l
        ld a, l
.again: add a, e
        jr c, .done
        ld l, a
        ld (hl), 0
        jr .again
.done:  ld l, e
        ret
        endp

heading: title

        include "print.inc"

; The sieve takes a whole page, so that L is its index.
        section sieve in ram, align 256
sieve:  ds limit
        endsection
