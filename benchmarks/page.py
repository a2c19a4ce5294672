"""The size of a report page, and the time that Chromium takes to open it and to answer a key.

    python -m benchmarks.page [--hours 0.5 24] [--keep FOLDER]
    python -m benchmarks.page --picture docs/report.png

The recordings are the MIT-BIH training records end to end. Needs playwright, and Chromium on PATH.
"""

import argparse
import io
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, sync_playwright

import ecgsig
from benchmarks.measuring import machine, print_markdown
from benchmarks.speed.inputs import join_records
from ecgsig.scoring.splits import DS1

ROUNDS = 5
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def visit(browser: Browser, page: Path) -> tuple[float, float]:
    """Seconds until the page is drawn in a fresh tab, and until a decision on its first group is."""
    with browser.new_context(viewport={"width": 1366, "height": 800}, offline=True) as context:
        tab = context.new_page()
        start = time.perf_counter()
        tab.goto(page.resolve().as_uri())
        tab.wait_for_selector("body[data-ready]", state="attached")
        tab.evaluate(PAINTED)
        opening_s = time.perf_counter() - start
        tab.keyboard.press("j")
        tab.evaluate(PAINTED)
        start = time.perf_counter()
        tab.keyboard.press("v")
        tab.evaluate(PAINTED)
        return opening_s, time.perf_counter() - start


def row(browser: Browser, hours: float, keep: Path | None) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        join_records(folder / "joined", DS1, hours)
        record = ecgsig.read(folder / "joined")
        beats = ecgsig.label(record)
        start = time.perf_counter()
        page = ecgsig.report.write_page((keep or folder) / f"{hours:g}h.html", record, beats)
        writing_s = time.perf_counter() - start
        medians = map(statistics.median, zip(*(visit(browser, page) for _ in range(ROUNDS)), strict=True))
        ecgsig.report.write_page(folder / "whole.html", record, beats, full_disclosure=True)
        beside = sum(path.stat().st_size for path in folder.glob("whole.*.js"))
        sizes = [f"{size / 1e6:.1f}" for size in (page.stat().st_size, beside)]
    return [
        f"{hours:g} h",
        f"{len(beats):,}",
        *sizes,
        *(f"{seconds:.2f}" for seconds in (writing_s, *medians)),
    ]


def take_picture(browser: Browser, path: Path) -> None:
    """The bundled sample's summary, its viewer with the calipers open, and its largest V group."""
    record = ecgsig.read(ecgsig.SAMPLE)
    beats = ecgsig.label(record)
    sizes = [len(group) * (group.label == "V") for group in ecgsig.group_beats(beats)]
    tab = browser.new_page(viewport={"width": 1366, "height": 1340}, offline=True)
    with tempfile.TemporaryDirectory() as scratch:
        tab.goto(ecgsig.report.write_page(Path(scratch) / "sample.html", record, beats).as_uri())
        tab.wait_for_selector("body[data-ready]")
    hidden = f"#trend, #shapes, #events, footer, .group:not(:nth-of-type({1 + sizes.index(max(sizes))}))"
    tab.add_style_tag(content=f"{hidden} {{ display: none; }}")
    tab.click("#timeline canvas")
    tab.keyboard.press("c")
    tab.evaluate(PAINTED)
    Image.open(io.BytesIO(tab.screenshot())).quantize(256, Image.Quantize.MAXCOVERAGE).save(
        path, optimize=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--hours", type=float, nargs="+", default=[0.5, 24])
    parser.add_argument("--keep", type=Path, help="where to leave the pages")
    parser.add_argument("--picture", type=Path, help="only save a screenshot of the sample's page here")
    options = parser.parse_args()
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if not chromium:
        sys.exit("neither chromium-headless-shell nor chromium is on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic", *quiet]
        )
        if options.picture:
            return take_picture(browser, options.picture)
        rows = [row(browser, hours, options.keep) for hours in options.hours]
        print(f"{machine()}; Chromium {browser.version}")
    print_markdown(
        [
            "Recording",
            "Beats",
            "Page, MB",
            "Full disclosure, MB",
            "Writing, s",
            "Opening, s",
            "A decision, s",
        ],
        rows,
    )


if __name__ == "__main__":
    main()
