import numpy as np
import pytest
from PyEMD import EMD

from ecgsig.detection import emd
from ecgsig.leads.filters import WORK_HZ, to_work_rate

INSIDE = slice(1400, -1400)  # The two treat the ends differently, and that fades within 11 seconds.


def by_pyemd(signal, sifts):
    decomposition = EMD(FIXE=sifts, spline_kind="cubic", nbsym=2, extrema_detection="simple")
    return decomposition.emd(signal, max_imf=1)[0]


@pytest.fixture(scope="module")
def minute(sample_signal):
    return to_work_rate(sample_signal[:21600].astype(np.float32), 360).astype(np.float64)


@pytest.mark.parametrize("sifts", [1, 10])
def test_sifting_equals_pyemd(minute, sifts):
    assert np.allclose(emd.sift(minute, sifts)[INSIDE], by_pyemd(minute, sifts)[INSIDE], atol=1e-9, rtol=0)


def test_masking_equals_pyemd_with_the_sine_added_and_subtracted(minute):
    sine = 3 * np.sin(2 * np.pi * 13 * np.arange(len(minute)) / WORK_HZ)
    expected = (by_pyemd(minute + sine, 1) + by_pyemd(minute - sine, 1)) / 2
    mode = emd.masked_mode(minute.astype(np.float32), mask_hz=13, amplitude=3)
    assert np.allclose(mode[INSIDE], expected[INSIDE], atol=1e-3)


def test_masking_takes_a_fast_burst_and_leaves_the_slow_wave_between_bursts():
    t = np.arange(2400) / WORK_HZ
    bursts = np.sin(2 * np.pi * 15 * t) * np.exp(-0.5 * ((t % 2 - 1) / 0.06) ** 2)
    mixed = (bursts + 0.5 * np.sin(2 * np.pi * 2 * t)).astype(np.float32)
    assert np.abs(emd.masked_mode(mixed, mask_hz=13, amplitude=3) - bursts)[100:-100].max() < 0.2
    assert np.abs(emd.sift(mixed) - bursts)[100:-100].max() > 0.4


@pytest.mark.parametrize("signal", [np.zeros(50), np.arange(50.0), np.ones(1)])
def test_a_signal_without_extrema_is_left_as_it_is(signal):
    assert np.array_equal(emd.sift(signal, 3), signal)
