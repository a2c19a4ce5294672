// The review as a whole: take steps, undo them, work out the beats and spans that result, and make the corrections file.

/** The model's beats and the added ones, in order. `sources` are indices into `found`, or -1; `rr` ends at each beat. */
const beats = {};
const shown = { spans: [], removed: [] };

function listBeats() {
  const added = [...beatDecisions.elsewhere].filter(([, code]) => isDecided(code) && code % SINGLY !== NOT_A_BEAT);
  added.sort(([a], [b]) => a - b);
  const count = found.samples.length + added.length;
  const [samples, sources, codes, labels] = [Float64Array, Int32Array, Int8Array, Int8Array].map((Type) => new Type(count));
  for (let beat = 0, source = 0; beat < count; beat++) {
    const next = added[beat - source];
    if (next && !(found.samples[source] < next[0])) {
      [samples[beat], codes[beat], sources[beat]] = [...next, -1];
    } else {
      samples[beat] = found.samples[source];
      codes[beat] = beatDecisions.onFound[source];
      sources[beat] = source++;
    }
    labels[beat] = isDecided(codes[beat]) ? codes[beat] % SINGLY : found.automatic[sources[beat]];
  }
  Object.assign(beats, { count, samples, sources, codes, labels });
}

function implyLabels() {
  for (const { start, stop } of judged(spanDecisions.edits, "removed", "af")) {
    for (let beat = firstFrom(beats.samples, start); beats.samples[beat] < stop; beat++) {
      if (found.premature[beats.sources[beat]] && !isDecided(beats.codes[beat])) beats.labels[beat] = LABELS.indexOf("S");
    }
  }
  for (const [kind, changes] of data.rules.implied) {
    const becomes = LABELS.map((label) => LABELS.indexOf(changes[label] ?? label));
    for (const { start, stop } of judged(spanDecisions.edits, "added", kind)) {
      for (let beat = firstFrom(beats.samples, start); beats.samples[beat] < stop; beat++) {
        if (!isSingle(beats.codes[beat])) beats.labels[beat] = becomes[beats.labels[beat]];
      }
    }
  }
}

/** A false beat joins the intervals around it, and none is measured across time whose beats are unknown. */
function measureIntervals() {
  const obscured = united(ofKind(shown.spans, ...data.rules.obscured));
  beats.rr = new Float32Array(beats.count);
  for (let beat = 0, next = 0, last = NaN; beat < beats.count; beat++) {
    const sample = beats.samples[beat];
    while (next < obscured.length && obscured[next].stop <= last) next++;
    beats.rr[beat] = next < obscured.length && obscured[next].start <= sample ? NaN : sample - last;
    if (beats.labels[beat] !== NOT_A_BEAT) last = sample;
  }
}

const review = {
  update() {
    Object.assign(shown, spanDecisions.shown());
    listBeats();
    implyLabels();
    measureIntervals();
    this.unapplied = { beats: beatDecisions.unapplied, spans: spanDecisions.unapplied.length };
  },

  play(entry) {
    const [step, side] = [journal.stepOf(entry), "undo" in entry ? "from" : "to"];
    beatDecisions.play(step.beats, side);
    spanDecisions.play(step.spans, side);
  },

  markSaved() {
    beatDecisions.markSaved();
    spanDecisions.markSaved();
  },

  restore() {
    journal.restore();
    beatDecisions.reset();
    spanDecisions.reset();
    try {
      journal.unapplied.forEach((entry, index, entries) => {
        this.play(entry);
        if (entry.save && entry.save !== entries[index + 1]?.save) this.markSaved();
      });
    } catch {
      Object.assign(journal, { log: [], stored: false }); // What the browser held is damaged.
      return this.restore();
    }
    for (const { label, group, steps } of journal.leftByRelease1()) {
      const samples = accumulate(steps).filter((sample) => !group || !isSingle(beatDecisions.get(sample)));
      const changes = beatDecisions.decide(samples, LABELS.indexOf(label) + (group ? 0 : SINGLY));
      this.record(`${counted(samples.length, "beat")} as ${label}`, { beats: changes, isGroup: group });
    }
    this.update();
  },

  /** Keep the changes that one action has made, under its description. Returns whether there were any. */
  record(text, changes) {
    const step = { text, beats: [], spans: [], ...changes };
    if (!step.beats.length && !step.spans.length) return false;
    journal.add(step);
    this.update();
    return true;
  },

  /** `verb` is "undo" or "redo". Returns the step, if there was one. */
  retrace(verb) {
    const index = journal.stacks[verb === "undo" ? "done" : "undone"].at(-1);
    if (index === undefined) return undefined;
    journal.add({ [verb]: index });
    this.play({ [verb]: index });
    this.update();
    return journal.log[index];
  },

  /** The text of a corrections file, which also holds the decisions that were applied before this page was written. */
  save() {
    this.markSaved();
    this.update();
    const entries = { ...beatDecisions.toEntries(), spans: spanDecisions.toEntry(), saves: journal.markSaved() };
    return `${JSON.stringify({ ...data.corrections.document, ...entries })}\n`;
  },
};

/** The index in `beats` of the one at a position, or -1. */
function beatAt(sample) {
  const beat = nearestTo(beats.samples, sample);
  return Math.abs(beats.samples[beat] - sample) <= TOLERANCE ? beat : -1;
}

/** The positions of the beats in a range that pass a test of their index. */
function samplesIn({ start, stop }, test = () => true) {
  const first = firstFrom(beats.samples, start);
  return [...beats.samples.slice(first, firstFrom(beats.samples, stop))].filter((_, i) => test(first + i));
}

function isUnapplied(beat) {
  const applied = found.applied[beats.sources[beat]] ?? APPLIED_ELSEWHERE.get(beats.samples[beat]) ?? UNDECIDED;
  return !sameDecision(beats.codes[beat], applied);
}

/** The nearest beat before or after one that is not a false beat, or -1. */
function neighbourOf(beat, direction) {
  do beat += direction;
  while (beats.labels[beat] === NOT_A_BEAT);
  return beat < beats.count ? beat : -1;
}
