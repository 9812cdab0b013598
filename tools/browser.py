"""Check _manuscript/index.html in Chromium, offline, at the widths of a desktop and a phone.

It needs Playwright (./run pip install playwright), and Chromium or Chrome on PATH.
"""

import argparse
import shutil
import sys
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from tools import ROOT

WIDTHS = {"desktop": 1400, "phone": 375}
INSPECT = Path(__file__).with_suffix(".js")


def faults(browser: Browser, file: Path, width: int, picture: Path | None) -> list[str]:
    """What is wrong with a page at one width. Each screenful is saved if `picture` names it."""
    found: list[str] = []
    page = browser.new_page(viewport={"width": width, "height": 1600}, offline=True)
    page.on("console", lambda m: found.append(f"console: {m.text}") if m.type == "error" else None)
    page.on("pageerror", lambda error: found.append(f"script: {error}"))
    page.on("requestfailed", lambda request: found.append(f"not loaded: {request.url}"))
    page.goto(file.resolve().as_uri(), timeout=120_000)
    if picture:
        for screen, top in enumerate(range(0, page.evaluate("document.body.scrollHeight"), 1500)):
            page.evaluate("top => scrollTo({top, behavior: 'instant'})", top)
            page.screenshot(path=f"{picture}-{screen:03}.png")
    found += page.evaluate(INSPECT.read_text())
    page.close()
    return found


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run python -m tools.browser", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=ROOT / "_manuscript/index.html")
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="save screenshots here")
    options = parser.parse_args()
    programs = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    if not (program := next(filter(None, programs), None)):
        sys.exit("Neither Chromium nor Chrome is on PATH.")
    if not options.file.is_file():
        sys.exit(f"There is no {options.file}. Render it with ./run paper.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        found = [
            f"{name}: {fault}"
            for name, width in WIDTHS.items()
            for fault in faults(
                browser, options.file, width, options.pictures and options.pictures / name
            )
        ]
    if found:
        sys.exit("\n".join(found))
    print(f"No faults at {' or '.join(WIDTHS)} width.")


if __name__ == "__main__":
    main()
