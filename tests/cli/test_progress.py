import sys

from ecgsig.cli import progress


def test_a_log_gets_a_line_only_now_and_then(monkeypatch, capsys):
    with progress.progress("Work") as advance:
        advance(1, 4)
        monkeypatch.setattr(progress, "LOG_INTERVAL_S", 0)
        advance(2.4, 4)
    assert tuple(capsys.readouterr()) == ("", "Work: 2 of 4 (60%)\n")


def test_one_long_record_gets_each_share_once_and_is_not_done_early(monkeypatch, capsys):
    monkeypatch.setattr(progress, "LOG_INTERVAL_S", 0)
    with progress.progress("Work") as advance:
        for done in (0.05, 0.051, 0.052, 0.999):
            advance(done, 1)
    assert capsys.readouterr().err == "Work: 5%\nWork: 99%\n"


def test_a_terminal_gets_a_bar(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress("Work") as advance:
        advance(3, 4)
    assert "3/4" in capsys.readouterr().err
