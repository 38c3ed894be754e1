        var size = tail
tail:   db size
