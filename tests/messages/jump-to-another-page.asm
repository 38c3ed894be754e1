; cpu 8048
        org $f0
        jz done
        ds 32
done:   nop
