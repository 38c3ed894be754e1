        org 0
start   proc
        ld a,1          ; 0000-0001
        jr z,.ret       ; 0002-0003
        ret c           ; 0004
.ret:   ret             ; 0005
        endp
        align 16        ; 0006-000F
lined:  align 4
        jp start        ; 0010-0012
buffer: ds 13           ; 0013-001F
        org $1230
table:  db 1,2,3,4,5,6  ; 1230-1235
finish:
        ds $1300-$      ; 1236-12FF
        ; FAR
        section vars, $c000, $100
score:  ds 2
        endsection
