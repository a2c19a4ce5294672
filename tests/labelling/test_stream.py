import subprocess
import sys
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest

import ecgsig
from ecgsig import Spans, scoring
from ecgsig.errors import InputError
from ecgsig.io.text.lines import SampleLines

FS = 360


def streamed(signal, sizes):
    """Each result, with the number of samples that had been pushed."""
    stream, edges = ecgsig.Stream(FS), np.unique(np.cumsum(sizes).clip(0, len(signal)))
    parts = [
        (stream.push(x), at) for x, at in zip(np.split(signal, edges), [*edges, len(signal)], strict=True)
    ]
    return [*parts, (stream.flush(), len(signal))]


def whole(parts):
    first, *others = (replace(x, length=parts[-1][1]) for x, _ in parts if len(x) or x.spans)
    return first.join(*others)


@pytest.fixture(scope="module")
def halves(sample_signal):
    return streamed(sample_signal[: 120 * FS], [FS // 2] * 240)


def test_it_agrees_with_the_signal_labelled_whole(sample_signal, halves):
    live, expected = whole(halves), ecgsig.label(sample_signal[: 120 * FS], FS)
    pairs = scoring.match(expected.samples, live.samples, window=FS // 7)
    assert len(pairs.missed) + len(pairs.extra) <= 1
    assert np.mean(expected.labels[pairs.reference] == live.labels[pairs.test]) > 0.95


def test_each_beat_comes_once_and_within_three_seconds_with_its_interval(halves):
    assert np.diff(whole(halves).samples).min() > 0.15 * FS
    assert all(at - x.samples[0] <= 3 * FS for x, at in halves if len(x) and at > 10 * FS)
    assert np.concatenate([x.rr_s for x, _ in halves]) == pytest.approx(whole(halves).rr_s, nan_ok=True)
    assert not any(x.warnings for x, _ in halves if not x.spans)


def test_the_chunks_do_not_matter(sample_signal):
    signal = np.column_stack((sample_signal[: 30 * FS], -sample_signal[: 30 * FS]))
    signal[15 * FS : 18 * FS] = np.nan
    sizes = np.random.default_rng(0).choice([1, 1, 7, 900], 200)
    at_once, in_bits = (whole(streamed(signal, x)) for x in ([0], sizes))
    assert at_once.spans == in_bits.spans and at_once.spans_of("unreadable").holds(16 * FS)
    assert at_once.to_frame().equals(in_bits.to_frame())


def test_asystole_is_reported_while_it_lasts_however_long(sample_signal):
    hiss = sample_signal[30 * FS - 1] + np.random.default_rng(0).normal(0, 0.005, 120 * FS)
    parts = streamed(np.append(sample_signal[: 30 * FS], hiss), [FS] * 150)
    warned = [at / FS for x, at in parts if any(w.startswith("Suspected asystole") for w in x.warnings)]
    assert warned[0] <= 36 and np.diff(warned).max() <= 2 and warned[-1] == 150
    (span,) = whole(parts).spans_of("asystole")
    assert span.start < 30 * FS and span.stop == 150 * FS
    assert whole(parts).samples.max() < 30.2 * FS


def test_what_it_holds_does_not_grow(sample_signal):
    stream, sizes = ecgsig.Stream(FS), []
    for minute in sample_signal[: 180 * FS].reshape(3, -1):
        stream.push(minute)
        sizes.append((len(stream._window), sum(map(len, stream._chunks)), len(stream._recent)))
    assert sizes[1] == sizes[2] and len(stream._latest) <= 5


def test_a_short_or_empty_stream_gives_what_it_has(sample_signal):
    assert not len(ecgsig.Stream(FS).flush())
    assert len(whole(streamed(sample_signal[: 5 * FS], [1]))) == len(
        ecgsig.label(sample_signal[: 5 * FS], FS)
    )
    assert ecgsig.Stream(FS).push(0.5).spans == Spans()


def test_wrong_use_is_refused():
    stream = ecgsig.Stream(FS)
    stream.push(np.zeros((3, 2)))
    for samples, words in ((np.zeros(3), r"\(samples, 2\)"), ("x", "takes numbers")):
        with pytest.raises(InputError, match=words):
            stream.push(samples)
    stream.flush()
    with pytest.raises(InputError, match="flushed"):
        stream.push(np.zeros((3, 2)))
    with pytest.raises(ecgsig.EcgsigError):
        ecgsig.Stream(0)


@pytest.mark.parametrize(
    "text",
    [
        b"I,II\n1.5,2\nx\n3,4\n",
        b"\xef\xbb\xbfI;II\r\n1,5;2\r\n\r\n3;4",
        b"I II\r1.5 2\rinf nan\r3  4\r",
        b"?\n1.5\t2\n7\n3\t4",
        b"5\n1.5,2,\n\n3,4,\n",
        b'note,I,II\n"at rest","1.5","2"\n,,\n"at rest","3","4"\n',
    ],
)
def test_lines_as_people_send_them(text):
    lines = SampleLines()
    samples = np.concatenate(list(lines.chunks(BytesIO(text))))
    assert np.array_equal(samples, [[np.nan] * 2, [1.5, 2], [np.nan] * 2, [3, 4]], equal_nan=True)
    assert lines.gaps == 2


def test_a_long_preamble_and_an_empty_cell_cost_no_lead_and_no_time():
    lines = SampleLines()
    text = "starting\n" * 20 + ",2\n\u22121,2\n3,4\n"
    samples = np.concatenate(list(lines.chunks(BytesIO(text.encode()))))
    assert np.array_equal(samples, [[np.nan] * 2] * 20 + [[np.nan, 2], [-1, 2], [3, 4]], equal_nan=True)
    assert lines.gaps == 21


def test_the_command_answers_before_its_input_ends_and_stops_at_a_closed_pipe(sample_signal):
    lines = [f"{x}\n" for x in sample_signal[: 40 * FS]]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-m", "ecgsig", "stream", "--fs", "360"], text=True, **pipes
    ) as run:
        run.stdin.write("".join(["mV\n", *lines[: 12 * FS]]))
        run.stdin.flush()
        assert run.stdout.readline() == "sample,time_s,label,confidence,rr_ms\n"
        expected = ecgsig.Stream(FS).push(np.append(np.nan, sample_signal[: 12 * FS]))
        assert int(run.stdout.readline().split(",")[0]) == expected.samples[0]
        run.stdout.close()
        run.stdin.write("".join(lines[12 * FS : 16 * FS]))
        run.stdin.close()
        messages = run.stderr.read()
    assert run.returncode == 0 and "taken as gaps: 1." in messages and "Error" not in messages
