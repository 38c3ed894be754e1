; Prints the nth Fibonacci number by n additions. Right for n up to 46.
;     romsmith run fibonacci-iterative.asm -i 10
jlt #0 :negative
add $0 $1 #2            ; #1 and #2 are F(k) and F(k+1), from k = 0
jz #0 :done

step:
add #1 #2 #2
sub #2 #1 #1
sub #0 $1 #0
jgt #0 :step

done:
print #1
halt

negative:
print "n must not be negative"
