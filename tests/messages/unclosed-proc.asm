first   proc
        ret
second  proc
        ret
        endp
