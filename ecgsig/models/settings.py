"""The settings of the pipeline, and the two recipes."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ecgsig.detection.candidates import PeakSettings
from ecgsig.features.templates import TemplateSettings
from ecgsig.leads.choice import LeadSettings


@dataclass(frozen=True)
class Decisions:
    """How the stages' log odds become beats, labels and spans. Each was chosen on training records.

    Attributes
    ----------
    arrest_sure_chance, arrest_sure_s, arrest_least_chance, arrest_gap_s
        Fibrillation, tachycardia or standstill needs that many sure seconds. It lasts while its chance is
        above the least, and across gaps of that length.
    suspect_chance, suspect_least_chance
        The same two chances of a tachycardia in unreadable time, which is then called fibrillation.
    least_flutter_s
        A tachycardia without steady beats is flutter if it lasts longer. Less may be only its blurred edge.
    quiet_share, most_drift
        A silent lead shows no wave above that share of its QRS complexes, which blocked P waves stay below,
        and its baseline slides by at most that many times them.
    least_beat_chance
        Makes a candidate a beat. It is below a half, since those in doubt are mostly the ectopic ones.
    shrunken_beat
        So does the dominant shape at a raised gain: least gain and fit, most log odds of standstill, and
        the chance that such a beat is given.
    sure_chance, many_sure, least_mean_chance
        Beats amid unreadable time are kept if that many are sure, or if two are and their mean is that high.
    recurring_fit
        So are they if that many correlate this well with the dominant shape, as noise does not.
    network_shares
        How much of the network's own log odds is added to those of V, F and S. Its errors differ from the
        trees', and the sum does better on new patients than either.
    lookalike_shares, lookalike_falloff
        How much of a beat's log odds comes from its lookalikes, for each task of the stage ``beats``. That is
        halved when the nearest is one over the falloff away, or a lone ectopic beat would follow normal ones.
    doubt_power
        In noise an odd beat is likelier an artefact, so the falloff shrinks by this power of the chance that
        it and its neighbours are beats in a clean lead.
    least_rhythm_odds, least_tachycardia_odds
        From which a run is ventricular, by its beats or by its signal, whatever the dominant beat is.
    wide_rhythm, tachycardia_rr_s, most_p_size
        As in the clinic, a regular wide rhythm (most jitter, least ``qrs_width``, most ``qrs_steepness``) is
        ventricular if it is that fast, or at any rate if it has no P wave (by ``usual_p_size``).
    wide_odds
        The least log odds of V in such a rhythm. About four in five wide tachycardias are ventricular.
    af_reach, af_evidence, af_switch_chance
        The chance of atrial fibrillation is averaged over that many beats to each side. Its log odds, scaled
        since neighbours are not independent, drive a Markov chain that changes state with that chance a beat.
    af_shortest
        Beats in the shortest episode. Fewer cannot be told from a burst of atrial ectopy.
    af_against_s
        What atrial fibrillation takes from the log odds of S.
    class_weights
        What the probabilities of N, S, V, F and Q are multiplied by before the largest is taken. S gains F1
        by it, and paced patients lie much nearer to the boundary than the others do.
    most_v_over_q
        No beat is Q if V is more times as likely than this, or an escape rhythm would pass for pacing.
    """

    arrest_sure_chance: float = 0.8
    arrest_sure_s: int = 2
    arrest_least_chance: float = 0.4
    arrest_gap_s: int = 3
    suspect_chance: float = 0.14
    suspect_least_chance: float = 0.06
    least_flutter_s: float = 2.0
    quiet_share: float = 0.3
    most_drift: float = 1.25
    least_beat_chance: float = 0.4
    shrunken_beat: tuple[float, ...] = (4.0, 0.9, -2.0, 0.97)
    sure_chance: float = 0.95
    many_sure: int = 10
    least_mean_chance: float = 0.78
    recurring_fit: float = 0.95
    network_shares: tuple[float, ...] = (0.35, 2.0, 1.0)
    lookalike_shares: tuple[float, ...] = (0.7, 0.5, 0.3, 0.4)
    lookalike_falloff: tuple[float, ...] = (0.0, 3.0, 3.0, 1.5)
    doubt_power: float = 8.0
    least_rhythm_odds: float = 1.1
    least_tachycardia_odds: float = -0.3
    wide_rhythm: tuple[float, ...] = (0.03, 0.14, 0.42)
    tachycardia_rr_s: float = 0.5
    most_p_size: float = 0.06
    wide_odds: float = 1.4
    af_reach: int = 0
    af_evidence: float = 0.7
    af_switch_chance: float = 0.02
    af_shortest: int = 10
    af_against_s: float = 7.0
    class_weights: tuple[float, ...] = (1.0, 2.0, 1.0, 1.0, 8.0)
    most_v_over_q: float = 2.0


@dataclass(frozen=True)
class Settings:
    """All that labelling must do as training did. A model stores its own.

    Attributes
    ----------
    context
        Whether training fits stages that judge the candidate peaks, and adds the patient's own beat, the
        rhythm and the network to the thresholded similarities. Without it, a fixed height decides what is a
        beat.
    """

    peaks: PeakSettings = PeakSettings()  # noqa: RUF009 (frozen)
    templates: TemplateSettings = TemplateSettings()  # noqa: RUF009
    context: bool = True
    decisions: Decisions = Decisions()
    leads: LeadSettings = LeadSettings()  # noqa: RUF009

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Settings":
        """Every value must be stored, so that none follows a later release's default."""
        parts = {
            name: _complete(type(part), stored[name])
            for name, part in vars(cls()).items()
            if name != "context"
        }
        for name, default in vars(Decisions()).items():
            value = np.array(getattr(parts["decisions"], name))
            if value.shape != np.shape(default) or not np.isfinite(value).all():
                raise ValueError(f"its setting {name} is not valid")
        return cls(context=bool(stored["context"]), **parts)


def _complete(kind: Any, stored: dict[str, Any]) -> Any:
    values = (stored[field.name] for field in fields(kind))
    return kind(*(tuple(value) if isinstance(value, list) else value for value in values))


RECIPES = {
    "default": Settings(),
    # The paper leaves its EMD settings open. These made the fewest errors in a small search on DS1.
    "paper": Settings(
        PeakSettings(method="classic", band_hz=(5.0, 40.0), modes=2, least_height=0.27, spacing_s=0.25),
        TemplateSettings(neighbours=None, length=128, radius=12, per_class=16),
        context=False,
        decisions=Decisions(lookalike_shares=(0.0,) * 4, class_weights=(1.0, 2.0, 1.0, 1.0, 2.0)),
    ),
}
