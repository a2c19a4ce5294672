// What entries.py wrote into the page.
// Every position and length in these scripts is in samples, unless its name says otherwise.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

async function unpack(text, Type) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Type(await new Response(stream).arrayBuffer());
}

function accumulate(steps) {
  for (let i = 1; i < steps.length; i++) steps[i] += steps[i - 1];
  return steps;
}

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const sortedValues = (points) => points.filter((value) => !Number.isNaN(value)).sort();

/** The index of the first of the rising `samples` that is at least `sample`; their number if there is none. */
function firstFrom(samples, sample) {
  let low = 0;
  for (let high = samples.length; low < high;) {
    const middle = (low + high) >> 1;
    if (samples[middle] < sample) low = middle + 1;
    else high = middle;
  }
  return low;
}

function nearestTo(samples, sample) {
  const after = Math.min(firstFrom(samples, sample), samples.length - 1);
  return after > 0 && sample - samples[after - 1] <= samples[after] - sample ? after - 1 : after;
}

const SECOND = data.fs / data.timeScale; // What a second is to a human heart.
const TOLERANCE = data.seconds.tolerance * data.fs; // Two marks this close are on the same beat.

// Labels are held as indices into LABELS.
const LABELS = data.looks.map((look) => look.label);
const NOT_A_BEAT = LABELS.indexOf("X");
const KINDS = Object.fromEntries(data.kinds.map((entry) => [entry.kind, entry]));
const TITLES = Object.fromEntries(data.titles);

/** The beats that the model found. */
const found = {
  samples: accumulate(await unpack(data.beats.samples, Float64Array)),
  automatic: await unpack(data.beats.automatic, Int8Array),
  applied: await unpack(data.beats.applied, Int8Array),
  confidence: await unpack(data.beats.confidence, Int8Array),
  premature: await unpack(data.beats.premature, Int8Array),
  group: await unpack(data.beats.group, Int32Array),
};
