// The assembly, and how to find things in it. Every used and free figure is the assembler's.
// Users' text reaches the page only as text nodes.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const [image, rowTuples] = JSON.parse(byId("data").textContent);

/** One for each bank of each region. A region or an image without banks has one, without a number. */
const banks = image.banks.map(([region, kind, number, start, size, used, free]) => {
  const bank = { region, kind, number, start, end: start + size, used, free: size - used };
  bank.gaps = free.map(([start, end]) => ({ start, end, kind: "free", bank }));
  return bank;
});
const sections = image.sections.map(([name, region, runRegion, bank, at, run, size, isDropped, row]) => (
  { name, region, runRegion, bank: banks[bank], at, run, size, isDropped, row }
));

/** `at` is a row's address in its bank, which differs from `run` if the code runs elsewhere. */
const rows = rowTuples.map(([number, expanded, text, section, bank, kind, run, at, size, units, cycles], index) => (
  { index, number, expanded, text, section: sections[section], bank: banks[bank], kind, run, at, size, units, cycles }
));
// The statement that declares a section counts as its first.
for (const section of sections) {
  if (rows[section.row] && !rows[section.row].size) Object.assign(rows[section.row], { section, bank: section.bank });
}
// A comment lies where the next statement does.
for (let index = rows.length - 2; index >= 0; index--) {
  const { section, bank } = rows[index + 1];
  if (rowTuples[index].length === 3) Object.assign(rows[index], { section, bank });
}

const symbols = image.symbols.map(([name, value, kind, number, size, row]) => ({ name, value, kind, number, size, row }));
const symbolsByName = new Map(symbols.map((symbol) => [symbol.name, symbol]));
const labels = symbols.filter((it) => it.kind !== "constant" && it.row !== null);
for (const label of labels) {
  const row = rows[label.row];
  // A label after the last byte of a bank has the load address of the next.
  if (!row.size && !row.section && (row.bank?.number ?? 0) !== label.number) {
    row.bank = banks.find((it) => it.number === label.number) ?? row.bank;
  }
  label.bank = row.bank;
}

const parentOf = (name) => name.slice(0, Math.max(0, name.lastIndexOf(".")));

/** The labels that are local to no other, in the order of the listing. */
const scopes = labels.filter((it) => !symbolsByName.has(parentOf(it.name))).sort((a, b) => a.row - b.row);

const addressDigits = Math.max(4, (Math.min(image.limit, 2 ** 32) - 1).toString(16).length);
const hex = (value, digits = addressDigits) => value.toString(16).toUpperCase().padStart(digits, "0");
const isNumbered = (bank) => Number.isInteger(bank?.number);
const bankPrefix = (bank) => (isNumbered(bank) ? `${hex(bank.number, 2)}:` : "");
const address = (value, bank) => (bankPrefix(bank) || "$") + hex(value);
const addresses = ({ start, end, bank }) => `${address(start, bank)}–${isNumbered(bank) ? "" : "$"}${hex(end - 1)}`;
const count = (number) => number.toLocaleString("en");
const amount = (number) => `${count(number)} ${image.unit}${number === 1 ? "" : "s"}`;
const phrase = (separator, ...parts) => parts.filter(Boolean).join(separator);
const bankName = (bank) => phrase(", ", bank?.region, isNumbered(bank) && `bank ${bank.number}`);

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

/** The symbol that a word means in a row: one of its modules, a global one, or a local one of its scope. */
function symbolNamed(word, row) {
  const scope = scopeAt(row)?.name ?? "";
  for (const name of [word, word.toUpperCase()]) {
    let found;
    for (let module = parentOf(scope); module && !found; module = parentOf(module)) {
      found = symbolsByName.get(`${module}.${name}`);
    }
    found ??= symbolsByName.get(name) ?? symbolsByName.get(`${scope}.${name.replace(/^\./, "")}`);
    if (found) return found;
  }
}
