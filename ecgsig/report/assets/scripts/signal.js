// The signal: the part that is in the page, and the files of a full disclosure beside it.

const { stride: STRIDE, block: BLOCK } = data.signal;
const FILES_HELD = 4;
const USUAL_MV = 1.2; // The height at which the beats of a lead with no known unit are drawn.

async function unpackPart(entry) {
  const blocks = accumulate(await unpack(entry.blocks, Int32Array));
  const part = { places: new Map(Array.from(blocks, (block, place) => [block, place])), leads: new Map() };
  for (const [number, lead] of Object.entries(entry.leads)) {
    part.leads.set(Number(number), { ...lead, points: accumulate(await unpack(lead.points, Int16Array)) });
  }
  return part;
}

const ownPart = await unpackPart(data.signal.part);
const fileParts = new Map();
const loadingFiles = new Map();

const LEADS = data.signal.leads.map((lead) => ({
  ...lead,
  gain: lead.millivolts ?? (lead.height ? USUAL_MV / lead.height : 1),
}));
const CLEAREST_LEADS = LEADS.slice(0, 2).filter((lead, i) => !i || lead.height);
const inPrintedOrder = (leads) => [...leads].sort((a, b) => a.place - b.place);

const blockAt = (sample) => Math.floor(clamp(sample, 0, data.length - 1) / STRIDE / BLOCK);
const fileOf = (block) => Math.floor(block / data.signal.fileBlocks);
const partWith = (block) => fileParts.get(fileOf(block)) ?? (ownPart.places.has(block) ? ownPart : null);

/** The stretches between two samples for which the page has no signal at present. */
function signalGaps(start, stop) {
  const gaps = [];
  for (let block = blockAt(start); block <= blockAt(stop); block++) {
    if (partWith(block)) continue;
    const [from, to] = [block * BLOCK * STRIDE, (block + 1) * BLOCK * STRIDE];
    if (gaps.at(-1)?.stop === from) gaps.at(-1).stop = to;
    else gaps.push({ start: from, stop: to });
  }
  return gaps;
}

const hasSignal = (start, stop = start) => !signalGaps(start, stop).length;
const canReach = (start, stop) => data.signal.files > 0 || hasSignal(start, stop);

/** A lead's points in millivolts, NaN where there is none, and the position of the first. */
function readLead(lead, start, length) {
  const first = Math.floor(start / STRIDE);
  const points = new Float64Array(Math.ceil(length / STRIDE) + 2).fill(NaN);
  for (let block = Math.floor(first / BLOCK); block * BLOCK < first + points.length; block++) {
    const part = partWith(block);
    const [source, place] = [part?.leads.get(lead.number), part?.places.get(block)];
    if (!source || place === undefined) continue;
    const stop = Math.min((block + 1) * BLOCK, first + points.length);
    for (let point = Math.max(block * BLOCK, first); point < stop; point++) {
      const value = source.points[(place - block) * BLOCK + point];
      if (value !== data.signal.invalid) points[point - first] = (source.zero + value * source.step) * lead.gain;
    }
  }
  return { points, at: first * STRIDE + (STRIDE - 1) / 2 };
}

async function loadFile(number) {
  const name = `${location.pathname.replace(/^.*\/|\.[^./]*$/g, "")}.signal-${String(number + 1).padStart(4, "0")}.js`;
  const script = Object.assign(document.createElement("script"), { src: `./${name}` });
  await new Promise((done) => document.head.append(Object.assign(script, { onload: done, onerror: done })));
  script.remove();
  const { fingerprint, stride } = script.signal ?? {};
  if (fingerprint !== data.corrections.document.fingerprint || stride !== STRIDE) {
    throw new Error(`${decodeURIComponent(name)} ${script.signal ? "is of another recording" : "is not beside this page"}.`);
  }
  fileParts.set(number, await unpackPart(script.signal));
}

/** Load the files that hold this stretch. Resolves to whether any was new. */
async function loadSignal(start, stop) {
  const numbers = data.signal.files ? new Set([start, stop].map((sample) => fileOf(blockAt(sample)))) : new Set();
  const lacking = [...numbers].filter((number) => !fileParts.has(number));
  for (const number of fileParts.keys()) {
    if (fileParts.size + lacking.length > FILES_HELD && !numbers.has(number)) fileParts.delete(number);
  }
  for (const number of lacking) {
    if (!loadingFiles.has(number))
      loadingFiles.set(
        number,
        loadFile(number).finally(() => loadingFiles.delete(number)),
      );
  }
  await Promise.all(lacking.map((number) => loadingFiles.get(number)));
  return lacking.length > 0;
}
