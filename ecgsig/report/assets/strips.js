// ECG strips, overlaid beats and the other small figures, as SVG.

const UNITS_PER_S = 100;
const LABEL_BAND = 22;
const LEAD_HEIGHT = leads.length > 1 ? 69 : 128;
const STRIP_HEIGHT = LABEL_BAND + LEAD_HEIGHT * leads.length;
const USUAL_RANGE = 1.3; // Beat heights that a lane holds, so that strips share a gain unless one overflows.

function gridPath(width, height, step) {
  let path = "";
  for (let x = step; x < width; x += step) path += `M${x} 0V${height}`;
  for (let y = step; y < height; y += step) path += `M0 ${y}H${width}`;
  return path;
}

function paper(width, height, square, ...children) {
  return svg(
    "svg",
    { class: "paper", viewBox: `0 0 ${width} ${height}` },
    svg("path", { class: "fine", d: gridPath(width, height, square / 5) }),
    svg("path", { class: "coarse", d: gridPath(width, height, square) }),
    ...children,
  );
}

const sortedValues = (points) => points.filter((value) => !Number.isNaN(value)).sort();

/** A function from signal values to heights, which fits `low..high` into a lane. */
function fitLane(low, high, top, height, leastRange) {
  const gain = (height - 6) / Math.max(high - low, leastRange);
  return (value) => top + height / 2 - (value - (low + high) / 2) * gain;
}

function tracePath(points, unitsPerPoint, toY) {
  let path = "";
  points.forEach((value, i) => {
    if (Number.isNaN(value)) return;
    path += `${i && !Number.isNaN(points[i - 1]) ? "L" : "M"}${(i * unitsPerPoint).toFixed(1)} ${toY(value).toFixed(1)}`;
  });
  return path;
}

function beatMark(beat, x, isExample) {
  const mark = svg(
    "g",
    { class: isExample ? "beat example" : "beat", "data-index": beat, transform: `translate(${x.toFixed(1)})` },
    svg("title", {}, `${clock(timeOf(beat))} · model: ${LABELS[beats.automatic[beat]]}, ${beats.confidence[beat]}% confident`),
    svg("rect", { class: "column", x: -16, y: 1, width: 32, height: STRIP_HEIGHT - 2, rx: 4 }),
    svg("rect", { class: "badge", x: -9, y: 3, width: 18, height: 18, rx: 4 }),
    svg("text", { y: 17 }),
  );
  labelMark(mark);
  return mark;
}

function setClassOf(element, label) {
  LABELS.forEach((name, code) => element.classList.toggle(`is-${name}`, code === label));
}

function labelMark(mark) {
  const beat = Number(mark.dataset.index);
  const label = review.labelOf(beat);
  mark.classList.toggle("decided", review.decided[beat] !== UNDECIDED);
  if (mark.lastChild.textContent === LABELS[label]) return; // Rewriting it would lay the whole strip out again.
  setClassOf(mark, label);
  mark.lastChild.textContent = LABELS[label];
}

const inAf = (sample) => data.spans.some(([kind, start, end]) => kind === "af" && start <= sample && sample < end);
const insideRecording = (startS, lengthS) => clamp(startS, 0, DURATION_S - lengthS);

/** A strip with a clickable mark on each beat. `example` is a beat to shade, `event` a time to underline. */
function drawStrip(wantedS, lengthS, { example, event, named } = {}) {
  const startS = insideRecording(wantedS, lengthS);
  const width = lengthS * UNITS_PER_S;
  const toX = (timeS) => clamp((timeS - startS) * UNITS_PER_S, 0, width);
  const strip = paper(width, STRIP_HEIGHT, 0.2 * UNITS_PER_S);
  const [first, stop] = [startS, startS + lengthS].map((timeS) => beatFrom(timeS * data.fs));

  for (const [kind, start, end] of data.spans) {
    const [left, right] = [toX(start / data.fs), toX(end / data.fs)];
    if (left === right) continue;
    const height = kind === "af" ? 17 : STRIP_HEIGHT; // Beats are still judged in AF, so it gets only a ribbon.
    strip.append(svg("rect", { class: `span is-${kind}`, x: left, y: STRIP_HEIGHT - height, width: right - left, height }));
    if (right - left > 80) strip.append(svg("text", { x: left + 4, y: STRIP_HEIGHT - (kind !== "af" && inAf(start) ? 22 : 6) }, SPAN_NAMES[kind]));
  }
  leads.forEach((_, lead) => {
    const points = readLead(lead, startS, lengthS);
    const values = sortedValues(points);
    const top = LABEL_BAND + lead * LEAD_HEIGHT;
    // Beats far smaller than usual are enlarged; a pause is not, or its baseline would look like activity.
    const faint = stop - first > lengthS / 2 && values.at(-1) - values[0] < USUAL_RANGE / 4;
    const toY = fitLane(values[0], values.at(-1), top, LEAD_HEIGHT, faint ? USUAL_RANGE / 4 : USUAL_RANGE);
    strip.append(svg("path", { class: "trace", d: tracePath(points, UNITS_PER_S / POINTS_PER_S, toY) }));
    if (named) strip.append(svg("text", { x: 4, y: top + 12 }, data.signal.leads[lead]));
  });
  if (event) strip.append(svg("path", { class: "extent", d: `M${toX(event[0])} ${STRIP_HEIGHT - 2}H${toX(event[1])}` }));
  for (let beat = first; beat < stop; beat++) strip.append(beatMark(beat, toX(timeOf(beat)), beat === example));
  return strip;
}

/** A group's beats on top of each other, aligned on their peaks, with the first in black. */
function drawOverlay(members) {
  const [width, height] = [180, leads.length > 1 ? 270 : 225];
  const lengthS = data.seconds.overlay;
  const overlay = paper(width, height, (0.2 * width) / lengthS);
  leads.forEach((_, lead) => {
    const traces = members.map((beat) => {
      const points = readLead(lead, timeOf(beat) - lengthS / 2, lengthS);
      const values = sortedValues(points);
      const baseline = values[values.length >> 1];
      return { points: points.map((value) => value - baseline), low: values[0] - baseline, high: values.at(-1) - baseline };
    });
    // One artefact must not flatten the rest.
    const most = (values) => sortedValues(Float32Array.from(values)).at(-1 - Math.floor(values.length / 10)) ?? 0;
    const [low, high] = [-most(traces.map((trace) => -trace.low)), most(traces.map((trace) => trace.high))];
    const lane = height / leads.length;
    const toY = fitLane(low, high, lead * lane + 6, lane - 12, USUAL_RANGE / 2);
    const paths = traces.map(({ points }, i) =>
      svg("path", { class: i ? "faint" : "trace", d: tracePath(points, width / lengthS / POINTS_PER_S, toY) }),
    );
    overlay.append(...paths.reverse(), svg("text", { x: 4, y: lead * lane + 13 }, data.signal.leads[lead]));
  });
  return overlay;
}

/** A histogram of a group's beats over the length of the recording. */
function drawOccurrence(members) {
  const bins = new Array(60).fill(0);
  for (const beat of members) bins[Math.floor((beats.samples[beat] / data.length) * bins.length)]++;
  const most = Math.max(...bins);
  const bars = bins.map((count, x) => (count ? `M${x} 1v${-Math.max(count / most, 0.12)}h.8V1Z` : ""));
  return svg("svg", { viewBox: `0 0 ${bins.length} 1`, preserveAspectRatio: "none" }, svg("path", { d: bars.join("") }));
}
