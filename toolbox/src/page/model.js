// The assembly, and what is worked out from it. Users' text reaches the page only as text nodes.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const [image, rowTuples] = JSON.parse(byId("data").textContent);
const rows = rowTuples.map(([number, expanded, text, kind, run, load, size, units, cycles], index) => (
  { index, number, expanded, text, kind, run, load, size, units, cycles }
));
const symbols = image.symbols.map(([name, value, kind, size, row]) => ({ name, value, kind, size, row }));
const symbolsByName = new Map(symbols.map((symbol) => [symbol.name, symbol]));

/** The labels that are local to no other, in the order of the listing. */
const scopes = symbols
  .filter((it) => it.kind !== "constant" && it.row !== null)
  .filter((it) => !symbolsByName.has(it.name.slice(0, Math.max(0, it.name.lastIndexOf(".")))))
  .sort((a, b) => a.row - b.row);

const addressDigits = Math.max(4, (Math.min(image.limit, 2 ** 32) - 1).toString(16).length);
const hex = (value) => value.toString(16).toUpperCase().padStart(addressDigits, "0");
const addresses = (start, end) => `$${hex(start)}–$${hex(end - 1)}`;
const count = (number) => number.toLocaleString("en");
const amount = (number) => `${count(number)} ${image.unit}${number === 1 ? "" : "s"}`;

/** The index of the last item whose key is at most `value`, or -1. */
function lastAtMost(items, value, key) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (key(items[middle]) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const scopeAt = (row) => scopes[lastAtMost(scopes, row, (it) => it.row)];
const fileAt = (row) => image.files[lastAtMost(image.files, row, ([first]) => first)]?.[1];

/** The symbol that a word means in a row: a local one of its scope, or else a global one. */
function symbolNamed(word, row) {
  const scope = scopeAt(row)?.name;
  for (const name of [word, word.toUpperCase()]) {
    const local = `${scope}.${name.replace(/^\./, "")}`;
    const found = symbolsByName.get(name) ?? symbolsByName.get(local);
    if (found) return found;
  }
}

/** Runs of one kind under one label, by run address or by load address. */
function piecesBy(key) {
  const pieces = [];
  for (const row of rows) {
    if (!row.size || (key === "load" && row.kind === "ram")) continue;
    const kind = { ram: "reserved", padding: "free" }[row.kind] ?? row.kind;
    const [start, last, scope] = [row[key], pieces.at(-1), scopeAt(row.index)];
    const label = kind !== "free" && row.run < scope?.value + scope?.size ? scope.name : undefined;
    if (last?.end === start && last.kind === kind && last.label === label) last.end += row.size;
    else pieces.push({ start, end: start + row.size, kind, label, row: row.index });
  }
  return pieces.sort((a, b) => a.start - b.start);
}

/** The pieces that start in a range, with the space between them as free pieces. */
function within(pieces, start, end) {
  const all = [];
  let [next, row] = [start, undefined];
  const add = (piece) => {
    const last = all.at(-1);
    if (piece.kind === "free" && last?.kind === "free" && last.end === piece.start) last.end = piece.end;
    else all.push({ ...piece });
  };
  const first = lastAtMost(pieces, start - 1, (it) => it.start) + 1;
  for (const piece of pieces.slice(first, lastAtMost(pieces, end - 1, (it) => it.start) + 1)) {
    if (piece.start > next) add({ start: next, end: piece.start, kind: "free", row: piece.row });
    add(piece);
    [next, row] = [Math.max(next, piece.end), piece.row];
  }
  if (next < end) add({ start: next, end, kind: "free", row });
  return all;
}

const total = (pieces, kind) => pieces.reduce((sum, it) => sum + (it.kind === kind) * (it.end - it.start), 0);

const addressSpace = { name: "Address space", start: 0, end: image.limit };
addressSpace.pieces = within(piecesBy("run"), 0, image.limit);

/** The image, cut wherever the bank changes. A gap belongs to the bank before it. */
const banks = [];
for (const [load, , number] of image.segments) {
  if (banks.at(-1)?.number === number) continue;
  if (banks.length) banks.at(-1).end = load;
  banks.push({ number, name: `Bank ${number}`, start: load, end: image.end });
}
const stored = piecesBy("load");
for (const bank of banks) bank.pieces = within(stored, bank.start, bank.end);

