// Times and counts as text, and times from text.

const formatted = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${formatted(count)} ${noun}${count === 1 ? "" : "s"}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const milliseconds = (length) => formatted(Math.round((1000 * length) / data.fs));
const twoDigits = (value) => String(value).padStart(2, "0");

const DAY_S = 86400;
const BY_CLOCK = data.startOfDay !== null;
const clockAhead = (seconds) => data.clockChanges.findLast(([from]) => from <= seconds)?.[1] ?? 0;

/** A moment, with so many decimals: its time of day, or else the time elapsed, as +4:07 or +0:04:07. */
function clock(sample, decimals = 0) {
  const elapsedS = sample / data.fs;
  const ticks = Math.floor((BY_CLOCK ? data.startOfDay + elapsedS + clockAhead(elapsedS) : elapsedS) * 10 ** decimals + 1e-6);
  const timeS = Math.floor(ticks / 10 ** decimals);
  const [hours, minutes, seconds] = [timeS / 3600, (timeS / 60) % 60, timeS % 60].map(Math.floor);
  const rest = `:${twoDigits(seconds)}${decimals ? `.${String(ticks % 10 ** decimals).padStart(decimals, "0")}` : ""}`;
  if (!BY_CLOCK) return `+${data.length >= 3600 * data.fs ? `${hours}:${twoDigits(minutes)}` : minutes}${rest}`;
  const day = data.length > DAY_S * data.fs ? `day ${1 + Math.floor(hours / 24)} ` : "";
  return `${day}${twoDigits(hours % 24)}:${twoDigits(minutes)}${rest}`;
}

/**
 * The sample at a typed time; NaN for other text, or for a time outside the recording. 95, +1:35.2 and +0:01:35 are elapsed,
 * and so are all times without a clock. With one, 03:00 and day 2 03:00:15 are times of day, and the first such is meant.
 */
function parseClock(text) {
  const [, day, plus, time] = text.trim().replace(",", ".").match(/^(?:day *(\d+) +|(\+) *)?((?:\d+:){0,2}\d+(?:\.\d*)?)$/i) ?? [];
  if (!time) return NaN;
  const parts = time.split(":").map(Number);
  const isOfDay = BY_CLOCK && !plus && parts.length > 1;
  if (isOfDay ? parts[0] > 24 || parts.slice(1).some((part) => part >= 60) : day) return NaN;
  const typedS = (isOfDay ? [...parts, 0].slice(0, 3) : parts).reduce((sum, part) => 60 * sum + part, 0);
  const days = day ? [day - 1] : [0, 1];
  const candidates = !isOfDay
    ? [typedS]
    : days.flatMap((later) =>
        [0, ...data.clockChanges.map(([, ahead]) => ahead)]
          .map((ahead) => [typedS + later * DAY_S - data.startOfDay - ahead, ahead])
          .filter(([elapsedS, ahead]) => elapsedS > -1 && clockAhead(elapsedS) === ahead)
          .map(([elapsedS]) => Math.max(elapsedS, 0)),
      );
  const sample = Math.round(Math.min(...candidates) * data.fs);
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
  const room = 9 * clock(data.length).length + 25;
  const stepS = TIME_STEPS_S.find((each) => (each * data.fs * pixels) / data.length > room) ?? TIME_STEPS_S.at(-1);
  const [step, first] = [stepS, BY_CLOCK ? (stepS - (data.startOfDay % stepS)) % stepS : 0].map((timeS) => timeS * data.fs);
  return Array.from({ length: 1 + Math.floor((data.length - first) / step) }, (_, i) => first + i * step);
}
