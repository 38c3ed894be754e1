        org 0
reset:  jp one
        ds $4000-$

        org $4000, rel
one:    ret
        ds $8000-$
one_end:

        org $4000, rel
        ds $10
two:    db 1,2,3,4
        ds $8000-$

        org $4000, rel
        ds $8000-$
