// Adding a beat that the model missed.

const SNAP = 0.06 * SECOND; // How far an added beat moves to the peak.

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
  const [taken] = samplesIn({ start: sample - TOLERANCE, stop: sample + TOLERANCE }, (beat) => beats.labels[beat] !== NOT_A_BEAT);
  if (taken !== undefined) {
    selectBeat(taken);
    return say("There is a beat here already.");
  }
  const changes = beatDecisions.decide([sample], LABELS.indexOf("N") + SINGLY);
  const hiding = ofKind(shown.spans, ...data.rules.obscured).find((span) =>
    overlap(span, { start: sample, stop: sample + 1 }),
  );
  const more = () =>
    ` It is N unless you label it.${hiding ? ` It has no RR interval while this time is ${spanName(hiding)}.` : ""}`;
  commit(`Added a beat at ${clock(sample, 1)}`, { beats: changes }, { more });
  selectBeat(beats.samples[beatAt(sample)]);
}
