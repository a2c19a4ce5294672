// The page's data: beats and signal, unpacked from the gzip and base64 that page.py wrote.

const data = JSON.parse(document.getElementById("data").textContent);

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

// Labels are held as indices into LABELS.
const LABELS = data.looks.map((look) => look.label);
const NOT_A_BEAT = LABELS.indexOf("X");
const UNDECIDED = -1;
const DURATION_S = data.length / data.fs;

const beats = {
  samples: accumulate(await unpack(data.beats.steps, Float64Array)),
  automatic: await unpack(data.beats.automatic, Int8Array),
  applied: await unpack(data.beats.applied, Int8Array),
  confidence: await unpack(data.beats.confidence, Int8Array),
  follows: await unpack(data.beats.follows, Int8Array), // 1 where the time since the last beat is an RR interval
  group: await unpack(data.beats.group, Int32Array),
};
const BEATS = beats.samples.length;
const groupMembers = data.overlays.map(() => []);
beats.group.forEach((group, beat) => groupMembers[group].push(beat));

const POINTS_PER_S = data.fs / data.signal.stride;
const blockPlaces = new Map(Array.from(await unpack(data.signal.blocks, Int32Array), (block, i) => [block, i]));
const leads = await Promise.all(data.signal.steps.map(async (text) => accumulate(await unpack(text, Int16Array))));

const timeOf = (beat) => beats.samples[beat] / data.fs;
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/** The index of the first beat at or after a sample; BEATS if there is none. */
function beatFrom(sample) {
  let low = 0;
  for (let high = BEATS; low < high; ) {
    const middle = (low + high) >> 1;
    if (beats.samples[middle] < sample) low = middle + 1;
    else high = middle;
  }
  return low;
}

function nearestBeat(sample) {
  const after = Math.min(beatFrom(sample), BEATS - 1);
  return after > 0 && sample - beats.samples[after - 1] <= beats.samples[after] - sample ? after - 1 : after;
}

/** A lead's points in heights of a usual beat; NaN where it is invalid or not on this page. */
function readLead(lead, startS, lengthS) {
  const { block, invalid, unit } = data.signal;
  const first = Math.round(startS * POINTS_PER_S);
  return Float32Array.from({ length: Math.ceil(lengthS * POINTS_PER_S) + 1 }, (_, i) => {
    const place = blockPlaces.get(Math.floor((first + i) / block));
    const value = place === undefined ? invalid : leads[lead][place * block + ((first + i) % block)];
    return value === invalid ? NaN : value / unit;
  });
}

function clock(timeS) {
  const [hours, minutes, seconds] = [timeS / 3600, (timeS / 60) % 60, timeS % 60].map(Math.floor);
  const two = (value) => String(value).padStart(2, "0");
  return hours ? `${hours}:${two(minutes)}:${two(seconds)}` : `${minutes}:${two(seconds)}`;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
