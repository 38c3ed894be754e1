// The listing: the rows in view, and the chosen row.

const ROW_HEIGHT = 20;
/** Browsers cut off taller elements, so a longer listing scrolls by less than a row's height. */
const TALLEST = 8e6;
/** The most characters that a row shows. */
const LONGEST = 2000;
const TOKEN = /(;.*)|("(?:\\.|[^"\\])*"|(?<![\w'])'[^']*')|([$%]?\d\w*|\$[\da-f]+\b)|[.@$]?[\p{L}_?][\p{L}\d_?.]*/giu;

const [listing, search] = [byId("listing"), byId("search")];
const query = () => search.value.trim().toLowerCase();
let chosen = 0;

const rowsInView = () => Math.max(1, Math.floor(listing.clientHeight / ROW_HEIGHT));
const lastTop = () => Math.max(0, rows.length - rowsInView());
const scrollPerRow = () => (listing.scrollHeight - listing.clientHeight) / lastTop() || ROW_HEIGHT;
const topRow = () => Math.round(listing.scrollTop / scrollPerRow());
const linkTo = (row, ...children) => element("a", { href: `#row-${row}` }, ...children);

/** The start of a row's text, or of a very long one the part around the search text. */
function shownText({ text }) {
  const at = text.length > LONGEST ? text.toLowerCase().indexOf(query()) : 0;
  const start = at + query().length > LONGEST ? Math.max(0, at - LONGEST / 10) : 0;
  return (start ? "…" : "") + text.slice(start, start + LONGEST) + (start + LONGEST < text.length ? "…" : "");
}

function symbolLink(symbol, word, row) {
  const value = symbol.value < 0 ? "" : ` (${address(symbol.value, symbol.bank)})`;
  const title = phrase(" in ", `${symbol.name} = ${symbol.value}${value}`, bankName(symbol.bank));
  return Object.assign(linkTo(symbol.row, word), { title, tabIndex: row.index === chosen ? 0 : -1 });
}

function sourceOf(row) {
  const [source, text] = [element("span"), shownText(row)];
  if (row.kind === "file") return element("span", {}, text);
  // The operation is the first word of a statement after its label. It is no symbol, whatever its name.
  let [done, isBeforeOperation, hasLabel] = [0, true, false];
  for (const { 0: word, 1: comment, 2: string, 3: number, index } of text.matchAll(TOKEN)) {
    const between = text.slice(done, index);
    if (/[:\\]\s*$/.test(between) && !text.slice(0, index).includes(" ? ")) isBeforeOperation = true;
    else if (/[^\s:]/.test(between)) isBeforeOperation = false;
    done = index + word.length;
    const className = comment ? "comment" : string ? "string" : number ? "number" : "";
    const symbol = className ? undefined : symbolNamed(word, row.index);
    let token = className ? element("span", { className }, word) : word;
    if (symbol?.row === row.index && !hasLabel) {
      [token, hasLabel] = [element("span", { className: "definition" }, word), true];
    } else if (isBeforeOperation) isBeforeOperation = false;
    else if (Number.isInteger(symbol?.row)) token = symbolLink(symbol, word, row);
    source.append(between, token);
  }
  source.append(text.slice(done));
  return source;
}

function rowElement(row) {
  const place = bankPrefix(row.bank) + (row.size ? hex(row.run) : " ".repeat(addressDigits));
  const cells = [row.number, row.size || row.text ? place : "", row.units, row.cycles, row.expanded ? "+" : ""];
  const className = phrase(" ", "row", row.kind, row.section?.isDropped && "dropped");
  const made = element("div", { className, id: `shown-${row.index}`, role: "option" });
  made.append(...cells.map((text) => element("span", {}, text ?? "")), sourceOf(row));
  made.ariaSelected = row.index === chosen;
  made.addEventListener("click", (event) => {
    if (!event.target.closest("a") && getSelection().isCollapsed) choose(row.index);
  });
  return made;
}

