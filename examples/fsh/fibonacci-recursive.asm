; Prints the nth Fibonacci number by its definition, with about 1.6^n calls.
;     romsmith run fibonacci-recursive.asm -i 10
jlt #0 :negative
call :add_fibonacci
print #1
halt

; Adds F(#0) to #1. The stack holds no data, so #0 is put back by arithmetic.
add_fibonacci:
sub #0 $2 #2
jlt #2 :smallest
sub #0 $1 #0
call :add_fibonacci
sub #0 $1 #0
call :add_fibonacci
add #0 $2 #0
ret

smallest:
add #1 #0 #1            ; F(0) = 0 and F(1) = 1
ret

negative:
print "n must not be negative"
