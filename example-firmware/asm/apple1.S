; Apple 1: type in what c/upload.c prints. The display wraps after ten numbers by itself.

#include "apple1_io.h"
        include "routines/common.inc"

        region code, $0300, $100
        region zp, $00, $24, ram    ; the monitor's variables follow
        region ram, $0400, $0c00, ram

        section variables in zp
prime:  ds 1
rest:   ds 1                    ; what is left of the number that is being shown
zero:   ds 1                    ; what a zero looks like, until there has been another digit
        endsection

        section sieve in ram
sieve:  ds limit
        endsection

show    macro character
        lda #character
        jsr put_char
        endm

start   proc
        cld
        ldx #0
.title: lda heading, x
        beq .clear
        jsr put_char
        inx
        bne .title
.clear: show newline
        lda #1
        ldx #0
.set:   sta sieve, x
        inx
        bne .set
        ldx #2
.test:  lda sieve, x
        beq .next
        jsr strike_multiples
        jsr put_number
.next:  inx
        bne .test
        jmp MONITOR
        endp

; Clears the byte of each multiple of X. Keeps X.
strike_multiples proc
        stx prime
        txa
.again: clc
        adc prime
        bcs .done
        tay
        lda #0
        sta sieve, y
        tya
        bcc .again
.done:  rts
        endp

; Shows X in decimal, at the right of four columns. Keeps X.
put_number proc
        stx rest
        show ' '
        sta zero
        rept [100, 10]
        ldy #'0' - 1
        lda rest
        sec
@count: sta rest
        iny
        sbc #$v
        bcs @count
        jsr .digit
        endr
        lda rest
        ora #'0'
        bne put_char

.digit: lda zero
        cpy #'0'
        beq put_char
        lda #'0'
        sta zero
        tya
        bne put_char
        endp

; Shows the ASCII character in A. Keeps all registers.
put_char proc
        bit DISPLAY
        bmi put_char
        sta DISPLAY
        rts
        endp

heading: title
