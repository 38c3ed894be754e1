same(cells("#facts div").slice(2, 4), "Used | 8 bytes", "Free | 65,528 bytes");
same(cells(".caption"),
  "Image | 8 used, 65,528 free",
  "Bank 0 $0000–$3FFF | 3 used, 16,381 free",
  "Bank 1 $4000–$7FFF | 1 used, 16,383 free",
  "Bank 2 $4000–$7FFF | 4 used, 16,380 free",
  "Bank 3 $4000–$7FFF | 0 used, 16,384 free");
same(cells("#routines tr"), "RESET | 00:0000 | 3", "ONE | 01:4000 | 1");
same(cells("#tables tr"), "TWO | 02:4010 | 4");
same(walk(one("#space .strip")).slice(2, 6),
  "ONE · 01:4000–4000 · code · 1 byte · free in 2 banks",
  "$4001–$400F · free in 3 banks",
  "TWO · 02:4010–4013 · data · 4 bytes · free in 2 banks",
  "$4014–$7FFF · free in 3 banks");

same(find("02:4011"), "1 of 1", "bank 2", "02:4010 two: db 1,2,3,4");
same(find("03:4011"), "1 of 1", "bank 3 · 03:4000–7FFF · free · 16,384 bytes", "03:4000 ds $8000-$");
same(find("one_end"), "1 of 1", "bank 1", "01: one_end:");
type("$0000");
same(one(`${CHOSEN} a`).title, "ONE = 16384 (01:4000) in bank 1");
