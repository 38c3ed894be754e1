; Prints the nth Fibonacci number in one round for each bit of n. Right for n up to 46.
;     romsmith run fibonacci-doubling.asm -i 10
jlt #0 :negative
add $0 $1 #2            ; #1 and #2 are F(k) and F(k+1), where k is the bits of n taken so far
lsl $1 $30 #3           ; the next bit

double:
add #2 #2 #4
sub #4 #1 #4
mul #4 #1 #4            ; F(2k) = F(k) * (2 F(k+1) - F(k))
mul #1 #1 #1
mul #2 #2 #2
add #1 #2 #2            ; F(2k+1) = F(k)^2 + F(k+1)^2
add #4 $0 #1
and #0 #3 #4
jz #4 :next_bit
add #1 #2 #2            ; the bit is set, so k goes up by one
sub #2 #1 #1

next_bit:
lsr #3 $1 #3
jnz #3 :double
print #1
halt

negative:
print "n must not be negative"
