        push
