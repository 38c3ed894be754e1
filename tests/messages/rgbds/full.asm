SECTION "one", ROMX, BANK[2]
        ds $3000
SECTION "two", ROMX, BANK[2]
        ds $1001
