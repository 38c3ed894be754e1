// Runs after the page's own script, and uses the page as a person with a keyboard would.
{
  const faults = [];
  const one = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const text = (selector) => one(selector).textContent;
  const expect = (what, holds) => holds || faults.push(`not so: ${what}`);
  const same = (found, ...wanted) => {
    const [left, right] = [[found].flat(), wanted].map((it) => it.join("\n"));
    if (left !== right) faults.push(`found:\n${left}\nwanted:\n${right}`);
  };
  const cells = (selector) => all(selector).map((it) => (
    [...it.children].map((cell) => cell.textContent.trim()).filter(Boolean).join(" | ")
  ));
  const press = (key) => {
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  };
  const type = (query) => {
    press("/");
    document.activeElement.value = query;
    document.activeElement.dispatchEvent(new Event("input"));
  };
  const CHOSEN = ".row[aria-selected=true]";
  const chosenRow = () => text(CHOSEN);
  /** The count of matches, where the first lies, and its address and source. */
  const find = (query) => {
    if (query) type(query);
    else press("Enter");
    const row = `${text(`${CHOSEN} > :nth-child(2)`)} ${text(`${CHOSEN} > :last-child`)}`;
    return [text("#matches"), text("#place"), row.trim().replace(/\s+/g, " ")];
  };
  /** What the readout says at each stop of a map. */
  const walk = (strip) => {
    strip.focus();
    press("Home");
    return Array.from({ length: Number(strip.ariaValueMax) + 1 }, () => [text("#readout"), press("ArrowRight")][0]);
  };
  try {
    /* checks */
  } catch (error) {
    faults.push(error.stack);
  }
  document.body.dataset.verdict = faults.join("\n\n") || "passed";
}
