; Commodore 64: the KERNAL starts the cartridge before it has set anything up.

cint    equ $ff81
ioinit  equ $ff84
ramtas  equ $ff87
restor  equ $ff8a
chrout  equ $ffd2

start:  sei
        ldx #$ff
        txs
        jsr ioinit
        jsr ramtas
        jsr restor
        jsr cint
        cli

        ldx #0
next:   lda message, x
done:   beq done
        jsr chrout
        inx
        bne next

; In PETSCII, small letters are those that the C64 shows as capitals.
message: db "hello", 13, 0
