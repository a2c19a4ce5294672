// The keyboard. help.html lists these keys.

function escape() {
  setAdding(false);
  byId("leads").open = false;
  if (isResized()) selectSpan(selection.span);
  else select(null);
}

function inViewer(move) {
  move();
  viewer.scrollIntoView();
}

/** Keys that decide. Holding one down decides once. */
function decidingKeys(event) {
  return {
    ...Object.fromEntries(LABELS.map((label, code) => [label, () => decide(code)])),
    ...Object.fromEntries(data.kinds.map(({ kind }, i) => [i + 1, () => markSpan(kind)])),
    Enter: selection && !event.target.closest("button, a, summary") && confirmSelection,
    A: selection?.type === "point" ? confirmSelection : placeCursor,
    W: withdraw,
    Delete: removeSpan,
    Backspace: removeSpan,
    U: () => retrace("undo"),
    R: () => retrace("redo"),
  };
}

function movingKeys(event) {
  const sideways = (step) => () => moveSideways(step, event.shiftKey ? 10 : 1);
  const vertical = (step) => (selectedCard() ? () => moveGroup(step) : selection?.ends && (() => takeEnd(step > 0 ? 1 : 0)));
  return {
    J: () => moveGroup(1),
    K: () => moveGroup(-1),
    ArrowDown: vertical(1),
    ArrowUp: vertical(-1),
    ArrowRight: sideways(1),
    ArrowLeft: sideways(-1),
    L: () => inViewer(() => viewer.page(1)),
    H: () => inViewer(() => viewer.page(-1)),
    "+": () => inViewer(() => viewer.zoomBy(-1)),
    "=": () => inViewer(() => viewer.zoomBy(-1)),
    "-": () => inViewer(() => viewer.zoomBy(1)),
    ".": () => eventList.step(1),
    ",": () => eventList.step(-1),
    C: openCalipers,
    O: () => openInViewer(),
    G: () => byId("go-to").focus(),
    T: selection?.ends && (() => byId("from").focus()),
    "?": () => byId("help").showModal(),
    Escape: escape,
  };
}

function onKey(event) {
  if (event.altKey || byId("help").open) return;
  const key = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const isTyping = event.target.matches("input:not([type=checkbox]), select");
  if (isTyping && key === "Escape") return viewer.host.focus({ preventScroll: true });
  const control = {
    S: save,
    Z: !isTyping && (() => retrace(event.shiftKey ? "redo" : "undo")),
    Y: !isTyping && (() => retrace("redo")),
  };
  const isPlain = !event.ctrlKey && !event.metaKey;
  const deciding = (isPlain ? (isTyping ? {} : decidingKeys(event)) : control)[key];
  const action = deciding || (isPlain && !isTyping && movingKeys(event)[key]);
  if (!action) return;
  event.preventDefault();
  if (deciding && event.repeat) return;
  if (!deciding) say("");
  const focused = document.activeElement;
  action();
  // Enter must confirm the selection, and not press the button that Tab reached earlier.
  if (document.activeElement === focused && selection && !isTyping)
    (selectedCard() ?? viewer.host).focus({ preventScroll: true });
}

addEventListener("keydown", onKey);
// Tab selects the group that it reaches. A click that gives a card the focus does not.
addEventListener(
  "keyup",
  ({ key, target }) => key === "Tab" && cards.includes(target) && selectGroup(cards.indexOf(target)),
);
