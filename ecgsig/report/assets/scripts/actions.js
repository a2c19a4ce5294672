// What a reviewer can decide. Each action checks the selection, records one step and says what it did.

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
  if (selection?.span?.verdict === "removed" && label !== undefined) return mayChange() && decideSpan(selection.span, label);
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

/** The beats of a span that was rejected, together. Those found false stay so. */
function decideSpan(span, label) {
  const samples = samplesIn(span, (beat) => beats.labels[beat] !== NOT_A_BEAT);
  if (!samples.length) return say("There is no beat in this span.");
  commit(`${counted(samples.length, "beat")} at ${clock(span.start)}: ${data.looks[label].name.toLowerCase()}`, {
    beats: beatDecisions.decide(samples, label + SINGLY),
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
    // With the time that a resizing took from it, and the span whose kind was changed to give it.
    const trimmed = judged(spanDecisions.edits, "removed", span.kind).filter(
      (edit) => edit.start <= span.stop && span.start <= edit.stop,
    );
    const former = shown.removed.filter((edit) => span.verdict === "added" && sameSpan({ ...edit, kind: span.kind }, span));
    changes = { spans: [span, ...trimmed, ...former].flatMap((range) => spanDecisions.decide(range, "withdrawn")) };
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
