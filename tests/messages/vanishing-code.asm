        if !$defined(beep)
beep:   ret
        endif
        call beep
