width   equ right-left
left    equ 8
right   equ margin+1
margin  equ width/2
        db width
