; NEC PC-8801 in V1 mode with 80 columns: in the monitor, R loads the tape and G9000 starts it.

screen  equ $f3c8

start:  ld hl, message
        ld de, screen
        ld bc, message_end - message
        ldir
forever: jr forever

message: db "HELLO"
message_end:
