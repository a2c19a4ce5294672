// The RR intervals over time, and the strip below them that shows one place.

const MARGIN = { left: 46, right: 10, top: 6, bottom: 24 };
const MAX_RR_S = 3;
const TIME_STEPS_S = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400, 604800];

class Timeline {
  canvas = document.querySelector("#timeline canvas");
  rr = new Float32Array(BEATS);
  centreS = 0;

  toX = (timeS) => MARGIN.left + (timeS / DURATION_S) * (this.width - MARGIN.left - MARGIN.right);
  toY = (rrS) => MARGIN.top + (1 - Math.min(rrS / this.topS, 1)) * (this.height - MARGIN.top - MARGIN.bottom);

  /** RR intervals as decided so far: a false beat joins the two intervals around it. */
  measure() {
    let lastS = NaN;
    for (let beat = 0; beat < BEATS; beat++) {
      if (!beats.follows[beat]) lastS = NaN;
      this.rr[beat] = timeOf(beat) - lastS;
      if (review.labelOf(beat) !== NOT_A_BEAT) lastS = timeOf(beat);
    }
    // A few pauses must not flatten the rest, so the axis ends a little above the 99th percentile. They sit on its edge.
    const known = sortedValues(this.rr);
    this.topS = clamp(Math.ceil(2 * 1.2 * (known[Math.floor(0.99 * known.length)] ?? 0)) / 2, 1, MAX_RR_S);
  }

  draw() {
    this.measure();
    [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    this.canvas.width = this.width * devicePixelRatio;
    this.canvas.height = this.height * devicePixelRatio;
    const context = this.canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    this.drawAxes(context);
    this.drawBeats(context);
    this.placeWindow();
  }

  drawAxes(context) {
    const [left, right, bottom] = [this.toX(0), this.toX(DURATION_S), this.toY(0)];
    const fill = (colour, ...box) => {
      context.fillStyle = colour;
      context.fillRect(...box);
    };
    const write = (text, x, y, align) => {
      Object.assign(context, { fillStyle: "#5b6672", textAlign: align, font: "11px system-ui, sans-serif" });
      context.fillText(text, x, y);
    };
    for (const [kind, start, stop] of data.spans) {
      const x = this.toX(start / data.fs);
      fill(`${data.spanColours[kind]}2c`, x, MARGIN.top, Math.max(1, this.toX(stop / data.fs) - x), bottom - MARGIN.top);
    }
    for (let rrS = 0; rrS <= this.topS; rrS += 0.5) {
      fill("#e6eaee", left, Math.round(this.toY(rrS)), right - left, 1);
      write(`${rrS === this.topS ? "≥" : ""}${rrS} s`, left - 6, this.toY(rrS) + 4, "right");
    }
    const stepS = TIME_STEPS_S.find((step) => this.toX(step) - left > 70) ?? DURATION_S;
    for (let timeS = 0; timeS <= DURATION_S; timeS += stepS) {
      write(clock(timeS), this.toX(timeS), bottom + 19, right - this.toX(timeS) < 20 ? "right" : "center");
    }
    for (const beat of data.stops ?? []) fill("#1553b8", Math.round(this.toX(timeOf(beat))), bottom + 2, 1, 4);
  }

  drawBeats(context) {
    const radius = BEATS > 20_000 ? 1.8 : BEATS > 1000 ? 2.8 : 3.6;
    const plain = context.getTransform();
    data.looks.forEach(({ colour, marker }, label) => {
      const shape = new Path2D(SHAPES[marker]);
      const taken = new Set(); // A day has far more beats than the plot has pixels.
      context.fillStyle = colour;
      for (let beat = 0; beat < BEATS; beat++) {
        if (review.labelOf(beat) !== label || Number.isNaN(this.rr[beat])) continue;
        const [x, y] = [this.toX(timeOf(beat)), this.toY(this.rr[beat])];
        const pixel = Math.round(x) * 1024 + Math.round(y);
        if (taken.has(pixel)) continue;
        taken.add(pixel);
        const size = radius * plain.a;
        context.setTransform(size, 0, 0, size, x * plain.a, y * plain.a);
        context.fill(shape);
      }
    });
  }

  /** The beat drawn nearest to a point, among those whose signal is on the page. */
  beatAt(x, y) {
    let [best, least] = [undefined, Infinity];
    for (const beat of data.stops ?? beats.samples.keys()) {
      const rise = data.stops ? 0 : this.toY(this.rr[beat] || 0) - y;
      const distance = Math.hypot(this.toX(timeOf(beat)) - x, rise / 3);
      if (distance < least) [best, least] = [beat, distance];
    }
    return best;
  }

  /** Show the place under a click. Returns the beat there, unless the click is in a stretch without any. */
  showAt(x, y) {
    const beat = this.beatAt(x, y);
    const near = beat !== undefined && (data.stops || Math.abs(this.toX(timeOf(beat)) - x) < 10);
    this.show(near ? timeOf(beat) : ((x - this.toX(0)) / (this.toX(DURATION_S) - this.toX(0))) * DURATION_S);
    return near ? beat : undefined;
  }

  /** Move one strip on, or back if `direction` is -1. */
  page(direction) {
    const half = data.seconds.viewer / 2;
    if (!data.stops) return this.show(this.startS + half + direction * (2 * half - 2));
    const ahead = data.stops.map(timeOf).filter((timeS) => direction * (timeS - this.centreS) > 0);
    if (ahead.length) this.show(ahead.at(direction > 0 ? 0 : -1));
  }

  show(centreS) {
    const lengthS = data.seconds.viewer;
    this.centreS = centreS;
    this.startS = insideRecording(centreS - lengthS / 2, lengthS);
    this.stopS = Math.min(this.startS + lengthS, DURATION_S);
    document.getElementById("viewer").replaceChildren(drawStrip(this.startS, lengthS, { named: true }));
    document.getElementById("viewer-time").textContent = `${clock(this.startS)} to ${clock(this.stopS)}`;
    this.placeWindow();
  }

  placeWindow() {
    const [left, right] = [this.toX(this.startS), this.toX(this.stopS)];
    Object.assign(document.getElementById("window").style, { left: `${left}px`, width: `${right - left}px` });
  }
}

const timeline = new Timeline();
