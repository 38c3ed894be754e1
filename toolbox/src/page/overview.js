// The maps, the tables of what is largest, and the heading.

const KINDS = ["code", "data", "reserved", "free"];
const painters = [];

/** Each column of pixels shows the kinds that it covers in proportion, and any at all as a sliver. */
function paint(canvas, { start, end, pieces, memory }) {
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
  context.fillRect(0, height / 2 - 1, width, 2);
  for (const bank of memory) context.fillRect(x(bank.start), 0, x(bank.end) - x(bank.start), height);
  for (let column = 0; column < width; column++) {
    const total = used.reduce((all, { share }) => all + share[column], 0);
    let top = 0;
    for (const { colour, share } of total > 0 ? used : []) {
      context.fillStyle = colour;
      context.fillRect(column, top, 1, (share[column] / total) * height);
      top += (share[column] / total) * height;
    }
  }
  // A hairline parts the pieces that are wide enough to be told apart.
  context.fillStyle = getComputedStyle(byId("space")).backgroundColor;
  pieces.forEach((piece, index) => {
    const isWide = x(piece.end) - x(piece.start) > 5 && piece.kind !== "free";
    const isShared = memory.length > 1 && isNumbered(piece.bank);
    if (isWide && !isShared && pieces[index - 1]?.end === piece.start) context.fillRect(Math.floor(x(piece.start)), 0, 1, height);
  });
}

/** Draws a map's `pieces` over its `memory`. The cursor goes along its `stops`, and `tell` says what is at one. */
function strip(map) {
  const { start, end, stops, tell } = map;
  const [canvas, cursor] = [element("canvas"), element("b", { hidden: true })];
  const made = element("div", { className: "strip", tabIndex: 0, role: "slider", ariaLabel: map.name }, canvas, cursor);
  const percent = (size) => `${(size / (end - start)) * 100}%`;
  let at = 0;
  const point = (index) => {
    at = Math.max(0, Math.min(stops.length - 1, index));
    const stop = stops[at];
    Object.assign(cursor.style, { left: percent(stop.start - start), width: percent(stop.end - stop.start) });
    cursor.hidden = false;
    byId("readout").value = made.ariaValueText = tell(stop).text;
    Object.assign(made, { ariaValueMax: stops.length - 1, ariaValueNow: at });
  };
  const leave = () => {
    cursor.hidden = true;
    byId("readout").value = "";
  };
  const follow = () => {
    const { row } = tell(stops[at]);
    if (Number.isInteger(row)) jumpTo(row);
  };
  const pointAt = ({ offsetX }) => {
    point(lastAtMost(stops, start + (offsetX / made.clientWidth) * (end - start), (it) => it.start));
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

/** Makes the elements of the first items, and a button for more, since there may be thousands. */
function paged(parent, items, first, make) {
  const more = element("button", { type: "button" });
  let shown = 0;
  const show = (number) => {
    parent.append(...items.slice(shown, (shown += number)).map(make));
    more.textContent = `${count(items.length - shown)} more`;
    more.hidden = shown >= items.length;
  };
  more.addEventListener("click", () => (show(256), redraw()));
  show(first);
  return [parent, more];
}

/** Fills a panel with its items, the largest first. One without items stays hidden. */
function ranking(id, kind, items) {
  items.sort((a, b) => b.size - a.size);
  byId(id).hidden = !items.length;
  byId(id).append(...paged(element("table"), items, 6, ({ name, at, bank, size, row, note }) => {
    const bar = element("div", { className: kind });
    bar.style.width = `${(size / items[0].size) * 100}%`;
    const place = at === null ? "" : address(at, bank);
    const cells = [Number.isInteger(row) ? linkTo(row, name) : name, place, bar, count(size)];
    const title = phrase(" · ", name, bankName(bank), note);
    return element("tr", { title }, ...cells.map((cell) => element("td", {}, cell)));
  }));
}

const sum = (banks, key) => banks.reduce((all, bank) => all + bank[key], 0);

function showHeading() {
  const stored = banks.filter((bank) => bank.kind !== "ram");
  document.title = `${image.title} – ROM map`;
  byId("title").textContent = image.title;
  const facts = {
    CPU: image.cpu.toUpperCase(),
    Image: image.end > image.load ? addresses({ start: image.load, end: image.end }) : "empty",
    Used: amount(sum(stored, "used")),
    Free: amount(sum(stored, "free")),
    Entry: address(image.entry),
  };
  for (const [name, value] of Object.entries(facts)) {
    byId("facts").append(element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  }
}

function showAddressSpace() {
  byId("legend").append(...KINDS.map((kind) => element("li", {}, element("i", { className: kind }), kind)));
  const ticks = Array.from({ length: 8 }, (_, index) => address(Math.floor((image.limit / 8) * index)));
  const axis = element("div", { className: "ticks", ariaHidden: true }, ...ticks.map((it) => element("span", {}, it)));
  const map = { name: "Address space", start: 0, end: image.limit, pieces: mapped, memory: banks.filter(isMapped) };
  byId("space").append(strip({ ...map, stops: slicesOfSpace(), tell: describeSlice }), axis);
}

function caption(name, banks) {
  const figures = `${count(sum(banks, "used"))} used, ${count(sum(banks, "free"))} free`;
  return element("div", { className: "caption" }, element("span", { title: name }, name), element("span", {}, figures));
}

/** The banks of one region, or of an image without regions, all to one scale. */
function regionElement(banks) {
  const [{ region, kind }] = banks;
  const title = phrase(" ", region ?? "Image", { ram: "(RAM)", unmapped: "(unmapped)" }[kind]);
  const largest = banks.reduce((size, bank) => Math.max(size, bank.end - bank.start), 0);
  const list = paged(element("div"), banks, 4, (bank) => {
    const { start, end, pieces } = bank;
    const tell = (piece) => ({ text: describe(piece), row: piece.row });
    const drawn = strip({ name: bankName(bank) || title, start, end, pieces, memory: [bank], stops: pieces, tell });
    drawn.style.width = `${((end - start) / largest) * 100}%`;
    const name = `Bank ${bank.number} ${addresses({ start, end })}`;
    return element("div", {}, isNumbered(bank) ? caption(name, [bank]) : "", drawn);
  });
  const heading = caption(phrase(" ", title, !isNumbered(banks[0]) && addresses(banks[0])), banks);
  return element("div", { className: "region" }, heading, ...list);
}

function showRegions() {
  const regions = Map.groupBy(banks.filter((bank) => bank.end > bank.start), (bank) => bank.region);
  byId("banks").append(...paged(element("div"), [...regions.values()], 8, regionElement));
}

function showRankings() {
  const labels = (kind) => scopes.filter((it) => it.kind === kind && it.size).map((it) => ({ ...it, at: it.value }));
  const gaps = banks.flatMap((bank) => bank.gaps).map(({ start, end, bank, row, after }) => (
    { name: after ? `after ${after}` : bankName(bank) || "gap", at: start, bank, size: end - start, row }
  ));
  const note = (it) => (it.isDropped ? it.region : it.runRegion && `runs in ${it.runRegion} at ${address(it.run)}`);
  const noted = sections.map((it) => ({ ...it, note: note(it) }));
  ranking("sections", "section", noted.filter((it) => !it.isDropped));
  ranking("dropped", "free", noted.filter((it) => it.isDropped));
  ranking("gaps", "free", gaps);
  ranking("routines", "code", labels("code"));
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
showAddressSpace();
showRegions();
showRankings();
followHash();
new ResizeObserver(redraw).observe(document.body);
