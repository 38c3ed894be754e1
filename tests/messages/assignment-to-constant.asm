count = 1
count = count + 1
        db count
