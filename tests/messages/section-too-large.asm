        section zp, $80, 16
buffer: ds 20
        endsection
        ld hl,buffer
