"""Labelling samples as they arrive, by the same pipeline on a sliding window."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ecgsig.arrays import Floats
from ecgsig.beats import OBSCURED, Beats
from ecgsig.errors import InputError
from ecgsig.labelling.arguments import ModelLike, as_model
from ecgsig.labelling.pieces import own_beats
from ecgsig.labelling.pipeline import label_record
from ecgsig.labelling.time_scale import at_human_pace
from ecgsig.record import Record
from ecgsig.rhythm.lethal import VT_BEATS, vt_spans
from ecgsig.spans import Spans
from ecgsig.templates.bank import Bank

# In the seconds of a human heart.
_FIRST_S, _STEP_S = 10.0, 2.0  # When the window is first labelled, and how often after that.
_AHEAD_S = 0.98  # A beat is settled with this much signal after it, which mostly holds the next.
_WINDOW_S = 60.0
_SILENT_S = 30.0  # After so long without a beat, the window keeps its older half to measure the silence by.


class Stream:
    """Labels a signal as it arrives. This is not a patient monitor.

    Each beat is given once, within 3 s of signal after its peak, and is never taken back. The first come
    after 10 s. The result does not depend on how the samples are cut into chunks.

    Parameters
    ----------
    fs
        The sampling rate in hertz.
    model
        A model or its file. The shipped one by default.
    time_scale
        How many times as fast as a human heart this one runs.

    Examples
    --------
    >>> import ecgsig
    >>> signal = ecgsig.read(ecgsig.SAMPLE).read(0, 7200)
    >>> stream = ecgsig.Stream(fs=360)
    >>> parts = [stream.push(signal[i : i + 180]) for i in range(0, len(signal), 180)] + [stream.flush()]
    >>> sum(map(len, parts)) > 30
    True
    """

    def __init__(self, fs: float, *, model: ModelLike = None, time_scale: float = 1.0) -> None:
        if time_scale is None:
            raise InputError("a stream does not find the time scale; state it, or leave it at 1")
        self._second = at_human_pace(Record.from_array(np.zeros(2), fs=fs), time_scale).fs
        self._fs, self._scale, self._model, self._bank = float(fs), float(time_scale), as_model(model), Bank()
        self._window: Floats | None = None
        self._chunks: list[Floats] = []
        self._pushed = self._taken = self._settled = self._banked = self._steps = 0
        self._is_flushed = False
        self._nothing = Beats(
            np.empty(0, np.int64), np.empty(0, "U1"), np.empty(0), self._fs, 0, time_scale=self._scale
        )
        self._recent, self._latest = self._nothing, Spans()  # The last few beats, and each kind's last span.

    def push(self, samples: ArrayLike) -> Beats:
        """Take more of the signal.

        Parameters
        ----------
        samples
            One number, ``(samples,)`` or ``(samples, leads)``, in any unit and with NaN for gaps.

        Returns
        -------
        Beats
            Those that are newly settled, counted from the stream's first sample; ``length`` is how far it is
            settled. A span is given, from its start, for as long as it lasts, and so is its warning.
        """
        if len(chunk := self._checked(samples)):
            self._chunks.append(chunk)
            self._pushed += len(chunk)
        parts = []
        while (due := round((_FIRST_S + self._steps * _STEP_S) * self._second)) <= self._pushed:
            parts.append(self._settle(due, due - round(_AHEAD_S * self._second)))
            self._steps += 1
        return self._together(parts)

    def flush(self) -> Beats:
        """End the stream, and give the rest of its beats as `push` does."""
        parts = [self._settle(self._pushed, self._pushed)] if self._settled < self._pushed else []
        self._is_flushed = True
        return self._together(parts)

    def _checked(self, samples: ArrayLike) -> Floats:
        if self._is_flushed:
            raise InputError("this stream has been flushed; start a new one")
        try:
            chunk = np.array(samples, np.float64, ndmin=1)  # A copy, since the caller may reuse its buffer.
        except (TypeError, ValueError) as error:
            raise InputError(f"a stream takes numbers: {error}") from None
        chunk = chunk[:, None] if chunk.ndim == 1 else chunk
        if self._window is None and chunk.ndim == 2 and len(chunk):
            Record.from_array(
                np.zeros((2 * chunk.shape[1], chunk.shape[1])), fs=self._fs
            )  # It limits the leads.
            self._window = chunk[:0]
        leads = chunk.shape[-1] if self._window is None else self._window.shape[1]
        if chunk.ndim != 2 or (len(chunk) and chunk.shape[1] != leads):
            raise InputError(f"this stream takes (samples, {leads}) arrays, not {np.shape(samples)}")
        return chunk

    def _settle(self, end: int, stop: int) -> Beats:
        """The beats before the sample ``stop``, as the signal up to ``end`` shows them."""
        found = self._labelled(end)
        samples = found.samples + (offset := end - found.length)
        last = self._recent.samples[-1] if len(self._recent) else None
        own = own_beats(samples, self._settled, stop, last, self._second)
        own &= ~self._latest.of_kind(*OBSCURED, "asystole").holds(samples)
        new = replace(found[own].as_complete(), samples=samples[own], length=stop)
        spans = self._latest | self._settled_spans(found.spans.shift(offset), stop)
        known = replace(replace(self._recent, length=stop).join(new), spans=spans)
        spans |= vt_spans(known)
        changed = Spans(x for x in spans if x not in self._latest)
        self._recent, self._settled = known[1 - VT_BEATS :].as_complete(), stop
        self._latest = Spans({x.kind: x for x in spans}.values())
        blocks = found.block_warnings if new.atria is not None and new.atria.any() else ()
        return replace(
            new,
            spans=changed,
            notices=(*blocks, *found.notices),
            first_rr_s=float(known.rr_s[-len(new)]) if len(new) else np.nan,
            morphology=None,  # These are numbered within one window.
            template=None,
            templates=None,
        )

    def _settled_spans(self, spans: Spans, stop: int) -> Spans:
        """Less ``vt``, which follows from the given beats. A silence is known only once it has lasted."""
        since = max(self._recent.samples.max(initial=-1) + 1, stop - round(_SILENT_S / 2 * self._second))
        silences = spans.of_kind("asystole").crop(int(since), stop) - self._latest.of_kind(*OBSCURED)
        return spans.of_kind("af", *OBSCURED).crop(self._settled, stop) | silences

    def _labelled(self, end: int) -> Beats:
        """The window, once it is moved on to the sample ``end``."""
        assert self._window is not None
        waiting = self._chunks[0] if len(self._chunks) == 1 else np.concatenate(self._chunks)
        window = np.concatenate((self._window, waiting[: end - self._taken]))
        self._chunks, self._taken = [waiting[end - self._taken :]], end
        length, silent = (round(x * self._second) for x in (_WINDOW_S, _SILENT_S))
        if (
            len(window) > length
            and len(self._recent)
            and end - self._recent.samples[-1] > len(window) - silent
        ):
            head, tail = window[: length - silent], window[-silent:]
            window = np.concatenate((head + np.nan_to_num(tail[0] - head[-1], posinf=0, neginf=0), tail))
        self._window = window = window[-length:]
        record = Record.from_array(window[:, 0] if window.shape[1] == 1 else window, fs=self._fs)
        found, bank = label_record(record, self._model, None, self._scale, bank=self._bank)
        if end - self._banked >= length:  # Windows overlap, and a beat joins the bank once.
            self._bank, self._banked = bank, end
        return found

    def _together(self, parts: list[Beats]) -> Beats:
        parts = [replace(x, length=self._settled) for x in parts or [self._nothing]]
        first_rr_s = next((x.first_rr_s for x in parts if len(x)), np.nan)
        return replace(parts[0].join(*parts[1:]) if parts[1:] else parts[0], first_rr_s=first_rr_s)
