// What the maps draw. A piece is a free gap, or a run of one kind under one name.

const byStart = (a, b) => a.start - b.start;
const pieceAt = (pieces, value) => pieces[lastAtMost(pieces, value, (it) => it.start)];
const covers = (piece, value) => piece?.start <= value && value < piece.end;

function describe(piece) {
  return phrase(" · ", piece.name, addresses(piece), piece.kind, amount(piece.end - piece.start));
}

/** The pieces that these rows make, at the address that `key` names. */
function piecesOf(rows, key) {
  const pieces = [];
  for (const { index, kind, run, size, bank, section, [key]: start } of rows) {
    const [last, scope] = [pieces.at(-1), scopeAt(index)];
    const isInScope = scope?.bank === bank && scope?.value <= run && run < scope.value + scope.size;
    const name = isInScope ? scope.name : section?.name;
    if (last?.end === start && last.kind === kind && last.name === name && last.bank === bank) {
      Object.assign(last, { end: start + size, lastRow: index });
    } else pieces.push({ start, end: start + size, kind, name, bank, row: index, lastRow: index });
  }
  return pieces;
}

const usedRows = rows.filter((row) => row.size && row.kind !== "free");
const piecesByBank = Map.groupBy(piecesOf(usedRows.filter((row) => row.bank), "at"), (it) => it.bank);
const copies = Map.groupBy(sections.filter((it) => it.runRegion && it.size && it.bank), (it) => `${it.run} ${it.runRegion}`);

/** Used space that no statement is stored in: the room of the sections that run there. */
function* roomOfCopies(bank, start, limit) {
  while (start < limit) {
    const found = copies.get(`${start} ${bank.region}`)?.filter((it) => start + it.size <= limit);
    const { name, row, size = limit - start } = found?.length === 1 ? found[0] : {};
    yield { start, end: start + size, kind: "reserved", name, bank, row, lastRow: row };
    start += size;
  }
}

for (const bank of banks) {
  let next = bank.start;
  bank.pieces = [];
  for (const piece of bank.gaps.concat(piecesByBank.get(bank) ?? []).sort(byStart)) {
    bank.pieces.push(...roomOfCopies(bank, next, piece.start), piece);
    next = Math.max(next, piece.end);
  }
  bank.pieces.push(...roomOfCopies(bank, next, bank.end));
  // A gap leads to what lies next to it.
  bank.pieces.forEach((piece, index, all) => {
    if (piece.kind !== "free") return;
    piece.row = all[index - 1]?.lastRow ?? all[index + 1]?.row;
    piece.after = all[index - 1]?.name;
  });
}
// Or better, to the padding that makes it.
for (const row of rows.filter((it) => it.kind === "free").reverse()) pieceAt(row.bank.gaps, row.at).row = row.index;

const isMapped = (bank) => bank?.kind !== "unmapped";
const runsApart = (row) => !row.bank || (row.run !== row.at && !row.section?.runRegion);

/** All that the CPU can see. These pieces overlap wherever banks do. */
const mapped = banks
  .filter(isMapped)
  .flatMap((bank) => bank.pieces)
  .concat(piecesOf(usedRows.filter(runsApart), "run"));

/** The address space, cut wherever any piece starts or ends. */
function slicesOfSpace() {
  const edges = new Set([0, image.limit]);
  for (const { start, end } of mapped) edges.add(start).add(end);
  const sorted = Float64Array.from(edges).sort().filter((it) => it <= image.limit);
  return Array.from(sorted.subarray(1), (end, index) => ({ start: sorted[index], end }));
}

/** What the banks hold in a slice, and a row to go to. It is free only if no bank uses it. */
function describeSlice(slice) {
  const NAMED = 3;
  const here = mapped.filter((it) => covers(it, slice.start));
  const { used = [], free = [] } = Object.groupBy(here, (it) => (it.kind === "free" ? "free" : "used"));
  const freeBanks = free.filter((it) => isNumbered(it.bank)).length;
  const alsoFree = freeBanks && `free in ${count(freeBanks)} bank${freeBanks === 1 ? "" : "s"}`;
  const names = used.slice(0, NAMED).map((it) => phrase(" in ", it.name ?? it.kind, bankName(it.bank)));
  const more = used.length > NAMED && `${count(used.length - NAMED)} more`;
  let text = phrase(" · ", addresses(slice), phrase("; ", ...names, more), alsoFree);
  if (used.length === 1) text = phrase(" · ", describe(used[0]), alsoFree);
  else if (here.length === 1) text = describe(here[0]);
  else if (!used.length && !freeBanks) text += here.length ? " · free" : " · outside the image and the regions";
  return { text, row: (used[0] ?? free[0])?.row };
}
