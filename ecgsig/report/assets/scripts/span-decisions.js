// The decisions on spans, as { kind, start, stop, verdict }, and the spans that the page therefore shows.

const VERDICTS = ["added", "removed", "withdrawn"];
const APPLIED_EDITS = VERDICTS.flatMap((verdict) =>
  data.corrections.document.spans[verdict].map(([kind, start, stop]) => ({ kind, start, stop, verdict })),
);
const rivalsOf = (kind) =>
  data.rules.exclusive.includes(kind) ? data.rules.exclusive.filter((other) => other !== kind) : [];
const judged = (edits, verdict, ...kinds) => united(ofKind(edits, ...kinds).filter((edit) => edit.verdict === verdict));

const spanDecisions = {
  reset() {
    this.edits = this.saved = APPLIED_EDITS;
  },

  /** Note that these decisions are in a file. Withdrawing one that no file held leaves no trace. */
  markSaved() {
    const lasting = (edit) => (edit.verdict === "withdrawn" ? within([edit], ofKind(this.saved, edit.kind)) : [edit]);
    this.edits = this.saved = this.edits.flatMap(lasting);
  },

  set({ kind, start, stop }, verdict) {
    const others = this.edits.filter((edit) => edit.kind !== kind);
    this.edits = [...others, ...without(ofKind(this.edits, kind), [{ start, stop }]), { kind, start, stop, verdict }];
  },

  /** Returns the changes, as { kind, start, stop, from, to }. An added span ends the added spans that it cannot overlap. */
  decide({ kind, start, stop }, to) {
    const [range, own] = [[{ kind, start, stop }], ofKind(this.edits, kind)];
    const change = ({ verdict = "withdrawn", ...piece }, verdictNow) => ({ ...piece, from: verdict, to: verdictNow });
    const rivals =
      to === "added" ? rivalsOf(kind).flatMap((rival) => within(judged(this.edits, "added", rival), range)) : [];
    const changes = [
      ...[...within(own, range), ...without(range, own)].map((piece) => change(piece, to)),
      ...rivals.map((piece) => change(piece, "withdrawn")),
    ].filter(({ from, to: now }) => from !== now);
    this.play(changes, "to");
    return changes;
  },

  play(changes, side) {
    for (const change of side === "to" ? changes : [...changes].reverse()) this.set(change, change[side]);
  },

  /** For each kind, the time in which the decisions differ from those that were applied. */
  get unapplied() {
    return Object.keys(KINDS).flatMap((kind) =>
      united(
        ["added", "removed"].flatMap((verdict) => {
          const [now, before] = [this.edits, APPLIED_EDITS].map((edits) => judged(edits, verdict, kind));
          return [...without(now, before), ...without(before, now)];
        }),
      ),
    );
  },

  /**
   * The spans of the outputs, with a preview of the decisions that are not applied yet; then those that were removed.
   * What else follows from a decision is worked out when it is applied.
   */
  shown() {
    const changed = this.unapplied;
    const added = (...kinds) => judged(this.edits, "added", ...kinds);
    const spans = Object.keys(KINDS).flatMap((kind) => {
      const hiding = kind === "af" ? data.rules.endsAf : rivalsOf(kind);
      const left = without(ofKind(data.spans.undecided, kind), judged(this.edits, "removed", kind));
      const preview = without([...left, ...added(kind)], added(...hiding));
      const open = ofKind(changed, kind, ...hiding);
      return united([...without(ofKind(data.spans.applied, kind), open), ...within(preview, open)]).map(
        ({ start, stop }) => ({
          kind,
          start,
          stop,
          verdict: added(kind).some((edit) => overlap(edit, { start, stop })) ? "added" : undefined,
        }),
      );
    });
    const hidesOne = (edit) => ofKind(data.spans.undecided, edit.kind).some((span) => overlap(span, edit));
    const removed = Object.keys(KINDS).flatMap((kind) => judged(this.edits, "removed", kind).filter(hidesOne));
    return { spans: spans.sort(byStart), removed };
  },

  toEntry() {
    const listed = (verdict) => Object.keys(KINDS).flatMap((kind) => judged(this.edits, verdict, kind));
    return Object.fromEntries(
      VERDICTS.map((verdict) => [verdict, listed(verdict).map(({ kind, start, stop }) => [kind, start, stop])]),
    );
  },
};
