table:  ds 300
        assert $-table <= 256, "the table must fit a page"
