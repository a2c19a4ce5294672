"""Open what physiology labs' amplifiers write: BIOPAC through bioread, BrainVision and FIF through MNE."""

import re
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from ecgsig.arrays import Floats
from ecgsig.errors import ReadError
from ecgsig.io import libraries
from ecgsig.io.kinds import Kind, kind_of
from ecgsig.io.leads import LeadChoice
from ecgsig.io.stretches import Contents, Stretch, interrupted, record_of
from ecgsig.record import Record

_SAYS_NOTHING = ("eeg", "misc", "bio")  # The types that MNE and converters give to any channel.
_BREAK = re.compile(r"New Segment|EDGE boundary")
_CUT_SHORT = re.compile(r"Invalid tag|truncated|next file .* does not exist", re.IGNORECASE)


def biopac(path: Path) -> Contents:
    """Each appended segment has a marker, which in later versions says when it began."""
    import bioread

    file = bioread.read(str(path))
    stretches = [
        Stretch(number, x.name, kind_of(x.name, x.units), x.units, float(x.samples_per_second), x.data)
        for number, x in enumerate(file.channels)
    ]
    # Where the start of a file was cut away, markers lie before it, at indices that have wrapped around.
    segments = sorted(
        (
            (((x.sample_index + 2**31) % 2**32 - 2**31) / file.samples_per_second, x.date_created_utc)
            for x in file.event_markers or ()
            if x.type_code == "apnd" or (x.type_code is None and re.fullmatch(r"Segment \d+", x.text))
        ),
        key=lambda each: each[0],
    )
    first_s, began = next((x for x in reversed(segments) if x[0] <= 0), (0.0, None))
    end_s = max((x.stop_s for x in stretches), default=0)
    breaks = [
        (at_s, first_s + (when - began).total_seconds() if began and when and when > began else None)
        for at_s, when in segments
        if 0 < at_s < end_s
    ]
    return interrupted(Contents(stretches), breaks)


def read_mne(path: Path, lead: LeadChoice, _fs: float | None) -> Record:
    name = "BrainVision" if path.suffix.lower() == ".vhdr" else "FIF"
    with libraries.reading(path, name) as caught:
        import mne

        try:
            raw = mne.io.read_raw(path, verbose="warning")
        except FileNotFoundError:
            raise ReadError(f"{path} names a file of samples or markers that is not beside it") from None
        if any(_CUT_SHORT.search(str(warning.message)) for warning in caught):
            raise libraries.damaged(path, name)
        fs, stretches = float(raw.info["sfreq"]), []
        for number, (label, kind) in enumerate(zip(raw.ch_names, raw.get_channel_types(), strict=True)):
            unit = "V" if raw.info["chs"][number]["unit"] == mne.io.constants.FIFF.FIFF_UNIT_V else ""
            stretches.append(Stretch(number, label, _kind(label, kind), unit, fs, _Channel(raw, number)))
        marks = zip(raw.annotations.onset - raw.first_time, raw.annotations.description, strict=True)
        breaks = {float(at_s): None for at_s, text in marks if _BREAK.match(text) and at_s > 1 / fs}
        start = raw.info["meas_date"] and raw.info["meas_date"] + timedelta(seconds=raw.first_time)
        others = tuple(Path(x) for x in raw.filenames if not path.samefile(x))
        return record_of(path, interrupted(Contents(stretches, start, (), others), breaks.items()), lead)


def _kind(label: str, stated: str) -> Kind:
    return kind_of(label) if stated in _SAYS_NOTHING else "ecg" if stated == "ecg" else "other"


@dataclass(frozen=True)
class _Channel:
    """Read only when it is sliced, since most channels are never wanted."""

    raw: Any
    number: int

    def __len__(self) -> int:
        return int(self.raw.n_times)

    def __getitem__(self, span: slice) -> Floats:
        return self.raw.get_data(self.number, span.start, span.stop, verbose="warning")[0]
