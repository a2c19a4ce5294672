// Draw the page, and keep it right when it is scrolled, resized, printed or changed in another tab.

const PRINTED_PLOT = [720, 130, 3]; // Width, height and pixels a point.

function catchUp() {
  review.restore();
  showDecisions();
}

review.restore();
drawFigures();
const [gravest] = data.rules.lethal.flatMap((kind) => ofKind(shown.spans, kind).sort(longestFirst));
viewer.show(gravest ? gravest.start + 3 * SECOND : (data.stops?.[0] ?? 0));
showDecisions();
eventList.restart("");
drawPlots({ all: true });
if (!byId("stale").hidden) say("This browser has kept your decisions that are not yet applied.");

addEventListener("scroll", () => drawPlots());
addEventListener("resize", () => matchMedia("print").matches || rrPlot.draw());
addEventListener("beforeprint", () => {
  drawFiguresIn("#signing figure:not(:has(svg))");
  drawMarksIn(byId("signing"));
  drawPlots({ all: true });
  rrPlot.draw(...PRINTED_PLOT);
  eventList.listForPrint();
});
addEventListener("afterprint", () => {
  eventList.turnTo(eventList.page);
  stalePlots.add(byId("timeline"));
  requestAnimationFrame(() => drawPlots({ all: true }));
});
addEventListener("beforeunload", (event) => journal.unsaved && !journal.stored && event.preventDefault());
addEventListener("storage", ({ key }) => key === STORAGE_KEY && catchUp());
addEventListener("pageshow", ({ persisted }) => persisted && catchUp());
byId("bar").hidden = false;
document.body.dataset.ready = "true";
