; Commodore 64: LOAD the program and RUN it.

chrout  equ $ffd2

start:  ldx #0
next:   lda message, x
        beq done
        jsr chrout
        inx
        bne next
done:   rts                     ; back to BASIC

; In PETSCII, small letters are those that the C64 shows as capitals.
message: db "hello", 13, 0
