// Adding, resizing and removing spans.

const SHORTEST_SPAN = 0.2 * SECOND; // A shorter drag is a slip of the hand.

/** Record decisions on spans, given as [range, verdict], and say what else they change. Then select the span at `focus`. */
function commitSpans(text, decisions, focus) {
  const [labels, lethal] = [beats.labels, ofKind(shown.spans, ...data.rules.lethal)];
  const more = () => {
    const changed = labels.filter((label, beat) => label !== beats.labels[beat]).length;
    const ousted = focus ? ofKind(lethal, ...rivalsOf(focus.kind)).find((span) => overlap(span, focus)) : null;
    const replacing = ousted ? ` It takes the place of ${spanName(ousted)}.` : "";
    return changed ? `${replacing} ${counted(changed, "beat")} changed with it.` : replacing;
  };
  commit(text, { spans: decisions.flatMap(([range, verdict]) => spanDecisions.decide(range, verdict)) }, { more });
  selectSpan(focus && ofKind(shown.spans, focus.kind).find((span) => overlap(span, focus)));
}

/** Make the calipers a span of this kind, or give it to the selected span. With no `kind`, keep its present ends. */
function markSpan(kind) {
  if (!canActOn(["range", "span"], "Drag across the strip, or press C, to choose the time first.")) return;
  const { span } = selection;
  const marked = { kind: kind ?? span.kind, ...selectedRange() };
  if (marked.stop - marked.start < SHORTEST_SPAN) {
    if (span) selectSpan(span);
    return say("Nothing was changed: that is too short for a span.");
  }
  const dropped = !span ? [] : span.kind === marked.kind ? without([span], [marked]) : [span];
  const text = `${capitalised(KINDS[marked.kind].term)} from ${clock(marked.start, 1)} to ${clock(marked.stop, 1)}`;
  commitSpans(text, [...dropped.map((range) => [range, "removed"]), [marked, "added"]], marked);
}

function removeSpan() {
  if (!canActOn(["span"], "Delete removes a selected span. For a false beat, press X.")) return;
  const { span } = selection;
  commitSpans(`Removed ${KINDS[span.kind].term} at ${clock(span.start)}`, [[span, "removed"]]);
  const first = firstFrom(beats.samples, span.start);
  const isPause = beats.samples[first] - beats.samples[first - 1] <= data.rules.longestPauseS * SECOND;
  const becomes = span.kind === "unreadable" ? "a pause or asystole" : span.kind === "asystole" && isPause ? "" : "unreadable";
  if (!samplesIn(span).length)
    byId("message").append(becomes ? ` No beat is marked there, so it may become ${becomes}.` : " It stays a pause.");
  else if (span.kind === "vt") {
    selectSpan(shown.removed.find((removed) => removed.kind === span.kind && overlap(removed, span)));
    byId("message").append(" A label now goes to all its beats.");
  }
}
