from pathlib import Path

import pytest

from ecgsig.cli import main


def test_the_demo_ends_by_pointing_to_its_page(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="0"):
        main(["demo"])
    printed = capsys.readouterr().out
    assert "trained on this record" in printed and "ventricular ectopic" in printed
    assert "<html" in Path(printed.splitlines()[-1].split(": ", 1)[1]).read_text(encoding="utf-8")
