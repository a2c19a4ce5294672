// The strip that can be moved, zoomed and measured. Zoomed far out, it wraps into rows.

const VIEWER_WIDTH = data.seconds.viewer * UNITS_PER_S;
const ZOOMS = [0.125, 0.25, 0.5, 1, 2, 4, 8].map((times) => ({
  length: times * data.seconds.viewer * SECOND,
  rows: Math.ceil(times / 2),
}));
const USUAL_ZOOM = 3;
const WIDEST_ZOOM = Math.max(
  USUAL_ZOOM,
  ZOOMS.findLastIndex((zoom) => zoom.length / 2 < data.length),
);
const LEAST_LENGTH = 8 * SECOND; // Of the paper, for a very short recording.

const viewer = {
  host: byId("viewer"),
  zoom: USUAL_ZOOM,
  leads: CLEAREST_LEADS,
  scaleMv: undefined,

  get length() {
    const share = this.zoom > USUAL_ZOOM ? 1 : Math.max(data.length, LEAST_LENGTH) / ZOOMS[USUAL_ZOOM].length;
    return ZOOMS[this.zoom].length * Math.min(share, 1);
  },

  get centre() {
    return (this.start + Math.min(this.stop, data.length)) / 2;
  },

  holds(sample) {
    return this.start <= sample && sample < this.stop;
  },

  /** `event` is underlined for as long as it is in view. */
  show(centre = this.centre, event = this.event) {
    this.start = insideRecording(centre - this.length / 2, this.length);
    this.stop = this.start + this.length;
    this.event = event && overlap({ start: event.start - 1, stop: event.stop + 1 }, this) ? event : undefined;
    if (selection?.host === this.host && "sample" in selection && !this.holds(selection.sample)) select(null);
    this.draw();
    this.load();
  },

  /** Draw again once the files of a full disclosure have arrived, unless the viewer has moved on. */
  async load() {
    const request = (this.request = loadSignal(this.start, this.stop));
    byId("viewer-fault").hidden = true;
    this.host.setAttribute("aria-busy", true);
    const { isNew, fault } = await request.then(
      (loaded) => ({ isNew: loaded }),
      (error) => ({ fault: error.message }),
    );
    if (request !== this.request) return;
    if (fault) Object.assign(byId("viewer-fault"), { hidden: false, textContent: fault });
    if (isNew || fault) this.draw();
    this.host.setAttribute("aria-busy", false);
  },

  draw() {
    const { rows, length: fullLength } = ZOOMS[this.zoom];
    const [length, count] = [Math.min(fullLength / rows, this.length), this.leads.length];
    const options = {
      leads: this.leads,
      event: this.event,
      inViewer: true,
      width: (VIEWER_WIDTH * length * rows) / fullLength,
      lane: rows > 1 ? (count > 1 ? 54 : 80) : count > 2 ? 80 : count > 1 ? 100 : 160,
    };
    const starts = Array.from({ length: rows }, (_, row) => this.start + row * length).filter(
      (start) => start < data.length,
    );
    const drawRows = (scalesMv) => starts.map((start) => new Strip(start, length, { ...options, scalesMv }));
    this.strips = drawRows(this.leads.map(() => this.scaleMv));
    // Rows share their scales, or a wave would seem to grow from one to the next.
    const scalesMv = this.leads.map((_, i) => Math.max(...this.strips.map((strip) => strip.scalesMv[i])));
    if (rows > 1) this.strips = drawRows(scalesMv);
    this.host.replaceChildren(...this.strips.map((strip) => strip.element));
    drawMarksIn(this.host);
    const decimals = this.length < 10 * data.fs ? 1 : 0;
    byId("viewer-time").textContent = `${clock(this.start, decimals)} to ${clock(Math.min(this.stop, data.length), decimals)}`;
    byId("viewer-scale").textContent = scaleInWords((options.width * SECOND) / length, this.leads, scalesMv);
    [byId("zoom-in").disabled, byId("zoom-out").disabled] = [this.zoom === 0, this.zoom === WIDEST_ZOOM];
    rrPlot.placeMarkers();
  },

  /** Show a position, moving only if it is out of view. */
  follow(sample) {
    if (!this.holds(Math.min(sample, data.length - 1))) this.show(sample);
  },

  /** All of an event, if that fits and its signal is at hand; otherwise its onset. */
  frame(event) {
    const needed = event.stop - event.start + 2 * SECOND;
    const fitting = ZOOMS.findIndex((zoom, i) => i >= USUAL_ZOOM && zoom.length >= needed);
    const isWhole = fitting >= 0 && (fitting === USUAL_ZOOM || canReach(event.start, event.stop));
    const isLethal = data.rules.lethal.includes(event.kind) && canReach(event.start, event.start + ZOOMS.at(-1).length);
    this.zoom = Math.min(isWhole ? fitting : isLethal ? WIDEST_ZOOM : USUAL_ZOOM, WIDEST_ZOOM);
    this.show(isWhole ? (event.start + event.stop) / 2 : event.start + this.length / 2 - 4 * SECOND, event);
  },

  /** The nearest place for which the page has signal. */
  reachable(sample) {
    const isAtHand = !data.stops?.length || hasSignal(sample - SECOND, sample + SECOND);
    return isAtHand ? sample : data.stops[nearestTo(data.stops, sample)];
  },

  /** Move on by a strip, or back if `direction` is -1. Time without signal is skipped. */
  page(direction) {
    const centre = this.centre + (direction * 6 * this.length) / 7;
    const ahead = (data.stops ?? []).filter((sample) => direction * (sample - this.centre) > this.length / 2);
    this.show(hasSignal(centre) || !ahead.length ? centre : ahead.at(direction > 0 ? 0 : -1));
  },

  /** `step` is -1 to zoom in. The selection stays in view. */
  zoomBy(step) {
    const anchor = selection?.host === this.host ? (selection.sample ?? selection.ends[selection.active]) : NaN;
    const centre = this.holds(anchor) ? anchor : this.centre;
    this.zoom = clamp(this.zoom + step, 0, WIDEST_ZOOM);
    this.show(centre);
  },

  scrollIntoView() {
    const panel = byId("rhythm");
    (panel.offsetHeight < innerHeight - byId("bar").offsetHeight - 30 ? panel : byId("viewing")).scrollIntoView({
      block: "nearest",
    });
  },

  stripAt(clientY) {
    return this.strips.find((row) => clientY < row.element.getBoundingClientRect().bottom) ?? this.strips.at(-1);
  },

  /** The position nearest to a pointer. */
  locate({ clientX, clientY }) {
    return this.stripAt(clientY).sampleAt(clientX);
  },

  leadAt({ clientY }) {
    const { element, height } = this.stripAt(clientY);
    const box = element.getBoundingClientRect();
    const share = (((clientY - box.top) / box.height) * height - LABEL_BAND) / (height - LABEL_BAND - RIBBON);
    return this.leads[clamp(Math.floor(share * this.leads.length), 0, this.leads.length - 1)];
  },
};
