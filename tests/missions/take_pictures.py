#!/usr/bin/python3
"""Remakes docs/images, by following the tutorial with headless Chromium looking on."""

import io
import os
import sys
import tempfile
import time
from pathlib import Path

from harness import BIN, ROOT, Processes
from pages import Reader
from PIL import Image

sys.path.append(str(ROOT / "tests/web"))
os.environ["FLOTILLA"] = str(BIN / "flotilla")
from browser import open_browser  # noqa: E402

SIZE = {"width": 1100, "height": 720, "deviceScaleFactor": 1, "mobile": False}
DRAWING_S = 8
REPORTS = {"out/plan": "report", "out/fleet": "compare", "out/bad-day": "bad-day"}


def take(browser, url, name):
    browser.get(url)
    time.sleep(DRAWING_S)
    picture = Image.open(io.BytesIO(browser.get_screenshot_as_png())).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=4, dither=Image.Dither.NONE).save(
        ROOT / f"docs/images/{name}.png", optimize=True
    )


def follow_tutorial(browser, reader):
    for words in reader.follow("docs/tutorial.md"):
        if name := REPORTS.get(words[-1]):
            take(browser, Path(words[-1], "report.html").absolute().as_uri(), name)
        elif words[-1] == "status":
            reader.operator.wait_for("boat-2", lambda boat: boat["samples"] >= 12)
        elif "partition" in words:
            reader.operator.wait_for("boat-2", lambda boat: boat["state"] == "lost")
            take(browser, f"http://{reader.http}", "live")


def main():
    with tempfile.TemporaryDirectory() as folder, open_browser() as browser:
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", SIZE)
        os.chdir(folder)
        processes = Processes(Path(folder))
        try:
            follow_tutorial(browser, Reader(processes))
        finally:
            processes.end_all()


if __name__ == "__main__":
    main()
