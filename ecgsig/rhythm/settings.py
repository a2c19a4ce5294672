"""The thresholds behind the summary figures."""

from dataclasses import dataclass, replace

from ecgsig.errors import InputError


@dataclass(frozen=True)
class RhythmSettings:
    """Thresholds, with the values usual in Holter reports.

    They are stated for a human heart, and follow the `Beats.time_scale` of the beats that they are used on.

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
    bradycardia_bpm, bradycardia_s
        Bradycardia is a lower rate for at least this time.
    fewest_nn
        With fewer NN intervals, or fewer pairs of them, there is no SDNN or no RMSSD. Nor is there if they
        cover under a third of the time.

    Examples
    --------
    >>> import ecgsig
    >>> beats = ecgsig.Beats([360, 1260], ["N", "N"], [1, 1], fs=360, length=1440)
    >>> settings = ecgsig.rhythm.RhythmSettings(pause_s=3.0)
    >>> ecgsig.summarise(beats).pauses, ecgsig.summarise(beats, settings).pauses
    (1, 0)
    """

    pause_s: float = 2.0
    run_beats: int = 3
    pattern_beats: int = 3
    rate_window_s: float = 60.0
    doubt_below: float = 0.8
    bradycardia_bpm: float = 50.0
    bradycardia_s: float = 10.0
    fewest_nn: int = 20

    def __post_init__(self) -> None:
        positive = dict.fromkeys(("pause_s", "rate_window_s", "bradycardia_bpm", "bradycardia_s"), 0)
        for name, floor in {**positive, "run_beats": 2, "pattern_beats": 1, "fewest_nn": 1}.items():
            if not getattr(self, name) > floor:
                raise InputError(f"{name} must be above {floor}, not {getattr(self, name)}")

    def scaled(self, time_scale: float) -> "RhythmSettings":
        """In true seconds, for a heart that runs so many times as fast."""
        if time_scale == 1:
            return self
        times = {name: value / time_scale for name, value in vars(self).items() if name.endswith("_s")}
        return replace(self, **times, bradycardia_bpm=self.bradycardia_bpm * time_scale)


DEFAULTS = RhythmSettings()
