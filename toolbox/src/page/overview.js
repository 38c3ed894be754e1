// The maps, the tables of what is largest, and the heading.

const KINDS = ["code", "data", "reserved", "free"];
const painters = [];

function describe(piece) {
  const size = amount(piece.end - piece.start);
  return [piece.label, addresses(piece.start, piece.end), piece.kind, size].filter(Boolean).join(" · ");
}

/** Each column of pixels shows the kinds that it covers in proportion, and any at all as a sliver. */
function paint(canvas, { start, end, pieces }) {
  const width = (canvas.width = Math.max(1, Math.round(canvas.clientWidth * devicePixelRatio)));
  const height = (canvas.height = Math.round(canvas.clientHeight * devicePixelRatio));
  const context = canvas.getContext("2d");
  const colour = (kind) => getComputedStyle(byId("legend").querySelector(`.${kind}`)).color;
  const x = (address) => ((address - start) / (end - start)) * width;
  const used = KINDS.slice(0, -1).map((kind) => ({ kind, colour: colour(kind), share: new Float32Array(width) }));
  for (const piece of pieces) {
    const share = used.find(({ kind }) => kind === piece.kind)?.share;
    const [left, right] = [x(piece.start), Math.min(width, x(piece.end))];
    for (let column = Math.floor(left); share && column < right; column++) {
      share[column] += Math.min(right, column + 1) - Math.max(left, column);
    }
  }
  context.fillStyle = colour("free");
  context.fillRect(0, 0, width, height);
  for (let column = 0; column < width; column++) {
    const sum = used.reduce((all, { share }) => all + share[column], 0);
    let top = 0;
    for (const { colour, share } of sum > 0 ? used : []) {
      context.fillStyle = colour;
      context.fillRect(column, top, 1, (share[column] / sum) * height);
      top += (share[column] / sum) * height;
    }
  }
  // A hairline parts the pieces that are wide enough to be told apart.
  context.fillStyle = getComputedStyle(byId("space")).backgroundColor;
  pieces.forEach((piece, index) => {
    const isWide = x(piece.end) - x(piece.start) > 5;
    if (isWide && pieces[index - 1]?.end === piece.start) context.fillRect(Math.floor(x(piece.start)), 0, 1, height);
  });
}

function strip(map) {
  const { start, end, pieces } = map;
  const [canvas, cursor] = [element("canvas"), element("b", { hidden: true })];
  const made = element("div", { className: "strip", tabIndex: 0, role: "slider", ariaLabel: map.name }, canvas, cursor);
  const percent = (size) => `${(size / (end - start)) * 100}%`;
  let at = Math.max(0, pieces.findIndex((piece) => piece.kind !== "free"));
  const point = (index) => {
    at = Math.max(0, Math.min(pieces.length - 1, index));
    const piece = pieces[at];
    Object.assign(cursor.style, { left: percent(piece.start - start), width: percent(piece.end - piece.start) });
    cursor.hidden = false;
    byId("readout").value = made.ariaValueText = describe(piece);
    Object.assign(made, { ariaValueMax: pieces.length - 1, ariaValueNow: at });
  };
  const leave = () => {
    cursor.hidden = true;
    byId("readout").value = "";
  };
  const follow = () => pieces[at].row !== undefined && jumpTo(pieces[at].row);
  const pointAt = ({ offsetX }) => {
    point(lastAtMost(pieces, start + (offsetX / made.clientWidth) * (end - start), (it) => it.start));
  };
  made.addEventListener("pointermove", pointAt);
  made.addEventListener("click", (event) => (pointAt(event), follow()));
  made.addEventListener("focus", () => point(at));
  made.addEventListener("pointerleave", leave);
  made.addEventListener("blur", leave);
  made.addEventListener("keydown", (event) => {
    const steps = { ArrowLeft: -1, ArrowRight: 1, PageUp: -20, PageDown: 20, Home: -Infinity, End: Infinity };
    if (event.key in steps) point(at + steps[event.key]);
    else if (event.key === "Enter") follow();
    else return;
    event.preventDefault();
  });
  painters.push(() => paint(canvas, map));
  return made;
}

