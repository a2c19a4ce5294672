// Selection, keys and buttons, and keeping what is shown in step with the decisions.

const byId = (id) => document.getElementById(id);
const cards = [...document.querySelectorAll(".group")];

// What a key acts on: a group's card, one beat's mark on a strip, or nothing.
let selected = null;
const selectedCard = () => selected?.closest(".group");
const isCard = (element) => cards.includes(element);
const membersOf = (element) => (isCard(element) ? groupMembers[cards.indexOf(element)] : [Number(element.dataset.index)]);
const viewerMark = (beat) => document.querySelector(`#viewer .beat[data-index="${beat}"]`);

function nameOf(element) {
  const members = membersOf(element);
  if (isCard(element)) return `Group ${cards.indexOf(element) + 1} (${counted(members.length, "beat")})`;
  return `The beat at ${clock(timeOf(members[0]))}`;
}

function select(element, { scroll = true } = {}) {
  selectedCard()?.classList.remove("within");
  selected?.classList.remove("selected");
  selected = element ?? null;
  selected?.classList.add("selected");
  selectedCard()?.classList.add("within");
  // Enter must confirm the selection, not press whichever button was clicked last.
  if (selectedCard()) selectedCard().focus({ preventScroll: true });
  else document.activeElement.blur();
  if (scroll) reveal();
  showBar();
}

function reveal() {
  (selectedCard() ?? selected?.closest("figure"))?.scrollIntoView({ block: "nearest" });
}

function moveGroup(step) {
  const card = selectedCard();
  const next = card ? cards[clamp(cards.indexOf(card) + step, 0, cards.length - 1)] : null;
  select(next ?? cards.find((other) => !other.classList.contains("done")) ?? cards[0]);
  if (!card) (selected === cards[0] ? byId("groups") : selected)?.scrollIntoView();
}

/** Within a group, step through its examples; on any other strip, through the neighbouring beats. */
function moveBeat(step) {
  const card = selectedCard();
  const stops = card ? [card, ...card.querySelectorAll(".beat.example")] : [];
  if (stops.includes(selected)) return select(stops[clamp(stops.indexOf(selected) + step, 0, stops.length - 1)]);
  const beat = clamp(membersOf(selected)[0] + step, 0, BEATS - 1);
  const sibling = selected.parentNode.querySelector(`.beat[data-index="${beat}"]`);
  if (sibling || !selected.closest("#viewer") || data.stops) return select(sibling ?? card ?? selected);
  timeline.show(timeOf(beat));
  select(viewerMark(beat));
}

/** How many of the beats carry each label, and the commonest. */
function tally(members) {
  const counts = LABELS.map(() => 0);
  for (const beat of members) counts[review.labelOf(beat)]++;
  return { counts, label: counts.indexOf(Math.max(...counts)) };
}

/** The label of a group, leaving aside the beats that were decided one by one. */
function groupLabel(members) {
  const rest = members.filter((beat) => !review.single[beat]);
  return tally(rest.length ? rest : members).label;
}

function decide(label) {
  if (!selected) return say("Choose a group or click a beat first.");
  const members = membersOf(selected);
  label ??= groupLabel(members);
  // A group whose beats were all decided one by one could otherwise never change.
  review.decide(members, label, isCard(selected) && members.some((beat) => !review.single[beat]));
  say(`${nameOf(selected)}: ${data.looks[label].name.toLowerCase()}.`);
  showDecisions();
  if (!isCard(selected)) return reveal();
  // After the last group nothing is selected, so that one key too many changes nothing.
  select(cards[cards.indexOf(selected) + 1]);
}

function undo() {
  if (!review.history.length) return;
  const { group, steps, label } = review.undo();
  const beat = nearestBeat(steps[0]);
  showDecisions();
  say(`Undone: ${counted(steps.length, "beat")} as ${label}.`);
  if (group) select(cards[beats.group[beat]]);
  else if (!selected || isCard(selected) || membersOf(selected)[0] !== beat) {
    select(document.querySelector(`.beat.example[data-index="${beat}"]`) ?? document.querySelector(`.beat[data-index="${beat}"]`));
  }
}

function save() {
  const address = URL.createObjectURL(new Blob([review.toFile()], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href: address, download: data.corrections.file }).click();
  review.markSaved();
  showBar();
  byId("saved").hidden = false;
}

function say(text) {
  byId("message").textContent = text;
}

function showCard(card, group) {
  const members = groupMembers[group];
  const label = groupLabel(members);
  const automatic = beats.automatic[members[0]];
  const decided = members.filter((beat) => review.decided[beat] !== UNDECIDED).length;
  const others = members.length - tally(members).counts[label];
  let verdict = decided ? `${decided.toLocaleString("en")} of ${counted(members.length, "beat")} reviewed` : "Not reviewed";
  if (decided === members.length) {
    verdict = label === automatic ? "✓ Confirmed" : `✓ Changed from ${LABELS[automatic]} to ${LABELS[label]}`;
    if (others) verdict += `, except ${counted(others, "beat")}`;
  }
  setClassOf(card, label);
  card.classList.toggle("done", decided === members.length);
  card.querySelector(".chip").textContent = LABELS[label];
  card.querySelector(".class-name").textContent = data.looks[label].name;
  card.querySelector(".verdict").textContent = verdict;
}

