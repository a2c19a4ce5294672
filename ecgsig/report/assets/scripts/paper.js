// ECG paper and the traces on it, as SVG. A large square is SQUARE units.

const SQUARE = 20;
const UNITS_PER_S = 100; // 25 mm/s.
const STANDARD_MV = 0.5; // In a large square: 10 mm/mV.
const SCALES_MV = [0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 25, 100];
const OVERFLOW = 1.3; // A trace may reach a little into the next lane, as on a printed ECG.

function element(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}
const svg = (tag, attributes, ...children) =>
  element(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const html = (tag, attributes, ...children) => element(document.createElement(tag), attributes, children);

function gridPath(width, height, step) {
  let path = "";
  for (let x = step; x < width; x += step) path += `M${x} 0V${height}`;
  for (let y = step; y < height; y += step) path += `M0 ${y}H${width}`;
  return path;
}

function paper(width, height) {
  return svg(
    "svg",
    { class: "paper", viewBox: `0 0 ${width} ${height}` },
    svg("path", { class: "fine", d: gridPath(width, height, SQUARE / 5) }),
    svg("path", { class: "coarse", d: gridPath(width, height, SQUARE) }),
  );
}

function extentOf(points) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of points) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return low <= high ? { middle: (low + high) / 2, range: high - low } : { middle: 0, range: 0 };
}

/** Millivolts a square: the standard, unless `rangeMv` would overflow the lane, or beats of `beatMv` be lost in it. */
function fittingScale(rangeMv, beatMv, height) {
  const legible =
    SCALES_MV.findLast((mv) => mv <= STANDARD_MV && (!beatMv || (beatMv / mv) * SQUARE >= height / 5)) ?? SCALES_MV[0];
  return SCALES_MV.find((mv) => mv >= legible && (rangeMv / mv) * SQUARE <= OVERFLOW * height) ?? SCALES_MV.at(-1);
}

/** `toX` takes a position, and `toY` millivolts. */
function tracePath({ points, at }, toX, toY) {
  let path = "";
  for (let i = 0; i < points.length; i++) {
    if (Number.isNaN(points[i])) continue;
    const [x, y] = [Math.round(10 * toX(at + i * STRIDE)) / 10, Math.round(10 * toY(points[i])) / 10];
    path += `${i && !Number.isNaN(points[i - 1]) ? "L" : "M"}${x} ${y}`;
  }
  return path;
}

/** A bar of a round voltage, one or two squares tall, that stands on a point. A lead of unknown unit gets none. */
function calibration(lead, scaleMv, x, y) {
  if (lead.millivolts === null) return [];
  const squares = scaleMv === 0.25 || scaleMv === STANDARD_MV ? 2 : 1;
  return [
    svg("path", { class: "calibration", d: `M${x - 4} ${y}h4v${-squares * SQUARE}h-4` }),
    svg("text", { class: "voltage", x: x - 6, y: y - 1 }, `${squares * scaleMv} mV`),
  ];
}

/** One path over all the spans of a kind, so that many short ones shade no darker than a long one. */
function spansPath(spans, kind, toX, top, height) {
  const box = ({ start, stop }) => `M${toX(start)} ${top}v${height}H${Math.max(toX(stop), toX(start) + 1)}V${top}Z`;
  return ofKind(spans, kind).map(box).join("");
}

// Paths around the origin, about one unit in radius, under matplotlib's names for them.
const SHAPES = {
  o: "M-.6 0a.6 .6 0 1 0 1.2 0a.6 .6 0 1 0-1.2 0",
  "^": "M0-1.1L1.05 .8H-1.05Z",
  v: "M0 1.1L1.05-.8H-1.05Z",
  D: "M0-1.15L1.15 0 0 1.15-1.15 0Z",
  s: "M-.8-.8H.8V.8H-.8Z",
  x: "M-1-.7L-.7-1 1 .7 .7 1ZM.7-1L1-.7-.7 1-1 .7Z",
};
