"""``ecgsig stream``."""

import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ecgsig.cli.console import say
from ecgsig.cli.label import INTERRUPTED
from ecgsig.cli.options import ModelFile
from ecgsig.cli.progress import announce_compiling

if TYPE_CHECKING:
    from ecgsig.beats import Beats


def stream(
    fs: Annotated[float, typer.Option("--fs", metavar="HZ", help="The sampling rate.")],
    model: ModelFile = None,
    time_scale: Annotated[
        float, typer.Option(metavar="X", help="How many times as fast as a human's the heart runs.")
    ] = 1.0,
) -> None:
    """Label samples from standard input as they arrive, a line each. Not a patient monitor."""
    from ecgsig.io.text.lines import SampleLines
    from ecgsig.labelling import Stream

    labeller, lines, told = Stream(fs, model=model, time_scale=time_scale), SampleLines(), _Teller()
    is_interrupted = False
    try:
        print("sample,time_s,label,confidence,rr_ms", flush=True)
        with announce_compiling():
            try:
                for chunk in lines.chunks(sys.stdin.buffer):
                    told.tell(labeller.push(chunk))
            except KeyboardInterrupt:
                is_interrupted = True
            told.tell(labeller.flush())
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python would flush it at exit.
    if lines.gaps:
        say(f"Lines that were no number, and were taken as gaps: {lines.gaps:,}.")
    if is_interrupted:
        raise typer.Exit(INTERRUPTED)


class _Teller:
    """Writes the beats, and says each span and notice once, as it begins."""

    def __init__(self) -> None:
        self._starts: dict[str, int] = {}
        self._notices: set[str] = set()
        self._settled = 0

    def tell(self, beats: "Beats") -> None:
        from ecgsig.beats import LETHAL, SPAN_NAMES

        if beats.length == self._settled:
            return
        rows = zip(
            beats.samples, beats.times_s, beats.labels, beats.confidence, 1000 * beats.rr_s, strict=True
        )
        print(
            "".join("{},{:.4f},{},{:.4f},{:.4f}\n".format(*x) for x in rows).replace("nan", ""),
            end="",
            flush=True,
        )
        for span in beats.spans:
            if self._starts.get(span.kind) != span.start:
                sentence = f"{SPAN_NAMES[span.kind]} from {span.start / beats.fs:.1f} s."
                say(f"warning: {sentence}" if span.kind in LETHAL else sentence)
            self._starts[span.kind] = span.start
        notices = {x.partition(" for ")[0]: x for x in beats.notices}  # A block's length grows.
        for key in (x for x in notices if x not in self._notices):
            say(f"warning: {notices[key]}")
        self._notices, self._settled = set(notices), beats.length