function showBar() {
  const done = cards.filter((card) => card.classList.contains("done")).length;
  const idle = done < cards.length ? "Click a beat, or review the groups" : "Every group is reviewed";
  byId("selection").textContent = selected ? nameOf(selected) : idle;
  byId("choices").hidden = !selected;
  byId("start").hidden = Boolean(selected) || done === cards.length;
  byId("progress").textContent = `${done} of ${counted(cards.length, "group")}${review.unsaved ? " · not saved" : ""}`;
  byId("undo").disabled = !review.history.length;
  byId("save").classList.toggle("primary", review.unsaved);
  byId("no-storage").hidden = review.stored;
}

function showDecisions() {
  const { counts } = tally(beats.samples.keys());
  for (const cell of document.querySelectorAll("[data-count]")) {
    cell.textContent = counts[LABELS.indexOf(cell.dataset.count)].toLocaleString("en");
  }
  document.querySelectorAll(".beat").forEach(labelMark);
  cards.forEach(showCard);
  byId("stale").hidden = !review.history.length;
  byId("saved").hidden = true;
  showBar();
  timelineIsStale = true;
  drawTimelineIfSeen();
}

// A day's RR plot takes a moment to draw, so it waits while it is scrolled out of sight.
let timelineIsStale = true;
function drawTimelineIfSeen() {
  if (!timelineIsStale || (timeline.width && timeline.canvas.getBoundingClientRect().bottom < 0)) return;
  timeline.draw();
  timelineIsStale = false;
}

function onKey(event) {
  const key = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const move = (action, step) => selected && (() => action(step));
  const plain = {
    ...Object.fromEntries(LABELS.map((label, code) => [label, () => event.repeat || decide(code)])),
    Enter: selected && !event.target.closest("button, a") && (() => event.repeat || decide()),
    J: () => moveGroup(1),
    K: () => moveGroup(-1),
    ArrowDown: selectedCard() && move(moveGroup, 1),
    ArrowUp: selectedCard() && move(moveGroup, -1),
    ArrowRight: move(moveBeat, 1),
    ArrowLeft: move(moveBeat, -1),
    U: undo,
    Escape: () => select(isCard(selected) ? null : selectedCard()),
  };
  const action = event.altKey ? null : (event.ctrlKey || event.metaKey ? { S: save, Z: undo } : plain)[key];
  if (!action) return;
  event.preventDefault();
  action();
}

function drawFigures() {
  for (const figure of document.querySelectorAll("figure[data-start]")) {
    const { start, length, beat, event } = figure.dataset;
    figure.append(drawStrip(Number(start), Number(length), { example: Number(beat), event: event && JSON.parse(event) }));
  }
  cards.forEach((card, group) => {
    card.querySelector(".overlay").append(drawOverlay(data.overlays[group]));
    card.querySelector(".when").append(drawOccurrence(groupMembers[group]));
  });
  const kinds = new Set(data.spans.map(([kind]) => kind));
  byId("legend").append(
    ...data.looks.map(({ label, colour, marker }) => legendEntry(SHAPES[marker], colour, label === "X" ? "not a beat" : label)),
    ...[...kinds].map((kind) => legendEntry("M-2-2H2V2H-2Z", `${data.spanColours[kind]}50`, SPAN_NAMES[kind])),
  );
}

function listen() {
  addEventListener("keydown", onKey);
  document.querySelector("main").addEventListener("click", ({ target }) => {
    const element = target.closest(".beat, .group");
    if (element) select(element, { scroll: false });
  });
  for (const card of cards) card.addEventListener("focus", () => selectedCard() === card || select(card, { scroll: false }));
  timeline.canvas.addEventListener("click", (event) => select(viewerMark(timeline.showAt(event.offsetX, event.offsetY))));
  for (const [id, direction] of [["earlier", -1], ["later", 1]]) {
    byId(id).addEventListener("click", () => {
      if (selected?.closest("#viewer")) select(null);
      timeline.page(direction);
    });
  }
  for (const button of document.querySelectorAll("[data-label]")) {
    button.addEventListener("click", () => decide(LABELS.indexOf(button.dataset.label)));
  }
  byId("confirm").addEventListener("click", () => decide());
  byId("start").addEventListener("click", () => moveGroup(1));
  byId("undo").addEventListener("click", undo);
  byId("save").addEventListener("click", save);
  addEventListener("scroll", drawTimelineIfSeen);
  addEventListener("resize", () => timeline.draw());
  addEventListener("beforeunload", (event) => review.unsaved && !review.stored && event.preventDefault());
  // The same recording may be open in another tab.
  addEventListener("storage", ({ key }) => {
    if (key !== STORAGE_KEY) return;
    review.restore();
    showDecisions();
  });
}

drawFigures();
showDecisions();
timeline.show(data.stops?.length ? timeOf(data.stops[0]) : 0);
listen();
if (review.history.length) say(`Restored ${counted(review.history.length, "decision")} from this browser.`);
byId("bar").hidden = !BEATS;
document.body.dataset.ready = "true";
