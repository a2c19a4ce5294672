// Sets of time, as lists of { start, stop }. What else an entry holds is kept in its pieces.

const overlap = (a, b) => a.start < b.stop && b.start < a.stop;
const byStart = (a, b) => a.start - b.start;
const longestFirst = (a, b) => b.stop - b.start - (a.stop - a.start);
const ofKind = (spans, ...kinds) => spans.filter((span) => kinds.includes(span.kind));

/** In order, with entries that touch made one. */
function united(ranges) {
  const joined = [];
  for (const range of [...ranges].sort(byStart)) {
    if (range.start <= joined.at(-1)?.stop) joined.at(-1).stop = Math.max(joined.at(-1).stop, range.stop);
    else joined.push({ ...range });
  }
  return joined;
}

function without(ranges, others) {
  const holes = united(others);
  const stops = holes.map((hole) => hole.stop);
  return ranges.flatMap((range) => {
    const pieces = [];
    let start = range.start;
    for (let i = firstFrom(stops, start + 1); holes[i]?.start < range.stop; i++) {
      if (start < holes[i].start) pieces.push({ ...range, start, stop: holes[i].start });
      start = holes[i].stop;
    }
    return start < range.stop ? [...pieces, { ...range, start }] : pieces;
  });
}

const within = (ranges, others) => without(ranges, without(ranges, others));
