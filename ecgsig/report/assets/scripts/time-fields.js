// The fields in which a time is typed.

const endFields = [byId("from"), byId("to")];
const refuseTime = () => say(`Type a time from ${clock(0)} to ${clock(data.length)}${BY_CLOCK ? "" : ", counted from the start"}.`);

/** Give the selection the ends that were typed. One whose text was left alone keeps its exact place. */
function takeTypedEnds() {
  const before = Object.values(selectedRange());
  const ends = endFields.map(({ value }, end) => (value === clock(before[end], 2) ? before[end] : parseClock(value)));
  if (!(ends[0] <= ends[1])) {
    select(null); // Or the next key would mark another time than the one that was meant.
    return ends.some(Number.isNaN) ? refuseTime() : say("Nothing was changed: the end must come after the start.");
  }
  if (ends.every((sample, end) => sample === before[end])) return;
  select({ ...selection, ends });
  takeEnd(ends[0] === before[0] ? 1 : 0);
}

for (const field of [byId("go-to"), ...endFields]) {
  field.addEventListener("focus", () => field.select());
  field.addEventListener("keydown", (event) => {
    if (event.key === "Escape") showBar(); // It writes the present ends again.
    if (event.key !== "Enter") return;
    event.stopPropagation();
    const sample = parseClock(field.value);
    if (Number.isNaN(sample)) return refuseTime();
    say("");
    viewer.host.focus({ preventScroll: true });
    if (!endFields.includes(field)) goTo(sample);
    else if (isResized()) markSpan();
  });
}

// However the fields are left, the selection is what they show.
for (const field of endFields) {
  field.addEventListener("blur", ({ relatedTarget }) => {
    if (selection?.ends && !endFields.includes(relatedTarget) && document.activeElement !== field) takeTypedEnds();
  });
}
