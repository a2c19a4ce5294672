import pytest

from ecgsig.errors import InputError
from ecgsig.scoring import beat_classes


def test_the_conventions_differ_only_on_two_escape_beats():
    ec57, literature = beat_classes("ec57"), beat_classes("literature")
    differences = {
        symbol: (ec57[symbol], literature[symbol]) for symbol, _ in ec57.items() ^ literature.items()
    }
    assert differences == {"e": ("S", "N"), "j": ("S", "N")}


def test_an_unknown_convention_is_refused():
    with pytest.raises(InputError, match="ec57 or literature"):
        beat_classes("aami")
