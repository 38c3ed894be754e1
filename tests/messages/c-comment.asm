        nop // wait