/** Fills a section with its largest items, and a button that shows more of them. */
function ranking(id, kind, items) {
  const [table, more] = [element("table"), element("button", { type: "button" })];
  items.sort((a, b) => b.size - a.size);
  const show = (number) => {
    for (const { name, address, size, row } of items.slice(table.rows.length, table.rows.length + number)) {
      const bar = element("div", { className: kind });
      bar.style.width = `${(size / items[0].size) * 100}%`;
      const cells = [row === undefined ? name : linkTo(row, name), address, bar, count(size)];
      table.append(element("tr", { title: name }, ...cells.map((cell) => element("td", {}, cell))));
    }
    more.textContent = `${count(items.length - table.rows.length)} more`;
    more.hidden = table.rows.length === items.length;
  };
  more.addEventListener("click", () => show(100));
  show(6);
  byId(id).append(items.length ? table : element("p", {}, "None in the image"), more);
}

function showHeading() {
  const pieces = banks.flatMap((bank) => bank.pieces);
  const size = image.end - image.load;
  const share = (kind) => `${count(total(pieces, kind))} (${Math.round((total(pieces, kind) / size) * 100) || 0}%)`;
  document.title = `${image.title} – ROM map`;
  byId("title").textContent = image.title;
  const facts = {
    CPU: image.cpu.toUpperCase(),
    Image: size ? addresses(image.load, image.end) : "empty",
    Size: amount(size),
    Code: share("code"),
    Data: share("data"),
    Free: share("free"),
    Entry: `$${hex(image.entry)}`,
  };
  for (const [name, value] of Object.entries(facts)) {
    byId("facts").append(element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  }
}

function showMaps() {
  byId("legend").append(...KINDS.map((kind) => element("li", {}, element("i", { className: kind }), kind)));
  const ticks = Array.from({ length: 8 }, (_, index) => `$${hex(Math.floor((image.limit / 8) * index))}`);
  const axis = element("div", { className: "ticks", ariaHidden: true }, ...ticks.map((it) => element("span", {}, it)));
  byId("space").append(strip(addressSpace), axis);
  const largest = banks.reduce((size, bank) => Math.max(size, bank.end - bank.start), 0);
  for (const bank of banks) {
    const name = `${banks.length > 1 ? bank.name : ""} ${addresses(bank.start, bank.end)}`;
    const texts = [name, `${count(total(bank.pieces, "free"))} free`].map((text) => element("span", {}, text));
    const drawn = strip(bank);
    drawn.style.width = `${((bank.end - bank.start) / largest) * 100}%`;
    byId("banks").append(element("div", { className: "caption" }, ...texts), drawn);
  }
}

function showRankings() {
  // A symbol's own size would count the padding after it.
  const sizes = new Map();
  for (const { label, start, end } of addressSpace.pieces) sizes.set(label, (sizes.get(label) ?? 0) + end - start);
  const labels = (kind) => scopes
    .filter((it) => it.kind === kind && sizes.has(it.name))
    .map(({ name, value, row }) => ({ name, address: `$${hex(value)}`, size: sizes.get(name), row }));
  const gaps = banks.flatMap((bank) => bank.pieces.flatMap(({ kind, start, end, row }, index) => {
    const before = bank.pieces[index - 1]?.label;
    const name = [banks.length > 1 && bank.name, before ? `after ${before}` : "gap"].filter(Boolean).join(", ");
    return kind === "free" ? [{ name, address: `$${hex(start)}`, size: end - start, row }] : [];
  }));
  ranking("routines", "code", labels("code"));
  ranking("gaps", "free", gaps);
  ranking("tables", "data", labels("data"));
}

function redraw() {
  for (const painter of painters) painter();
  showRows();
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", redraw);
byId("theme").addEventListener("click", () => {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : prefersDark.matches;
  style.colorScheme = isDark ? "light" : "dark";
  redraw();
});

showHeading();
showMaps();
showRankings();
followHash();
new ResizeObserver(redraw).observe(document.body);
