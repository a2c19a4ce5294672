// What lies over a strip's traces: beats, spans and the selection.

const DRAWING_ORDER = ["af", "unreadable", "vt", "asystole", "vf"];
const sameSpan = (a, b) => a.kind === b.kind && a.start === b.start && a.stop === b.stop;

function spanName({ kind, verdict }) {
  const { term } = KINDS[kind];
  if (verdict) return `${term} (${verdict === "added" ? "marked" : "removed"})`;
  return kind === "unreadable" ? term : `suspected ${term}`;
}

function beatClasses(strip, beat) {
  const sample = beats.samples[beat];
  const isSelected = selection?.type === "beat" && selection.sample === sample && selection.host.contains(strip.element);
  const flags = {
    decided: isDecided(beats.codes[beat]),
    unapplied: isUnapplied(beat),
    example: sample === strip.example,
    selected: isSelected,
  };
  return ["beat", `is-${LABELS[beats.labels[beat]]}`, ...Object.keys(flags).filter((name) => flags[name])].join(" ");
}

function beatMark(strip, beat, classes) {
  const sample = beats.samples[beat];
  const half = Math.min(16, 0.16 * (strip.toX(strip.start + SECOND) - strip.toX(strip.start)));
  return svg(
    "g",
    { class: classes, "data-sample": sample, transform: `translate(${strip.toX(sample).toFixed(1)})` },
    svg("rect", { class: "column", x: -half, y: 1, width: 2 * half, height: strip.height - RIBBON - 2, rx: 4 }),
    svg("rect", { class: "badge", x: -8, y: 3, width: 16, height: 17, rx: 4 }),
    svg("text", { y: 16.5 }, LABELS[beats.labels[beat]]),
  );
}

/** The milliseconds between a beat and the one before, where there is room. */
function intervalText(strip, beat) {
  const [left, right] = [beats.samples[beat] - beats.rr[beat], beats.samples[beat]].map(strip.toX);
  const isHidden = beats.labels[beat] === NOT_A_BEAT || beats.labels[beat - 1] === NOT_A_BEAT;
  if (isHidden || !(right - left > 42)) return [];
  return [
    svg(
      "text",
      { class: "interval", x: (Math.max(left, 0) + right) / 2, y: 15 },
      right > 42 ? milliseconds(beats.rr[beat]) : "",
    ),
  ];
}

function spanMark(strip, span) {
  const [box, top] = [strip.box(span), strip.height - RIBBON];
  const isSelected = strip.inViewer && selection?.type === "span" && sameSpan(selection.span, span);
  const mark = svg("g", {
    class: `span is-${span.kind} ${span.verdict ?? ""} ${isSelected ? "selected" : ""}`,
    "data-span": JSON.stringify(span),
  });
  // Beats are still judged in AF, so it gets only a ribbon.
  if (span.kind !== "af" && span.verdict !== "removed") mark.append(svg("rect", { class: "shade", ...box, height: top }));
  mark.append(svg("rect", { class: "ribbon", ...box, y: top, height: RIBBON }));
  const name =
    box.width > 110 ? spanName(span) : box.width > 6.5 * KINDS[span.kind].term.length + 6 ? KINDS[span.kind].term : "";
  mark.append(svg("text", { x: box.x + 4, y: top + 12 }, name));
  return mark;
}

/** The cursor, the calipers or the edges of the selected span. */
function selectionMarks(strip) {
  const holds = (sample) => strip.start <= sample && sample <= strip.stop + 1;
  const line = (sample, top = LABEL_BAND) => `M${strip.toX(sample)} ${top}V${strip.height}`;
  if (selection?.type === "point")
    return holds(selection.sample) ? [svg("path", { class: "cursor", d: line(selection.sample) })] : [];
  if (!selection?.ends || selection.span?.verdict === "removed") return [];
  const range = selectedRange();
  if (!overlap({ start: range.start - 1, stop: range.stop + 1 }, strip)) return [];
  const box = strip.box(range);
  // A span is gripped on its ribbon. Its edges often lie on R waves, and a drag on the signal only ever measures.
  const [top, y] = selection.span ? [strip.height - RIBBON, strip.height - RIBBON / 2] : [LABEL_BAND, LABEL_BAND + 14];
  const marks = selection.span && !isResized() ? [] : [svg("rect", { class: "calipers", ...box, height: strip.height })];
  selection.ends.forEach((sample, end) => {
    if (!holds(sample)) return;
    marks.push(
      svg(
        "g",
        { class: end === selection.active ? "edge active" : "edge", "data-end": end },
        svg("path", { class: "grip", d: line(sample, top) }),
        svg("path", { d: line(sample) }),
        svg("circle", { cx: strip.toX(sample), cy: y, r: 5 }),
      ),
    );
  });
  if (selection.type === "span") return marks;
  const isWide = box.width > 110;
  const x = isWide
    ? box.x + box.width / 2
    : box.x + box.width + (box.x + box.width < strip.width - 70 ? 36 : -box.width - 36);
  return [...marks, svg("text", { class: "reading", x, y: y + 4 }, lengthInWords(range))];
}

/** Bring a strip up to date. One whose marks are as they were is left alone, since a day's page has hundreds. */
function drawMarks(strip) {
  const first = firstFrom(beats.samples, strip.start);
  const classes = Array.from({ length: firstFrom(beats.samples, strip.stop) - first }, (_, i) =>
    beatClasses(strip, first + i),
  );
  const [removed, standing] = [shown.removed, shown.spans].map((all) => all.filter((span) => overlap(span, strip)));
  const spans = [...removed, ...DRAWING_ORDER.flatMap((kind) => ofKind(standing, kind))];
  const content = JSON.stringify([classes, spans, beats.samples.slice(first, first + classes.length)]);
  if (content === strip.content && !strip.inViewer) return;
  strip.content = content;
  strip.under.replaceChildren(...spans.map((span) => spanMark(strip, span)));
  strip.over.replaceChildren(...classes.map((names, i) => beatMark(strip, first + i, names)));
  if (strip.event && overlap(strip.event, strip)) {
    strip.under.append(svg("rect", { class: "extent", ...strip.box(strip.event), y: strip.height - 3, height: 3 }));
  }
  if (strip.inViewer)
    strip.over.append(...classes.flatMap((_, i) => intervalText(strip, first + i)), ...selectionMarks(strip));
}

function drawMarksIn(...hosts) {
  for (const host of hosts)
    for (const sheet of host?.querySelectorAll("svg.paper") ?? []) strips.has(sheet) && drawMarks(strips.get(sheet));
}
