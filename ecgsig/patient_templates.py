"""The beat shapes that were found in one recording."""

from dataclasses import dataclass

import numpy as np

from ecgsig.arrays import Floats, Ints, Labels


@dataclass(frozen=True, eq=False, repr=False)
class PatientTemplates:
    """The patient's templates, the commonest first. A beat's template ``n`` is row ``n - 1``.

    Attributes
    ----------
    signal
        ``(templates, samples, leads)`` mean beats in the record's units, filtered to 0.5 to 38 Hz. In a long
        recording they show the latest beats most. A lead that never showed a template is NaN.
    times_s
        ``(samples,)`` from the middle of the QRS complex.
    leads, units
        Those of the record.
    counts, labels
        ``(templates,)`` how many beats each has, and the commonest automatic label among them.

    Examples
    --------
    >>> import ecgsig
    >>> beats = ecgsig.label(ecgsig.read(ecgsig.SAMPLE))
    >>> commonest = beats.templates.signal[0]
    >>> str(beats.templates.labels[0]), len(beats[beats.template == 1]) == int(beats.templates.counts[0])
    ('N', True)
    """

    signal: Floats
    times_s: Floats
    leads: tuple[str, ...]
    units: tuple[str, ...]
    counts: Ints
    labels: Labels

    def __len__(self) -> int:
        return len(self.signal)

    def __repr__(self) -> str:
        return f"<PatientTemplates: {len(self)} of {self.counts.sum()} beats in {', '.join(self.leads)}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PatientTemplates) and all(
            np.array_equal(value, getattr(other, name), equal_nan=name == "signal")
            for name, value in vars(self).items()
        )
