// The listing: the rows in view, the chosen row, and the search.

const ROW_HEIGHT = 20;
/** Browsers cut off taller elements, so a longer listing scrolls by less than a row's height. */
const TALLEST = 8e6;
const TOKEN = /(;.*)|("(?:\\.|[^"\\])*"|(?<![\w'])'[^']*')|([$%]?\d\w*|\$[\da-f]+\b)|[.@$]?[\p{L}_?][\p{L}\d_?.]*/giu;

const [listing, search] = [byId("listing"), byId("search")];
let [chosen, matches] = [0, []];

const rowsInView = () => Math.max(1, Math.floor(listing.clientHeight / ROW_HEIGHT));
const lastTop = () => Math.max(0, rows.length - rowsInView());
const scrollPerRow = () => (listing.scrollHeight - listing.clientHeight) / lastTop() || ROW_HEIGHT;
const topRow = () => Math.round(listing.scrollTop / scrollPerRow());
const linkTo = (row, ...children) => element("a", { href: `#row-${row}` }, ...children);

function sourceOf(row) {
  const source = element("span");
  const text = row.text.slice(0, 2000);
  if (row.kind === "file") return element("span", {}, text);
  let done = 0;
  for (const { 0: word, 1: comment, 2: string, 3: number, index } of text.matchAll(TOKEN)) {
    const className = comment ? "comment" : string ? "string" : number ? "number" : "";
    const symbol = className ? undefined : symbolNamed(word, row.index);
    let token = className ? element("span", { className }, word) : word;
    if (symbol?.row === row.index) token = element("span", { className: "definition" }, word);
    else if (Number.isInteger(symbol?.row)) {
      token = linkTo(symbol.row, word);
      token.title = `${symbol.name} = ${symbol.value}` + (symbol.value < 0 ? "" : ` ($${hex(symbol.value)})`);
      token.tabIndex = row.index === chosen ? 0 : -1;
    }
    source.append(text.slice(done, index), token);
    done = index + word.length;
  }
  source.append(text.slice(done));
  return source;
}

function rowElement(row) {
  const cells = [row.number, row.size ? hex(row.run) : "", row.units, row.cycles, row.expanded ? "+" : ""];
  const made = element("div", { className: `row ${row.kind ?? ""}`, id: `shown-${row.index}`, role: "option" });
  made.append(...cells.map((text) => element("span", {}, text ?? "")), sourceOf(row));
  made.ariaSelected = row.index === chosen;
  made.addEventListener("click", (event) => {
    if (!event.target.closest("a") && getSelection().isCollapsed) choose(row.index);
  });
  return made;
}

/** Marks the search text, which may run over several tokens. */
function markMatches() {
  const [query, ranges] = [search.value.trim().toLowerCase(), []];
  for (const source of query ? document.querySelectorAll(".row > :last-child") : []) {
    const nodes = [...source.childNodes].map((node) => node.firstChild ?? node);
    const point = (offset) => {
      for (const node of nodes) {
        if (offset <= node.length) return [node, offset];
        offset -= node.length;
      }
      return [nodes.at(-1), nodes.at(-1).length];
    };
    const text = source.textContent.toLowerCase();
    for (let at = text.indexOf(query); at >= 0; at = text.indexOf(query, at + query.length)) {
      const range = new Range();
      range.setStart(...point(at));
      range.setEnd(...point(at + query.length));
      ranges.push(range);
    }
  }
  CSS.highlights?.set("match", new Highlight(...ranges));
}

function showRows() {
  const top = topRow();
  if (byId("rows").contains(document.activeElement)) listing.focus({ preventScroll: true });
  byId("rows").replaceChildren(...rows.slice(top, top + rowsInView()).map(rowElement));
  const isInView = chosen >= top && chosen < top + rowsInView();
  byId("file").textContent = fileAt(isInView ? chosen : top) ?? "Listing";
  markMatches();
}

function choose(row) {
  chosen = Math.max(0, Math.min(rows.length - 1, row));
  const [top, inView] = [topRow(), rowsInView()];
  const nearest = Math.max(chosen - inView + 1, Math.min(top, chosen));
  const newTop = Math.abs(nearest - top) > 1 ? chosen - Math.floor(inView / 3) : nearest;
  listing.scrollTop = newTop * scrollPerRow();
  listing.setAttribute("aria-activedescendant", `shown-${chosen}`);
  showRows();
}

/** Goes to a row so that the browser's Back returns to this one. */
function jumpTo(row) {
  history.replaceState(null, "", `#row-${chosen}`);
  history.pushState(null, "", `#row-${row}`);
  choose(row);
  listing.focus();
}

function followHash() {
  choose(Number(location.hash.match(/^#row-(\d+)$/)?.[1] ?? 0));
}

function runSearch() {
  const query = search.value.trim().toLowerCase();
  const address = parseInt(query.match(/^(?:\$|0x)([\da-f]+)$/)?.[1], 16);
  const holds = (row) => row.run <= address && address < row.run + row.size;
  const found = query ? rows.filter((row) => holds(row) || row.text.toLowerCase().includes(query)) : [];
  matches = found.map((row) => row.index);
  const best = found.find(holds)?.index ?? symbolNamed(search.value.trim(), chosen)?.row;
  showMatch(matches.includes(best) ? matches.indexOf(best) : lastAtMost(matches, chosen - 1, Number) + 1);
}

function showMatch(index) {
  const at = (index + matches.length) % matches.length;
  const none = search.value.trim() ? "no match" : "";
  byId("matches").value = matches.length ? `${count(at + 1)} of ${count(matches.length)}` : none;
  choose(matches[at] ?? chosen);
}

search.addEventListener("input", runSearch);
search.addEventListener("keydown", ({ key, shiftKey }) => {
  if (key !== "Enter") return;
  showMatch(shiftKey ? lastAtMost(matches, chosen - 1, Number) : lastAtMost(matches, chosen, Number) + 1);
});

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

listing.style.setProperty("--address-width", `${addressDigits}ch`);
const widestUnits = rows.reduce((widest, row) => Math.max(widest, row.units?.length ?? 0), 0);
listing.style.setProperty("--units-width", `${widestUnits}ch`);
byId("extent").style.height = `${Math.min(rows.length * ROW_HEIGHT, TALLEST)}px`;
addEventListener("hashchange", followHash);

