        include "absent.inc"
        call from_there
