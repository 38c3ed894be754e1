// The image has 256 + 3 * 256 + 64 bytes. Padding in a section is used.
same(cells("#facts div").slice(2, 4), "Used | 232 bytes", "Free | 856 bytes");
same(cells(".caption"),
  "home $0000–$00FF | 7 used, 249 free",
  "paged | 209 used, 559 free",
  "Bank 1 $4000–$40FF | 9 used, 247 free",
  "Bank 2 $4000–$40FF | 200 used, 56 free",
  "Bank 3 $4000–$40FF | 0 used, 256 free",
  "tiles (unmapped) $0000–$003F | 16 used, 48 free",
  "work (RAM) $C000–$C07F | 3 used, 125 free",
  "save (RAM) | 13 used, 51 free",
  "Bank 0 $A000–$A01F | 7 used, 25 free",
  "Bank 1 $A000–$A01F | 6 used, 26 free");
one("#sections button").click();
same(cells("#sections tr"),
  "level | 02:4000 | 200", "font | $0000 | 16", "music | 01:4000 | 9", "slot0 | 00:A000 | 7",
  "slot1 | 01:A000 | 6", "boot | $0000 | 4", "copied | $0004 | 3");
same(cells("#dropped tr"), "spare | 4");
one("#dropped a").click();
expect("a section leads to its statement", chosenRow().endsWith("section spare in home, optional"));

const space = walk(one("#space .strip"));
const at = (start) => space.find((it) => it.includes(start));
same(space[0], "RESET · $0000–$0003 · code · 4 bytes");
same(at("$4000"), "$4000–$4001 · PLAY in paged, bank 1; MAZE in paged, bank 2 · free in 1 bank");
same(space.filter((it) => it.startsWith("MAZE")), "MAZE · 02:4000–40C7 · data · 200 bytes · free in 2 banks");
same(at("$C000"), "copied · $C000–$C002 · reserved · 3 bytes");

same(find("first maze"), "1 of 1", "paged, bank 2 · section level", "02: ; the first maze");
same(find("music"), "1 of 1", "paged, bank 1 · section music", "01: section music in paged, bank 1");
same(find("00:a006"), "1 of 1", "save, bank 0 · section slot0", "00:A005 ds 2");
same(find("$c001"), "1 of 1", "home · section copied · runs in work", "C000 fast: jp fast");
same(find("unused"), "1 of 1", "section spare · dropped", "unused: ld hl,0");
same(find("4010h"), "1 of 3", "paged, bank 2 · section level", "02:4000 maze: ds 200, 7");
same(find(), "2 of 3", "paged, bank 1 · 01:4009–40FF · free · 247 bytes", "01:4008 ret");
same(find().slice(0, 2), "3 of 3", "paged, bank 3 · 03:4000–40FF · free · 256 bytes");
