// Moving the selection. Nothing here changes a decision.

const NUDGE = 1 / 700; // Of a row of the viewer: 20 ms at the usual zoom.

/** Select the beat at a position in the viewer, or just show the place if it has none. */
function showBeat(sample) {
  viewer.follow(sample);
  if (beatAt(sample) < 0) select(null);
  else selectBeat(beats.samples[beatAt(sample)]);
  viewer.scrollIntoView();
}

function goTo(sample) {
  select(null);
  viewer.show(sample);
  select({ type: "point", sample: Math.min(Math.round(sample), data.length - 1) });
  viewer.scrollIntoView();
}

/** From a beat of a group, back goes to that group. From outside the groups, the first that is not reviewed is next. */
function moveGroup(step) {
  if (!cards.length) return moveSideways(step);
  const card = selectedCard();
  const next = selection?.type === "beat" && step < 0 ? 0 : step;
  selectGroup(
    card
      ? clamp(cards.indexOf(card) + next, 0, cards.length - 1)
      : Math.max(
          0,
          cards.findIndex((other) => !isDone(other)),
        ),
  );
  if (!card) (selection.group ? selection.host : byId("groups")).scrollIntoView();
  reveal();
}

/** Within a group, step through its examples; on any other strip, through the neighbouring beats. */
function moveBeat(step) {
  const examples = [...(selectedCard()?.querySelectorAll("[data-example]") ?? [])];
  if (selection.type === "group" || selection.sample === Number(selection.host.dataset.example)) {
    const next = examples[examples.indexOf(selection.host) + step];
    return next && selectBeat(Number(next.dataset.example), next);
  }
  const sample = beats.samples[beatAt(selection.sample) + step];
  if (sample === undefined) return;
  if (selection.host === viewer.host) showBeat(sample);
  else if (selection.host.querySelector(`[data-sample="${sample}"]`)) selectBeat(sample, selection.host);
}

/** The arrows move whatever is selected. With nothing selected, they take the viewer's first or last beat. */
function moveSideways(step, times = 1) {
  const by =
    Math.sign(step) * Math.max(1, Math.round((times * NUDGE * ZOOMS[viewer.zoom].length) / ZOOMS[viewer.zoom].rows));
  if (!selection) {
    const sample =
      beats.samples[step > 0 ? firstFrom(beats.samples, viewer.start) : firstFrom(beats.samples, viewer.stop) - 1];
    if (viewer.holds(sample)) selectBeat(sample);
    else placeCursor();
  } else if (selection.type === "point") {
    const sample = clamp(selection.sample + by, 0, data.length - 1);
    viewer.follow(sample);
    select({ type: "point", sample });
  } else if (selection.ends) {
    moveEnd(selection.active, selection.ends[selection.active] + by);
    viewer.follow(selection.ends[selection.active]);
  } else moveBeat(step);
  reveal();
}

function moveEnd(end, sample) {
  if (selection.span?.verdict === "removed") return;
  select({ ...selection, ends: selection.ends.with(end, clamp(sample, 0, data.length)), active: end });
}

function takeEnd(end) {
  select({ ...selection, active: end });
  viewer.follow(selection.ends[end]);
  reveal();
}

/** Put the cursor where a beat may be missing: after the selected beat, or in the viewer's longest interval. */
function placeCursor() {
  const isBeat = selection?.type === "beat";
  const [start, stop] = isBeat ? [selection.sample, selection.sample + 4 * SECOND] : [viewer.start, viewer.stop];
  const inside = beats.samples.slice(firstFrom(beats.samples, start + 1), firstFrom(beats.samples, stop));
  const edges = [start, ...inside, Math.min(stop, data.length - 1)].slice(0, isBeat ? 2 : undefined);
  const gaps = edges.slice(1).map((edge, i) => edge - edges[i]);
  const longest = gaps.indexOf(Math.max(...gaps));
  const sample = Math.round(edges[longest] + gaps[longest] / 2);
  viewer.follow(sample);
  select({ type: "point", sample });
  reveal();
}

/** Open the calipers on the interval after the selected beat, or on a second from the cursor or the middle of the viewer. */
function openCalipers() {
  const start = Math.round(selection?.sample ?? viewer.centre);
  const next = selection?.type === "beat" ? beats.samples[neighbourOf(beatAt(start), 1)] : undefined;
  viewer.follow(start);
  selectRange(start, next ?? Math.min(Math.round(start + Math.min(SECOND, viewer.length / 4)), data.length));
  reveal();
}

/** Show the selected beat, or the selected group's typical one, in the viewer. */
function openInViewer(
  sample = selection?.sample ?? Number(selection?.host.querySelector("[data-example]")?.dataset.example),
) {
  if (Number.isNaN(sample)) return viewer.scrollIntoView();
  viewer.zoom = Math.min(viewer.zoom, USUAL_ZOOM);
  viewer.show(sample);
  showBeat(sample);
}
