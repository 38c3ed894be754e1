// 6 + 3 + 13 + 6 bytes are used, of 8,192.
same(cells("#facts div").slice(2, 4), "Used | 28 bytes", "Free | 8,164 bytes");
same(cells(".caption"), "Image $0000–$1FFF | 28 used, 8,164 free", "vars (RAM) $C000–$C0FF | 2 used, 254 free");
same(cells("#gaps tr"),
  "after BUFFER | $0020 | 4,624", "after TABLE | $1236 | 3,530", "after SCORE | $C002 | 254", "after START | $0006 | 10");
same(cells("#routines tr"), "START | $0000 | 6", "LINED | $0010 | 3");
same(cells("#tables tr"), "BUFFER | $0013 | 13", "TABLE | $1230 | 6", "SCORE | $C000 | 2");
same(walk(one("#space .strip")).slice(5, 8),
  "TABLE · $1230–$1235 · data · 6 bytes",
  "$1236–$1FFF · free · 3,530 bytes",
  "$2000–$BFFF · outside the image and the regions");

same(find("1234h"), "1 of 1", "", "1230 table: db 1,2,3,4,5,6 ; 1230-1235");
same(find("$1f00"), "1 of 1", "$1236–$1FFF · free · 3,530 bytes", "1236 ds $1300-$ ; 1236-12FF");
same(find("$2000")[0], "no match");

type("$0004");
expect("a mnemonic is no link", chosenRow().includes("ret c") && !one(`${CHOSEN} a`));
type("$0005");
same(all(`${CHOSEN} :is(a, .definition)`).map((it) => it.textContent), ".ret");
type("$0002");
same(all(`${CHOSEN} a`).map((it) => it.textContent), ".ret");

scrollTo(0, 0);
type("needle");
const box = [...CSS.highlights.get("match")][0].getBoundingClientRect();
const isSeen = (x) => document.elementFromPoint(x, box.top + box.height / 2)?.closest(CHOSEN);
expect("a match in a long line is on the screen", isSeen(box.left + 1) && isSeen(box.right - 1));
