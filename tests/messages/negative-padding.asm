        org $30
        ds 12
        ds $38-$
