"""What a reviewer does on a page. All but `printed` work in Firefox too."""

import json
import re
from pathlib import Path

from ecgsig.review.corrections import Corrections

PRINTABLE_PX = {"A4": (703, 1031), "Letter": (725, 965)}  # Inside margins of 12 mm.


def visit(tab, path):
    tab.goto("about:blank")
    tab.goto(path.as_uri())
    tab.wait_for_selector("body[data-ready]")


def press(tab, keys):
    for key in keys.split():
        tab.keyboard.press(key)


def go_to(tab, moment):
    press(tab, f"g {' '.join(moment)} Enter")


def text(tab, selector):
    return tab.evaluate(f"document.querySelector({json.dumps(selector)}).innerText").strip()


def place(tab, time_s, height=0.5):
    """The point of the window at which the viewer shows a time, which must be in its first row."""
    left, top, width, tall = tab.evaluate(
        """(() => {
            const strip = document.querySelector("#viewer svg");
            strip.scrollIntoView({ block: "center" });
            const { left, top, width, height } = strip.getBoundingClientRect();
            return [left, top, width, height];
        })()"""
    )
    start_s, stop_s = (
        60 * int(m) + float(s) for m, s in re.findall(r"(\d+):([\d.]+)", text(tab, "#viewer-time"))
    )
    return round(left + width * (time_s - start_s) / (stop_s - start_s)), round(top + height * tall)


def drag(tab, *times_s, height=0.5):
    """Press on the viewer at the first time and let go at the last. With one time, that is a click."""
    first, *others = (place(tab, time_s, height) for time_s in times_s)
    tab.mouse.move(*first)
    tab.mouse.down()
    for point in others:
        tab.mouse.move(*point)
    tab.mouse.up()


def download(tab):
    with tab.expect_download() as saving:
        press(tab, "Control+s")
    assert re.fullmatch(r"\w[\w.-]*\.corrections(\(\d\))?\.json", saving.value.suggested_filename)
    return Path(saving.value.path())


def save(tab):
    return Corrections.load(download(tab))


def listed(decided):
    return dict(zip(decided.samples.tolist(), decided.labels.tolist(), strict=True))


def printed(tab, paper, *selectors):
    """The number of pages, and the left and right edge of each element on upright paper. All must fit it."""
    pages = len(re.findall(rb"/Type\s*/Page\b", tab.pdf(format=paper)))
    width, height = PRINTABLE_PX[paper]
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": width, "height": height})
    tab.evaluate("new Promise(requestAnimationFrame)")  # The page has then redrawn itself after the PDF.
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    rights = "[...document.querySelectorAll('main :not(svg *)')].map(x => x.getBoundingClientRect().right)"
    assert max(tab.evaluate(rights)) <= width
    boxes = (tab.locator(selector).bounding_box() for selector in selectors)
    return pages, [(box["x"], box["x"] + box["width"]) for box in boxes]
