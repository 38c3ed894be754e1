start   calll start
