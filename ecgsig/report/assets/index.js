// Sort the table by a column, and keep that order on coming back. Rows with no value there stay at the bottom.

const byId = (id) => document.getElementById(id);
const body = document.querySelector("tbody");
const byUrgency = [...body.rows];
const headings = [...document.querySelectorAll("thead th")];
const alphabet = new Intl.Collator(undefined, { numeric: true });
const STORAGE_KEY = `ecgsig-order:${location.pathname}`;
const isText = (heading) => heading.classList.contains("text");

/** With no `column`, the order in which the page was written. */
function sortBy({ column, ascending }) {
  const heading = headings[column];
  const compare = heading && isText(heading) ? alphabet.compare : (a, b) => a - b;
  const rows = byUrgency.map((row) => [row.cells[column]?.dataset.value, row]);
  rows.sort(([a], [b]) => (a && b ? (ascending ? compare(a, b) : compare(b, a)) : !a - !b));
  body.replaceChildren();
  for (const [, row] of rows) body.append(row);
  for (const other of headings) other.removeAttribute("aria-sort");
  heading?.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  byId("by-urgency").hidden = Boolean(heading);
  byId("by-column").hidden = byId("unsort").hidden = !heading;
  byId("by-column").textContent = heading ? `Sorted by ${heading.textContent}, ${heading.getAttribute("aria-sort")}.` : "";
}

function choose(order) {
  sortBy(order);
  try {
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(order));
  } catch {} // Storage is switched off, so the order lasts for this visit.
}

headings.forEach((heading, column) =>
  heading.addEventListener("click", () => {
    const current = heading.getAttribute("aria-sort");
    choose({ column, ascending: current ? current === "descending" : isText(heading) });
  }),
);
byId("unsort").addEventListener("click", () => choose({}));
try {
  const kept = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
  if (kept) sortBy(kept);
} catch {}
