// What a reviewer can decide. Each action checks the selection, records one step and says what it did.

const SNAP = 0.06 * SECOND; // How far an added beat moves to the peak.
const SHORTEST_SPAN = 0.2 * SECOND;

/** Whether the selection is of one of these types and in sight. If not, the reviewer is told. */
function canActOn(types, hint) {
  if (types.includes(selection?.type)) return mayChange();
  say(hint);
  return false;
}

function commit(text, changes, { more = () => "" } = {}) {
  const isChanged = review.record(text, changes);
  say(isChanged ? `${text}.${more()}` : `${text}, as before.`);
  if (isChanged) showDecisions();
}

/** With no `label`, confirm the one that the selection has. */
function decide(label) {
  const hint =
    selection?.type === "point" ? "There is no beat at the cursor. Press A to add one." : "Select a beat or a group first.";
  if (!canActOn(["beat", "group"], hint)) return;
  if (selection.type === "group") return decideGroup(selection.group, label);
  const beat = beatAt(selection.sample);
  if (!hasSignal(selection.sample)) return say("Nothing was changed, because this beat's signal is not shown.");
  if (label === NOT_A_BEAT && beats.sources[beat] < 0) return withdraw();
  label ??= beats.labels[beat];
  commit(`${selectionName()}: ${data.looks[label].name.toLowerCase()}`, {
    beats: beatDecisions.decide([selection.sample], label + SINGLY),
  });
}

function decideGroup(group, chosen) {
  const [label, samples] = [chosen ?? tally(group).label, groupSamples(group, (code) => !isSingle(code))];
  if (!samples.length && chosen !== undefined)
    return say("Nothing was changed: each beat here was decided singly. W withdraws that.");
  const standing = groupMembers[group].length - samples.length;
  const more = () => (standing ? ` ${counted(standing, "beat")} decided singly stayed.` : "");
  commit(
    `${selectionName()}: ${data.looks[label].name.toLowerCase()}`,
    { beats: beatDecisions.decide(samples, label), isGroup: true },
    { more },
  );
  // After the last group nothing is selected, so that one key too many changes nothing.
  selectGroup(group + 1);
  reveal();
}

/** Leave the selection to the model again. Of a group, the decisions on single beats go last. */
function withdraw() {
  if (!canActOn(["beat", "group", "span"], "Select a beat, a group or a span first.")) return;
  const { type, group, sample, span } = selection;
  let [changes, what] = [undefined, "decision"];
  if (type === "span") {
    // With the time that a resizing took from it.
    const trimmed = judged(spanDecisions.edits, "removed", span.kind).filter(
      (edit) => edit.start <= span.stop && span.start <= edit.stop,
    );
    changes = { spans: [span, ...trimmed].flatMap((range) => spanDecisions.decide(range, "withdrawn")) };
  } else {
    const together = type === "group" ? groupSamples(group, (code) => isDecided(code) && !isSingle(code)) : [sample];
    changes = {
      beats: beatDecisions.decide(together.length ? together : groupSamples(group), WITHDRAWN),
      isGroup: type === "group",
    };
    if (!together.length) what = "decisions on its single beats";
  }
  if ((changes.beats ?? changes.spans).length) commit(`${selectionName()}: ${what} withdrawn`, changes);
  else say("There is no decision on this to withdraw.");
}

/** The position near `sample` at which the viewer's leads lie furthest from their level. */
function peakNear(sample) {
  const scores = new Map();
  for (const lead of viewer.leads) {
    const around = sortedValues(readLead(lead, sample - 5 * SNAP, 10 * SNAP).points);
    const { points, at } = readLead(lead, sample - SNAP, 2 * SNAP);
    points.forEach((mv, i) =>
      scores.set(at + i * STRIDE, (scores.get(at + i * STRIDE) ?? 0) + ((mv - around[around.length >> 1]) ** 2 || 0)),
    );
  }
  const [peak] = [...scores].reduce((best, entry) => (entry[1] > best[1] ? entry : best), [sample, 0]);
  return clamp(Math.round(peak), 0, data.length - 1);
}

function addBeat(near) {
  if (!hasSignal(near)) return say("No beat was added, because the signal there is not shown.");
  const sample = peakNear(near);
  if (beatAt(sample) >= 0) {
    selectBeat(beats.samples[beatAt(sample)]);
    return say("There is a beat here already.");
  }
  const changes = beatDecisions.decide([sample], LABELS.indexOf("N") + SINGLY);
  const hiding = ofKind(shown.spans, ...data.rules.obscured).find((span) =>
    overlap(span, { start: sample, stop: sample + 1 }),
  );
  const more = () =>
    ` It is N unless you label it.${hiding ? ` It has no RR interval while this time is ${spanName(hiding)}.` : ""}`;
  commit(`Added a beat at ${clock(sample, 1)}`, { beats: changes }, { more });
  selectBeat(sample);
}

/** Record decisions on spans, given as [range, verdict], and say what else they change. Then select the span at `focus`. */
function commitSpans(text, decisions, focus) {
  const [labels, lethal] = [beats.labels, ofKind(shown.spans, ...data.rules.lethal)];
  const more = () => {
    const changed = labels.filter((label, beat) => label !== beats.labels[beat]).length;
    const ousted = focus ? ofKind(lethal, ...rivalsOf(focus.kind)).find((span) => overlap(span, focus)) : null;
    return `${ousted ? ` It takes the place of ${spanName(ousted)}.` : ""}${changed ? ` ${counted(changed, "beat")} changed with it.` : ""}`;
  };
  commit(text, { spans: decisions.flatMap(([range, verdict]) => spanDecisions.decide(range, verdict)) }, { more });
  selectSpan(focus && ofKind(shown.spans, focus.kind).find((span) => overlap(span, focus)));
}

/** Make the calipers a span of this kind, or give it to the selected span. With no `kind`, keep the span with its present ends. */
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
  const isEmpty = firstFrom(beats.samples, span.start) === firstFrom(beats.samples, span.stop);
  if (isEmpty)
    byId("message").append(
      ` No beat is marked there, so it may become ${span.kind === "unreadable" ? "a pause or asystole" : "unreadable"}.`,
    );
}

function confirmSelection() {
  if (selection.type === "span") return selection.span.verdict === "removed" ? say("W brings this span back.") : markSpan();
  if (selection.type === "point") return mayChange() && addBeat(selection.sample);
  return selection.type === "range" ? say("Choose a kind of span, with 1 to 5.") : decide();
}

/** Undo or redo a step, and show what that changed. */
function retrace(verb) {
  const step = review.retrace(verb);
  if (!step) return say(`There is nothing to ${verb}.`);
  showDecisions();
  say(`${verb === "undo" ? "Undone" : "Redone"}: ${step.text}.`);
  if (step.spans.length) {
    const { start, stop } = united(step.spans).at(-1);
    select(null);
    if (!overlap({ start, stop }, viewer)) viewer.frame({ start, stop });
    return viewer.scrollIntoView();
  }
  const sample = step.beats[0].steps[0];
  const group = found.group[beatDecisions.foundAt(sample)];
  if (step.isGroup && cards[group]) selectGroup(group);
  else if (selection?.type !== "beat" || selection.sample !== sample) return showBeat(sample);
  reveal();
}

function save() {
  const address = URL.createObjectURL(new Blob([review.save()], { type: "application/json" }));
  html("a", { href: address, download: data.corrections.file }).click();
  showBar();
  byId("saved").hidden = false;
  if (isResized()) say("The span's new edges are not in that file. Press Enter to keep them, and save again.");
}
