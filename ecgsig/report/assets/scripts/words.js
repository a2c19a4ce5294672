// Times and counts as text, and times from text.

const formatted = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${formatted(count)} ${noun}${count === 1 ? "" : "s"}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const milliseconds = (length) => formatted(Math.round((1000 * length) / data.fs));
const twoDigits = (value) => String(value).padStart(2, "0");

/** A moment of the recording: 4:07, or 0:04:07 if it lasts an hour, with so many decimals. */
function clock(sample, decimals = 0) {
  const ticks = Math.floor((sample / data.fs) * 10 ** decimals + 1e-6);
  const timeS = Math.floor(ticks / 10 ** decimals);
  const [hours, minutes, seconds] = [timeS / 3600, (timeS / 60) % 60, timeS % 60].map(Math.floor);
  const rest = decimals ? `.${String(ticks % 10 ** decimals).padStart(decimals, "0")}` : "";
  return `${data.length >= 3600 * data.fs ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(seconds)}${rest}`;
}

const clockAhead = (seconds) => data.clockChanges.findLast(([from]) => from <= seconds)?.[1] ?? 0;
const timeOfDay = (sample) =>
  new Date(1000 * (data.startOfDay + sample / data.fs + clockAhead(sample / data.fs))).toISOString().slice(11, 19);

/** The sample at 95, 1:35.2 or 0:01:35; NaN for other text, or for a time past the end. */
function parseClock(text) {
  const tidy = text.trim().replace(",", ".");
  if (!/^(\d+:){0,2}\d+(\.\d*)?$/.test(tidy)) return NaN;
  const sample = Math.round(tidy.split(":").reduce((sum, part) => 60 * sum + Number(part), 0) * data.fs);
  return sample < data.length + data.fs ? Math.min(sample, data.length) : NaN;
}

function duration(length) {
  const timeS = length / data.fs;
  if (timeS < 59.5) return `${timeS.toFixed(timeS < 10 ? 1 : 0)} s`;
  const [large, small, amount] = timeS < 3599.5 ? ["min", "s", Math.round(timeS)] : ["h", "min", Math.round(timeS / 60)];
  return `${Math.floor(amount / 60)} ${large}${amount % 60 ? ` ${amount % 60} ${small}` : ""}`;
}

const TIME_STEPS_S = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400, 604800];

/** Round times along an axis of so many pixels that spans the recording. */
function timeTicks(pixels) {
  const step =
    data.fs * (TIME_STEPS_S.find((stepS) => (stepS * data.fs * pixels) / data.length > 70) ?? TIME_STEPS_S.at(-1));
  return Array.from({ length: 1 + Math.floor(data.length / step) }, (_, i) => i * step);
}