/** Where a row's element has the search text, which may run over several tokens. */
function rangesIn({ lastChild: source }) {
  const [sought, text, ranges] = [query(), source.textContent.toLowerCase(), []];
  const nodes = [...source.childNodes].map((node) => node.firstChild ?? node);
  const point = (offset) => {
    for (const node of nodes) {
      if (offset <= node.length) return [node, offset];
      offset -= node.length;
    }
    return [nodes.at(-1), nodes.at(-1).length];
  };
  for (let at = text.indexOf(sought); sought && at >= 0; at = text.indexOf(sought, at + sought.length)) {
    const range = new Range();
    range.setStart(...point(at));
    range.setEnd(...point(at + sought.length));
    ranges.push(range);
  }
  return ranges;
}

function showRows() {
  const top = topRow();
  if (byId("rows").contains(document.activeElement)) listing.focus({ preventScroll: true });
  byId("rows").replaceChildren(...rows.slice(top, top + rowsInView()).map(rowElement));
  const isInView = chosen >= top && chosen < top + rowsInView();
  byId("file").textContent = fileAt(isInView ? chosen : top) ?? "Listing";
  CSS.highlights?.set("match", new Highlight(...[...byId("rows").children].flatMap(rangesIn)));
}

function placeOf({ section, bank }) {
  const notes = [section?.runRegion && `runs in ${section.runRegion}`, section?.isDropped && "dropped"];
  return phrase(" · ", bankName(bank), section && `section ${section.name}`, ...notes);
}

/** Chooses a row, and says where it lies, or else the gap that it stands for. */
function choose(row, gap) {
  chosen = Math.max(0, Math.min(rows.length - 1, row));
  byId("place").value = gap ? phrase(" · ", bankName(gap.bank), describe(gap)) : placeOf(rows[chosen] ?? {});
  const [top, inView] = [topRow(), rowsInView()];
  const nearest = Math.max(chosen - inView + 1, Math.min(top, chosen));
  const newTop = Math.abs(nearest - top) > 1 ? chosen - Math.floor(inView / 3) : nearest;
  listing.scrollTop = newTop * scrollPerRow();
  listing.setAttribute("aria-activedescendant", `shown-${chosen}`);
  showRows();
}

/** Brings the listing on the screen, and in it the search text of the chosen row, or else that row's start. */
function reveal() {
  listing.parentElement.scrollIntoView({ block: "nearest" });
  listing.scrollLeft = 0;
  const shown = byId(`shown-${chosen}`);
  const box = shown && rangesIn(shown)[0]?.getBoundingClientRect();
  const { left } = listing.getBoundingClientRect();
  if (box?.right > left + listing.clientWidth) {
    listing.scrollLeft = box.left - left - Math.max(0, (listing.clientWidth - box.width) / 2);
  }
}

/** Goes to a row so that the browser's Back returns to this one. */
function jumpTo(row) {
  history.replaceState(null, "", `#row-${chosen}`);
  history.pushState(null, "", `#row-${row}`);
  choose(row);
  listing.focus();
  reveal();
}

function followHash() {
  choose(Number(location.hash.match(/^#row-(\d+)$/)?.[1] ?? 0));
}

listing.addEventListener("scroll", showRows);
listing.addEventListener("keydown", (event) => {
  const page = rowsInView();
  const steps = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity };
  if (event.key in steps) choose(chosen + steps[event.key]);
  else if (event.key === "Enter" && event.target === listing) byId(`shown-${chosen}`)?.querySelector("a")?.click();
  else return;
  event.preventDefault();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") listing.focus();
  else if (event.key === "/" && event.target !== search) {
    search.focus();
    search.select();
  } else return;
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  const row = event.target.closest("a")?.hash.match(/^#row-(\d+)$/)?.[1];
  if (row === undefined || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  jumpTo(Number(row));
});

const widestPrefix = banks.reduce((widest, bank) => Math.max(widest, bankPrefix(bank).length), 0);
listing.style.setProperty("--address-width", `${widestPrefix + addressDigits}ch`);
const widestUnits = rows.reduce((widest, row) => Math.max(widest, row.units?.length ?? 0), 0);
listing.style.setProperty("--units-width", `${widestUnits}ch`);
byId("extent").style.height = `${Math.min(rows.length * ROW_HEIGHT, TALLEST)}px`;
addEventListener("hashchange", followHash);

