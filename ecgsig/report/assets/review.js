// The reviewer's decisions: their history, its copy in the browser's storage, and the corrections file.
//
// A decision is { label, group, steps }, where `steps` are the differences between its beats' sample positions.
// Positions, unlike indices, stay right on a page written later with another model or other groups.

const STORAGE_KEY = `ecgsig-review-1:${data.corrections.document.fingerprint}`;

// A corrections file does not say how a beat was decided. One that differs from most of its group was decided alone.
const APPLIED_SINGLY = new Uint8Array(BEATS);
for (const members of groupMembers) {
  const counts = new Map([[UNDECIDED, 0]]);
  for (const beat of members) counts.set(beats.applied[beat], (counts.get(beats.applied[beat]) ?? 0) + 1);
  const [usual] = [...counts].reduce((most, entry) => (entry[1] > most[1] ? entry : most));
  for (const beat of members) APPLIED_SINGLY[beat] = ![usual, UNDECIDED].includes(beats.applied[beat]);
}

class Review {
  history = [];
  saved = 0; // How many decisions at the start of the history are in a saved file
  undoneSinceSave = false;
  stored = true;

  constructor() {
    this.restore();
  }

  get unsaved() {
    return this.history.length > this.saved || this.undoneSinceSave;
  }

  labelOf(beat) {
    return this.decided[beat] === UNDECIDED ? beats.automatic[beat] : this.decided[beat];
  }

  decide(members, label, group) {
    const steps = members.map((beat, i) => beats.samples[beat] - (i ? beats.samples[members[i - 1]] : 0));
    this.history.push({ label: LABELS[label], group, steps });
    this.play(this.history.at(-1));
    this.store();
  }

  /** Take back the last decision, and return it. */
  undo() {
    const decision = this.history.pop();
    this.undoneSinceSave ||= this.history.length < this.saved;
    this.saved = Math.min(this.saved, this.history.length);
    this.replay();
    this.store();
    return decision;
  }

  /** The text of a corrections file, with the decisions that were applied before this page was written. */
  toFile() {
    const file = structuredClone(data.corrections.document);
    file.labels.X = file.labels.X.filter((sample) => !this.strays.has(sample));
    this.decided.forEach((label, beat) => {
      if (label !== UNDECIDED) file.labels[LABELS[label]].push(beats.samples[beat]);
    });
    for (const [sample, label] of this.strays) file.labels[label].push(sample);
    for (const label of LABELS) file.labels[label].sort((a, b) => a - b);
    return `${JSON.stringify(file)}\n`;
  }

  markSaved() {
    this.saved = this.history.length;
    this.undoneSinceSave = false;
    this.store();
  }

  replay() {
    this.decided = beats.applied.slice();
    this.single = APPLIED_SINGLY.slice(); // Decided by itself, which a decision on its group leaves standing
    this.strays = new Map(); // Decisions on beats that this page lacks
    for (const decision of this.history) this.play(decision);
  }

  play({ label, group, steps }) {
    const code = LABELS.indexOf(label);
    for (const sample of accumulate([...steps])) {
      const beat = nearestBeat(sample);
      if (!(Math.abs(beats.samples[beat] - sample) <= data.seconds.tolerance * data.fs)) {
        this.strays.set(sample, label);
      } else if (!group || !this.single[beat]) {
        this.decided[beat] = code;
        this.single[beat] = !group;
      }
    }
  }

  store() {
    const { history, saved, undoneSinceSave } = this;
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify({ history, saved, undoneSinceSave, applied: data.corrections.digest }));
      this.stored = true;
    } catch {
      this.stored = false; // Storage is full or switched off.
    }
  }

  restore() {
    try {
      const kept = JSON.parse(localStorage.getItem(STORAGE_KEY));
      if (kept?.applied === data.corrections.digest) {
        ({ history: this.history, saved: this.saved, undoneSinceSave: this.undoneSinceSave } = kept);
      } else if (kept) {
        // Corrections were applied since. What was saved is in them or in the reviewer's file; the rest is still due.
        [this.history, this.saved, this.undoneSinceSave] = [kept.history.slice(kept.saved), 0, false];
      }
      this.replay();
    } catch {
      [this.history, this.saved, this.stored] = [[], 0, false];
      this.replay();
    }
  }
}

const review = new Review();
