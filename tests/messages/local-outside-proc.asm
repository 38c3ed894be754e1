clear:  ld b,8
.loop:  djnz .loop
