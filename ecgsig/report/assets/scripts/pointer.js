// Clicks and drags on the strips, plots and cards. A click on anything that cannot be selected clears the selection.

const DRAG_PIXELS = 5;
let endedDrag = false;

const isAdding = () => byId("add-beats").getAttribute("aria-pressed") === "true";

function setAdding(on) {
  byId("add-beats").setAttribute("aria-pressed", on);
  viewer.host.classList.toggle("adding", on);
}

/** A drag moves the end that it starts on, or opens the calipers. `locate` gives the position under a pointer. */
function watchDrags(host, locate, dropped) {
  host.addEventListener("pointerdown", (down) => {
    if (down.button) return;
    const [grabbed, origin] = [down.target.closest("[data-end]")?.dataset.end, locate(down)];
    const listening = new AbortController();
    const listen = (type, action) => addEventListener(type, action, { signal: listening.signal });
    let isDragging = false;
    listen("pointermove", (move) => {
      isDragging ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > DRAG_PIXELS;
      if (!isDragging) return;
      say("");
      if (grabbed === undefined) selectRange(origin, locate(move));
      else if (selection?.ends) moveEnd(Number(grabbed), locate(move));
    });
    listen("pointercancel", () => listening.abort());
    listen("pointerup", () => {
      listening.abort();
      if (!isDragging) return;
      endedDrag = true; // The click that follows is part of the drag.
      dropped();
    });
  });
}

function onViewerClick(event) {
  const { sample, span, end } = event.target.closest("[data-sample], [data-span], [data-end]")?.dataset ?? {};
  const at = Math.min(viewer.locate(event), data.length - 1);
  if (event.shiftKey && selection?.host === viewer.host && !selection.span)
    selectRange(selection.sample ?? selection.ends[0], at);
  else if (isAdding()) addBeat(at);
  else if (end) takeEnd(Number(end));
  else if (sample) selectBeat(Number(sample));
  else if (span) selectSpan(JSON.parse(span));
  else select({ type: "point", sample: at });
}

function onPlotClick(event) {
  const wanted = rrPlot.beatNear(event) ?? rrPlot.sampleAt(event.clientX);
  const sample = viewer.reachable(wanted);
  select(null);
  viewer.show(sample);
  if (beatAt(sample) >= 0) selectBeat(beats.samples[beatAt(sample)]);
}

function onClick(event) {
  const { target } = event;
  if (endedDrag || target.closest("button, a, input, select, summary, label") || !target.isConnected) return;
  say("");
  const mark = target.closest(".beat");
  if (viewer.host.contains(target)) onViewerClick(event);
  else if (target === rrPlot.canvas) onPlotClick(event);
  else if (target.closest("#trend-plot")) goTo(viewer.reachable(trendSampleAt(event.clientX)));
  else if (mark) selectBeat(Number(mark.dataset.sample), mark.closest("figure"));
  else if (target.closest(".about")) selectGroup(cards.indexOf(target.closest(".group")));
  else select(null);
}

addEventListener("pointerdown", () => (endedDrag = false));
// The calipers give the voltage of the lead on which they were opened.
viewer.host.addEventListener("pointerdown", (down) => down.target.closest("[data-end]") || (viewer.measured = viewer.leadAt(down)));
addEventListener("click", (event) => event.target.closest("#bar, dialog") || onClick(event));
watchDrags(
  viewer.host,
  (event) => viewer.locate(event),
  () => isResized() && markSpan(),
);
watchDrags(
  rrPlot.canvas,
  (event) => rrPlot.sampleAt(event.clientX),
  () => selection?.ends && viewer.show(selectedRange().start),
);
