// The bar at the foot of the page: what is selected, what can be done with it, and what is still to save or apply.

function say(text) {
  byId("message").textContent = text;
}

const lengthInWords = ({ start, stop }) =>
  stop - start < 10 * data.fs ? `${milliseconds(stop - start)} ms` : duration(stop - start);

function selectionName() {
  const { type, group, sample, span } = selection;
  if (type === "group") return `Group ${group + 1} (${counted(groupMembers[group].length, "beat")})`;
  if (type === "span") return `${capitalised(spanName(span))} at ${clock(span.start)}`;
  return type === "range"
    ? "Calipers"
    : `${type === "beat" ? "The beat" : "The cursor"} at ${clock(sample, type === "beat" ? 1 : 2)}`;
}

function beatDetail(beat) {
  const source = beats.sources[beat];
  const interval = (rr) => (rr > 0 ? `${milliseconds(rr)} ms` : "unknown");
  const after = beats.samples[neighbourOf(beat, 1)] - beats.samples[beat];
  const isKnown = beats.rr[neighbourOf(beat, 1)] > 0;
  const origin = source < 0 ? "added" : `model: ${LABELS[found.automatic[source]]}, ${found.confidence[source]}%`;
  return `RR ${interval(beats.rr[beat])} before, ${interval(isKnown && after)} after · ${origin}`;
}

function calipersDetail(range) {
  const [lead, length] = [viewer.leads.includes(viewer.measured) ? viewer.measured : viewer.leads[0], range.stop - range.start];
  const [from, to] = [range.start, range.stop].map(
    (sample) => readLead(lead, Math.min(sample, data.length - 1), 0).points[0],
  );
  const parts = [lengthInWords(range)];
  if (length >= 0.15 * SECOND && length < 10 * SECOND) parts.push(`${Math.round((60 * data.fs) / length)} bpm`);
  if (lead.millivolts !== null && length < 10 * SECOND && !Number.isNaN(to - from))
    parts.push(`${(to - from).toFixed(2)} mV in ${lead.name}`);
  return parts.join(" · ");
}

function selectionDetail() {
  if (selection.type === "beat") return beatDetail(beatAt(selection.sample));
  if (selection.type === "range") return calipersDetail(selectedRange());
  if (selection.type !== "span") return "";
  return lengthInWords(selectedRange()) + (isResized() ? " · Enter keeps the new edges" : "");
}

function showBar() {
  const done = cards.filter(isDone).length;
  const idle = !cards.length
    ? "Click a beat"
    : done < cards.length
      ? "Click a beat, or review the groups"
      : "Every group is reviewed";
  byId("selection").textContent = selection ? selectionName() : idle;
  byId("detail").textContent = selection ? selectionDetail() : "";
  const state =
    selection?.span?.verdict === "removed" ? "removed" : (selection?.type ?? (done < cards.length ? "none" : ""));
  for (const control of byId("bar").querySelectorAll("[data-for]"))
    control.hidden = !control.dataset.for.split(" ").includes(state);
  if (selection?.ends)
    [byId("from").value, byId("to").value] = Object.values(selectedRange()).map((sample) => clock(sample, 2));

  const isDue = review.unapplied.beats + review.unapplied.spans > 0;
  const due = journal.unsaved ? "not saved" : isDue ? "saved, not yet applied" : "";
  byId("progress").textContent = [cards.length ? `${done} of ${counted(cards.length, "group")}` : "", due]
    .filter(Boolean)
    .join(" · ");
  const { done: undoable, undone } = journal.stacks;
  [byId("undo").disabled, byId("redo").disabled] = [!undoable.length, !undone.length];
  byId("save").classList.toggle("primary", journal.unsaved);
  byId("no-storage").hidden = journal.stored;
}
