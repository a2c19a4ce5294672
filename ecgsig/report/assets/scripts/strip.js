// A stretch of signal on paper. Its traces are drawn once; what lies over them is drawn by marks.js, whenever it changes.

const LABEL_BAND = 22;
const RIBBON = 16;
const strips = new WeakMap(); // By SVG element.

const insideRecording = (start, length) => clamp(start, 0, data.length - length);

class Strip {
  /** `example` is a beat to shade, `event` a time to underline, and `scalesMv` override the fitted scale of each lead. */
  constructor(start, length, { width, leads = CLEAREST_LEADS, lane, scalesMv = [], example, event, inViewer = false } = {}) {
    Object.assign(this, { start, stop: start + length, example, event, inViewer });
    this.width = width ?? (length / SECOND) * UNITS_PER_S;
    lane ??= leads.length > 1 ? 80 : 120;
    this.height = LABEL_BAND + lane * leads.length + RIBBON;
    this.element = paper(this.width, this.height);
    [this.under, this.over] = [svg("g", {}), svg("g", {})];
    this.element.append(this.under);
    for (const gap of signalGaps(start, this.stop)) this.drawGap(gap);
    this.scalesMv = leads.map((lead, i) => this.drawLead(lead, LABEL_BAND + i * lane, lane, scalesMv[i]));
    this.element.append(this.over);
    strips.set(this.element, this);
  }

  toX = (sample) => ((sample - this.start) / (this.stop - this.start)) * this.width;

  /** The left edge and width of the part of a range that is on the strip. */
  box({ start, stop }) {
    const [left, right] = [start, stop].map((sample) => clamp(this.toX(sample), 0, this.width));
    return { x: left, width: right - left };
  }

  sampleAt(clientX) {
    const { left, width } = this.element.getBoundingClientRect();
    return Math.round(clamp(this.start + ((clientX - left) / width) * (this.stop - this.start), 0, data.length));
  }

  drawGap(gap) {
    const box = this.box(gap);
    this.element.append(svg("rect", { class: "absent", ...box, y: LABEL_BAND, height: this.height - LABEL_BAND - RIBBON }));
    const text = data.signal.files ? "Signal not loaded" : "Signal not on this page; label with --full-disclosure";
    if (box.width > 300)
      this.element.append(svg("text", { class: "centred", x: box.x + box.width / 2, y: this.height / 2 }, text));
  }

  drawLead(lead, top, height, chosenMv) {
    const trace = readLead(lead, this.start, this.stop - this.start);
    const { middle, range } = extentOf(trace.points);
    // Beats far smaller than usual are enlarged; a pause is not, or its baseline would look like activity.
    const isBeating =
      firstFrom(found.samples, this.stop) - firstFrom(found.samples, this.start) > (this.stop - this.start) / SECOND / 2;
    const scaleMv = chosenMv ?? fittingScale(range, Math.min(lead.height * lead.gain, isBeating ? range : Infinity), height);
    const toY = (mv) => top + height / 2 - ((mv - middle) / scaleMv) * SQUARE;
    this.element.append(
      svg("path", { class: "trace", d: tracePath(trace, this.toX, toY) }),
      ...calibration(lead, scaleMv, this.width - 3, top + height - 2),
    );
    if (this.width > 500) this.element.append(svg("text", { class: "lead", x: 4, y: top + 12 }, lead.name));
    return scaleMv;
  }
}
