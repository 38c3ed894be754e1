first   proc
.done:  ret
        endp
second  proc
        jr .done
        endp
