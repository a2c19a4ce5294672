// Every step of a review, kept in the browser's storage.
//
// The log only grows. An entry is a step { text, beats, spans }, or { undo } or { redo } with the index of a step. Once it is
// in a file it has that file's time as `save`. A page that was written with that file applied does not play it again.

const STORAGE_PREFIX = "ecgsig-review-2:";
const STORAGE_KEY = STORAGE_PREFIX + data.corrections.document.fingerprint;
const APPLIED_SAVES = data.corrections.document.saves;

const journal = {
  log: [],
  stored: true,

  get unsaved() {
    return this.log.some((entry) => !entry.save);
  },

  /** The indices of the steps that can be undone and redone, the next one last. */
  get stacks() {
    let [done, undone] = [[], []];
    this.log.forEach((entry, index) => {
      if ("undo" in entry) undone.push(done.pop());
      else if ("redo" in entry) done.push(undone.pop());
      else [done[done.length], undone] = [index, []];
    });
    return { done, undone };
  },

  get unapplied() {
    return this.log.filter((entry) => !APPLIED_SAVES.includes(entry.save));
  },

  stepOf(entry) {
    return this.log[entry.undo ?? entry.redo] ?? entry;
  },

  add(entry) {
    this.log.push(entry);
    this.store();
  },

  /** Note that all is being saved. Returns the times of every file that the new one includes, its own last. */
  markSaved() {
    const earlier = [...new Set([...APPLIED_SAVES, ...this.log.map((entry) => entry.save).filter(Boolean)])].sort(
      (a, b) => a - b,
    );
    const now = Math.max(Date.now(), (earlier.at(-1) ?? 0) + 1); // The clock may have been put back.
    for (const entry of this.log) entry.save ??= now;
    this.store();
    return [...earlier, now];
  },

  store() {
    const text = JSON.stringify(this.log);
    do {
      try {
        localStorage.setItem(STORAGE_KEY, text);
        return void (this.stored = true);
      } catch {
        this.stored = false; // Storage is full or switched off.
      }
    } while (this.forgetAnother());
  },

  /** Make room by dropping the log of another recording, if all of it is in a file. */
  forgetAnother() {
    try {
      const others = Object.keys(localStorage).filter((key) => key.startsWith(STORAGE_PREFIX) && key !== STORAGE_KEY);
      const spare = others.find((key) => JSON.parse(localStorage.getItem(key)).every((entry) => entry.save));
      if (spare) localStorage.removeItem(spare);
      return Boolean(spare);
    } catch {
      return false;
    }
  },

  restore() {
    if (!this.stored) return; // What is in memory is the only whole copy.
    try {
      const kept = JSON.parse(localStorage.getItem(STORAGE_KEY));
      if (Array.isArray(kept)) this.log = kept;
    } catch {
      this.stored = false;
    }
  },

  /** The decisions that a page of release 0.1.0 stored and never saved, as { label, group, steps }. */
  leftByRelease1() {
    try {
      const kept = !this.log.length && JSON.parse(localStorage.getItem(STORAGE_KEY.replace("-2:", "-1:")));
      return kept ? kept.history.slice(kept.saved) : [];
    } catch {
      return [];
    }
  },
};
