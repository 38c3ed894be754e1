        db "hello
