        db “hello”
