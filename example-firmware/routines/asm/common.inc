; What all three programs share, whatever their CPU.

limit   equ 256                 ; the sieve has one page, with a byte for each number
newline equ 13

; Text that ends in a zero.
text    macro words
        db words, 0
        endm

title   macro
        text "PRIMES BELOW 256"
        endm
