; Apple 1: type in what c/upload.c prints. The display wraps after ten numbers by itself.

#include "apple1_io.h"
        include "routines/common.inc"

sieve   equ $0400
prime   equ $00
rest    equ $01                 ; what is left of the number that is being shown
zero    equ $02                 ; what a zero looks like, until there has been another digit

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
