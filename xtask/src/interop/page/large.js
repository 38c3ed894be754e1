expect("the title is text", document.title.startsWith("<i>rom") && text("h1") === "<i>rom");
press("Escape");
press("ArrowDown");
expect("a comment is text", chosenRow().includes("<img src=x> \" ' <!--") && !one("img"));
expect("nothing is fetched", performance.getEntriesByType("resource").length === 0);
expect("only the rows in view exist", document.querySelectorAll(".row").length < 100);
expect("the largest routine comes first", /^BIG.*500$/.test(text("#routines tr")));
expect("the gap is listed", /^after BIG\$6B70.*21,648$/.test(text("#gaps tr")));

press("ArrowDown");
press("Enter");
expect("a symbol leads to its definition", chosenRow().endsWith("r2999:"));
type("inner");
expect("a file name is text", text("#file") === "<b>'.inc");
type("ret");
press("Enter");
expect("the search counts and steps", text("#matches") === "2 of 3,000");
type("$c001");
expect("an address is found", chosenRow().endsWith("table: db 1,2,3"));

one("#space .strip").focus();
press("Home");
press("ArrowRight");
expect("the map tells what is where", text("#readout") === "INNER · $0003–$0003 · code · 1 byte");
press("Enter");
expect("the map leads to the listing", chosenRow().endsWith("inner: nop"));

const light = getComputedStyle(document.body).backgroundColor;
one("#theme").click();
expect("there are two themes", getComputedStyle(document.body).backgroundColor !== light);
const canvas = one("#space canvas");
const isKind = (address, kind) => {
  const x = (address / 0x10000) * canvas.width;
  const [red, green, blue] = canvas.getContext("2d").getImageData(x, 5, 1, 1).data;
  return `rgb(${red}, ${green}, ${blue})` === getComputedStyle(one(`#legend .${kind}`)).color;
};
expect("the map is to scale", isKind(0x6800, "code") && isKind(0x6d00, "free") && isKind(0xf000, "free"));
