// The heart rate over time, with the ectopic beats below it.

const TREND = { width: 1300, left: 46, right: 10, top: 8, rateHeight: 130, barHeight: 34 };

function drawTrend(figure) {
  const { width, left, right, top, rateHeight, barHeight } = TREND;
  const { stepS, mean, lowest = [], highest = [] } = data.trend;
  const step = stepS * data.fs;
  const toX = (sample) => left + (Math.min(sample, data.length) / data.length) * (width - left - right);
  const rates = [...mean, ...lowest, ...highest].filter((rate) => rate !== null);
  const [least, most] = rates.length ? [Math.min(...rates), Math.max(...rates)] : [60, 100];
  const tick = [10, 20, 50, 100, 200].find((size) => most - least < 4 * size) ?? 500;
  const [low, high] = [tick * Math.floor(least / tick), tick * (Math.floor(most / tick) + 1)];
  const toY = (rate) => top + (rateHeight * (high - rate)) / (high - low);
  const bottom = top + rateHeight + 2 * (barHeight + 10);
  const plot = svg("svg", {
    viewBox: `0 0 ${width} ${bottom + 20}`,
    role: "img",
    "aria-label": "Heart rate and ectopic beats over time",
  });
  const rule = (y, text, textY = y + 4) => [
    svg("path", { class: "rule", d: `M${left} ${y}H${width - right}` }),
    svg("text", { class: "level", x: left - 6, y: textY }, text),
  ];
  const bar = (i, from, to) => `M${toX(i * step)} ${from}V${to}H${toX((i + 1) * step)}V${from}Z`;

  for (const kind of DRAWING_ORDER)
    plot.append(svg("path", { class: `shade is-${kind}`, d: spansPath(shown.spans, kind, toX, top, rateHeight) }));
  for (let rate = low; rate <= high; rate += tick) plot.append(...rule(toY(rate), rate));
  const band = lowest.map((rate, i) => (rate === null || highest[i] === null ? "" : bar(i, toY(rate), toY(highest[i]))));
  const line = mean.map((rate, i) =>
    rate === null ? "" : `${(mean[i - 1] ?? null) === null ? "M" : "L"}${toX((i + 0.5) * step)} ${toY(rate)}h.1`,
  );
  plot.append(svg("path", { class: "band", d: band.join("") }), svg("path", { class: "rate", d: line.join("") }));

  ["V", "S"].forEach((label, row) => {
    const code = LABELS.indexOf(label);
    const counts = histogram(
      beats.samples.filter((_, beat) => beats.labels[beat] === code),
      step,
    );
    const [tallest, base] = [Math.max(...counts), top + rateHeight + (row + 1) * (barHeight + 10)];
    const bars = counts.map((count, i) => (count ? bar(i, base, base - Math.max(1.5, (barHeight * count) / tallest)) : ""));
    plot.append(svg("path", { class: `bars is-${label}`, d: bars.join("") }), ...rule(base, label, base - 2));
    if (tallest) plot.append(svg("text", { class: "level", x: left - 6, y: base - barHeight + 8 }, formatted(tallest)));
  });
  for (const sample of timeTicks(width / 2)) {
    plot.append(
      svg("text", { class: width - toX(sample) < 40 ? "level" : "centred", x: toX(sample), y: bottom + 16 }, clock(sample)),
    );
  }
  figure.replaceChildren(plot);
}

function trendSampleAt(clientX) {
  const { left, width } = byId("trend-plot").getBoundingClientRect();
  const x = ((clientX - left) / width) * TREND.width - TREND.left;
  return clamp(x / (TREND.width - TREND.left - TREND.right), 0, 1) * data.length;
}
