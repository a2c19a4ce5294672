// The list of every event, a page at a time. Its spans follow the decisions; the other events are those of the outputs.

const EVENTS_A_PAGE = 12;
const MOST_PRINTED = 60;

const EPISODES = await (async ({ kind, start, length, beats: counts, rate, reviewed }) => {
  const columns = [
    unpack(kind, Int8Array),
    unpack(start, Float64Array),
    unpack(length, Float64Array),
    unpack(counts, Int32Array),
  ];
  columns.push(unpack(rate, Float32Array), unpack(reviewed, Int8Array));
  const [kinds, starts, lengths, sizes, rates, seen] = await Promise.all(columns);
  return Array.from(accumulate(starts), (at, i) => ({
    kind: data.titles[kinds[i]][0],
    start: at,
    stop: at + lengths[i],
    beats: sizes[i],
    rate: rates[i],
    reviewed: Boolean(seen[i]),
  }));
})(data.events);

function eventTitle(event) {
  if (!event.verdict) return TITLES[event.kind];
  return capitalised(spanName(event));
}

const isReviewed = (event) => Boolean(event.verdict || event.reviewed);

function eventSize({ kind, start, stop, beats: count, rate }) {
  if (kind === "vt") {
    const inside = samplesIn({ start, stop }, (beat) => beats.labels[beat] !== NOT_A_BEAT);
    count = inside.length;
    rate = count > 1 && Math.round((60 * data.fs * (count - 1)) / (inside.at(-1) - inside[0]));
  }
  if (count && /run|couplet|vt/.test(kind)) return `${counted(count, "beat")}${rate ? ` at ${rate} bpm` : ""}`;
  return `${duration(stop - start)}${rate && kind !== "pause" ? ` at ${rate} bpm` : ""}`;
}

const eventList = {
  kind: "", // The one that is listed, or all.
  byLength: false,
  page: 0,

  update() {
    const spans = [...shown.spans, ...shown.removed];
    if (JSON.stringify(spans) === this.spansListed) return this.turnTo(this.page);
    this.spansListed = JSON.stringify(spans);
    this.all = [...spans, ...EPISODES].sort(byStart);
    const standing = this.all.filter((event) => event.verdict !== "removed");
    const counts = new Map(data.titles.filter(([kind]) => ofKind(this.all, kind).length).map(([kind]) => [kind, 0]));
    for (const { kind } of standing) counts.set(kind, counts.get(kind) + 1);
    const rhythms = spans.filter((span) => span.kind !== "unreadable" || span.verdict);
    byId("event-progress").textContent = rhythms.length
      ? `${formatted(rhythms.filter(isReviewed).length)} of ${counted(rhythms.length, "episode")} reviewed ·`
      : "";
    byId("event-kind").replaceChildren(
      new Option(`All kinds (${formatted(standing.length)})`, ""),
      ...[...counts].map(([kind, count]) => new Option(`${TITLES[kind]} (${formatted(count)})`, kind)),
    );
    this.choose(counts.has(this.kind) ? this.kind : "", this.byLength, this.page);
  },

  choose(kind, byLength = this.byLength, page = 0) {
    Object.assign(this, { kind, byLength });
    byId("event-kind").value = kind;
    this.listed = kind ? ofKind(this.all, kind) : [...this.all];
    if (byLength) this.listed.sort(longestFirst);
    this.turnTo(page);
  },

  turnTo(page) {
    const pages = Math.ceil(this.listed.length / EVENTS_A_PAGE);
    this.page = clamp(page, 0, pages - 1);
    [byId("page-back").disabled, byId("page-on").disabled] = [this.page === 0, this.page >= pages - 1];
    const first = this.page * EVENTS_A_PAGE;
    const events = this.listed.slice(first, first + EVENTS_A_PAGE);
    this.list(events, `${formatted(first + 1)} to ${formatted(first + events.length)}`);
  },

  /** Paper has no pages to turn, so of a long list it gets the longest events of each kind. */
  listForPrint() {
    const kinds = [...new Set(this.listed.map((event) => event.kind))];
    const each = this.listed.length > MOST_PRINTED ? Math.ceil(MOST_PRINTED / kinds.length) : Infinity;
    const chosen = new Set(kinds.flatMap((kind) => ofKind(this.listed, kind).sort(longestFirst).slice(0, each)));
    this.list(
      this.listed.filter((event) => chosen.has(event)),
      `${each < Infinity ? "The longest of each kind: " : ""}${chosen.size}`,
    );
  },

  list(events, which) {
    byId("event-rows").replaceChildren(...events.map((event) => this.row(event, this.listed.indexOf(event))));
    byId("event-page").textContent = events.length ? `${which} of ${formatted(this.listed.length)}` : "None found";
  },

  row(event, index) {
    const isGrave = data.rules.lethal.includes(event.kind) && event.verdict !== "removed";
    const isAtHand = canReach(event.start, event.start);
    const button = html(
      "button",
      {
        "data-listed": index,
        "aria-current": Boolean(this.current && sameSpan(event, this.current)),
        class: isAtHand ? "" : "no-signal",
      },
      html("span", { class: "note" }, clock(event.start)),
      html("b", { class: isGrave ? "alarm" : "" }, eventTitle(event)),
      html("span", {}, eventSize(event) + (event.reviewed ? " ✓" : "")),
    );
    button.title = eventTitle(event) + (isAtHand ? "" : ". Its signal is not on this page.");
    return html("li", {}, button);
  },

  /** List one kind, or all, so that the next event is the first. */
  restart(kind, byLength) {
    this.choose(kind, byLength);
    [this.current, this.restartedAt] = [undefined, viewer.start];
  },

  open(event) {
    this.current = event;
    const index = this.listed.indexOf(event);
    this.turnTo(index < 0 ? this.page : Math.floor(index / EVENTS_A_PAGE));
    select(null);
    viewer.frame(event);
    if (KINDS[event.kind] && this.all.includes(event)) selectSpan(event);
    say(selection ? "" : `${eventTitle(event)} at ${clock(event.start)}: ${eventSize(event)}.`);
    viewer.scrollIntoView();
  },

  /** From the event that is open or, once the viewer has been moved, from the viewer's place. */
  step(direction) {
    const isOpen = this.current && (this.byLength || viewer.event === this.current);
    const open = isOpen ? this.listed.findIndex((event) => sameSpan(event, this.current)) : -1;
    const from = isOpen ? this.current.start : !this.current && viewer.start === this.restartedAt ? 0 : viewer.start;
    const ahead = this.listed.filter((event) =>
      this.byLength ? true : direction > 0 ? event.start >= from : event.start < from,
    );
    const next = open >= 0 ? this.listed[open + direction] : ahead.at(direction > 0 ? 0 : -1);
    if (next) this.open(next);
    else say(`There is no ${direction > 0 ? "further" : "earlier"} event in the list.`);
  },
};
