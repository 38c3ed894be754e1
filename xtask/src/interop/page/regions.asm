        region home, 0, $100
        region paged, $4000, $100, banks 1, 3
        region tiles, 0, $40, unmapped
        region work, $c000, $80, ram
        region save, $a000, $20, banks 0, 1, ram

        section boot in home, at 0
reset:  call fast
        ret
        endsection

        section copied in home, run work
fast:   jp fast
        endsection

        section music in paged, bank 1
play:   ld a,1
        align 8
        ret
        endsection

        section level in paged, bank 2
        ; the first maze
maze:   ds 200, 7
        endsection

        section font in tiles
glyphs: ds 16, 1
        endsection

        section slot0 in save, bank 0
first:  ds 5
        endsection
        section slot1 in save, bank 1
second: ds 6
        endsection
        section slot0
        ds 2
        endsection

        section spare in home, optional
unused: ld hl,0
        ret
        endsection
