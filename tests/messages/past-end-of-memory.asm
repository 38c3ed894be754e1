        org $fffe
        jp 0
