        db $hihg(1234)
