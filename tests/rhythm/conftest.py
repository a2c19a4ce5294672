import numpy as np
import pytest

from ecgsig.beats import Beats, Span


@pytest.fixture(scope="session")
def make_beats():
    """Beats from a string of labels, at 1 kHz so that samples are milliseconds. The first is at 500 ms."""

    def make(labels, rr_ms=1000, spans=()):
        steps = np.broadcast_to(rr_ms, max(len(labels) - 1, 0))
        samples = np.cumsum([500, *steps])[: len(labels)]
        return Beats(
            samples,
            np.array(list(labels), "U1"),
            np.ones(len(labels)),
            fs=1000.0,
            length=int(samples.max(initial=0)) + 500,
            spans=tuple(sorted((Span(*span) for span in spans), key=lambda span: span.start)),
        )

    return make
