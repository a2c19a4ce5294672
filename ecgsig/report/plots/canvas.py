"""What every plot starts with: its axes, and the stretch of signal that it shows."""

from matplotlib import pyplot as plt
from matplotlib.axes import Axes

from ecgsig.errors import InputError
from ecgsig.record import Record

INK, FAINT, ACCENT = "#1c2530", "#aab2bb", "#1553b8"


def axes_or_new(ax: Axes | None, width: float, height: float) -> Axes:
    return plt.subplots(figsize=(width, height), layout="constrained")[1] if ax is None else ax


def draw_grid(ax: Axes) -> None:
    """ECG paper at the axes' ticks."""
    ax.grid(which="major", color="#efc2c2", linewidth=0.8)
    ax.grid(which="minor", color="#f9e3e3", linewidth=0.6)
    ax.set_axisbelow(True)


def sample_span(record: Record, start_s: float, duration_s: float) -> tuple[int, int]:
    """The first sample and the one past the last, clipped to the record."""
    if not (0 <= start_s < record.duration_s and duration_s > 0):
        raise InputError(
            f"{record.name} ({record.duration_s:.1f} s) has no {duration_s:g} s from {start_s:g} s on; "
            "give start_s and duration_s in seconds"
        )
    start = int(start_s * record.fs)
    return start, max(start + 1, round(min(record.length, (start_s + duration_s) * record.fs)))


def lead_index(record: Record, lead: int | str) -> int:
    names = [name.casefold() for name in record.leads]
    if isinstance(lead, str) and lead.casefold() in names:
        return names.index(lead.casefold())
    if not isinstance(lead, str) and 0 <= lead < len(names):
        return lead
    raise InputError(f"{record.name} has no lead {lead!r}; give the name or index of one of {record.leads}")
