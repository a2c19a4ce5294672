// What a key acts on. It is null, or one of these, each with the `host` element that shows it:
//   { type: "group", group }   { type: "beat", sample }   { type: "point", sample }
//   { type: "range", ends, active }, the calipers   { type: "span", span, ends, active }, whose ends may have been moved

let selection = null;

const selectedRange = () => ({ start: Math.min(...selection.ends), stop: Math.max(...selection.ends) });
const selectedCard = () => selection?.host.closest(".group");
const isResized = () =>
  selection?.type === "span" && !sameSpan(selection.span, { kind: selection.span.kind, ...selectedRange() });

function select(next) {
  const before = selection?.host;
  selectedCard()?.classList.remove("within", "selected");
  selection = next && { host: viewer.host, ...next };
  selectedCard()?.classList.add(selection.type === "group" ? "selected" : "within");
  drawMarksIn(...new Set([before, selection?.host]));
  rrPlot.placeMarkers();
  showBar();
}

const selectGroup = (group) => select(cards[group] ? { type: "group", group, host: cards[group] } : null);
const selectBeat = (sample, host = viewer.host) => select({ type: "beat", sample, host });
const selectRange = (...ends) => select({ type: "range", ends, active: 1 });
const selectSpan = (span) => select(span ? { type: "span", span, ends: [span.start, span.stop], active: 0 } : null);

/** Whether most of an element, or of the window, is in sight above the bar. */
function isInSight(node) {
  const { top, bottom, left, right } = node.getBoundingClientRect();
  const floor = innerHeight - byId("bar").offsetHeight;
  return Math.min(bottom, floor) - Math.max(top, 0) > 0.6 * Math.min(bottom - top, floor) && right > 0 && left < innerWidth;
}

function selectionMarksOnPage() {
  if (selection.type === "group") return [selection.host];
  const marks = [...selection.host.querySelectorAll(".beat.selected, .span.selected, .cursor, .calipers")];
  return selection.type === "range" ? [...marks, byId("range")] : marks;
}

function reveal() {
  if (!selection) return;
  if (selection.host === viewer.host) {
    if (!selection.host.querySelector(".selected, .cursor, .calipers"))
      viewer.show(selection.sample ?? selection.ends[selection.active]);
    viewer.scrollIntoView();
  } else (selectedCard() ?? selection.host).scrollIntoView({ block: "nearest" });
  const marks = selectionMarksOnPage();
  if (!marks.some(isInSight)) marks[0]?.scrollIntoView({ block: "nearest", inline: "center" });
}

/** Nothing out of sight is changed. It is brought into view instead. */
function mayChange() {
  if (selectionMarksOnPage().some(isInSight)) return true;
  reveal();
  say("Nothing was changed, because the selection was out of sight. Here it is.");
  return false;
}

/** After decisions have changed, the selected beat or span may be gone. */
function reviseSelection() {
  if (selection?.type === "beat" && beats.samples[beatAt(selection.sample)] !== selection.sample) select(null);
  if (selection?.type !== "span") return;
  const span = [...shown.spans, ...shown.removed].find((other) => sameSpan(other, selection.span));
  select(span ? { ...selection, span } : null);
}
