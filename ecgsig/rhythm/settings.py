"""The thresholds behind the summary figures."""

from dataclasses import dataclass

from ecgsig.errors import InputError


@dataclass(frozen=True)
class RhythmSettings:
    """Thresholds, with the values usual in Holter reports.

    Attributes
    ----------
    pause_s
        An RR interval longer than this is a pause.
    run_beats
        This many ectopic beats in a row, or more, are a run.
    pattern_beats
        Bigeminy and trigeminy need this many ectopic beats.
    rate_window_s
        The lowest and highest heart rate are averages over this time.
    doubt_below
        A beat with a lower confidence is doubtful.
    """

    pause_s: float = 2.0
    run_beats: int = 3
    pattern_beats: int = 3
    rate_window_s: float = 60.0
    doubt_below: float = 0.8

    def __post_init__(self) -> None:
        for name, floor in {"pause_s": 0, "run_beats": 2, "pattern_beats": 1, "rate_window_s": 0}.items():
            if not getattr(self, name) > floor:
                raise InputError(f"{name} must be above {floor}, not {getattr(self, name)}")


DEFAULTS = RhythmSettings()
