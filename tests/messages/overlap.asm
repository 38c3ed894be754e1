        org $100
        ds 16
        org $108
        ret
