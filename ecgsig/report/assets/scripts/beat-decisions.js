// The decision on each beat, by its position. Positions, unlike indices, stay right on a page written with another model.

const { undecided: UNDECIDED, withdrawn: WITHDRAWN, singly: SINGLY } = data.codes;
const isDecided = (code) => code >= 0;
const isSingle = (code) => code >= SINGLY;
const sameDecision = (a, b) => a === b || (!isDecided(a) && !isDecided(b));

/** The applied decisions that lie on none of the model's beats, such as added beats. */
const APPLIED_ELSEWHERE = new Map(data.corrections.document.withdrawn.map((sample) => [sample, WITHDRAWN]));
LABELS.forEach((label, code) =>
  data.corrections.document.labels[label].forEach((sample) => APPLIED_ELSEWHERE.set(sample, code)),
);
for (const sample of data.corrections.document.singly) APPLIED_ELSEWHERE.set(sample, APPLIED_ELSEWHERE.get(sample) + SINGLY);

const beatDecisions = {
  reset() {
    this.onFound = found.applied.slice();
    this.elsewhere = new Map(APPLIED_ELSEWHERE);
    this.saved = { onFound: found.applied, elsewhere: APPLIED_ELSEWHERE };
  },

  /** Note that these decisions are in a file. Withdrawing one that no file held leaves no trace. */
  markSaved() {
    const { onFound, elsewhere } = this.saved;
    this.onFound = this.onFound.map((code, beat) => (code === WITHDRAWN && onFound[beat] === UNDECIDED ? UNDECIDED : code));
    this.elsewhere = new Map([...this.elsewhere].filter(([sample, code]) => code !== WITHDRAWN || elsewhere.has(sample)));
    this.saved = { onFound: this.onFound.slice(), elsewhere: new Map(this.elsewhere) };
  },

  /** The index of the model's beat that a position means, or -1. */
  foundAt(sample) {
    if (isDecided(this.elsewhere.get(sample))) return -1;
    const beat = nearestTo(found.samples, sample);
    // Beside a false beat, a position is another beat.
    const reach = this.onFound[beat] % SINGLY === NOT_A_BEAT ? TOLERANCE / 5 : TOLERANCE;
    return Math.abs(found.samples[beat] - sample) <= reach ? beat : -1;
  },

  get(sample) {
    return this.onFound[this.foundAt(sample)] ?? this.elsewhere.get(sample) ?? UNDECIDED;
  },

  /** A decision that is taken back is remembered as withdrawn, because a file that holds it may have been applied. */
  set(sample, code) {
    const [beat, kept] = [this.foundAt(sample), isDecided(code) ? code : WITHDRAWN];
    if (beat < 0) this.elsewhere.set(sample, kept);
    else this.onFound[beat] = kept;
  },

  /** Decide the beats at rising positions. Returns the changes, as { from, to, steps }, where `steps` add up to positions. */
  decide(samples, to) {
    const changes = new Map();
    for (const sample of samples) {
      const from = this.get(sample);
      if (sameDecision(from, to)) continue;
      if (!changes.has(from)) changes.set(from, []);
      changes.get(from).push(sample);
      this.set(sample, to);
    }
    return Array.from(changes, ([from, at]) => ({ from, to, steps: at.map((sample, i) => sample - (at[i - 1] ?? 0)) }));
  },

  play(changes, side) {
    for (const change of changes) for (const sample of accumulate([...change.steps])) this.set(sample, change[side]);
  },

  get unapplied() {
    let count = 0;
    for (let beat = 0; beat < this.onFound.length; beat++) count += !sameDecision(this.onFound[beat], found.applied[beat]);
    for (const [sample, code] of this.elsewhere) count += !sameDecision(code, APPLIED_ELSEWHERE.get(sample) ?? UNDECIDED);
    return count;
  },

  /** These keys of a corrections file. */
  toEntries() {
    const codes = new Map(this.elsewhere);
    this.onFound.forEach((code, beat) => code === UNDECIDED || codes.set(found.samples[beat], code));
    const samples = [...codes.keys()].sort((a, b) => a - b);
    const where = (test) => samples.filter((sample) => test(codes.get(sample)));
    return {
      labels: Object.fromEntries(LABELS.map((label, index) => [label, where((code) => code % SINGLY === index)])),
      singly: where(isSingle),
      withdrawn: where((code) => code === WITHDRAWN),
    };
  },
};
