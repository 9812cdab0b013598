"""Render the manuscript to _manuscript/index.html and _manuscript/index.pdf.

Quarto works on a copy of the sources, and the result is moved into place only when both formats
are whole. The cells run once, for the HTML; the PDF is set from the Markdown that they leave.
"""

import argparse
import fcntl
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tools import ROOT

KATEX = Path(sys.prefix, "lib/node_modules/katex/dist")

# Quarto only warns of these, and exits with 0.
BROKEN_REFERENCE = "Unable to resolve crossref"
FAULTS = ("Citeproc: citation", "Could not convert TeX math", "Could not fetch resource")

# Any cell with HTML output, such as a DataFrame, brings these from the network. None needs them.
JUPYTER_SCRIPTS = re.compile(
    r'<script src="https://[^"]*/(requirejs|jquery)@[^>]*></script>'
    r"|<script[^>]*>define\('jquery'.*?</script>"
)
MODULE = re.compile(r'(<script src="([^"]+)" type="module">)')


class RenderError(Exception):
    """The manuscript cannot be rendered as it is."""


def find_chapter(root: Path, name: str) -> Path:
    """The chapter called `name`: its file, its number or its topic, as in `04` or `bias`."""
    chapters = sorted(root.glob("chapters/_*.qmd"))
    for chapter in chapters:
        stem = chapter.stem.lstrip("_")
        if Path(name).stem.lstrip("_") in (stem, *stem.split("-", 1)):
            return chapter
    known = ", ".join(chapter.stem.lstrip("_") for chapter in chapters)
    raise RenderError(f"No chapter is called {name!r}. There are: {known}.")


def copy_sources(root: Path, stage: Path, only: Sequence[str]) -> None:
    """Lay out a Quarto project in `stage`, with every chapter or with those of `only`."""
    for name in ("_quarto.yml", "index.qmd", "references.bib"):
        shutil.copy(root / name, stage)
    for name in ("chapters", "style"):
        shutil.copytree(root / name, stage / name)
    (stage / "katex/fonts").mkdir(parents=True)
    for file in (*KATEX.glob("katex.min.*"), *KATEX.glob("fonts/*.woff2")):
        shutil.copy(file, stage / "katex" / file.relative_to(KATEX))
    if only:
        files = [find_chapter(root, name).name for name in only]
        includes = "".join(f"{{{{< include chapters/{file} >}}}}\n\n" for file in files)
        (stage / "index.qmd").write_text(f"---\ntitle: Draft\n---\n\n{includes}")


def quarto(stage: Path, *arguments: str, faults: Sequence[str]) -> None:
    """Run `quarto render`, and stop if it fails or its log shows one of `faults`."""
    found = []
    command = ["quarto", "render", *arguments]
    with subprocess.Popen(
        command, cwd=stage, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        for line in process.stdout or ():
            print(line, end="", file=sys.stderr, flush=True)
            if any(fault in line for fault in faults):
                found.append(re.sub(r"\x1b\[[0-9;]*m", "", line).strip())
    if process.returncode or found:
        raise RenderError("\n".join(found) or "Quarto failed: see its log above.")


def make_local(page: Path) -> None:
    """Make a page work when it is opened from the disk, with no network."""
    html = JUPYTER_SCRIPTS.sub("", page.read_text())
    # A browser loads no module from a file, so each is bundled into a plain script.
    for tag, source in MODULE.findall(html):
        bundle = subprocess.check_output(
            ["esbuild", "--bundle", "--log-level=error", source], cwd=page.parent
        )
        plain = Path(source).with_suffix(".bundle.js")
        (page.parent / plain).write_bytes(bundle)
        html = html.replace(tag, f'<script src="{plain}" defer>')
    page.write_text(html)


@contextmanager
def staging(root: Path) -> Iterator[Path]:
    """A new folder for this render. Renders take turns, and clear what a killed one left."""
    cache = root / ".cache"
    cache.mkdir(exist_ok=True)
    with (cache / "render.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for stale in cache.glob("render-*"):
            shutil.rmtree(stale, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix="render-", dir=cache) as folder:
            yield Path(folder)


def render(root: Path, only: Sequence[str] = ()) -> Path:
    """Render the manuscript under `root`, and return the folder of the result."""
    output = root / "_manuscript"
    faults = FAULTS if only else (*FAULTS, BROKEN_REFERENCE)
    with staging(root) as stage:
        result = stage / "_manuscript"
        copy_sources(root, stage, only)
        if output.exists():
            output.replace(stage / "_previous")
        quarto(stage, "--to", "html", "--execute-dir", str(root), faults=faults)
        make_local(result / "index.html")

        (stage / "index.html.md").replace(stage / "index.qmd")
        shutil.copytree(result, stage, dirs_exist_ok=True)
        quarto(stage, "--to", "typst", "--no-execute", "--output-dir", "pdf", faults=faults)
        (stage / "pdf/index.pdf").replace(result / "index.pdf")
        result.replace(output)
    return output


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run paper", description=__doc__)
    parser.add_argument("--full", action="store_true", help="ten times the replications")
    parser.add_argument(
        "--only",
        nargs="+",
        default=[],
        metavar="CHAPTER",
        help="a draft of these, as in 04 or bias",
    )
    options = parser.parse_args()
    if options.full:
        os.environ["DKQ_FULL"] = "1"
    try:
        output = render(ROOT, options.only)
    except RenderError as error:
        sys.exit(f"The manuscript was not rendered. {error}")
    print(f"Wrote {output / 'index.html'} and {output / 'index.pdf'}")


if __name__ == "__main__":
    main()
