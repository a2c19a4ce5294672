// The figures that are drawn once: strips of events and groups, overlaid beats, and the 12-lead sheet.

const SHEET_ROWS = 3;
const SHEET_LANE = 120;

/** Beats on top of each other, aligned on their peaks, with the first in black or else their `median`. */
function drawOverlay(samples, { median }) {
  const height = CLEAREST_LEADS.length > 1 ? 140 : 120;
  const length = data.seconds.overlay * SECOND;
  const [width, lane] = [data.seconds.overlay * UNITS_PER_S, height / CLEAREST_LEADS.length];
  const overlay = paper(width, height);
  CLEAREST_LEADS.forEach((lead, row) => {
    const traces = samples.map((sample) => {
      const { points, at } = readLead(lead, sample - length / 2, length);
      const values = sortedValues(points);
      const baseline = values[values.length >> 1];
      return {
        points: points.map((mv) => mv - baseline),
        at: at - sample,
        low: values[0] - baseline,
        high: values.at(-1) - baseline,
      };
    });
    // One artefact must not flatten the rest.
    const most = (values) => sortedValues(Float64Array.from(values)).at(-1 - Math.floor(values.length / 10)) ?? 0;
    const [low, high] = [-most(traces.map((trace) => -trace.low)), most(traces.map((trace) => trace.high))];
    const scaleMv = fittingScale(OVERFLOW * (high - low), high - low, lane);
    const toX = (offset) => (offset / length + 0.5) * width;
    const toY = (mv) => (row + 0.5) * lane - ((mv - (low + high) / 2) / scaleMv) * SQUARE;
    if (median) {
      const middle = (i) => sortedValues(Float64Array.from(traces, (trace) => trace.points[i]))[traces.length >> 1];
      traces.unshift({ at: traces[0].at, points: traces[0].points.map((_, i) => middle(i)) });
    }
    const paths = traces.map((trace, i) => svg("path", { class: i ? "faint" : "trace", d: tracePath(trace, toX, toY) }));
    overlay.append(
      ...paths.reverse(),
      svg("text", { class: "lead", x: 2, y: row * lane + 7 }, lead.name),
      ...calibration(lead, scaleMv, width - 2, (row + 1) * lane - 2),
    );
  });
  return overlay;
}

/** How many of the positions lie in each `step` of the recording. */
function histogram(samples, step) {
  const bins = new Array(Math.ceil(data.length / step)).fill(0);
  for (const sample of samples) bins[Math.min(Math.floor(sample / step), bins.length - 1)]++;
  return bins;
}

function drawOccurrence(samples) {
  const bins = histogram(samples, Math.ceil(data.length / 60));
  const most = Math.max(...bins);
  const bars = bins.map((count, x) => (count ? `M${x} 1v${-Math.max(count / most, 0.12)}h.8V1Z` : ""));
  return svg("svg", { viewBox: `0 0 ${bins.length} 1`, preserveAspectRatio: "none" }, svg("path", { d: bars.join("") }));
}

/** Every lead as an ECG is printed, each column a part of the time, above the clearest. All have one scale. */
function drawSheet(figure) {
  const leads = inPrintedOrder(LEADS);
  const length = data.length / Math.ceil(leads.length / SHEET_ROWS);
  const toX = (sample) => (sample / SECOND) * UNITS_PER_S;
  const cells = leads.map((lead, i) => {
    const start = Math.floor(i / SHEET_ROWS) * length;
    const trace = readLead(lead, start, length - 2 * STRIDE);
    const values = sortedValues(trace.points);
    const baseline = values[values.length >> 1] ?? 0;
    return {
      lead,
      start,
      trace,
      baseline,
      row: i % SHEET_ROWS,
      reach: Math.max(values.at(-1) - baseline, baseline - values[0]) || 0,
    };
  });
  const reach = Math.max(...cells.map((cell) => cell.reach));
  const scaleMv = fittingScale(1.3 * reach, 2 * reach, SHEET_LANE);
  const sheet = paper(toX(data.length), SHEET_ROWS * SHEET_LANE + 2 * SQUARE);
  for (const { lead, start, trace, baseline, row } of cells) {
    const zero = SQUARE + (row + 0.5) * SHEET_LANE;
    sheet.append(
      svg("path", { class: "trace", d: tracePath(trace, toX, (mv) => zero - ((mv - baseline) / scaleMv) * SQUARE) }),
      svg("path", { class: "calibration", d: `M${toX(start)} ${zero - 12}v24` }),
      svg("text", { class: "lead", x: toX(start) + 5, y: zero - 40 }, lead.name),
    );
  }
  figure.append(sheet, new Strip(0, data.length, { leads: [LEADS[0]], scalesMv: [scaleMv] }).element);
  figure.querySelector("figcaption .note").textContent = scaleInWords(UNITS_PER_S, leads, [scaleMv]);
}

function scaleInWords(unitsPerS, leads, scalesMv) {
  const wide = `Large squares are ${Number((SQUARE / unitsPerS / data.timeScale).toPrecision(3))} s`;
  if (leads.some((lead) => lead.millivolts === null)) return `${wide}. The unit is unknown, so heights are not calibrated.`;
  return new Set(scalesMv).size > 1 ? `${wide}; each lead has its own height.` : `${wide} and ${scalesMv[0]} mV.`;
}

function drawFiguresIn(selector) {
  for (const figure of document.querySelectorAll(`${selector}[data-centre]`)) {
    const { centre, lengthS, example, event } = figure.dataset;
    const length = lengthS * SECOND;
    const options = { example: Number(example), event: event && JSON.parse(event) };
    figure.append(new Strip(insideRecording(centre - length / 2, length), length, options).element);
  }
}

/** The strips of the page to sign wait until it is printed. */
function drawFigures() {
  drawFiguresIn("figure:not(.signed-strip)");
  for (const figure of document.querySelectorAll("[data-overlay]")) {
    figure.append(drawOverlay(data.overlays[figure.dataset.overlay], { median: !figure.closest(".group") }));
  }
  cards.forEach((card, group) => card.querySelector(".when").append(drawOccurrence(groupSamples(group))));
  if (byId("sheet")) drawSheet(byId("sheet"));
}
