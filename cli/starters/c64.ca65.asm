; Commodore 64: LOAD the program and RUN it.

CHROUT = $ffd2

.segment "LOADADDR"
        .addr $0801

.code
        .addr last, 10          ; 10 SYS 2061
        .byte $9e, "2061", 0
last:   .addr 0

start:  ldx #0
:       lda message, x
        beq done
        jsr CHROUT
        inx
        bne :-
done:   rts                     ; back to BASIC

message: .byte "hello", 13, 0
