        db "한"
