// The search. A match is a row, or a free gap with the row next to it, if it has one.

let [matches, shownMatch] = [[], 0];

/** The address that `$4000`, `0x4000`, `4000h` or `02:4000` means, with its bank if it gives one. */
function addressIn(text) {
  const [, number, digits] = text.match(/^(?:\$?([\da-f]+):\$?|\$|0x|(?=.*\d.*h$))([\da-f]+)h?$/) ?? [];
  return digits && { value: parseInt(digits, 16), number: number && parseInt(number, 16) };
}

function matchesOfAddress({ value, number }) {
  const isMeant = (bank) => number === undefined || number === (bank?.number ?? 0);
  const holds = (row, start) => start !== null && start <= value && value < start + row.size;
  const used = usedRows.filter((row) => isMeant(row.bank) && (holds(row, row.run) || holds(row, row.at)));
  const gaps = banks.filter(isMeant).map((bank) => pieceAt(bank.gaps, value)).filter((gap) => covers(gap, value));
  return used.map((row) => ({ row: row.index })).concat(gaps.map((gap) => ({ row: gap.row, gap })));
}

/** What is at the address comes first, and then the rows that have the text. */
function runSearch() {
  const [text, meant] = [query(), addressIn(query())];
  matches = meant ? matchesOfAddress(meant) : [];
  const placed = new Set(matches.map((it) => !it.gap && it.row));
  for (const row of text ? rows : []) {
    if (row.text.toLowerCase().includes(text) && !placed.has(row.index)) matches.push({ row: row.index });
  }
  const definition = symbolNamed(search.value.trim(), chosen)?.row;
  const best = matches.findIndex((it) => it.row === definition);
  showMatch(placed.size ? 0 : best >= 0 ? best : firstMatchFrom(chosen));
}

function firstMatchFrom(row) {
  return Math.max(0, matches.findIndex((it) => it.row >= row));
}

function showMatch(index) {
  shownMatch = (index + matches.length) % matches.length;
  const match = matches[shownMatch];
  byId("matches").value = match ? `${count(shownMatch + 1)} of ${count(matches.length)}` : query() && "no match";
  choose(match?.row ?? chosen, match?.gap);
  if (match) reveal();
}

search.addEventListener("input", runSearch);
search.addEventListener("keydown", ({ key, shiftKey }) => {
  if (key !== "Enter") return;
  const hasMoved = (matches[shownMatch]?.row ?? chosen) !== chosen;
  if (hasMoved) showMatch(shiftKey ? firstMatchFrom(chosen) - 1 : firstMatchFrom(chosen + 1));
  else showMatch(shownMatch + (shiftKey ? -1 : 1));
});
