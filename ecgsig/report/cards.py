"""What the page shows of each beat group and each PVC morphology."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Ints
from ecgsig.beats import Beats
from ecgsig.review.groups import Group
from ecgsig.rhythm import relative_intervals

OVERLAID = 30
LEAST_TYPICAL = 3
MOST_MORPHOLOGIES = 12
TYPICAL_S, EXAMPLE_S, OVERLAY_S = 6.4, 3.2, 0.8
ON_TIME = 0.08  # Breathing moves a sinus interval by about this share.


@dataclass(frozen=True)
class BeatStrip:
    """A strip of `length_s` around one beat of a group."""

    caption: str
    beat: int
    length_s: float


@dataclass(frozen=True, eq=False)
class Card:
    """A group with its example beats, the beats to overlay, and its rhythm context as (term, text) rows."""

    group: Group
    examples: list[BeatStrip]
    overlaid: list[int]
    context: list[tuple[str, str]]


@dataclass(frozen=True)
class Morphology:
    """V beats of one shape. `overlaid` holds sample positions, the surest beat's first."""

    number: int
    count: int
    overlaid: list[int]


def describe_morphologies(beats: Beats) -> list[Morphology]:
    if beats.morphology is None:
        return []
    described = []
    for number in np.unique(beats.morphology[beats.morphology > 0])[:MOST_MORPHOLOGIES].tolist():
        members = np.flatnonzero(beats.morphology == number)
        shown = _spread(members)
        shown = shown[np.argsort(-beats.confidence[shown], kind="stable")]
        described.append(Morphology(number, len(members), beats.samples[shown].tolist()))
    return described


def describe_groups(beats: Beats, groups: Sequence[Group]) -> list[Card]:
    rr_s, shares = (np.append(values, np.nan) for values in (beats.rr_s, relative_intervals(beats)))
    alike = np.r_[False, beats.labels[1:] == beats.labels[:-1], False] & ~np.isnan(rr_s)
    in_af = beats.spans_of("af").holds(beats.samples)
    cards = []
    for group in groups:
        members = group.members
        context = [
            ("RR before", _timing(rr_s[members], shares[members], "early", "late")),
            ("RR after", _timing(rr_s[members + 1], shares[members + 1], "shorter", "longer")),
            (f"Beside another {group.label}", f"{np.mean(alike[members] | alike[members + 1]):.0%}"),
        ]
        if in_af[members].any():
            context.append(("In suspected AF", f"{in_af[members].mean():.0%}"))
        cards.append(Card(group, _examples(members), _spread(members).tolist(), context))
    return cards


def _spread(members: Ints) -> Ints:
    return members[np.linspace(0, len(members) - 1, min(OVERLAID, len(members))).astype(int)]


def _examples(members: Ints) -> list[BeatStrip]:
    """The typical beat, one from halfway down the ranking, and the last few."""
    typical, *others = members.tolist()
    examples = [BeatStrip("Typical", typical, TYPICAL_S)]
    if len(others) > LEAST_TYPICAL:
        examples.append(BeatStrip("Less typical", others[(len(others) - LEAST_TYPICAL) // 2], EXAMPLE_S))
    return examples + [BeatStrip("Least typical", beat, EXAMPLE_S) for beat in others[-LEAST_TYPICAL:]]


def _timing(rr_s: Floats, shares: Floats, short: str, long: str) -> str:
    if np.isnan(shares).all():
        return "unknown"
    change = np.nanmedian(shares) - 1
    verdict = "as usual" if abs(change) < ON_TIME else f"{abs(change):.0%} {short if change < 0 else long}"
    return f"{np.nanmedian(rr_s):.2f} s, {verdict}"
