// Keep everything that is shown in step with the decisions.

// A day's plots take a moment to draw, so each waits until it is in sight or is printed.
const PLOTS = new Map([[byId("timeline"), () => rrPlot.draw()]]);
if (data.trend) PLOTS.set(byId("trend-plot"), () => drawTrend(byId("trend-plot")));
if (byId("signing-trend")) PLOTS.set(byId("signing-trend"), () => drawTrend(byId("signing-trend")));
const stalePlots = new Set();

function drawPlots({ all = false } = {}) {
  for (const host of stalePlots) {
    const { top, bottom } = host.getBoundingClientRect();
    if (!all && (bottom <= 0 || top > innerHeight)) continue;
    PLOTS.get(host)();
    stalePlots.delete(host);
  }
}

function showDecisions() {
  const counts = LABELS.map(() => 0);
  for (let beat = 0; beat < beats.count; beat++) counts[beats.labels[beat]]++;
  for (const cell of document.querySelectorAll("[data-count]"))
    cell.textContent = formatted(counts[LABELS.indexOf(cell.dataset.count)]);
  const due = Object.entries(review.unapplied).filter(([, count]) => count);
  for (const note of document.querySelectorAll("#stale, #unapplied")) note.hidden = !due.length;
  byId("due").textContent = due.map(([noun, count]) => counted(count, noun.slice(0, -1))).join(" and ");
  byId("saved").hidden = true;
  reviseSelection();
  drawMarksIn(document);
  cards.forEach(showCard);
  eventList.update();
  showBar();
  for (const host of PLOTS.keys()) stalePlots.add(host);
  drawPlots();
}
