; Prints a line on the console of a PDP-8. Start it at 0o200.
;     romsmith asm hello.asm -o hello.rim -o hello.bintape
        cpu im6100

printer equ 4           ; the console's device number
pointer equ 0o10        ; words 0o10 to 0o17 count up before each indirect use

        org 0o200
start:  cla cll
        tad l text - 1
        dca pointer
next:   tad i pointer
        sna
        jmp stop
        jms il put      ; `put` is on another page, so the call goes through a literal
        jmp next
stop:   hlt
        jmp start
        ltorg

        org 0o400
put:    dw 0            ; `jms` leaves the return address here
        iot printer 6   ; send the character
        iot printer 1   ; skip once it is printed
        jmp $ - 1
        cla
        jmp i put

text:   dw "HELLO FROM THE IM6100\r\n", 0
