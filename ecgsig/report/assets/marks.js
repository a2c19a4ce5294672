// Small drawing tools: SVG elements, and the shape that stands for each class.

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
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

const SPAN_NAMES = {
  af: "suspected AF",
  vf: "suspected VF",
  vt: "suspected VT",
  asystole: "suspected asystole",
  unreadable: "unreadable",
};

function legendEntry(shape, colour, text) {
  const entry = document.createElement("span");
  entry.append(svg("svg", { viewBox: "-1.2 -1.2 2.4 2.4" }, svg("path", { d: shape, fill: colour })), text);
  return entry;
}
