SECTION "main", ROM0[$100]
        nop
