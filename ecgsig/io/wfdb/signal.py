"""One WFDB signal file: decoded, with the checks that wfdb leaves out."""

import bisect
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.errors import ReadError
from ecgsig.io.lead_names import shown_name
from ecgsig.io.wfdb.header import Signal
from ecgsig.io.wfdb.storage import BYTES_PER_SIX, COMPRESSED, DECODED_HERE, INVALID, read_flac, read_samples

DIFFERENCES = "8"  # The format that stores each sample as a step from the one before.
CATCH_UP_FRAMES = 1 << 20


class SignalFile:
    """The signals that share a file.

    Checksums are summed over the spans as they are read, so a pass from start to end verifies the file at
    no extra cost, and the read that reaches the end raises if they are wrong.
    """

    def __init__(self, path: Path, signals: Sequence[Signal], frames: int | None) -> None:
        self.path, self.signals, self.format = path, signals, signals[0].format
        if self.format not in BYTES_PER_SIX:
            raise ReadError(f"{path}: the header gives an unknown signal format, {self.format[:20]}")
        if not path.is_file():
            raise ReadError(f"the signal file {path} is missing")
        held = self._frames_held()
        if frames is not None and held < frames:
            raise ReadError(
                f"{path} is truncated: it holds {held:,} of the {frames:,} samples that its header states; "
                "copy or download it again"
            )
        self.frames = held if frames is None else frames
        # The format checks sums only where a length is stated. Many programs write 0 for "not computed".
        self._checksums = [(signal.checksum or None) if frames else None for signal in signals]
        # These are replaced whole, never edited, so that threads may share a file without a lock.
        self._summed = (0, [0] * len(signals))
        self._levels = [(0, [signal.first_value for signal in signals])]
        self._whole: list[Ints] | None = None

    def load(self) -> None:
        """Decode and verify the whole file now, and serve later reads from memory."""
        if self.frames:
            self._whole = self._digital(0, self.frames)

    def read_into(self, rows: Sequence[tuple[int, Floats]], start: int, stop: int) -> None:
        """Fill each (signal number, array) with frames ``start:stop`` in physical units, NaN if invalid."""
        skews = [self.signals[number].skew for number, _ in rows]
        spans = {skew: self._digital(start + skew, stop + skew) for skew in set(skews)}
        for number, row in rows:
            signal = self.signals[number]
            digital = spans[signal.skew][number]
            row[len(digital) :] = np.nan
            held = row[: len(digital)]
            np.subtract(digital, signal.baseline, out=held, dtype=np.float64)
            held /= signal.gain
            if (invalid := INVALID.get(self.format)) is not None and digital.min(initial=0) <= invalid:
                held[digital == invalid] = np.nan
        if start == 0 and min(skews) > 0:  # No span would ever start at the first stored frame.
            self._digital(0, stop + min(skews))

    def _digital(self, start: int, stop: int) -> list[Ints]:
        stop = min(stop, self.frames)
        if start >= stop:
            return [np.empty(0, np.int16) for _ in self.signals]
        if self._whole is not None:
            pairs = zip(self._whole, self.signals, strict=True)
            return [samples[start * signal.per_frame : stop * signal.per_frame] for samples, signal in pairs]
        digital = self._decode(start, stop, self._levels_at(start))
        self._verify(digital, start, stop)
        return digital

    def _decode(self, start: int, stop: int, levels: list[int]) -> list[Ints]:
        try:
            if self.format in DECODED_HERE:
                decoded = self._by_numpy(start, stop)
            elif self.format in COMPRESSED and len({signal.per_frame for signal in self.signals}) == 1:
                span = (self.signals[0].offset + at * self.signals[0].per_frame for at in (start, stop))
                decoded = list(read_flac(self.path, self.format, len(self.signals), *span))
            else:
                decoded = self._by_wfdb(start, stop, levels)
            return [np.ascontiguousarray(samples) for samples in decoded]
        except Exception as error:  # wfdb and libsndfile raise many kinds, plain Exception among them.
            raise ReadError(f"{self.path} is damaged or truncated ({error}); copy it again") from error

    def _by_numpy(self, start: int, stop: int) -> list[Ints]:
        edges = [0, *accumulate(signal.per_frame for signal in self.signals)]
        stored = read_samples(
            self.path, self.format, self.signals[0].offset, start * edges[-1], stop * edges[-1]
        )
        return [stored.reshape(-1, edges[-1])[:, low:high].ravel() for low, high in pairwise(edges)]

    def _by_wfdb(self, start: int, stop: int, levels: list[int]) -> list[Ints]:
        # The decoder under ``wfdb.rdrecord``, which itself parses the header again for every span, and cannot
        # read a span at all when the header states no length or the file holds differences.
        from wfdb.io._signal import _rd_segment

        count = len(self.signals)
        return _rd_segment(
            file_name=[self.path.name] * count,
            dir_name=str(self.path.absolute().parent),
            pn_dir=None,
            fmt=[self.format] * count,
            n_sig=count,
            sig_len=self.frames,
            byte_offset=[self.signals[0].offset] * count,
            samps_per_frame=[signal.per_frame for signal in self.signals],
            skew=[0] * count,
            init_value=levels,
            sampfrom=start,
            sampto=stop,
            channels=list(range(count)),
            ignore_skew=True,
        )

    def _levels_at(self, frame: int) -> list[int]:
        """Each signal's value just before ``frame``, from which a file of differences carries on."""
        known = self._levels
        at, levels = known[bisect.bisect_right(known, frame, key=lambda entry: entry[0]) - 1]
        while self.format == DIFFERENCES and at < frame:
            stop = min(frame, at + CATCH_UP_FRAMES)
            at, levels = stop, [int(samples[-1]) for samples in self._decode(at, stop, levels)]
            if at > known[-1][0]:
                self._levels = known = [*known, (at, levels)]
        return levels

    def _verify(self, digital: list[Ints], start: int, stop: int) -> None:
        done, sums = self._summed
        if start <= done < stop:
            sums = [
                total + int(samples[(done - start) * signal.per_frame :].sum(dtype=np.int16))
                for total, samples, signal in zip(sums, digital, self.signals, strict=True)
            ]
            self._summed = done, sums = stop, sums
        if done == self.frames:
            for number, (signal, total, checksum) in enumerate(
                zip(self.signals, sums, self._checksums, strict=True)
            ):
                if checksum is not None and (total - checksum) % (1 << 16):
                    name = shown_name(signal.name, f"signal {number}")
                    raise ReadError(
                        f"{self.path} is damaged: {name} does not match the checksum in its header; "
                        "copy or download it again"
                    )

    def _frames_held(self) -> int:
        first = self.signals[0]
        if self.format in COMPRESSED:
            import soundfile

            try:
                with self.path.open("rb") as file, soundfile.SoundFile(file) as sound:
                    return max(0, sound.frames - first.offset) // first.per_frame
            except soundfile.SoundFileError:
                raise ReadError(f"{self.path} is damaged: it is not a FLAC file; copy it again") from None
        samples = max(0, self.path.stat().st_size - first.offset) * 6 // BYTES_PER_SIX[self.format]
        return samples // sum(signal.per_frame for signal in self.signals)
