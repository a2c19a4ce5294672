// The RR interval of every beat over time, with the viewer's place and the calipers on it.

const MARGIN = { left: 46, right: 10, top: 6, bottom: 24 };
const MAX_RR_S = 3;

const rrPlot = {
  canvas: document.querySelector("#timeline canvas"),

  toX(sample) {
    return MARGIN.left + (sample / data.length) * (this.width - MARGIN.left - MARGIN.right);
  },

  toY(rr) {
    return MARGIN.top + (1 - Math.min(rr / SECOND / this.topS, 1)) * (this.height - MARGIN.top - MARGIN.bottom);
  },

  sampleAt(clientX) {
    const share = (clientX - this.canvas.getBoundingClientRect().left - this.toX(0)) / (this.toX(data.length) - this.toX(0));
    return Math.round(clamp(share, 0, 1) * data.length);
  },

  /** At the size that it has on the screen, unless another is given for paper. */
  draw(width = this.canvas.clientWidth, height = this.canvas.clientHeight, density = devicePixelRatio) {
    // A few pauses must not flatten the rest, so the axis ends a little above the 99th percentile. They sit on its edge.
    const every = Math.ceil(beats.count / 10_000);
    const known = sortedValues(beats.rr.filter((_, beat) => beat % every === 0));
    this.topS = clamp(Math.ceil((2 * 1.2 * (known[Math.floor(0.99 * known.length)] ?? 0)) / SECOND) / 2, 1, MAX_RR_S);
    Object.assign(this, { width, height });
    Object.assign(this.canvas, { width: width * density, height: height * density });
    const context = this.canvas.getContext("2d");
    context.scale(density, density);
    this.drawAxes(context);
    this.drawBeats(context, density);
    this.placeMarkers();
    this.drawLegend();
  },

  drawAxes(context) {
    const [left, right, bottom] = [this.toX(0), this.toX(data.length), this.toY(0)];
    const fill = (colour, ...box) => Object.assign(context, { fillStyle: colour }).fillRect(...box);
    const write = (text, x, y, textAlign) =>
      Object.assign(context, { fillStyle: "#5b6672", textAlign, font: "11px system-ui, sans-serif" }).fillText(text, x, y);
    for (const kind of DRAWING_ORDER) {
      context.fillStyle = `${KINDS[kind].colour}40`;
      context.fill(new Path2D(spansPath(shown.spans, kind, (sample) => this.toX(sample), MARGIN.top, bottom - MARGIN.top)));
    }
    for (let rrS = 0; rrS <= this.topS; rrS += 0.5) {
      const y = this.toY(rrS * SECOND);
      fill("#e6eaee", left, Math.round(y), right - left, 1);
      write(`${rrS === this.topS ? "≥" : ""}${Number((rrS / data.timeScale).toPrecision(2))} s`, left - 6, y + 4, "right");
    }
    for (const sample of timeTicks(right - left)) {
      write(clock(sample), this.toX(sample), bottom + 19, right - this.toX(sample) < 20 ? "right" : "center");
    }
    for (const sample of data.stops ?? []) fill("#1553b8", Math.round(this.toX(sample)), bottom + 2, 1, 4);
  },

  drawBeats(context, density) {
    const size = density * (beats.count > 20_000 ? 1.8 : beats.count > 1000 ? 2.8 : 3.6) * Math.min(1, this.width / 1000);
    data.looks.forEach(({ colour, marker }, label) => {
      const shape = new Path2D(SHAPES[marker]);
      const taken = new Set(); // A day has far more beats than the plot has pixels.
      context.fillStyle = colour;
      for (let beat = 0; beat < beats.count; beat++) {
        if (beats.labels[beat] !== label || Number.isNaN(beats.rr[beat])) continue;
        const [x, y] = [this.toX(beats.samples[beat]), this.toY(beats.rr[beat])];
        const pixel = Math.round(x) * 1024 + Math.round(y);
        if (taken.has(pixel)) continue;
        taken.add(pixel);
        context.setTransform(size, 0, 0, size, x * density, y * density);
        context.fill(shape);
      }
    });
  },

  drawLegend() {
    const entry = (d, fill, text) =>
      html("span", {}, svg("svg", { viewBox: "-1.2 -1.2 2.4 2.4" }, svg("path", { d, fill })), text);
    const kinds = data.kinds.filter(({ kind }) => ofKind(shown.spans, kind).length);
    byId("legend").replaceChildren(
      ...data.looks.map(({ label, colour, marker }) => entry(SHAPES[marker], colour, label === "X" ? "not a beat" : label)),
      ...kinds.map(({ term, colour }) => entry("M-2-2H2V2H-2Z", `${colour}60`, term)),
    );
  },

  /** In shares of the width, which hold on paper too. */
  placeMarkers() {
    for (const [id, range] of [
      ["window", viewer],
      ["range", selection?.type === "range" && selectedRange()],
    ]) {
      byId(id).hidden = !range;
      if (!range) continue;
      const [left, right] = [range.start, Math.min(range.stop, data.length)].map(
        (sample) => (100 * this.toX(sample)) / this.width,
      );
      Object.assign(byId(id).style, { left: `${left}%`, width: `${right - left}%` });
    }
  },

  /** The position of the beat that is drawn nearest to a click, if one is near. */
  beatNear({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    const [first, stop] = [-10, 10].map((pixels) => firstFrom(beats.samples, this.sampleAt(clientX + pixels)));
    let [best, least] = [undefined, Infinity];
    for (let beat = first; beat < stop; beat++) {
      const distance = Math.hypot(
        left + this.toX(beats.samples[beat]) - clientX,
        (top + this.toY(beats.rr[beat] || 0) - clientY) / 3,
      );
      if (distance < least) [best, least] = [beats.samples[beat], distance];
    }
    return best;
  },
};
