start:  db 1, 2
        db $l($sum(start, tail))
tail:
