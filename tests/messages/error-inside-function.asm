        function ratio(n) 100/n
        db ratio(0)
