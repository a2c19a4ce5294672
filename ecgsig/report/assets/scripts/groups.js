// The cards of the beat groups.

const cards = [...document.querySelectorAll(".group")];
const groupMembers = cards.map(() => []); // Indices into `found`.
found.group.forEach((group, beat) => groupMembers[group]?.push(beat));

const groupSamples = (group, test = () => true) =>
  groupMembers[group].filter((beat) => test(beatDecisions.onFound[beat])).map((beat) => found.samples[beat]);
const isDone = (card) => card.classList.contains("done");

/** A group's label, which leaves aside the beats that were decided singly, and how many beats are in each state. */
function tally(group) {
  const [together, alone] = [LABELS.map(() => 0), LABELS.map(() => 0)];
  let [decided, unapplied] = [0, 0];
  for (const beat of groupMembers[group]) {
    const code = beatDecisions.onFound[beat];
    (isSingle(code) ? alone : together)[isDecided(code) ? code % SINGLY : found.automatic[beat]]++;
    decided += isDecided(code);
    unapplied += !sameDecision(code, found.applied[beat]);
  }
  const counts = together.some(Boolean) ? together : alone;
  const label = counts.indexOf(Math.max(...counts));
  return { label, decided, unapplied, others: groupMembers[group].length - together[label] - alone[label] };
}

function showCard(card, group) {
  const { label, decided, unapplied, others } = tally(group);
  const [size, automatic] = [groupMembers[group].length, found.automatic[groupMembers[group][0]]];
  let verdict = decided ? `${formatted(decided)} of ${counted(size, "beat")} reviewed` : "Not reviewed";
  if (decided === size) {
    verdict = label === automatic ? "✓ Confirmed" : `✓ Changed from ${LABELS[automatic]} to ${LABELS[label]}`;
    if (others) verdict += `, except ${counted(others, "beat")}`;
  }
  if (unapplied) verdict += decided ? " · not yet applied" : " · withdrawal not yet applied";
  if (card.querySelector(".verdict").textContent === verdict && card.classList.contains(`is-${LABELS[label]}`)) return;
  LABELS.forEach((name, code) => card.classList.toggle(`is-${name}`, code === label));
  card.classList.toggle("done", decided === size);
  card.classList.toggle("unapplied", unapplied > 0);
  card.querySelector(".chip").textContent = LABELS[label];
  card.querySelector(".class-name").textContent = data.looks[label].name;
  card.querySelector(".verdict").textContent = verdict;
}
