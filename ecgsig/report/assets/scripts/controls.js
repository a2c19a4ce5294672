// Buttons and menus.

const BUTTONS = {
  earlier: () => viewer.page(-1),
  later: () => viewer.page(1),
  "zoom-in": () => viewer.zoomBy(-1),
  "zoom-out": () => viewer.zoomBy(1),
  "open-calipers": openCalipers,
  "add-beats": () => {
    setAdding(!isAdding());
    select(null);
    say(isAdding() ? "Click each missed beat on the strip. Esc ends this." : "");
  },
  "all-leads": () => showLeads(viewer.leads.length < LEADS.length ? LEADS : CLEAREST_LEADS),
  "previous-event": () => eventList.step(-1),
  "next-event": () => eventList.step(1),
  "page-back": () => eventList.turnTo(eventList.page - 1),
  "page-on": () => eventList.turnTo(eventList.page + 1),
  "open-help": () => byId("help").showModal(),
  start: () => moveGroup(1),
  save,
};

// These decide, so the second click of a double click is ignored: it would land on the next group.
const DECIDING_BUTTONS = {
  confirm: confirmSelection,
  "add-here": confirmSelection,
  remove: removeSpan,
  withdraw,
};

function pressButton(button, clicks) {
  const { label, mark, listed, open, view, time, kind, retrace: verb } = button.dataset;
  if (BUTTONS[button.id]) BUTTONS[button.id]();
  else if (verb) retrace(verb);
  else if (listed) eventList.open(eventList.listed[listed]);
  else if (open) {
    const wanted = JSON.parse(open);
    eventList.open(eventList.all.find((event) => event.kind === wanted.kind && event.start === wanted.start) ?? wanted);
  } else if (kind) {
    eventList.choose(ofKind(eventList.all, kind).length ? kind : "");
    if (eventList.kind) {
      const standing = eventList.listed.filter((event) => event.verdict !== "removed");
      eventList.open(standing.sort(longestFirst)[0] ?? eventList.listed[0]);
    }
  } else if (view) openInViewer(Number(view));
  else if (time) goTo(viewer.reachable(time * data.fs));
  else if (clicks > 1) return;
  else if (label) decide(LABELS.indexOf(label));
  else if (mark) markSpan(mark);
  else DECIDING_BUTTONS[button.id]?.();
}

addEventListener("click", ({ target, detail: clicks }) => {
  const button = target.closest("button");
  if (!target.closest("#leads")) byId("leads").open = false;
  if (!button || button.closest("dialog")) return;
  pressButton(button, clicks);
  // After a click, Enter confirms the selection. A keyboard user keeps the button, unless it has gone or led to the viewer.
  const { listed, open, view, time, kind } = button.dataset;
  if (clicks || button.hidden || listed || open || view || time || kind)
    (selectedCard() ?? viewer.host).focus({ preventScroll: true });
});

function showLeads(leads) {
  viewer.leads = leads.length > 2 ? inPrintedOrder(leads) : LEADS.filter((lead) => leads.includes(lead));
  for (const [lead, box] of leadBoxes) box.checked = leads.includes(lead);
  byId("all-leads").textContent = leads.length < LEADS.length ? "All" : "The clearest";
  viewer.show();
  showBar();
}

const leadBoxes = new Map(inPrintedOrder(LEADS).map((lead) => [lead, html("input", { type: "checkbox" })]));
for (const [lead, box] of leadBoxes) {
  box.checked = viewer.leads.includes(lead);
  byId("all-leads").before(html("label", {}, box, lead.name));
  box.addEventListener("change", () => {
    const chosen = LEADS.filter((other) => leadBoxes.get(other).checked);
    showLeads(chosen.length ? chosen : [lead]);
  });
}
byId("leads").hidden = LEADS.length < 2;
byId("all-leads").hidden = LEADS.length < 3;

/** A menu that was used with the pointer gives the keys back. */
function onChoice(id, action) {
  let byPointer = false;
  byId(id).addEventListener("pointerdown", () => (byPointer = true));
  byId(id).addEventListener("blur", () => (byPointer = false));
  byId(id).addEventListener("change", ({ target }) => {
    action(target.value);
    if (byPointer) viewer.host.focus({ preventScroll: true });
  });
}

const scaleName = (mv) => (LEADS.every((lead) => lead.millivolts !== null) ? `${5 / mv} mm/mV` : `× ${STANDARD_MV / mv}`);
byId("height").append(...[2, 1, 0.5, 0.25, 0.1].map((mv) => new Option(scaleName(mv), mv)));
onChoice("height", (mv) => Object.assign(viewer, { scaleMv: Number(mv) || undefined }).show());
onChoice("event-kind", (kind) => eventList.restart(kind));
onChoice("event-order", (order) => eventList.restart(eventList.kind, order === "length"));
