// Sort the table by a column. Rows with no value there stay at the bottom.

const body = document.querySelector("tbody");
const headings = [...document.querySelectorAll("thead th")];
const alphabet = new Intl.Collator(undefined, { numeric: true });

function sortBy(heading) {
  const isText = heading.classList.contains("text");
  const current = heading.getAttribute("aria-sort");
  const ascending = current ? current === "descending" : isText;
  const compare = isText ? alphabet.compare : (a, b) => a - b;
  const rows = [...body.rows].map((row) => [row.cells[heading.cellIndex]?.dataset.value, row]);
  rows.sort(([a], [b]) => (a && b ? (ascending ? compare(a, b) : compare(b, a)) : !a - !b));
  body.replaceChildren();
  for (const [, row] of rows) body.append(row);
  for (const other of headings) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

for (const heading of headings) heading.addEventListener("click", () => sortBy(heading));
