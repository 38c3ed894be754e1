        section ram, $c000
lives:  db 3
        endsection
        ld a,(lives)
