"""The settings of the pipeline, and the two recipes."""

from dataclasses import dataclass
from typing import Any

from ecgsig.detection.candidates import PeakSettings
from ecgsig.features.templates import TemplateSettings


@dataclass(frozen=True)
class Settings:
    """All that labelling must do as training did. A model stores its own.

    Attributes
    ----------
    context
        Whether classifiers judge the candidate peaks, and whether the patient's own beat and the rhythm are
        added to the thresholded similarities. Without it, a fixed height decides what is a beat.
    """

    peaks: PeakSettings = PeakSettings()  # noqa: RUF009 (frozen)
    templates: TemplateSettings = TemplateSettings()  # noqa: RUF009
    context: bool = True

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Settings":
        peaks = stored["peaks"] | {"band_hz": tuple(stored["peaks"]["band_hz"])}
        return cls(PeakSettings(**peaks), TemplateSettings(**stored["templates"]), bool(stored["context"]))


RECIPES = {
    "default": Settings(),
    # The paper leaves its EMD settings open. These made the fewest errors in a small search on DS1.
    "paper": Settings(
        PeakSettings(method="classic", band_hz=(5.0, 40.0), modes=2, least_height=0.27, spacing_s=0.25),
        TemplateSettings(neighbours=None, length=128, radius=12, per_class=16),
        context=False,
    ),
}
