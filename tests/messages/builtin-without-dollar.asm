        db high($1234)
