expect("only what is in view exists", all("*").length < 2000);
same(cells(".caption")[0], "rom | 1,000,000 used, 48,576 free");
one(".region button").click();
same(cells(".caption").slice(250, 252), "Bank 249 $4000–$4FFF | 4,000 used, 96 free", "Bank 250 $4000–$4FFF | 0 used, 4,096 free");
same(find("f9:4f3c"), "1 of 1", "rom, bank 249 · section s9999", "F9:4F3C r9999: ret");
same(walk(one("#space .strip"))[1],
  "$4000–$4000 · R0 in rom, bank 0; R40 in rom, bank 1; R80 in rom, bank 2; 247 more · free in 6 banks");
