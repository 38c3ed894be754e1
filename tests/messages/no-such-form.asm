        add de,bc
